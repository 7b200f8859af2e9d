// The builds that `explain` tries: each is compiled and audited once, under one set of limits. A
// quick screen of a few inputs can fail a build, but only a whole audit can pass it.
#pragma once

#include "explain/parts.h"
#include "measure/measure.h"
#include "result/explanation.h"

// What is known of one piece of compiled code, which several trials may share.
typedef struct {
    Build build;
    Runner runner;
    TrialOutcome outcome;
    bool faults;          // it hangs or traps at the input of `breach`
    guint screened;       // how many of the experiment's probes it has survived
    BuildFailure *breach; // an input that it fails on, or NULL
    Result **results;     // of its audit, one for each component; NULL before that
} TrialCode;

typedef struct {
    Subject *rewritten; // NULL for the subject as it is
    const char *patch;  // that makes it of the user's file, or NULL
    const char *expr;   // what that leaves its function returning, if it does no more
    Parts parts;
    Variant *variant;
    TrialCode *code; // NULL until it is compiled
} Trial;

// A trial that may become a remedy.
typedef struct {
    Trial *trial;
    const char *changes; // to the expression, in words; NULL for a change of flags alone
} Candidate;

typedef struct {
    Request request; // borrows all that it points to
    const Variant *accused;
    Backend *backend;
    Reporter reporter;
    Plan *plan; // gives the compiler, the target and the oracle
    Domain *domain;
    GArray *probes; // of Input: a thin sample, the steps, and every witness so far
    GHashTable *trials;
    GHashTable *codes;
    Candidate **candidates;
    bool has_steps;
    int audits;
    GError *failure; // once it is set nothing more is tried, and every trial counts as failing
} Experiment;

// `accused` is the build to explain, and one of the request's variants.
Experiment *experiment_new(const Request *request, const Variant *accused, Backend *backend,
                           Reporter reporter, GError **error);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

// The subject as it is.
Trial *experiment_build(Experiment *experiment, Parts parts);

// `text`, unless it is NULL, is compiled in place of the expression of `original`.
Trial *experiment_rewriting(Experiment *experiment, const Subject *original, const char *text,
                            Parts parts);

// `edited` comes from subject_with_lines().
Trial *experiment_editing(Experiment *experiment, Subject *edited, Parts parts);

const Subject *trial_subject(const Experiment *experiment, const Trial *trial);

// Does nothing for a trial that is a candidate already.
void experiment_add_candidate(Experiment *experiment, Trial *trial, const char *changes);

// Where an audit's result breaks its limits or its assertion, or NULL.
const Breach *result_breach(const Result *result);

// Of any component of an audited build. The error is NaN if there is none.
Maximum largest_error(const TrialCode *code, Metric metric);

// These take a NULL-terminated list.
void experiment_decide(Experiment *experiment, Trial *const *trials);

// Whether it is not yet known to fail.
bool experiment_screen(Experiment *experiment, Trial *trial);

bool experiment_passes(Experiment *experiment, Trial *trial);

// Gives the trials results, even those that a screen would reject. None may be rewritten, unless it
// is the only one.
void experiment_audit(Experiment *experiment, Trial *const *trials);

// The accused build or, if that did not return, the precise or the unfused one. NULL if none did.
const TrialCode *experiment_audited(Experiment *experiment);

// Adds probes at the steps of the result. Where every input is audited there is no need.
void experiment_probe_steps(Experiment *experiment);

// Sets the limits of an experiment that had none. What was audited without them is then open again.
void experiment_set_limits(Experiment *experiment, Limits limits);

// Appends to `probes`, an array of Input, the domain's inputs within `reach` of `centre` along each
// argument.
void add_neighbours(GArray *probes, const Domain *domain, const Input *centre, int reach);

// Looks for steps of the oracle's value between the `probes`, and appends the inputs around each.
bool add_steps(GArray *probes, const Domain *domain, const Oracle *oracle, GError **error);
