// The library that `mathaudit run` injects into a user's program on a GPU. CUPTI shows it each call
// to the driver. Everything here runs under one lock, and its own calls to the driver are not
// shown.
#pragma once

#include "launch/auditor.h"

#include <cupti.h>

// The launch that the program has just asked for, and that the driver has not yet begun.
typedef struct {
    AuditedKernel *kernel;
    CUlaunchConfig config;     // a cooperative launch has that attribute
    const uint8_t *parameters; // packed, as the kernel reads them
    size_t parameter_bytes;
    const size_t *offsets; // a list, with one for each parameter
} GpuLaunch;

typedef struct {
    LaunchAuditor auditor;
    const GpuLaunch *in_hand; // or NULL
    int captures;             // streams that are being captured into graphs
} Injection;

extern Injection injection;

// A kernel that the program has asked for or launched.
typedef struct {
    AuditedKernel audited; // with no unit if it has no source
    CUkernel handle;       // in the module that drives
    size_t *offsets;       // as in GpuLaunch
    size_t *sizes;
    size_t parameter_bytes;
    CUfunc_cache cache; // as the program has set it
    bool is_in_graph;
    const char *mismatch; // why it has no unit though a source has its name, or NULL
    Workload recorded;    // by CUPTI
} GpuKernel;

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name
// The arguments of the callback data named `call`.
#define GIVEN(name) ((name##_params *)call->functionParams)

// inject.c

// Unless `result` is success, sets `error` to "<doing>: <the driver's words>".
bool driver_succeeds(CUresult result, const char *doing, GError **error);

// Whether the error is that of a kernel, after which the context is of no more use.
bool driver_is_faulted(CUresult result);

// Puts the reason in the trace, which makes the run `unknown`. The program goes on.
void injection_give_up(const char *kernel, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Saves the trace and ends the program.
G_NORETURN void injection_exit(void);

// Whether another thread of the program is inside the driver.
bool injection_has_calls(void);

// module.c

struct LoadedModule {
    char *ptx; // as it was given
    bool fmad;
    // Whose variables it uses: the same global ones, and copies of the constant ones. Those named
    // mathaudit_* are its own. NULL for the module that drives the program.
    LoadedModule *owner;
    CUlibrary library;     // with an owner, that of the latest kernel to be asked for
    GHashTable *libraries; // with an owner, one for each kernel and context
    void *guarded;         // see shadow_forget()

    const char **options;    // for ptxas
    const char *prefix;      // of its kernels' names on the device, which tells them from any other
    const char **globals;    // see module_globals()
    GHashTable *constants;   // with an owner, that one's names for its own; see module_prepare()
    GHashTable *variables;   // with no owner, the names of those that it shares, by key
    LoadedModule *unprinted; // see module_for_replays()
    LoadedModule *reordered; // see module_reordered()
};

// Nothing is assembled until a kernel or a variable is asked for, and with an owner only that
// kernel.
LoadedModule *module_load(const char *ptx, bool fmad, LoadedModule *owner, GError **error);
void module_unload(LoadedModule *module);
CUlibrary module_library(LoadedModule *module, GError **error);
CUkernel module_kernel(LoadedModule *module, const char *name, GError **error);

// In the current context, or 0. With an owner, it is that of the latest module_kernel().
CUdeviceptr module_variable(const LoadedModule *module, const char *name, size_t *size);

// The list of the .global variables that a module with no owner shares.
const char **module_globals(const LoadedModule *module);

// Copies the owner's constants, after module_kernel().
bool module_prepare(const LoadedModule *module, GError **error);

// The module, or if it would print, a copy that does not.
LoadedModule *module_for_replays(LoadedModule *module);

// The module, or if it has atomics, a copy whose warps reach them in another order.
LoadedModule *module_reordered(LoadedModule *module);

// lookups.c

void lookups_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);

// By its name on the device. NULL for a replay's, and for mathaudit's own.
GpuKernel *kernel_named(const char *symbol);
GpuKernel *kernel_of_handle(CUfunction function);
GpuKernel **kernels_known(void);

// launches.c

// False if the call is no launch of a kernel.
bool launches_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);

// What comes before a launch of the program's. The parameters are as for cuLaunchKernel().
void launch_begin(GpuKernel *kernel, const CUlaunchConfig *config, void **values, void **extra);

bool stream_is_captured(CUstream stream);

// The stream that a call means by its argument.
CUstream stream_of_call(const CUpti_CallbackData *call, CUstream stream);

// graphs.c

void graphs_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);

// Before a context goes, and its graphs with it.
void graphs_forget(CUcontext context);

// machine.c

LaunchMachine *gpu_machine(void);

// Runs the launch in hand with a kernel of any module, and waits for it. `seconds` may be NULL.
bool machine_run(LoadedModule *module, const char *kernel, double *seconds, GError **error);

// Ends the program if a replay has taken the device with it.
void machine_check(const GpuKernel *kernel);

static inline double seconds_now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

// A turn of a loop that polls, and has since `start`.
void pause_since(double start);

// timing.c

// As `time` in LaunchMachine.
void time_replays(LaunchMachine *machine, const LaunchAttempt attempts[2], Workload *totals[2]);

// Keeps the legacy stream busy for 0.2 ms, so that the host's delays in queuing a launch and its
// events are no part of the time between them.
void hold_gpu(void);

// pending.c

// After a launch; `kernel` is NULL for a whole graph.
void pending_add(const GpuKernel *kernel, CUstream stream);

// Now and then: shows the oldest launch that has not ended, and ends the program if it never will.
void pending_watch(void);

// Puts a fault in the trace, with the kernel that it came from.
void pending_note_fault(CUresult fault);

// The number of the oldest launch that has not ended.
uint32_t pending_first(void);

// Before a context goes.
void pending_forget(void);

// Of a launch of any kernel in the earlier run, or infinity if there was none.
double longest_launch_seconds(void);

// cupti.c

// Has CUPTI show every call to `callback`, and unless launches are compared, record their times.
bool cupti_start(CUpti_CallbackFunc callback, GError **error);

// Fetches CUPTI's records, without the lock.
void cupti_flush(bool is_last);

// Moves what has been fetched to the trace.
void cupti_note_times(void);
