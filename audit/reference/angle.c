#include "reference/angle.h"

#include <float.h>
#include <glib.h>
#include <mpfr.h>

enum { MOST_BITS = 1280, SPARE_BITS = 128, NEEDED_BITS = 96 };

// A number whose relative error is under 2^-good_bits. It needs no allocation.
typedef struct {
    mpfr_t value;
    long good_bits;
    mp_limb_t limbs[MOST_BITS / GMP_NUMB_BITS];
} Long;

static bool is_algebraic(int operation) {
    return operation == FUNCTION_ADD || operation == FUNCTION_SUB || operation == FUNCTION_MUL ||
           operation == FUNCTION_DIV || operation == FUNCTION_RCP || operation == FUNCTION_SQRT ||
           operation == FUNCTION_IDENTITY || operation == OPERATION_NEGATE;
}

static uint32_t register_bit(int operand) {
    bool is_register = operand >= FIRST_REGISTER && operand < FIRST_CONSTANT;
    return is_register ? 1U << (operand - FIRST_REGISTER) : 0;
}

AngleFormula angle_formula(Code code, const Step *step) {
    AngleFormula formula = {.constants = code.constants};
    for (uint32_t needed = register_bit(step->operands[0]); needed;) {
        step--;
        if (!(needed >> step->target & 1))
            continue;
        if (!is_algebraic(step->operation) || formula.count == G_N_ELEMENTS(formula.steps))
            return (AngleFormula){0};
        formula.steps[formula.count++] = step;
        needed &= ~(1U << step->target);
        for (int o = 0; o < step->arity; o++)
            needed |= register_bit(step->operands[o]);
    }
    return formula;
}

static void long_init(Long *x, mpfr_prec_t precision) {
    mpfr_custom_init_set(x->value, MPFR_ZERO_KIND, 0, precision, x->limbs);
    x->good_bits = MOST_BITS;
}

static bool run_step(Long *out, int operation, const Long *x, const Long *y) {
    if (operation == FUNCTION_RCP)
        mpfr_ui_div(out->value, 1, x->value, MPFR_RNDN);
    else if (operation == FUNCTION_SQRT)
        mpfr_sqrt(out->value, x->value, MPFR_RNDN);
    else if (operation == FUNCTION_IDENTITY || operation == OPERATION_NEGATE)
        mpfr_mul_si(out->value, x->value, operation == OPERATION_NEGATE ? -1 : 1, MPFR_RNDN);
    else
        (operation == FUNCTION_ADD   ? mpfr_add
         : operation == FUNCTION_SUB ? mpfr_sub
         : operation == FUNCTION_MUL ? mpfr_mul
                                     : mpfr_div)(out->value, x->value, y->value, MPFR_RNDN);
    if (!mpfr_regular_p(out->value) || !mpfr_regular_p(x->value) || !mpfr_regular_p(y->value))
        return false;
    long good = MIN(x->good_bits, y->good_bits);
    if (operation == FUNCTION_ADD || operation == FUNCTION_SUB)
        good = mpfr_get_exp(out->value) - 1 +
               MIN(x->good_bits - mpfr_get_exp(x->value), y->good_bits - mpfr_get_exp(y->value));
    out->good_bits = MIN(good, mpfr_get_prec(out->value)) - 2;
    return out->good_bits > NEEDED_BITS;
}

static mpfr_srcptr turns_per_radian(void) {
    static Long inverse;
    static gsize is_set;
    if (g_once_init_enter(&is_set)) {
        long_init(&inverse, MOST_BITS);
        mpfr_const_pi(inverse.value, MPFR_RNDN);
        mpfr_d_div(inverse.value, 0.5, inverse.value, MPFR_RNDN);
        g_once_init_leave(&is_set, 1);
    }
    return inverse.value;
}

bool angle_in_turns(const AngleFormula *formula, Column *arguments, size_t row, double exponent,
                    double turns[2]) {
    if (!(exponent <= MOST_BITS - SPARE_BITS))
        return false;
    const mpfr_prec_t precision = (mpfr_prec_t)MAX(exponent, 0) + SPARE_BITS;
    Long results[G_N_ELEMENTS(formula->steps)];
    const Long *registers[HOST_REGISTERS];
    for (int s = formula->count - 1; s >= 0; s--) {
        const Step *step = formula->steps[s];
        Long leaves[2];
        const Long *in[2] = {&leaves[0], &leaves[1]};
        for (int o = 0; o < 2; o++) {
            int from = step->operands[MIN(o, step->arity - 1)];
            if (register_bit(from)) {
                in[o] = registers[from - FIRST_REGISTER];
                continue;
            }
            long_init(&leaves[o], DBL_MANT_DIG);
            mpfr_set_d(leaves[o].value,
                       from < FIRST_REGISTER ? arguments[from][row]
                                             : formula->constants[from - FIRST_CONSTANT],
                       MPFR_RNDN);
        }
        long_init(&results[s], precision);
        if (!run_step(&results[s], step->operation, in[0], in[1]))
            return false;
        registers[step->target] = &results[s];
    }
    mpfr_ptr angle = results[0].value;
    if (results[0].good_bits - mpfr_get_exp(angle) < NEEDED_BITS)
        return false;
    mpfr_mul(angle, angle, turns_per_radian(), MPFR_RNDN);
    MPFR_DECL_INIT(part, SPARE_BITS);
    mpfr_frac(part, angle, MPFR_RNDN);
    turns[0] = mpfr_get_d(part, MPFR_RNDN);
    mpfr_sub_d(part, part, turns[0], MPFR_RNDN);
    turns[1] = mpfr_get_d(part, MPFR_RNDN);
    return true;
}
