// Chooses the targets that a unit is compiled for: one for each version of the user's code.
#pragma once

#include "project/builds.h"

// The options that compile a build for a scan, with no floating-point flag but `extra`, which is
// NULL-terminated.
char **scan_options_of(const UnitBuild *build, const char *const *extra);

// `builds` are those of one unit. Returns, for each, the index of the build that stands for it.
guint *representatives_of(const GPtrArray *builds);
