// The emulator repeats ptxas's work at one level of optimisation only.
#pragma once

#include "core/error.h"

// Fails if the flags change how far ptxas optimises.
bool check_ptxas_level(const char *const *flags, GError **error);
