// Compiles and reads every distinct build of every unit of a project, in parallel.
#pragma once

#include "project/builds.h"
#include "scan/occurrences.h"
#include "scan/scan.h"

// A unit, as it is built for one target and for those that have the same code of the user's.
typedef struct {
    const Unit *unit;
    Architecture target;           // 0 for a PTX file, or if the unit's flags are not known
    const char **same_targets;     // by name
    const char **targets_left_out; // by --arch, or only guessed and not compiling
    bool is_one_of_several;        // the unit has other code for another target
    UnitContents contents;
    const char *failure; // NULL if it was scanned
} ScannedUnit;

bool unit_is_ptx(const Unit *unit);
bool project_needs_nvcc(const Project *project);

// A list in the project's order. Where files were named, headers come last, and
// those that another file includes are left out.
ScannedUnit **scan_units(const Project *project, const ScanRequest *request, GError **error);

// The options that compile a build for a scan, with no floating-point flag but `extra`, which is
// NULL-terminated.
const char **scan_options_of(const UnitBuild *build, const char *const *extra);

// `builds` are those of one unit. Returns, for each, the index of the build that stands for it.
size_t *representatives_of(UnitBuild **builds);
