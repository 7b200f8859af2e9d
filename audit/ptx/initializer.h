// Reads and replaces the bytes that a module's .global and .const variables start with.
#pragma once

#include "core/error.h"

// As many bytes as the variable has. An address counts as zero.
GByteArray *ptx_initial_bytes(const char *ptx, const char *name, GError **error);

// The module, with a variable initialised to `bytes`, which must be as many as it has.
char *ptx_with_initial_bytes(const char *ptx, const char *name, const GByteArray *bytes,
                             GError **error);
