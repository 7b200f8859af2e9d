// The names of kernels and variables, as they compare between compilations and as users read them.
#pragma once

#include "core/record.h"

// The mangled name without what two compilations of one file may spell differently: the hashes of
// anonymous namespaces and static names, and the list of targets in CUB's and Thrust's namespaces.
char *symbol_key(const char *mangled);

// "loss(float const*, float*, int)"
char *symbol_demangled(const char *mangled);

// Whether it is libcudadevrt's, which nvcc links into the program's module under -rdc.
bool symbol_is_device_runtime(const char *symbol);

// The types of a function's parameters, as its demangled name spells them; none if it has no list.
const char **parameter_types(const char *demangled);

// A glob with * and ? chooses a kernel if it matches its demangled name, or that without the
// parameters, the template arguments or the namespaces. With no globs, every kernel is chosen.
bool kernel_is_chosen(const char *demangled, const char *const *globs);

// The name, without folder and extension, of the source of an image that this process registers;
// NULL if it is stripped. `binary` gets the path of the executable or library.
char *source_stem_at(const void *image, const char **binary);
