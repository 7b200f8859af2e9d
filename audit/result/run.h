// The result of `mathaudit run`: how a whole program and each of its kernels fare in each variant.
#pragma once

#include "launch/compare.h"
#include "launch/site.h"
#include "result/audit.h"

// The verdict of precise's own row, and of a run with one variant.
#define RUN_NOT_COMPARED ((RunVerdict)(RUN_BREAKS + 1))

#define WORTHWHILE_GAIN 1.05

// A line of the user's whose math the flag changes.
typedef struct {
    const char *file;
    int line;
    SiteCause cause;
    const char *operation; // NULL for a line that flushes or fuses, if nothing more is known
    // The rest is for a guilty line.
    const char *source;
    const char **at; // the operands at which it was furthest from the precise result
    const char *got;
    const char *want;
    const char *command; // of `mathaudit eval`, which shows that; or NULL
} RunSite;

// What a kernel or a whole program does in one variant, beside precise.
typedef struct {
    RunVerdict verdict;
    const char *reason; // why it is unknown, or how it failed
    double difference;
    double noise;
    uint64_t new_nan;
    uint64_t new_inf;
    uint64_t specials_lost;
    uint64_t integers_changed;
    uint64_t over_limit;
    bool is_blind;       // the host got nothing back to compare; saved as a note
    bool is_threaded;    // as in EndToEnd; not saved
    bool skips_waits;    // as in EndToEnd; saved as a note
    bool rests_on_guess; // of a type; saved as a note
    double speedup;      // of the time in kernels; an estimate is for a full GPU
    const char *speedup_source;
    double speedup_spread; // as a share of it, where interleaved replays were timed
    bool within_noise;
    RunSite **blame;
} RunComparison;

typedef struct {
    const char *variant;
    OptionalCount exit; // 128 and the number, for a signal; unknown if mathaudit ended it
    const char *stdout_sha256;
    const char *copies_sha256;
    double kernel_seconds;
    RunComparison comparison;    // end to end
    double speedup_at_this_size; // with the launches as they were, and their overhead
    double no_fma_difference;    // measured only where the variant differs
    bool is_ill_conditioned;     // no-fma is about as far from precise
    RunSite **reached;           // calls, divisions and roots that the variant changes
    RunSite **unreached;
} ProgramRow;

typedef struct {
    const char *name;
    const char *variant;
    uint64_t launches;
    uint64_t compared;
    uint64_t first_launch; // that had the verdict, counted from 1
    double share;
    RunComparison comparison; // launch by launch
} KernelRow;

typedef enum { FAIL_ON_NOTHING, FAIL_ON_DIFFERS, FAIL_ON_BREAKS } FailOn;

typedef struct {
    FailOn fail_on;
    Tolerance tolerance;
    double min_speedup; // or NaN
    const char **gated; // the variants that they bind; none for all
} RunLimits;

// A CUDA source or a header of the user's, as it was when the program ran.
typedef struct {
    const char *file, *sha256;
} RunSource;

typedef struct RunResult {
    Environment *environment;
    const char *subject; // the files or the command, and the arguments
    RunVerdict verdict;
    const char *reason; // why some or all of it could not be compared
    RunLimits limits;
    const char **failures; // a sentence for each limit that is broken
    ProgramRow **programs;
    KernelRow **kernels;
    const char **caveats;
    const char *root; // the folder that relative paths start from
    RunSource **sources;
} RunResult;

// The file at an absolute path, named from `root` if it lies within; or NULL if it cannot be read.
RunSource *run_source_read(const char *path, const char *root);

bool run_sites_equal(const RunSite *a, const RunSite *b);

const char *run_verdict_name(RunVerdict verdict);

// The worst of a variant's kernels and of its end-to-end comparison.
RunVerdict run_verdict_of(const RunResult *result, const ProgramRow *program);

#define WHOLE_PROGRAM "whole program"

// The kernels' rows, and then one by that name for each end-to-end comparison.
KernelRow **run_rows(const RunResult *result);

bool run_limits_are_set(const RunLimits *limits);
bool run_is_gated(const RunLimits *limits, const char *variant);

// Timing this uneven, as beside other processes, proves neither a gain nor the lack of one.
static inline bool spread_is_too_wide(double spread) {
    return spread >= 0.5;
}

// The speed-up: 1 if it is within noise, and NaN if its spread is too wide.
double run_proven_speedup(const RunComparison *comparison);

// "1.42 times as fast (measured, +/-0.8%)"
const char *run_speed_in_words(const RunComparison *comparison);

// Whether a verdict of that variant breaks a limit.
bool run_fails_on(const RunLimits *limits, const char *variant, RunVerdict verdict);

// Sets the verdict and the failures from the rows and the limits.
void run_conclude(RunResult *result);

// Why the result cannot pass, whatever limits are broken; or NULL.
const char *run_gap(const RunResult *result);

Status run_status(const RunResult *result);
