// The page of `explain`: the fault, its causes among the flags, and the remedies that were tried.
#include "core/number.h"
#include "report/phrases.h"
#include "report/report.h"

enum { MOST_REMEDIES_SHOWN = 3 };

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
                 g_str_equal(fault->kind, "limit") ? "breaks the" : "has results of the kind",
                 fault->kind, counted(fault->count.value, "input"), fault->where ?: "");
    if (fault->limit)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "You gave no limit, so a remedy has to %smeet %s.",
                 fault->detail ? "return, and to " : "", fault->limit);
    if (list_length(fault->also))
        page_add(page, BLOCK_DETAIL, TONE_PLAIN,
                 "It has other kinds of wrong result too (%s); --deny KIND explains one.",
                 text_join(", ", fault->also));
}

static void add_causes(Page *page, const Explanation *explanation) {
    const Diagnosis *diagnosis = explanation->diagnosis;
    size_t count = list_length(explanation->causes);
    FOR_EACH (cause, explanation->causes)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Cause (%s): %s.", cause,
                 meaning_of(cause, explanation->accused.flags));
    if (count == 0)
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "The cause is unknown: the builds that might cure it could not be judged.");
    else if (diagnosis->relation)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "%s",
                 g_str_equal(diagnosis->relation, "together")
                     ? "It takes them together, so turning off any one is a cure."
                     : "None is a cure alone: it takes turning them off together.");
    if (diagnosis->dropping_the_flag_helps == ANSWER_NO)
        page_add(page, BLOCK_LINE, TONE_BAD,
                 "Removing --use_fast_math will not help: the precise build fails too.");
}

static void add_parts(Page *page, const Diagnosis *diagnosis) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Each part of the flag");
    Table table = TABLE("llll", "part", "with only this on", "with only this off", "");
    FOR_EACH (part, diagnosis->parts)
        TABLE_ADD(&table, part->name, trial_names[part->on_alone], trial_names[part->off_alone],
                  part->changes_code ? "" : "nothing here for it to change");
    page_add_table(page, &table);
}

static const char *speed_in_words(const Remedy *remedy, const char *speed_source) {
    if (!isnan(remedy->throughput))
        return text_format("%.2fx the speed of precise (%s)", remedy->speedup,
                           rate_in_words(remedy->throughput).text);
    return isnan(remedy->speedup)
               ? "speed unknown"
               : text_format("%.1fx the speed of precise (%s)", remedy->speedup, speed_source);
}

static const char *figures_in_words(const Remedy *remedy, const char *speed_source) {
    const char *line = speed_in_words(remedy, speed_source);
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
    if (remedy->patch)
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s",
                 text_take(g_strchomp(g_strdup(remedy->patch))));
    else if (remedy->expr && !g_str_equal(remedy->expr, explanation->accused.subject))
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", remedy->expr);
    if (*remedy->flags)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "built with %s", remedy->flags);
    if (page->shows_details)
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
        page_add(page, BLOCK_LINE, TONE_FAINT, "Speeds are compute-bound, and %s%s.",
                 measured ? "timed on the GPU" : "estimated",
                 isnan(diagnosis->speedup) ? "" : gain);
    else
        page_add(page, BLOCK_ITEM, TONE_BAD,
                 "None of the %s builds tried passes. Change the formula, its type, or the limits.",
                 number_grouped(explanation->builds_tried).text);
    FOR_EACH (remedy, explanation->remedies) {
        if (remedy_index >= MOST_REMEDIES_SHOWN && !page->shows_details)
            break;
        page_add(page, BLOCK_ITEM, TONE_GOOD, "%zu. %s", remedy_index + 1, remedy->description);
        add_remedy(page, explanation, remedy);
    }
    if (FIND(remedy, explanation->remedies, remedy->include))
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Copy the header from include/ of an installation, or kernels/include/ of a "
                 "checkout.");
    if (has_any && !page->shows_details)
        return;
    if (list_length(diagnosis->rejected))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Tried in vain");
    FOR_EACH (remedy, diagnosis->rejected)
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s: %s", remedy->description,
                 remedy->breach ? failure_in_words(&explanation->accused, remedy->breach)
                                : "could not be judged");
}

static void add_no_fault(Page *page, const Explanation *explanation) {
    const char *merit = explanation->has_limits ? "meets the limits"
                        : isnan(explanation->max_ulp)
                            ? "gives no wrong result"
                            : "gives no wrong result and loses no accuracy";
    page_add(page, BLOCK_ANSWER, TONE_GOOD, "Nothing to explain: the %s build %s%s.",
             explanation->accused.variant, merit,
             explanation->accused.exhaustive ? "" : ", at the inputs sampled");
    if (!isnan(explanation->max_ulp))
        page_add(page, BLOCK_LINE, TONE_PLAIN,
                 "Its largest error is %s ULP, and that of precise is %s.",
                 error_in_words(explanation->max_ulp).text,
                 error_in_words(explanation->precise_max_ulp).text);
}

static void add_answer(Page *page, const Explanation *explanation) {
    const Result *accused = &explanation->accused;
    page_add(page, BLOCK_ANSWER, TONE_BAD, "%s: in the %s build, %s.",
             explanation->has_limits ? "Over the limit"
             : g_str_equal(explanation->fault->kind, "growth") ||
                     g_str_equal(explanation->fault->kind, "loss")
                 ? "Inaccurate"
                 : "Not safe",
             accused->variant, failure_in_words(accused, explanation->fault));
    if (!explanation->diagnosis)
        return;
    add_causes(page, explanation);
    const Remedy *remedy = ITEM_AT(explanation->remedies, 0);
    if (!remedy) {
        page_add(page, BLOCK_LINE, TONE_PLAIN, "No remedy was found.");
        return;
    }
    page_add(page, BLOCK_LINE, TONE_PLAIN, "The fastest remedy that passed: %s; %s.",
             remedy->description, speed_in_words(remedy, explanation->diagnosis->speed_source));
    page_add(page, BLOCK_LINE, TONE_PLAIN, "Next, make that change. This checks it:");
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", remedy->command);
}

void explain_page(Page *page, const Document *document) {
    const Explanation *explanation = document->explanation;
    const Result *accused = &explanation->accused;
    (explanation->fault ? add_answer : add_no_fault)(page, explanation);
    if (accused->caveat)
        page_add(page, BLOCK_LINE, TONE_WARNING, "A GPU's bits may differ: %s", accused->caveat);
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s (%s): %s", accused->subject,
             type_name(accused->type), ranges_in_words(accused));
    add_result_reference(page, accused);
    if (explanation->fault)
        add_fault(page, explanation);
    if (explanation->diagnosis && page->shows_details)
        add_parts(page, explanation->diagnosis);
    if (explanation->diagnosis)
        add_remedies(page, explanation);
    page_add(page, BLOCK_LINE, TONE_FAINT, "Tried %s. Compiled by %s.", coverage_in_words(accused),
             accused->compiler);
    add_environment(page, explanation->environment);
    if (explanation->diagnosis && !page->shows_details)
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "--details shows every remedy, those that failed, and each part of the flag.");
}
