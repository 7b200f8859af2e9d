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
} Injection;

extern Injection injection;

// inject.c

// Unless `result` is success, sets `error` to "<doing>: <the driver's words>".
bool driver_succeeds(CUresult result, const char *doing, GError **error);

// Puts the reason in the trace, which makes the run `unknown`. The program goes on.
void injection_give_up(const char *kernel, const char *format, ...) G_GNUC_PRINTF(2, 3);

// module.c

struct LoadedModule {
    char *ptx; // as it was given
    bool fmad;
    // Whose variables it uses: the same global ones, and copies of the constant ones. Those named
    // mathaudit_* are its own. NULL for the module that drives the program.
    LoadedModule *owner;
    CUlibrary library;     // with an owner, that of the latest kernel to be asked for
    GHashTable *libraries; // with an owner, one for each kernel, by name
    void *guarded;         // see shadow_forget()
};

// With an owner, nothing is assembled until a kernel is asked for.
LoadedModule *module_load(const char *ptx, bool fmad, LoadedModule *owner, GError **error);
void module_unload(LoadedModule *module);
CUkernel module_kernel(LoadedModule *module, const char *name, GError **error);

// In the current context, or 0. With an owner, it is that of the latest module_kernel().
CUdeviceptr module_variable(const LoadedModule *module, const char *name, size_t *size);

// The list of the .global variables that a module with no owner shares.
const char **module_globals(const LoadedModule *module);

// machine.c

// Runs the launch in hand with a kernel of any module, and waits for it. `seconds` may be NULL.
bool machine_run(LoadedModule *module, const char *kernel, double *seconds, GError **error);
