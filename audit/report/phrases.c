#include "report/phrases.h"

#include "core/integer_judge.h"

const char *counted(uint64_t count, const char *noun) {
    return text_format("%s %s%s", number_grouped(count).text, noun, count == 1 ? "" : "s");
}

NumberText value_in_decimal(Type type, const char *value) {
    return value ? number_decimal(type, value_from_text(type, value)) : (NumberText){"unsettled"};
}

const char *call_in_words(const Result *result, const char **at) {
    const char *name = result->subject;
    bool is_function = !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:")];
    const char **values = NULL;
    FOR_EACH (argument, result->arguments) {
        NumberText value = value_in_decimal(argument->type, ITEM_AT(at, argument_index) ?: "0");
        APPEND(values, is_function ? text_keep(value.text)
                                   : text_format("%s = %s", argument->name, value.text));
    }
    const char *list = text_join(", ", values);
    return is_function ? text_format("%s(%s)", name, list) : list;
}

const char *witness_in_words(const Result *result, const WitnessText *witness) {
    const char *call = call_in_words(result, witness->at);
    NumberText got = value_in_decimal(result->type, witness->got);
    NumberText want = value_in_decimal(result->type, witness->want);
    // Of two builds' numbers, either may be the right one.
    if (reference_is_build(result->reference) && isfinite(g_ascii_strtod(got.text, NULL)))
        return text_format("%s gives %s, where %s gives %s", call, got.text, reference_name(result),
                           want.text);
    if (g_str_equal(got.text, want.text))
        return text_format("%s gives %s, correctly rounded", call, got.text);
    return text_format("%s gives %s, not %s", call, got.text, want.text);
}

const char *failure_in_words(const Result *result, const BuildFailure *failure) {
    return failure->detail
               ? text_format("%s does not return: %s", call_in_words(result, failure->witness.at),
                             failure->detail)
               : witness_in_words(result, &failure->witness);
}

const char *kind_in_words(Mark kind) {
    static const char *const words[NAMED_KIND_COUNT] = {
        [MARK_SPURIOUS_NAN] = "NaN",
        [MARK_MISSED_NAN] = "a number in place of NaN",
        [MARK_SPURIOUS_INF] = "infinity",
        [MARK_MISSED_INF] = "a number in place of infinity",
        [MARK_SPURIOUS_ZERO] = "zero",
        [MARK_FLUSHED] = "zero in place of a subnormal",
        [MARK_WRONG_SIGN] = "the wrong sign",
        [MARK_ZERO_SIGN] = "a zero of the wrong sign",
        [KIND_INTEGER_CHANGE] = "another integer"};
    return words[kind];
}

const char *kinds_in_words(Finding **findings) {
    const char **kinds = NULL;
    FOR_EACH (finding, findings)
        APPEND(kinds, kind_name(finding->kind));
    return text_join(", ", kinds);
}

NumberText error_in_words(double error) {
    return isnan(error) ? (NumberText){"-"}
                        : number_rounded(error, error > 0 && error < 0.1 ? 3 : 4);
}

NumberText maximum_in_words(const Result *result, Metric metric) {
    return error_in_words(result_error(result, metric));
}

const char *wrong_in_words(uint64_t count) {
    return text_format("%s wrong", number_grouped(count).text);
}

const char *fair_maximum_in_words(const Audit *audit, const Result *result, Metric metric) {
    uint64_t wrong = result_wrong_count(result);
    return (!result->max[metric] && wrong > 0) || maximum_is_flattering(audit, result, metric)
               ? wrong_in_words(wrong)
               : text_keep(maximum_in_words(result, metric).text);
}

Rate rate_of(const Result *result, TimingMode mode) {
    const Throughput *timed = result->throughput;
    return !timed ? (Rate){NAN, NAN} : mode == TIMING_COMPUTE ? timed->compute : timed->memory;
}

NumberText rate_in_words(double per_second) {
    NumberText words = {"-"};
    int thousands = per_second >= 999.5e9 ? 4 : per_second >= 999.5e6 ? 3 : 2;
    if (!isnan(per_second))
        g_snprintf(words.text, sizeof words.text, "%.3g %c/s", per_second / pow(1000, thousands),
                   "MGT"[thousands - 2]);
    return words;
}

const char *result_rate_in_words(const Result *result, TimingMode mode) {
    return text_format("%s%s", throughput_is_estimated(result->throughput) ? "~" : "",
                       rate_in_words(rate_of(result, mode).per_second).text);
}

NumberText speedup_in_words(const Result *result, TimingMode mode) {
    NumberText words = {""};
    const Speedups *both = result->throughput ? result->throughput->speedup : NULL;
    if (!both)
        return words;
    Speedup speedup = mode == TIMING_COMPUTE ? both->compute : both->memory;
    if (!isnan(speedup.ratio))
        g_snprintf(words.text, sizeof words.text,
                   throughput_is_estimated(result->throughput) ? "~%.1fx" : "%.2fx", speedup.ratio);
    return speedup.within_noise ? (NumberText){"within noise"} : words;
}

bool range_is_span(const char *range) {
    return strchr(range, ':') || g_str_equal(range, "all");
}

const char *ranges_in_words(const Result *result) {
    const char **ranges = NULL;
    FOR_EACH (argument, result->arguments) {
        const char *range = argument->range ?: "";
        const char *origin = argument->is_default == ANSWER_YES ? " (no --range given)" : "";
        APPEND(ranges, g_str_equal(range, "all")
                           ? text_format("any %s%s", argument->name, origin)
                           : text_format("%s %s %s%s", argument->name,
                                         range_is_span(range) ? "in" : "=", range, origin));
    }
    return text_join(", ", ranges);
}

NumberText domain_size_in_words(const Result *result) {
    double size = g_ascii_strtod(result->domain_size, NULL);
    return size >= 0 && size < 1e13 ? number_grouped((uint64_t)size) : number_rounded(size, 2);
}

const char *share_in_words(const Result *result) {
    NumberText inputs = number_grouped(result->inputs);
    NumberText all = domain_size_in_words(result);
    if (result->exhaustive)
        return result->inputs == 1 ? "the one input" : text_format("all %s inputs", inputs.text);
    if (result->shard || !result->sample)
        return text_format("%s%s of %s inputs", result->shard ? "this shard's " : "", inputs.text,
                           all.text);
    double left = g_ascii_strtod(result->domain_size, NULL) - (double)result->inputs;
    if (left > 0 && left < (double)result->inputs / 100 &&
        result->sample->may_repeat != ANSWER_YES && !result->search)
        return text_format("all but %s of the %s inputs", number_grouped((uint64_t)left).text,
                           all.text);
    return text_format("%s sampled inputs of %s", inputs.text, all.text);
}

const char *coverage_in_words(const Result *result) {
    if (result->inputs_file)
        return text_format("%s%s of %s%s, and no other input", result->exhaustive ? "all " : "",
                           counted(result->inputs, "row"), result->exhaustive ? "" : "a shard of ",
                           result->inputs_file);
    if (result->exhaustive || !result->sample)
        return share_in_words(result);
    return text_format("%s (seed %s)%s; the others may be worse", share_in_words(result),
                       result->sample->seed ?: "",
                       result->search ? text_format(", %s of them in a search for the worst",
                                                    number_grouped(result->search->inputs).text)
                                      : "");
}

bool has_measured_bound(const Result *result) {
    return result->documented && text_equal(result->documented->source, "measured");
}

const char *bound_title(const Result *result) {
    return has_measured_bound(result) ? "mathaudit's measured bound" : "NVIDIA's bound";
}

const char *documented_in_words(const Result *result) {
    static const char *const kept[] = {
        [ANSWER_UNKNOWN] = "unsettled", [ANSWER_NO] = "BROKEN", [ANSWER_YES] = "kept"};
    const DocumentedBound *bound = result->documented;
    return !bound ? "none" : bound->applies ? kept[bound->kept] : "none in this range";
}

const char *verdict_in_words(GateVerdict verdict) {
    static const char *const words[VERDICT_UNCHECKED + 1] = {[VERDICT_PASS] = "PASS",
                                                             [VERDICT_FAIL] = "FAIL",
                                                             [VERDICT_ERROR] = "ERROR",
                                                             [VERDICT_UNMEASURED] = "NOT MEASURED",
                                                             [VERDICT_PARTIAL] = "PARTIAL"};
    return words[verdict] ?: "NOT CHECKED";
}

Tone verdict_tone(GateVerdict verdict) {
    bool is_bad = verdict == VERDICT_FAIL || verdict == VERDICT_ERROR;
    return verdict == VERDICT_PASS ? TONE_GOOD : is_bad ? TONE_BAD : TONE_WARNING;
}

static void add_reference(Page *page, const char *reference) {
    if (text_equal(reference, "user"))
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Judged against your own reference in double");
    else if (reference_is_build(reference))
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "Judged against the %s build%s, not the exact value: what is wrong in that build "
                 "too goes unseen. Where builds differ, --reference tells which is right",
                 reference, text_equal(reference, "no-fma") ? " (--fmad=false)" : "");
}

void add_result_reference(Page *page, const Result *result) {
    if (result->truth)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Judged against the exact value of %s%s",
                 result->truth,
                 type_is_float(result->type) || type_is_fp8(result->type)
                     ? ""
                     : ", truncated as by a cast (rint would round it)");
    else if (result->earlier)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Judged against the precise build of %s",
                 result->earlier);
    else
        add_reference(page, result->reference);
}

void add_environment(Page *page, const Environment *environment) {
    const char *target = environment->target;
    bool retargeted = target && !text_equal(environment->arch, target);
    page_add(page, BLOCK_LINE, TONE_FAINT, "Ran on %s%s (%s%s%s), with CUDA %s.",
             text_equal(environment->backend, "emu") ? "the CPU, in a " : "",
             environment->device ?: "", environment->arch, retargeted ? ", code for " : "",
             retargeted ? target : "", environment->cuda ?: "");
    FOR_EACH (note, environment->notes)
        page_add(page, BLOCK_LINE, TONE_WARNING, "Note: %s", note);
}

// docs/sfu-model.md has the evidence.
void add_other_gpus(Page *page, const Environment *environment) {
    static const char *const alike[] = {"sm_86", "sm_89", "sm_90", "sm_120", NULL};
    if (g_strv_contains(alike, environment->arch)) {
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Other GPUs: sm_86, sm_89, sm_90 and reportedly sm_120 share their approximate "
                 "instructions.");
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "The rest are unchecked, and each target may fuse other multiplies and adds.");
        return;
    }
    page_add(page, BLOCK_LINE, TONE_FAINT,
             "Other GPUs may give other bits. 'mathaudit doctor' compares this one with sm_90.");
}

void add_replay(Page *page, Tone tone, const Result *result, const WitnessText *witness,
                const char *remark) {
    page_add(page, BLOCK_COMMAND, tone, "%s   # %s%s", witness->replay,
             witness_in_words(result, witness), remark);
}
