// What a kernel gets from outside its own code: printf, the heap, clocks and textures.
#include "emu/block.h"

enum { MAX_PRINTED_BYTES = 16 << 20, MAX_FIELD_WIDTH = 4096, H100_SMS = 132 };

typedef struct {
    const Memory *memory;
    size_t lane;
    uint64_t next; // the address of the next argument
    uint32_t count;
    GArray *values; // of PrintedValue
    uint64_t thread;
} Arguments;

static EmuPrintedValue noted(const Arguments *arguments, EmuPrintedValue value) {
    g_array_append_vals(arguments->values, &((PrintedValue){arguments->thread, value}), 1);
    return value;
}

static uint64_t next_argument(Arguments *arguments, size_t bytes) {
    arguments->next = (arguments->next + 2 * bytes - 1) / bytes * bytes;
    arguments->count++;
    return memory_peek(arguments->memory, arguments->next - bytes, arguments->lane, bytes);
}

static uint64_t next_integer(Arguments *arguments, size_t bytes) {
    return noted(arguments, (EmuPrintedValue){0, next_argument(arguments, bytes)}).integer;
}

static double next_real(Arguments *arguments) {
    return noted(arguments, (EmuPrintedValue){double_of_bits(next_argument(arguments, 8)), 0}).real;
}

// The format is put together from a conversion that has been checked, and suits its argument.
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

// Prints the conversion after a '%', and returns where the format goes on.
static const char *print_conversion(GString *text, const char *at, Arguments *arguments) {
    g_autoptr(GString) format = g_string_new("%");
    const char *start = at;
    g_string_append_len(format, at, (gssize)strspn(at, "-+ #0"));
    at += format->len - 1;
    for (int part = 0; part < 2 && (!part || *at == '.'); part++) {
        at += part;
        char *end = (char *)at + 1;
        int64_t number = *at == '*' ? (int32_t)next_argument(arguments, 4) : 0;
        if (*at != '*')
            number = g_ascii_isdigit(*at) ? g_ascii_strtoll(at, &end, 10) : (end--, 0);
        if (part ? number >= 0 : number != 0)
            g_string_append_printf(format, part ? ".%d" : "%d",
                                   (int)CLAMP(number, -MAX_FIELD_WIDTH, MAX_FIELD_WIDTH));
        at = end;
    }
    size_t length = strspn(at, "hlzjt");
    bool is_long = length && *at != 'h';
    char kind = at[length];
    if (kind && strchr("diouxX", kind) && is_long) {
        g_string_append_printf(format, "ll%c", kind);
        g_string_append_printf(text, format->str, (unsigned long long)next_integer(arguments, 8));
    } else if (kind && strchr("diouxXc", kind)) {
        g_string_append_printf(format, "%.*s%c", kind == 'c' ? 0 : (int)MIN(length, 2), "hh", kind);
        g_string_append_printf(text, format->str, (unsigned)next_integer(arguments, 4));
    } else if (kind && strchr("eEfFgGaA", kind)) {
        g_string_append_printf(text, g_string_append_c(format, kind)->str, next_real(arguments));
    } else if (kind == 'p') {
        g_string_append_printf(text, g_string_append_c(format, kind)->str,
                               GSIZE_TO_POINTER(next_argument(arguments, 8)));
    } else if (kind == 's') {
        uint64_t address = next_argument(arguments, 8);
        g_autofree char *string = memory_string(arguments->memory, address, arguments->lane);
        noted(arguments, (EmuPrintedValue){0, address ? g_str_hash(string) : 0});
        g_string_append_printf(text, g_string_append_c(format, kind)->str,
                               address ? string : "(null)");
    } else {
        g_string_append_c(text, '%');
        return start + (*start == '%');
    }
    return at + length + 1;
}

static uint64_t sent_address(const Tile *tile, size_t word, size_t lane) {
    return row_get(&tile->sent[word + 1], lane, false) << 32 |
           row_get(&tile->sent[word], lane, false);
}

static uint32_t print(Block *block, size_t lane) {
    const Tile *tile = block->tile;
    uint64_t thread = block->first_block * block->host->grid->warps * CHUNK_LANES + lane;
    Arguments arguments = {
        &tile->memory, lane, sent_address(tile, 2, lane), 0, block->host->printed_values, thread};
    g_autofree char *format = memory_string(&tile->memory, sent_address(tile, 0, lane), lane);
    if (!block->printed)
        block->printed = g_string_new(NULL);
    if (block->printed->len > MAX_PRINTED_BYTES) {
        block_caveat(block, tile_step(tile)->source,
                     "a block printed more than 16 MiB, and the rest was dropped");
        return 0;
    }
    noted(&arguments, (EmuPrintedValue){0, g_str_hash(format)});
    for (const char *at = format; *at;) {
        if (*at == '%')
            at = print_conversion(block->printed, at + 1, &arguments);
        else
            g_string_append_c(block->printed, *at++);
    }
    return arguments.count;
}

// The heap keeps its state in its own bytes, so that restoring them restores it. Word 0 counts the
// bytes handed out, and word n heads the free pieces of 2^n bytes. A piece starts with its n.
enum { HEAP_HEADER = 512, PIECE_HEADER = 16 };

// Returns 0 if the heap is full.
static uint64_t allocate(const Region *heap, uint64_t size) {
    uint64_t *words = (uint64_t *)heap->allocation.bytes;
    if (size > heap->allocation.size)
        return 0;
    unsigned order = g_bit_storage(size + PIECE_HEADER - 1 + !size);
    uint64_t offset = words[order] ? words[order] : HEAP_HEADER + words[0];
    if (offset > heap->allocation.size || heap->allocation.size - offset < UINT64_C(1) << order)
        return 0;
    if (words[order])
        words[order] = words[offset / 8 + 1];
    else
        words[0] += UINT64_C(1) << order;
    words[offset / 8] = order;
    return heap->start + offset + PIECE_HEADER;
}

static bool release(const Region *heap, uint64_t address) {
    uint64_t *words = (uint64_t *)heap->allocation.bytes;
    uint64_t offset = address - PIECE_HEADER - heap->start;
    if (offset > heap->allocation.size - PIECE_HEADER || offset % PIECE_HEADER ||
        words[offset / 8] - 5 > 30)
        return !address;
    words[offset / 8 + 1] = words[words[offset / 8]];
    words[words[offset / 8]] = offset;
    words[offset / 8] = 0;
    return true;
}

static bool use_heap(Block *block, size_t lane, uint32_t *answer) {
    Tile *tile = block->tile;
    const RoutineStep *step = tile_step(tile);
    const Region *heap = tile->memory.device->heap;
    uint64_t value = sent_address(tile, 0, lane);
    host_take_turn(block->host);
    block->host->traffic[heap->number].written += PIECE_HEADER;
    if (step->bits == SERVICE_FREE)
        return release(heap, value) || tile_fail(tile, LAUNCH_OUT_OF_BOUNDS, lane, step->source,
                                                 "free() of what malloc() did not give,");
    uint64_t address = allocate(heap, value);
    memcpy(answer, &address, sizeof address);
    return address ||
           tile_fail(tile, LAUNCH_NOT_MODELLED, lane, step->source,
                     "the emulator's heap of %zu MiB is full", heap->allocation.size >> 20);
}

static bool fetch(Block *block, size_t lane, uint32_t *answer) {
    Tile *tile = block->tile;
    const EmuLaunch *launch = block->host->grid->launch;
    int service = (int)tile_step(tile)->bits;
    bool layered = service >= SERVICE_FETCH_LAYER_1D;
    int kind = service + 1 - (layered ? SERVICE_FETCH_LAYER_1D : SERVICE_FETCH_1D);
    EmuFetch request = {row_get(&tile->sent[0], lane, true), MAX(kind, 1), !kind, {0}, layered};
    for (int d = 0; d < request.dimensions + layered; d++)
        request.coordinates[d] = (uint32_t)row_get(&tile->sent[1 + d], lane, false);
    const char *reason = launch->sample ? launch->sample(&request, answer, launch->context)
                                        : "there are no textures";
    return !reason || tile_fail(tile, LAUNCH_NOT_MODELLED, lane, tile_step(tile)->source,
                                "the emulator cannot fetch from this texture: %s,", reason);
}

static bool serve(Block *block, size_t lane, uint32_t *answer) {
    const RoutineStep *step = tile_step(block->tile);
    const Grid *grid = block->host->grid;
    const Row *sent = block->tile->sent;
    size_t warp = lane / CHUNK_LANES;
    switch ((Service)step->bits) {
    case SERVICE_PRINTF:
        *answer = print(block, lane);
        return true;
    case SERVICE_MALLOC:
    case SERVICE_FREE:
        return use_heap(block, lane, answer);
    case SERVICE_COPY:
        return memory_copy(&block->tile->memory, row_get(&sent[0], lane, true),
                           row_get(&sent[1], lane, true), row_get(&sent[2], lane, false)) ||
               tile_fail(block->tile, LAUNCH_OUT_OF_BOUNDS, lane, step->source,
                         "a bulk copy that is out of bounds or misaligned,");
    case SERVICE_CLOCK:
        // Slow enough to be plausible, and fast enough to end a loop that waits for it.
        *answer = (uint32_t)(block->work - (uint64_t)block->tile->steps_left) * 32;
        break;
    case SERVICE_SM:
        *answer = (uint32_t)((block->first_block + warp / grid->warps) % H100_SMS);
        break;
    case SERVICE_WARP:
        *answer = (uint32_t)(warp % grid->warps);
        break;
    default:
        return fetch(block, lane, answer);
    }
    if (lane == lanes_lowest(&block->tile->lanes))
        block_caveat(block, step->source, "the code reads a clock, or where on the GPU it runs");
    return true;
}

bool run_service(Block *block) {
    Tile *tile = block->tile;
    mode_set(tile->mode = MODE_NEAREST);
    FOR_EACH_LANE(lane, &tile->lanes) {
        uint32_t answer[4] = {0};
        if (!serve(block, lane, answer))
            return false;
        for (size_t word = 0; word < 4; word++)
            block->answers[word][lane] = answer[word];
    }
    for (size_t word = 0; word < 4; word++)
        tile->sent[word] = (Row){(const char *)block->answers[word], chunk_bytes(false)};
    return true;
}
