#include "core/fields.h"

#include "core/number.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

// DBL_MAX would round up, to a number that no reader of JSON takes.
#define LARGEST_FIGURE 1.79769313486231e308

double figure_as_saved(double figure) {
    if (!isfinite(figure))
        return NAN;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%." G_STRINGIFY(FIGURE_DIGITS) "g", figure);
    return copysign(fmin(fabs(g_ascii_strtod(text, NULL)), LARGEST_FIGURE), figure);
}

static size_t item_size(const Field *field) {
    return field->form == FORM_ENUM ? sizeof(int) : sizeof(uint64_t);
}

static json_t *write_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return json_string(valid);
}

// NULL if the value is unset.
static json_t *write_value(const Field *field, const void *at) {
    switch (field->form) {
    case FORM_TEXT:
        return write_text(*(const char *const *)at);
    case FORM_COUNT:
        return json_integer(*(const json_int_t *)at);
    case FORM_INTEGER:
        return json_integer(*(const int *)at);
    case FORM_FIGURE:
        return json_real(figure_as_saved(*(const double *)at));
    case FORM_FLAG:
        return json_boolean(*(const bool *)at);
    case FORM_OPTIONAL_COUNT: {
        const OptionalCount *count = at;
        return count->is_known ? json_integer((json_int_t)count->value) : NULL;
    }
    case FORM_ANSWER:
        return *(const Answer *)at ? json_boolean(*(const Answer *)at == ANSWER_YES) : NULL;
    case FORM_ENUM: {
        const char *name = field->names[*(const int *)at];
        return *name ? json_string(name) : NULL;
    }
    case FORM_STRUCT:
        return fields_write(field->schema(), field->traits & POINTED ? *(void *const *)at : at);
    default:
        return field->codec->write(at);
    }
}

static json_t *or_null(json_t *value) {
    return value ? value : json_null();
}

static json_t *write_member(const Field *field, const char *record) {
    if (!(field->traits & LISTED))
        return write_value(field, record + field->offset);
    const char *list = *(const char *const *)(record + field->offset);
    if (!list && field->traits & (OMITTED | NULLABLE))
        return NULL;
    json_t *items = field->traits & MAPPED ? json_object() : json_array();
    for (size_t i = 0; list && i < list_length(list); i++) {
        const void *item = list + i * item_size(field);
        if (field->traits & MAPPED) {
            const Field *pair = field->schema()->fields;
            const char *entry = *(const char *const *)item;
            g_autofree char *key = g_utf8_make_valid(*(char *const *)(entry + pair->offset), -1);
            json_object_set_new(items, key, or_null(write_member(pair + 1, entry)));
        } else {
            json_array_append_new(items, or_null(write_value(field, item)));
        }
    }
    return items;
}

static bool is_plain_zero(const Field *field, const json_t *value) {
    bool is_plain = field->form == FORM_COUNT || field->form == FORM_INTEGER;
    return (field->form == FORM_FLAG && json_is_false(value)) ||
           (is_plain && json_is_integer(value) && !json_integer_value(value));
}

json_t *fields_write(const Schema *schema, const void *record) {
    json_t *object = record ? json_object() : NULL;
    for (const Field *field = schema->fields; record && field->key; field++) {
        if (field->form == FORM_ABSENT_KEYS) {
            const char *const *key = *(const char *const *const *)((char *)record + field->offset);
            for (; key && *key; key++)
                if (json_is_null(json_object_get(object, *key)))
                    json_object_del(object, *key);
            break;
        }
        json_t *value = write_member(field, record);
        if (field->traits & INLINED)
            json_object_update(object, value);
        else if (!(field->traits & OMITTED) || (value && !is_plain_zero(field, value)))
            json_object_set(object, field->key, or_null(value));
        json_decref(value);
    }
    return object;
}

static bool read_enum(const Field *field, const char *text, int *at, const char *place,
                      GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (*at = 0; field->names[*at]; ++*at) {
        if (text_equal(field->names[*at], text) && *text)
            return true;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", field->names[*at]);
    }
    return fail_input(error, "%s is not a %s: it is none of %s", place, field->key, names->str);
}

static bool read_value(const Field *field, const json_t *value, void *at, const char *place,
                       GError **error) {
    const char *text = json_string_value(value);
    json_int_t integer = json_integer_value(value);
    bool is_count = json_is_integer(value) && integer >= 0;
    uint64_t bits = 0;
    const char *wanted = NULL;
    switch (field->form) {
    case FORM_TEXT:
        *(const char **)at = text_keep(text);
        if (field->traits & AUDITED && !(text && number_parse(text, TYPE_F64, &bits, NULL)))
            wanted = "a value";
        else if (!text)
            wanted = "text";
        break;
    case FORM_COUNT:
        *(json_int_t *)at = integer;
        wanted = is_count || (json_is_integer(value) && field->traits & SIGNED) ? NULL : "a count";
        break;
    case FORM_OPTIONAL_COUNT:
        *(OptionalCount *)at = KNOWN_COUNT((uint64_t)integer);
        wanted = is_count ? NULL : "a count";
        break;
    case FORM_INTEGER:
        *(int *)at = (int)integer;
        wanted = json_is_integer(value) && integer == (int)integer ? NULL : "an integer";
        break;
    case FORM_FIGURE:
        *(double *)at = json_is_null(value) ? NAN : json_number_value(value);
        if (!json_is_null(value) &&
            (!json_is_number(value) || (*(double *)at < 0 && !(field->traits & SIGNED))))
            wanted = "a figure";
        break;
    case FORM_FLAG:
    case FORM_ANSWER:
        if (field->form == FORM_FLAG)
            *(bool *)at = json_is_true(value);
        else
            *(Answer *)at = ANSWER(json_is_true(value));
        wanted = json_is_boolean(value) ? NULL : "true or false";
        break;
    case FORM_ENUM:
        return read_enum(field, text, at, place, error);
    case FORM_STRUCT:
        if (field->traits & POINTED)
            at = *(void **)at = record_copy(NULL, field->schema()->size);
        return fields_read(field->schema(), value, at, place, error);
    default:
        return field->codec->read(value, at, place, error);
    }
    return !wanted || fail_input(error, "%s is not %s", place, wanted);
}

static bool read_member(const Field *field, const json_t *value, char *record, const char *place,
                        GError **error);

static bool read_map(const Field *field, const json_t *value, char ***list, const char *place,
                     GError **error) {
    const Field *pair = field->schema()->fields;
    const char *key = NULL;
    json_t *item = NULL;
    json_object_foreach ((json_t *)value, key, item) {
        char *entry = APPEND(*list, record_copy(NULL, field->schema()->size));
        *(const char **)(entry + pair->offset) = text_keep(key);
        g_autofree char *inner = g_strconcat(place, ".", key, NULL);
        if (!read_member(pair + 1, item, entry, inner, error))
            return false;
    }
    return json_is_object(value) || fail_input(error, "%s is not an object", place);
}

static bool read_list(const Field *field, const json_t *value, char **list, const char *place,
                      GError **error) {
    if (!json_is_array(value))
        return fail_input(error, "%s is not a list", place);
    if (field->traits & FILLED && !json_array_size(value))
        return fail_input(error, "%s is empty", place);
    if (field->traits & PAIRED && json_array_size(value) != 2)
        return fail_input(error, "%s is not a pair", place);
    *list = list_grown(NULL, item_size(field), json_array_size(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_autofree char *inner = g_strdup_printf("%s[%zu]", place, i);
        if (!read_value(field, json_array_get(value, i), *list + i * item_size(field), inner,
                        error))
            return false;
    }
    return true;
}

// Zero would read as a figure that was measured.
static int unset_enum(const char *const *names) {
    int value = 0;
    while (names[value] && *names[value])
        value++;
    return names[value] ? value : 0;
}

static void leave_unset(const Field *field, char *record) {
    if (field->traits & (LISTED | POINTED))
        *(void **)(record + field->offset) = NULL;
    else if (field->form == FORM_FIGURE)
        *(double *)(record + field->offset) = NAN;
    else if (field->form == FORM_ENUM)
        *(int *)(record + field->offset) = unset_enum(field->names);
    else if (field->form == FORM_STRUCT)
        for (const Field *inner = field->schema()->fields; inner->key; inner++)
            leave_unset(inner, record + field->offset);
}

static bool read_member(const Field *field, const json_t *value, char *record, const char *place,
                        GError **error) {
    void *at = record + field->offset;
    if (!value || json_is_null(value)) {
        leave_unset(field, record);
        return !(field->traits & (value ? REQUIRED : REQUIRED | PRESENT)) ||
               fail_input(error, "%s is missing", place);
    }
    if (field->traits & MAPPED) {
        *(void **)at = EMPTY_LIST;
        return read_map(field, value, at, place, error);
    }
    return field->traits & LISTED ? read_list(field, value, at, place, error)
                                  : read_value(field, value, at, place, error);
}

// An inlined struct that is pointed to may be absent, unless it is required. Its first key tells.
static const json_t *inlined_value(const Field *field, const json_t *object) {
    bool may_lack = (field->traits & (POINTED | LISTED | REQUIRED)) == POINTED;
    return may_lack && !json_object_get(object, field->schema()->fields->key) ? NULL : object;
}

bool fields_read(const Schema *schema, const json_t *object, void *record, const char *place,
                 GError **error) {
    if (!json_is_object(object))
        return fail_input(error, "%s is not an object", *place ? place : "it");
    for (const Field *field = schema->fields; field->key; field++) {
        if (field->form == FORM_ABSENT_KEYS) {
            for (const Field *other = schema->fields; other < field; other++)
                if (!(other->traits & OMITTED) && !json_object_get(object, other->key))
                    APPEND(*(const char ***)((char *)record + field->offset), other->key);
            break;
        }
        bool is_lenient = field->traits & LENIENT;
        bool is_inlined = field->traits & INLINED;
        g_autofree char *inner = g_strconcat(place, *place ? "." : "", field->key, NULL);
        const json_t *value =
            is_inlined ? inlined_value(field, object) : json_object_get(object, field->key);
        if (read_member(field, value, record, is_inlined ? place : inner,
                        is_lenient ? NULL : error))
            continue;
        if (!is_lenient)
            return false;
        leave_unset(field, record);
    }
    return true;
}

char *fields_to_line(const Schema *schema, const void *record) {
    json_t *object = fields_write(schema, record);
    char *line = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(FIGURE_DIGITS));
    json_decref(object);
    return line;
}

bool fields_from_line(const Schema *schema, const char *line, void *record, GError **error) {
    json_error_t fault;
    json_t *object = json_loads(line, 0, &fault);
    bool is_read =
        object ? fields_read(schema, object, record, "", error)
               : fail_input(error, "it is not valid JSON: %s, in line %d", fault.text, fault.line);
    json_decref(object);
    return is_read;
}

bool fields_equal(const Schema *schema, const void *a, const void *b) {
    json_t *first = fields_write(schema, a);
    json_t *second = fields_write(schema, b);
    bool is_equal = first == second || json_equal(first, second);
    json_decref(first);
    json_decref(second);
    return is_equal;
}
