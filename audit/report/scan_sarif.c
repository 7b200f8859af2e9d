#include "report/report.h"
#include "report/sarif.h"
#include "report/scan_phrases.h"
#include "scan/rules.h"
#include "scan/scan.h"

static void add_site(json_t *log, const json_t *site, GHashTable *occurrences) {
    const char *file = text_at(site, "file");
    g_autofree char *message =
        g_strdup_printf("%s. Remedy: %s. Settle it with: %s", text_at(site, "message"),
                        text_at(site, "remedy"), text_at(site, "command"));
    json_t *result =
        sarif_add_result(log, text_at(site, "rule"), text_at(site, "severity"), message,
                         sarif_location(file, (int)count_at(site, "line"),
                                        json_string_value(member_at(site, "source"))));

    // Viewers merge results with equal fingerprints, and a file may hold one line twice.
    char *key = g_strconcat(text_at(site, "fingerprint"), file, NULL);
    int occurrence = GPOINTER_TO_INT(g_hash_table_lookup(occurrences, key)) + 1;
    g_hash_table_replace(occurrences, key, GINT_TO_POINTER(occurrence));
    json_object_set_new(result, "partialFingerprints",
                        json_pack("{s:o}", "mathauditLine/v1",
                                  json_sprintf("%s:%d", text_at(site, "fingerprint"), occurrence)));

    const json_t *caller = json_object_get(site, "inlined_at");
    if (json_is_object(caller)) {
        json_t *related =
            sarif_location(text_at(caller, "file"), (int)count_at(caller, "line"), NULL);
        json_object_set_new(related, "message", json_pack("{s:s}", "text", "inlined here"));
        json_object_set_new(result, "relatedLocations", json_pack("[o]", related));
    }
}

// GitHub ignores `suppressions`, so any result would raise an alert.
static void add_accepted(json_t *log, const json_t *site) {
    g_autofree char *message = g_strdup_printf("Accepted by a %s: %s", text_at(site, "accepted_by"),
                                               text_at(site, "message"));
    sarif_add_notification(
        log, "note", message,
        sarif_location(text_at(site, "file"), (int)count_at(site, "line"), NULL));
}

static void add_unit(json_t *log, const json_t *unit) {
    const char *failure = text_at(unit, "error");
    g_autofree char *flags = scan_unit_flags(unit);
    g_autofree char *coverage = scan_unit_coverage(unit);
    g_autofree char *message =
        *failure ? g_strdup_printf("Not scanned: %s", failure)
                 : g_strdup_printf("Built now with %s; %s%s", flags, coverage,
                                   scan_unit_is_empty(unit) ? "; no device code" : "");
    sarif_add_notification(log, *failure ? "error" : "note", message,
                           sarif_location(text_at(unit, "file"), 0, NULL));
}

void scan_sarif(Page *page, const json_t *document) {
    json_auto_t *log = sarif_new(json_string_value(member_at(document, "root")));
    for (const ScanRule *rule = scan_rules; rule < scan_rules + RULE_COUNT; rule++)
        sarif_add_rule(log, rule->name, severity_name(rule->severity), rule->summary,
                       rule->page->data);
    g_autoptr(GHashTable) occurrences =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    JSON_FOR_EACH (site, document, "sites")
        add_site(log, site, occurrences);
    JSON_FOR_EACH (site, document, "accepted")
        add_accepted(log, site);
    JSON_FOR_EACH (unit, document, "units")
        add_unit(log, unit);
    JSON_FOR_EACH (function, document, "unseen") {
        g_autofree char *words = scan_unseen(function);
        sarif_add_notification(
            log, flag_at(function, "blocks_gate") ? "warning" : "note", words,
            sarif_location(text_at(function, "file"), (int)count_at(function, "line"), NULL));
    }
    if (scan_gap(document))
        sarif_add_notification(log, "error", scan_gap(document), NULL);
    JSON_FOR_EACH (file, document, "flush_to_zero") {
        g_autofree char *flushing = scan_flushing(file);
        sarif_add_notification(log, "note", flushing,
                               sarif_location(text_at(file, "file"), 0, NULL));
    }
    render_json(page, log);
}
