// A request's builds, compiled and loaded: subjects by compilers by variants.
#pragma once

#include "plan/request.h"
#include "result/document.h"
#include "sweep/sweep.h"

typedef struct {
    const Request *request; // points at `distinct`, once the builds are compiled
    Request offered;        // without the functions that their target lacks
    Request distinct;       // without the subjects whose code another has
    Subject **
        *same_code;  // for each of its subjects, a list of those that it stands for, itself first
    GArray *unswept; // of Build: those of the others
    Backend *backend;
    BuildTarget target;
    Compiler compilers[COMPILER_COUNT];
    size_t compiler_count;
    size_t builds_per_subject;
    Build *builds;
    Runner *runners;
    Runner *oracles;     // subjects by compilers, after the runners
    Variant *precise;    // how a reference of the user's is built
    Variant *unfused;    // what code that has no exact value is compared with
    const char ***notes; // a list of what was left out or chosen for the user
} Plan;

// With `one_compiler`, the default is a single compiler even for a single function.
Plan *plan_new(const Request *request, Backend *backend, bool one_compiler, GError **error);
void plan_free(Plan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

// One subject's runners: each variant of the first compiler, then of the second.
Runner *plan_runners(const Plan *plan, size_t subject);

// Where and how the builds run, with the notes so far.
Environment *plan_environment(const Plan *plan);
#define PLAN_NOTE(plan, ...) APPEND(*(plan)->notes, text_format(__VA_ARGS__))

// Each one's name and type.
Argument **subject_arguments(const Subject *subject);

// The build whose results stand in for a subject's exact value. Its subject is NULL if none does.
Build oracle_build(const Plan *plan, const Subject *subject, Compiler compiler);

// What one of the plan's runners is judged against.
Oracle plan_oracle(const Plan *plan, const Runner *runner);

// A result's `reference`: "exact", "user", a variant's name, or NULL for no oracle.
const char *oracle_name(const Oracle *oracle, const Subject *subject);

// Takes a plan whose builds are compiled but not loaded, and leaves in its request the first of
// each set of equal subjects. Fails if the back end cannot run the target of one that is left.
bool plan_keep_distinct(Plan *plan, GError **error);

// A result's `builds` and `label`, which may be NULL.
const char **plan_build_names(const Plan *plan, const Subject *subject);
const char *plan_label(const Plan *plan, const Subject *subject);

// Refuses a --set that names no variable, and any limit on code that reads a variable without a
// value. Otherwise it notes such variables, and those that keep their initialiser.
bool check_variables(const Plan *plan, size_t build_count, GError **error);

// Notes that the oracle is the user's code, if it holds intrinsics written by hand.
void note_approximate_oracle(const Plan *plan);

// Notes the files of the working tree that a source from --against-git includes.
void note_present_headers(const Plan *plan);

// Notes that the build which stands in for a reference gives NaN at finite inputs. It is tried on
// `sample` or, if that has no rows, on a few inputs of the sweep's whole domain.
bool note_nan_oracle(const Plan *plan, const Sweep *sweep, const Batch *sample, GError **error);

// Where a build of the user's source starts, or NULL for other subjects.
CodePlace *source_place(const Build *build);
