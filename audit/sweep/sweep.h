// Runs builds of one subject over inputs, judges the results and tallies them.
#pragma once

#include "core/census.h"
#include "core/tally.h"
#include "sweep/backend.h"
#include "sweep/mpfr_budget.h"

enum { MAX_BUILDS = 16 };

// Told how many more inputs are done. Any thread may call it, but only one at a time.
typedef struct {
    void (*advance)(void *context, uint64_t inputs);
    void *context;
} Progress;

// What results are compared with: the exact value, another build's results, or nothing at all,
// which leaves only the digests.
typedef struct {
    const Reference *exact;
    const Runner *build;
    MpfrBudget budget;
} Oracle;

typedef struct Assertion Assertion;

typedef struct {
    const Runner *runner;
    Criteria criteria;
    Tally *tally;    // the sweep adds to it
    Tally *asserted; // and to this, if it has an assertion
} SweptBuild;

struct Sweep {
    const Domain *domain;
    uint64_t first; // the stretch of the domain to sweep
    uint64_t count;
    Oracle oracle;
    const Assertion *assertion; // or NULL
    bool only_asserts;          // the rest has been judged
    int swept_count;
    SweptBuild swept[MAX_BUILDS];
    Progress progress;
    Census *censuses; // one for each swept, which the sweep adds to; or NULL
};

// Hands out inputs that no domain holds. `next` sets `batch->count` to at most `rows`, and to 0 at
// the end. Only one thread at a time calls it.
typedef struct {
    bool (*next)(void *context, size_t rows, Batch *batch, GError **error);
    void *context;
    uint64_t most_inputs; // UINT64_MAX if unknown
} Feed;

// Sweeps the stretch, on the back end's own judge where it has one.
// Adds the time that it took, without start-up, to `seconds`.
bool sweep_run(const Sweep *sweep, double *seconds, GError **error);

// The same, with the judge on the host.
bool sweep_on_host(const Sweep *sweep, GError **error);

// The same sweep, for builds that have survived its inputs and need no guard. `runners` has room
// for a copy of each.
Sweep sweep_rehearsed(const Sweep *sweep, Runner *runners);

// Sweeps the feed's inputs, or the listed ones, in place of the stretch.
bool sweep_feed(const Sweep *sweep, Feed feed, GError **error);
bool sweep_list(const Sweep *sweep, const Input *inputs, size_t count, GError **error);

PORTABLE bool oracle_is_set(const Oracle *oracle) {
    return oracle->exact || oracle->build;
}

// The swept builds' builds, and after them the oracle's if it has one.
PORTABLE int sweep_runner_count(const Sweep *sweep) {
    return sweep->swept_count + (sweep->oracle.build != NULL);
}

PORTABLE const Runner *sweep_runner(const Sweep *sweep, int index) {
    return index < sweep->swept_count ? sweep->swept[index].runner : sweep->oracle.build;
}

void progress_advance(const Progress *progress, uint64_t inputs);

// Replays every witness, and fills in `got`, `want` and `error`. One that does not hold up is an
// error: it would mean that the counts beside it cannot be trusted either.
bool confirm_witnesses(const Sweep *sweep, GError **error);

// The best that the oracle knows of each row of a batch.
bool oracle_targets(const Oracle *oracle, const Signature *signature, const Batch *batch,
                    Target *targets, GError **error);

// Searches for the largest ULP error: judges `inputs` more inputs of the sweep's domain, which is a
// sample that has been swept, and adds them to the tallies. The digests stay those of the sample.
bool search_worst_cases(const Sweep *sweep, const Interval *typical, uint64_t inputs,
                        double *seconds, GError **error);

// One thread's judge on the CPU.
typedef struct HostJudge HostJudge;

HostJudge *host_judge_new(const Sweep *sweep);

// `results` holds a column for each swept build, then one for the oracle's build if there is one.
// A run is a batch from one piece of a domain for which domain_has_runs() holds.
void host_judge_batch(HostJudge *judge, const Batch *batch, void *const *results, bool is_run);

// Adds what it found to the sweep's tallies, and frees it.
void host_judge_finish(HostJudge *judge);
