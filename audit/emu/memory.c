// Loads and stores for all lanes at once. Bounds are checked on the extremes of the addresses, and
// a warp's neighbouring words move together.
#include "emu/address.h"

PORTABLE Traffic *traffic_of(const Memory *memory, const Region *region) {
    return memory->traffic && region && !(region->start >> WINDOW_SHIFT)
               ? &memory->traffic[region->number]
               : NULL;
}

// A thread must see its own atomics.
PORTABLE void note_traffic(Memory *memory, const Object *object, size_t bytes, bool writes) {
    Traffic *traffic = traffic_of(memory, object->region);
    if (traffic && traffic->has_deferred)
        memory->apply_deferred(memory->context);
    if (traffic)
        *(writes ? &traffic->written : &traffic->read) += bytes;
}

// A GPU serves a warp one 128-byte line at a time. The first warp stands for all.
PORTABLE void note_lines(const Memory *memory, const Object *object, const Spread *spread,
                         const Lanes *lanes) {
    Traffic *traffic = traffic_of(memory, object->region);
    if (!traffic || !spread || spread->is_dense)
        return;
    const int32_t *distances = spread->distances + lanes->first * CHUNK_LANES;
    int64_t changes = 0;
    for (size_t lane = 1; lane < CHUNK_LANES; lane++)
        changes += (distances[lane] ^ distances[lane - 1]) >> 7 != 0;
    changes = MIN(changes, ((int64_t)spread->high - spread->low) >> 7);
    for (size_t chunk = lanes->first; changes && chunk < lanes->end; chunk++)
        traffic->extra_lines += lanes->chunks[chunk] ? (uint64_t)changes : 0;
}

PORTABLE void note_stored(const Region *region, size_t offset, size_t bytes, uint8_t stored) {
    if (!region->allocation.stored)
        return;
    uint8_t declared = region->allocation.declared;
    uint8_t tag = stored == STORED_BITS && declared ? declared : stored;
    memset(region->allocation.stored + offset / STORED_UNIT, tag,
           (offset % STORED_UNIT + bytes + STORED_UNIT - 1) / STORED_UNIT);
    // Read first, so that host threads do not fight over the cache line.
    if (!(region->allocation.kinds_stored >> stored & 1))
        ((Region *)region)->allocation.kinds_stored |= 1U << stored;
}

PORTABLE uint32_t *word_of(const Object *object, size_t offset, size_t lane) {
    return object->words + offset / 4 * object->lanes + lane;
}

PORTABLE uint64_t read_bytes(const void *from, size_t bytes) {
    return bytes == 4   ? *(const uint32_t *)from
           : bytes == 8 ? *(const uint64_t *)from
           : bytes == 2 ? *(const uint16_t *)from
                        : *(const uint8_t *)from;
}

PORTABLE void write_bytes(void *to, size_t bytes, uint64_t bits) {
    if (bytes >= 4)
        row_set(to, 0, bytes == 8, bits);
    else if (bytes == 2)
        *(uint16_t *)to = (uint16_t)bits;
    else
        *(uint8_t *)to = (uint8_t)bits;
}

PORTABLE uint64_t read_lane(const Object *object, size_t offset, size_t lane, size_t bytes) {
    if (object->region)
        return read_bytes(object->region->allocation.bytes + offset, bytes);
    const uint32_t *word = word_of(object, offset, lane);
    return bytes == 8 ? (uint64_t)word[object->lanes] << 32 | word[0]
                      : read_bytes((const char *)word + offset % 4, bytes);
}

PORTABLE void write_lane(const Object *object, size_t offset, size_t lane, size_t bytes,
                         uint8_t stored, uint64_t bits) {
    if (object->region) {
        write_bytes(object->region->allocation.bytes + offset, bytes, bits);
        note_stored(object->region, offset, bytes, stored);
        return;
    }
    uint32_t *word = word_of(object, offset, lane);
    if (bytes == 8)
        word[object->lanes] = (uint32_t)(bits >> 32);
    write_bytes((char *)word + offset % 4, MIN(bytes, 4), bits);
}

// Loads into `out`, or stores `values`, when lanes point into different objects or outside one.
static bool access_each(Memory *memory, const Access *access, const Lanes *lanes, void *out,
                        const Row *values) {
    size_t bytes = access->plan.bytes;
    Object object = {0};
    FOR_EACH_LANE(lane, lanes) {
        uint64_t address = address_of(access, memory->bad_lane = lane);
        if (!holds(&object, address, bytes))
            object = object_at(memory, address);
        if (!allows(&object, address, &access->plan, values))
            return false;
        note_traffic(memory, &object, bytes, values);
        if (values)
            write_lane(&object, address - object.start, lane, bytes, access->plan.stored,
                       row_get(values, lane, bytes == 8));
        else
            row_set(out, lane, bytes == 8, read_lane(&object, address - object.start, lane, bytes));
    }
    return true;
}

// Fills `distances` in units of the scale, from indices alone.
PORTABLE void measure_indices(Spread *spread, const Access *access, const Lanes *lanes) {
    // With this flipped, unsigned indices are ordered as signed ones are.
    const uint32_t flip = access->plan.is_signed ? 0 : 1U << 31;
    const uint32_t model = (uint32_t)row_get(access->index, lanes_lowest(lanes), false) ^ flip;
    const uint32_t scale = (uint32_t)access->plan.scale;
    const uint32_t *indices = (const uint32_t *)access->index->data;
    int32_t low = (int32_t)model;
    int32_t high = low;
    for (size_t chunk = lanes->first, end = lanes->end; chunk < end; chunk++) {
        uint32_t mask = lanes->chunks[chunk];
#pragma omp simd reduction(min : low) reduction(max : high)
        for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
            uint32_t running = mask & lane_bit(lane) ? UINT32_MAX : 0;
            uint32_t distance = ((indices[chunk * CHUNK_LANES + lane] ^ flip) - model) & running;
            low = MIN(low, (int32_t)(model + distance));
            high = MAX(high, (int32_t)(model + distance));
            spread->distances[chunk * CHUNK_LANES + lane] = (int32_t)(distance * scale);
        }
    }
    spread->is_near = ((int64_t)high - low) * scale <= INT32_MAX;
    spread->low = (int32_t)(((uint32_t)low - model) * scale);
    spread->high = (int32_t)(((uint32_t)high - model) * scale);
}

PORTABLE void measure_addresses(Spread *spread, const Access *access, const Lanes *lanes) {
    const uint32_t flip = access->plan.is_signed ? 1U << 31 : 0;
    const uint64_t scale = (uint32_t)access->plan.scale;
    const size_t lowest = lanes_lowest(lanes);
    const uint64_t model = row_get(access->base, lowest, true) +
                           (row_get(access->index, lowest, false) ^ flip) * scale;
    uint64_t excess = 0;
    for (size_t chunk = lanes->first, end = lanes->end; chunk < end; chunk++) {
        const uint64_t *bases = (const void *)(access->base->data + chunk * access->base->stride);
        const uint32_t *indices =
            (const void *)(access->index->data + chunk * access->index->stride);
        uint32_t mask = lanes->chunks[chunk];
        for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
            uint64_t running = mask & lane_bit(lane) ? UINT64_MAX : 0;
            uint64_t distance = (bases[lane] + (indices[lane] ^ flip) * scale - model) & running;
            excess |= distance + (1U << 31);
            spread->distances[chunk * CHUNK_LANES + lane] = (int32_t)distance;
        }
    }
    int32_t low = 0;
    int32_t high = 0;
    for (size_t lane = lanes->first * CHUNK_LANES; lane < lanes->end * CHUNK_LANES; lane++) {
        low = MIN(low, spread->distances[lane]);
        high = MAX(high, spread->distances[lane]);
    }
    spread->is_near = !(excess >> 32);
    spread->low = low;
    spread->high = high;
}

PORTABLE bool has_pitch(const int32_t *distances, int32_t pitch) {
    const uint32_t *d = (const uint32_t *)distances;
    if (d[CHUNK_LANES - 1] - d[0] != (CHUNK_LANES - 1) * (uint32_t)pitch)
        return false;
    uint32_t misses = 0;
#pragma omp simd reduction(| : misses)
    for (uint32_t lane = 0; lane < CHUNK_LANES; lane++)
        misses |= d[lane] - d[0] - lane * (uint32_t)pitch;
    return !misses;
}

// Whether each lane from the lowest that runs to the highest holds `step` more than the one before.
#define STEPS_EVENLY(name, Word)                                                                   \
    PORTABLE bool name(const Word *row, const Lanes *lanes, size_t highest, Word step) {           \
        size_t lowest = lanes_lowest(lanes);                                                       \
        Word model = row[lowest] - (Word)lowest * step;                                            \
        if (row[highest] - (Word)highest * step != model)                                          \
            return false;                                                                          \
        Word misses = 0;                                                                           \
        Word wanted = row[lowest];                                                                 \
        _Pragma("omp simd reduction(| : misses) linear(wanted : step)") for (size_t lane = lowest; \
                                                                             lane <= highest;      \
                                                                             lane++) {             \
            misses |= row[lane] ^ wanted;                                                          \
            wanted += step;                                                                        \
        }                                                                                          \
        return !misses;                                                                            \
    }
STEPS_EVENLY(indices_step_evenly, uint32_t)
STEPS_EVENLY(bases_step_evenly, uint64_t)

// The usual case, a[i] for neighbouring i, needs no distances.
PORTABLE bool measure_dense(Spread *spread, const Access *access, const Lanes *lanes) {
    uint32_t bytes = access->plan.bytes;
    uint32_t scale = (uint32_t)access->plan.scale;
    size_t highest =
        lanes->end * CHUNK_LANES - 1 - (size_t)__builtin_clz(lanes->chunks[lanes->end - 1]);
    const uint32_t *indices = (const uint32_t *)access->index->data;
    if (access->base->stride
            ? access->index->stride ||
                  !bases_step_evenly((const uint64_t *)access->base->data, lanes, highest, bytes)
            : (scale != bytes && scale != 1) || indices[lanes_lowest(lanes)] >> 30 ||
                  !indices_step_evenly(indices, lanes, highest, scale == 1 ? bytes : 1))
        return false;
    spread->high = (int32_t)((highest - lanes_lowest(lanes)) * bytes);
    spread->bits = spread->high ? bytes : 0;
    spread->is_near = true;
    spread->low = 0;
    spread->count = 0;
    for (size_t chunk = lanes->first; chunk < lanes->end; chunk++)
        spread->count += (size_t)__builtin_popcount(lanes->chunks[chunk]);
    return true;
}

VECTORIZED static void measure(Spread *spread, const Access *access, const Lanes *lanes,
                               bool may_be_dense) {
    spread->pitch = access->plan.bytes;
    spread->is_dense = may_be_dense && measure_dense(spread, access, lanes);
    if (spread->is_dense)
        return;
    if (access->base->stride)
        measure_addresses(spread, access, lanes);
    else
        measure_indices(spread, access, lanes);
    spread->regular = spread->same = spread->bits = 0;
    spread->count = 0;
    for (size_t lane = lanes->first * CHUNK_LANES; lane < lanes->end * CHUNK_LANES; lane++)
        spread->bits |= (uint32_t)spread->distances[lane];
    for (size_t chunk = lanes->first; chunk < lanes->end; chunk++) {
        const int32_t *distances = spread->distances + chunk * CHUNK_LANES;
        bool is_same = has_pitch(distances, 0);
        spread->same |= (uint32_t)is_same << chunk;
        spread->regular |=
            (uint32_t)(lanes->chunks[chunk] == UINT32_MAX && has_pitch(distances, spread->pitch))
            << chunk;
        spread->count +=
            is_same ? lanes->chunks[chunk] != 0 : (size_t)__builtin_popcount(lanes->chunks[chunk]);
    }
}

// NULL unless every lane's address is good and in the object.
PORTABLE const Spread *spread_in(Memory *memory, const Object *object, uint64_t address,
                                 const Access *access, const Lanes *lanes) {
    Spread *spread = &memory->spreads[access->plan.spread];
    // Accesses with one index may have different bases.
    bool can_share = !access->base->stride || !access->plan.scale;
    if (!access->plan.repeats || !spread->is_known || !can_share ||
        (spread->is_dense && (spread->pitch != access->plan.bytes || !object->region)))
        measure(spread, access, lanes, object->region);
    spread->is_known = can_share;
    return spread->is_near && !(spread->bits & (access->plan.alignment - 1U)) &&
                   holds(object, address + (uint64_t)spread->low, access->plan.bytes) &&
                   holds(object, address + (uint64_t)spread->high, access->plan.bytes)
               ? spread
               : NULL;
}

PORTABLE bool is_uniform(Memory *memory, const Access *access) {
    if (access->base->stride | access->index->stride)
        return false;
    memory->spreads[access->plan.spread].is_known &= access->plan.repeats;
    return true;
}

PORTABLE void gather(const uint8_t *from, bool is_global, const Spread *spread, const Lanes *lanes,
                     size_t bytes, char *out) {
    const bool wide = bytes == 8;
    if (spread->is_dense) {
        size_t lowest = lanes_lowest(lanes);
        if (bytes >= 4)
            memcpy(out + lowest * bytes, from, (size_t)spread->high + bytes);
        // The next tile most often reads what follows, and memory can fetch it in the meantime.
        for (size_t at = 0; is_global && at < (size_t)spread->high; at += CACHE_LINE)
            __builtin_prefetch(from + spread->high + at);
        for (size_t at = 0; at <= (size_t)spread->high / bytes && bytes < 4; at++)
            row_set(out, lowest + at, false, read_bytes(from + at * bytes, bytes));
        return;
    }
    const uint32_t regular = spread->pitch == (int32_t)bytes ? spread->regular : 0;
    for (size_t chunk = lanes->first, end = lanes->end; chunk < end; chunk++) {
        const int32_t *distances = spread->distances + chunk * CHUNK_LANES;
        const uint8_t *first = from + distances[0];
        void *to = out + chunk * chunk_bytes(wide);
        if (regular >> chunk & 1) {
#pragma omp simd
            for (size_t lane = 0; lane < CHUNK_LANES; lane++)
                row_set(to, lane, wide, read_bytes(first + lane * bytes, bytes));
        } else if (spread->same >> chunk & 1) {
            chunk_fill(to, read_bytes(first, bytes), wide);
        } else {
#pragma GCC unroll 8
            for (size_t lane = 0; lane < CHUNK_LANES; lane++)
                row_set(to, lane, wide, read_bytes(from + distances[lane], bytes));
        }
    }
}

static void load_locals(const Object *object, size_t offset, const Spread *spread,
                        const Lanes *lanes, size_t bytes, void *out) {
    if (spread || bytes < 4) {
        for (size_t lane = lanes->first * CHUNK_LANES; lane < lanes->end * CHUNK_LANES; lane++) {
            size_t own = offset + (size_t)(spread ? spread->distances[lane] : 0);
            row_set(out, lane, bytes == 8, read_lane(object, own, lane, bytes));
        }
        return;
    }
    Row low = {(const char *)word_of(object, offset, 0), chunk_bytes(false)};
    Row high = {(const char *)word_of(object, offset + bytes - 4, 0), low.stride};
    integer_loops[bytes == 8 ? OP_JOIN_WORDS : OP_COPY][TYPE_U32].run(out, &low, &high, &low,
                                                                      lanes->first, lanes->end);
}

VECTORIZED LoadResult memory_load(Memory *memory, const Access *access, const Lanes *lanes,
                                  void *out, void *shared) {
    const size_t bytes = access->plan.bytes;
    uint64_t address = address_of(access, lanes_lowest(lanes));
    Object object = object_at(memory, address);
    const Spread *spread = NULL;
    if (!allows(&object, address, &access->plan, false) ||
        (!is_uniform(memory, access) &&
         !(spread = spread_in(memory, &object, address, access, lanes))))
        return access_each(memory, access, lanes, out, NULL) ? LOAD_ROW : LOAD_FAILED;
    if (spread && !spread->bits)
        spread = NULL;
    if (!object.region) {
        load_locals(&object, address - object.start, spread, lanes, bytes, out);
        return LOAD_ROW;
    }
    note_traffic(memory, &object, bytes * (spread ? spread->count : 1), false);
    note_lines(memory, &object, spread, lanes);
    const uint8_t *from = object.region->allocation.bytes + (address - object.start);
    bool is_global = !(address >> WINDOW_SHIFT);
    if (!spread)
        chunk_fill(shared, read_bytes(from, bytes), bytes == 8);
    else if (bytes == 4)
        gather(from, is_global, spread, lanes, 4, out);
    else if (bytes == 8)
        gather(from, is_global, spread, lanes, 8, out);
    else if (bytes == 2)
        gather(from, is_global, spread, lanes, 2, out);
    else
        gather(from, is_global, spread, lanes, 1, out);
    return spread ? LOAD_ROW : LOAD_UNIFORM;
}

static void store_rows(const Object *object, size_t offset, bool wide, const Lanes *lanes,
                       const Row *values) {
    uint32_t words[TILE_LANES];
    for (size_t part = 0; part < 2 && wide; part++) {
        integer_loops[part ? OP_HIGH_WORD : OP_TO_U32][TYPE_U64].run(words, values, values, values,
                                                                     lanes->first, lanes->end);
        lanes_merge(lanes, word_of(object, offset + 4 * part, 0),
                    &(Row){(const char *)words, chunk_bytes(false)}, false);
    }
    if (!wide)
        lanes_merge(lanes, word_of(object, offset, 0), values, false);
}

// `start` is where lane 0 would write. Each run of neighbouring lanes is one copy.
PORTABLE void store_dense(const Region *region, size_t start, const Lanes *lanes, const Row *values,
                          size_t bytes, uint8_t stored) {
    for (size_t chunk = lanes->first; chunk < lanes->end; chunk++) {
        const Row from = {values->data + chunk * values->stride, 0};
        for (uint64_t left = lanes->chunks[chunk]; left; left &= left + (left & -left)) {
            size_t first = (size_t)__builtin_ctzll(left);
            size_t count = (size_t)__builtin_ctzll(~(left >> first));
            size_t offset = start + (chunk * CHUNK_LANES + first) * bytes;
            uint8_t *to = region->allocation.bytes + offset;
            if (bytes >= 4 && count == CHUNK_LANES)
                memcpy(to, from.data, CHUNK_LANES * bytes);
            for (size_t lane = 0; lane < count && (bytes < 4 || count < CHUNK_LANES); lane++)
                write_bytes(to + lane * bytes, bytes, row_get(&from, first + lane, bytes == 8));
            note_stored(region, offset, count * bytes, stored);
        }
    }
}

// Without a spread, all lanes have one address.
PORTABLE void scatter(Memory *memory, Object object, size_t offset, const Spread *spread,
                      const Lanes *lanes, const Row *values, size_t bytes, const AccessPlan *plan) {
    const bool wide = bytes == 8;
    const uint8_t stored = plan->stored;
    if (spread && spread->is_dense) {
        store_dense(object.region, offset - lanes_lowest(lanes) * bytes, lanes, values, bytes,
                    stored);
        return;
    }
    const uint32_t regular =
        spread && object.region && spread->pitch == (int32_t)bytes ? spread->regular : 0;
    // An H100 stores for 128 bytes' worth of lanes at a time, from the first lanes on. Where some
    // of those share an address, it keeps the lowest one's value.
    const size_t together = 128 / MAX(plan->whole, 4U);
    const size_t order = (together - 1) ^ (memory->reversed ? CHUNK_LANES - 1 : 0);
    for (size_t c = lanes->first; c < lanes->end; c++) {
        size_t chunk = memory->reversed ? lanes->first + lanes->end - 1 - c : c;
        const Row from = {values->data + chunk * values->stride, 0};
        if (regular >> chunk & 1) {
            size_t first = offset + (size_t)spread->distances[chunk * CHUNK_LANES];
            uint8_t *to = object.region->allocation.bytes + first;
#pragma omp simd
            for (size_t lane = 0; lane < CHUNK_LANES; lane++)
                write_bytes(to + lane * bytes, bytes, row_get(&from, lane, wide));
            note_stored(object.region, first, CHUNK_LANES * bytes, stored);
            continue;
        }
        static const int32_t none[CHUNK_LANES];
        const int32_t *distances = spread ? spread->distances + chunk * CHUNK_LANES : none;
        for (size_t turn = 0; turn < CHUNK_LANES; turn++) {
            size_t lane = turn ^ order;
            if (lanes->chunks[chunk] >> lane & 1)
                write_lane(&object, offset + (size_t)distances[lane], chunk * CHUNK_LANES + lane,
                           bytes, stored, row_get(&from, lane, wide));
        }
        uint64_t lost = 0;
        for (uint32_t left = object.region && values->stride ? lanes->chunks[chunk] : 0; left;
             left &= left - 1) {
            size_t lane = (size_t)__builtin_ctz(left);
            lost |= read_lane(&object, offset + (size_t)distances[lane], 0, bytes) ^
                    row_get(&from, lane, wide);
        }
        memory->has_raced |= lost << (64 - 8 * bytes) != 0;
    }
}

VECTORIZED bool memory_store(Memory *memory, const Access *access, const Lanes *lanes,
                             const Row *values) {
    const size_t bytes = access->plan.bytes;
    uint64_t address = address_of(access, lanes_lowest(lanes));
    Object object = object_at(memory, address);
    const Spread *spread = NULL;
    memory->stores++;
    if (!allows(&object, address, &access->plan, true) ||
        (!is_uniform(memory, access) &&
         !(spread = spread_in(memory, &object, address, access, lanes))))
        return access_each(memory, access, lanes, NULL, values);
    note_traffic(memory, &object, bytes * (spread ? spread->count : 1), true);
    note_lines(memory, &object, spread, lanes);
    size_t offset = address - object.start;
    if (!object.region && bytes >= 4 && !(spread && spread->bits))
        store_rows(&object, offset, bytes == 8, lanes, values);
    else if (bytes == 4)
        scatter(memory, object, offset, spread, lanes, values, 4, &access->plan);
    else if (bytes == 8)
        scatter(memory, object, offset, spread, lanes, values, 8, &access->plan);
    else
        scatter(memory, object, offset, spread, lanes, values, bytes, &access->plan);
    return true;
}

uint8_t *memory_reach(Memory *memory, const Access *access, size_t lane, const Region **region) {
    uint64_t address = address_of(access, memory->bad_lane = lane);
    Object object = object_of(*region);
    if (!holds(&object, address, access->plan.bytes))
        object = object_at(memory, address);
    *region = object.region;
    if (!object.region || !allows(&object, address, &access->plan, true))
        return NULL;
    Traffic *traffic = traffic_of(memory, object.region);
    if (traffic)
        traffic->written += access->plan.bytes;
    note_stored(object.region, address - object.start, access->plan.bytes, access->plan.stored);
    return object.region->allocation.bytes + (address - object.start);
}

bool memory_copy(Memory *memory, uint64_t to, uint64_t from, size_t bytes) {
    Object target = object_at(memory, to);
    Object source = object_at(memory, from);
    if (!target.region || !source.region || target.region->allocation.is_constant ||
        !holds(&target, to, bytes) || !holds(&source, from, bytes) || (to | from | bytes) % 16)
        return !bytes;
    note_traffic(memory, &source, bytes, false);
    note_traffic(memory, &target, bytes, true);
    note_stored(target.region, to - target.start, bytes, STORED_BITS);
    memmove(target.region->allocation.bytes + (to - target.start),
            source.region->allocation.bytes + (from - source.start), bytes);
    memory->stores++;
    return true;
}

uint64_t memory_peek(const Memory *memory, uint64_t address, size_t lane, size_t bytes) {
    Object object = object_at(memory, address);
    bool is_good = holds(&object, address, bytes) && address % bytes == 0;
    return is_good ? read_lane(&object, address - object.start, lane, bytes) : 0;
}

char *memory_string(const Memory *memory, uint64_t address, size_t lane) {
    GString *text = g_string_new(NULL);
    for (char c; (c = (char)memory_peek(memory, address + text->len, lane, 1));)
        g_string_append_c(text, c);
    return g_string_free(text, false);
}
