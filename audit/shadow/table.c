// A sorted array of buffers. Most pages hold one type, so pages share their tags.
#include "shadow/table.h"

enum { MOST_TAG_PAGES = 1 << 15 };

static const TagPage NO_TAGS;

static guint hash_tags(const void *page) {
    uint64_t hash = 0;
    for (size_t at = 0; at < PAGE_TAGS; at += 8)
        hash = (hash ^ hash >> 32 ^ bits_at(page, at, 8)) * 0x9e3779b97f4a7c15;
    return (guint)(hash >> 32);
}

static gboolean tags_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(TagPage)) == 0;
}

static void buffer_free(void *buffer) {
    g_free((void *)((ShadowBuffer *)buffer)->pages);
    g_free(buffer);
}

MemoryTable *memory_table_new(void) {
    MemoryTable table = {g_ptr_array_new_with_free_func(buffer_free),
                         g_hash_table_new_full(hash_tags, tags_equal, g_free, NULL), 0};
    return g_memdup2(&table, sizeof table);
}

void memory_table_free(MemoryTable *table) {
    g_ptr_array_unref(table->buffers);
    g_hash_table_unref(table->tag_pages);
    g_free(table);
}

static uintptr_t end_of(const ShadowBuffer *buffer) {
    return (uintptr_t)buffer->start + buffer->size;
}

// Of the first buffer that ends after the address.
static guint index_after(const MemoryTable *table, uintptr_t address) {
    guint low = 0;
    for (guint high = table->buffers->len; low < high;) {
        guint middle = (low + high) / 2;
        if (end_of(table->buffers->pdata[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ShadowBuffer *memory_table_find(const MemoryTable *table, const void *address) {
    guint index = index_after(table, (uintptr_t)address);
    ShadowBuffer *buffer = index < table->buffers->len ? table->buffers->pdata[index] : NULL;
    return buffer && (uintptr_t)buffer->start <= (uintptr_t)address ? buffer : NULL;
}

ShadowBuffer *memory_table_add(MemoryTable *table, void *start, size_t size, MemoryKind kind,
                               const void *context) {
    memory_table_remove(table, start, size);
    ShadowBuffer *buffer = g_new(ShadowBuffer, 1);
    *buffer = (ShadowBuffer){start, size, kind, context, .serial = ++table->serials};
    g_ptr_array_insert(table->buffers, (gint)index_after(table, (uintptr_t)start), buffer);
    return buffer;
}

void memory_table_remove(MemoryTable *table, const void *start, size_t size) {
    uintptr_t first = (uintptr_t)start;
    uintptr_t end = first + size;
    for (guint index; (index = index_after(table, first)) < table->buffers->len;) {
        ShadowBuffer old = *(ShadowBuffer *)table->buffers->pdata[index];
        uintptr_t old_start = (uintptr_t)old.start;
        if (old_start >= end)
            break;
        g_ptr_array_remove_index(table->buffers, index);
        if (old_start < first)
            memory_table_add(table, old.start, first - old_start, old.kind, old.context);
        if (end_of(&old) > end)
            memory_table_add(table, old.start + (end - old_start), end_of(&old) - end, old.kind,
                             old.context);
    }
}

const TagPage *tag_page_kept(MemoryTable *table, const TagPage *page) {
    TagPage *kept = g_hash_table_lookup(table->tag_pages, page);
    if (!kept && g_hash_table_size(table->tag_pages) < MOST_TAG_PAGES)
        g_hash_table_add(table->tag_pages, kept = g_memdup2(page, sizeof *page));
    return kept;
}

static const TagPage *tags_of(const ShadowBuffer *buffer, size_t page) {
    bool has_page = buffer->pages && page < page_count(buffer->size) && buffer->pages[page];
    return has_page ? buffer->pages[page] : &NO_TAGS;
}

static void set_tags(ShadowBuffer *buffer, size_t page, const TagPage *tags) {
    if (!buffer->pages)
        buffer->pages = g_new0(const TagPage *, page_count(buffer->size));
    buffer->pages[page] = tags;
    buffer->has_untagged_writes |= !tags;
}

void buffer_add_tags(MemoryTable *table, ShadowBuffer *buffer, size_t page, const TagPage *stored) {
    const TagPage *old = tags_of(buffer, page);
    if (stored && old != stored && old != &NO_TAGS) {
        TagPage both;
        int is_retyped = 0;
        for (size_t t = 0; t < PAGE_TAGS; t++) {
            both.tags[t] = stored->tags[t] ?: old->tags[t];
            is_retyped |= old->tags[t] ? (old->tags[t] ^ both.tags[t]) & ~TAG_DECLARED : 0;
        }
        buffer->retypings += is_retyped != 0;
        stored = tags_equal(&both, stored) ? stored : tag_page_kept(table, &both);
    }
    set_tags(buffer, page, stored);
}

static void read_tags(const ShadowBuffer *buffer, size_t offset, size_t size, uint8_t *tags) {
    size_t unit = offset / STORED_UNIT;
    for (size_t left = tag_count(size), count = 0; left; left -= count, unit += count) {
        count = MIN(left, PAGE_TAGS - unit % PAGE_TAGS);
        tags = mempcpy(tags, tags_of(buffer, unit / PAGE_TAGS)->tags + unit % PAGE_TAGS, count);
    }
}

void buffer_read_tags(const ShadowBuffer *buffer, size_t offset, size_t size, uint8_t *tags) {
    read_tags(buffer, offset, size, tags);
    if (!buffer->has_doubtful_tags)
        return;
    // A declared type is taken only where the bits allow it, and the rest is guessed.
    for (size_t t = 0; t < tag_count(size); t++) {
        int kind = tags[t] & ~TAG_DECLARED;
        bool is_float = kind >= STORED_F16 && kind <= STORED_F64;
        tags[t] = (uint8_t)(is_float ? kind | TAG_DECLARED : STORED_NOTHING);
    }
}

void memory_table_copy_tags(MemoryTable *table, const void *to, const void *from, size_t size) {
    ShadowBuffer *target = memory_table_find(table, to);
    const ShadowBuffer *source = memory_table_find(table, from);
    if (!target || !source || !(target->pages || source->pages))
        return;
    size_t at = (uintptr_t)to - (uintptr_t)target->start;
    size_t origin = (uintptr_t)from - (uintptr_t)source->start;
    size = MIN(size, MIN(target->size - at, source->size - origin));
    target->kinds |= source->kinds;
    target->has_untagged_writes |= source->has_untagged_writes;
    target->has_doubtful_tags |= source->has_doubtful_tags;
    const TagPage *last[3] = {0}; // two pages of the source, and the whole one that they gave
    bool is_retyped = false;
    for (size_t count = 0; size; size -= count, at += count, origin += count) {
        count = MIN(size, PAGE_BYTES - at % PAGE_BYTES);
        const TagPage *old = tags_of(target, at / PAGE_BYTES);
        const TagPage *first = tags_of(source, origin / PAGE_BYTES);
        const TagPage *second = tags_of(source, (origin + count - 1) / PAGE_BYTES);
        if (count < PAGE_BYTES || first != last[0] || second != last[1]) {
            TagPage page = *old;
            read_tags(source, origin, count, page.tags + at % PAGE_BYTES / STORED_UNIT);
            last[0] = count < PAGE_BYTES ? NULL : first;
            last[1] = second;
            last[2] = tag_page_kept(table, &page);
        }
        is_retyped |= old != &NO_TAGS && old != last[2];
        set_tags(target, at / PAGE_BYTES, last[2]);
    }
    target->retypings += is_retyped;
}

GArray *memory_table_pointers(const MemoryTable *table, const uint8_t *bytes, size_t size) {
    enum { OFFSET_BITS = 40 };
    const GPtrArray *all = table->buffers;
    uintptr_t lowest = all->len ? (uintptr_t)((ShadowBuffer *)all->pdata[0])->start : 0;
    uintptr_t span = all->len ? end_of(all->pdata[all->len - 1]) - lowest + 1 : 0;
    GArray *pointers = g_array_new(false, false, sizeof(CopiedPointer));
    for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
        const uint8_t *address = NULL;
        memcpy((void *)&address, bytes + at, sizeof address);
        if ((uintptr_t)address - lowest >= span)
            continue;
        const ShadowBuffer *buffer =
            memory_table_find(table, address) ?: memory_table_find(table, address - 1);
        if (!buffer)
            continue;
        CopiedPointer pointer = {at, buffer->serial << OFFSET_BITS |
                                         (uint64_t)(address - buffer->start)};
        g_array_append_val(pointers, pointer);
    }
    return pointers;
}
