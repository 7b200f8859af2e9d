// Special and negative inputs that lie outside a domain's ranges. They are tried all the same.
#pragma once

#include "core/domain.h"

#include <glib.h>

// An array of Input, all different: each such value of each argument, beside special and ordinary
// values of the others.
GArray *outside_inputs(const Domain *domain);
