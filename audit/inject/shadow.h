// What the injected library knows of device memory: it saves and restores it around replays, and
// logs what the program gets back.
#pragma once

#include "inject/inject.h"

bool shadow_open(GError **error);

// At exit, when the driver may be gone already.
void shadow_close(void);

// The start and the end of each call that the program makes to the driver, but for launches.
void shadow_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);

// Before each launch of the program's that is not captured. `module` drives, and `name` is the
// kernel's in it. All is NULL, and no launch is in hand, for a graph or a kernel with no source.
void shadow_on_launch(LoadedModule *module, const char *name);

// Waits until the device is idle. False if it will not be, as while a stream is being captured.
bool machine_quiesce(void);

// As in LaunchMachine, on an idle device, except that shadow_resume() brings back what was saved
// and not what was kept: the program's own launch is still to come. It is called after a failure
// too.
bool shadow_save(GError **error);
bool shadow_keep(GError **error);
void shadow_restore(void);
void shadow_resume(void);
bool shadow_read(size_t index, BufferPair *pair);

// After a real run: fails if it wrote where the guarded one did not, and nothing was saved.
bool shadow_verify(GError **error);

// Comes between shadow_save() and a module's first real run of the launch in hand. It runs a
// guarded copy of the kernel, saves what that would write, and leaves memory as it was saved. With
// a stop, the real kernel does not run. Gives `stop` and its place, and `counts`.
LaunchResult shadow_guard(LoadedModule *module, const char *name, double seconds_allowed);

// Whether the launch writes more than can be saved at once. Then no real run of it may follow:
// shadow_guard() replays it in slices of its grid, after precise's first.
bool shadow_is_sliced(void);

// Whether even a replay of precise needs a guarded run, which is what compares slices and printf().
bool shadow_needs_guard(void);

// If this module was the latest to be guarded and has had no real run, its guarded copy, whose
// probes have run; or else NULL.
LoadedModule *shadow_stopped(const LoadedModule *module);

// Frees `module->guarded`.
void shadow_forget(LoadedModule *module);
