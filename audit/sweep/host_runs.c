// Judges a run of neighbouring floats on the CPU, where their exact values can be found together.
#include "sweep/host_judge.h"

// A set of builds has a bit for each.
// NOLINTBEGIN(bugprone-macro-parentheses): a name that is declared takes none
#define FOR_EACH_BUILD(b, set)                                                                     \
    for (int b = 0; (set) >> b; b++)                                                               \
        if ((set) >> b & 1)
// NOLINTEND(bugprone-macro-parentheses)

static void *pick_column(Type type, const void *column, const uint16_t *list, size_t count,
                         void *to) {
    for (size_t row = 0; row < count; row++)
        column_set(type, to, row, column_get(type, column, list[row]));
    return to;
}

// Takes only the listed rows of a run.
static void pick_rows(HostJudge *judge, const JudgedRows *run, const uint16_t *list, size_t count) {
    const Signature *signature = &judge->sweep->domain->signature;
    JudgedRows picked = {{count, {0}}, {0}};
    for (int a = 0; a < signature->arity; a++)
        picked.inputs.columns[a] = pick_column(signature->arguments[a], run->inputs.columns[a],
                                               list, count, judge->picked[a]);
    for (int b = 0; b < judge->sweep->swept_count; b++)
        picked.results[b] =
            pick_column(TYPE_F32, run->results[b], list, count, judge->picked[MAX_ARGUMENTS + b]);
    host_judge_take(judge, &picked);
}

typedef struct {
    Input first;
    Input last;
} RunEnds;

static RunEnds ends_of(const Sweep *sweep, const Batch *run) {
    const Signature *signature = &sweep->domain->signature;
    return (RunEnds){batch_get(signature, run, 0), batch_get(signature, run, run->count - 1)};
}

static Screen screen_of_run(const Sweep *sweep, int build, const RunEnds *ends) {
    return screen_before_limits(&sweep->domain->signature, &sweep->swept[build].criteria,
                                &ends->first, &ends->last, true);
}

// Judges the rows in hand, each of which stands for `weight` inputs. Only a weight of 1 can go to
// the whole judge, so it gives the builds that it could not judge.
static uint32_t judge_run(HostJudge *judge, uint32_t builds, uint32_t weight) {
    const Sweep *sweep = judge->sweep;
    size_t count = judge->rows.count;
    RunEnds ends = ends_of(sweep, &judge->rows);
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
            host_judge_quickly(judge, b, &screen, &census);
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
            host_judge_in_full(judge, b);
    }
    return left;
}

// Where one estimate holds for the whole run, as beyond overflow, a result that does not change
// either is judged at the two ends alone. Gives the builds that are left.
static uint32_t judge_constant(HostJudge *judge, const JudgedRows *run, uint32_t builds) {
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
    RunEnds ends = ends_of(judge->sweep, &run->inputs);
    if (!curve_is_monotone(judge->sweep->oracle.exact, &ends.first, &ends.last))
        return builds;
    pick_rows(judge, run, (uint16_t[]){0, (uint16_t)(count - 1)}, 2);
    if (!is_same_value(judge->values[0], judge->values[1]) || judge->radii[0] != judge->radii[1])
        return builds;
    return (builds & ~constant) | judge_run(judge, constant, (uint32_t)count / 2);
}

// Judges all of the builds, or none.
static bool judge_by_sieve(HostJudge *judge, const JudgedRows *run, uint32_t builds) {
    const Sweep *sweep = judge->sweep;
    const uint32_t *inputs = run->inputs.columns[sweep->domain->lead];
    RunEnds ends = ends_of(sweep, &run->inputs);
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
static void judge_whole_run(HostJudge *judge, const JudgedRows *run) {
    enum { PATIENCE = 16 };
    const Sweep *sweep = judge->sweep;
    const uint32_t every_build = (1U << sweep->swept_count) - 1;
    uint32_t builds = every_build;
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
        JudgedRows part = judged_rows_part(sweep, run, start, VECTOR_ROWS);
        if (sieves && judge_by_sieve(judge, &part, builds)) {
            judge->misses = 0;
        } else {
            host_judge_take(judge, &part);
            if (builds == every_build)
                host_judge_give_up(judge, true);
            judge_run(judge, builds, 1);
        }
    }
}

static void sum_run_digests(HostJudge *judge, const JudgedRows *run) {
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

void host_judge_run(HostJudge *judge, const JudgedRows *run) {
    sum_run_digests(judge, run);
    if (oracle_is_set(&judge->sweep->oracle))
        judge_whole_run(judge, run);
}
