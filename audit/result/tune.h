// The result of `mathaudit tune`: the flags and the patch of the fastest build that passed.
#pragma once

#include "result/document.h"
#include "result/run.h"

typedef enum {
    TUNED_NOTHING,   // the program could not be compared: see `reason`
    TUNED_LEAVE_OFF, // no build that passes is worth having
    TUNED_FLAG,      // --use_fast_math as it is
    TUNED_MIX,
} TuneAdvice;

// What a call or a division becomes, or why it has to stay.
typedef struct {
    const char *file;
    int line;
    const char *operation;
    const char *text;
} LineRemark;

// An input at which the fast operation goes wrong, and the precise one does not.
typedef struct {
    const char *kind; // of finding, or "error"
    const char **at;
    const char *got, *want;
} RangeTrap;

// An operation that is left approximate, swept over all that lies between the operands it met.
typedef struct {
    const char *file;
    int line;
    const char *operation;
    ArgumentRange **met;
    uint64_t inputs;
    bool exhaustive;
    double max_ulp, max_abs;
    RangeTrap *inside; // its gravest finding there, or NULL
    RangeTrap *trap;   // the nearest beyond, or NULL
    const char *command;
} FastLine;

typedef struct TuneResult {
    Environment *environment;
    const char *subject;
    TuneAdvice advice;
    bool passes;
    const char *reason; // why it does not
    bool interrupted;
    bool applied;
    const char *patch;
    NamedText **flags; // by unit
    double speedup;
    const char *speedup_source;
    double full_speedup;
    double speedup_spread, full_speedup_spread; // as shares of them, if they were measured
    bool flag_passes;
    uint64_t trial_builds;
    LineRemark **changes, **left_alone;
    FastLine **ranges;
    const char *cmake;
    const char *gate; // sections of a gate file
    const char **gate_commands;
    const char **notes;
    const char **caveats;
} TuneResult;
