#include "reference/settle.h"

#include "reference/real.h"

// The widest interval that counts as settled, in ulps.
#define SETTLED_WIDTH 0x1p-40

static double round_to_type(Type type, mpfr_srcptr x) {
    if (type == TYPE_F64)
        return mpfr_get_d(x, MPFR_RNDN);
    double inward = mpfr_get_d(x, MPFR_RNDZ);
    double odd = round_to_odd(inward, mpfr_cmp_d(x, inward) == 0 ? 0 : inward);
    return value_of(type, bits_of(type, odd));
}

static int ulp_exponent(Type type, mpfr_srcptr x) {
    return spacing_exponent(type, mpfr_get_d(x, MPFR_RNDZ)) - type_precision(type) + 1;
}

static double offset_of(mpfr_srcptr x, double want, int exponent) {
    MPFR_DECL_INIT(difference, DBL_MANT_DIG);
    mpfr_sub_d(difference, x, want, MPFR_RNDN);
    mpfr_mul_2si(difference, difference, -exponent, MPFR_RNDN);
    return mpfr_get_d(difference, MPFR_RNDN);
}

Target target_of_interval(Type type, const MpInterval *exact, bool last_try) {
    Target target = {NAN, 1, 0, INFINITY};
    if (exact->kind == INTERVAL_UNKNOWN)
        return target;
    INTERVAL_LIKE(inner, exact);
    interval_inner_ends(&inner, exact);
    target.want = round_to_type(type, inner.low);
    if (!interval_is_nan(exact) &&
        double_bits(target.want) != double_bits(round_to_type(type, inner.high)))
        return target;
    if (isfinite(target.want)) {
        int exponent = ulp_exponent(type, inner.low);
        int other = ulp_exponent(type, inner.high);
        if (exponent != other && !last_try)
            return target;
        exponent = exponent > other ? exponent : other;
        double low = offset_of(inner.low, target.want, exponent);
        double high = offset_of(inner.high, target.want, exponent);
        target.ulp = ldexp(1, exponent);
        target.offset = low < 0 && high > 0 ? 0 : (low + high) / 2;
        if (high - low > SETTLED_WIDTH)
            return target;
    }
    target.slack = 0;
    return target;
}

static Truth truth_of(const MpInterval *x) {
    if (x->kind == INTERVAL_POINT)
        return mpfr_zero_p(x->low) ? TRUTH_FALSE : TRUTH_TRUE;
    return interval_sign(x) != 0 ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

static void compare(MpInterval *out, int operation, const MpInterval *x, const MpInterval *y) {
    bool equal =
        x->kind == INTERVAL_POINT && y->kind == INTERVAL_POINT && mpfr_equal_p(x->low, y->low);
    bool less = !equal && mpfr_lessequal_p(x->high, y->low);
    bool greater = !equal && mpfr_lessequal_p(y->high, x->low);
    bool known = x->kind != INTERVAL_UNKNOWN && y->kind != INTERVAL_UNKNOWN;
    interval_set_double(out, known && ((less && operation != OPERATION_EQUAL) ||
                                       (equal && operation != OPERATION_LESS)));
    if (!interval_is_nan(x) && !interval_is_nan(y) && !(known && (equal || less || greater)))
        out->kind = INTERVAL_UNKNOWN;
}

static void run_step(MpInterval *out, const Step *step, const MpInterval *operands) {
    switch (step->operation) {
    case OPERATION_NEGATE:
        interval_negate(out, operands);
        break;
    case OPERATION_LESS:
    case OPERATION_LESS_EQUAL:
    case OPERATION_EQUAL:
        compare(out, step->operation, &operands[0], &operands[1]);
        break;
    case OPERATION_IS_NAN:
        interval_set_double(out, interval_is_nan(operands));
        out->kind = operands->kind == INTERVAL_UNKNOWN ? INTERVAL_UNKNOWN : out->kind;
        break;
    case OPERATION_SELECT:
        interval_set(out, &operands[truth_of(operands) == TRUTH_TRUE ? 1 : 2]);
        out->kind = truth_of(operands) == TRUTH_UNKNOWN ? INTERVAL_UNKNOWN : out->kind;
        break;
    default:
        interval_call(out, (FunctionId)step->operation, (Type)step->type, operands);
    }
}

// Initialises `value` and leaves the program's value in it.
static void run(MpInterval *value, const Listing *listing, const double *arguments, int precision) {
    Code code = listing_code(listing);
    MpInterval cells[MAX_FUNCTION_ARITY + HOST_REGISTERS];
    MpInterval *registers = cells + MAX_FUNCTION_ARITY;
    for (int c = 0; c < MAX_FUNCTION_ARITY + listing->registers; c++)
        interval_init(&cells[c], precision);
    for (const Step *step = code.steps; step < code.steps + code.count; step++) {
        for (int o = 0; o < step->arity; o++) {
            int from = step->operands[o];
            if (from >= FIRST_CONSTANT)
                interval_set_double(&cells[o], code.constants[from - FIRST_CONSTANT]);
            else if (from >= FIRST_REGISTER)
                interval_set(&cells[o], &registers[from - FIRST_REGISTER]);
            else
                interval_set_double(&cells[o], arguments[from]);
        }
        run_step(&registers[step->target], step, cells);
    }
    interval_init(value, precision);
    interval_set(value, &registers[code.steps[code.count - 1].target]);
    for (int c = 0; c < MAX_FUNCTION_ARITY + listing->registers; c++)
        interval_clear(&cells[c]);
}

Target settle_target(const Listing *listing, Type result, const double *arguments, int precision,
                     bool last_try) {
    MpInterval value;
    run(&value, listing, arguments, precision);
    Target target = target_of_interval(result, &value, last_try);
    interval_clear(&value);
    return target;
}

Truth settle_truth(const Listing *listing, const double *arguments, int precision) {
    MpInterval value;
    run(&value, listing, arguments, precision);
    Truth truth = truth_of(&value);
    interval_clear(&value);
    return truth;
}
