// Inputs that are worth trying by name, since a random sample would miss them.
#pragma once

#include "core/axis.h"

enum { MAX_SPECIALS = 24 };

// Zeros, subnormals, 1, the largest finite values, infinities and NaN, and a few plain negatives.
int special_values(Type type, uint64_t bits[MAX_SPECIALS]);

// What the axis holds of the specials, its ends, small integers and halves, and neighbours of 1,
// of 2 and of the poles: at most `capacity`, all different, the most important first.
int notable_values(const Axis *axis, uint64_t *bits, int capacity);
