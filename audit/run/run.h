// The audit of a whole program: launch by launch from the same memory, and end to end.
#pragma once

#include "run/execution.h"

typedef struct {
    ProgramRequest program;
    const char *subject;
    Variant **variants; // precise is the first of several
    RunLimits limits;
    int launches; // as in RunJob
    const char **kernel_globs;
    int threads;    // 0 for all
    double timeout; // of each run, in seconds; NaN to go by how long precise takes
    RunProgress progress;
    const char *came_from; // the working folder that the caller left for the run, or NULL
} RunRequest;

RunResult *run_audit(const RunRequest *request, GError **error);

// The rest are its steps, for a caller with builds of its own.
typedef struct {
    const RunRequest *request;
    UserProgram *program;
    ProgramBuild **builds;    // one for each variant
    const Execution *precise; // the first build's run
    const Execution *again;   // a later one in another order, once a difference has called for it
    const Execution *latest;  // the run of the last build that run_compare() came to
    bool is_serial; // a kernel has a race, so only one host thread gives the same bits every time
    bool skips_late_blame; // for what only shows end to end, which takes many runs
} RunSession;

// Compiles the variants and runs the first, which may fail without an error.
bool run_begin(RunSession *session, GError **error);

// All that follows run_begin(). It may be called again with other compiled builds after the first.
RunResult *run_compare(RunSession *session, GError **error);

// Runs a build from start to end, with some sites made precise or probed; both may be NULL.
const Execution *run_build(const RunSession *session, ProgramBuild *build, MathSite **precise,
                           MathSite **probed, GError **error);

// If not, it runs untouched in every build.
bool kernel_has_source(const RunSession *session, const KernelTrace *kernel);

// Replays launches of the first build in the others. If that shows a race, `precise` is run anew.
const Execution *run_launches(RunSession *session, GError **error);

// The same for every launch, for as long as a variant's own run may take.
const Execution *run_every_launch(const RunSession *session, GError **error);

// Compares such a run with precise's, and measures the noise if that could be the cause.
bool run_judge(RunSession *session, const Execution *other, RunComparison *comparison,
               GError **error);

// The lines to blame for what only shows end to end. `known` are those that single launches have
// convicted. `note` gets why there are none, if they could not be found.
bool blame_end_to_end(RunSession *session, ProgramBuild *build, const Execution *failed,
                      MathSite **known, SiteSighting ***blame, const char **note, GError **error);

RunSite *guilty_site(const SiteSighting *sighting, const Variant *variant);

// Sorts the calls, divisions and roots that a build changes into the row's reached and unreached.
void sort_sites(const RunSession *session, const ProgramBuild *build, const Execution *execution,
                ProgramRow *row);

// Of some launches on a full H100.
double estimated_seconds(const Workload *work);
