// Sets of the things that can change a result: the four parts of --use_fast_math, FMA, and the
// floating-point flags that a project gives its host compiler, whose macros device code sees.
#pragma once

#include "compile/variant.h"

typedef unsigned Parts;

enum {
    PARTS_INTRINSICS = 1 << 0,
    PARTS_FTZ = 1 << 1,
    PARTS_DIV = 1 << 2,
    PARTS_SQRT = 1 << 3,
    PARTS_FMA = 1 << 4,
    PARTS_HOST = 1 << 5,
    PARTS_PRECISE = PARTS_FMA,
    PARTS_FAST = (1 << 5) - 1,
};

// for each single `part` of the set
#define FOR_EACH_PART(part, set)                                                                   \
    for (Parts(part) = 1; (part) <= PARTS_HOST; (part) <<= 1)                                      \
        if ((part) & (set))

Parts parts_of(const Variant *variant);

// "ftz"
const char *part_name(Parts part);

// The shortest flags that turn on exactly these parts, the host compiler's being those of `model`.
const char *parts_flags(const Variant *model, Parts parts);

// `model` with those flags in place of its floating-point ones.
Variant *variant_of_parts(const Variant *model, Parts parts);
