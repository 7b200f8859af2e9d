// Works on whole PTX modules as text: links several into one that the emulator, ptxas and the
// driver all take, sets the initial bytes of variables, and tells whether two are the same code.
#pragma once

#include "core/error.h"

// `modules` and `roots` are NULL-terminated. The result has the first module's target, and holds
// what the roots, which are symbols of the first module, reach; for NULL, all of every module.
//
// A unit keeps its own functions and its static variables, under a new name where two would clash.
// Any other symbol is that of the first module to export it. Those that none does stay .extern,
// and their names are added to the list `missing`, if not NULL, unless the driver supplies them.
char *ptx_link(const char *const *modules, const char *const *roots, const char ***missing,
               GError **error);

// As many bytes as the variable has. An address counts as zero.
GByteArray *ptx_initial_bytes(const char *ptx, const char *name, GError **error);

// The module, with a variable initialised to `bytes`, which must be as many as it has.
char *ptx_with_initial_bytes(const char *ptx, const char *name, const GByteArray *bytes,
                             GError **error);

// A digest of the function `root` with all the functions and initial data that it reaches, or for
// NULL of every function. A call through a pointer counts as reaching them all. NULL if the text
// is malformed or has no such function.
char *ptx_fingerprint(const char *ptx, const char *root, GError **error);

// The module, in which `root` and the functions that it reaches find some .global variables
// elsewhere. `address_of` gives 0 for those that stay.
char *ptx_with_variables_at(const char *ptx, const char *root,
                            uint64_t (*address_of)(const char *name, void *context), void *context,
                            GError **error);

// The module, with calls to printf that print nothing.
char *ptx_without_printing(const char *ptx);

// The module, in which each warp of a kernel with atomics first sleeps for some microseconds, so
// that they come in another order. NULL if it has no atomics or cannot be read.
char *ptx_with_jitter(const char *ptx);

// The module with no functions but those that `root` reaches, which ptxas reads much sooner. It
// keeps the variables that they use, and in their order those that `is_wanted`.
char *ptx_cut_down(const char *ptx, const char *root,
                   bool (*is_wanted)(const char *name, void *context), void *context,
                   GError **error);
