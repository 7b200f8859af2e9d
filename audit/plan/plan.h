// A request's builds, compiled and loaded: subjects by compilers by variants.
#pragma once

#include "plan/request.h"
#include "result/document.h"
#include "sweep/backend.h"

typedef struct {
    const Request *request; // points at `distinct`, once the builds are compiled
    Request offered;        // without the functions that their target lacks
    Request distinct;       // without the subjects whose code another has: see plan/distinct.h
    GHashTable *same_code;  // from each of its subjects to a GPtrArray of those that it stands for
    GArray *unswept;        // of Build: those of the others
    Backend *backend;
    BuildTarget target;
    Compiler compilers[COMPILER_COUNT];
    size_t compiler_count;
    size_t builds_per_subject;
    Build *builds;
    Runner *runners;
    Runner *oracles;  // subjects by compilers, after the runners: see plan/oracle.h
    Variant *precise; // how a reference of the user's is built
    Variant *unfused; // what code that has no exact value is compared with
    GPtrArray *notes; // what was left out or chosen for the user
} Plan;

// With `one_compiler`, the default is a single compiler even for a single function.
Plan *plan_new(const Request *request, Backend *backend, bool one_compiler, GError **error);
void plan_free(Plan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

// One subject's runners: each variant of the first compiler, then of the second.
Runner *plan_runners(const Plan *plan, size_t subject);

// A new document of this kind, with the plan's "environment".
json_t *plan_document(const Plan *plan, const char *kind);

// Sets "subject", "type" and "arguments".
void put_subject(json_t *object, const Subject *subject);
