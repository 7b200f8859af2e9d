// What only the text of the user's files can tell: the names of functions and of their parameters,
// and whether a zero was written. Types and values come from the compiler.
#pragma once

#include "core/error.h"

typedef struct {
    const char *name; // with its namespaces and classes
    const char *head; // the text before its body, on one line
    bool is_kernel;
} Declaration;

// The device functions and kernels that a file defines, then those of the files that it includes
// in quotes. `options` give the include path.
Declaration **declarations_of(const char *path, const char *const *options);

typedef enum { UNINITIALISED, INITIALISED, INITIALISED_CONSTANT } Initialisation;

// The least that any definition in `source` of a device variable with that name has.
Initialisation initialisation_of(const char *source, const char *name);

// Whether `source` gives that variable a value at run time: by cudaMemcpyToSymbol or through its
// address, or by a statement that assigns to it.
bool is_written_at_run_time(const char *source, const char *name);

// The name without its qualifiers and template arguments.
char *simple_name(const char *name);

// One name for each parameter of the function that is defined at a line; "" for one that has none.
// NULL if no such definition is seen there, as when a macro makes it.
const char **parameter_names(const char *path, int line, const char *function);
