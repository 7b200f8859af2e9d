// How a piece of the user's code is really built: by which units, for which targets, and with which
// macros and floating-point flags. Audits, gates, explain and scan all ask here.
#pragma once

#include "project/project.h"

// A virtual architecture, which is what decides the code: 90 and "a" for compute_90a.
typedef struct {
    int number;
    char suffix[2];
} Architecture;

// One pass of nvcc over one unit.
typedef struct {
    const Unit *unit;
    const Project *project; // NULL, unless the caller sets it for linking
    Architecture target;    // as the project asks for it
    // The same, unless this nvcc lacks that target: then its nearest, and `options` set
    // __CUDA_ARCH__ as the project has it.
    Architecture compiled_for;
    const char **options; // for nvcc_compile(): all but -arch and the unit's `float_flags`
    const char *name;     // "a.cu for sm_75 with -use_fast_math": unique in its list
} UnitBuild;

// "sm_90a"
const char *target_name(Architecture target);

// "-arch=compute_90a", which compiles the build to PTX.
const char *build_arch_option(const UnitBuild *build);

// Reads "sm_90", "compute_90a" and the like.
bool architecture_parse(const char *text, Architecture *architecture);

// The lists below are NULL on failure. Targets ascend within a unit. A unit
// without -arch has nvcc's default. With -arch=native it has this machine's GPU, or where there is
// none, every target. `only`, if not NULL, takes the place of the unit's own targets.

// The builds of one unit. Fails if it has a `problem`.
UnitBuild **builds_of_unit(const Unit *unit, const Architecture *only, GError **error);

// Every build that holds the code of `file`: of the units that compile it, and of those in which
// the preprocessor, given the user's `added` -I and -D too, finds it included. Fails if there is
// none, or if one may have been missed.
UnitBuild **builds_of_file(const Project *project, const char *file, const char **added,
                           const Architecture *only, GError **error);

// For code that is in no file: one build for each target and set of nvcc's floating-point flags.
UnitBuild **builds_of_flags(const Project *project, const Architecture *only, GError **error);

// The unit's floating-point flags without the host compiler's. Those only define macros, which only
// a file of the user's can look at.
const char **unit_device_float_flags(const Unit *unit);

// Whether the project itself asks for the build's target.
bool build_has_own_target(const UnitBuild *build);

// Adds --build-flags to a suggested command that has no -p to give, with `target` if not NULL.
void append_build_flags(GString *command, const Unit *unit, const Architecture *target);

// Whether a unit may hold a file, by a quick look at #include lines.
typedef enum {
    INCLUSION_NONE,
    INCLUSION_UNSEEN,   // not as far as it goes, but some header of the project was not found
    INCLUSION_POSSIBLE, // some #include, under whatever condition, may name the file
} Inclusion;

// `path` is resolved. `cache` holds the #include lines of the files read so far, by their paths.
Inclusion unit_inclusion(const Unit *unit, const char *path, GHashTable *cache);
