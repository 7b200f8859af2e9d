// Links code that calls mathaudit/precise.cuh with the wrappers, as PTX, which both back ends take.
#pragma once

#include "compile/build.h"

// Whether a build's PTX, or ptxas's complaint about it, names a wrapper that is not defined.
bool lacks_wrapper(const char *text);

// Appends the wrappers, compiled with default flags, to the PTX.
bool link_wrappers(Compiled *compiled, Compiler compiler, int arch, GError **error);
