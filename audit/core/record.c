#include "core/record.h"

#include <stddef.h>
#include <string.h>

// Precedes every record and list. The chain keeps them reachable, for the leak checker.
typedef struct RecordHeader {
    _Alignas(max_align_t) struct RecordHeader *previous;
    size_t length;
    size_t capacity; // in bytes
} RecordHeader;

static RecordHeader *newest;

void *record_copy(const void *from, size_t size) {
    RecordHeader *header = g_malloc0(sizeof *header + size);
    header->capacity = size;
    header->previous = __atomic_exchange_n(&newest, header, __ATOMIC_RELAXED);
    return from ? memcpy(header + 1, from, size) : header + 1;
}

const char *text_keep(const char *text) {
    return text ? record_copy(text, strlen(text) + 1) : NULL;
}

const char *text_take(char *text) {
    const char *kept = text_keep(text);
    g_free(text);
    return kept;
}

const char *text_valid(const char *text) {
    return text ? text_take(g_utf8_make_valid(text, -1)) : NULL;
}

const char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_take(text);
}

size_t list_length(const void *list) {
    return list ? ((const RecordHeader *)list)[-1].length : 0;
}

void *list_grown(void *list, size_t item_size, size_t more) {
    size_t length = list_length(list);
    size_t needed = (length + more + 1) * item_size;
    if (!list || needed > ((RecordHeader *)list)[-1].capacity) {
        void *larger = record_copy(NULL, 2 * needed);
        list = list ? memcpy(larger, list, length * item_size) : larger;
    }
    ((RecordHeader *)list)[-1].length = length + more;
    return list;
}

void *list_of_one(void *item) {
    void **list = NULL;
    APPEND(list, item);
    return list;
}

const char **list_of_texts(const char *const *texts) {
    const char **list = EMPTY_LIST;
    for (; texts && *texts; texts++)
        APPEND(list, text_keep(*texts));
    return list;
}

const char **list_take(char **texts) {
    const char **list = list_of_texts((const char *const *)texts);
    g_strfreev(texts);
    return list;
}

const char **list_joined(const char *const *const *vectors, size_t count) {
    const char **list = EMPTY_LIST;
    for (size_t v = 0; v < count; v++)
        FOR_EACH (text, vectors[v])
            APPEND(list, text);
    return list;
}

void list_add_once(const char ***list, const char *text) {
    if (text && !(*list && g_strv_contains(*list, text)))
        APPEND(*list, text);
}

const char *text_join(const char *separator, const char **list) {
    return list ? text_take(g_strjoinv(separator, (char **)list)) : "";
}

void list_sort(void *list, GCompareFunc compare) {
    void **items = list;
    GSList *chain = NULL;
    for (size_t i = list_length(list); i > 0; i--)
        chain = g_slist_prepend(chain, items[i - 1]);
    for (chain = g_slist_sort(chain, compare); chain; chain = g_slist_delete_link(chain, chain))
        *items++ = chain->data;
}
