// What only the text of the user's files can tell: the names of functions and of their parameters.
// Types come from the compiler, so a misreading here costs a name and never a result.
#pragma once

#include "core/error.h"

typedef struct {
    char *name; // with its namespaces and classes
    char *head; // the text before its body, on one line
    bool is_kernel;
} Declaration;

// The device functions and kernels that a file defines, then those of the files that it includes
// in quotes. `options` give the include path.
GPtrArray *declarations_of(const char *path, const char *const *options);

// The name without its qualifiers and template arguments.
char *simple_name(const char *name);

// One name for each parameter of the function that is defined at a line; "" for one that has none.
// NULL if no such definition is seen there, as when a macro makes it. Free with g_strfreev().
char **parameter_names(const char *path, int line, const char *function);
