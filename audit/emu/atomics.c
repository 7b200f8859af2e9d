// Atomics, and the turns that make their order the same however many host threads there are.
#include "emu/block.h"

#include <fenv.h>
#include <sched.h>

typedef struct {
    void *place;
    uint64_t value;
    const RoutineStep *step;
} Deferred;

enum { MAX_DEFERRED = 1 << 16 };

static uint64_t flushed(uint64_t bits) {
    return bits_are_subnormal(TYPE_F32, bits) ? bits & type_sign_bit(TYPE_F32) : bits;
}

// The phase turns once no threads and no bytes are awaited.
static uint64_t changed_mbarrier(uint64_t old, uint64_t change) {
    const uint64_t phase = UINT64_C(1) << MBARRIER_PHASE;
    uint64_t fields = (old + change) & ~phase;
    uint64_t threads = fields % (UINT64_C(1) << MBARRIER_BYTES) >> MBARRIER_THREADS;
    return fields == threads << MBARRIER_THREADS ? (~old & phase) | fields | threads
                                                 : (old & phase) | fields;
}

uint64_t atomic_result(AtomicKind kind, Type type, uint64_t old, uint64_t value,
                       uint64_t compared) {
    uint64_t sign = type_is_signed_integer(type) ? type_sign_bit(type) : 0;
    switch (kind) {
    case ATOMIC_ADD:
        if (type == TYPE_F64)
            return double_bits(double_of_bits(old) + double_of_bits(value));
        if (!type_is_float(type))
            return old + value;
        // A double has more than twice the bits, so rounding twice is harmless.
        value = type == TYPE_F32
                    ? float_bits(float_of_bits((uint32_t)old) + float_of_bits((uint32_t)value))
                    : bits_of(type, value_of(type, old) + value_of(type, value));
        return bits_are_nan(type, value) ? type_nan_bits(type) : value;
    case ATOMIC_MIN:
    case ATOMIC_MAX:
        return ((value ^ sign) < (old ^ sign)) == (kind == ATOMIC_MIN) ? value : old;
    case ATOMIC_AND:
        return old & value;
    case ATOMIC_OR:
        return old | value;
    case ATOMIC_XOR:
        return old ^ value;
    case ATOMIC_INC:
        return old >= value ? 0 : old + 1;
    case ATOMIC_DEC:
        return old == 0 || old > value ? value : old - 1;
    case ATOMIC_MBARRIER:
        return changed_mbarrier(old, value);
    case ATOMIC_EXCH:
        return value;
    default:
        return old == compared ? value : old;
    }
}

// Returns the old value. The adders at global memory flush floats, and those at shared do not.
PORTABLE uint64_t apply(const RoutineStep *step, void *place, bool is_global, uint64_t value,
                        uint64_t compared, bool *changes) {
    size_t bytes = step->access.bytes;
    uint64_t old = bytes == 2 ? *(uint16_t *)place : row_get(&(Row){place, 0}, 0, bytes == 8);
    uint64_t result =
        step->type == TYPE_F32 && is_global
            ? flushed(atomic_result(ATOMIC_ADD, TYPE_F32, flushed(old), flushed(value), 0))
            : atomic_result((AtomicKind)step->bits, step->type, old, value, compared);
    if (bytes == 2)
        *(uint16_t *)place = (uint16_t)result;
    else
        row_set(place, 0, bytes == 8, result);
    *changes |= result != old;
    return old;
}

void host_take_turn(void *data) {
    HostThread *host = data;
    const Grid *grid = host->grid;
    for (int h = 0; h < grid->host_count && !host->has_turn; h++) {
        for (unsigned tries = 0; grid->hosts[h].first < host->first; tries++) {
            if (tries > 1 << 12)
                g_usleep(50);
            else if (tries > 1 << 11)
                sched_yield();
        }
    }
    host->has_turn = true;
    if (!host->deferred || !host->deferred->len)
        return;
    // A load may get here between two steps that count on the mode staying as it is.
    fenv_t environment;
    fegetenv(&environment);
    mode_set(MODE_NEAREST);
    bool changes = false;
    for (guint d = 0; d < host->deferred->len; d++) {
        const Deferred *atomic = &g_array_index(host->deferred, Deferred, d);
        apply(atomic->step, atomic->place, true, atomic->value, 0, &changes);
    }
    fesetenv(&environment);
    g_array_set_size(host->deferred, 0);
    for (guint r = 0; r < grid->kernel->program.device->regions->len; r++)
        host->traffic[r].has_deferred = false;
}

// False if the atomic has to take effect now.
static bool defer(HostThread *host, const Region *region, Deferred atomic) {
    if (!host->deferred)
        host->deferred = g_array_new(false, false, sizeof(Deferred));
    if (atomic.step->is_wanted || atomic.step->bits == ATOMIC_CAS ||
        host->deferred->len == MAX_DEFERRED) {
        host_take_turn(host);
        return false;
    }
    g_array_append_val(host->deferred, atomic);
    host->traffic[region->number].has_deferred = true;
    return true;
}

bool run_atomic(Block *block) {
    Tile *tile = block->tile;
    HostThread *host = block->host;
    const RoutineStep *step = tile_step(tile);
    const Lanes *lanes = &tile->lanes;
    Access access = {frame_operand(tile->top, 0), &tile->top->slots[0].row, 0, step->access};
    const Row *values = frame_operand(tile->top, 1);
    const Row *compared = frame_operand(tile->top, 2);
    const Region *region = NULL;
    uint64_t mask = type_mask(step->type);
    bool changes = false;
    mode_set(tile->mode = MODE_NEAREST);
    if (step->bits != ATOMIC_MBARRIER)
        host->order_matters |=
            step->is_wanted || type_is_float(step->type) || step->bits >= ATOMIC_EXCH;
    for (size_t at = lanes->first * CHUNK_LANES; at < lanes->end * CHUNK_LANES; at++) {
        size_t lane =
            tile->memory.reversed ? (lanes->first + lanes->end) * CHUNK_LANES - 1 - at : at;
        if (!lanes_hold(lanes, lane))
            continue;
        uint8_t *place = memory_reach(&tile->memory, &access, lane, &region);
        if (!place)
            return tile_fail_access(tile, &access, true);
        uint64_t value = row_get(values, lane, step->wide) & mask;
        bool is_global = region != &tile->memory.shared;
        if (is_global && !host->has_turn && defer(host, region, (Deferred){place, value, step}))
            continue;
        row_set(tile->scratch, lane, step->wide,
                apply(step, place, is_global, value,
                      row_get(compared, lane, step->wide && step->bits == ATOMIC_CAS), &changes));
    }
    // Whether it was deferred must make no difference to when lanes give way.
    tile->memory.stores += changes || !step->is_wanted;
    if (step->is_wanted)
        tile_deliver(tile);
    return true;
}
