// Accessors for the code that still holds its result as JSON.
#pragma once

#include "core/batch.h"
#include "core/error.h"

#include <jansson.h>

enum { DOCUMENT_FORMAT = 1 };

// Figures are held to the digits that are saved, so that a document equals its saved copy.
#define FIGURE_DIGITS 15

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

// `kind` says which renderers suit it: "audit", "eval" and so on.
json_t *document_new(const char *kind);

// Sets a key to `value`, whose reference it takes. NULL is stored as null.
void put(json_t *object, const char *key, json_t *value);

// Sets a key to a new, empty container, and returns that.
json_t *put_array(json_t *object, const char *key);
json_t *put_object(json_t *object, const char *key);

// These make values. NULL, and a figure that is not finite, become null.
json_t *text_value(const char *text);
json_t *text_taken(char *text); // and frees it
json_t *figure_value(double figure);
json_t *count_value(uint64_t count);
json_t *number_value(Type type, uint64_t bits);
json_t *point_value(const Signature *signature, const Input *input);

// These read them, and take anything: what is missing is "", NaN, 0 or false.
const char *text_at(const json_t *object, const char *key);
double figure_at(const json_t *object, const char *key);
uint64_t count_at(const json_t *object, const char *key);
bool flag_at(const json_t *object, const char *key);

// The value of a key, or NULL if it is missing or null.
json_t *member_at(const json_t *object, const char *key);

// Whether two values are equal. NULL equals only NULL.
bool same_value(const json_t *a, const json_t *b);
bool same_member(const json_t *a, const json_t *b, const char *key);

// Whether the text at a key is this one.
bool text_is(const json_t *object, const char *key, const char *text);

// The first of a document's "results", or NULL.
json_t *first_result(const json_t *document);

// The signature that the keys "arguments" and "type" of a result describe.
Signature signature_at(const json_t *result);

// The inverses of number_value() and point_value(). What cannot be read is 0.
uint64_t number_of_value(Type type, const json_t *value);
Input point_of_value(const Signature *signature, const json_t *value);

// for each `item` of the array at `key`
#define JSON_FOR_EACH(item, object, key)                                                           \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                   \
        for (json_t * (item); ((item) = json_array_get(member_at(object, key), item##_index));     \
             item##_index++)
