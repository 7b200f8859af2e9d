// Tells whether two pieces of PTX are the same code, wherever and whenever they were compiled.
#pragma once

#include "core/error.h"

// A digest of the function `root` with all the functions and initial data that it reaches, or for
// NULL of every function. A call through a pointer counts as reaching them all. NULL if the text
// is malformed or has no such function.
char *ptx_fingerprint(const char *ptx, const char *root, GError **error);
