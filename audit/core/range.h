// Range specifications, as --range takes them and as the output echoes them.
#pragma once

#include "core/axis.h"
#include "core/batch.h"
#include "core/error.h"

typedef struct {
    int arity;
    const Type *types;
    const char *const *names;
    bool needs_names; // whether a range without "ARG=" is an error
} RangeScope;

// Fills one axis for each argument from the NULL-terminated "[ARG=]SPEC" texts. An argument that
// none of them names takes every bit pattern.
bool ranges_parse(const char *const *texts, const RangeScope *scope, Axis *axes, GError **error);

// A SPEC that gives this axis again.
char *range_echo(const Axis *axis, const char *const *names);
