// The names of kernels and variables, as they compare between compilations and as users read them.
#pragma once

#include "core/record.h"

// The mangled name without what two compilations of one file may spell differently: the hashes of
// anonymous namespaces and static names, and the list of targets in CUB's and Thrust's namespaces.
char *symbol_key(const char *mangled);

// "loss(float const*, float*, int)"
char *symbol_demangled(const char *mangled);

// The types of a function's parameters, as its demangled name spells them; none if it has no list.
const char **parameter_types(const char *demangled);

// A glob with * and ? chooses a kernel if it matches its demangled name, or that without the
// parameters, the template arguments or the namespaces. With no globs, every kernel is chosen.
bool kernel_is_chosen(const char *demangled, const char *const *globs);
