// Bounds a program's derivatives over a stretch of inputs, by carrying a majorant of its Taylor
// series through the steps, and fits a cubic to it.
#include "reference/curve.h"

#include "core/axis.h"
#include "reference/library.h"

enum { ORDER = 4, SHORTEST_REACH = 64 };

// With no term above the first, what a step loses to underflow is under the second.
#define LARGEST_TERM 0x1p160
#define SMALLEST_TERM 0x1p-400

// A function f of s, for s from -1 to 1. Nothing is known if the terms are NaN.
typedef struct {
    Estimate middle;         // f(0)
    double terms[ORDER + 1]; // from 1 on, term k is at least |f^(k)(s)| / k! everywhere
} Majorant;

#define UNKNOWN ((Majorant){{NAN, NAN}, {NAN, NAN, NAN, NAN, NAN}})

static Majorant constant(double value) {
    return (Majorant){{value, 0}, {0}};
}

// The margin covers the rounding of the terms, and of middle - reach.
static double reach_of(const Majorant *x) {
    return (x->middle.radius + x->terms[1]) * (1 + 0x1p-30) + fabs(x->middle.value) * 0x1p-50;
}

// 1 or -1 if that is the sign all over the stretch, else 0.
static int sign_of(const Majorant *x) {
    return (x->middle.value > reach_of(x)) - (x->middle.value < -reach_of(x));
}

static Majorant checked(Majorant x) {
    bool in_range = fabs(x.middle.value) + x.middle.radius < LARGEST_TERM;
    x.middle.radius += fabs(x.middle.value) * DBL_EPSILON + SMALLEST_TERM;
    for (int k = 1; k <= ORDER; k++) {
        in_range &= x.terms[k] < LARGEST_TERM;
        x.terms[k] += SMALLEST_TERM;
    }
    return in_range ? x : UNKNOWN;
}

static Majorant negated(Majorant x) {
    x.middle.value = -x.middle.value;
    return x;
}

static Majorant sum(Majorant x, Majorant y) {
    x.middle = (Estimate){x.middle.value + y.middle.value, x.middle.radius + y.middle.radius};
    for (int k = 1; k <= ORDER; k++)
        x.terms[k] += y.terms[k];
    return checked(x);
}

static void multiply_series(double *series, const double *factor) {
    for (int k = ORDER; k >= 0; k--) {
        series[k] *= factor[0];
        for (int j = 1; j <= k; j++)
            series[k] += series[k - j] * factor[j];
    }
}

static Majorant product(Majorant x, Majorant y) {
    x.terms[0] = fabs(x.middle.value) + reach_of(&x);
    y.terms[0] = fabs(y.middle.value) + reach_of(&y);
    x.middle = (Estimate){x.middle.value * y.middle.value,
                          x.terms[0] * y.middle.radius + y.terms[0] * x.middle.radius};
    multiply_series(x.terms, y.terms);
    return checked(x);
}

// A function's Taylor coefficient k, from 1 on, is at most scale * rate^k, over k! if it is entire.
typedef struct {
    double scale;
    double rate;
    bool is_entire;
} SeriesBound;

static SeriesBound entire(double scale, double rate) {
    return (SeriesBound){scale, rate, true};
}

// Cauchy's bound, for a function that is analytic and within `scale` up to that distance. It also
// holds with a scale of 1 where the derivative's series is under that of 1 / (distance - t).
static SeriesBound analytic(double scale, double distance) {
    return (SeriesBound){scale, distance > 0 ? 1 / distance : NAN, false};
}

// For a function g with g' = factor * exp(exponent * g^2), where the exponent is at most 1.
static SeriesBound inverse_gaussian(FunctionId function, Interval x, double factor,
                                    double exponent) {
    double first = fabs(library_call(function, TYPE_F64, x.low, 0, 0, 0).value);
    double last = fabs(library_call(function, TYPE_F64, x.high, 0, 0, 0).value);
    double most = isunordered(first, last) ? NAN : fmax(first, last);
    return (SeriesBound){1 / (2 * most + 1), (2 * most + 1) * factor * exp(exponent * most * most),
                         false};
}

// `size` is that of the function's value at the middle of `x`.
static SeriesBound growth_over(FunctionId function, Interval x, double size) {
    double most = fmax(-x.low, x.high);
    double least = fmax(0, fmax(x.low, -x.high));
    switch (function) {
    case FUNCTION_EXP:
    case FUNCTION_EXPM1:
        return entire(exp(x.high), 1);
    case FUNCTION_EXP2:
        return entire(exp2(x.high), REAL_LN2);
    case FUNCTION_EXP10:
        return entire(exp10(x.high), REAL_LN10);
    case FUNCTION_SINH:
    case FUNCTION_COSH:
    case FUNCTION_CYL_BESSEL_I0:
    case FUNCTION_CYL_BESSEL_I1:
        return entire(exp(most), 1);
    case FUNCTION_SIN:
    case FUNCTION_COS:
    case FUNCTION_J0:
    case FUNCTION_J1:
        return entire(1, 1);
    case FUNCTION_Y0:
    case FUNCTION_Y1: // the derivatives are means of orders up to 5, all under 1 from 6 on
        return entire(x.low > 6 ? 1 : NAN, 1);
    case FUNCTION_SINPI:
    case FUNCTION_COSPI:
        return entire(1, REAL_PI);
    case FUNCTION_ERF:
    case FUNCTION_ERFC:
        return entire(REAL_RSQRT_PI * exp(-least * least) / (most + 1), 2 * most + 2);
    case FUNCTION_NORMCDF:
        return entire(0.4 * exp(-least * least / 2) / (most + 2), most + 2);
    case FUNCTION_ERFCX: // it is under 1 / Re z, and under 1, to the right of 0
        return analytic(fmin(1, 2 / x.low), x.low / 2);
    case FUNCTION_TANH:
        return analytic(least < 2 ? 1.56 : 18 * exp(-2 * least), 1);
    case FUNCTION_LOG:
    case FUNCTION_LOG2:
    case FUNCTION_LOG10:
        return analytic(1 / REAL_LN2, x.low);
    case FUNCTION_LOG1P:
        return analytic(1, 1 + x.low);
    case FUNCTION_ASIN:
    case FUNCTION_ACOS:
    case FUNCTION_ATANH:
        return analytic(1, 1 - most);
    case FUNCTION_ACOSH:
        return analytic(1, x.low - 1);
    case FUNCTION_ATAN:
    case FUNCTION_ASINH:
        return analytic(1, fmax(1, least));
    case FUNCTION_RCP:
    case FUNCTION_SQRT:
    case FUNCTION_RSQRT:
    case FUNCTION_CBRT:
    case FUNCTION_RCBRT: // no binomial coefficient of these powers is over 1
        return analytic(size * most / least, least);
    case FUNCTION_LGAMMA:
        return analytic(most * (log1p(most) + 1) + 2, x.low);
    case FUNCTION_ERFINV:
    case FUNCTION_ERFCINV:
        return inverse_gaussian(function, x, 0.887, 1);
    case FUNCTION_NORMCDFINV:
        return inverse_gaussian(function, x, 2.507, 0.5);
    default:
        return entire(NAN, NAN);
    }
}

static Majorant composed(FunctionId function, Majorant x) {
    double reach = reach_of(&x);
    if (!(reach < LARGEST_TERM))
        return UNKNOWN;
    Majorant result = {library_call(function, TYPE_F64, x.middle.value, 0, 0, 0), {0}};
    SeriesBound growth =
        growth_over(function, (Interval){x.middle.value - reach, x.middle.value + reach},
                    fabs(result.middle.value));
    result.middle.radius += growth.scale * growth.rate * x.middle.radius;
    x.terms[0] = 0;
    for (int k = 1; k <= ORDER; k++)
        x.terms[k] *= growth.rate;
    static const double inverse_factorials[ORDER + 1] = {1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24};
    for (int k = ORDER; k > 0; k--) {
        result.terms[0] = growth.scale * (growth.is_entire ? inverse_factorials[k] : 1);
        multiply_series(result.terms, x.terms);
    }
    return checked(result);
}

static Majorant quotient(Majorant x, Majorant y) {
    return product(x, composed(FUNCTION_RCP, y));
}

static Majorant by_sign(Majorant x, Majorant if_positive, Majorant if_negative) {
    return sign_of(&x) > 0 ? if_positive : sign_of(&x) < 0 ? if_negative : UNKNOWN;
}

static bool is_exact(const Majorant *x) {
    return x->middle.radius == 0 && x->terms[1] == 0;
}

static Majorant power(Majorant x, Majorant y) {
    Majorant size =
        composed(FUNCTION_EXP, product(y, composed(FUNCTION_LOG, by_sign(x, x, negated(x)))));
    bool is_whole = is_exact(&y) && rint(y.middle.value) == y.middle.value;
    return by_sign(x, size, !is_whole ? UNKNOWN : is_odd(y.middle.value) ? negated(size) : size);
}

static Majorant step_over(int operation, Majorant x, Majorant y, Majorant z) {
    switch (operation) {
    case FUNCTION_IDENTITY:
        return x;
    case OPERATION_NEGATE:
        return negated(x);
    case FUNCTION_FABS:
        return by_sign(x, x, negated(x));
    case FUNCTION_COPYSIGN:
        return by_sign(product(x, y), x, negated(x));
    case FUNCTION_ADD:
        return sum(x, y);
    case FUNCTION_SUB:
        return sum(x, negated(y));
    case FUNCTION_MUL:
        return product(x, y);
    case FUNCTION_FMA:
        return sum(product(x, y), z);
    case FUNCTION_DIV:
        return quotient(x, y);
    case FUNCTION_POW:
        return power(x, y);
    case FUNCTION_HYPOT:
    case FUNCTION_RHYPOT:
        return composed(operation == FUNCTION_HYPOT ? FUNCTION_SQRT : FUNCTION_RSQRT,
                        sum(product(x, x), product(y, y)));
    case FUNCTION_TAN:
        return quotient(composed(FUNCTION_SIN, x), composed(FUNCTION_COS, x));
    case FUNCTION_TGAMMA:
        return composed(FUNCTION_EXP, composed(FUNCTION_LGAMMA, x));
    case FUNCTION_FMAX:
        return by_sign(sum(x, negated(y)), x, y);
    case FUNCTION_FMIN:
        return by_sign(sum(x, negated(y)), y, x);
    case OPERATION_LESS:
    case OPERATION_LESS_EQUAL:
    case OPERATION_EQUAL:
        return by_sign(sum(x, negated(y)), constant(0), constant(operation != OPERATION_EQUAL));
    case OPERATION_IS_NAN:
        return isnan(x.middle.value) ? UNKNOWN : constant(0);
    case OPERATION_SELECT:
        return is_exact(&x) && x.middle.value == 0 ? z : by_sign(x, y, y);
    default:
        return operation < FUNCTION_COUNT ? composed((FunctionId)operation, x) : UNKNOWN;
    }
}

static Majorant program_over(const Program *program, Majorant *slots) {
    Majorant value = UNKNOWN;
    for (const Step *step = program->steps; step < program->steps + program->count; step++) {
        Majorant in[MAX_FUNCTION_ARITY] = {0};
        for (int o = 0; o < step->arity; o++) {
            int from = step->operands[o];
            in[o] = from < FIRST_CONSTANT ? slots[from]
                                          : constant(program->constants[from - FIRST_CONSTANT]);
        }
        value = slots[FIRST_REGISTER + step->target] =
            step_over(step->operation, in[0], in[1], in[2]);
    }
    return value;
}

// The argument that differs between the two, or the first of those that do.
static int moving_argument(const Input *first, const Input *last) {
    int a = 0;
    while (a < MAX_ARGUMENTS - 1 && first->bits[a] == last->bits[a])
        a++;
    return a;
}

// The nodes are at -outer, -inner, inner and outer.
static void interpolate(Curve *curve, const double *values, double inner, double outer) {
    double gap = outer * outer - inner * inner;
    double *c = curve->coefficients;
    c[2] = ((values[3] - values[2]) + (values[0] - values[1])) / (2 * gap);
    c[0] = (values[2] + values[1]) / 2 - c[2] * inner * inner;
    double slope = (values[2] - values[1]) / (2 * inner);
    c[3] = ((values[3] - values[0]) / (2 * outer) - slope) / gap;
    c[1] = slope - c[3] * inner * inner;
}

bool curve_fit(Curve *curve, const Reference *reference, const Input *first, const Input *last,
               double tolerance) {
    const Program *program = reference_program(reference);
    const Signature *signature = reference_signature(reference);
    int moving = moving_argument(first, last);
    uint32_t low = (uint32_t)first->bits[moving];
    uint32_t reach = ((uint32_t)last->bits[moving] - low + 1) / 2;
    *curve = (Curve){.centre = low + reach, .reach = reach};
    if (!program || reach < SHORTEST_REACH)
        return false;

    // Near Chebyshev's nodes, where the product of the distances to them is under reach^4 / 7.
    uint32_t inner = (uint32_t)(reach * 0.38268 + 0.5);
    uint32_t outer = (uint32_t)(reach * 0.92388 + 0.5);
    uint32_t nodes[] = {curve->centre - outer, curve->centre - inner, curve->centre + inner,
                        curve->centre + outer};
    double middle = float_of_bits(curve->centre);
    Majorant slots[FIRST_CONSTANT];
    uint64_t fixed[MAX_ARGUMENTS][G_N_ELEMENTS(nodes)];
    Batch batch = {G_N_ELEMENTS(nodes), {0}};
    for (int a = 0; a < signature->arity; a++) {
        Type type = signature->arguments[a];
        bool moves = first->bits[a] != last->bits[a];
        if (moves && type != TYPE_F32)
            return false;
        slots[a] = moves ? (Majorant){{middle, 0}, {0, fabs(middle - float_of_bits(low))}}
                         : constant(value_of(type, first->bits[a]));
        batch.columns[a] = moves ? (void *)nodes : fixed[a];
        for (size_t row = 0; row < batch.count; row++)
            column_set(type, fixed[a], row, first->bits[a]);
    }
    Majorant bound = program_over(program, slots);
    double allowed = fabs(bound.middle.value) * tolerance;
    if (!(bound.terms[ORDER] / 7 <= allowed))
        return false;

    double values[G_N_ELEMENTS(nodes)];
    double radii[G_N_ELEMENTS(nodes)];
    reference_estimate(reference, &batch, values, radii);
    interpolate(curve, values, inner, outer);
    // No node weighs more than 1.5 anywhere, and the rest covers the rounding of the coefficients.
    for (size_t row = 0; row < batch.count; row++)
        curve->noise += 1.5 * radii[row] + fabs(values[row]) * 0x1p-50;
    curve->radius = bound.terms[ORDER] / 7 + curve->noise;
    return curve->radius <= allowed;
}

bool curve_is_monotone(const Reference *reference, const Input *first, const Input *last) {
    const Program *program = reference_program(reference);
    if (!program || program->function == FUNCTION_NONE ||
        memcmp(first->bits + 1, last->bits + 1, sizeof *first - sizeof *first->bits) != 0)
        return false;
    switch (program->function) {
    case FUNCTION_COS:
    case FUNCTION_COSPI:
    case FUNCTION_J0:
    case FUNCTION_J1:
    case FUNCTION_LGAMMA:
    case FUNCTION_MODF_FRACTION:
    case FUNCTION_SIN:
    case FUNCTION_SINPI:
    case FUNCTION_TAN:
    case FUNCTION_TGAMMA:
    case FUNCTION_Y0:
    case FUNCTION_Y1:
        return !(fabsf(float_of_bits((uint32_t)first->bits[0])) >= 0.5F);
    default:
        return program->function == FUNCTION_POW || function_arity(program->function) == 1;
    }
}
