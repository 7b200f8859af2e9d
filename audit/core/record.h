// Storage for what a command makes once, such as its request and its result: structs, lists and
// texts that last until the program ends. They can share pointers freely, and nothing owns or frees
// them. What is made for each input or launch does not belong here.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// A figure that was not measured is NaN. These say the same of a count and of a flag.
typedef struct {
    bool is_known;
    uint64_t value;
} OptionalCount;
typedef enum { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES } Answer;

#define KNOWN_COUNT(count) ((OptionalCount){true, (count)})
#define ANSWER(is_true) ((is_true) ? ANSWER_YES : ANSWER_NO)

// A new struct: RECORD(Site, .file = path, .line = 14).
#define RECORD(Type, ...) ((Type *)record_copy(&(Type){__VA_ARGS__}, sizeof(Type)))

// `size` bytes that are those of `from`, or zero if that is NULL.
G_GNUC_WARN_UNUSED_RESULT void *record_copy(const void *from, size_t size)
    __attribute__((returns_nonnull));

// Lasting texts. The first three give NULL for NULL, and text_take() frees its argument.
const char *text_keep(const char *text);
const char *text_take(char *text);
const char *text_valid(const char *text); // replaces what is not UTF-8
const char *text_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Whether two texts are equal. NULL equals only NULL.
#define text_equal(a, b) (g_strcmp0((a), (b)) == 0)

// A list is an array that knows its length, such as `Site **` or `double *`. NULL is an empty list.
// A zero follows the last item, so a list of texts is also a string vector.
size_t list_length(const void *list);
void *list_grown(void *list, size_t item_size, size_t more) __attribute__((returns_nonnull));

// An empty list that is not NULL, for JSON that tells `[]` from nothing.
#define EMPTY_LIST list_grown(NULL, sizeof(uint64_t), 0)

// A list of one pointer.
void *list_of_one(void *item);

// Adds an item, and gives it. The list may move.
#define APPEND(list, item) APPEND_THROUGH(list, item, G_PASTE(appended_, __COUNTER__))
#define APPEND_THROUGH(list, item, held)                                                           \
    ({                                                                                             \
        __typeof__ (*(list))(held) = (item);                                                       \
        (list) = list_grown((void *)(list), sizeof(__typeof__(*(list))), 1);                       \
        (list)[list_length(list) - 1] = (held);                                                    \
    })

// The item at an index, or zero past the end.
#define ITEM_AT(list, index) ((size_t)(index) < list_length(list) ? (list)[index] : 0)

// Adds a text to a list, unless it is NULL or there already.
void list_add_once(const char ***list, const char *text);

// The texts of a list as one.
const char *text_join(const char *separator, const char **list);

// A list of copies of the texts of a string vector, which may be NULL.
const char **list_of_texts(const char *const *texts);

// The same, and frees the vector.
const char **list_take(char **texts);

// A string vector that lasts as long as its block: TEXTS("-G", arch).
#define TEXTS(...) ((const char *[]){__VA_ARGS__, NULL})

// A new list that shares the texts of several string vectors, any of which may be NULL.
#define LIST_JOINED(...)                                                                           \
    list_joined((const char *const *[]){__VA_ARGS__},                                              \
                sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
const char **list_joined(const char *const *const *vectors, size_t count);

// Sorts a list of pointers, keeping the order of equals. `compare` gets the items themselves.
void list_sort(void *list, GCompareFunc compare);

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name that is being declared.

// Runs over a list of pointers: FOR_EACH (site, scan->sites). `site_index` counts from 0.
#define FOR_EACH(item, list)                                                                       \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                   \
        for (__typeof__(**(list)) *item; (list) && (item = (list)[item##_index]); item##_index++)

// The same over a GPtrArray, which must not grow meanwhile.
#define PTR_ARRAY_FOR_EACH(Item, item, array)                                                      \
    for (Item **item##_at = (Item **)(array)->pdata, *(item) = NULL;                               \
         item##_at && item##_at != (Item **)(array)->pdata + (array)->len &&                       \
         ((item) = *item##_at);                                                                    \
         item##_at++)

// And over pointers to the elements of a GArray, which may be NULL.
#define FOR_EACH_ELEMENT(Item, item, array)                                                        \
    for (Item *item = (array) ? (Item *)(void *)(array)->data : NULL;                              \
         item && item != (Item *)(void *)(array)->data + (array)->len; item++)

// The first item of a list of pointers that meets the condition, or NULL.
#define FIND(item, list, condition)                                                                \
    ({                                                                                             \
        __typeof__(**(list)) *item##_found = NULL;                                                 \
        FOR_EACH (item, list)                                                                      \
            if (condition) {                                                                       \
                item##_found = item;                                                               \
                break;                                                                             \
            }                                                                                      \
        item##_found;                                                                              \
    })

// NOLINTEND(bugprone-macro-parentheses)
