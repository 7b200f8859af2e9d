// What a build's flags tell ptxas, whose work the emulator has to repeat.
#pragma once

#include "core/error.h"

// Whether it may fuse a product into a sum. Fails if the flags change how far it optimises.
bool ptxas_fuses(const char *const *flags, bool *fuses, GError **error);
