// The answer of `mathaudit run`: is the flag safe, what does it gain, and which lines are at fault.
#include "report/run_page.h"

#include "core/number.h"

enum {
    NAME_WIDTH = 44,
    MOST_KERNELS = 6,
    MOST_GUILTY = 4,
    MOST_UNREACHED = 3,
};

static const char *count_of(uint64_t count, const char *one, const char *several) {
    return text_format("%s %s", number_grouped(count).text, count == 1 ? one : several);
}

static const char *figure_of(double figure) {
    return isnan(figure) ? "-" : text_keep(number_rounded(figure, 2).text);
}

static const char *decimal_of(const char *hex) {
    uint64_t bits = 0;
    return number_parse(hex, TYPE_F32, &bits, NULL) ? text_keep(number_decimal(TYPE_F32, bits).text)
                                                    : hex;
}

// Without its parameters, and if it is still long, without its template arguments and namespaces.
static const char *short_name(const char *name) {
    g_autoptr(GString) text = g_string_new(name + (g_str_has_prefix(name, "void ") ? 5 : 0));
    g_string_replace(text, "(anonymous namespace)::", "", 0);
    size_t end = 0;
    for (int depth = 0; text->str[end] && (depth || text->str[end] != '('); end++)
        depth += (text->str[end] == '<') - (text->str[end] == '>');
    if (end <= NAME_WIDTH)
        return text_format("%.*s", (int)end, text->str);
    bool is_template = strchr(text->str, '<') && strcspn(text->str, "<") < end;
    g_string_truncate(text, MIN(end, strcspn(text->str, "<")));
    const char *last = g_strrstr(text->str, "::");
    return text_format("%s%s", last ? last + 2 : text->str, is_template ? "<...>" : "");
}

Tone run_tone(RunVerdict verdict) {
    return verdict == RUN_NOT_COMPARED ? TONE_PLAIN
           : verdict >= RUN_DIFFERS    ? TONE_BAD
           : verdict >= RUN_NOISY      ? TONE_WARNING
                                       : TONE_GOOD;
}

const char *run_comparison_in_words(const RunComparison *comparison) {
    RunVerdict verdict = comparison->verdict;
    if (verdict == RUN_SAME)
        return "gives the same bits";
    if (verdict == RUN_NOISY)
        return comparison->noise > 0 ? text_format("differs from itself by %s even under precise",
                                                   figure_of(comparison->noise))
                                     : "differs from itself even under precise";
    if (verdict == RUN_UNKNOWN)
        return text_format("could not be compared: %s", comparison->reason);
    if (comparison->new_nan)
        return text_format("gives %s", count_of(comparison->new_nan, "new NaN", "new NaNs"));
    if (comparison->new_inf)
        return text_format("gives %s",
                           count_of(comparison->new_inf, "new infinity", "new infinities"));
    if (comparison->reason)
        return text_format("%s: %s", verdict == RUN_BREAKS ? "fails" : "differs",
                           comparison->reason);
    if (comparison->over_limit)
        return text_format("has %s beyond the limit",
                           count_of(comparison->over_limit, "value", "values"));
    if (comparison->integers_changed && verdict == RUN_DIFFERS)
        return text_format("changes %s",
                           count_of(comparison->integers_changed, "integer", "integers"));
    if (comparison->specials_lost)
        return text_format("changes %s", count_of(comparison->specials_lost, "NaN or infinity",
                                                  "NaNs or infinities"));
    return text_format("is off by %s of its largest value", figure_of(comparison->difference));
}

static int by_gravity(const void *left, const void *right) {
    const KernelRow *a = left;
    const KernelRow *b = right;
    int order =
        (int)MAX(b->comparison.verdict, RUN_CLOSE) - (int)MAX(a->comparison.verdict, RUN_CLOSE);
    return order ? order : (b->share > a->share) - (b->share < a->share);
}

static KernelRow **kernels_of(const RunResult *result, const ProgramRow *program) {
    KernelRow **kernels = NULL;
    FOR_EACH (kernel, result->kernels)
        if (text_equal(kernel->variant, program->variant))
            APPEND(kernels, kernel);
    list_sort(kernels, by_gravity);
    return kernels;
}

const char *run_answer(const RunResult *result, const ProgramRow *program) {
    RunVerdict verdict = run_verdict_of(result, program);
    const char *build = text_equal(program->variant, "fast")
                            ? "--use_fast_math"
                            : text_format("the %s build", program->variant);
    if (result->reason && (verdict <= RUN_UNKNOWN || verdict == RUN_NOT_COMPARED))
        return text_format("No answer: %s.", result->reason);
    if (verdict == RUN_NOT_COMPARED)
        return text_format("The program ran once, as %s, and nothing was compared.",
                           program->variant);
    KernelRow **kernels = kernels_of(result, program);
    const KernelRow *worst = FIND(kernel, kernels, kernel->comparison.verdict == verdict);
    const char *what =
        text_format("%s %s", worst ? short_name(worst->name) : "the final result",
                    run_comparison_in_words(worst ? &worst->comparison : &program->comparison));
    if (worst && worst->comparison.reason && verdict == RUN_BREAKS)
        what = text_format("a launch of %s does not finish", short_name(worst->name));
    if (!worst && program->comparison.reason)
        what = program->comparison.reason;
    double difference = program->comparison.difference;
    FOR_EACH (kernel, kernels)
        difference = fmax(difference, kernel->comparison.difference);
    switch (verdict) {
    case RUN_SAME:
        return text_format("Safe on this run: %s changes no bit of any result.", build);
    case RUN_CLOSE:
        if (difference == 0)
            return text_format(
                "Safe on this run: %s changes no number beyond the sign of a zero%s.", build,
                result->limits.tolerance.allows_integer_change ? " or the integers that you allow"
                                                               : "");
        return text_format("Safe on this run: %s moves no result by more than %s of the largest.",
                           build, figure_of(difference));
    case RUN_NOISY:
        return text_format("Cannot tell: %s. %s, or raise --tolerance.", what,
                           worst ? "That comes from the order of its threads, through atomics or a "
                                   "race: make it repeatable"
                                 : "Fix its seed or the order of its atomics");
    case RUN_UNKNOWN:
        return text_format("No answer: %s.", what);
    default:
        return text_format("%s: with %s, %s.",
                           program->is_ill_conditioned && !worst ? "Sensitive to any rounding"
                                                                 : "Not safe",
                           build, what);
    }
}

const char *run_summary(const RunResult *result) {
    const ProgramRow *worst =
        FIND(program, result->programs, run_verdict_of(result, program) == result->verdict);
    if (list_length(result->failures) && result->verdict < RUN_DIFFERS)
        return result->failures[0];
    return run_answer(result, worst ? worst : result->programs[0]);
}

static const char *guilt_in_words(const RunSite *site) {
    static const char *const causes[] = {
        [SITE_FTZ] = "subnormals are flushed to zero (--ftz)",
        [SITE_FMA] = "multiply and add are not fused (--fmad)",
        [SITE_DIV] = "division is approximate (--prec-div)",
        [SITE_SQRT] = "the square root is approximate (--prec-sqrt)",
        [SITE_INTRINSICS] = "the call becomes an intrinsic",
    };
    if (!site->got || !site->operation)
        return text_format("%s%s%s", site->operation ? site->operation : "",
                           site->operation ? ": " : "", causes[site->cause]);
    g_autoptr(GString) operands = g_string_new(NULL);
    FOR_EACH (operand, site->at)
        g_string_append_printf(operands, "%s%s", operand_index ? ", " : "", decimal_of(operand));
    static const char *const infix[][2] = {
        {"div", " / "}, {"mul", " * "}, {"add", " + "}, {"sub", " - "}};
    const char *call = text_format("%s(%s)", site->operation, operands->str);
    for (size_t i = 0; i < G_N_ELEMENTS(infix); i++)
        if (g_str_equal(site->operation, infix[i][0]) &&
            g_string_replace(operands, ", ", infix[i][1], 1))
            call = operands->str;
    return text_format("%s gives %s, not %s: %s", call, decimal_of(site->got),
                       decimal_of(site->want), causes[site->cause]);
}

static void add_gain(Page *page, const ProgramRow *program) {
    double gain = program->comparison.speedup;
    if (isnan(gain))
        return;
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s: its kernels run %s.",
             program->comparison.within_noise ? "No measurable gain"
             : gain >= WORTHWHILE_GAIN        ? "Gain"
             : gain * WORTHWHILE_GAIN > 1     ? "Little or no gain"
                                              : "Loss",
             run_speed_in_words(&program->comparison));
    if (page->shows_details && !isnan(program->speedup_at_this_size))
        page_add(page, BLOCK_LINE, TONE_PLAIN,
                 "At this input's size, with the overhead of its launches: %.2f times.",
                 program->speedup_at_this_size);
}

static const char *gain_cell(const Page *page, const RunComparison *comparison) {
    if (isnan(comparison->speedup))
        return "-";
    if (comparison->within_noise && !page->shows_details)
        return "within noise";
    double spread = page->shows_details ? comparison->speedup_spread : NAN;
    return text_format("%.2fx%s%s", comparison->speedup,
                       isnan(spread) ? "" : text_format(" +/-%.1f%%", 100 * spread),
                       comparison->within_noise ? ", within noise" : "");
}

static void add_row(Page *page, Table *table, const char *name, const char *launches, double share,
                    const RunComparison *comparison) {
    table_add(table, "%s", name);
    table_add(table, "%s", launches);
    table_add(table, "%s", isnan(share) ? "" : text_format("%.0f%%", 100 * share));
    table_add(table, "%s", gain_cell(page, comparison));
    table_add(table, "%s", figure_of(comparison->difference));
    if (page->shows_details)
        table_add(table, "%s", figure_of(comparison->noise));
    const char *counts = comparison->new_nan   ? count_of(comparison->new_nan, "NaN", "NaNs")
                         : comparison->new_inf ? count_of(comparison->new_inf, "inf", "infs")
                         : comparison->over_limit
                             ? count_of(comparison->over_limit, "value", "values")
                         : comparison->integers_changed
                             ? count_of(comparison->integers_changed, "integer", "integers")
                             : NULL;
    table_add(table, "%s%s", run_verdict_name(comparison->verdict),
              counts && comparison->verdict >= RUN_DIFFERS ? text_format(": %s", counts) : "");
}

static void add_kernels(Page *page, KernelRow **kernels, const ProgramRow *program) {
    Table table = table_new(page->shows_details ? "lrrrrrl" : "lrrrrl");
    const char *heads[] = {"kernel", "launches compared", "time", "gain", "difference", "noise",
                           "verdict"};
    for (size_t h = 0; h < G_N_ELEMENTS(heads); h++)
        if (page->shows_details || !g_str_equal(heads[h], "noise"))
            table_add(&table, "%s", heads[h]);
    size_t shown = page->shows_details ? list_length(kernels) : MOST_KERNELS;
    FOR_EACH (kernel, kernels)
        if (kernel_index < shown)
            add_row(page, &table, page->shows_details ? kernel->name : short_name(kernel->name),
                    text_format("%s of %s", number_grouped(kernel->compared).text,
                                number_grouped(kernel->launches).text),
                    kernel->share, &kernel->comparison);
    add_row(page, &table, WHOLE_PROGRAM, "end to end", NAN, &program->comparison);
    page_add_table(page, &table);
    if (list_length(kernels) > shown)
        page_add(page, BLOCK_LINE, TONE_FAINT, "--details lists %s, none worse than %s.",
                 count_of(list_length(kernels) - shown, "more kernel", "more kernels"),
                 run_verdict_name(MAX(kernels[shown]->comparison.verdict, RUN_CLOSE)));
}

void add_guilty_line(Page *page, const RunSite *site) {
    page_add(page, BLOCK_ITEM, TONE_BAD, "%s:%d: %s", site->file, site->line, guilt_in_words(site));
    if (site->source)
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "%s", site->source);
    if (site->command)
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", site->command);
}

static void gather_guilty(RunSite ***guilty, RunSite **blame) {
    FOR_EACH (site, blame)
        if (!FIND(known, *guilty, run_sites_equal(known, site)))
            APPEND(*guilty, site);
}

static void add_guilty(Page *page, KernelRow **kernels, const ProgramRow *program) {
    RunSite **guilty = NULL;
    FOR_EACH (kernel, kernels)
        gather_guilty(&guilty, kernel->comparison.blame);
    gather_guilty(&guilty, program->comparison.blame);
    FOR_EACH (site, guilty) {
        if (site_index == MOST_GUILTY && !page->shows_details) {
            page_add(page, BLOCK_LINE, TONE_FAINT, "--details lists %s.",
                     count_of(list_length(guilty) - MOST_GUILTY, "more line", "more lines"));
            break;
        }
        add_guilty_line(page, site);
    }
}

// Those that the answer has not given.
static void add_reasons(Page *page, KernelRow **kernels, const ProgramRow *program,
                        const char *answer) {
    FOR_EACH (kernel, kernels) {
        const char *reason = kernel->comparison.reason;
        if (reason && !strstr(answer, reason))
            page_add(page, BLOCK_LINE, TONE_WARNING, "%s: %s.", short_name(kernel->name), reason);
        if (page->shows_details && kernel->comparison.verdict >= RUN_DIFFERS &&
            kernel->first_launch)
            page_add(page, BLOCK_LINE, TONE_PLAIN, "%s first %s in launch %s.",
                     short_name(kernel->name), run_verdict_name(kernel->comparison.verdict),
                     number_grouped(kernel->first_launch).text);
    }
    const char *reason = program->comparison.reason;
    if (reason && !strstr(answer, reason) &&
        !FIND(kernel, kernels,
              kernel->comparison.reason && strstr(reason, kernel->comparison.reason)))
        page_add(page, BLOCK_LINE, TONE_WARNING, "End to end: %s.", reason);
    if (program->is_ill_conditioned)
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "The program is ill-conditioned or chaotic: --fmad=false alone moves its result "
                 "by %s.",
                 figure_of(program->no_fma_difference));
}

// The calls that become intrinsics are those that `scan` warns of. Divisions and roots are its
// notes.
static void add_unreached(Page *page, const ProgramRow *program) {
    g_autoptr(GString) list = g_string_new(NULL);
    size_t count = 0;
    FOR_EACH (site, program->unreached)
        if (page->shows_details || (site->cause == SITE_INTRINSICS && ++count <= MOST_UNREACHED))
            g_string_append_printf(list, "%s%s at %s:%d", list->len ? ", " : "", site->operation,
                                   site->file, site->line);
    if (count > MOST_UNREACHED)
        g_string_append_printf(list, " and %zu more", count - MOST_UNREACHED);
    if (list->len)
        page_add(page, BLOCK_LINE, TONE_WARNING, "Risky, but never ran: %s.", list->str);
}

static void add_variant(Page *page, const RunResult *result, const ProgramRow *program) {
    KernelRow **kernels = kernels_of(result, program);
    const char *answer = run_answer(result, program);
    RunVerdict verdict = run_verdict_of(result, program);
    // An HTML page opens with the one answer already.
    if (page->style != &html_style || list_length(result->programs) > 2 || page->folds)
        page_add(page, BLOCK_HEADING,
                 run_tone(result->reason ? MAX(verdict, RUN_UNKNOWN) : verdict), "%s", answer);
    add_gain(page, program);
    if (FIND(kernel, kernels, kernel->compared || !result->reason))
        add_kernels(page, kernels, program);
    add_guilty(page, kernels, program);
    add_reasons(page, kernels, program, answer);
    add_unreached(page, program);
}

static void add_runs(Page *page, const RunResult *result) {
    Table table =
        TABLE("lrrll", "variant", "exit", "seconds in kernels", "output", "copies from the device");
    FOR_EACH (program, result->programs)
        TABLE_ADD(&table, program->variant,
                  program->exit.is_known ? number_grouped(program->exit.value).text : "-",
                  figure_of(program->kernel_seconds),
                  text_format("%.16s", program->stdout_sha256 ?: "-"),
                  text_format("%.16s", program->copies_sha256 ?: "-"));
    page_add_table(page, &table);
}

void run_page(Page *page, const Document *document) {
    const RunResult *result = document->run;
    bool compares = list_length(result->programs) > 1;
    FOR_EACH (program, result->programs)
        if (program_index > 0 || !compares)
            add_variant(page, result, program);
    if (page->shows_details || !compares)
        add_runs(page, result);
    FOR_EACH (note, result->environment->notes)
        page_add(page, BLOCK_LINE, TONE_WARNING, "Note: %s.", note);
    // They run to several lines each.
    if (page->shows_details || page->style != &text_style) {
        FOR_EACH (caveat, result->caveats)
            page_add(page, BLOCK_LINE, TONE_WARNING, "A GPU's bits may differ: %s", caveat);
    } else if (list_length(result->caveats)) {
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "A GPU's bits may differ from these: --details gives %s.",
                 count_of(list_length(result->caveats), "reason", "reasons"));
    }
    FOR_EACH (failure, result->failures)
        page_add(page, BLOCK_LINE, TONE_BAD, "FAILED: %s.", failure);
    if (run_limits_are_set(&result->limits) && !list_length(result->failures))
        page_add(page, BLOCK_LINE, run_gap(result) ? TONE_WARNING : TONE_GOOD, "%s",
                 run_gap(result) ? "NOT MEASURED: the limits could not be checked."
                                 : "PASSED: every limit holds on this run.");
    page_add(page, BLOCK_LINE, TONE_FAINT, "%s ran on %s, with CUDA %s.", result->subject,
             text_equal(result->environment->backend, "emu") ? "an emulated Hopper GPU"
                                                             : result->environment->device,
             result->environment->cuda);
}

static const char *cell_of(double figure) {
    return isnan(figure) ? "" : text_format("%.15g", figure);
}

void run_csv(Page *page, const Document *document) {
    Table table =
        TABLE("llrrlrrrrrrrllllrl", "kernel", "variant", "launches", "compared", "verdict",
              "difference", "noise", "new_nan", "new_inf", "integers_changed", "share", "speedup",
              "speedup_source", "blame", "reason", "caveats", "speedup_spread", "within_noise");
    KernelRow **rows = run_rows(document->run);
    FOR_EACH (row, rows) {
        const RunComparison *found = &row->comparison;
        const char **blame = NULL;
        FOR_EACH (site, found->blame)
            APPEND(blame,
                   text_format("%s:%d %s", site->file, site->line, SITE_CAUSE_NAMES[site->cause]));
        TABLE_ADD(
            &table, row->name, row->variant, row->launches ? cell_of((double)row->launches) : NULL,
            row->launches ? cell_of((double)row->compared) : NULL, run_verdict_name(found->verdict),
            cell_of(found->difference), cell_of(found->noise), cell_of((double)found->new_nan),
            cell_of((double)found->new_inf), cell_of((double)found->integers_changed),
            cell_of(row->share), cell_of(found->speedup), found->speedup_source,
            text_join("; ", blame), found->reason, text_join("; ", document->run->caveats),
            cell_of(found->speedup_spread), found->within_noise ? "true" : "false");
    }
    page_add_table(page, &table);
}
