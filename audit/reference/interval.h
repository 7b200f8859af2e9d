// Interval arithmetic over MPFR, which gives exact values where the cheaper tiers cannot.
#pragma once

#include "core/floats.h"
#include "core/function.h"
#include "reference/interval.h"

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
} MpInterval;

// The precision is at least 64 bits.
void interval_init(MpInterval *interval, mpfr_prec_t precision);
void interval_clear(MpInterval *interval);

// Declares an interval with the precision of `like`, which is cleared at the end of the scope.
#define INTERVAL_LIKE(name, like)                                                                  \
    __attribute__((cleanup(interval_clear))) MpInterval name;                                      \
    interval_init(&(name), mpfr_get_prec((like)->low))

void interval_set(MpInterval *out, const MpInterval *x);
void interval_set_double(MpInterval *out, double value);
void interval_set_pi(MpInterval *out);

// `low` holds a value rounded to nearest, and `ternary` is what MPFR said of that rounding.
void interval_around(MpInterval *out, int ternary);

// `low` holds a value whose relative error is under 2^(lost - precision).
void interval_widen(MpInterval *out, int lost);

bool interval_is_nan(const MpInterval *x);

// 1 or -1 where the value is certainly positive or negative, else 0.
int interval_sign(const MpInterval *x);

// For a value that may equal an end: moves the ends of an open interval outward.
void interval_include_ends(MpInterval *x);

typedef int (*UnaryFunction)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int (*BinaryFunction)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

// In all that follow, `out` is none of the operands.

// For a function that strictly rises or falls over x, or is NaN all over it.
void interval_monotone(MpInterval *out, UnaryFunction function, const MpInterval *x, bool rising);

// For a function whose extremes over the box lie at its corners.
void interval_corners(MpInterval *out, BinaryFunction function, const MpInterval *x,
                      const MpInterval *y);

// From the lowest end to the highest.
void interval_hull(MpInterval *out, const MpInterval *x, const MpInterval *y);

// The numbers just inside the ends, which round as the values next to them do.
void interval_inner_ends(MpInterval *out, const MpInterval *x);

void interval_negate(MpInterval *out, const MpInterval *x);
void interval_abs(MpInterval *out, const MpInterval *x);
void interval_add(MpInterval *out, const MpInterval *x, const MpInterval *y);
void interval_sub(MpInterval *out, const MpInterval *x, const MpInterval *y);
void interval_mul(MpInterval *out, const MpInterval *x, const MpInterval *y);
void interval_div(MpInterval *out, const MpInterval *x, const MpInterval *y);

// In place: multiplies by 2^exponent.
void interval_scale(MpInterval *x, long exponent);

// Any function of the table. nextafter steps in `type`.
void interval_call(MpInterval *out, FunctionId function, Type type, const MpInterval *arguments);

// The functions of CUDA that MPFR 4.1 lacks, each at one point. `out` does not hold `x`.
void enclose_sinpi(MpInterval *out, mpfr_srcptr x);
void enclose_cospi(MpInterval *out, mpfr_srcptr x);
void enclose_erfcx(MpInterval *out, mpfr_srcptr x);
void enclose_erfinv(MpInterval *out, mpfr_srcptr x);
void enclose_erfcinv(MpInterval *out, mpfr_srcptr x);
void enclose_bessel_i0(MpInterval *out, mpfr_srcptr x);
void enclose_bessel_i1(MpInterval *out, mpfr_srcptr x);
