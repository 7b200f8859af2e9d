// The host's side of pages.cu: it lays out the pool of saved pages, and launches the kernels.
#include "shadow/snapshot.h"

#include "core/embedded.h"

extern const Embedded saved_pages_ptx;

#define SEGMENT_BYTES (SEGMENT_SLOTS * sizeof(PageSlot))

enum {
    MOST_SEGMENTS = 1 << 15,
    MOST_BLOCKS = 4096,
    // An allocation of this size shares no page with the program's, where a stray store might land.
    LEAST_BYTES = 2 << 20,
    KEPT_BYTES = 64 << 20, // a block up to this size waits for the next launch
};

Snapshot *snapshot_new(const ShadowDevice *device) {
    Snapshot snapshot = {device,
                         1 << 30,
                         SIZE_MAX,
                         .buffers = g_ptr_array_new(),
                         .ranges = g_array_new(false, true, sizeof(WatchedRange)),
                         .blocks = g_array_new(false, false, sizeof(DeviceBlock))};
    return g_memdup2(&snapshot, sizeof snapshot);
}

static void release_over(const Snapshot *snapshot, DeviceBlock *block, size_t size) {
    if (block->size <= size)
        return;
    snapshot->device->release(block->address);
    *block = (DeviceBlock){0};
}

static void release_blocks(Snapshot *snapshot, size_t kept) {
    release_over(snapshot, &snapshot->index, kept);
    release_over(snapshot, &snapshot->results, kept);
    DeviceBlock *first = (DeviceBlock *)(void *)snapshot->blocks->data;
    FOR_EACH_ELEMENT (DeviceBlock, block, snapshot->blocks)
        release_over(snapshot, block, block == first ? kept : 0);
    g_array_set_size(snapshot->blocks, snapshot->blocks->len && first->size);
}

void snapshot_free(Snapshot *snapshot) {
    release_blocks(snapshot, 0);
    g_clear_error(&snapshot->error);
    g_ptr_array_unref(snapshot->buffers);
    g_array_unref(snapshot->ranges);
    g_array_unref(snapshot->blocks);
    g_free(snapshot);
}

static bool fail_for_room(Snapshot *snapshot) {
    return !snapshot->error &&
           fail_measure(&snapshot->error,
                        "the GPU has too little free memory to save what the launch may change");
}

static size_t in_whole_pages(size_t size) {
    return (size + LEAST_BYTES - 1) / LEAST_BYTES * LEAST_BYTES;
}

static void *reserve(Snapshot *snapshot, DeviceBlock *block, size_t size) {
    if (block->size < size) {
        release_over(snapshot, block, 0);
        size = in_whole_pages(size);
        block->address = snapshot->device->allocate(size);
        block->size = block->address ? size : 0;
    }
    if (!block->address)
        fail_for_room(snapshot);
    return block->address;
}

static bool clear(Snapshot *snapshot, void *address, size_t size) {
    return !snapshot->error && snapshot->device->clear(address, size, &snapshot->error);
}

void *snapshot_scratch(Snapshot *snapshot, size_t size) {
    void *address = reserve(snapshot, &snapshot->results, size + 1);
    return clear(snapshot, address, size) ? address : NULL;
}

bool snapshot_copy(Snapshot *snapshot, void *to, const void *from, size_t size) {
    return !snapshot->error && (!size || snapshot->device->copy(to, from, size, &snapshot->error));
}

static bool launch(const Snapshot *snapshot, const char *kernel, uint32_t items, PageJob job,
                   GError **error) {
    job.pool = snapshot->pool;
    unsigned blocks = MIN(items / (PAGE_THREADS / 32) + 1, MOST_BLOCKS);
    return !items || snapshot->device->run(saved_pages_ptx.data, kernel, blocks, &job, error);
}

static bool run(Snapshot *snapshot, const char *kernel, uint32_t items, PageJob job) {
    return !snapshot->error && launch(snapshot, kernel, items, job, &snapshot->error);
}

static bool add_segments(Snapshot *snapshot, DeviceBlock block) {
    size_t count = block.size / SEGMENT_BYTES;
    g_autofree PageSlot **segments = g_new(PageSlot *, count);
    for (size_t s = 0; s < count; s++)
        segments[s] = (PageSlot *)block.address + s * SEGMENT_SLOTS;
    PageSlot **end = snapshot->pool.segments + snapshot->pool.capacity / SEGMENT_SLOTS;
    snapshot->pool.capacity += (uint32_t)(count * SEGMENT_SLOTS);
    return snapshot_copy(snapshot, (void *)end, (void *)segments, count * sizeof(PageSlot *));
}

// How many slots the pool could have.
static uint64_t most_slots(const Snapshot *snapshot) {
    uint64_t more = snapshot->device->room() / SEGMENT_BYTES * SEGMENT_SLOTS;
    return MIN(snapshot->pool.capacity + more,
               MIN(snapshot->most_bytes / PAGE_BYTES, (uint64_t)MOST_SEGMENTS * SEGMENT_SLOTS));
}

static bool have_slots(Snapshot *snapshot, uint64_t count) {
    if (count <= snapshot->pool.capacity)
        return true;
    size_t size = ((count - snapshot->pool.capacity - 1) / SEGMENT_SLOTS + 1) * SEGMENT_BYTES;
    DeviceBlock block = {snapshot->device->allocate(in_whole_pages(size)), size};
    if (block.address)
        g_array_append_val(snapshot->blocks, block);
    return block.address && add_segments(snapshot, block);
}

bool snapshot_grow(Snapshot *snapshot) {
    PagePool *pool = &snapshot->pool;
    uint64_t wanted = MIN(8 * (uint64_t)MAX(pool->capacity, SEGMENT_SLOTS / 8), pool->page_count);
    wanted = MIN(wanted, most_slots(snapshot));
    // A little more is not worth another try, unless it is all that could be needed.
    uint64_t least = wanted == pool->page_count ? 0 : pool->capacity / 4;
    return wanted > pool->capacity + least && have_slots(snapshot, wanted);
}

static WatchedRange *range_at(const Snapshot *snapshot, guint index) {
    return &g_array_index(snapshot->ranges, WatchedRange, index);
}

static bool send_ranges(Snapshot *snapshot) {
    return snapshot_copy(snapshot, snapshot->pool.ranges, snapshot->ranges->data,
                         snapshot->ranges->len * sizeof(WatchedRange));
}

static bool count_slots(Snapshot *snapshot) {
    uint32_t asked = 0;
    if (!snapshot_copy(snapshot, &asked, snapshot->pool.used, sizeof asked))
        return false;
    snapshot->used = MIN(asked, snapshot->pool.capacity);
    return asked == snapshot->used ||
           (snapshot_copy(snapshot, snapshot->pool.used, &snapshot->used, sizeof asked) &&
            run(snapshot, "forget_refusals", snapshot->pool.page_count / 32 + 1, (PageJob){0}));
}

static bool save_whole_ranges(Snapshot *snapshot) {
    if (!send_ranges(snapshot) ||
        !run(snapshot, "save_ranges", snapshot->pool.page_count, (PageJob){0}))
        return false;
    if (snapshot->used)
        return count_slots(snapshot);
    FOR_EACH_ELEMENT (WatchedRange, range, snapshot->ranges)
        snapshot->used += range->is_whole ? (uint32_t)page_count(range->size) : 0;
    return true;
}

// Other threads of the host may be using memory that it can see, so only what a kernel was given is
// touched. Pinned memory is slow to reach.
static bool is_worth_saving_whole(const Snapshot *snapshot, guint index, size_t device_bytes) {
    const ShadowBuffer *buffer = snapshot->buffers->pdata[index];
    const WatchedRange *range = range_at(snapshot, index);
    if (snapshot->is_in_slices)
        return false;
    if (buffer->kind == MEMORY_DEVICE && device_bytes <= snapshot->whole_bytes / 16)
        return true;
    return (range->declared || range->kinds_stored) &&
           buffer->size <= snapshot->whole_bytes / (buffer->kind == MEMORY_PINNED ? 16 : 1);
}

bool snapshot_widen(Snapshot *snapshot, bool all) {
    size_t device_bytes = 0;
    PTR_ARRAY_FOR_EACH (ShadowBuffer, buffer, snapshot->buffers)
        device_bytes += buffer->kind == MEMORY_DEVICE ? buffer->size : 0;
    uint64_t wanted = snapshot->used;
    uint64_t limit = 0;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < snapshot->buffers->len; i++) {
        const ShadowBuffer *buffer = snapshot->buffers->pdata[i];
        bool is_needed = all && (buffer->kind != MEMORY_PINNED || buffer->is_shared);
        if (range_at(snapshot, i)->is_whole ||
            !(is_needed || is_worth_saving_whole(snapshot, i, device_bytes)))
            continue;
        uint64_t with_it = wanted + page_count(buffer->size);
        // The rest is left for the pages that guarded runs save.
        if (with_it > snapshot->pool.capacity && !limit)
            limit = most_slots(snapshot) / (all ? 1 : 4) + 1;
        if (with_it <= snapshot->pool.capacity || with_it < limit) {
            g_ptr_array_add(chosen, range_at(snapshot, i));
            wanted = with_it;
        } else if (is_needed) {
            return fail_for_room(snapshot);
        }
    }
    if (!chosen->len || !have_slots(snapshot, wanted))
        return chosen->len && all ? fail_for_room(snapshot) : !snapshot->error;
    PTR_ARRAY_FOR_EACH (WatchedRange, range, chosen)
        range->is_whole = true;
    return save_whole_ranges(snapshot);
}

static bool take_checksum(Snapshot *snapshot, uint64_t *sum) {
    bool is_needed = false;
    FOR_EACH_ELEMENT (WatchedRange, range, snapshot->ranges)
        is_needed |= range->is_summed;
    *sum = 0;
    void *results = is_needed ? snapshot_scratch(snapshot, sizeof *sum) : NULL;
    if (results &&
        run(snapshot, "sum_ranges", snapshot->pool.page_count, (PageJob){.results = results}))
        snapshot_copy(snapshot, sum, results, sizeof *sum);
    return !snapshot->error;
}

bool snapshot_verify(Snapshot *snapshot) {
    uint64_t sum = 0;
    return take_checksum(snapshot, &sum) &&
           (sum == snapshot->checksum ||
            fail_measure(&snapshot->error,
                         "it writes to other places each time that it runs, in a buffer too large "
                         "to save whole"));
}

static bool lay_out(Snapshot *snapshot, uint32_t pages) {
    size_t ranges = snapshot->ranges->len * sizeof(WatchedRange);
    size_t segments = MOST_SEGMENTS * sizeof(PageSlot *);
    size_t counts = ((size_t)pages + 1) * sizeof(uint32_t);
    uint8_t *index = reserve(snapshot, &snapshot->index, segments + ranges + counts);
    if (!index)
        return false;
    uint32_t *used = (void *)(index + segments + ranges);
    snapshot->pool = (PagePool){
        (void *)(index + segments), used + 1, (void *)index, used, snapshot->ranges->len, pages, 0};
    FOR_EACH_ELEMENT (DeviceBlock, block, snapshot->blocks)
        add_segments(snapshot, *block);
    return clear(snapshot, used, counts);
}

bool snapshot_save(Snapshot *snapshot, const MemoryTable *table, const void *context) {
    g_clear_error(&snapshot->error);
    g_ptr_array_set_size(snapshot->buffers, 0);
    g_array_set_size(snapshot->ranges, 0);
    snapshot->used = 0;
    snapshot->is_in_slices = snapshot->writes_anywhere = false;
    uint64_t pages = 0;
    PTR_ARRAY_FOR_EACH (ShadowBuffer, buffer, table->buffers) {
        if (buffer->context && buffer->context != context && buffer->kind == MEMORY_DEVICE)
            continue;
        WatchedRange range = {buffer->start, buffer->size, (uint32_t)pages,
                              .declared = buffer->declared,
                              .is_hosts = buffer->kind != MEMORY_DEVICE};
        g_ptr_array_add(snapshot->buffers, buffer);
        g_array_append_val(snapshot->ranges, range);
        pages += page_count(buffer->size);
    }
    // A search of the ranges needs one.
    g_array_set_size(snapshot->ranges, MAX(snapshot->ranges->len, 1));
    if (pages > INT32_MAX)
        return fail_for_room(snapshot);
    if (!lay_out(snapshot, (uint32_t)pages) || !snapshot_widen(snapshot, false))
        return false;
    for (guint i = 0; i < snapshot->buffers->len; i++)
        range_at(snapshot, i)->is_summed =
            ((ShadowBuffer *)snapshot->buffers->pdata[i])->kind == MEMORY_DEVICE &&
            !range_at(snapshot, i)->is_whole;
    return send_ranges(snapshot) && take_checksum(snapshot, &snapshot->checksum);
}

bool snapshot_keep(Snapshot *snapshot) {
    return run(snapshot, "keep_pages", snapshot->used, (PageJob){.end = snapshot->used});
}

void snapshot_restore(Snapshot *snapshot) {
    launch(snapshot, "restore_pages", snapshot->used,
           (PageJob){.end = snapshot->used, .restores_all = snapshot->writes_anywhere},
           snapshot->error ? NULL : &snapshot->error);
}

bool snapshot_undo_guarded_run(Snapshot *snapshot) {
    snapshot_copy(snapshot, snapshot->ranges->data, snapshot->pool.ranges,
                  snapshot->ranges->len * sizeof(WatchedRange));
    count_slots(snapshot);
    snapshot_restore(snapshot);
    return !snapshot->error;
}

bool snapshot_compare(Snapshot *snapshot, const Tolerance *tolerance, GArray *tallies) {
    size_t size = g_array_set_size(tallies, snapshot->ranges->len)->len * sizeof(BufferTally);
    PageJob job = {.results = snapshot_scratch(snapshot, size),
                   .end = snapshot->used,
                   .tolerance = *tolerance};
    return snapshot_copy(snapshot, job.results, tallies->data, size) &&
           run(snapshot, "compare_pages", snapshot->used, job) &&
           snapshot_copy(snapshot, tallies->data, job.results, size);
}

bool snapshot_start_over(Snapshot *snapshot) {
    snapshot_restore(snapshot);
    snapshot->used = 0;
    snapshot->is_in_slices = true;
    bool has_whole = false;
    FOR_EACH_ELEMENT (WatchedRange, range, snapshot->ranges)
        has_whole |= range->is_whole &= !range->is_summed;
    size_t counts = ((size_t)snapshot->pool.page_count + 1) * sizeof(uint32_t);
    return clear(snapshot, snapshot->pool.used, counts) &&
           (has_whole ? save_whole_ranges(snapshot) : send_ranges(snapshot));
}

static const PageSlot *slot_on_device(const Snapshot *snapshot, uint32_t number) {
    FOR_EACH_ELEMENT (DeviceBlock, block, snapshot->blocks) {
        if (number < block->size / sizeof(PageSlot))
            return (PageSlot *)block->address + number;
        number -= (uint32_t)(block->size / sizeof(PageSlot));
    }
    g_assert_not_reached();
}

// Pages with equal hashes have equal tags, so few are fetched. A scatter makes each page unlike the
// others, and then the buffer's kinds have to do.
static const TagPage *fetch_tags(Snapshot *snapshot, MemoryTable *table, GHashTable *known,
                                 uint32_t slot, uint64_t hash) {
    enum { MOST_FETCHED = 4096 };
    const TagPage *kept = g_hash_table_lookup(known, GSIZE_TO_POINTER(hash));
    TagPage page;
    if (!kept && g_hash_table_size(known) < MOST_FETCHED &&
        snapshot_copy(snapshot, &page, slot_on_device(snapshot, slot)->tags, sizeof page))
        g_hash_table_insert(known, GSIZE_TO_POINTER(hash),
                            (void *)(kept = tag_page_kept(table, &page)));
    return kept;
}

bool snapshot_hand_over_tags(Snapshot *snapshot, MemoryTable *table) {
    enum { BATCH = 1 << 16 };
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autofree PageSummary *summaries = g_new(PageSummary, MIN(snapshot->used, BATCH) + 1);
    for (uint32_t first = 0; first < snapshot->used; first += BATCH) {
        uint32_t count = MIN(snapshot->used - first, BATCH);
        PageJob job = {.results = snapshot_scratch(snapshot, count * sizeof *summaries),
                       .first = first,
                       .end = first + count};
        if (!run(snapshot, "summarise_pages", count, job) ||
            !snapshot_copy(snapshot, summaries, job.results, count * sizeof *summaries))
            return false;
        for (uint32_t s = 0; s < count; s++)
            if (summaries[s].hash)
                buffer_add_tags(table, snapshot->buffers->pdata[summaries[s].range],
                                summaries[s].page,
                                fetch_tags(snapshot, table, known, first + s, summaries[s].hash));
    }
    return !snapshot->error;
}

void snapshot_end(Snapshot *snapshot) {
    snapshot_restore(snapshot);
    snapshot->used = 0;
    release_blocks(snapshot, KEPT_BYTES);
}
