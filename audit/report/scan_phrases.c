#include "report/scan_phrases.h"

#include "scan/scan.h"

static int count_where(const json_t *list, const char *key, const char *value) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        count += g_strcmp0(text_at(json_array_get(list, i), key), value) == 0;
    return count;
}

// A unit is listed once for each target that has code of its own.
static int count_units(const json_t *document, const char *status) {
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    JSON_FOR_EACH (unit, document, "units")
        if (text_is(unit, "status", status))
            g_hash_table_add(files, (char *)text_at(unit, "file"));
    return (int)g_hash_table_size(files);
}

static void add_count(GString *text, const char *before, int count, const char *noun) {
    g_string_append_printf(text, "%s%d %s%s", before, count, noun, count == 1 ? "" : "s");
}

char *scan_summary(const json_t *document) {
    const json_t *sites = json_object_get(document, "sites");
    int unseen = (int)json_array_size(member_at(document, "unseen"));
    int accepted = (int)json_array_size(json_object_get(document, "accepted"));
    int empty = count_units(document, "no device code");
    int failed = count_units(document, "failed");
    GString *text = g_string_new(NULL);
    add_count(text, "", count_where(sites, "severity", "error"), "error");
    add_count(text, ", ", count_where(sites, "severity", "warning"), "warning");
    add_count(text, " and ", count_where(sites, "severity", "note"), "note");
    add_count(text, " in ", count_units(document, "scanned"), "unit");
    if (accepted)
        add_count(text, "; ", accepted, "accepted site");
    if (empty)
        add_count(text, "; no device code in ", empty, "unit");
    if (unseen)
        add_count(text, "; did not scan ", unseen, "unused function");
    if (failed)
        add_count(text, "; could not scan ", failed, "unit");
    return g_string_free(g_string_append_c(text, '.'), false);
}

static void add_verdict(Page *page, const json_t *document) {
    const char *severity = text_at(member_at(document, "gate"), "fail_on");
    int sites = (int)count_at(member_at(document, "gate"), "sites");
    if (sites)
        page_add(page, BLOCK_LINE, TONE_BAD, "FAILED --fail-on %s: %d %s that severe or worse.",
                 severity, sites, sites == 1 ? "site is" : "sites are");
    else if (scan_gap(document))
        page_add(page, BLOCK_LINE, TONE_WARNING, "UNDECIDED --fail-on %s: %s.", severity,
                 scan_gap(document));
    else
        page_add(page, BLOCK_LINE, TONE_GOOD, "PASSED --fail-on %s.", severity);
}

void scan_add_conclusion(Page *page, const json_t *document) {
    g_autofree char *summary = scan_summary(document);
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s", summary);
    if (json_array_size(member_at(document, "sites")))
        page_add(
            page, BLOCK_LINE, TONE_PLAIN,
            "A site is a risk, not a proven fault: settle it over the ranges that your code meets. "
            "To read about a rule: mathaudit rules %s",
            text_at(json_array_get(member_at(document, "sites"), 0), "rule"));
    if (member_at(document, "gate"))
        add_verdict(page, document);
}

static void add_list(GString *text, const char *before, const json_t *list, const char *between) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        g_string_append_printf(text, "%s%s", i ? between : before, item ? item : "");
    }
}

char *scan_unit_flags(const json_t *unit) {
    static const char *const effects[][2] = {{"intrinsics", "fast intrinsics"},
                                             {"ftz", "flush-to-zero"},
                                             {"approx_div", "approximate division"},
                                             {"approx_sqrt", "approximate square root"},
                                             {"fma", "fused multiply-add"}};
    const json_t *in_effect = json_object_get(unit, "in_effect");
    if (!in_effect)
        return g_strdup("unknown flags");
    GString *text = g_string_new(NULL);
    add_list(text, "", json_object_get(unit, "flags"), " ");
    g_string_append(text, text->len ? " (" : "no floating-point flags (");
    size_t start = text->len;
    for (size_t i = 0; i < G_N_ELEMENTS(effects); i++) {
        if (json_is_true(json_object_get(in_effect, effects[i][0])))
            g_string_append_printf(text, "%s%s", text->len > start ? ", " : "", effects[i][1]);
    }
    g_string_append(text, text->len > start ? ")" : "every operation rounded by itself)");
    add_list(text, "; ", json_object_get(unit, "overrides"), "; ");
    return g_string_free(text, false);
}

char *scan_unit_coverage(const json_t *unit) {
    const char *arch = text_at(unit, "arch");
    if (!*arch || member_at(unit, "error"))
        return g_strconcat("not scanned", *arch ? " for " : "", arch, NULL);
    GString *text = g_string_new("scanned for ");
    g_string_append(text, arch);
    add_list(text, ", whose source is the same for ", json_object_get(unit, "same_archs"), ", ");
    add_list(text, " but not ", json_object_get(unit, "other_archs"), ", ");
    return g_string_free(text, false);
}

char *scan_flushing(const json_t *file) {
    int lines = (int)count_at(file, "lines");
    return g_strdup_printf("under --use_fast_math, %d %s subnormal floats as zero", lines,
                           lines == 1 ? "line takes" : "lines take");
}

char *scan_unseen(const json_t *function) {
    return g_strdup_printf(
        "no kernel uses %s, so it was not scanned; it may hold a site of %s (%s)",
        text_at(function, "function"), text_at(function, "rule"), text_at(function, "severity"));
}

void scan_add_unseen(Page *page, const json_t *document, Block block) {
    enum { MOST_SHOWN = 10 };
    int others = 0;
    JSON_FOR_EACH (function, document, "unseen") {
        bool blocks = flag_at(function, "blocks_gate");
        g_autofree char *place = scan_place(function);
        g_autofree char *words = scan_unseen(function);
        if (blocks || ++others <= MOST_SHOWN)
            page_add(page, block, blocks ? TONE_WARNING : TONE_PLAIN, "%s: %s", place, words);
    }
    if (others > MOST_SHOWN)
        page_add(page, block, TONE_PLAIN, "and %d more, which --format json lists",
                 others - MOST_SHOWN);
}

bool scan_unit_is_empty(const json_t *unit) {
    return g_str_equal(text_at(unit, "status"), "no device code");
}

char *scan_place(const json_t *place) {
    return g_strdup_printf("%s:%d", text_at(place, "file"), (int)count_at(place, "line"));
}

Tone scan_tone(const json_t *site) {
    const char *severity = text_at(site, "severity");
    return g_str_equal(severity, "error")     ? TONE_BAD
           : g_str_equal(severity, "warning") ? TONE_WARNING
                                              : TONE_PLAIN;
}
