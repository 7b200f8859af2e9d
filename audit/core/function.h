// The mathematical functions whose exact values are known. Compiled for host and device.
#pragma once

#include "core/portable.h"

// X(identifier, name of the double function, arity). nextafter steps in the result type.
#define FUNCTION_TABLE(X)                                                                          \
    X(ACOS, "acos", 1)                                                                             \
    X(ACOSH, "acosh", 1)                                                                           \
    X(ADD, "add", 2)                                                                               \
    X(ASIN, "asin", 1)                                                                             \
    X(ASINH, "asinh", 1)                                                                           \
    X(ATAN, "atan", 1)                                                                             \
    X(ATAN2, "atan2", 2)                                                                           \
    X(ATANH, "atanh", 1)                                                                           \
    X(CBRT, "cbrt", 1)                                                                             \
    X(CEIL, "ceil", 1)                                                                             \
    X(COPYSIGN, "copysign", 2)                                                                     \
    X(COS, "cos", 1)                                                                               \
    X(COSH, "cosh", 1)                                                                             \
    X(COSPI, "cospi", 1)                                                                           \
    X(CYL_BESSEL_I0, "cyl_bessel_i0", 1)                                                           \
    X(CYL_BESSEL_I1, "cyl_bessel_i1", 1)                                                           \
    X(DIV, "div", 2)                                                                               \
    X(ERF, "erf", 1)                                                                               \
    X(ERFC, "erfc", 1)                                                                             \
    X(ERFCINV, "erfcinv", 1)                                                                       \
    X(ERFCX, "erfcx", 1)                                                                           \
    X(ERFINV, "erfinv", 1)                                                                         \
    X(EXP, "exp", 1)                                                                               \
    X(EXP10, "exp10", 1)                                                                           \
    X(EXP2, "exp2", 1)                                                                             \
    X(EXPM1, "expm1", 1)                                                                           \
    X(FABS, "fabs", 1)                                                                             \
    X(FDIM, "fdim", 2)                                                                             \
    X(FLOOR, "floor", 1)                                                                           \
    X(FMA, "fma", 3)                                                                               \
    X(FMAX, "fmax", 2)                                                                             \
    X(FMIN, "fmin", 2)                                                                             \
    X(FMOD, "fmod", 2)                                                                             \
    X(HYPOT, "hypot", 2)                                                                           \
    X(IDENTITY, "identity", 1)                                                                     \
    X(J0, "j0", 1)                                                                                 \
    X(J1, "j1", 1)                                                                                 \
    X(LGAMMA, "lgamma", 1)                                                                         \
    X(LOG, "log", 1)                                                                               \
    X(LOG10, "log10", 1)                                                                           \
    X(LOG1P, "log1p", 1)                                                                           \
    X(LOG2, "log2", 1)                                                                             \
    X(LOGB, "logb", 1)                                                                             \
    X(MODF_FRACTION, "modf_fraction", 1)                                                           \
    X(MUL, "mul", 2)                                                                               \
    X(NEARBYINT, "nearbyint", 1)                                                                   \
    X(NEXTAFTER, "nextafter", 2)                                                                   \
    X(NORM3D, "norm3d", 3)                                                                         \
    X(NORM4D, "norm4d", 4)                                                                         \
    X(NORMCDF, "normcdf", 1)                                                                       \
    X(NORMCDFINV, "normcdfinv", 1)                                                                 \
    X(POW, "pow", 2)                                                                               \
    X(RCBRT, "rcbrt", 1)                                                                           \
    X(RCP, "rcp", 1)                                                                               \
    X(REMAINDER, "remainder", 2)                                                                   \
    X(RHYPOT, "rhypot", 2)                                                                         \
    X(RINT, "rint", 1)                                                                             \
    X(RNORM3D, "rnorm3d", 3)                                                                       \
    X(RNORM4D, "rnorm4d", 4)                                                                       \
    X(ROUND, "round", 1)                                                                           \
    X(RSQRT, "rsqrt", 1)                                                                           \
    X(SATURATE, "saturate", 1)                                                                     \
    X(SIN, "sin", 1)                                                                               \
    X(SINH, "sinh", 1)                                                                             \
    X(SINPI, "sinpi", 1)                                                                           \
    X(SQRT, "sqrt", 1)                                                                             \
    X(SUB, "sub", 2)                                                                               \
    X(TAN, "tan", 1)                                                                               \
    X(TANH, "tanh", 1)                                                                             \
    X(TGAMMA, "tgamma", 1)                                                                         \
    X(TRUNC, "trunc", 1)                                                                           \
    X(Y0, "y0", 1)                                                                                 \
    X(Y1, "y1", 1)

typedef enum {
    FUNCTION_NONE,
#define X(identifier, name, arity) FUNCTION_##identifier,
    FUNCTION_TABLE(X)
#undef X
        FUNCTION_COUNT,
} FunctionId;

enum { MAX_FUNCTION_ARITY = 4 };

#ifndef __CUDACC__
// FUNCTION_NONE if the table has no such name.
FunctionId function_named(const char *name);
const char *function_name(FunctionId function);
int function_arity(FunctionId function);
#endif
