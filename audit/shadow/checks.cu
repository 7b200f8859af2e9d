// The functions that shadow/guard.c pastes into a kernel's PTX and calls before its accesses and in
// its loops. A thread that fails a check says why and exits, which leaves the GPU in working order.
#include "shadow/pages.cuh"

#define ROUTINE extern "C" __device__ __noinline__

extern "C" {
// guard.c defines these. The last holds the module's own strings and tables, up to an empty one.
extern __device__ GuardState mathaudit_guard;
extern __device__ CheckMemo mathaudit_checks[];
extern __device__ const CheckMemo mathaudit_tables[];
}

#define state mathaudit_guard

PORTABLE void leave() {
    asm volatile("exit;");
}

PORTABLE uint64_t thread_number() {
    uint64_t block = blockIdx.x + (uint64_t)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    uint32_t thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    return block << 10 | thread;
}

ROUTINE void mathaudit_fail(uint32_t check, uint64_t address, uint32_t event) {
    if (*(volatile uint32_t *)&state.tolerated >> event & 1) {
        if (*(volatile uint32_t *)&state.strays >> event & 1)
            return;
        atomicOr(&state.strays, 1u << event);
        if (event == GUARD_STRAY_STORE)
            state.stray_store = address;
        return;
    }
    if (!*(volatile uint32_t *)&state.event && !atomicCAS(&state.event, GUARD_PASSED, event)) {
        state.address = address;
        state.place = {check + 1, thread_number()};
    }
    // What this thread leaves undone may lead others anywhere.
    if (*(volatile uint32_t *)&state.tolerated)
        *(volatile uint32_t *)&state.tolerated = 0;
    // The blocks that are still to start exit at once, each as soon as its cache shows this.
    state.slice = {UINT64_MAX, 1};
    __threadfence();
    leave();
}

ROUTINE void mathaudit_turn(uint32_t check, uint64_t, uint32_t turns) {
    // Others may be waiting for a thread that has left.
    if (*(volatile uint32_t *)&state.event)
        leave();
    if (turns > state.most_turns)
        atomicMax(&state.most_turns, turns);
    if (turns > state.turns_allowed)
        mathaudit_fail(check, 0, GUARD_ENDLESS);
    unsigned long long now, started = *(volatile uint64_t *)&state.started;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (!started)
        atomicCAS((unsigned long long *)&state.started, 0, now);
    else if (now > started && now - started > state.nanoseconds_allowed)
        mathaudit_fail(check, 0, GUARD_OUT_OF_TIME);
}

PORTABLE bool holds(uint64_t start, uint64_t size, uint64_t address, uint32_t bytes) {
    return address - start < size && address - start + bytes <= size;
}

PORTABLE bool holds(const WatchedRange &range, uint64_t address, uint32_t bytes) {
    return holds((uint64_t)range.start, range.size, address, bytes);
}

// The last range that starts no later than the address, or else the first. There always is one.
PORTABLE uint32_t range_near(uint64_t address) {
    uint32_t low = 0;
    for (uint32_t high = state.pool.range_count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        if ((uint64_t)state.pool.ranges[middle].start <= address)
            low = middle;
        else
            high = middle;
    }
    return low;
}

// Where the blocks of a cooperative launch meet, which is the driver's memory.
PORTABLE bool is_grid_barrier(uint64_t address) {
    uint32_t high, low;
    asm("mov.u32 %0, %%envreg1;" : "=r"(high));
    asm("mov.u32 %0, %%envreg2;" : "=r"(low));
    uint64_t start = (uint64_t)high << 32 | low;
    return start && address - start < 8;
}

PORTABLE bool needs_range(uint32_t check, uint64_t address, uint32_t bytes) {
    if (address & (bytes - 1))
        mathaudit_fail(check, address, GUARD_MISALIGNED);
    return !__isShared((void *)address) && !__isLocal((void *)address);
}

PORTABLE void remember(uint32_t check, uint64_t start, uint64_t size) {
    // In one store, so that no thread sees one range's start with another's size.
    if (!*(const uint32_t *)&mathaudit_checks[check].size)
        asm volatile("st.v2.u64 [%0], {%1, %2};" ::"l"(&mathaudit_checks[check]), "l"(start),
                     "l"(size));
}

ROUTINE void mathaudit_load(uint32_t check, uint64_t address, uint32_t bytes) {
    if (!needs_range(check, address, bytes))
        return;
    WatchedRange &range = state.pool.ranges[range_near(address)];
    if (holds(range, address, bytes)) {
        if (!range.was_read)
            range.was_read = true;
        return remember(check, (uint64_t)range.start, range.size - bytes + 1);
    }
    for (const CheckMemo *table = mathaudit_tables; table->size; table++)
        if (holds(table->start, table->size, address, bytes))
            return remember(check, table->start, table->size - bytes + 1);
    if (!is_grid_barrier(address))
        mathaudit_fail(check, address, GUARD_STRAY_LOAD);
}

// The first warp to want a page saves it, with all its lanes that want it too. Others wait.
PORTABLE uint32_t saved_page(uint32_t range, uint32_t page) {
    const PagePool &pool = state.pool;
    uint32_t number = pool.ranges[range].first_page + page;
    volatile uint32_t *entry = pool.slot_of + number;
    uint32_t found = *entry;
    if (found >= FIRST_SLOT)
        return found;
    uint32_t lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    uint32_t peers = __match_any_sync(__activemask(), number);
    uint32_t rank = __popc(peers & ((1u << lane) - 1));
    uint32_t slot = UINT32_MAX;
    if (rank == 0 && found == PAGE_UNSAVED &&
        atomicCAS((uint32_t *)entry, PAGE_UNSAVED, PAGE_BEING_SAVED) == PAGE_UNSAVED)
        slot = atomicAdd(pool.used, 1);
    slot = __shfl_sync(peers, slot, __ffs(peers) - 1);
    if (slot != UINT32_MAX) {
        if (slot < pool.capacity)
            fill_slot(pool, slot_numbered(pool, slot), range, page, rank, __popc(peers));
        __threadfence();
        __syncwarp(peers);
        if (rank == 0)
            *entry = slot < pool.capacity ? slot + FIRST_SLOT : PAGE_WITHOUT_ROOM;
    }
    while ((found = *entry) < PAGE_WITHOUT_ROOM)
        __nanosleep(200);
    __threadfence();
    return found;
}

// Whether it is in a page of the GPU's, of 2 MiB, that holds part of the range.
PORTABLE bool is_beside(const WatchedRange &range, uint64_t address) {
    uint64_t start = (uint64_t)range.start;
    return range.size && address >> 21 >= start >> 21 &&
           address >> 21 <= (start + range.size) >> 21;
}

PORTABLE uint64_t with_declared(uint64_t tags, uint64_t declared) {
#pragma unroll 1
    for (int shift = 0; shift < 64 && tags >> shift; shift += 8)
        if ((tags >> shift & 0xff) == STORED_BITS)
            tags += (declared - STORED_BITS) << shift;
    return tags;
}

// `shape` has the bytes in its low half, and a bit for each Stored in its high one. `tags` has one
// for each STORED_UNIT bytes, and repeats after eight.
ROUTINE void mathaudit_store(uint32_t check, uint64_t address, uint32_t shape, uint64_t tags) {
    const PagePool &pool = state.pool;
    uint32_t bytes = shape & 0xffff;
    if (!needs_range(check, address, bytes))
        return;
    uint32_t known = (uint32_t)mathaudit_checks[check].start;
    uint32_t number =
        known && holds(pool.ranges[known - 1], address, bytes) ? known - 1 : range_near(address);
    WatchedRange &range = pool.ranges[number];
    if (!holds(range, address, bytes)) {
        bool is_near = is_beside(range, address) ||
                       (number + 1 < pool.range_count && is_beside((&range)[1], address));
        if (!is_grid_barrier(address))
            mathaudit_fail(check, address, is_near ? GUARD_STRAY_STORE : GUARD_WILD_STORE);
        return;
    }
    if (!known)
        mathaudit_checks[check].start = number + 1;
    if (shape >> 16 & ~range.kinds_stored)
        atomicOr(&range.kinds_stored, shape >> 16);
    uint64_t offset = address - (uint64_t)range.start;
    if (shape >> 16 & 1 << STORED_BITS && range.declared)
        tags = with_declared(tags, range.declared);
    // A buffer may start anywhere, so even an aligned store may lie in two of its pages.
    uint32_t step = offset & (bytes - 1) ? 1 : min((bytes + 1) / STORED_UNIT, 8u);
#pragma unroll 1
    for (uint64_t unit = offset / STORED_UNIT; unit * STORED_UNIT < offset + bytes; unit += step) {
        uint32_t entry = saved_page(number, (uint32_t)(unit / PAGE_TAGS));
        if (entry == PAGE_WITHOUT_ROOM)
            return mathaudit_fail(check, address, GUARD_NO_ROOM);
        uint8_t *place = slot_numbered(pool, entry - FIRST_SLOT)->tags + unit % PAGE_TAGS;
        if (step == 8)
            *(uint64_t *)place = tags;
        else if (step == 4)
            *(uint32_t *)place = (uint32_t)tags;
        else if (step == 2)
            *(uint16_t *)place = (uint16_t)tags;
        else
            *place = (uint8_t)tags, tags = tags >> 8 ? tags >> 8 : tags;
    }
}

PORTABLE void note_printed(double real, uint64_t integer) {
    if (*(volatile uint32_t *)&state.printed_count > state.printed_room)
        return;
    uint32_t place = atomicAdd(&state.printed_count, 1);
    if (place < state.printed_room)
        state.printed[place] = {thread_number(), real, integer};
}

PORTABLE uint64_t text_hash(const char *text) {
    uint32_t hash = 5381;
    while (text && *text)
        hash = hash * 33 + *text++;
    return hash;
}

// Takes the place of vprintf(): it keeps the arguments, and prints nothing.
ROUTINE int mathaudit_printf(const char *format, const char *arguments) {
    note_printed(0, text_hash(format));
    int count = 0;
    bool is_open = false, is_long = false;
    for (; format && *format; format++) {
        char c = *format, small = c | 0x20;
        if (!is_open || c == '%') {
            is_open = !is_open && c == '%';
            is_long = false;
            continue;
        }
        is_long |= c == 'l' || c == 'z' || c == 'j' || c == 't';
        bool is_real = small == 'a' || (small >= 'e' && small <= 'g');
        bool is_integer = c == 'c' || c == 'd' || c == 'i' || c == 'o' || c == 'u' || small == 'x';
        if (!is_real && !is_integer && c != 's' && c != 'p' && c != '*')
            continue;
        uintptr_t size = c == '*' || (is_integer && !is_long) ? 4 : 8;
        arguments += -(uintptr_t)arguments & (size - 1);
        uint64_t bits = size == 4 ? *(const uint32_t *)arguments : *(const uint64_t *)arguments;
        arguments += size;
        count++;
        is_open = c == '*';
        if (c != 'p' && c != '*')
            note_printed(is_real ? double_of_bits(bits) : 0, c == 's'
                                                                 ? text_hash((const char *)bits)
                                                             : is_real ? 0
                                                                       : bits);
    }
    return count;
}
