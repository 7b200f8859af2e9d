// The named constants that an expression may use.
#pragma once

#include "core/floats.h"

typedef struct {
    const char *name;
    Type type;
    double value; // rounds to `type` as the constant's own digits do
} Constant;

// NULL if there is none.
const Constant *constant_find(const char *name);

// The constant that std::numeric_limits<type>::member() returns, or NULL.
const Constant *constant_of_limits(Type type, const char *member);
