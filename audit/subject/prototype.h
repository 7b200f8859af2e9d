// Asks the compiler for the types of the user's code.
#pragma once

#include "subject/glue.h"
#include "subject/source.h"

// The line that includes the user's file.
char *source_inclusion(const Source *source);

// The prototype of the function that the option `origin` names. `type` chooses among overloads
// and instances of a template, and `callee` gets the name that calls the one chosen. Fails, with
// the candidates, if there is none, and if it takes or returns what is no shape.
bool prototype_of_function(const Source *source, const char *origin, const char *name, Type type,
                           Prototype *prototype, char **callee, GError **error);

// What the glue's code gives: NULL if that is no shape.
bool shape_of_code(const Source *source, const Glue *glue, const Shape **shape, GError **error);

// Says that a name is none of the file's device functions, and which are.
bool fail_no_function(const Source *source, const char *origin, const char *name, GError **error);
