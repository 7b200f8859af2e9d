#include "report/scan_phrases.h"

static int count_where(const json_t *list, const char *key, const char *value) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        count += g_strcmp0(text_at(json_array_get(list, i), key), value) == 0;
    return count;
}

static void add_count(GString *text, const char *before, int count, const char *noun) {
    g_string_append_printf(text, "%s%d %s%s", before, count, noun, count == 1 ? "" : "s");
}

char *scan_summary(const json_t *document) {
    const json_t *sites = json_object_get(document, "sites");
    const json_t *units = json_object_get(document, "units");
    int accepted = (int)json_array_size(json_object_get(document, "accepted"));
    int empty = count_where(units, "status", "no device code");
    int failed = count_where(units, "status", "failed");
    GString *text = g_string_new(NULL);
    add_count(text, "", count_where(sites, "severity", "error"), "error");
    add_count(text, ", ", count_where(sites, "severity", "warning"), "warning");
    add_count(text, " and ", count_where(sites, "severity", "note"), "note");
    add_count(text, " in ", count_where(units, "status", "scanned"), "unit");
    if (accepted)
        add_count(text, "; ", accepted, "accepted site");
    if (empty)
        add_count(text, "; no device code in ", empty, "unit");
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
    else if (json_array_size(member_at(document, "failed")))
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "UNDECIDED --fail-on %s: some units were not scanned.", severity);
    else
        page_add(page, BLOCK_LINE, TONE_GOOD, "PASSED --fail-on %s.", severity);
}

void scan_add_conclusion(Page *page, const json_t *document) {
    g_autofree char *summary = scan_summary(document);
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s", summary);
    if (json_array_size(member_at(document, "sites")))
        page_add(
            page, BLOCK_LINE, TONE_PLAIN,
            "A site is a risk, not a proven fault. To read about a rule: mathaudit rules NAME");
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
    if (!*arch)
        return g_strdup("not scanned");
    GString *text = g_string_new("scanned for ");
    g_string_append(text, arch);
    add_list(text, " but not ", json_object_get(unit, "other_archs"), ", ");
    return g_string_free(text, false);
}

char *scan_flushing(const json_t *file) {
    int lines = (int)count_at(file, "lines");
    return g_strdup_printf("under --use_fast_math, %d %s subnormal floats as zero", lines,
                           lines == 1 ? "line takes" : "lines take");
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
