#include "report/phrases.h"
#include "report/report.h"

static const struct {
    const char *name;
    const char *meaning;
} causes[] = {
    {"intrinsics", "the flag replaces a math function with its hardware approximation"},
    {"ftz", "subnormal numbers are flushed to zero"},
    {"div", "division is approximate"},
    {"sqrt", "the square root is approximate"},
    {"fma", "a product and a sum are fused, and so rounded once. The default build does that too"},
    {"host",
     "a flag for the host compiler defines a macro, such as __FAST_MATH__, that device code tests"},
    {"formula", "it fails with every part of the flag off, and with FMA off too"},
};

static const char *meaning_of(const json_t *document, size_t cause) {
    bool is_unfused = g_str_equal(causes[cause].name, "fma") &&
                      strstr(text_at(document, "flags"), "--fmad=false");
    return is_unfused ? "it is off, so a product is rounded before it is added"
                      : causes[cause].meaning;
}

static char *inputs_in_words(uint64_t count) {
    return g_strdup_printf("%s input%s", number_grouped(count).text, count == 1 ? "" : "s");
}

static char *joined(const json_t *texts) {
    GString *list = g_string_new(NULL);
    for (size_t t = 0; t < json_array_size(texts); t++)
        g_string_append_printf(list, "%s%s", t ? ", " : "",
                               json_string_value(json_array_get(texts, t)));
    return g_string_free(list, FALSE);
}

static void add_fault(Page *page, const json_t *document, const json_t *fault) {
    const char *kind = text_at(fault, "kind");
    const char *variant = text_at(document, "variant");
    g_autofree char *inputs = inputs_in_words(count_at(fault, "count"));
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Fault");
    if (g_str_equal(kind, "growth"))
        page_add(page, BLOCK_ITEM, TONE_BAD, "the error grows from %s ULP in precise to %s in %s",
                 error_in_words(figure_at(document, "precise_max_ulp")).text,
                 error_in_words(figure_at(document, "max_ulp")).text, variant);
    else if (g_str_equal(kind, "loss"))
        page_add(page, BLOCK_ITEM, TONE_BAD, "%s is off by up to %s ULP, and precise by %s",
                 variant, error_in_words(figure_at(document, "max_ulp")).text,
                 error_in_words(figure_at(document, "precise_max_ulp")).text);
    else if (member_at(fault, "detail"))
        page_add(page, BLOCK_ITEM, TONE_BAD, "%s does not return (%s)", variant, kind);
    else if (!member_at(fault, "count"))
        page_add(page, BLOCK_ITEM, TONE_BAD,
                 "%s breaks the limit at an input that the sample missed", variant);
    else
        page_add(page, BLOCK_ITEM, TONE_BAD, "%s %s %s at %s: %s", variant,
                 g_str_equal(kind, "limit") ? "breaks the" : "has", kind, inputs,
                 text_at(fault, "where"));
    g_autofree char *witness = witness_in_words(document, fault);
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", witness);
    if (member_at(fault, "limit"))
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "No limit was given, so to pass is to %smeet %s.",
                 member_at(fault, "detail") ? "return, and to " : "", text_at(fault, "limit"));
    g_autofree char *also = joined(member_at(fault, "also"));
    if (*also)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN,
                 "Unlike precise it also has %s, which --deny would explain.", also);
}

static void add_parts(Page *page, const json_t *document) {
    Grid grid = grid_new("llll");
    grid_add_each(&grid, (const char *[]){"part", "on alone", "off alone", "", NULL});
    JSON_FOR_EACH (part, document, "parts")
        grid_add_each(
            &grid, (const char *[]){
                       text_at(part, "name"), text_at(part, "on_alone"), text_at(part, "off_alone"),
                       flag_at(part, "changes_code") ? "" : "nothing here for it to change", NULL});
    page_add_grid(page, &grid);
}

static void add_causes(Page *page, const json_t *document) {
    const json_t *named = member_at(document, "causes");
    page_add(page, BLOCK_HEADING, TONE_PLAIN, json_array_size(named) > 1 ? "Causes" : "Cause");
    JSON_FOR_EACH (cause, document, "causes")
        for (size_t c = 0; c < G_N_ELEMENTS(causes); c++)
            if (g_strcmp0(json_string_value(cause), causes[c].name) == 0)
                page_add(page, BLOCK_ITEM, TONE_WARNING, "%s: %s", causes[c].name,
                         meaning_of(document, c));
    const char *relation = text_at(document, "relation");
    if (json_array_size(named) == 0)
        page_add(page, BLOCK_ITEM, TONE_WARNING,
                 "unknown: the builds that might cure it could not be judged");
    else if (*relation)
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s",
                 g_str_equal(relation, "together")
                     ? "It takes them together, so turning off any one is a cure."
                     : "None is a cure alone: it takes turning them off together.");
    if (json_is_false(member_at(document, "dropping_the_flag_helps")))
        page_add(page, BLOCK_ITEM, TONE_BAD,
                 "Removing --use_fast_math will not help: the precise build fails too.");
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Each part of the build");
    add_parts(page, document);
}

static void add_figures(Page *page, const json_t *document, const json_t *remedy) {
    g_autoptr(GString) line = g_string_new(NULL);
    if (member_at(remedy, "throughput"))
        g_string_printf(line, "%.2fx the speed of precise (%s)", figure_at(remedy, "speedup"),
                        rate_in_words(figure_at(remedy, "throughput")).text);
    else if (!member_at(remedy, "speedup"))
        g_string_assign(line, "speed unknown");
    else
        g_string_printf(line, "%.1fx the speed of precise (%s)", figure_at(remedy, "speedup"),
                        text_at(document, "speed_source"));
    if (member_at(remedy, "max_ulp"))
        g_string_append_printf(line, "; largest error %s ULP, %s absolute",
                               error_in_words(figure_at(remedy, "max_ulp")).text,
                               error_in_words(figure_at(remedy, "max_abs")).text);
    const char *kind = NULL;
    json_t *count = NULL;
    json_object_foreach (member_at(remedy, "findings"), kind, count) {
        g_autofree char *inputs = inputs_in_words((uint64_t)json_integer_value(count));
        g_string_append_printf(line, "; %s at %s", kind, inputs);
    }
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", line->str);
    g_autofree char *unjudged = inputs_in_words(count_at(remedy, "yardstick_nan"));
    if (count_at(remedy, "yardstick_nan") > 0)
        page_add(page, BLOCK_DETAIL, TONE_WARNING,
                 "Not cured, and not judged: %s where the %s build is itself NaN", unjudged,
                 text_at(document, "reference"));
}

static void add_remedy(Page *page, const json_t *document, const json_t *remedy, size_t rank) {
    page_add(page, BLOCK_ITEM, TONE_GOOD, "%zu. %s", rank, text_at(remedy, "description"));
    add_figures(page, document, remedy);
    if (member_at(remedy, "include"))
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "#include <%s>", text_at(remedy, "include"));
    if (member_at(remedy, "expr") &&
        !json_equal(member_at(remedy, "expr"), member_at(document, "subject")))
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", text_at(remedy, "expr"));
    if (*text_at(remedy, "flags"))
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", text_at(remedy, "flags"));
    page_add(page, BLOCK_COMMAND, TONE_FAINT, "%s", text_at(remedy, "command"));
}

static void add_remedies(Page *page, const json_t *document) {
    bool has_any = json_array_size(member_at(document, "remedies")) > 0;
    bool measured = text_is(document, "speed_source", "measured");
    page_add(page, BLOCK_HEADING, TONE_PLAIN, has_any ? "Remedies, fastest first" : "Remedies");
    g_autofree char *gain =
        member_at(document, "speedup")
            ? g_strdup_printf("; %s has %.1fx the speed of precise", text_at(document, "variant"),
                              figure_at(document, "speedup"))
            : g_strdup("");
    if (has_any)
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Each passed the audit that is shown last. Speeds are compute-bound and %s%s.",
                 measured ? "timed on the GPU" : "estimated from the instructions executed", gain);
    else
        page_add(page, BLOCK_ITEM, TONE_BAD,
                 "None of the %s builds tried passes. Change the formula, "
                 "its type, or the limits.",
                 number_grouped(count_at(document, "builds_tried")).text);
    bool includes = false;
    JSON_FOR_EACH (remedy, document, "remedies") {
        add_remedy(page, document, remedy, remedy_index + 1);
        includes |= member_at(remedy, "include") != NULL;
    }
    if (includes)
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "For the header, give -I the folder include of an installed mathaudit, or "
                 "kernels/include of a checkout. It needs no other file, so a copy will do.");
}

static void add_rejected(Page *page, const json_t *document) {
    if (json_array_size(member_at(document, "rejected")) > 0)
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Tried in vain");
    JSON_FOR_EACH (candidate, document, "rejected") {
        const json_t *breach = member_at(candidate, "breach");
        g_autofree char *witness = breach ? witness_in_words(document, breach) : NULL;
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s: %s", text_at(candidate, "description"),
                 witness ? witness : "could not be judged");
    }
}

void explain_page(Page *page, const json_t *document) {
    g_autofree char *ranges = ranges_in_words(document);
    g_autofree char *coverage = coverage_in_words(document);
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s (%s), compiled by %s", text_at(document, "subject"),
             text_at(document, "type"), text_at(document, "compiler"));
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s: %s", ranges, coverage);
    add_environment(page, document);
    add_reference(page, document);
    if (member_at(document, "caveat"))
        page_add(page, BLOCK_LINE, TONE_WARNING, "A GPU's bits may differ: %s",
                 text_at(document, "caveat"));
    const json_t *fault = member_at(document, "fault");
    if (!fault) {
        page_add(page, BLOCK_HEADING, TONE_GOOD, "Nothing to explain");
        if (!member_at(document, "max_ulp")) {
            page_add(page, BLOCK_LINE, TONE_PLAIN, "The %s build %s.", text_at(document, "variant"),
                     flag_at(document, "has_limits") ? "meets the limits" : "has no finding");
            return;
        }
        page_add(page, BLOCK_LINE, TONE_PLAIN,
                 "The %s build %s. Its largest error is %s ULP, and that of precise is %s.",
                 text_at(document, "variant"),
                 flag_at(document, "has_limits") ? "meets the limits"
                                                 : "has no finding and no loss of accuracy",
                 error_in_words(figure_at(document, "max_ulp")).text,
                 error_in_words(figure_at(document, "precise_max_ulp")).text);
        return;
    }
    add_fault(page, document, fault);
    add_causes(page, document);
    add_remedies(page, document);
    add_rejected(page, document);
}
