// The result of a scan, which is the source lines that --use_fast_math changes, and the list of its
// rules. Members are named as the keys in docs/json.md, and follow the rules of result/audit.h.
#pragma once

#include "compile/float_mode.h"
#include "result/audit.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_COUNT } Severity;
typedef enum { ACCEPTED_BY_NOTHING, ACCEPTED_BY_COMMENT, ACCEPTED_BY_BASELINE } Acceptance;
typedef enum { UNIT_SCANNED, UNIT_WITHOUT_DEVICE_CODE, UNIT_FAILED } UnitStatus;
typedef enum {
    ON_RUN_UNTRIED,
    ON_RUN_HARMLESS,
    ON_RUN_NOT_REACHED,
    ON_RUN_UNDECIDED,
    ON_RUN_GUILTY,
    ON_RUN_COUNT,
} SiteOnRun;

extern const char *const severity_names[], *const acceptance_names[], *const unit_status_names[],
                                                                          *const on_run_names[];

// A line that a rule applies to, or a function that no kernel uses and that may hold such a line.
typedef struct {
    CodePlace place;
    const char *rule;
    Severity severity;
    const char *fingerprint;
    Acceptance accepted_by;

    // Of a line.
    const char *message, *source, *remedy, *command, *function_command, *arch;
    bool in_effect;
    CodePlace *inlined_at;
    const char **kernels; // that it is compiled into, or else the functions that stay calls
    SiteOnRun on_run;

    // Of a function.
    const char *function;
    bool blocks_gate;
} ScanSite;

typedef struct {
    const char *file;
    UnitStatus status;
    const char *error, *arch;
    // These are NULL for a PTX file, and for a unit of another compiler.
    const char **same_archs, **other_archs, **flags, **overrides;
    FloatMode *in_effect;
} UnitOutcome;

typedef struct {
    const char *file;
    int lines;
} FlushedFile;

typedef struct {
    Severity fail_on;
    int sites; // that break it
} ScanGate;

// The saved result of `run` that the sites are marked by.
typedef struct {
    const char *file, *subject, *verdict;
    const char **caveats;
} ScanRun;

typedef struct Scan {
    const char *cuda, *root;
    ScanSite **sites, **accepted, **unseen;
    ScanGate *gate;
    FlushedFile **flush_to_zero;
    const char **failed;
    UnitOutcome **units;
    ScanRun *run;
    const char *run_command; // that runs the files, if they are a whole program
} Scan;

typedef struct {
    const char *name;
    Severity severity;
    const char *summary;
} RuleSummary;

typedef struct RuleList {
    RuleSummary **rules;
    const char **pages; // of those that were asked for, in Markdown
} RuleList;

// Why the scan cannot pass, whatever its sites; or NULL.
const char *scan_gap(const Scan *scan);
