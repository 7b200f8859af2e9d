// Interval arithmetic over MPFR, for tier 3.
#pragma once

#include "core/floats.h"
#include "reference/function.h"

#include <mpfr.h>

typedef enum {
    // Exactly `low`, which may be a signed zero, an infinity or NaN. `high` is the same.
    INTERVAL_POINT,
    // A finite number strictly between the ends. So (0, tiny) and (huge, inf) hold what is beyond
    // MPFR's range, and (1 - ulp, 1) is known to be under 1.
    INTERVAL_OPEN,
    INTERVAL_UNKNOWN,
} IntervalKind;

typedef struct {
    IntervalKind kind;
    mpfr_t low;
    mpfr_t high;
} Interval;

// The precision is at least 64 bits.
void interval_init(Interval *interval, mpfr_prec_t precision);
void interval_clear(Interval *interval);

// Declares an interval with the precision of `like`, which is cleared at the end of the scope.
#define INTERVAL_LIKE(name, like)                                                                  \
    __attribute__((cleanup(interval_clear))) Interval name;                                        \
    interval_init(&(name), mpfr_get_prec((like)->low))

void interval_set(Interval *out, const Interval *x);
void interval_set_double(Interval *out, double value);
void interval_set_pi(Interval *out);

// `low` holds a value rounded to nearest, and `ternary` is what MPFR said of that rounding.
void interval_around(Interval *out, int ternary);

// `low` holds a value whose relative error is under 2^(lost - precision).
void interval_widen(Interval *out, int lost);

bool interval_is_nan(const Interval *x);

// 1 or -1 where the value is certainly positive or negative, else 0.
int interval_sign(const Interval *x);

// For a value that may equal an end: moves the ends of an open interval outward.
void interval_include_ends(Interval *x);

typedef int (*UnaryFunction)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int (*BinaryFunction)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

// In all that follow, `out` is none of the operands.

// For a function that strictly rises or falls over x, or is NaN all over it.
void interval_monotone(Interval *out, UnaryFunction function, const Interval *x, bool rising);

// For a function whose extremes over the box lie at its corners.
void interval_corners(Interval *out, BinaryFunction function, const Interval *x, const Interval *y);

// From the lowest end to the highest.
void interval_hull(Interval *out, const Interval *x, const Interval *y);

// The numbers just inside the ends, which round as the values next to them do.
void interval_inner_ends(Interval *out, const Interval *x);

void interval_negate(Interval *out, const Interval *x);
void interval_abs(Interval *out, const Interval *x);
void interval_add(Interval *out, const Interval *x, const Interval *y);
void interval_sub(Interval *out, const Interval *x, const Interval *y);
void interval_mul(Interval *out, const Interval *x, const Interval *y);
void interval_div(Interval *out, const Interval *x, const Interval *y);

// In place: multiplies by 2^exponent.
void interval_scale(Interval *x, long exponent);

// Any function of the table. nextafter steps in `type`.
void interval_call(Interval *out, FunctionId function, Type type, const Interval *arguments);
