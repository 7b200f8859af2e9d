#include "result/json_bridge.h"

#include "core/number.h"

// DBL_MAX would round up, to a number that no reader of JSON takes.
#define LARGEST_FIGURE 1.79769313486231e308

json_t *document_new(const char *kind) {
    return json_pack("{s:i, s:s}", "format", DOCUMENT_FORMAT, "kind", kind);
}

void put(json_t *object, const char *key, json_t *value) {
    json_object_set_new(object, key, value ? value : json_null());
}

json_t *put_array(json_t *object, const char *key) {
    put(object, key, json_array());
    return json_object_get(object, key);
}

json_t *put_object(json_t *object, const char *key) {
    put(object, key, json_object());
    return json_object_get(object, key);
}

json_t *text_value(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *text_taken(char *text) {
    json_t *value = text_value(text);
    g_free(text);
    return value;
}

json_t *figure_value(double figure) {
    if (!isfinite(figure))
        return json_null();
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%." G_STRINGIFY(FIGURE_DIGITS) "g", figure);
    return json_real(fmin(g_ascii_strtod(text, NULL), LARGEST_FIGURE));
}

json_t *count_value(uint64_t count) {
    return json_integer((json_int_t)count);
}

json_t *number_value(Type type, uint64_t bits) {
    return json_string(number_hex(type, bits).text);
}

json_t *point_value(const Signature *signature, const Input *input) {
    json_t *point = json_array();
    for (int a = 0; a < signature->arity; a++)
        json_array_append_new(point, number_value(signature->arguments[a], input->bits[a]));
    return point;
}

json_t *member_at(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(member_at(object, key));
    return text ? text : "";
}

double figure_at(const json_t *object, const char *key) {
    const json_t *value = member_at(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

uint64_t count_at(const json_t *object, const char *key) {
    return (uint64_t)json_integer_value(member_at(object, key));
}

bool flag_at(const json_t *object, const char *key) {
    return json_is_true(member_at(object, key));
}

bool same_value(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

bool same_member(const json_t *a, const json_t *b, const char *key) {
    return same_value(member_at(a, key), member_at(b, key));
}

bool text_is(const json_t *object, const char *key, const char *text) {
    return g_str_equal(text_at(object, key), text);
}

json_t *first_result(const json_t *document) {
    return json_array_get(member_at(document, "results"), 0);
}

static Type type_at(const json_t *object) {
    Type type = TYPE_F32;
    return type_parse(text_at(object, "type"), &type, NULL) ? type : TYPE_F32;
}

Signature signature_at(const json_t *result) {
    Signature signature = {.result = type_at(result)};
    JSON_FOR_EACH (argument, result, "arguments")
        if (signature.arity < MAX_ARGUMENTS)
            signature.arguments[signature.arity++] = type_at(argument);
    return signature;
}

uint64_t number_of_value(Type type, const json_t *value) {
    uint64_t bits = 0;
    return json_is_string(value) && number_parse(json_string_value(value), type, &bits, NULL) ? bits
                                                                                              : 0;
}

Input point_of_value(const Signature *signature, const json_t *value) {
    Input input = {{0}};
    for (int a = 0; a < signature->arity; a++)
        input.bits[a] = number_of_value(signature->arguments[a], json_array_get(value, (size_t)a));
    return input;
}
