#include "sweep/assertion.h"

#include "core/integer_judge.h"

enum { THE_RESULT = -1 };

struct Assertion {
    Signature signature;       // of the condition, whose arguments are the names in it
    int source[MAX_ARGUMENTS]; // for each, the subject's argument or THE_RESULT
    Reference *reference;
};

struct AssertionJudge {
    const Sweep *sweep;
    Tally *tallies[MAX_BUILDS];

    // The rows in hand.
    Batch rows;
    const void *oracle_results;
    bool has_estimates; // of the subject's exact value, which only exemptions need
    double exact_values[BLOCK_ROWS];
    double exact_radii[BLOCK_ROWS];
    double values[BLOCK_ROWS];
    double radii[BLOCK_ROWS];
};

static bool bind_names(Assertion *assertion, const Expr *expr, const Subject *subject,
                       GError **error) {
    const char *const *names = subject->argument_names;
    if (g_strv_contains(names, "r"))
        return fail_input(error, "r is the result, so rename the argument r of %s", subject->name);
    bool has_result = false;
    assertion->signature = (Signature){.arity = expr->arity, .result = TYPE_F32};
    for (int n = 0; n < expr->arity; n++) {
        int a = subject->signature.arity - 1;
        while (a > THE_RESULT && !g_str_equal(names[a], expr->names[n]))
            a--;
        g_autofree char *known = g_strjoinv(", ", (char **)names);
        if (a == THE_RESULT && !g_str_equal(expr->names[n], "r"))
            return fail_input(error, "%s is neither the result r nor an argument (%s)",
                              expr->names[n], known);
        has_result |= a == THE_RESULT;
        assertion->source[n] = a;
        assertion->signature.arguments[n] =
            a == THE_RESULT ? subject->signature.result : subject->signature.arguments[a];
    }
    return has_result || fail_input(error, "it says nothing of the result: use r, as in 'r <= 1'");
}

Assertion *assertion_new(const char *text, const Subject *subject, GError **error) {
    Assertion *assertion = RECORD(Assertion, .reference = NULL);
    bool is_wide =
        subject->signature.result == TYPE_F64 || !type_is_float(subject->signature.result);
    Expr *expr = expr_parse(text, is_wide ? TYPE_F64 : TYPE_F32, error);
    if (!expr || !bind_names(assertion, expr, subject, error))
        return null_within(error, "--assert: ");
    assertion->reference = reference_of_expr(expr, &assertion->signature);
    return check_condition_can_fail(expr, assertion->reference, subject->signature.result, error)
               ? assertion
               : NULL;
}

const Program *assertion_program(const Assertion *assertion) {
    return reference_program(assertion->reference);
}

Signature assertion_signature(const Assertion *assertion, Type result) {
    Signature signature = assertion->signature;
    for (int n = 0; n < signature.arity; n++)
        if (assertion->source[n] == THE_RESULT)
            signature.arguments[n] = result;
    return signature;
}

Batch assertion_columns(const Assertion *assertion, const Batch *inputs, void *results) {
    Batch named = {.count = inputs->count};
    for (int n = 0; n < assertion->signature.arity; n++)
        named.columns[n] =
            assertion->source[n] == THE_RESULT ? results : inputs->columns[assertion->source[n]];
    return named;
}

Bindings assertion_bindings(const Assertion *assertion, const Bindings *subject) {
    Bindings bindings = {0};
    for (int n = 0; n < assertion->signature.arity; n++) {
        int a = assertion->source[n];
        if (a == THE_RESULT) {
            bindings.results |= 1U << n;
        } else {
            bindings.inputs |= (subject->inputs >> a & 1) << n;
            bindings.fixed[n] = subject->fixed[a];
        }
    }
    return bindings;
}

AssertionJudge *assertion_judge_new(const Sweep *sweep) {
    AssertionJudge *judge = g_new0(AssertionJudge, 1);
    judge->sweep = sweep;
    for (int b = 0; b < sweep->swept_count; b++)
        judge->tallies[b] = tally_new(&sweep->domain->signature, sweep->domain->lead);
    return judge;
}

void assertion_judge_finish(AssertionJudge *judge) {
    for (int b = 0; b < judge->sweep->swept_count; b++) {
        tally_merge(judge->sweep->swept[b].asserted, judge->tallies[b]);
        g_free(judge->tallies[b]);
    }
    g_free(judge);
}

// Enough of the exact value to classify a result, unless its slack is infinite.
static Target target_of_row(AssertionJudge *judge, size_t row, const Input *input) {
    const Oracle *oracle = &judge->sweep->oracle;
    Type type = judge->sweep->domain->signature.result;
    if (oracle->build) {
        Type own = runner_result_type(oracle->build);
        return target_of_result(type, own, column_get(own, judge->oracle_results, row));
    }
    if (type != TYPE_F64 && !judge->has_estimates)
        reference_estimate(oracle->exact, &judge->rows, judge->exact_values, judge->exact_radii);
    judge->has_estimates = true;
    return reference_climb(oracle->exact, type, input,
                           (Estimate){judge->exact_values[row], judge->exact_radii[row]}, DBL_MAX,
                           TIER_SETTLED, &(Tier){TIER_NONE});
}

// The marks of a row at which the condition is not true.
static uint32_t marks_of_row(AssertionJudge *judge, const Criteria *criteria, size_t row,
                             const Input *input, uint64_t got, Truth truth) {
    const Signature *signature = &judge->sweep->domain->signature;
    if (criteria->limits.allows_subnormal_input &&
        circumstances_of(signature, criteria, input).subnormal)
        return 0;
    if (criteria->limits.allowed_kinds && oracle_is_set(&judge->sweep->oracle)) {
        Target target = target_of_row(judge, row, input);
        if (target.slack == INFINITY)
            return MARK_BIT(MARK_UNSETTLED);
        if (kind_of_result(signature->result, &target, got) & criteria->limits.allowed_kinds)
            return 0;
    }
    return MARK_BIT(truth == TRUTH_FALSE ? MARK_OVER_LIMIT : MARK_UNSETTLED);
}

static Truth truth_of_row(const AssertionJudge *judge, const Batch *named, size_t row) {
    if (fabs(judge->values[row]) > judge->radii[row])
        return TRUTH_TRUE;
    if (judge->values[row] == 0 && judge->radii[row] == 0)
        return TRUTH_FALSE;
    const Assertion *assertion = judge->sweep->assertion;
    double values[MAX_ARGUMENTS];
    for (int n = 0; n < assertion->signature.arity; n++) {
        Type type = assertion->signature.arguments[n];
        values[n] = column_value(type, named->columns[n], row);
    }
    return reference_holds(assertion->reference, values);
}

static void count_input(Tally *tally, const Batch *rows, size_t row, uint64_t count) {
    Type type = tally->signature.arguments[tally->lead];
    tally->binades[binade_of(type, column_get(type, rows->columns[tally->lead], row))].inputs +=
        count;
}

static void judge_block(AssertionJudge *judge, int build, void *results, bool is_run) {
    const Assertion *assertion = judge->sweep->assertion;
    const Signature *signature = &judge->sweep->domain->signature;
    Tally *tally = judge->tallies[build];
    Batch named = assertion_columns(assertion, &judge->rows, results);
    Truth common =
        block_truth(reference_program(assertion->reference), &assertion->signature, &named);
    if (common == TRUTH_UNKNOWN)
        reference_estimate(assertion->reference, &named, judge->values, judge->radii);

    uint64_t true_in_run = is_run && common == TRUTH_TRUE ? named.count : 0;
    for (size_t row = true_in_run; row < named.count; row++) {
        Truth truth = common == TRUTH_UNKNOWN ? truth_of_row(judge, &named, row) : common;
        // A condition is worked out from doubles, which would round such an integer.
        if (!type_is_float(signature->result) &&
            fabs(column_value(signature->result, results, row)) >= 0x1p53)
            truth = TRUTH_UNKNOWN;
        if (truth == TRUTH_TRUE && is_run) {
            true_in_run++;
        } else if (truth == TRUTH_TRUE) {
            count_input(tally, &judge->rows, row, 1);
        } else {
            Input input = batch_get(signature, &judge->rows, row);
            uint64_t got = column_get(signature->result, results, row);
            uint32_t marks =
                marks_of_row(judge, &judge->sweep->swept[build].criteria, row, &input, got, truth);
            tally_add(tally, &input,
                      &(Verdict){marks, {NOT_COVERED, NOT_COVERED, NOT_COVERED}, INFINITY, 0});
        }
    }
    count_input(tally, &judge->rows, 0, true_in_run);
}

void assertion_judge_batch(AssertionJudge *judge, const Batch *batch, void *const *results,
                           bool is_run) {
    const Sweep *sweep = judge->sweep;
    const Signature *signature = &sweep->domain->signature;
    for (size_t start = 0; start < batch->count; start += BLOCK_ROWS) {
        judge->rows = batch_part(signature, batch, start, MIN(BLOCK_ROWS, batch->count - start));
        judge->has_estimates = false;
        if (sweep->oracle.build)
            judge->oracle_results = column_from(runner_result_type(sweep->oracle.build),
                                                results[sweep->swept_count], start);
        for (int b = 0; b < sweep->swept_count; b++)
            judge_block(judge, b, column_from(signature->result, results[b], start), is_run);
    }
}
