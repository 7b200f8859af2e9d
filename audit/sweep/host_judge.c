#include "sweep/host_judge.h"

#include "sweep/run_judge.h"

struct HostJudge {
    const Sweep *sweep;
    Tally *tallies[MAX_BUILDS];

    // The rows in hand, few enough to stay in the first-level cache.
    Batch rows;
    const void *results[MAX_BUILDS + 1];
    double values[RUN_ROWS];
    double radii[RUN_ROWS];
    RunJudge run;
};

// The best that is known of one row's exact value. The builds share it.
typedef struct {
    Target target;
    int tier;
} Knowledge;

enum { TIER_ESTIMATE = 1, TIER_REFINED, TIER_SETTLED };

HostJudge *host_judge_new(const Sweep *sweep) {
    HostJudge *judge = g_new0(HostJudge, 1);
    judge->sweep = sweep;
    for (int b = 0; b < sweep->contender_count; b++)
        judge->tallies[b] = tally_new(&sweep->domain->signature, sweep->domain->lead);
    return judge;
}

void host_judge_finish(HostJudge *judge) {
    for (int b = 0; b < judge->sweep->contender_count; b++) {
        tally_merge(judge->sweep->contenders[b].tally, judge->tallies[b]);
        g_free(judge->tallies[b]);
    }
    g_free(judge);
}

static void estimate_rows(HostJudge *judge) {
    const Oracle *oracle = &judge->sweep->oracle;
    if (oracle->build) {
        Type type = oracle->build->build->subject->signature.result;
        const void *column = judge->results[judge->sweep->contender_count];
        for (size_t row = 0; row < judge->rows.count; row++)
            judge->values[row] = value_of(type, column_get(type, column, row));
    } else if (oracle->exact && judge->sweep->domain->signature.result != TYPE_F64) {
        reference_estimate(oracle->exact, &judge->rows, judge->values, judge->radii);
    }
}

PORTABLE Knowledge first_knowledge(const HostJudge *judge, Type type, size_t row,
                                   const Input *input) {
    const Oracle *oracle = &judge->sweep->oracle;
    if (oracle->build)
        return (Knowledge){target_of_value(type, judge->values[row]), TIER_SETTLED};
    if (type == TYPE_F64)
        return (Knowledge){reference_refine(oracle->exact, input), TIER_REFINED};
    Estimate estimate = {judge->values[row], judge->radii[row]};
    return (Knowledge){target_of_estimate(type, estimate), TIER_ESTIMATE};
}

PORTABLE void judge_result(HostJudge *self, Type type, int contender, size_t row,
                           const Input *input, Knowledge *known) {
    const Sweep *sweep = self->sweep;
    const Criteria *criteria = &sweep->contenders[contender].criteria;
    double got = value_of(type, column_get(type, self->results[contender], row));
    Verdict verdict;
    for (;;) {
        if (is_plain(type, criteria, &known->target, got)) {
            verdict = judge_plain(type, &known->target);
            break;
        }
        verdict = judge(type, criteria, &known->target, got,
                        circumstances_of(&sweep->domain->signature, criteria, input));
        if (verdict.marks != MARK_BIT(MARK_UNSETTLED) || known->tier == TIER_SETTLED)
            break;
        known->tier++;
        known->target = (known->tier == TIER_REFINED ? reference_refine : reference_settle)(
            sweep->oracle.exact, input);
    }
    tally_add(self->tallies[contender], input, &verdict);
}

PORTABLE void judge_each_row(HostJudge *judge, Type type) {
    const Sweep *sweep = judge->sweep;
    for (size_t row = 0; row < judge->rows.count; row++) {
        Input input = batch_get(&sweep->domain->signature, &judge->rows, row);
        uint64_t key = domain_input_key(sweep->domain, &input);
        for (int b = 0; b < sweep->contender_count; b++)
            judge->tallies[b]->digest +=
                digest_term(key, type, column_get(type, judge->results[b], row));
        if (!oracle_is_set(&sweep->oracle))
            continue;
        Knowledge known = first_knowledge(judge, type, row, &input);
        for (int b = 0; b < sweep->contender_count; b++)
            judge_result(judge, type, b, row, &input, &known);
    }
}

VECTORIZED static void judge_scattered(HostJudge *judge) {
    Type type = judge->sweep->domain->signature.result;
    if (type == TYPE_F32) // a copy of the loop with the common type folded in
        judge_each_row(judge, TYPE_F32);
    else
        judge_each_row(judge, type);
}

static void judge_doubtful_rows(HostJudge *judge, int contender) {
    for (size_t row = 0; row < judge->rows.count; row++) {
        if (judge->run.marks[row] != MARK_BIT(MARK_UNSETTLED))
            continue;
        Input input = batch_get(&judge->sweep->domain->signature, &judge->rows, row);
        Knowledge known = first_knowledge(judge, TYPE_F32, row, &input);
        judge_result(judge, TYPE_F32, contender, row, &input, &known);
    }
}

static void judge_run(HostJudge *judge) {
    const Sweep *sweep = judge->sweep;
    const Domain *domain = sweep->domain;
    size_t count = judge->rows.count;
    Input member = batch_get(&domain->signature, &judge->rows, 0);
    bool judged = oracle_is_set(&sweep->oracle);
    if (judged)
        run_judge_aim(&judge->run, domain, &judge->rows, judge->values, judge->radii);
    RunTally tally = {0};
    for (int b = 0; b < sweep->contender_count; b++) {
        // Over most of a domain the builds agree.
        bool same =
            b > 0 && !memcmp(judge->results[b], judge->results[b - 1], count * sizeof(float));
        uint64_t digest =
            same ? tally.digest
                 : run_digest(judge->rows.columns[domain->lead], judge->results[b], count);
        if (judged && !(same && judge->run.was_plain))
            run_judge_results(&judge->run, &sweep->contenders[b].criteria, judge->results[b],
                              &tally);
        tally.digest = digest;
        tally_add_run(judge->tallies[b], domain, &member, count - tally.counts[MARK_UNSETTLED],
                      &tally);
        if (tally.counts[MARK_UNSETTLED] > 0)
            judge_doubtful_rows(judge, b);
    }
}

static void *row_address(Type type, void *column, size_t row) {
    return (char *)column + row * column_width(type);
}

void host_judge_batch(HostJudge *judge, const Batch *batch, void *const *results, bool is_run) {
    const Sweep *sweep = judge->sweep;
    const Signature *signature = &sweep->domain->signature;
    int count = sweep->contender_count;
    for (size_t start = 0; start < batch->count; start += RUN_ROWS) {
        judge->rows.count = MIN(RUN_ROWS, batch->count - start);
        for (int a = 0; a < signature->arity; a++)
            judge->rows.columns[a] = row_address(signature->arguments[a], batch->columns[a], start);
        for (int b = 0; b < count; b++)
            judge->results[b] = row_address(signature->result, results[b], start);
        if (sweep->oracle.build)
            judge->results[count] = row_address(
                sweep->oracle.build->build->subject->signature.result, results[count], start);
        estimate_rows(judge);
        (is_run ? judge_run : judge_scattered)(judge);
    }
}
