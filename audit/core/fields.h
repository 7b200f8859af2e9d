// Structs to JSON and back: one writer, and one reader that checks what it reads, both driven by a
// table of each struct's fields. A member's name is its key, and its C type gives its JSON form:
//
//     DESCRIBE(Site, FIELD(file, REQUIRED), FIELD(line, REQUIRED), NESTED(witness, Witness, 0))
//
// A misspelt member, or one of another type, does not compile.
#pragma once

#include "core/error.h"
#include "core/record.h"

#include <stddef.h>

// A member is unset if it is NULL, NaN, unknown, or an enum whose name is "". By default that is
// written as null, or for a list as [], and a key that is null or missing is read as unset.
// Keys that no table names are passed over, so that a later release can add some.
enum {
    REQUIRED = 1,   // reading fails if the key is missing or null
    PRESENT = 2,    // reading fails if the key is missing, but it may be null
    OMITTED = 4,    // not written if unset, or if it is a plain count that is 0 or a false flag
    NULLABLE = 8,   // a list that is NULL is written as null
    FILLED = 16,    // reading fails if the list is empty
    AUDITED = 32,   // the text is an audited value, such as "0x1p-2" or "nan"
    SIGNED = 64,    // the figure may be negative, and the count may use all 64 bits
    INLINED = 128,  // a nested struct's keys stand among its parent's
    MAPPED = 256,   // a list of structs is an object, from each first field to the second
    PAIRED = 512,   // reading fails unless the list has two items
    LENIENT = 1024, // what is malformed is read as unset: for the data of a chart
    LISTED = 2048,  // set by the macros, as is the next
    POINTED = 4096,
};

typedef enum {
    FORM_TEXT,
    FORM_COUNT,
    FORM_INTEGER,
    FORM_FIGURE,
    FORM_FLAG,
    FORM_OPTIONAL_COUNT,
    FORM_ANSWER,
    FORM_ENUM,
    FORM_STRUCT,
    FORM_CUSTOM,
    FORM_ABSENT_KEYS,
} FieldForm;

// For a member that no table can describe. `write` may give NULL, and `read` gets no null.
struct json_t;
typedef struct {
    struct json_t *(*write)(const void *member);
    bool (*read)(const struct json_t *value, void *member, const char *place, GError **error);
} FieldCodec;

typedef struct Schema Schema;
typedef struct {
    const char *key;
    size_t offset;
    unsigned traits;
    FieldForm form;
    const Schema *(*schema)(void);
    const char *const *names;
    const FieldCodec *codec;
} Field;

struct Schema {
    size_t size;
    const Field *fields;
};

// clang-format off
#define SCHEMA_OF(Type) schema_of_##Type
#define DECLARE_SCHEMA(Type) const Schema *SCHEMA_OF(Type)(void)
#define DESCRIBE(Type, ...) DESCRIBE_VIEW(Type, Type, __VA_ARGS__)

// Another table for the same struct, under a name of its own.
#define DESCRIBE_VIEW(View, Type, ...)                                                             \
    DECLARE_SCHEMA(View);                                                                          \
    DECLARE_SCHEMA(View) {                                                                         \
        typedef Type Described;                                                                    \
        static const Field fields[] = {__VA_ARGS__, {0}};                                          \
        static const Schema schema = {sizeof(Described), fields};                                  \
        return &schema;                                                                            \
    }

#define MEMBER_OF(member) (((Described *)0)->member)

// FIELD is for texts, numbers, flags and lists of the first two. FIELD_AS gives another key.
#define FIELD(member, traits) FIELD_AS(#member, member, traits)
#define FIELD_AS(key, member, traits)                                                              \
    {key, offsetof(Described, member),                                                             \
     (traits) | _Generic(MEMBER_OF(member), const char **: LISTED, uint64_t *: LISTED,             \
                         double *: LISTED, default: 0),                                            \
     .form = _Generic(MEMBER_OF(member), const char *: FORM_TEXT, const char **: FORM_TEXT,        \
                      uint64_t: FORM_COUNT, uint64_t *: FORM_COUNT, int: FORM_INTEGER,             \
                      double: FORM_FIGURE, double *: FORM_FIGURE, bool: FORM_FLAG,                 \
                      OptionalCount: FORM_OPTIONAL_COUNT, Answer: FORM_ANSWER)}

// An enum, or a list of them. `texts` has a name for each value, in order, and then NULL.
#define NAMED(member, Enum, texts, traits)                                                         \
    {#member, offsetof(Described, member),                                                         \
     (traits) | _Generic(MEMBER_OF(member), Enum: 0, Enum *: LISTED), /* NOLINT */                 \
     FORM_ENUM, .names = (texts)}

// A described struct, a pointer to one, or a list of pointers.
#define NESTED(member, Type, traits) NESTED_AS(#member, member, Type, traits)
#define NESTED_AS(key, member, Type, traits)                                                       \
    {key, offsetof(Described, member),                                                         \
     (traits) | _Generic(MEMBER_OF(member), Type: 0, Type *: POINTED, const Type *: POINTED, /* NOLINT */ \
                         Type **: LISTED | POINTED, const Type **: LISTED | POINTED), /* NOLINT */ \
     FORM_STRUCT, .schema = schema_of_##Type}

// A member by a view, with POINTED and LISTED as fit it; and a view of the struct itself as one key.
#define VIEWED(member, View, traits)                                                               \
    {#member, offsetof(Described, member), (traits), FORM_STRUCT, .schema = SCHEMA_OF(View)}
#define GROUPED(key, View, traits) {key, 0, (traits), FORM_STRUCT, .schema = SCHEMA_OF(View)}

// The struct's `absent` is a string vector of keys that are left out while unset, instead of being
// null. Reading fills it, so that a file of an earlier release gains no keys. It comes last.
#define ABSENT_KEYS {"", offsetof(Described, absent), 0, .form = FORM_ABSENT_KEYS}

#define CUSTOM(member, coder, traits)                                                              \
    {#member, offsetof(Described, member), (traits), FORM_CUSTOM, .codec = &(coder)}
// clang-format on

// Figures are saved with this many digits. A result that rounds its own equals its saved copy.
#define FIGURE_DIGITS 15
double figure_as_saved(double figure);

// `place` names the value in errors, as in "results[2]", and is "" at the top.
struct json_t *fields_write(const Schema *schema, const void *record);
bool fields_read(const Schema *schema, const struct json_t *object, void *record, const char *place,
                 GError **error);

// The same, as one line of text. What is read lasts as records do.
char *fields_to_line(const Schema *schema, const void *record);
bool fields_from_line(const Schema *schema, const char *line, void *record, GError **error);

// Whether two records would be saved alike. NULL equals only NULL.
bool fields_equal(const Schema *schema, const void *a, const void *b);
