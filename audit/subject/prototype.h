// The types of the user's code: asked of the compiler, or declared for an expression.
#pragma once

#include "subject/glue.h"
#include "subject/source.h"

// The line that includes the user's file.
const char *source_inclusion(const Source *source);

// The prototype of the function that the option `origin` names. `type` chooses among overloads
// and instances of a template, and `callee` gets the name that calls the one chosen. Fails, with
// the candidates, if there is none, and if it takes or returns what is no shape.
bool prototype_of_function(const Source *source, const char *origin, const char *name, Type type,
                           Prototype *prototype, char **callee, GError **error);

// What the glue's code gives: NULL if that is no shape.
bool shape_of_code(const Source *source, const Glue *glue, const Shape **shape, GError **error);

// Says that a name is none of the file's device functions, and which are.
bool fail_no_function(const Source *source, const char *origin, const char *name, GError **error);

// Adds a parameter for each of the NULL-terminated "TYPE:NAME" texts.
bool parameters_declare(Prototype *prototype, const char *const *texts, GError **error);

// Adds one of `type` for each name of `code` that the compiler's `log` calls undefined, in
// alphabetical order. Returns whether there was any.
bool parameters_infer(Prototype *prototype, const char *code, const char *log, Type type);

// Sets the signature's arguments, and their names: a vector v gives v_x, v_y and so on.
const char **parameters_flatten(const Prototype *prototype, Signature *signature, GError **error);
