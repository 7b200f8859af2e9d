#include "report/scan_phrases.h"

// A unit is listed once for each target that has code of its own.
static size_t count_units(const Scan *scan, UnitStatus status) {
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (unit, scan->units)
        if (unit->status == status)
            g_hash_table_add(files, (char *)unit->file);
    return g_hash_table_size(files);
}

static void add_count(GString *text, const char *before, size_t count, const char *noun) {
    if (count || *before != ';')
        g_string_append_printf(text, "%s%zu %s%s", before, count, noun, count == 1 ? "" : "s");
}

const char *scan_summary(const Scan *scan) {
    size_t sites[SEVERITY_COUNT] = {0};
    FOR_EACH (site, scan->sites)
        sites[site->severity]++;
    g_autoptr(GString) text = g_string_new(NULL);
    add_count(text, "", sites[SEVERITY_ERROR], "error");
    add_count(text, ", ", sites[SEVERITY_WARNING], "warning");
    add_count(text, " and ", sites[SEVERITY_NOTE], "note");
    add_count(text, " in ", count_units(scan, UNIT_SCANNED), "unit");
    // A clause after a semicolon is left out where its count is 0.
    add_count(text, "; ", list_length(scan->accepted), "accepted site");
    add_count(text, "; no device code in ", count_units(scan, UNIT_WITHOUT_DEVICE_CODE), "unit");
    add_count(text, "; did not scan ", list_length(scan->unseen), "unused function");
    add_count(text, "; could not scan ", count_units(scan, UNIT_FAILED), "unit");
    return text_format("%s.", text->str);
}

void scan_add_conclusion(Page *page, const Scan *scan) {
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s", scan_summary(scan));
    if (list_length(scan->sites))
        page_add(
            page, BLOCK_LINE, TONE_PLAIN,
            "A site is a risk, not a proven fault: settle it over the ranges that your code meets. "
            "To read about a rule: mathaudit rules %s",
            scan->sites[0]->rule);
    if (!scan->gate)
        return;
    const char *severity = severity_names[scan->gate->fail_on];
    if (scan->gate->sites)
        page_add(page, BLOCK_LINE, TONE_BAD, "FAILED --fail-on %s: %d %s that severe or worse.",
                 severity, scan->gate->sites, scan->gate->sites == 1 ? "site is" : "sites are");
    else if (scan_gap(scan))
        page_add(page, BLOCK_LINE, TONE_WARNING, "UNDECIDED --fail-on %s: %s.", severity,
                 scan_gap(scan));
    else
        page_add(page, BLOCK_LINE, TONE_GOOD, "PASSED --fail-on %s.", severity);
}

static const char *clause(const char *before, const char **list, const char *between) {
    return list_length(list) ? text_format("%s%s", before, text_join(between, list)) : "";
}

const char *scan_unit_flags(const UnitOutcome *unit) {
    const FloatMode *mode = unit->in_effect;
    if (!mode)
        return "unknown flags";
    const char **effects = NULL;
    list_add_once(&effects, mode->intrinsics ? "fast intrinsics" : NULL);
    list_add_once(&effects, mode->ftz ? "flush-to-zero" : NULL);
    list_add_once(&effects, mode->approx_div ? "approximate division" : NULL);
    list_add_once(&effects, mode->approx_sqrt ? "approximate square root" : NULL);
    list_add_once(&effects, mode->fma ? "fused multiply-add" : NULL);
    return text_format("%s (%s)%s",
                       list_length(unit->flags) ? text_join(" ", unit->flags)
                                                : "no floating-point flags",
                       effects ? text_join(", ", effects) : "every operation rounded by itself",
                       clause("; ", unit->overrides, "; "));
}

const char *scan_unit_coverage(const UnitOutcome *unit) {
    if (!unit->arch || unit->error)
        return unit->arch ? text_format("not scanned for %s", unit->arch) : "not scanned";
    return text_format("scanned for %s%s%s", unit->arch,
                       clause(", whose source is the same for ", unit->same_archs, ", "),
                       clause(" but not ", unit->other_archs, ", "));
}

const char *scan_flushing(const FlushedFile *file) {
    return text_format("under --use_fast_math, %d %s subnormal floats as zero", file->lines,
                       file->lines == 1 ? "line takes" : "lines take");
}

const char *scan_unseen(const ScanSite *function) {
    return text_format("no kernel uses %s, so it was not scanned; it may hold a site of %s (%s)",
                       function->function, function->rule, severity_names[function->severity]);
}

void scan_add_unseen(Page *page, const Scan *scan, PageBlock block) {
    enum { MOST_SHOWN = 10 };
    int others = 0;
    FOR_EACH (function, scan->unseen)
        if (function->blocks_gate || ++others <= MOST_SHOWN)
            page_add(page, block, function->blocks_gate ? TONE_WARNING : TONE_PLAIN, "%s:%d: %s",
                     function->place.file, function->place.line, scan_unseen(function));
    if (others > MOST_SHOWN)
        page_add(page, block, TONE_PLAIN, "and %d more, which --format json lists",
                 others - MOST_SHOWN);
}

Tone scan_tone(const ScanSite *site) {
    return (Tone[]){TONE_PLAIN, TONE_WARNING, TONE_BAD}[site->severity];
}
