#include "sweep/triage_host.h"

#include "reference/pair_tier.h"

#include <omp.h>

enum { HELD_VERDICTS = 1 << 18, ROWS_PER_TURN = 128, FEWEST_TO_SHARE = 4096 };

// Verdicts wait here between the threads that reach them and those that own their binades.
struct TriageHost {
    uint16_t binades[HELD_VERDICTS];
    Verdict verdicts[HELD_VERDICTS];
};

TriageHost *triage_host_new(void) {
    // Every page is touched now, and not while a sweep is timed.
    return memset(g_new(TriageHost, 1), 1, sizeof(TriageHost));
}

// Long double leaves the rounding in doubt at one input in 300. A pair decides that as MPFR would,
// and unless the error is small gives all the bits that are ranked.
static Target settled(const Reference *exact, const Input *input, bool *is_final) {
    PairCall call = reference_pair_call(exact);
    double arguments[MAX_FUNCTION_ARITY];
    memcpy(arguments, input->bits, sizeof arguments);
    if (!call.is_first && !*is_final) {
        Target target = pair_target_on_host(&call, arguments).target;
        if (target.slack < 0x1p-30 && fabs(target.offset) > 0x1p-6)
            return target;
    }
    *is_final = true;
    return reference_settle(exact, input);
}

// The verdicts keep only the marks that are located. The others go to `counts`.
static void judge_doubt(const Sweep *sweep, const Input *input, const uint64_t *results,
                        Verdict *verdicts, uint64_t (*counts)[COUNT_KINDS]) {
    const Oracle *oracle = &sweep->oracle;
    Target target = oracle->build
                        ? target_of_value(TYPE_F64, double_of_bits(results[sweep->swept_count]))
                        : reference_refine(oracle->exact, input);
    int tiers_left = oracle->build ? 0 : 2;
    for (int b = 0; b < sweep->swept_count; b++) {
        const Criteria *criteria = &sweep->swept[b].criteria;
        Circumstances circumstances = circumstances_of(&sweep->domain->signature, criteria, input);
        Verdict *verdict = &verdicts[b];
        for (;;) {
            *verdict =
                judge(TYPE_F64, criteria, &target, double_of_bits(results[b]), circumstances);
            if (verdict->marks != MARK_BIT(MARK_UNSETTLED) || tiers_left == 0)
                break;
            bool is_final = tiers_left == 1;
            target = settled(oracle->exact, input, &is_final);
            tiers_left = !is_final;
        }
        uint64_t counted = verdict->marks |
                           (oracle->build ? yardstick_bits(&target, verdict->marks) : 0) |
                           census_bits(&criteria->limits, &target, verdict, 0, &(bool){true});
        verdict->marks &= MARK_BIT(LOCATED_MARK_COUNT) - 1;
        for (counted ^= verdict->marks; counted; counted &= counted - 1)
            counts[b][__builtin_ctzll(counted)]++;
    }
}

static void add_counts(const Sweep *sweep, int build, const uint64_t *counts) {
    for (int mark = LOCATED_MARK_COUNT; mark < MARK_COUNT; mark++)
        sweep->swept[build].tally->counts[mark] += counts[mark];
    Census census = {counts[COUNT_YARDSTICK_NAN], counts[COUNT_UNJUDGED], {0}};
    memcpy(census.excused, counts + COUNT_EXCUSED, sizeof census.excused);
    if (sweep->censuses)
        census_merge(&sweep->censuses[build], &census);
}

static void judge_held(TriageHost *host, const Sweep *sweep, const uint64_t *doubts, size_t count) {
    const Domain *domain = sweep->domain;
    const size_t words = 1 + (size_t)sweep_runner_count(sweep);
    const size_t builds = (size_t)sweep->swept_count;
#pragma omp parallel if (count > FEWEST_TO_SHARE)
    {
        uint64_t counts[MAX_BUILDS][COUNT_KINDS] = {{0}};
#pragma omp for schedule(dynamic, ROWS_PER_TURN)
        for (size_t row = 0; row < count; row++) {
            Input input = domain_input(domain, doubts[row * words]);
            host->binades[row] = (uint16_t)binade_of(TYPE_F64, input.bits[domain->lead]);
            judge_doubt(sweep, &input, &doubts[row * words + 1], &host->verdicts[row * builds],
                        counts);
        }
        const int threads = omp_get_num_threads();
        const int own = omp_get_thread_num();
        for (size_t row = 0; row < count; row++) {
            if (host->binades[row] % threads != own)
                continue;
            Input input = domain_input(domain, doubts[row * words]);
            for (size_t b = 0; b < builds; b++)
                tally_add(sweep->swept[b].tally, &input, &host->verdicts[row * builds + b]);
        }
#pragma omp critical(tallies)
        for (int b = 0; b < sweep->swept_count; b++)
            add_counts(sweep, b, counts[b]);
    }
}

void triage_host_judge(TriageHost *host, const Sweep *sweep, const uint64_t *doubts, size_t count) {
    size_t most = HELD_VERDICTS / (size_t)sweep->swept_count;
    for (size_t done = 0; done < count; done += most)
        judge_held(host, sweep, doubts + done * (size_t)(1 + sweep_runner_count(sweep)),
                   MIN(most, count - done));
}

void triage_host_add_counts(const Sweep *sweep, int build, const uint64_t *inputs,
                            const TriagedBuild *triaged) {
    Tally *tally = sweep->swept[build].tally;
    tally->digest += triaged->digest;
    add_counts(sweep, build, triaged->counts);
    for (int b = 0; b < MAX_BINADES; b++) {
        const OverLimit *over = &triaged->over_limit[b];
        if (inputs[b] > 0)
            tally->binades[b].inputs += inputs[b];
        if (over->count == 0)
            continue;
        Cell cell = {.count = over->count};
        memcpy(cell.inverted_low, over->inverted_low, sizeof cell.inverted_low);
        memcpy(cell.high, over->high, sizeof cell.high);
        cell_merge(&tally->binades[b].cells[MARK_OVER_LIMIT], &cell);
    }
}
