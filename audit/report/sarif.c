#include "report/sarif.h"

#include "config.h"

#include <glib.h>
#include <string.h>

static json_t *run_of(const json_t *log) {
    return json_array_get(json_object_get(log, "runs"), 0);
}

static char *uri_of(const char *path) {
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    return g_strconcat(g_path_is_absolute(path) ? "file://" : "", escaped, NULL);
}

json_t *sarif_new(const char *root) {
    json_t *log =
        json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:[]}}, s:[{s:b, s:[]}], s:[]}]}", "$schema",
                  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                  "sarif-schema-2.1.0.json",
                  "version", "2.1.0", "runs", "tool", "driver", "name", "mathaudit", "version",
                  MATHAUDIT_VERSION, "rules", "invocations", "executionSuccessful", true,
                  "toolExecutionNotifications", "results");
    if (root) {
        g_autofree char *folder = g_build_path("/", root, "/", NULL);
        g_autofree char *uri = uri_of(folder);
        json_object_set_new(run_of(log), "originalUriBaseIds",
                            json_pack("{s:{s:s}}", "SRCROOT", "uri", uri));
    }
    return log;
}

void sarif_add_rule(json_t *log, const char *id, const char *level, const char *summary,
                    const char *help) {
    const json_t *driver = json_object_get(json_object_get(run_of(log), "tool"), "driver");
    json_array_append_new(
        json_object_get(driver, "rules"),
        json_pack("{s:s, s:{s:s}, s:{s:s}, s:o*}", "id", id, "shortDescription", "text", summary,
                  "defaultConfiguration", "level", level, "help",
                  help ? json_pack("{s:s, s:s}", "text", help, "markdown", help) : NULL));
}

json_t *sarif_location(const char *file, int line, const char *snippet) {
    g_autofree char *uri = uri_of(file);
    json_t *region = line > 0 ? json_pack("{s:i, s:o*}", "startLine", line, "snippet",
                                          snippet ? json_pack("{s:s}", "text", snippet) : NULL)
                              : NULL;
    return json_pack("{s:{s:{s:s, s:s*}, s:o*}}", "physicalLocation", "artifactLocation", "uri",
                     uri, "uriBaseId", g_path_is_absolute(file) ? NULL : "SRCROOT", "region",
                     region);
}

static json_t *entry_new(const char *level, const char *message, json_t *location) {
    return json_pack("{s:s, s:{s:s}, s:o*}", "level", level, "message", "text", message,
                     "locations", location ? json_pack("[o]", location) : NULL);
}

json_t *sarif_add_result(json_t *log, const char *rule, const char *level, const char *message,
                         json_t *location) {
    json_t *result = entry_new(level, message, location);
    json_object_set_new(result, "ruleId", json_string(rule));
    json_array_append_new(json_object_get(run_of(log), "results"), result);
    return result;
}

void sarif_add_notification(json_t *log, const char *level, const char *message, json_t *location) {
    json_t *invocation = json_array_get(json_object_get(run_of(log), "invocations"), 0);
    json_array_append_new(json_object_get(invocation, "toolExecutionNotifications"),
                          entry_new(level, message, location));
    if (strcmp(level, "error") == 0)
        json_object_set_new(invocation, "executionSuccessful", json_false());
}
