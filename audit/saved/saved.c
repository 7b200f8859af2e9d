#include "saved/saved.h"

#include "core/number.h"
#include "input/stream.h"

#include <jansson.h>

#define MOST_BYTES ((size_t)512 << 20)

enum { DOCUMENT_FORMAT = 1 };

static const Schema *(*const schemas[DOCUMENT_KIND_COUNT])(void) = {
    [DOCUMENT_EXPLAIN] = SCHEMA_OF(ExplainDocument),
    [DOCUMENT_AUDIT] = SCHEMA_OF(AuditDocument),
    [DOCUMENT_EVAL] = SCHEMA_OF(EvalDocument),
    [DOCUMENT_CHECK] = SCHEMA_OF(CheckDocument),
    [DOCUMENT_DIFF] = SCHEMA_OF(DiffDocument),
    [DOCUMENT_TEXTURE] = SCHEMA_OF(TextureDocument),
    [DOCUMENT_RUN] = SCHEMA_OF(RunDocument),
    [DOCUMENT_TUNE] = SCHEMA_OF(TuneDocument),
    [DOCUMENT_SCAN] = SCHEMA_OF(ScanDocument),
    [DOCUMENT_RULES] = SCHEMA_OF(RulesDocument),
    [DOCUMENT_LIST] = SCHEMA_OF(ListDocument),
    [DOCUMENT_DOCTOR] = SCHEMA_OF(DoctorDocument),
};

DESCRIBE(Document, NAMED(kind, DocumentKind, document_kind_names, REQUIRED))

static json_t *write_type(const void *member) {
    return json_string(type_name(*(const Type *)member));
}

static bool read_type(const json_t *value, void *member, const char *place, GError **error) {
    return (json_is_string(value) && type_parse(json_string_value(value), member, NULL)) ||
           fail_input(error, "%s is not a type", place);
}

const FieldCodec type_codec = {write_type, read_type};

static json_t *write_document(const void *member) {
    const Document *document = *(const Document *const *)member;
    if (!document || document->source)
        return document ? json_incref(document->source) : NULL;
    json_t *object = json_pack("{s:i, s:s}", "format", DOCUMENT_FORMAT, "kind",
                               document_kind_names[document->kind]);
    json_object_update_new(object, fields_write(schemas[document->kind](), document));
    return object;
}

static bool read_document(const json_t *value, void *member, const char *place, GError **error) {
    Document *document = *(Document **)member = RECORD(Document, .source = (json_t *)value);
    if (!fields_read(SCHEMA_OF(Document)(), value, document, place, error))
        return false;
    if (*place && document->kind != DOCUMENT_AUDIT && document->kind != DOCUMENT_TEXTURE &&
        document->kind != DOCUMENT_RUN)
        return fail_input(error, "%s is no result of a gate", place);
    if (!fields_read(schemas[document->kind](), value, document, place, error))
        return false;
    const char *dot = *place ? "." : "";
    FOR_EACH (result, document_results(document))
        if (list_length(result->arguments) > MAX_ARGUMENTS)
            return fail_input(error, "%s%sresults[%zu] has more arguments than any subject has",
                              place, dot, result_index);
    const char *key = missing_key(document);
    return !key || fail_input(error, "%s%s%s is missing", place, dot, key);
}

const FieldCodec document_codec = {write_document, read_document};

char *saved_text(const Document *document) {
    json_t *object = write_document(&document);
    char *text = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(FIGURE_DIGITS));
    json_decref(object);
    return text;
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

static bool check_format(const char *path, const json_t *object, GError **error) {
    json_int_t format = json_integer_value(json_object_get(object, "format"));
    const char *kind = json_string_value(json_object_get(object, "kind"));
    if (format > DOCUMENT_FORMAT)
        return fail_input(error,
                          "%s has format %" JSON_INTEGER_FORMAT ", which is newer than the format "
                          "%d that this mathaudit reads: upgrade it",
                          path, format, DOCUMENT_FORMAT);
    if (format < 1 || !kind || !*kind)
        return fail_input(
            error, "%s is no result of mathaudit: it lacks a \"format\" or a \"kind\"", path);
    return g_strv_contains(document_kind_names, kind) ||
           fail_input(error, "%s: a result of '%s' is unknown to this mathaudit: upgrade it", path,
                      kind);
}

Document *saved_parse(const char *path, const char *text, GError **error) {
    json_t *object = parse(path, text, error);
    if (!json_object_get(object, "kind") && json_object_get(object, "results"))
        json_object_set_new(object, "kind", json_string("audit"));
    Document *document = NULL;
    if (!object || !check_format(path, object, error)) {
        json_decref(object);
        return NULL;
    }
    if (read_document(object, &document, "", error))
        return document;
    return null_within(error, "%s is damaged, so make it again: ", path);
}

Document *saved_load(const char *path, GError **error) {
    g_autofree char *text = text_file_read(path, MOST_BYTES, error);
    return text ? saved_parse(path, text, error) : NULL;
}
