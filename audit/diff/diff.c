// Pairs each new result with the old one of the same subject and build, and says of each pair
// whether it is the same, changed, regressed, or cannot be compared.
#include "diff/diff.h"

#include "core/number.h"
#include "saved/saved.h"

// `result` is NULL for a gate that has none.
static ResultComparison *comparison_new(const char *gate, const Result *result, ComparedState state,
                                        const char *reason) {
    static const char *const without_caveat[] = {"caveat", NULL};
    if (!result)
        return RECORD(ResultComparison, gate, .state = state, .reason = reason,
                      .absent = without_caveat);
    return RECORD(ResultComparison, gate, result->subject, result->label, type_name(result->type),
                  result->arguments, result->variant, result->compiler, state, reason,
                  .absent = state == COMPARED_MISSING ? without_caveat : NULL);
}

// A range that is given and the same range by default are the same inputs only if swept whole.
static bool same_ranges(const Result *old, const Result *new) {
    FOR_EACH (argument, new->arguments) {
        const Argument *other = ITEM_AT(old->arguments, argument_index);
        if (!other || !text_equal(argument->range, other->range) || argument->type != other->type ||
            (!new->exhaustive && argument->is_default != other->is_default))
            return false;
    }
    return list_length(old->arguments) == list_length(new->arguments);
}

static const char *why_incomparable(const Result *old, const Result *new) {
    if (old->type != new->type || !same_ranges(old, new) ||
        !text_equal(old->domain_size, new->domain_size))
        return "the inputs differ: the ranges or the types are not the same";
    if (old->inputs != new->inputs || old->exhaustive != new->exhaustive ||
        !fields_equal(SCHEMA_OF(InputSample)(), old->sample, new->sample))
        return "the inputs differ: use --exhaustive, or the same --samples and --seed";
    if (old->shard && new->shard
            ? old->shard->index != new->shard->index || old->shard->count != new->shard->count
            : old->shard != new->shard)
        return "the inputs differ: they are not the same shard";
    if (!text_equal(old->reference, new->reference) || !text_equal(old->truth, new->truth) ||
        !old->earlier != !new->earlier)
        return "the results were judged against different references";
    return NULL;
}

// The most inputs that fail in any way that ptxas may compile the build.
static uint64_t most_failing(const GateResult *gate, bool of_assertion) {
    if (!gate)
        return 0;
    const Breach *breach = of_assertion ? gate->refuted : gate->broken;
    uint64_t most = breach ? breach->count : 0;
    FOR_EACH (reading, gate->readings)
        most = MAX(most, (of_assertion ? reading->refuted : reading->broken).value);
    return most;
}

// Why there may be a regression that no change shows, or NULL.
static const char *why_unknown(const Result *old, const Result *new) {
    bool has_same_bits = text_equal(old->digest, new->digest);
    uint64_t nans = new->yardstick_nan.value;
    if (!new->reference && !has_same_bits)
        return "the bits changed, and nothing judged them";
    if (nans > 0 && nans == new->inputs)
        return "nothing was judged: the build that it is compared with is NaN at every input";
    if (nans > 0 && !old->yardstick_nan.is_known && !has_same_bits)
        return "the bits changed, and the old result did not count the NaNs that every build gives";
    if (new->unsettled.value > (has_same_bits ? old->unsettled.value : 0))
        return "inputs whose exact value stayed unsettled may hide a regression";
    if (result_breaks_limit(new) && new->gate->readings &&
        (most_failing(new->gate, false) > most_failing(old->gate, false) ||
         most_failing(new->gate, true) > most_failing(old->gate, true)))
        return "more inputs may fail, by a choice of ptxas: a GPU settles it (--backend gpu)";
    return result_is_unmeasured(new) && !result_is_unmeasured(old) ? new->gate->reason : NULL;
}

static ResultComparison *compare_pair(const char *gate, const Result *old, const Result *new) {
    ResultComparison *compared =
        comparison_new(gate, new, COMPARED_INCOMPARABLE, why_incomparable(old, new));
    if (compared->reason)
        return compared;
    const char *remark = list_changes(&compared->changes, old, new);
    const char *doubt = why_unknown(old, new);
    compared->reason = doubt ? doubt : remark;
    compared->state = FIND(change, compared->changes, change->regression) ? COMPARED_REGRESSED
                      : doubt                                             ? COMPARED_INCOMPARABLE
                      : compared->changes                                 ? COMPARED_CHANGED
                                                                          : COMPARED_SAME;
    return compared;
}

// Results that a project's builds gave are matched by the builds' names. One that is alone in its
// audit, as is any without a label, stood for all builds, whatever their flags were then.
static bool are_comparable(const Result *old, const Result *new, bool any_subject) {
    return (any_subject || (text_equal(old->subject, new->subject) && old->type == new->type)) &&
           text_equal(old->variant, new->variant) &&
           (!old->label ||
            (new->builds &&FIND(build, old->builds, g_strv_contains(new->builds, build))));
}

static bool has_one_name(Result **results) {
    return !FIND(result, results,
                 !text_equal(result->subject, results[0]->subject) ||
                     result->type != results[0]->type);
}

static ResultComparison *newcomer(const char *gate, const Result *result) {
    if (result_breaks_limit(result))
        return comparison_new(gate, result, COMPARED_REGRESSED, "it is new, and breaks a limit");
    if (result_is_unmeasured(result))
        return comparison_new(gate, result, COMPARED_INCOMPARABLE,
                              "it is new, and a limit was not measured");
    return comparison_new(gate, result, COMPARED_ADDED, "only the new result has it");
}

// Either document may be NULL. Under a gate's name, an edited expression is still the same subject.
static void compare_documents(ResultComparison ***comparisons, const char *gate,
                              const Document *old, const Document *new) {
    compare_runs(comparisons, gate, old ? old->run : NULL, new ? new->run : NULL);
    Result **olds = document_results(old);
    Result **news = document_results(new);
    bool any_subject = gate && has_one_name(olds) && has_one_name(news);
    FOR_EACH (result, news) {
        ResultComparison **found = NULL;
        // Which compilers run by default depends on the machine, so one may stand in for the other.
        FOR_EACH (before, olds)
            if (are_comparable(before, result, any_subject) &&
                (text_equal(before->compiler, result->compiler) ||
                 !audit_find(old->audit, before, before->variant, result->compiler)))
                APPEND(found, compare_pair(gate, before, result));
        if (!found)
            APPEND(found, newcomer(gate, result));
        FOR_EACH (comparison, found)
            APPEND(*comparisons, comparison)->caveat = audit_caveats_line(new->audit, result);
    }
    FOR_EACH (before, olds)
        if (!FIND(result, news, are_comparable(before, result, any_subject)))
            APPEND(*comparisons,
                   comparison_new(gate, before, COMPARED_MISSING, "only the old result has it"));
}

void compare_gates(ResultComparison ***comparisons, const CheckedGate *old,
                   const CheckedGate *new) {
    const char *name = (new ? new : old)->name;
    const Document *result = new ? new->result : NULL;
    size_t count = list_length(*comparisons);
    if (!old && new->expect_failure && status_of_verdict(new->verdict) == STATUS_OK)
        APPEND(*comparisons,
               comparison_new(name, NULL, COMPARED_ADDED, "only the new result has it"));
    else
        compare_documents(comparisons, name, old ? old->result : NULL, result);
    // A failure that no result accounts for, such as an invalid texture descriptor.
    if (new &&new->verdict == VERDICT_FAIL && !list_length(document_results(result)) &&
        !(result && result->run))
        APPEND(*comparisons,
               comparison_new(name, NULL, COMPARED_REGRESSED, "it fails, and has no results"));
    else if (list_length(*comparisons) == count)
        APPEND(*comparisons,
               comparison_new(name, NULL, COMPARED_INCOMPARABLE, "it has no results to compare"));
}

Status comparisons_status(ResultComparison **comparisons) {
    if (FIND(one, comparisons, one->state == COMPARED_REGRESSED))
        return STATUS_LIMIT_BROKEN;
    bool is_complete =
        FIND(one, comparisons, one->state != COMPARED_ADDED) &&
        !FIND(other, comparisons,
              other->state == COMPARED_MISSING || other->state == COMPARED_INCOMPARABLE);
    return is_complete ? STATUS_OK : STATUS_NOT_MEASURED;
}

static bool check_kinds(const Document *old, const Document *new, GError **error) {
    if (old->kind != new->kind)
        return fail_input(error,
                          "one is a result of '%s' and the other of '%s': give two of a kind",
                          document_kind_names[old->kind], document_kind_names[new->kind]);
    return new->check || new->run || document_results(new) ||
           fail_input(error,
                      "results of '%s' cannot be compared: give audits, or results of run or check",
                      document_kind_names[new->kind]);
}

Document *diff_documents(const Document *old, const Document *new, GError **error) {
    if (!check_kinds(old, new, error))
        return NULL;
    Diff *diff = RECORD(Diff, .old = old->audit ? old->audit->environment : NULL,
                        .new = new->audit ? new->audit->environment : NULL);
    compare_documents(&diff->comparisons, NULL, old, new);
    if (new->check) {
        FOR_EACH (gate, new->check->gates)
            compare_gates(&diff->comparisons, check_find_gate(old->check, gate->name), gate);
        FOR_EACH (gate, old->check->gates)
            if (!check_find_gate(new->check, gate->name))
                compare_gates(&diff->comparisons, gate, NULL);
    }
    return RECORD(Document, DOCUMENT_DIFF, verdict_of_status(comparisons_status(diff->comparisons)),
                  .diff = diff);
}
