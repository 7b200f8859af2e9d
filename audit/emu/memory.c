#include "emu/memory.h"

#include "core/batch.h"

#include <inttypes.h>

// Object 0 is the null pointer's. An address lies in the middle of its object's share, so that an
// index of 32 bits, however wild, cannot reach another object.
enum { OBJECT_SHIFT = 40, FIRST_LOCALS = 1, FIRST_TABLE = FIRST_LOCALS + MAX_CALL_DEPTH };

typedef struct {
    const char *name; // NULL if there is no such object
    uint64_t start;
    size_t size;
    const uint8_t *bytes; // of a table
    uint32_t *words;      // of locals
} Object;

void table_free(gpointer table) {
    g_free(((Table *)table)->name);
    g_free(((Table *)table)->bytes);
    g_free(table);
}

static uint64_t object_start(uint64_t number) {
    return (2 * number + 1) << (OBJECT_SHIFT - 1);
}

uint64_t table_address(size_t table) {
    return object_start(FIRST_TABLE + table);
}

uint64_t locals_address(size_t depth) {
    return object_start(FIRST_LOCALS + depth);
}

static Object object_at(const Memory *memory, uint64_t address) {
    uint64_t number = address >> OBJECT_SHIFT;
    if (number - FIRST_LOCALS < memory->depth) {
        const Locals *locals = &memory->stack[number - FIRST_LOCALS];
        return (Object){"local memory", object_start(number), locals->size, NULL, locals->words};
    }
    if (number - FIRST_TABLE >= memory->tables->len)
        return (Object){0};
    const Table *table = memory->tables->pdata[number - FIRST_TABLE];
    return (Object){table->name, object_start(number), table->size, table->bytes, NULL};
}

static bool holds(const Object *object, uint64_t address, size_t bytes) {
    return object->size >= bytes && address - object->start <= object->size - bytes &&
           (address & (bytes - 1)) == 0;
}

PORTABLE uint32_t *word_of(const Object *object, size_t offset, size_t lane) {
    return object->words + offset / 4 * TILE_LANES + lane;
}

PORTABLE uint64_t read_lane(const Object *object, size_t offset, size_t lane, size_t bytes) {
    uint64_t bits = 0;
    if (object->bytes) {
        memcpy(&bits, object->bytes + offset, bytes);
        return bits;
    }
    const uint32_t *word = word_of(object, offset, lane);
    if (bytes == 8)
        return (uint64_t)word[TILE_LANES] << 32 | word[0];
    memcpy(&bits, (const char *)word + offset % 4, bytes);
    return bits;
}

static void write_lane(const Object *object, size_t offset, size_t lane, size_t bytes,
                       uint64_t bits) {
    uint32_t *word = word_of(object, offset, lane);
    if (bytes == 8)
        word[TILE_LANES] = (uint32_t)(bits >> 32);
    if (bytes >= 4)
        word[0] = (uint32_t)bits;
    else
        memcpy((char *)word + offset % 4, &bits, bytes);
}

typedef enum { SPREAD_NONE, SPREAD_IN_OBJECT, SPREAD_ANYWHERE } Spread;

// Finds each lane's offset in `object`. Idle lanes borrow `model`, the address of a running one.
VECTORIZED static Spread find_offsets(const Object *object, Access access, const Lanes *lanes,
                                      uint64_t model, uint32_t *offsets) {
    uint64_t differences = 0;
    uint64_t excess = 0;
    uint64_t start = object->start;
    uint64_t last = object->size - access.bytes;
    for (size_t chunk = lanes->first, end = lanes->end; chunk < end; chunk++) {
        const uint64_t *bases = (const void *)(access.base->data + chunk * access.base->stride);
        uint32_t mask = lanes->mask.chunks[chunk];
        for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
            uint64_t running = mask & lane_bit(lane) ? UINT64_MAX : 0;
            uint64_t difference = ((bases[lane] + access.offset) ^ model) & running;
            uint64_t offset = (model ^ difference) - start;
            differences |= difference;
            excess |= offset | (last - offset);
            offsets[chunk * CHUNK_LANES + lane] = (uint32_t)offset;
        }
    }
    if (excess >> 63 || differences & (access.bytes - 1))
        return SPREAD_ANYWHERE;
    return differences ? SPREAD_IN_OBJECT : SPREAD_NONE;
}

PORTABLE void gather(Object object, const Lanes *lanes, const uint32_t *offsets, size_t bytes,
                     void *out) {
    for (size_t lane = lanes->first * CHUNK_LANES, end = lanes->end * CHUNK_LANES; lane < end;
         lane++)
        column_set(bytes == 8 ? TYPE_U64 : TYPE_U32, out, lane,
                   read_lane(&object, offsets[lane], lane, bytes));
}

// Loads into `out`, or stores `values`, when lanes point into different objects.
static bool access_each(const Memory *memory, Access access, const Lanes *lanes, void *out,
                        const Row *values) {
    bool wide = access.bytes == 8;
    for (size_t lane = lanes->first * CHUNK_LANES; lane < lanes->end * CHUNK_LANES; lane++) {
        if (!lanes_hold(lanes, lane))
            continue;
        uint64_t address = row_get(access.base, lane, true) + access.offset;
        Object object = object_at(memory, address);
        if (!holds(&object, address, access.bytes) || (values && !object.words))
            return false;
        size_t offset = address - object.start;
        if (out)
            column_set(wide ? TYPE_U64 : TYPE_U32, out, lane,
                       read_lane(&object, offset, lane, access.bytes));
        else if (values)
            write_lane(&object, offset, lane, access.bytes, row_get(values, lane, wide));
    }
    return true;
}

static uint64_t first_address(Access access, const Lanes *lanes) {
    return row_get(access.base, lanes_lowest(lanes), true) + access.offset;
}

static Row row_at(const Object *object, size_t offset) {
    return (Row){(const char *)word_of(object, offset, 0), chunk_bytes(false)};
}

static void load_rows(const Object *object, size_t offset, bool wide, const Lanes *lanes,
                      void *out) {
    Row low = row_at(object, offset);
    Row high = wide ? row_at(object, offset + 4) : low;
    integer_loops[wide ? OP_JOIN_WORDS : OP_COPY][TYPE_U32].run(out, &low, &high, &low,
                                                                lanes->first, lanes->end);
}

bool memory_load(const Memory *memory, Access access, const Lanes *lanes, void *out, bool *uniform,
                 uint64_t *bits) {
    uint64_t address = first_address(access, lanes);
    Object object = object_at(memory, address);
    if (!holds(&object, address, access.bytes))
        return false;
    uint32_t offsets[TILE_LANES];
    Spread spread =
        access.base->stride ? find_offsets(&object, access, lanes, address, offsets) : SPREAD_NONE;
    *uniform = spread == SPREAD_NONE && object.bytes;
    if (*uniform)
        *bits = read_lane(&object, address - object.start, 0, access.bytes);
    else if (spread == SPREAD_ANYWHERE || access.bytes < 4)
        return access_each(memory, access, lanes, out, NULL);
    else if (spread == SPREAD_NONE)
        load_rows(&object, address - object.start, access.bytes == 8, lanes, out);
    else if (access.bytes == 8)
        gather(object, lanes, offsets, 8, out);
    else
        gather(object, lanes, offsets, 4, out);
    return true;
}

static void store_wide_rows(const Object *object, size_t offset, const Lanes *lanes,
                            const Row *values) {
    uint32_t words[TILE_LANES];
    for (size_t part = 0; part < 2; part++) {
        integer_loops[part ? OP_HIGH_WORD : OP_TO_U32][TYPE_U64].run(words, values, values, values,
                                                                     lanes->first, lanes->end);
        lanes_merge(lanes, word_of(object, offset + 4 * part, 0),
                    &(Row){(const char *)words, chunk_bytes(false)}, false);
    }
}

bool memory_store(const Memory *memory, Access access, const Lanes *lanes, const Row *values) {
    uint64_t address = first_address(access, lanes);
    Object object = object_at(memory, address);
    if (!holds(&object, address, access.bytes) || !object.words)
        return false;
    uint32_t offsets[TILE_LANES];
    if (access.bytes < 4 ||
        (access.base->stride && find_offsets(&object, access, lanes, address, offsets)))
        return access_each(memory, access, lanes, NULL, values);
    if (access.bytes == 8)
        store_wide_rows(&object, address - object.start, lanes, values);
    else
        lanes_merge(lanes, word_of(&object, address - object.start, 0), values, false);
    return true;
}

char *memory_explain(const Memory *memory, uint64_t address, size_t bytes, bool is_store) {
    const char *verb = is_store ? "write" : "read";
    Object object = object_at(memory, address);
    if (!object.name)
        return g_strdup_printf("a %s at the invalid address 0x%" PRIx64, verb, address);
    if (holds(&object, address, bytes))
        return g_strdup_printf("a write to %s, which the emulator keeps read-only", object.name);
    return g_strdup_printf("a %s%s of %zu bytes at offset %" PRId64 " of %s, which has %zu",
                           address & (bytes - 1) ? "misaligned " : "", verb, bytes,
                           (int64_t)(address - object.start), object.name, object.size);
}

const char *memory_string(const Memory *memory, uint64_t address) {
    Object object = object_at(memory, address);
    bool valid = object.bytes && holds(&object, address, 1);
    return valid ? (const char *)object.bytes + (address - object.start) : "";
}
