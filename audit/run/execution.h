// One run of a program, and the end-to-end comparison of two.
#pragma once

#include "launch/trace.h"
#include "result/run.h"
#include "run/process.h"
#include "run/program.h"

// How the user hears of a long run. Either function may be NULL.
typedef struct {
    void (*show)(void *context, double share, const char *subject);
    void (*tell)(void *context, const char *message);
    void *context;
} RunProgress;

typedef struct Execution Execution;

typedef struct {
    ProgramBuild **builds; // compiled; the first is the one that the others are compared with
    RunJob job;            // but for its folder, variants, toolkit, units and `earlier`
    const Execution *earlier;
    double timeout;  // seconds, or INFINITY
    double patience; // seconds that one replay may take, or 0 for any
    const char *title;
    RunProgress progress;
} ExecutionRequest;

struct Execution {
    const char *folder;
    ProcessEnd end;
    const Trace *trace;
    Heartbeat last;       // where it was when it ended
    double stuck_seconds; // how long it had been there
    uint64_t launches;
    double kernel_seconds;
};

// Takes an environment, and returns it with the GPU that the user named as the only one.
char **run_gpu_environment(const RunGpu *gpu, char **environment);

// A program that fails is no error.
const Execution *execute(UserProgram *program, const ExecutionRequest *request, GError **error);

// Frees the disk that its log of copies takes, after which it cannot be compared.
void execution_drop_copies(const Execution *execution);

// A message of the back end's, with the paths as the user would type them here, and none into the
// toolkit's headers.
const char *with_short_paths(const char *message);

// How it failed, as a clause, or NULL if it did not.
const char *execution_failure(const Execution *execution);

// The same, but also if one of its processes did not reach exit(), and all of precise's did.
const char *execution_failure_beside(const Execution *execution, const Execution *precise);

// Whether it is in none of the job's modules, and so ran on a GPU as it was built.
bool kernel_is_foreign(const KernelTrace *kernel);

// The index of the module that holds a kernel, or SIZE_MAX for a foreign one.
size_t module_of_kernel(const KernelTrace *kernel);

// A comparison with this verdict, and no figure yet.
RunComparison comparison_new(RunVerdict verdict, const char *reason);
RunComparison comparison_of(const Difference *difference, double noise);

// What `other` got back from the device, and whether it failed, beside `precise`, which did not.
// `again` is a second run of precise, which tells noise from the variant's doing; or NULL.
bool executions_compare(const Execution *precise, const Execution *other, const Execution *again,
                        const Tolerance *tolerance, RunComparison *comparison, GError **error);
