// Where builds run: a GPU, or its emulation. This is all that the auditor knows of either.
#pragma once

#include "emu/machine.h"
#include "subject/build.h"

#define DEFAULT_TIMEOUT 4.0

typedef struct Backend Backend;
typedef struct Sweep Sweep;

// A build, loaded and ready to run. Threads share it.
typedef struct {
    Backend *backend;
    const Build *build;
    const char *caveat; // why the bits may not be the GPU's, or NULL
    int reading;        // see EmuOptions
    int other_readings; // how many the caveats allow
    bool is_rehearsed;  // it is known to return on every input that it will be given
    void *code;
} Runner;

// Which build did not return, and where. `variant` is NULL while all have.
typedef struct {
    const Subject *subject;
    const Variant *variant;
    Input input;
    Fault fault;
} FaultRecord;

struct Backend {
    const char *name;   // "gpu" or "emu"
    const char *device; // the GPU's name, or that of the one modelled
    int arch;
    bool is_hardware;
    size_t batch_rows;       // how many rows it likes to evaluate at once
    double timeout;          // seconds after which the user's code is taken to hang
    FaultRecord first_fault; // behind the error of a failed evaluation; its reader clears it

    bool (*load)(Runner *runner, GError **error);
    void (*unload)(Runner *runner);

    // A lane is one thread's means to run a build, on batches of up to `rows`.
    void *(*open_lane)(const Runner *runner, size_t rows, GError **error);
    bool (*evaluate)(void *lane, const Batch *batch, void *results, GError **error);
    void (*close_lane)(void *lane);
    bool (*attempt)(const Runner *runner, const Batch *batch, void *results, Fault *fault,
                    GError **error);

    // Judges a whole sweep itself, if it has a judge and the reference is one that it can run.
    bool (*can_judge)(const Sweep *sweep);
    bool (*can_assert)(const Sweep *sweep); // whether that judge takes the assertion too
    bool (*prepare)(const Sweep *sweep, GError **error); // start-up, which is not timed
    bool (*sweep)(const Sweep *sweep, GError **error);

    // If set, shows that the user's code returns at every input of a sweep, or fails.
    bool (*rehearse)(const Sweep *sweep, GError **error);

    void (*free)(Backend *backend);
};

Backend *gpu_backend_new(int device_index, GError **error);
Backend *emu_backend_new(void);
void backend_free(Backend *backend);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backend, backend_free)

bool runner_load(Runner *runner, Backend *backend, const Build *build, GError **error);
bool runner_load_reading(Runner *runner, const Runner *like, int reading, GError **error);
void runner_clear(Runner *runner);

PORTABLE Type runner_result_type(const Runner *runner) {
    return runner->build->subject->signature.result;
}

// Fills the column `results` for a batch of any size.
bool runner_evaluate(const Runner *runner, const Batch *batch, void *results, GError **error);

// The same for the user's file. Code that does not return is no error here, but sets `fault`.
bool runner_attempt(const Runner *runner, const Batch *batch, void *results, Fault *fault,
                    GError **error);
