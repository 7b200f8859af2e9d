#include "gate/saved.h"

#include "core/criteria.h"
#include "core/number.h"
#include "core/types.h"
#include "input/text_file.h"

#define MOST_BYTES ((size_t)512 << 20)

typedef enum { TEXT, COUNT, FIGURE, FLAG, VALUE, TYPE, KIND, VERDICT, OBJECT } Form;

// A key that is not REQUIRED may also be null. Keys that no table names are left alone, so that a
// later release can add some without a new format.
enum { OPTIONAL = 0, REQUIRED = 1, LIST = 2, FILLED = 4 };

typedef struct Field {
    const char *key;
    Form form;
    unsigned traits;
    const struct Field *fields; // of an OBJECT
} Field;

// clang-format off
#define WITNESS {"at", VALUE, REQUIRED | LIST, NULL}, {"got", VALUE, 0, NULL}, {"want", VALUE, 0, NULL}
#define MARKED {"count", COUNT, REQUIRED, NULL}, {"regions", OBJECT, REQUIRED | LIST, NULL}, WITNESS

static const Field maximum_fields[] = {{"error", FIGURE, REQUIRED, NULL}, WITNESS, {0}};
static const Field marked_fields[] = {MARKED, {0}};
static const Field finding_fields[] = {{"kind", KIND, REQUIRED, NULL}, MARKED, {0}};
static const Field argument_fields[] = {{"name", TEXT, REQUIRED, NULL}, {"type", TYPE, REQUIRED, NULL}, {0}};
static const Field throughput_fields[] = {
    {"compute", FIGURE, 0, NULL}, {"memory", FIGURE, 0, NULL}, {"source", TEXT, REQUIRED, NULL}, {0}};
static const Field limit_fields[] = {
    {"limits", OBJECT, REQUIRED, NULL}, {"binds", FLAG, REQUIRED, NULL},
    {"verdict", VERDICT, REQUIRED, NULL}, {"broken", OBJECT, 0, marked_fields},
    {"refuted", OBJECT, 0, marked_fields}, {0}};
static const Field result_fields[] = {
    {"subject", TEXT, REQUIRED, NULL}, {"variant", TEXT, REQUIRED, NULL},
    {"compiler", TEXT, REQUIRED, NULL}, {"type", TYPE, 0, NULL},
    {"arguments", OBJECT, LIST, argument_fields}, {"reference", TEXT, 0, NULL},
    {"inputs", COUNT, REQUIRED, NULL}, {"domain_size", TEXT, REQUIRED, NULL},
    {"exhaustive", FLAG, REQUIRED, NULL}, {"unsettled", COUNT, 0, NULL},
    {"digest", TEXT, REQUIRED, NULL}, {"max_ulp", OBJECT, 0, maximum_fields},
    {"max_abs", OBJECT, 0, maximum_fields}, {"max_rel", OBJECT, 0, maximum_fields},
    {"findings", OBJECT, LIST, finding_fields}, {"outside", OBJECT, LIST, finding_fields},
    {"throughput", OBJECT, 0, throughput_fields}, {"gate", OBJECT, 0, limit_fields},
    {"shard", OBJECT, 0, NULL}, {0}};
static const Field audit_fields[] = {
    {"environment", OBJECT, REQUIRED, NULL},
    {"results", OBJECT, REQUIRED | LIST | FILLED, result_fields}, {"verdict", VERDICT, 0, NULL}, {0}};

static const Field gate_fields[] = {
    {"name", TEXT, REQUIRED, NULL}, {"verdict", VERDICT, REQUIRED, NULL},
    {"line", COUNT, REQUIRED, NULL}, {"result", OBJECT, 0, NULL}, {0}};
static const Field check_fields[] = {
    {"file", TEXT, REQUIRED, NULL}, {"verdict", VERDICT, REQUIRED, NULL},
    {"gates", OBJECT, REQUIRED | LIST | FILLED, gate_fields}, {0}};

static const Field comparison_fields[] = {
    {"state", TEXT, REQUIRED, NULL}, {"changes", OBJECT, REQUIRED | LIST, NULL}, {0}};
static const Field diff_fields[] = {
    {"verdict", VERDICT, REQUIRED, NULL},
    {"comparisons", OBJECT, REQUIRED | LIST, comparison_fields}, {0}};

static const Field point_fields[] = {
    {"at", VALUE, REQUIRED | LIST, NULL}, {"values", OBJECT, REQUIRED, NULL}, {0}};
static const Field eval_fields[] = {{"points", OBJECT, REQUIRED | LIST, point_fields}, {0}};
static const Field explain_fields[] = {
    {"causes", TEXT, REQUIRED | LIST, NULL}, {"remedies", OBJECT, REQUIRED | LIST, NULL}, {0}};
static const Field site_fields[] = {
    {"file", TEXT, REQUIRED, NULL}, {"line", COUNT, REQUIRED, NULL}, {"rule", TEXT, REQUIRED, NULL},
    {"severity", TEXT, REQUIRED, NULL}, {"message", TEXT, REQUIRED, NULL}, {0}};
static const Field scan_fields[] = {{"sites", OBJECT, REQUIRED | LIST, site_fields}, {0}};

static const Field documents[] = {
    {"audit", OBJECT, 0, audit_fields}, {"check", OBJECT, 0, check_fields},
    {"diff", OBJECT, 0, diff_fields}, {"eval", OBJECT, 0, eval_fields},
    {"explain", OBJECT, 0, explain_fields}, {"scan", OBJECT, 0, scan_fields}, {0}};
// clang-format on

static bool has_form(const json_t *value, Form form) {
    static const char *const verdicts[] = {"pass",    "fail",      "error", "unmeasured",
                                           "partial", "unchecked", NULL};
    const char *text = json_string_value(value);
    Type type = TYPE_F32;
    uint64_t bits = 0;
    uint32_t kinds = 0;
    switch (form) {
    case TEXT:
        return text;
    case COUNT:
        return json_is_integer(value) && json_integer_value(value) >= 0;
    case FIGURE:
        return json_is_number(value) && json_number_value(value) >= 0;
    case FLAG:
        return json_is_boolean(value);
    case VALUE:
        return text && number_parse(text, TYPE_F64, &bits, NULL);
    case TYPE:
        return text && type_parse(text, &type, NULL);
    case KIND:
        return text && kinds_parse(text, &kinds, NULL, NULL) && kinds;
    case VERDICT:
        return text && g_strv_contains(verdicts, text);
    default:
        return json_is_object(value);
    }
}

static bool check_fields_of(const json_t *object, const Field *fields, GString *place,
                            GError **error);

static bool check_value(const json_t *value, const Field *field, GString *place, GError **error) {
    static const char *const forms[] = {"text",     "a count", "a figure",          "true or false",
                                        "a value",  "a type",  "a kind of finding", "a verdict",
                                        "an object"};
    if (!has_form(value, field->form))
        return fail_input(error, "%s is not %s", place->str, forms[field->form]);
    return !field->fields || check_fields_of(value, field->fields, place, error);
}

static bool check_field(const json_t *value, const Field *field, GString *place, GError **error) {
    if (!value)
        return !(field->traits & REQUIRED) || fail_input(error, "%s is missing", place->str);
    if (!(field->traits & LIST))
        return check_value(value, field, place, error);
    if (!json_is_array(value) || ((field->traits & FILLED) && json_array_size(value) == 0))
        return fail_input(error, "%s is %s", place->str,
                          json_is_array(value) ? "empty" : "not a list");
    size_t length = place->len;
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_string_append_printf(g_string_truncate(place, length), "[%zu]", i);
        if (!check_value(json_array_get(value, i), field, place, error))
            return false;
    }
    return true;
}

static bool check_fields_of(const json_t *object, const Field *fields, GString *place,
                            GError **error) {
    size_t length = place->len;
    for (const Field *field = fields; field->key; field++) {
        g_string_append_printf(g_string_truncate(place, length), "%s%s", length ? "." : "",
                               field->key);
        if (!check_field(member_at(object, field->key), field, place, error))
            return false;
    }
    return true;
}

// What a result must have once it claims to be judged, beyond the form of each key.
static bool check_result(const json_t *result, size_t index, GError **error) {
    if (member_at(result, "reference") && !member_at(result, "findings"))
        return fail_input(error, "results[%zu].findings is missing", index);
    return json_array_size(member_at(result, "arguments")) <= MAX_ARGUMENTS ||
           fail_input(error, "results[%zu] has more arguments than any subject has", index);
}

static bool check_document(const json_t *document, GError **error) {
    g_autoptr(GString) place = g_string_new(NULL);
    for (const Field *kind = documents; kind->key; kind++)
        if (g_str_equal(kind->key, text_at(document, "kind")) &&
            !check_fields_of(document, kind->fields, place, error))
            return false;
    JSON_FOR_EACH (result, document, "results")
        if (!check_result(result, result_index, error))
            return false;
    JSON_FOR_EACH (gate, document, "gates") {
        const json_t *result = member_at(gate, "result");
        if (result && (!*text_at(result, "kind") || member_at(result, "gates")))
            return fail_input(error, "gates[%zu].result is no result of a gate", gate_index);
        if (result && !check_document(result, error)) {
            g_prefix_error(error, "gates[%zu].result.", gate_index);
            return false;
        }
    }
    return true;
}

static json_t *parse(const char *path, const char *text, GError **error) {
    json_error_t fault;
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (document)
        return document;
    text += strspn(text, " \t\r\n");
    bool ends_early = json_error_code(&fault) == json_error_premature_end_of_input ||
                      strlen(text) <= (size_t)fault.position;
    if (!*text)
        fail_input(error, "%s is empty, or truncated: make it again with --format json", path);
    else if (*text != '{')
        fail_input(error, "%s is not JSON: save a result with --format json", path);
    else if (ends_early)
        fail_input(error, "%s is truncated: it ends in line %d, inside the result. Make it again",
                   path, fault.line);
    else
        fail_input(error, "%s:%d: it is not valid JSON: %s", path, fault.line, fault.text);
    return NULL;
}

static bool check_format(const char *path, const json_t *document, GError **error) {
    json_int_t format = json_integer_value(member_at(document, "format"));
    if (format > DOCUMENT_FORMAT)
        return fail_input(error,
                          "%s has format %" JSON_INTEGER_FORMAT ", which is newer than the format "
                          "%d that this mathaudit reads: upgrade it",
                          path, format, DOCUMENT_FORMAT);
    return (format >= 1 && *text_at(document, "kind")) ||
           fail_input(error, "%s is no result of mathaudit: it lacks a \"format\" or a \"kind\"",
                      path);
}

json_t *saved_load(const char *path, GError **error) {
    g_autofree char *text = text_file_read(path, MOST_BYTES, error);
    g_autoptr(json_t) document = text ? parse(path, text, error) : NULL;
    if (!member_at(document, "kind") && member_at(document, "results"))
        put(document, "kind", json_string("audit"));
    if (!document || !check_format(path, document, error))
        return NULL;
    if (check_document(document, error))
        return g_steal_pointer(&document);
    g_prefix_error(error, "%s is damaged, so make it again: ", path);
    return NULL;
}
