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

// The path of CUPTI's library.
const char *cupti_find(GError **error);

// The RunGpu with that number, if programs can be audited on it.
void *run_gpu_find(int index, GError **error);

// Of a result. `gpu` is NULL for the emulator.
Environment *run_environment(const RunGpu *gpu);

RunResult *run_audit(const RunRequest *request, GError **error);

// The rest are its steps, for a caller with builds of its own.
typedef struct {
    const RunRequest *request;
    UserProgram *program;
    ProgramBuild **builds;        // one for each variant
    const Execution *precise;     // the first build's run
    const Execution *again;       // a later one, once a difference has called for it
    const Execution *replays;     // the latest run that compared launches
    const Execution *latest;      // the run of the last build that run_compare() came to
    const char **doubts_of_lines; // notes, from run_correct_lines()
    bool is_serial; // a kernel has a race, so only one host thread gives the same bits every time
    bool is_trial;  // only the verdict and the gain are wanted, so no run is spent on more
} RunSession;

// Compiles the variants and runs the first, which may fail without an error.
bool run_begin(RunSession *session, GError **error);

// All that follows run_begin(). It may be called again with other compiled builds after the first.
RunResult *run_compare(RunSession *session, GError **error);

// Gives code that the compiler moved out of loops its true lines, in the units that ran or only in
// those with `blamed` sites. Sets `is_in_doubt` if such code bore the line of one of these.
bool run_correct_lines(RunSession *session, RunSite **blamed, bool *is_in_doubt, GError **error);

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
// `kernels` say which ran.
void sort_sites(const RunSession *session, const ProgramBuild *build, KernelTrace **kernels,
                ProgramRow *row);

// The same for a run of the build, of which a GPU tells only which kernels ran.
bool find_unreached(const RunSession *session, ProgramBuild *build, const Execution *whole,
                    ProgramRow *row, GError **error);

// Of some launches on a full H100.
double estimated_seconds(const Workload *work);

// Of a run's kernels on an H100, as they were launched.
double seconds_at_this_size(const Execution *execution);

typedef struct {
    double seconds; // under precise
    double speedup; // or NaN
    double spread;  // as a share of the speed-up; NaN unless interleaved replays were timed
} KernelGain;

// From launches on the same data where there are any, or else from the kernel in the variant's
// `whole` run. Both may be NULL.
KernelGain kernel_gain(bool is_measured, const KernelTrace *kernel, const VariantTrace *replays,
                       const KernelTrace *whole);
KernelGain gain_of_all(bool is_measured, KernelGain **gains);
void comparison_set_gain(RunComparison *comparison, bool is_measured, const KernelGain *gain);
