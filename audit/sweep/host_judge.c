// One thread's judge on the CPU. It climbs the reference's tiers until each verdict is sure.
#include "sweep/sweep.h"

#include "core/integer_judge.h"
#include "sweep/vector_judge.h"

struct HostJudge {
    const Sweep *sweep;
    Tally *tallies[MAX_BUILDS];
    Census censuses[MAX_BUILDS];
    Screen any_input[MAX_BUILDS];

    // The rows in hand.
    Batch rows;
    const void *results[MAX_BUILDS + 1];
    double values[VECTOR_ROWS];
    double radii[VECTOR_ROWS];
    VectorJudge vector;

    // The best that is known of each row's exact value. The builds share it.
    Target targets[VECTOR_ROWS];
    uint8_t tiers[VECTOR_ROWS];
};

HostJudge *host_judge_new(const Sweep *sweep) {
    const Signature *signature = &sweep->domain->signature;
    HostJudge *judge = g_new0(HostJudge, 1);
    judge->sweep = sweep;
    Input lowest = {{0}};
    Input highest = {{0}};
    for (int a = 0; a < signature->arity; a++) {
        lowest.bits[a] = bits_at_ordinal(signature->arguments[a], 0);
        highest.bits[a] =
            bits_at_ordinal(signature->arguments[a], type_mask(signature->arguments[a]));
    }
    for (int b = 0; b < sweep->swept_count; b++) {
        judge->tallies[b] = tally_new(signature, sweep->domain->lead);
        judge->any_input[b] =
            screen_before_limits(signature, &sweep->swept[b].criteria, &lowest, &highest, false);
    }
    return judge;
}

void host_judge_finish(HostJudge *judge) {
    for (int b = 0; b < judge->sweep->swept_count; b++) {
        tally_merge(judge->sweep->swept[b].tally, judge->tallies[b]);
        g_free(judge->tallies[b]);
        if (judge->sweep->censuses)
            census_merge(&judge->sweep->censuses[b], &judge->censuses[b]);
    }
    g_free(judge);
}

static void estimate_rows(HostJudge *judge) {
    const Oracle *oracle = &judge->sweep->oracle;
    Type result = judge->sweep->domain->signature.result;
    if (oracle->build) {
        Type type = runner_result_type(oracle->build);
        const void *column = judge->results[judge->sweep->swept_count];
        for (size_t row = 0; row < judge->rows.count; row++)
            judge->values[row] = column_value(type, column, row);
    } else if (result != TYPE_F64) {
        reference_estimate(oracle->exact, &judge->rows, judge->values, judge->radii);
    }
    memset(judge->tiers, TIER_NONE, judge->rows.count);
    if (result == TYPE_F32)
        vector_judge_aim(&judge->vector, judge->values, judge->radii, judge->rows.count);
}

PORTABLE void climb_tier(HostJudge *judge, Type type, size_t row, const Input *input) {
    const Oracle *oracle = &judge->sweep->oracle;
    Tier tier = oracle->build ? TIER_SETTLED : judge->tiers[row];
    Estimate estimate = {judge->values[row], judge->radii[row]};
    judge->targets[row] = oracle->build
                              ? target_of_value(type, estimate.value)
                              : reference_next_tier(oracle->exact, type, input, estimate, &tier);
    judge->tiers[row] = (uint8_t)tier;
}

PORTABLE void judge_row_as(HostJudge *self, Type type, int build, size_t row) {
    const Signature *signature = &self->sweep->domain->signature;
    const Criteria *criteria = &self->sweep->swept[build].criteria;
    Input input = batch_get(signature, &self->rows, row);
    Circumstances circumstances = circumstances_of(signature, criteria, &input);
    double got = column_value(type, self->results[build], row);
    if (self->tiers[row] == TIER_NONE)
        climb_tier(self, type, row, &input);
    for (;;) {
        Verdict verdict = judge(type, criteria, &self->targets[row], got, circumstances);
        if (verdict.marks != MARK_BIT(MARK_UNSETTLED) ||
            !mpfr_budget_allows_more(self->sweep->oracle.budget, self->tiers[row], &input)) {
            tally_add(self->tallies[build], &input, &verdict);
            if (limits_are_several(&criteria->limits))
                census_count_excuse(&self->censuses[build], type, &criteria->limits,
                                    &self->targets[row], got, verdict.marks);
            return;
        }
        climb_tier(self, type, row, &input);
    }
}

// The whole judge, on every row or on those that the shortcut declined.
VECTORIZED static void judge_in_full(HostJudge *judge, int build) {
    Type type = judge->sweep->domain->signature.result;
    for (size_t row = 0; row < judge->rows.count; row++) {
        if (type != TYPE_F32)
            judge_row_as(judge, type, build, row);
        else if (judge->vector.marks[row] == DECLINED)
            judge_row_as(judge, TYPE_F32, build, row);
    }
}

static Target wanted_code(HostJudge *judge, size_t row, const Input *input) {
    const Oracle *oracle = &judge->sweep->oracle;
    Type type = judge->sweep->domain->signature.result;
    if (oracle->build) {
        Type own = runner_result_type(oracle->build);
        return target_of_result(type, own,
                                column_get(own, judge->results[judge->sweep->swept_count], row));
    }
    while (judge->tiers[row] == TIER_NONE ||
           (judge->targets[row].slack > 0 &&
            mpfr_budget_allows_more(oracle->budget, judge->tiers[row], input)))
        climb_tier(judge, type, row, input);
    return judge->targets[row];
}

static void judge_integers(HostJudge *judge, int build) {
    const Signature *signature = &judge->sweep->domain->signature;
    const Criteria *criteria = &judge->sweep->swept[build].criteria;
    Type type = signature->result;
    for (size_t row = 0; row < judge->rows.count; row++) {
        Input input = batch_get(signature, &judge->rows, row);
        Target target = wanted_code(judge, row, &input);
        Verdict verdict =
            judge_result(type, criteria, &target, column_get(type, judge->results[build], row),
                         circumstances_of(signature, criteria, &input));
        tally_add(judge->tallies[build], &input, &verdict);
    }
}

// Most rows have no finding and beat no maximum, and then their input need not even be read.
static void tally_scattered(HostJudge *judge, int build) {
    const VectorJudge *vector = &judge->vector;
    Tally *tally = judge->tallies[build];
    Type lead_type = tally->signature.arguments[tally->lead];
    for (size_t row = 0; row < vector->count; row++) {
        uint32_t marks = vector->marks[row];
        if (marks == DECLINED)
            continue;
        uint64_t lead = column_get(lead_type, judge->rows.columns[tally->lead], row);
        Binade *binade = &tally->binades[lead_type == TYPE_F32 ? binade_of(TYPE_F32, lead)
                                                               : binade_of(lead_type, lead)];
        uint64_t ranks[METRIC_COUNT];
        bool matters = (marks & KIND_BITS) != 0;
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            ranks[metric] = rank_of_key((Metric)metric, vector->keys[metric][row]);
            matters |= (ranks[metric] != 0) & (ranks[metric] >= binade->worst[metric].rank);
        }
        if (matters) {
            Input input = batch_get(&tally->signature, &judge->rows, row);
            tally_add_ranked(tally, &input, marks, ranks);
        } else {
            binade->inputs++;
            tally->counts[__builtin_ctz(marks | MARK_BIT(MARK_COUNT - 1))] += marks != 0;
        }
    }
}

VECTORIZED static void sum_scattered_digests(HostJudge *judge) {
    const Domain *domain = judge->sweep->domain;
    Type type = domain->signature.result;
    uint64_t keys[VECTOR_ROWS];
    for (size_t row = 0; row < judge->rows.count; row++)
        keys[row] = domain_input_key(domain, &judge->rows, row);
    for (int b = 0; b < judge->sweep->swept_count; b++) {
        uint64_t digest = 0;
        for (size_t row = 0; type == TYPE_F32 && row < judge->rows.count; row++)
            digest += mix(keys[row] ^ canonical(((const uint32_t *)judge->results[b])[row]));
        for (size_t row = 0; type != TYPE_F32 && row < judge->rows.count; row++)
            digest += digest_term(keys[row], type, column_get(type, judge->results[b], row));
        judge->tallies[b]->digest += digest;
    }
}

// The shortcut. It counts its excused rows in `census`.
static void judge_quickly(HostJudge *judge, int build, const Screen *screen, Census *census) {
    const Limits *limits = &judge->sweep->swept[build].criteria.limits;
    vector_judge_results(&judge->vector, screen, judge->results[build]);
    decline_near_limits(&judge->vector, limits);
    if (limits_are_several(limits))
        count_excused_rows(&judge->vector, limits, census->excused);
}

static void judge_scattered(HostJudge *judge) {
    const Sweep *sweep = judge->sweep;
    sum_scattered_digests(judge);
    for (int b = 0; oracle_is_set(&sweep->oracle) && b < sweep->swept_count; b++) {
        if (sweep->domain->signature.result == TYPE_F32) {
            judge_quickly(judge, b, &judge->any_input[b], &judge->censuses[b]);
            tally_scattered(judge, b);
        }
        (type_is_float(sweep->domain->signature.result) ? judge_in_full : judge_integers)(judge, b);
    }
}

static void judge_run(HostJudge *judge) {
    const Sweep *sweep = judge->sweep;
    const Domain *domain = sweep->domain;
    size_t count = judge->rows.count;
    const uint32_t *inputs = judge->rows.columns[domain->lead];
    Input first = batch_get(&domain->signature, &judge->rows, 0);
    Input last = batch_get(&domain->signature, &judge->rows, count - 1);
    RunTally tally = {0};
    Census census = {0};
    for (int b = 0; b < sweep->swept_count; b++) {
        // Over most of a domain the builds agree, and where they are also unmarked so do the
        // tallies.
        bool same =
            b > 0 && !memcmp(judge->results[b], judge->results[b - 1], count * sizeof(float));
        uint64_t digest = same ? tally.digest : run_digest(inputs, judge->results[b], count);
        if (oracle_is_set(&sweep->oracle) && !(same && judge->vector.marks_present == 0)) {
            Screen screen = screen_before_limits(&domain->signature, &sweep->swept[b].criteria,
                                                 &first, &last, true);
            census = (Census){0};
            judge_quickly(judge, b, &screen, &census);
            vector_judge_tally_run(&judge->vector, inputs, &tally);
        }
        tally.digest = digest;
        census_merge(&judge->censuses[b], &census);
        tally_add_run(judge->tallies[b], domain, &first, count - tally.counts[MARK_UNSETTLED],
                      &tally);
        if (tally.counts[MARK_UNSETTLED] > 0)
            judge_in_full(judge, b);
    }
}

void host_judge_batch(HostJudge *judge, const Batch *batch, void *const *results, bool is_run) {
    const Sweep *sweep = judge->sweep;
    const Signature *signature = &sweep->domain->signature;
    for (size_t start = 0; start < batch->count; start += VECTOR_ROWS) {
        judge->rows = batch_part(signature, batch, start, MIN(VECTOR_ROWS, batch->count - start));
        for (int b = 0; b < sweep_runner_count(sweep); b++)
            judge->results[b] =
                column_from(runner_result_type(sweep_runner(sweep, b)), results[b], start);
        if (oracle_is_set(&sweep->oracle))
            estimate_rows(judge);
        for (int b = 0; sweep->oracle.build && b < sweep->swept_count; b++)
            census_count_nans(&judge->censuses[b], signature, &sweep->swept[b].criteria,
                              &judge->rows, judge->values, judge->results[b]);
        (is_run ? judge_run : judge_scattered)(judge);
    }
}
