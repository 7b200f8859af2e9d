// The kernels that save, restore and compare pages of device memory. Each warp takes a page at a
// time, and each lane 8 bytes of it at a time.
#include "shadow/pages.cuh"

#define KERNEL(name) extern "C" __global__ void __launch_bounds__(PAGE_THREADS) name(PageJob job)
#define FOR_EACH_OF_WARP(item, first, end)                                                         \
    for (uint32_t item = (first) + (blockIdx.x * PAGE_THREADS + threadIdx.x) / 32; item < (end);   \
         item += gridDim.x * (PAGE_THREADS / 32))
#define FOR_EACH_WORD(at) for (uint32_t at = lane() * 8; at < PAGE_BYTES; at += 32 * 8)

PORTABLE uint32_t lane() {
    return threadIdx.x % 32;
}

PORTABLE uint64_t &word_at(uint8_t *bytes, uint32_t at) {
    return *(uint64_t *)(bytes + at);
}

PORTABLE DevicePage page_of(const PagePool &pool, const PageSlot *slot) {
    return DevicePage(pool.ranges[slot->range], slot->page);
}

PORTABLE uint32_t range_of_page(const PagePool &pool, uint32_t page) {
    uint32_t low = 0;
    for (uint32_t high = pool.range_count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        if (pool.ranges[middle].first_page <= page)
            low = middle;
        else
            high = middle;
    }
    return low;
}

PORTABLE uint64_t warp_sum(unsigned long long value) {
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

PORTABLE void add_to(uint64_t *total, uint64_t part) {
    if (__any_sync(~0u, part != 0) && (part = warp_sum(part)) && lane() == 0)
        atomicAdd((unsigned long long *)total, part);
}

// Doubles that are not negative are ordered as their bits are.
PORTABLE void raise_to(double *largest, double value) {
    if (!__any_sync(~0u, value > *largest))
        return;
    for (int distance = 16; distance; distance /= 2)
        value = fmax(value, __shfl_xor_sync(~0u, value, distance));
    if (lane() == 0)
        atomicMax((unsigned long long *)largest, double_bits(value));
}

// Each step can be undone, so a change in one word always changes a sum of these.
PORTABLE uint64_t mixed(uint64_t word, uint64_t place) {
    word = (word + place * 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 32) * 0x94d049bb133111eb;
    return word ^ word >> 29;
}

// Saves what is left of each range that is to be whole. The host has made room.
KERNEL(save_ranges) {
    const PagePool &pool = job.pool;
    FOR_EACH_OF_WARP(page, 0, pool.page_count) {
        uint32_t range = range_of_page(pool, page);
        if (!pool.ranges[range].is_whole || pool.slot_of[page] >= FIRST_SLOT)
            continue;
        uint32_t slot = __shfl_sync(~0u, lane() ? 0 : atomicAdd(pool.used, 1), 0);
        fill_slot(pool, slot_numbered(pool, slot), range, page - pool.ranges[range].first_page,
                  lane(), 32);
        pool.slot_of[page] = slot + FIRST_SLOT;
    }
}

KERNEL(forget_refusals) {
    FOR_EACH_OF_WARP(row, 0, job.pool.page_count / 32 + 1) {
        uint32_t page = row * 32 + lane();
        if (page < job.pool.page_count && job.pool.slot_of[page] == PAGE_WITHOUT_ROOM)
            job.pool.slot_of[page] = PAGE_UNSAVED;
    }
}

KERNEL(keep_pages) {
    FOR_EACH_OF_WARP(number, job.first, job.end) {
        PageSlot *slot = slot_numbered(job.pool, number);
        DevicePage page = page_of(job.pool, slot);
        FOR_EACH_WORD(at)
        word_at(slot->kept, at) = page.word(at);
        slot->is_kept = true;
    }
}

KERNEL(restore_pages) {
    FOR_EACH_OF_WARP(number, job.first, job.end) {
        PageSlot *slot = slot_numbered(job.pool, number);
        DevicePage page = page_of(job.pool, slot);
        bool restores_all = job.restores_all || !job.pool.ranges[slot->range].is_hosts;
        FOR_EACH_WORD(at) {
            uint64_t before = word_at(slot->before, at);
            if (before == page.word(at))
                continue;
            uint32_t tags = *(uint32_t *)(slot->tags + at / STORED_UNIT);
            bool is_all_tagged = !((tags - 0x01010101) & ~tags & 0x80808080);
            if (page.has_word(at) && (restores_all || is_all_tagged))
                word_at(page.bytes, at) = before;
            else
                for (uint32_t b = at; b < at + 8 && b < page.size; b++)
                    if (restores_all || slot->tags[b / STORED_UNIT])
                        page.bytes[b] = slot->before[b];
        }
    }
}

// Of memory as it would be once restored. `results` is the sum.
KERNEL(sum_ranges) {
    const PagePool &pool = job.pool;
    uint64_t sum = 0;
    FOR_EACH_OF_WARP(number, 0, pool.page_count) {
        const WatchedRange &range = pool.ranges[range_of_page(pool, number)];
        if (!range.is_summed)
            continue;
        DevicePage page(range, number - range.first_page);
        if (pool.slot_of[number] >= FIRST_SLOT)
            page.bytes = slot_numbered(pool, pool.slot_of[number] - FIRST_SLOT)->before;
        FOR_EACH_WORD(at)
        sum += mixed(page.word(at), (uint64_t)number * PAGE_BYTES + at);
    }
    add_to((uint64_t *)job.results, sum);
}

PORTABLE void hand_in(BufferTally *total, BufferTally &part) {
    add_to(&total->result.changed, part.result.changed);
    add_to(&total->result.new_nan, part.result.new_nan);
    add_to(&total->result.new_inf, part.result.new_inf);
    add_to(&total->result.specials_lost, part.result.specials_lost);
    add_to(&total->result.integers_changed, part.result.integers_changed);
    add_to(&total->result.over_limit, part.result.over_limit);
    add_to(&total->result.guessed, part.result.guessed);
#pragma unroll 1
    for (int type = 0; type < FLOAT_TYPE_COUNT; type++) {
        raise_to(&total->largest[type], part.largest[type]);
        raise_to(&total->gap[type], part.gap[type]);
    }
    part = {};
}

// A change that no guard saw counts too, as a value with no type.
PORTABLE uint64_t tags_of_change(uint64_t tags, uint64_t change, uint64_t untyped) {
    bool is_unseen = false;
    uint64_t filled = tags;
    for (int unit = 0; unit < 8 / STORED_UNIT; unit++) {
        if (tags >> 8 * unit & 0xff)
            continue;
        is_unseen |= (change >> 16 * unit & 0xffff) != 0;
        filled |= untyped << 8 * unit;
    }
    return is_unseen ? filled : tags;
}

// Compares memory with what was kept. `results` has a BufferTally for each range.
KERNEL(compare_pages) {
    BufferTally *totals = (BufferTally *)job.results;
    BufferTally tally = {};
    uint32_t range = 0;
    FOR_EACH_OF_WARP(number, job.first, job.end) {
        PageSlot *slot = slot_numbered(job.pool, number);
        if (slot->range != range)
            hand_in(totals + range, tally);
        range = slot->range;
        uint8_t declared = job.pool.ranges[range].declared;
        DevicePage page = page_of(job.pool, slot);
        uint8_t *kept = slot->is_kept ? slot->kept : slot->before;
#pragma unroll 1
        FOR_EACH_WORD(at) {
            uint64_t precise = word_at(kept, at), other = page.word(at);
            uint64_t tags = tags_of_change(*(uint32_t *)(slot->tags + at / STORED_UNIT),
                                           precise ^ other, declared ? declared : STORED_BITS);
            if (!tags || at >= page.size)
                continue;
            BufferPair pair = {(uint8_t *)&precise, (uint8_t *)&other, (uint8_t *)&tags,
                               min(page.size - at, 8u), true};
            tally_pair(&tally, &job.tolerance, &pair, STORED_BITS);
        }
    }
    hand_in(totals + range, tally);
}

// `results` has a PageSummary for each slot from the first.
KERNEL(summarise_pages) {
    FOR_EACH_OF_WARP(number, job.first, job.end) {
        PageSlot *slot = slot_numbered(job.pool, number);
        uint64_t hash = 0;
        for (uint32_t at = lane() * 8; at < PAGE_TAGS; at += 32 * 8)
            if (uint64_t tags = word_at(slot->tags, at))
                hash += mixed(tags, at);
        hash = warp_sum(hash);
        if (lane() == 0)
            ((PageSummary *)job.results)[number - job.first] = {hash, slot->range, slot->page};
    }
}
