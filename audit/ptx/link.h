// Joins the PTX of several units into one module, which the emulator, ptxas and the driver all
// take.
#pragma once

#include "core/error.h"

// `modules` and `roots` are NULL-terminated. The result has the first module's target, and holds
// what the roots, which are symbols of the first module, reach; for NULL, all of every module.
//
// A unit keeps its own functions and its static variables, under a new name where two would clash.
// Any other symbol is that of the first module to export it. Those that none does stay .extern,
// and their names are added to `missing`, unless the driver supplies them.
char *ptx_link(const char *const *modules, const char *const *roots, GPtrArray *missing,
               GError **error);
