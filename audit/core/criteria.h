// What a build's results are held to: the user's limits and NVIDIA's documented bound.
// Plain data, which the GPU reads too.
#pragma once

#include "core/portable.h"

// The kinds of finding in their order of precedence, then what else an input can be marked with.
typedef enum {
    MARK_SPURIOUS_NAN,
    MARK_MISSED_NAN,
    MARK_SPURIOUS_INF,
    MARK_MISSED_INF,
    MARK_SPURIOUS_ZERO,
    MARK_FLUSHED,
    MARK_WRONG_SIGN,
    MARK_ZERO_SIGN,
    MARK_OVER_LIMIT,
    MARK_OVER_DOCUMENTED,
    MARK_UNSETTLED,
    MARK_EXEMPT,
    // Bin k of the histogram holds errors above 2^(k-1) ULP, up to 2^k; the last has no end.
    MARK_FIRST_BIN,
    MARK_COUNT = 32,
} Mark;

enum {
    KIND_COUNT = MARK_OVER_LIMIT,
    LOCATED_MARK_COUNT = MARK_EXEMPT, // the marks whose inputs are located, not only counted
    BIN_COUNT = MARK_COUNT - MARK_FIRST_BIN,
};

#define MARK_BIT(mark) (UINT32_C(1) << (mark))
#define KIND_BITS (MARK_BIT(KIND_COUNT) - 1)

typedef enum { METRIC_ULP, METRIC_ABS, METRIC_REL, METRIC_COUNT } Metric;

#define NO_LIMIT (-1.0)

typedef struct {
    double max[METRIC_COUNT]; // or NO_LIMIT
    uint32_t allowed_kinds;
    uint32_t denied_kinds;
    bool allows_subnormal_input;
    bool within_documented;
} Limits;

#define LIMITS_NONE ((Limits){.max = {NO_LIMIT, NO_LIMIT, NO_LIMIT}})

typedef enum {
    RULE_NONE,
    RULE_FLOATS, // NVIDIA's ULP: how many floats lie between the result and `want`
    RULE_ABS,
    RULE_REL,
} RuleKind;

typedef struct {
    RuleKind kind;
    double bound;
    double growth; // floor(growth * |argument|) is added to the bound
} Rule;

// One rule while an argument is in [low, high], and another outside.
typedef struct {
    int argument;
    bool of_magnitude;
    double low;
    double high;
    Rule inside;
    Rule outside;
} Bound;

typedef struct {
    Limits limits;
    Bound documented;
    bool flushes; // NVIDIA's bounds leave out subnormals where the build flushes them
} Criteria;

PORTABLE bool limits_are_numeric(const Limits *limits) {
    return limits->max[METRIC_ULP] >= 0 || limits->max[METRIC_ABS] >= 0 ||
           limits->max[METRIC_REL] >= 0;
}

PORTABLE bool limits_are_set(const Limits *limits) {
    return limits_are_numeric(limits) || limits->denied_kinds || limits->within_documented ||
           limits->allowed_kinds || limits->allows_subnormal_input;
}

PORTABLE bool bound_is_set(const Bound *bound) {
    return bound->inside.kind != RULE_NONE || bound->outside.kind != RULE_NONE;
}

PORTABLE Rule bound_rule_at(const Bound *bound, double argument) {
    double at = bound->of_magnitude ? fabs(argument) : argument;
    return at < bound->low || at > bound->high ? bound->outside : bound->inside;
}

#ifndef __CUDACC__
#include "core/error.h"

// "spurious_nan", for a mark below KIND_COUNT.
const char *kind_name(Mark kind);

// "max_ulp"
const char *metric_key(Metric metric);

// Reads a list of kinds. `subnormal_input` is taken only where the pointer for it is given.
bool kinds_parse(const char *text, uint32_t *kinds, bool *subnormal_input, GError **error);

// "2^-22 absolute for x in [0.5, 2], else 2 ULP"
char *bound_describe(const Bound *bound, const char *argument_name);
#endif
