// The result of `explain`: how a build fails, which parts of its flags cause that, and remedies.
// It follows the rules at the top of result/audit.h.
#pragma once

#include "result/audit.h"

typedef enum { TRIAL_OPEN, TRIAL_FAILS, TRIAL_PASSES, TRIAL_UNDECIDED } TrialOutcome;
extern const char *const trial_names[];

// An input at which a build is wrong or, with a `detail`, does not return.
typedef struct {
    const char *kind;  // of finding or fault, or else "limit", "growth" or "loss"
    const char *limit; // the option that stands in where the user gave no limit
    OptionalCount count;
    const char *where;
    WitnessText witness;
    const char *detail;
    const char **also; // other kinds of finding that the precise build does not have
} BuildFailure;

typedef struct {
    const char *name;
    bool changes_code;
    TrialOutcome on_alone, off_alone;
} PartEffect;

typedef struct {
    const char *kind;
    uint64_t count;
} KindCount;

// A change of flags or of the expression. It has figures if it passes, and else a `breach` or NULL.
typedef struct {
    const char *description;
    bool passes;
    const char *expr, *patch, *flags, *include, *command;
    const BuildFailure *breach;
    double max[METRIC_COUNT];
    OptionalCount yardstick_nan;
    KindCount **findings;
    double speedup, throughput;
} Remedy;

typedef struct {
    PartEffect **parts;
    const char *relation; // of several causes: "each" or "together"
    Answer dropping_the_flag_helps;
    const char *speed_source;
    double speedup;
    Remedy **rejected;
} Diagnosis;

typedef struct Explanation {
    Environment *environment;
    Result accused; // only what names its subject, build and inputs
    bool has_limits;
    const BuildFailure *fault; // NULL if there is nothing to explain, and then so is `diagnosis`
    double max_ulp, precise_max_ulp;
    const char **causes;
    Remedy **remedies; // fastest first
    Diagnosis *diagnosis;
    uint64_t builds_tried, builds_audited;
} Explanation;
