// A compiler's log, cut down to what the user must read.
#pragma once

#include "core/error.h"

// Drops the warnings and notes from the message of a failed compilation.
void diagnostics_trim(GError *failure);
