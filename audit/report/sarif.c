#include "report/sarif.h"

#include "config.h"

#include <jansson.h>

struct SarifLog {
    const char *root;
    json_t *rules, *results, *notifications;
    bool has_failed;
};

static const char *uri_of(const char *path) {
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    return text_format("%s%s", g_path_is_absolute(path) ? "file://" : "", escaped);
}

static json_t *text_of(const char *text) {
    return text ? json_pack("{s:s}", "text", text_valid(text)) : NULL;
}

static json_t *locations_of(const CodePlace *place, const char *snippet, const char *message) {
    if (!place)
        return NULL;
    json_t *region = place->line > 0 ? json_pack("{s:i, s:o*}", "startLine", place->line, "snippet",
                                                 text_of(snippet))
                                     : NULL;
    return json_pack("[{s:{s:{s:s, s:s*}, s:o*}, s:o*}]", "physicalLocation", "artifactLocation",
                     "uri", uri_of(place->file), "uriBaseId",
                     g_path_is_absolute(place->file) ? NULL : "SRCROOT", "region", region,
                     "message", text_of(message));
}

SarifLog *sarif_new(const char *root) {
    return RECORD(SarifLog, root, json_array(), json_array(), json_array(), false);
}

void sarif_add_rule(SarifLog *log, const char *id, const char *level, const char *summary,
                    const char *help) {
    json_array_append_new(
        log->rules,
        json_pack("{s:s, s:o, s:{s:s}, s:o*}", "id", id, "shortDescription", text_of(summary),
                  "defaultConfiguration", "level", level, "help",
                  help ? json_pack("{s:s, s:s}", "text", help, "markdown", help) : NULL));
}

void sarif_add_result(SarifLog *log, const SarifResult *result) {
    json_array_append_new(log->results,
                          json_pack("{s:s, s:o, s:o*, s:s, s:{s:s}, s:o*}", "level", result->level,
                                    "message", text_of(result->message), "locations",
                                    locations_of(result->place, result->snippet, NULL), "ruleId",
                                    result->rule, "partialFingerprints", result->fingerprint_name,
                                    result->fingerprint, "relatedLocations",
                                    locations_of(result->related, NULL, result->relation)));
}

void sarif_notify(SarifLog *log, const char *level, const char *message, const CodePlace *place) {
    json_array_append_new(log->notifications,
                          json_pack("{s:s, s:o, s:o*}", "level", level, "message", text_of(message),
                                    "locations", locations_of(place, NULL, NULL)));
    log->has_failed |= text_equal(level, "error");
}

void sarif_finish(SarifLog *log, GString *out) {
    g_autofree char *folder = log->root ? g_build_path("/", log->root, "/", NULL) : NULL;
    json_t *json =
        json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:[{s:b, s:o}], s:o, s:o*}]}", "$schema",
                  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                  "sarif-schema-2.1.0.json",
                  "version", "2.1.0", "runs", "tool", "driver", "name", "mathaudit", "version",
                  MATHAUDIT_VERSION, "rules", log->rules, "invocations", "executionSuccessful",
                  !log->has_failed, "toolExecutionNotifications", log->notifications, "results",
                  log->results, "originalUriBaseIds",
                  folder ? json_pack("{s:{s:s}}", "SRCROOT", "uri", uri_of(folder)) : NULL);
    g_string_append_printf(out, "%s\n", text_take(json_dumps(json, JSON_INDENT(2))));
    json_decref(json);
}
