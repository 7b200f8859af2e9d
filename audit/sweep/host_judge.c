// One thread's judge on the CPU. It climbs the reference's tiers until each verdict is sure.
#include "sweep/host_judge.h"

#include "core/integer_judge.h"

// An angle with such a radius in the first tier has one of about 1 in the second.
#define BEYOND_LONG_DOUBLE 0x1p22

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
    if (sweep->oracle.budget.one_in && type_is_float(signature->result) &&
        signature->result != TYPE_F64)
        judge->given_up = tally_new(signature, sweep->domain->lead);
    for (int b = 0; b < sweep->swept_count; b++) {
        judge->tallies[b] = tally_new(signature, sweep->domain->lead);
        judge->summaries[b] = g_new0(BinadeSummary, (size_t)tally_binade_count(judge->tallies[b]));
        judge->any_input[b] =
            screen_before_limits(signature, &sweep->swept[b].criteria, &lowest, &highest, false);
    }
    return judge;
}

void host_judge_finish(HostJudge *judge) {
    for (int b = 0; b < judge->sweep->swept_count; b++) {
        for (int binade = 0; binade < tally_binade_count(judge->tallies[b]); binade++)
            if (judge->summaries[b][binade].inputs)
                judge->tallies[b]->binades[binade].inputs += judge->summaries[b][binade].inputs;
        g_free(judge->summaries[b]);
        tally_merge(judge->sweep->swept[b].tally, judge->tallies[b]);
        g_free(judge->tallies[b]);
        if (judge->given_up)
            tally_merge(judge->sweep->swept[b].tally, judge->given_up);
        if (judge->sweep->censuses)
            census_merge(&judge->sweep->censuses[b], &judge->censuses[b]);
    }
    g_free(judge->given_up);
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
        // A budget was set for the plain estimate, and decides which inputs count as unsettled.
        AngleOptions angles = {oracle->budget.one_in ? 0 : BEYOND_LONG_DOUBLE,
                               judge->given_up ? judge->floors : NULL};
        reference_estimate_with(oracle->exact, &judge->rows, judge->values, judge->radii, angles);
    }
    memset(judge->tiers, TIER_NONE, judge->rows.count);
    memset(judge->is_given_up, false, judge->rows.count);
    if (result == TYPE_F32)
        vector_judge_aim(&judge->vector, judge->values, judge->radii, judge->rows.count);
}

// Spares MPFR the angles that long double only just fails at. Such a row starts its climb again.
static bool estimate_at_length(HostJudge *judge, Type type, size_t row) {
    const Sweep *sweep = judge->sweep;
    if (sweep->oracle.budget.one_in || type == TYPE_F64 || !type_is_float(type) ||
        judge->radii[row] < 0x1p-12)
        return false;
    Batch single = batch_part(&sweep->domain->signature, &judge->rows, row, 1);
    Estimate estimate;
    reference_estimate_with(sweep->oracle.exact, &single, &estimate.value, &estimate.radius,
                            (AngleOptions){.vaguest = 0x1p-44});
    if (!(estimate.radius < fabs(estimate.value) * 0x1p-44 && estimate.radius < judge->radii[row]))
        return false;
    judge->values[row] = estimate.value;
    judge->radii[row] = estimate.radius;
    return true;
}

PORTABLE void climb_tier(HostJudge *judge, Type type, size_t row, const Input *input) {
    const Oracle *oracle = &judge->sweep->oracle;
    Tier tier = oracle->build ? TIER_SETTLED : judge->tiers[row];
    if (tier == TIER_REFINED && estimate_at_length(judge, type, row))
        tier = TIER_NONE;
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

VECTORIZED void host_judge_in_full(HostJudge *judge, int build) {
    Type type = judge->sweep->domain->signature.result;
    uint16_t rows[VECTOR_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < judge->rows.count; row++) {
        rows[count] = (uint16_t)row;
        count += (!judge->is_given_up[row]) &
                 ((type != TYPE_F32) | (judge->vector.marks[row] == DECLINED));
    }
    for (size_t n = 0; n < count; n++) {
        if (type == TYPE_F32)
            judge_row_as(judge, TYPE_F32, build, rows[n]);
        else
            judge_row_as(judge, type, build, rows[n]);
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

PORTABLE int binade_of_row(Type type, const void *leads, size_t row) {
    return type == TYPE_F32 ? binade_of(TYPE_F32, column_get(TYPE_F32, leads, row))
                            : binade_of(type, column_get(type, leads, row));
}

// Most rows have no finding and beat no maximum, and then the large tally need not even be read.
// The others are listed first, so that a mix of rows costs no mispredicted branches.
static void tally_scattered(HostJudge *judge, int build) {
    const VectorJudge *vector = &judge->vector;
    Tally *tally = judge->tallies[build];
    BinadeSummary *summaries = judge->summaries[build];
    const Type lead_type = tally->signature.arguments[tally->lead];
    const void *leads = judge->rows.columns[tally->lead];
    uint16_t rows[VECTOR_ROWS];
    size_t count = 0;
    uint32_t counts[MARK_COUNT + 1] = {0}; // the last is for rows with no bin
    for (size_t row = 0, end = vector->count; row < end; row++) {
        uint32_t marks = vector->marks[row];
        BinadeSummary *summary = &summaries[binade_of_row(lead_type, leads, row)];
        uint32_t matters = (marks & KIND_BITS) != 0;
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            matters |= vector->keys[metric][row] > summary->beaten[metric];
        rows[count] = (uint16_t)row;
        count += matters;
        summary->inputs += (matters ^ 1) & (marks != DECLINED);
        counts[__builtin_ctzll((marks & (matters - 1)) | UINT64_C(1) << MARK_COUNT)]++;
    }
    for (int mark = MARK_FIRST_BIN; mark < MARK_COUNT; mark++)
        tally->counts[mark] += counts[mark];
    for (size_t n = 0; n < count; n++) {
        const size_t row = rows[n];
        BinadeSummary *summary = &summaries[binade_of_row(lead_type, leads, row)];
        uint64_t ranks[METRIC_COUNT];
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            uint32_t key = vector->keys[metric][row];
            ranks[metric] = rank_of_key((Metric)metric, key);
            summary->beaten[metric] = MAX(summary->beaten[metric], key - (key > 0));
        }
        Input input = batch_get(&tally->signature, &judge->rows, row);
        tally_add_ranked(tally, &input, vector->marks[row], ranks);
    }
}

VECTORIZED static void sum_scattered_digests(HostJudge *judge) {
    const Domain *domain = judge->sweep->domain;
    Type type = domain->signature.result;
    const size_t count = judge->rows.count;
    // As domain_input_key(), a column at a time.
    uint64_t keys[VECTOR_ROWS] = {0};
    for (size_t row = 0; domain_has_short_key(domain) && row < count; row++)
        keys[row] = domain_input_key(domain, &judge->rows, row);
    for (int a = 0; !domain_has_short_key(domain) && a < domain->signature.arity; a++) {
        const void *column = judge->rows.columns[a];
        if (type_bits(domain->signature.arguments[a]) == 64)
            for (size_t row = 0; row < count; row++)
                keys[row] = random_at(keys[row] ^ column_get(TYPE_F64, column, row), 0);
        else
            for (size_t row = 0; row < count; row++)
                keys[row] = random_at(keys[row] ^ column_get(TYPE_F32, column, row), 0);
    }
    for (int b = 0; b < judge->sweep->swept_count; b++) {
        uint64_t digest = 0;
        for (size_t row = 0; type == TYPE_F32 && row < judge->rows.count; row++)
            digest += mix(keys[row] ^ canonical(((const uint32_t *)judge->results[b])[row]));
        for (size_t row = 0; type != TYPE_F32 && row < judge->rows.count; row++)
            digest += digest_term(keys[row], type, column_get(type, judge->results[b], row));
        judge->tallies[b]->digest += digest;
    }
}

void host_judge_quickly(HostJudge *judge, int build, const Screen *screen, Census *census) {
    const Limits *limits = &judge->sweep->swept[build].criteria.limits;
    vector_judge_results(&judge->vector, screen, judge->results[build]);
    decline_near_limits(&judge->vector, limits);
    if (limits_are_several(limits))
        count_excused_rows(&judge->vector, limits, census->excused);
}

static void judge_scattered(HostJudge *judge) {
    const Sweep *sweep = judge->sweep;
    sum_scattered_digests(judge);
    host_judge_give_up(judge, false);
    for (int b = 0; oracle_is_set(&sweep->oracle) && b < sweep->swept_count; b++) {
        if (sweep->domain->signature.result == TYPE_F32) {
            host_judge_quickly(judge, b, &judge->any_input[b], &judge->censuses[b]);
            tally_scattered(judge, b);
        }
        (type_is_float(sweep->domain->signature.result) ? host_judge_in_full
                                                        : judge_integers)(judge, b);
    }
}

JudgedRows judged_rows_part(const Sweep *sweep, const JudgedRows *rows, size_t start, size_t most) {
    JudgedRows part = {batch_part(&sweep->domain->signature, &rows->inputs, start,
                                  MIN(most, rows->inputs.count - start)),
                       {0}};
    for (int b = 0; b < sweep_runner_count(sweep); b++)
        part.results[b] =
            column_from(runner_result_type(sweep_runner(sweep, b)), rows->results[b], start);
    return part;
}

void host_judge_take(HostJudge *judge, const JudgedRows *rows) {
    const Sweep *sweep = judge->sweep;
    judge->rows = rows->inputs;
    memcpy(judge->results, rows->results, sizeof judge->results);
    if (oracle_is_set(&sweep->oracle))
        estimate_rows(judge);
    for (int b = 0; sweep->oracle.build && b < sweep->swept_count; b++)
        census_count_nans(&judge->censuses[b], &sweep->domain->signature, &sweep->swept[b].criteria,
                          &judge->rows, judge->values, judge->results[b]);
}

void host_judge_batch(HostJudge *judge, const Batch *batch, void *const *results, bool is_run) {
    const Sweep *sweep = judge->sweep;
    JudgedRows all = {*batch, {0}};
    memcpy(all.results, results, (size_t)sweep_runner_count(sweep) * sizeof *results);
    const size_t most = is_run ? SIEVE_ROWS : VECTOR_ROWS;
    for (size_t start = 0; start < batch->count; start += most) {
        JudgedRows rows = judged_rows_part(sweep, &all, start, most);
        if (is_run) {
            host_judge_run(judge, &rows);
        } else {
            host_judge_take(judge, &rows);
            judge_scattered(judge);
        }
    }
}
