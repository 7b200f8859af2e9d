// Every function at any arguments, over Real, mostly from the math library. Compiled for host and
// device. The errors allowed for are above those that glibc's manual and CUDA's guide state.
#pragma once

#include "core/function.h"
#include "reference/bessel.h"
#include "reference/special.h"

#ifdef REAL_IS_LONG
enum { ELEMENTARY_ULPS = 4, ERFC_ULPS = 7, GAMMA_ULPS = 7 };
#else
enum { ELEMENTARY_ULPS = 4, ERFC_ULPS = 12, GAMMA_ULPS = 16 };
#endif

PORTABLE RealEstimate elementary(Real value) {
    return estimate_ulps(value, ELEMENTARY_ULPS);
}

// For a function that tends to `bound`, which it reaches only where `reached` says.
PORTABLE RealEstimate creeping(Real value, Real bound, bool reached, Real ulps) {
    return reached ? estimate_exact(value) : estimate_ulps(keep_under(value, bound), ulps);
}

// For a function that is smaller in size than both x and `bound`.
PORTABLE RealEstimate shrinking(Real value, Real x, Real bound) {
    return elementary(keep_under(value, fabs(x) < bound ? fabs(x) : bound));
}

// For a function that meets powers of two exactly, where the library may fall just short.
PORTABLE RealEstimate meeting_powers(Real value, Real ulps) {
    Real above = value * (1 + ulps * REAL_EPSILON);
    Real power = double_of_bits(double_bits((double)above) >> 52 << 52);
    bool short_of_it = fabs(value) < fabs(power) && fabs(power) <= fabs(above);
    return estimate_ulps(short_of_it ? power : value, ulps);
}

// For a power, which creeps up to 1 as its exponent vanishes.
PORTABLE RealEstimate power_estimate(Real value, bool under_one) {
    if (under_one && fabs(value) > 0.75)
        return elementary(keep_under(value, 1));
    return meeting_powers(value, ELEMENTARY_ULPS);
}

// Unlike C's, these order the zeros, as CUDA's do.
PORTABLE Real larger_of(Real x, Real y) {
    return y != y || x > y || (x == y && is_negative(y)) ? x : y;
}

PORTABLE Real smaller_of(Real x, Real y) {
    return y != y || x < y || (x == y && is_negative(x)) ? x : y;
}

PORTABLE double next_in_type(Type type, double from, double toward) {
    if (from != from || toward != toward || from == toward)
        return from == toward ? toward : NAN;
    uint64_t bits = bits_of(type, from);
    if (bits_magnitude(type, bits) == 0)
        return copysign(value_of(type, 1), toward - from);
    bool outward = (from < toward) == (from > 0);
    if (outward && bits_magnitude(type, bits) == type_infinity_bits(type))
        return value_of(type, bits);
    return value_of(type, outward ? bits + 1 : bits - 1);
}

PORTABLE RealEstimate lgamma_estimate(Real x) {
#if defined(__CUDACC__)
    Real value = lgamma(x);
#elif defined(REAL_IS_LONG)
    Real value = lgammal_r(x, &(int){0});
#else
    Real value = lgamma_r(x, &(int){0});
#endif
    RealEstimate estimate = estimate_ulps(value, GAMMA_ULPS);
#ifndef REAL_IS_LONG
    // CUDA states no bound where the reflection formula cancels.
    if (x < -2 && x > -24 && real_is_finite(value))
        estimate.radius += 0x1p-48 * -x;
#endif
    return estimate;
}

PORTABLE RealEstimate tgamma_estimate(Real x) {
    if (x < -200 && x != rint(x))
        return estimate_exact(is_odd(floor(x)) ? -0.0 : 0.0);
    Real value = tgamma(x);
    if (x > 0 && x < 0.5)
        return estimate_ulps(keep_under(value, 1 / x), GAMMA_ULPS);
    return meeting_powers(value, GAMMA_ULPS);
}

PORTABLE RealEstimate atan2_estimate(Real y, Real x) {
    Real value = atan2(y, x);
    return elementary(x > 0 && fabs(value) < 0x1p-20 ? keep_under(value, fabs(y / x)) : value);
}

// An infinity or a zero from finite arguments may stand for a value beyond the range of double.
PORTABLE RealEstimate library_estimate(FunctionId function, Type result, const Real *arguments) {
    Real x = arguments[0];
    switch (function) {
    case FUNCTION_ACOS:
        return elementary(acos(x));
    case FUNCTION_ACOSH:
        return elementary(acosh(x));
    case FUNCTION_ADD:
        return estimate_ulps(x + arguments[1], 1);
    case FUNCTION_ASIN:
        return elementary(asin(x));
    case FUNCTION_ASINH:
        return shrinking(asinh(x), x, INFINITY);
    case FUNCTION_ATAN:
        return shrinking(atan(x), x, INFINITY);
    case FUNCTION_ATAN2:
        return atan2_estimate(x, arguments[1]);
    case FUNCTION_ATANH:
        return elementary(atanh(x));
    case FUNCTION_CBRT:
        return meeting_powers(cbrt(x), 6);
    case FUNCTION_CEIL:
        return estimate_exact(ceil(x));
    case FUNCTION_COPYSIGN:
        return estimate_exact(copysign(x, arguments[1]));
    case FUNCTION_COS:
        return creeping(cos(x), 1, x == 0, ELEMENTARY_ULPS);
    case FUNCTION_COSH:
        return elementary(cosh(x));
    case FUNCTION_COSPI:
        return cospi_estimate(x);
    case FUNCTION_CYL_BESSEL_I0:
    case FUNCTION_CYL_BESSEL_I1:
        return bessel_i_estimate(function == FUNCTION_CYL_BESSEL_I1, x);
    case FUNCTION_DIV:
        return estimate_ulps(x / arguments[1], 1);
    case FUNCTION_ERF:
        return creeping(erf(x), 1, !real_is_finite(x), ELEMENTARY_ULPS);
    case FUNCTION_ERFC:
        return creeping(erfc(x), x > 0 ? 1 : 2, !real_is_finite(x), ERFC_ULPS);
    case FUNCTION_ERFCINV:
        return erfcinv_estimate(x);
    case FUNCTION_ERFCX:
        return creeping(erfcx_value(x), x > 0 ? 1 : INFINITY, x == 0, ERFC_ULPS);
    case FUNCTION_ERFINV:
        return inverse_error_function(x, 1 - fabs(x));
    case FUNCTION_EXP:
        return creeping(exp(x), x < 0 ? 1 : INFINITY, x == 0, 2);
    case FUNCTION_EXP10:
        return power_estimate(REAL_FUNCTION(exp10)(x), x < 0);
    case FUNCTION_EXP2:
        return creeping(exp2(x), x < 0 ? 1 : INFINITY, x == 0, 2);
    case FUNCTION_EXPM1:
        return x == -INFINITY ? estimate_exact(-1)
               : x < 0        ? shrinking(expm1(x), x, 1)
                              : elementary(expm1(x));
    case FUNCTION_FABS:
        return estimate_exact(fabs(x));
    case FUNCTION_FDIM:
        return estimate_ulps(x <= arguments[1] ? 0 : x - arguments[1], 1);
    case FUNCTION_FLOOR:
        return estimate_exact(floor(x));
    case FUNCTION_FMA:
        return estimate_ulps(fma(x, arguments[1], arguments[2]), 1);
    case FUNCTION_FMAX:
        return estimate_exact(larger_of(x, arguments[1]));
    case FUNCTION_FMIN:
        return estimate_exact(smaller_of(x, arguments[1]));
    case FUNCTION_FMOD:
        return estimate_exact(fmod(x, arguments[1]));
    case FUNCTION_HYPOT:
    case FUNCTION_RHYPOT:
        return norm_estimate(arguments, 2, function == FUNCTION_RHYPOT);
    case FUNCTION_IDENTITY:
        return estimate_exact(x);
    case FUNCTION_J0:
    case FUNCTION_J1:
        return bessel_estimate(function == FUNCTION_J1, false, x);
    case FUNCTION_LGAMMA:
        return lgamma_estimate(x);
    case FUNCTION_LOG:
        return estimate_ulps(log(x), 2);
    case FUNCTION_LOG10:
        return meeting_powers(log10(x), ELEMENTARY_ULPS);
    case FUNCTION_LOG1P:
        return shrinking(log1p(x), x > 0 ? x : INFINITY, INFINITY);
    case FUNCTION_LOG2:
        return elementary(log2(x));
    case FUNCTION_LOGB:
        return estimate_exact(logb(x));
    case FUNCTION_MODF_FRACTION:
        return estimate_exact(copysign(fabs(x) == INFINITY ? 0 : x - trunc(x), x));
    case FUNCTION_MUL:
        return estimate_ulps(x * arguments[1], 1);
    case FUNCTION_NEARBYINT:
    case FUNCTION_RINT:
        return estimate_exact(rint(x));
    case FUNCTION_NEXTAFTER:
        return estimate_exact(next_in_type(result, (double)x, (double)arguments[1]));
    case FUNCTION_NORM3D:
    case FUNCTION_RNORM3D:
        return norm_estimate(arguments, 3, function == FUNCTION_RNORM3D);
    case FUNCTION_NORM4D:
    case FUNCTION_RNORM4D:
        return norm_estimate(arguments, 4, function == FUNCTION_RNORM4D);
    case FUNCTION_NORMCDF:
        return creeping(normcdf_value(x), x < 0 ? 0.5 : 1, !real_is_finite(x), ERFC_ULPS);
    case FUNCTION_NORMCDFINV:
        return normcdfinv_estimate(x);
    case FUNCTION_POW: // glibc's powl(-inf, -2^63) is infinite, so an even power drops the sign
        return power_estimate(pow(is_odd(arguments[1]) ? x : fabs(x), arguments[1]),
                              fabs(x) != 1 && arguments[1] != 0 &&
                                  (fabs(x) < 1) == (arguments[1] > 0));
    case FUNCTION_RCBRT:
        return meeting_powers(1 / cbrt(x), 6);
    case FUNCTION_RCP:
        return estimate_ulps(1 / x, 1);
    case FUNCTION_REMAINDER:
        return estimate_exact(remainder(x, arguments[1]));
    case FUNCTION_ROUND:
        return estimate_exact(round(x));
    case FUNCTION_RSQRT:
        return estimate_ulps(x < 0 ? NAN : 1 / sqrt(x), 2);
    case FUNCTION_SATURATE:
        return estimate_exact(x > 1 ? 1 : x > 0 ? x : 0);
    case FUNCTION_SIN:
        return shrinking(sin(x), x, 1);
    case FUNCTION_SINH:
        return elementary(sinh(x));
    case FUNCTION_SINPI:
        return sinpi_estimate(x);
    case FUNCTION_SQRT:
        return estimate_ulps(sqrt(x), 1);
    case FUNCTION_SUB:
        return estimate_ulps(x - arguments[1], 1);
    case FUNCTION_TAN:
        return elementary(tan(x));
    case FUNCTION_TANH:
        return real_is_finite(x) ? shrinking(tanh(x), x, 1) : estimate_exact(tanh(x));
    case FUNCTION_TGAMMA:
        return tgamma_estimate(x);
    case FUNCTION_TRUNC:
        return estimate_exact(trunc(x));
    case FUNCTION_Y0:
    case FUNCTION_Y1:
        return bessel_estimate(function == FUNCTION_Y1, true, x);
    default:
        return estimate_unknown();
    }
}

OUTLINED RealEstimate library_call(FunctionId function, Type result, Real x, Real y, Real z,
                                   Real w) {
    Real arguments[MAX_FUNCTION_ARITY] = {x, y, z, w};
    return library_estimate(function, result, arguments);
}
