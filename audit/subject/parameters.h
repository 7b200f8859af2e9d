// The parameters of an expression in the scope of the user's file.
#pragma once

#include "subject/shape.h"

// Adds one for each of the NULL-terminated "TYPE:NAME" texts.
bool parameters_declare(Prototype *prototype, const char *const *texts, GError **error);

// Adds one of `type` for each name of `code` that the compiler's `log` calls undefined, in
// alphabetical order. Returns whether there was any.
bool parameters_infer(Prototype *prototype, const char *code, const char *log, Type type);

// Sets the signature's arguments, and their names: a vector v gives v_x, v_y and so on.
// Free the names with g_strfreev().
char **parameters_flatten(const Prototype *prototype, Signature *signature, GError **error);
