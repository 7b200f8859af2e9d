#include "report/sarif.h"
#include "report/scan.h"
#include "report/scan_phrases.h"
#include "scan/rules.h"

#include <string.h>

static void add_site(json_t *log, const json_t *site, GHashTable *occurrences) {
    const char *file = scan_text(site, "file");
    g_autofree char *message =
        g_strdup_printf("%s. Remedy: %s. Settle it with: %s", scan_text(site, "message"),
                        scan_text(site, "remedy"), scan_text(site, "command"));
    json_t *result = sarif_add_result(
        log, scan_text(site, "rule"), scan_text(site, "severity"), message,
        sarif_location(file, scan_number(site, "line"), scan_text(site, "source")));

    // Viewers merge results with equal fingerprints, and a file may hold one line twice.
    char *key = g_strconcat(scan_text(site, "fingerprint"), file, NULL);
    int occurrence = GPOINTER_TO_INT(g_hash_table_lookup(occurrences, key)) + 1;
    g_hash_table_replace(occurrences, key, GINT_TO_POINTER(occurrence));
    json_object_set_new(
        result, "partialFingerprints",
        json_pack("{s:o}", "mathauditLine/v1",
                  json_sprintf("%s:%d", scan_text(site, "fingerprint"), occurrence)));

    const json_t *caller = json_object_get(site, "inlined_at");
    if (json_is_object(caller)) {
        json_t *related =
            sarif_location(scan_text(caller, "file"), scan_number(caller, "line"), NULL);
        json_object_set_new(related, "message", json_pack("{s:s}", "text", "inlined here"));
        json_object_set_new(result, "relatedLocations", json_pack("[o]", related));
    }
    const char *accepted_by = scan_text(site, "accepted_by");
    const char *kind = g_strcmp0(accepted_by, "comment") == 0 ? "inSource" : "external";
    json_object_set_new(result, "suppressions",
                        accepted_by ? json_pack("[{s:s}]", "kind", kind) : json_array());
}

static void add_unit(json_t *log, const json_t *unit) {
    const char *failure = scan_text(unit, "error");
    g_autofree char *flags = scan_unit_flags(unit);
    g_autofree char *coverage = scan_unit_coverage(unit);
    bool is_empty = g_strcmp0(scan_text(unit, "status"), "no device code") == 0;
    g_autofree char *message = failure ? g_strdup_printf("Not scanned: %s", failure)
                                       : g_strdup_printf("Built now with %s; %s%s", flags, coverage,
                                                         is_empty ? "; no device code" : "");
    sarif_add_notification(log, failure ? "error" : "note", message,
                           sarif_location(scan_text(unit, "file"), 0, NULL));
}

void scan_render_sarif(const json_t *document, GString *out) {
    json_auto_t *log = sarif_new(scan_text(document, "root"));
    for (const Rule *rule = rules; rule < rules + RULE_COUNT; rule++)
        sarif_add_rule(log, rule->name, severity_name(rule->severity), rule->summary,
                       rule->page->data);
    g_autoptr(GHashTable) occurrences =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach(json_object_get(document, "sites"), i, item)
        add_site(log, item, occurrences);
    json_array_foreach(json_object_get(document, "accepted"), i, item)
        add_site(log, item, occurrences);
    json_array_foreach(json_object_get(document, "units"), i, item) add_unit(log, item);
    json_array_foreach(json_object_get(document, "flush_to_zero"), i, item) {
        g_autofree char *flushing = scan_flushing(item);
        sarif_add_notification(log, "note", flushing,
                               sarif_location(scan_text(item, "file"), 0, NULL));
    }
    g_autofree char *text = json_dumps(log, JSON_INDENT(2));
    g_string_append_printf(out, "%s\n", text);
}
