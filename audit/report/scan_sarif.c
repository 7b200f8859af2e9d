// A scan as SARIF: a result for each site, and notifications of what was and was not scanned.
#include "report/report.h"
#include "report/sarif.h"
#include "report/scan_phrases.h"
#include "scan/rules.h"

static void add_site(SarifLog *log, const ScanSite *site, GHashTable *occurrences) {
    // Viewers merge results with equal fingerprints, and a file may hold one line twice.
    char *key = g_strconcat(site->fingerprint, site->place.file, NULL);
    int occurrence = GPOINTER_TO_INT(g_hash_table_lookup(occurrences, key)) + 1;
    g_hash_table_replace(occurrences, key, GINT_TO_POINTER(occurrence));
    SarifResult result = {site->rule,
                          severity_names[site->severity],
                          text_format("%s. Remedy: %s. Settle it with: %s", site->message,
                                      site->remedy, site->command),
                          &site->place,
                          site->source,
                          site->inlined_at,
                          "inlined here",
                          "mathauditLine/v1",
                          text_format("%s:%d", site->fingerprint, occurrence)};
    sarif_add_result(log, &result);
}

static void add_unit(SarifLog *log, const UnitOutcome *unit) {
    const char *message =
        unit->error
            ? text_format("Not scanned: %s", unit->error)
            : text_format("Built now with %s; %s%s", scan_unit_flags(unit),
                          scan_unit_coverage(unit),
                          unit->status == UNIT_WITHOUT_DEVICE_CODE ? "; no device code" : "");
    sarif_notify(log, unit->error ? "error" : "note", message, &(CodePlace){unit->file, 0});
}

void scan_sarif(Page *page, const Document *document) {
    const Scan *scan = document->scan;
    SarifLog *log = sarif_new(scan->root);
    for (const ScanRule *rule = scan_rules; rule < scan_rules + RULE_COUNT; rule++)
        sarif_add_rule(log, rule->name, severity_names[rule->severity], rule->summary,
                       rule->page->data);
    g_autoptr(GHashTable) occurrences =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (site, scan->sites)
        add_site(log, site, occurrences);
    // GitHub ignores `suppressions`, so any result would raise an alert.
    FOR_EACH (site, scan->accepted)
        sarif_notify(
            log, "note",
            text_format("Accepted by a %s: %s", acceptance_names[site->accepted_by], site->message),
            &site->place);
    FOR_EACH (unit, scan->units)
        add_unit(log, unit);
    FOR_EACH (function, scan->unseen)
        sarif_notify(log, function->blocks_gate ? "warning" : "note", scan_unseen(function),
                     &function->place);
    if (scan_gap(scan))
        sarif_notify(log, "error", scan_gap(scan), NULL);
    FOR_EACH (file, scan->flush_to_zero)
        sarif_notify(log, "note", scan_flushing(file), &(CodePlace){file->file, 0});
    sarif_finish(log, page->out);
}
