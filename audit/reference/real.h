// The working type of the tiers below MPFR. The headers written over it are compiled as double for
// tier 1, on host and device, and as long double for tier 2, in a unit that defines REAL_IS_LONG.
#pragma once

#include "core/target.h"

#include <float.h>

#ifdef REAL_IS_LONG
#include <tgmath.h>
typedef long double Real;
typedef struct {
    Real value;
    Real radius;
} RealEstimate;
#define REAL_EPSILON LDBL_EPSILON
#define REAL_SMALL 0x1p-16000L
#define REAL_LARGE 0x1p16000L
#define REAL_CONSTANT(digits) digits##L
#define REAL_FUNCTION(name) name##l // for those that tgmath.h lacks
#else
typedef double Real;
typedef Estimate RealEstimate;
#define REAL_EPSILON DBL_EPSILON
#define REAL_SMALL 0x1p-900
#define REAL_LARGE 0x1p900
#define REAL_CONSTANT(digits) digits
#define REAL_FUNCTION(name) name
#endif

#define REAL_PI REAL_CONSTANT(3.141592653589793238462643383279502884197)
#define REAL_LN2 REAL_CONSTANT(0.693147180559945309417232121458176568076)
#define REAL_LN10 REAL_CONSTANT(2.302585092994045684017991454684364207601)
#define REAL_SQRT2 REAL_CONSTANT(1.414213562373095048801688724209698078570)
#define REAL_RSQRT_PI REAL_CONSTANT(0.564189583547756286948079451560772585844)

// Adding this leaves the nearest integer in the low bits.
#define ROUNDING_SHIFT 0x1.8p52

// OUTLINED is for code too large to repeat at each call. HOT is for what tier 1 on the host repeats
// all the same, since passing a ball through memory costs more there than working it out.
#ifdef __CUDACC__
#define OUTLINED [[maybe_unused]] static __device__ __noinline__
#define HOT OUTLINED
#elif defined(REAL_IS_LONG) || defined(__SANITIZE_ADDRESS__)
#define OUTLINED static __attribute__((noinline, unused))
#define HOT OUTLINED
#else
#define OUTLINED VECTORIZED static __attribute__((noinline, unused)) // for the fma instruction
#define HOT PORTABLE
#endif

// An unevaluated sum.
typedef struct {
    Real high;
    Real low;
} Pair;

// nvcc would otherwise fuse these with the operations around them, and the pairs be inexact.
#ifdef __CUDACC__
#define ROUNDED_SUM(a, b) __dadd_rn(a, b)
#define ROUNDED_PRODUCT(a, b) __dmul_rn(a, b)
#else
#define ROUNDED_SUM(a, b) ((a) + (b))
#define ROUNDED_PRODUCT(a, b) ((a) * (b))
#endif

PORTABLE Pair exact_sum(Real a, Real b) {
    Real high = ROUNDED_SUM(a, b);
    Real part = ROUNDED_SUM(high, -a);
    Pair sum = {high, ROUNDED_SUM(a, part - high) + ROUNDED_SUM(b, -part)};
    return sum;
}

// Exact while the operands and the product lie between REAL_SMALL and REAL_LARGE.
PORTABLE Pair exact_product(Real a, Real b) {
    Pair product = {ROUNDED_PRODUCT(a, b), 0};
#ifdef REAL_IS_LONG
    // Dekker's product, since fmal is done in software.
    const Real splitter = 1 + (Real)(UINT64_C(1) << ((LDBL_MANT_DIG + 1) / 2));
    Real a_high = a * splitter - (a * splitter - a);
    Real b_high = b * splitter - (b * splitter - b);
    Real a_low = a - a_high;
    Real b_low = b - b_high;
    product.low = a_high * b_high - product.high + a_high * b_low + a_low * b_high + a_low * b_low;
#else
    product.low = fma(a, b, -product.high);
#endif
    return product;
}

// `?:` that the compiler cannot turn into a branch, which would stop a loop from vectorising.
PORTABLE double choose(bool condition, double when_true, double when_false) {
#ifdef __CUDACC__
    return condition ? when_true : when_false;
#else
    uint64_t mask = -(uint64_t)condition;
    return double_of_bits((double_bits(when_true) & mask) | (double_bits(when_false) & ~mask));
#endif
}

// The double next to `high` + `low` with an odd last bit, or `high` if that is the whole value.
// It rounds to any narrower type as the sum does. `low` is less than an ulp of `high`.
PORTABLE double round_to_odd(double high, double low) {
    uint64_t bits = double_bits(high);
    uint64_t inward = (bits ^ double_bits(low)) >> 63;
    bool inexact = fabs(low) > 0 && fabs(high) > 0 && fabs(high) < INFINITY;
    return inexact ? double_of_bits((bits - inward) | 1) : high;
}

PORTABLE bool real_is_finite(Real x) {
    return fabs(x) < INFINITY;
}

PORTABLE bool is_negative(Real x) {
    return copysign((Real)1, x) < 0;
}

PORTABLE bool is_odd(Real integer) {
    return rint(integer / 2) != integer / 2;
}

PORTABLE RealEstimate estimate_within(Real value, Real radius) {
    RealEstimate estimate = {value, radius};
    return estimate;
}

PORTABLE RealEstimate estimate_exact(Real value) {
    return estimate_within(value, 0);
}

PORTABLE RealEstimate estimate_unknown(void) {
    return estimate_within(0, INFINITY);
}

// A value that is good to so many units in the last place, or certain if it is not finite.
PORTABLE RealEstimate estimate_ulps(Real value, Real ulps) {
    return estimate_within(value, real_is_finite(value) ? fabs(value) * (ulps * REAL_EPSILON) : 0);
}

// For a value whose size is known to be less than `bound`, though it may have been rounded to it.
PORTABLE Real keep_under(Real value, Real bound) {
    Real most = bound * (1 - REAL_EPSILON / 2);
    return fabs(value) > most ? copysign(most, value) : value;
}
