// The PTX of a job's units inside the user's process: found by name, and loaded when first needed.
#pragma once

#include "launch/job.h"
#include "launch/machine.h"
#include "launch/mix.h"

typedef struct {
    char *text;
    GHashTable *names; // of its kernels and variables, by symbol_key()
    Mixer *mixer;
    LoadedModule *module;
} UnitImage;

typedef struct {
    const RunJob *job;
    LaunchMachine *machine;
    const JobUnit *source;
    int number;
    UnitImage *images; // by variant
} ProgramUnit;

ProgramUnit **units_of_job(const RunJob *job, LaunchMachine *machine);

bool units_have(ProgramUnit **units, const char *key);
bool unit_has_stem(const ProgramUnit *unit, const char *stem);

// The unit that has all the keys of a module that the program registered. `twins` counts the
// modules with the same keys that were registered before it. `stem` is its source's name without
// folder and extension, or NULL. Gives NULL with no error if there is none, and fails if it
// cannot tell.
ProgramUnit *unit_with_keys(ProgramUnit **units, const char **keys, size_t twins, const char *stem,
                            GError **error);

// What a variant calls the kernel or variable with that key.
const char *unit_name(ProgramUnit *unit, int variant, const char *key, GError **error);

// Whether a kernel, with all that it calls, is the same code in a variant as in the first.
bool unit_keeps_kernel(ProgramUnit *unit, int variant, const char *key);

Provenance unit_provenance(const ProgramUnit *unit);
Mixer *unit_mixer(ProgramUnit *unit, int variant, GError **error);

// The driving variant's has the job's precise and probed sites, and owns the variables.
LoadedModule *unit_module(ProgramUnit *unit, int variant, GError **error);

// A module for the caller to unload.
LoadedModule *unit_load_mix(ProgramUnit *unit, int variant, MathSite **precise, MathSite **probed,
                            GError **error);
