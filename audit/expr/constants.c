// The named constants that an expression may use.
#include "expr/prelude.h"

#include <float.h>
#include <glib.h>

// math.h's name, glibc's for the float, and those of CUDA's math_constants.h.
#define MATH(name)                                                                                 \
    {"M_" #name, TYPE_F64, M_##name}, {                                                            \
        "M_" #name "f", TYPE_F32, M_##name                                                         \
    }
#define CUDART(name, value)                                                                        \
    {"CUDART_" name, TYPE_F64, value}, {                                                           \
        "CUDART_" name "_F", TYPE_F32, value                                                       \
    }
#define LIMIT(name)                                                                                \
    {"FLT_" #name, TYPE_F32, FLT_##name}, {                                                        \
        "DBL_" #name, TYPE_F64, DBL_##name                                                         \
    }

static const Constant constants[] = {
    MATH(E),
    MATH(LOG2E),
    MATH(LOG10E),
    MATH(LN2),
    MATH(LN10),
    MATH(PI),
    MATH(PI_2),
    MATH(PI_4),
    MATH(1_PI),
    MATH(2_PI),
    MATH(2_SQRTPI),
    MATH(SQRT2),
    MATH(SQRT1_2),
    CUDART("INF", INFINITY),
    CUDART("NAN", NAN),
    CUDART("PI", M_PI),
    CUDART("PIO2", M_PI_2),
    CUDART("PIO4", M_PI_4),
    CUDART("L2E", M_LOG2E),
    CUDART("LN2", M_LN2),
    CUDART("LNT", M_LN10),
    CUDART("SQRT_TWO", M_SQRT2),
    CUDART("SQRT_HALF", M_SQRT1_2),
    CUDART("2_OVER_PI", M_2_PI),
    CUDART("ONE", 1),
    CUDART("ZERO", 0),
    LIMIT(MAX),
    LIMIT(MIN),
    LIMIT(EPSILON),
    LIMIT(TRUE_MIN),
    {"FLT_LOWEST", TYPE_F32, -FLT_MAX},
    {"DBL_LOWEST", TYPE_F64, -DBL_MAX},
    {"INFINITY", TYPE_F32, INFINITY},
    {"HUGE_VALF", TYPE_F32, INFINITY},
    {"HUGE_VAL", TYPE_F64, INFINITY},
    {"NAN", TYPE_F32, NAN},
    {"INT_MAX", TYPE_I32, INT32_MAX},
    {"INT_MIN", TYPE_I32, INT32_MIN},
    {"UINT_MAX", TYPE_U32, UINT32_MAX},
};

// Each name is shorter than the call that it replaces in the text.
static const struct {
    const char *member;
    const char *of_float;
    const char *of_double;
} limits[] = {
    {"max", "FLT_MAX", "DBL_MAX"},
    {"min", "FLT_MIN", "DBL_MIN"},
    {"lowest", "FLT_LOWEST", "DBL_LOWEST"},
    {"epsilon", "FLT_EPSILON", "DBL_EPSILON"},
    {"denorm_min", "FLT_TRUE_MIN", "DBL_TRUE_MIN"},
    {"infinity", "INFINITY", "HUGE_VAL"},
    {"quiet_NaN", "NAN", "CUDART_NAN"},
};

const Constant *constant_find(const char *name) {
    for (size_t c = 0; c < G_N_ELEMENTS(constants); c++)
        if (strcmp(constants[c].name, name) == 0)
            return &constants[c];
    return NULL;
}

const Constant *constant_of_limits(Type type, const char *member) {
    for (size_t l = 0; l < G_N_ELEMENTS(limits); l++)
        if (strcmp(limits[l].member, member) == 0 && (type == TYPE_F32 || type == TYPE_F64))
            return constant_find(type == TYPE_F32 ? limits[l].of_float : limits[l].of_double);
    return NULL;
}
