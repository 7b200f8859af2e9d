// Tries builds of one subject against one set of limits, judging each only once.
// A failure may come from a screen of a few inputs. A pass always comes from a whole audit.
#pragma once

#include "explain/parts.h"
#include "plan/audit.h"

typedef enum { OUTCOME_OPEN, OUTCOME_FAILS, OUTCOME_PASSES, OUTCOME_UNDECIDED } Outcome;

// What is known of one piece of compiled code, which several trials may share.
typedef struct {
    Build build;
    Runner runner;
    char *subject_code; // see checksum_of_subject()
    Outcome outcome;
    bool faults;     // it hangs or traps at the input of `breach`
    guint screened;  // how many of the lab's probes it has survived
    json_t *breach;  // "at", "got" and "want" of an input that it fails on, or NULL
    json_t *results; // of its audit, one for each component; NULL before that
} Evidence;

typedef struct {
    Subject *rewritten; // NULL for the subject as it is
    Parts parts;
    Variant *variant;
    Evidence *evidence; // NULL until it is compiled
} Trial;

typedef struct {
    Request request; // borrows all that it points to
    const Variant *accused;
    Backend *backend;
    Reporter reporter;
    Plan *plan; // gives the compiler, the target and the oracle
    Domain *domain;
    GArray *probes; // of Input: a thin sample, the steps, and every witness so far
    GHashTable *trials;
    GHashTable *evidence;
    bool has_steps;
    int audits;
    GError *failure; // once it is set nothing more is tried, and every trial counts as failing
} Lab;

// `accused` is the build to explain, and one of the request's variants.
Lab *lab_new(const Request *request, const Variant *accused, Backend *backend, Reporter reporter,
             GError **error);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

// The subject as it is.
Trial *lab_build(Lab *lab, Parts parts);

// `text`, unless it is NULL, is compiled in place of the expression of `original`.
Trial *lab_rewriting(Lab *lab, const Subject *original, const char *text, Parts parts);

const Subject *trial_subject(const Lab *lab, const Trial *trial);

// Where an audit's result breaks its limits or its assertion, or NULL.
const json_t *result_breach(const json_t *result);

// These take a NULL-terminated list.
void lab_decide(Lab *lab, Trial *const *trials);

// Whether it is not yet known to fail.
bool lab_screen(Lab *lab, Trial *trial);

bool lab_passes(Lab *lab, Trial *trial);

// Gives the trials results, even those that a screen would reject. None may be rewritten, unless it
// is the only one.
void lab_audit(Lab *lab, Trial *const *trials);

// The accused build or, if that did not return, the precise or the unfused one. NULL if none did.
const Evidence *lab_audited(Lab *lab);

// Adds probes at the steps of the result. Where every input is audited there is no need.
void lab_probe_steps(Lab *lab);

// Sets the limits of a lab that had none. What was audited without them is then open again.
void lab_set_limits(Lab *lab, Limits limits);
