// One thread's judge on the CPU. It climbs the reference's tiers until each verdict is sure.
#include "sweep/sweep.h"

#include "core/integer_judge.h"
#include "sweep/sieve.h"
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

    Sieve sieve;
    Sifted sifted[MAX_BUILDS];
    int misses; // how many runs in a row were of no use to the sieve
    uint64_t picked[MAX_ARGUMENTS + MAX_BUILDS]
                   [VECTOR_ROWS]; // some rows' arguments, and their results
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

// A batch and each build's results, then those of the oracle's build if there is one.
typedef struct {
    Batch inputs;
    void *results[MAX_BUILDS + 1];
} Rows;

// A set of builds has a bit for each.
#define FOR_EACH_BUILD(b, set)                                                                     \
    for (int b = 0; (set) >> b; b++) /* NOLINT(bugprone-macro-parentheses) */                      \
        if ((set) >> b & 1)

static Rows rows_part(const Sweep *sweep, const Rows *rows, size_t start, size_t most) {
    Rows part = {batch_part(&sweep->domain->signature, &rows->inputs, start,
                            MIN(most, rows->inputs.count - start)),
                 {0}};
    for (int b = 0; b < sweep_runner_count(sweep); b++)
        part.results[b] =
            column_from(runner_result_type(sweep_runner(sweep, b)), rows->results[b], start);
    return part;
}

static void take_in_hand(HostJudge *judge, const Rows *rows) {
    const Sweep *sweep = judge->sweep;
    judge->rows = rows->inputs;
    memcpy(judge->results, rows->results, sizeof judge->results);
    if (oracle_is_set(&sweep->oracle))
        estimate_rows(judge);
    for (int b = 0; sweep->oracle.build && b < sweep->swept_count; b++)
        census_count_nans(&judge->censuses[b], &sweep->domain->signature, &sweep->swept[b].criteria,
                          &judge->rows, judge->values, judge->results[b]);
}

static void *pick_column(Type type, const void *column, const uint16_t *list, size_t count,
                         void *to) {
    for (size_t row = 0; row < count; row++)
        column_set(type, to, row, column_get(type, column, list[row]));
    return to;
}

// Takes only the listed rows of a run.
static void pick_rows(HostJudge *judge, const Rows *run, const uint16_t *list, size_t count) {
    const Signature *signature = &judge->sweep->domain->signature;
    Rows picked = {{count, {0}}, {0}};
    for (int a = 0; a < signature->arity; a++)
        picked.inputs.columns[a] = pick_column(signature->arguments[a], run->inputs.columns[a],
                                               list, count, judge->picked[a]);
    for (int b = 0; b < judge->sweep->swept_count; b++)
        picked.results[b] =
            pick_column(TYPE_F32, run->results[b], list, count, judge->picked[MAX_ARGUMENTS + b]);
    take_in_hand(judge, &picked);
}

typedef struct {
    Input first;
    Input last;
} Ends;

static Ends ends_of(const Sweep *sweep, const Batch *run) {
    const Signature *signature = &sweep->domain->signature;
    return (Ends){batch_get(signature, run, 0), batch_get(signature, run, run->count - 1)};
}

static Screen screen_of_run(const Sweep *sweep, int build, const Ends *ends) {
    return screen_before_limits(&sweep->domain->signature, &sweep->swept[build].criteria,
                                &ends->first, &ends->last, true);
}

// Judges the rows in hand, each of which stands for `weight` inputs. Only a weight of 1 can go to
// the whole judge, so it gives the builds that it could not judge.
static uint32_t judge_run(HostJudge *judge, uint32_t builds, uint32_t weight) {
    const Sweep *sweep = judge->sweep;
    size_t count = judge->rows.count;
    Ends ends = ends_of(sweep, &judge->rows);
    RunTally tally = {0};
    Census census = {0};
    const void *previous = NULL;
    uint32_t left = 0;
    FOR_EACH_BUILD (b, builds) {
        // Over most of a domain the builds agree, and where they are also unmarked so do the
        // tallies.
        if (!previous || judge->vector.marks_present ||
            memcmp(judge->results[b], previous, count * sizeof(float)) != 0) {
            Screen screen = screen_of_run(sweep, b, &ends);
            census = (Census){0};
            judge_quickly(judge, b, &screen, &census);
            vector_judge_tally_run(&judge->vector, judge->rows.columns[sweep->domain->lead],
                                   &tally);
            for (int mark = 0; weight > 1 && mark < MARK_COUNT; mark++)
                tally.counts[mark] *= weight;
            for (int metric = 0; metric < METRIC_COUNT; metric++)
                census.excused[metric] *= weight;
        }
        previous = judge->results[b];
        if (weight > 1 && tally.counts[MARK_UNSETTLED] > 0) {
            left |= 1U << b;
            continue;
        }
        census_merge(&judge->censuses[b], &census);
        tally_add_run(judge->tallies[b], sweep->domain, &ends.first,
                      count * weight - tally.counts[MARK_UNSETTLED], &tally);
        if (tally.counts[MARK_UNSETTLED] > 0)
            judge_in_full(judge, b);
    }
    return left;
}

// Where one estimate holds for the whole run, as beyond overflow, a result that does not change
// either is judged at the two ends alone. Gives the builds that are left.
static uint32_t judge_constant(HostJudge *judge, const Rows *run, uint32_t builds) {
    const size_t count = run->inputs.count;
    uint32_t constant = 0;
    FOR_EACH_BUILD (b, builds) {
        const uint32_t *results = run->results[b];
        if (results[0] == results[count - 1] &&
            memcmp(results, results + 1, (count - 1) * sizeof *results) == 0)
            constant |= 1U << b;
    }
    if (!constant || count % 2)
        return builds;
    Ends ends = ends_of(judge->sweep, &run->inputs);
    if (!curve_is_monotone(judge->sweep->oracle.exact, &ends.first, &ends.last))
        return builds;
    pick_rows(judge, run, (uint16_t[]){0, (uint16_t)(count - 1)}, 2);
    if (!is_same_value(judge->values[0], judge->values[1]) || judge->radii[0] != judge->radii[1])
        return builds;
    return (builds & ~constant) | judge_run(judge, constant, (uint32_t)count / 2);
}

// Judges all of the builds, or none.
static bool judge_by_sieve(HostJudge *judge, const Rows *run, uint32_t builds) {
    const Sweep *sweep = judge->sweep;
    const uint32_t *inputs = run->inputs.columns[sweep->domain->lead];
    Ends ends = ends_of(sweep, &run->inputs);
    if (!sieve_aim(&judge->sieve, sweep->oracle.exact, &ends.first, &ends.last))
        return false;
    RunResults results[MAX_BUILDS];
    FOR_EACH_BUILD (b, builds) {
        results[b] = (RunResults){inputs, run->results[b], run->inputs.count,
                                  screen_of_run(sweep, b, &ends), &sweep->swept[b].criteria.limits};
        const Binade *binade = &judge->tallies[b]->binades[binade_of(TYPE_F32, inputs[0])];
        if (!results[b].screen.is_open ||
            !sieve_results(&judge->sieve, &results[b], binade, &judge->sifted[b]))
            return false;
    }
    uint16_t left[SIEVE_ROWS];
    size_t count = sieve_list_left(&judge->sieve, left);
    FOR_EACH_BUILD (b, builds)
        sieve_count(&results[b], &judge->sifted[b], left, count, judge->tallies[b],
                    &judge->censuses[b]);
    for (size_t start = 0; start < count; start += VECTOR_ROWS) {
        pick_rows(judge, run, left + start, MIN(VECTOR_ROWS, count - start));
        judge_run(judge, builds, 1);
    }
    return true;
}

// Tries the cheapest way first: the run at once, the sieve on all of it and on its parts, and then
// each row's own estimate.
static void judge_whole_run(HostJudge *judge, const Rows *run) {
    enum { PATIENCE = 16 };
    const Sweep *sweep = judge->sweep;
    uint32_t builds = (1U << sweep->swept_count) - 1;
    if (sweep->oracle.exact)
        builds = judge_constant(judge, run, builds);
    if (!builds)
        return;
    // Under a budget, the tier that an input reaches decides whether it is settled. And where the
    // sieve keeps failing, it is tried only now and then.
    bool sieves = sweep->oracle.exact && !sweep->oracle.budget.one_in &&
                  (judge->misses < PATIENCE || judge->misses % PATIENCE == 0);
    judge->misses++;
    if (sieves && run->inputs.count > VECTOR_ROWS && judge_by_sieve(judge, run, builds)) {
        judge->misses = 0;
        return;
    }
    for (size_t start = 0; start < run->inputs.count; start += VECTOR_ROWS) {
        Rows part = rows_part(sweep, run, start, VECTOR_ROWS);
        if (sieves && judge_by_sieve(judge, &part, builds)) {
            judge->misses = 0;
        } else {
            take_in_hand(judge, &part);
            judge_run(judge, builds, 1);
        }
    }
}

static void sum_run_digests(HostJudge *judge, const Rows *run) {
    const uint32_t *inputs = run->inputs.columns[judge->sweep->domain->lead];
    size_t count = run->inputs.count;
    uint64_t digest = 0;
    for (int b = 0; b < judge->sweep->swept_count; b++) {
        if (b == 0 || memcmp(run->results[b], run->results[b - 1], count * sizeof(float)) != 0)
            digest = run_digest(inputs, run->results[b], count);
        judge->tallies[b]->digest += digest;
        if (!oracle_is_set(&judge->sweep->oracle))
            judge->tallies[b]->binades[binade_of(TYPE_F32, inputs[0])].inputs += count;
    }
}

void host_judge_batch(HostJudge *judge, const Batch *batch, void *const *results, bool is_run) {
    const Sweep *sweep = judge->sweep;
    Rows all = {*batch, {0}};
    memcpy(all.results, results, (size_t)sweep_runner_count(sweep) * sizeof *results);
    const size_t most = is_run ? SIEVE_ROWS : VECTOR_ROWS;
    for (size_t start = 0; start < batch->count; start += most) {
        Rows rows = rows_part(sweep, &all, start, most);
        if (is_run) {
            sum_run_digests(judge, &rows);
            if (oracle_is_set(&sweep->oracle))
                judge_whole_run(judge, &rows);
        } else {
            take_in_hand(judge, &rows);
            judge_scattered(judge);
        }
    }
}
