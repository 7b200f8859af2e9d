// The page of `explain`: the fault, its causes among the flags, and the remedies that were tried.
#include "core/number.h"
#include "report/phrases.h"
#include "report/report.h"

static const NamedText meanings[] = {
    {"intrinsics", "the flag replaces a math function with its hardware approximation"},
    {"ftz", "subnormal numbers are flushed to zero"},
    {"div", "division is approximate"},
    {"sqrt", "the square root is approximate"},
    {"fma", "a product and a sum are fused, and so rounded once. The default build does that too"},
    {"host",
     "a flag for the host compiler defines a macro, such as __FAST_MATH__, that device code tests"},
    {"formula", "it fails with every part of the flag off, and with FMA off too"},
};

static const char *meaning_of(const char *cause, const char *flags) {
    if (g_str_equal(cause, "fma") && strstr(flags, "--fmad=false"))
        return "it is off, so a product is rounded before it is added";
    for (size_t m = 0; m < G_N_ELEMENTS(meanings); m++)
        if (g_str_equal(cause, meanings[m].name))
            return meanings[m].text;
    return "";
}

static void add_fault(Page *page, const Explanation *explanation) {
    const BuildFailure *fault = explanation->fault;
    const char *variant = explanation->accused.variant;
    NumberText own = error_in_words(explanation->max_ulp);
    NumberText precise = error_in_words(explanation->precise_max_ulp);
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Fault");
    if (g_str_equal(fault->kind, "growth"))
        page_add(page, BLOCK_ITEM, TONE_BAD, "the error grows from %s ULP in precise to %s in %s",
                 precise.text, own.text, variant);
    else if (g_str_equal(fault->kind, "loss"))
        page_add(page, BLOCK_ITEM, TONE_BAD, "%s is off by up to %s ULP, and precise by %s",
                 variant, own.text, precise.text);
    else if (fault->detail)
        page_add(page, BLOCK_ITEM, TONE_BAD, "%s does not return (%s)", variant, fault->kind);
    else if (!fault->count.is_known)
        page_add(page, BLOCK_ITEM, TONE_BAD,
                 "%s breaks the limit at an input that the sample missed", variant);
    else
        page_add(page, BLOCK_ITEM, TONE_BAD, "%s %s %s at %s: %s", variant,
                 g_str_equal(fault->kind, "limit") ? "breaks the" : "has", fault->kind,
                 counted(fault->count.value, "input"), fault->where ?: "");
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", failure_in_words(&explanation->accused, fault));
    if (fault->limit)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "No limit was given, so to pass is to %smeet %s.",
                 fault->detail ? "return, and to " : "", fault->limit);
    if (list_length(fault->also))
        page_add(page, BLOCK_DETAIL, TONE_PLAIN,
                 "Unlike precise it also has %s, which --deny would explain.",
                 text_join(", ", fault->also));
}

static void add_causes(Page *page, const Explanation *explanation) {
    const Diagnosis *diagnosis = explanation->diagnosis;
    size_t count = list_length(explanation->causes);
    page_add(page, BLOCK_HEADING, TONE_PLAIN, count > 1 ? "Causes" : "Cause");
    FOR_EACH (cause, explanation->causes)
        page_add(page, BLOCK_ITEM, TONE_WARNING, "%s: %s", cause,
                 meaning_of(cause, explanation->accused.flags));
    if (count == 0)
        page_add(page, BLOCK_ITEM, TONE_WARNING,
                 "unknown: the builds that might cure it could not be judged");
    else if (diagnosis->relation)
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s",
                 g_str_equal(diagnosis->relation, "together")
                     ? "It takes them together, so turning off any one is a cure."
                     : "None is a cure alone: it takes turning them off together.");
    if (diagnosis->dropping_the_flag_helps == ANSWER_NO)
        page_add(page, BLOCK_ITEM, TONE_BAD,
                 "Removing --use_fast_math will not help: the precise build fails too.");
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Each part of the build");
    Table table = TABLE("llll", "part", "on alone", "off alone", "");
    FOR_EACH (part, diagnosis->parts)
        TABLE_ADD(&table, part->name, trial_names[part->on_alone], trial_names[part->off_alone],
                  part->changes_code ? "" : "nothing here for it to change");
    page_add_table(page, &table);
}

static const char *figures_in_words(const Remedy *remedy, const char *speed_source) {
    const char *line = "speed unknown";
    if (!isnan(remedy->throughput))
        line = text_format("%.2fx the speed of precise (%s)", remedy->speedup,
                           rate_in_words(remedy->throughput).text);
    else if (!isnan(remedy->speedup))
        line = text_format("%.1fx the speed of precise (%s)", remedy->speedup, speed_source);
    if (!isnan(remedy->max[METRIC_ULP]))
        line = text_format("%s; largest error %s ULP, %s absolute", line,
                           error_in_words(remedy->max[METRIC_ULP]).text,
                           error_in_words(remedy->max[METRIC_ABS]).text);
    FOR_EACH (finding, remedy->findings)
        line = text_format("%s; %s at %s", line, finding->kind, counted(finding->count, "input"));
    return line;
}

static void add_remedy(Page *page, const Explanation *explanation, const Remedy *remedy) {
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s",
             figures_in_words(remedy, explanation->diagnosis->speed_source));
    if (remedy->yardstick_nan.value > 0)
        page_add(page, BLOCK_DETAIL, TONE_WARNING,
                 "Not cured, and not judged: %s where the %s build is itself NaN",
                 counted(remedy->yardstick_nan.value, "input"), explanation->accused.reference);
    if (remedy->include)
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "#include <%s>", remedy->include);
    if (remedy->expr && !g_str_equal(remedy->expr, explanation->accused.subject))
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", remedy->expr);
    if (*remedy->flags)
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", remedy->flags);
    page_add(page, BLOCK_COMMAND, TONE_FAINT, "%s", remedy->command);
}

static void add_remedies(Page *page, const Explanation *explanation) {
    const Diagnosis *diagnosis = explanation->diagnosis;
    bool has_any = list_length(explanation->remedies) > 0;
    bool measured = g_str_equal(diagnosis->speed_source, "measured");
    page_add(page, BLOCK_HEADING, TONE_PLAIN, has_any ? "Remedies, fastest first" : "Remedies");
    const char *gain = text_format("; %s has %.1fx the speed of precise",
                                   explanation->accused.variant, diagnosis->speedup);
    if (has_any)
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Each passed the audit that is shown last. Speeds are compute-bound and %s%s.",
                 measured ? "timed on the GPU" : "estimated from the instructions executed",
                 isnan(diagnosis->speedup) ? "" : gain);
    else
        page_add(page, BLOCK_ITEM, TONE_BAD,
                 "None of the %s builds tried passes. Change the formula, its type, or the limits.",
                 number_grouped(explanation->builds_tried).text);
    FOR_EACH (remedy, explanation->remedies) {
        page_add(page, BLOCK_ITEM, TONE_GOOD, "%zu. %s", remedy_index + 1, remedy->description);
        add_remedy(page, explanation, remedy);
    }
    if (FIND(remedy, explanation->remedies, remedy->include))
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "For the header, give -I the folder include of an installed mathaudit, or "
                 "kernels/include of a checkout. It needs no other file, so a copy will do.");
    if (list_length(diagnosis->rejected))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Tried in vain");
    FOR_EACH (remedy, diagnosis->rejected)
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s: %s", remedy->description,
                 remedy->breach ? failure_in_words(&explanation->accused, remedy->breach)
                                : "could not be judged");
}

static void add_no_fault(Page *page, const Explanation *explanation) {
    const char *variant = explanation->accused.variant;
    const char *merit = explanation->has_limits ? "meets the limits" : "has no finding";
    page_add(page, BLOCK_HEADING, TONE_GOOD, "Nothing to explain");
    if (isnan(explanation->max_ulp))
        page_add(page, BLOCK_LINE, TONE_PLAIN, "The %s build %s.", variant, merit);
    else
        page_add(page, BLOCK_LINE, TONE_PLAIN,
                 "The %s build %s%s. Its largest error is %s ULP, and that of precise is %s.",
                 variant, merit, explanation->has_limits ? "" : " and no loss of accuracy",
                 error_in_words(explanation->max_ulp).text,
                 error_in_words(explanation->precise_max_ulp).text);
}

void explain_page(Page *page, const Document *document) {
    const Explanation *explanation = document->explanation;
    const Result *accused = &explanation->accused;
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s (%s), compiled by %s", accused->subject,
             type_name(accused->type), accused->compiler);
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s: %s", ranges_in_words(accused),
             coverage_in_words(accused));
    add_environment(page, explanation->environment);
    add_reference(page, accused->reference);
    if (accused->caveat)
        page_add(page, BLOCK_LINE, TONE_WARNING, "A GPU's bits may differ: %s", accused->caveat);
    (explanation->fault ? add_fault : add_no_fault)(page, explanation);
    if (explanation->diagnosis) {
        add_causes(page, explanation);
        add_remedies(page, explanation);
    }
}
