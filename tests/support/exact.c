#include "support/exact.h"

#include "support/test.h"

Signature signature_of(int arity, Type arguments, Type result) {
    Signature signature = {.arity = arity, .result = result};
    for (int a = 0; a < arity; a++)
        signature.arguments[a] = arguments;
    return signature;
}

static uint64_t hard_bits(Type type, GRand *random) {
    const uint64_t specials[] = {0,
                                 1,
                                 type_min_normal_bits(type),
                                 bits_of(type, 1),
                                 type_infinity_bits(type) - 1,
                                 type_infinity_bits(type),
                                 type_nan_bits(type)};
    uint64_t any = (uint64_t)g_rand_int(random) << 32;
    any = (any | g_rand_int(random)) & type_mask(type);
    uint64_t sign = any & type_sign_bit(type);
    uint64_t round = bits_of(type, g_rand_int_range(random, 1, 17) / 4.0);
    double fraction = g_rand_double(random);
    switch (g_rand_int_range(random, 0, 10)) {
    case 0:
        return sign | specials[g_rand_int_range(random, 0, G_N_ELEMENTS(specials))];
    case 1:
        return sign | round;
    case 2:
        return sign | (round - 3 + (uint64_t)g_rand_int_range(random, 0, 7));
    case 3:
        return any & ~(type_min_normal_bits(type) - 1);
    case 4:
    case 5:
        return sign | bits_of(type, ldexp(fraction, g_rand_int_range(random, -1, 6)));
    case 6:
    case 7:
        return sign | bits_of(type, ldexp(fraction, g_rand_int_range(random, -30, 14)));
    default:
        return any;
    }
}

Batch hard_batch(const Signature *signature, size_t count, GRand *random) {
    Batch batch = batch_new(signature, count);
    for (int a = 0; a < signature->arity; a++)
        for (size_t row = 0; row < count; row++)
            column_set(signature->arguments[a], batch.columns[a], row,
                       hard_bits(signature->arguments[a], random));
    return batch;
}

static bool covers(Target cheap, Target exact) {
    if (cheap.slack == INFINITY)
        return true;
    if (isnan(cheap.want) || isnan(exact.want))
        return isnan(cheap.want) && isnan(exact.want);
    bool same = double_bits(cheap.want) == double_bits(exact.want);
    if (isinf(cheap.want) || isinf(exact.want) || (cheap.slack == 0 && !same))
        return same;
    if (signbit(cheap.want) != signbit(exact.want) || (cheap.want == 0) != (exact.want == 0))
        return false;
    // A slack of zero allows for a value rounded to odd in double.
    double slack = cheap.slack == 0 ? 0x1p-28 : cheap.slack + 0x1p-40;
    double distance =
        (exact.want - cheap.want) / cheap.ulp + exact.offset * (exact.ulp / cheap.ulp);
    return fabs(distance - cheap.offset) <= slack;
}

void assert_covers(const char *subject, const Signature *signature, const Input *input,
                   Target cheap, Target exact) {
    if (exact.slack == 0 && covers(cheap, exact))
        return;
    g_autoptr(GString) at = g_string_new(NULL);
    for (int a = 0; a < signature->arity; a++)
        g_string_append_printf(at, " %a", value_of(signature->arguments[a], input->bits[a]));
    fail_msg("%s at%s: %a %+g ulp of %a, slack %g; MPFR has %a %+g ulp of %a, slack %g", subject,
             at->str, cheap.want, cheap.offset, cheap.ulp, cheap.slack, exact.want, exact.offset,
             exact.ulp, exact.slack);
}

TierCounts check_tiers(const char *subject, const Reference *reference, const Signature *signature,
                       const Batch *batch) {
    bool narrow = signature->result != TYPE_F64;
    g_autofree double *values = g_new(double, batch->count);
    g_autofree double *radii = g_new(double, batch->count);
    if (narrow)
        reference_estimate(reference, batch, values, radii);
    TierCounts counts = {0};
    for (size_t row = 0; row < batch->count; row++) {
        Input input = batch_get(signature, batch, row);
        Target exact = reference_settle(reference, &input);
        Target second = reference_refine(reference, &input);
        counts.vague += second.slack > (narrow ? 0x1p-12 : 0x1p-7);
        counts.unsettled += exact.slack != 0;
        if (exact.slack != 0)
            continue;
        assert_covers(subject, signature, &input, second, exact);
        if (narrow)
            assert_covers(
                subject, signature, &input,
                target_of_estimate(signature->result, (Estimate){values[row], radii[row]}), exact);
    }
    return counts;
}

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

// Each @ of the form becomes an operand.
static void append_expression(GString *text, GRand *random, int depth) {
    static const char *const leaves[] = {"x",    "x",    "x",    "y",     "y",    "z",     "1.0f",
                                         "2.0f", "0.5f", "0.0f", "-3.0f", "0.1f", "1e-5f", "M_PI"};
    static const char *const forms[] = {"(@+@)",
                                        "(@-@)",
                                        "(@*@)",
                                        "(@/@)",
                                        "(@+@)",
                                        "(@-@)",
                                        "(@*@)",
                                        "(@/@)",
                                        "(-(@))",
                                        "expf(@)",
                                        "logf(@)",
                                        "tanhf(@)",
                                        "sqrtf(@)",
                                        "cosf(@)",
                                        "powf(@,@)",
                                        "(@<@?@:@)",
                                        "(float)(int)@",
                                        "ldexpf(@,@)",
                                        "(@>=@||isnan(@)?@:@)"};
    if (depth == 0 || g_rand_int_range(random, 0, 6) == 0) {
        g_string_append(text, PICK(random, leaves));
        return;
    }
    FunctionId function = (FunctionId)g_rand_int_range(random, FUNCTION_NONE + 1, FUNCTION_COUNT);
    g_autofree char *name = g_strconcat(function_name(function), "f", NULL);
    g_autofree char *call =
        g_strdup_printf("%s(@%.*s)", name, 2 * function_arity(function) - 2, ",@,@,@");
    Callee callee;
    const char *form =
        g_rand_boolean(random) && callee_find(name, &callee) ? call : PICK(random, forms);
    for (; *form; form++) {
        if (*form == '@')
            append_expression(g_string_append_c(text, ' '), random, depth - 1);
        else
            g_string_append_c(text, *form);
    }
}

char *random_math(GRand *random, int depth) {
    GString *text = g_string_new(NULL);
    append_expression(text, random, depth);
    return g_string_free(text, false);
}

const char *const common_expressions[] = {
    "fmaxf(powf(x-y,2.0f),0.0f)",
    "exp2f(x*z-y*z)",
    "exp2f(x*z-x*z)",
    "x*y-z*w",
    "truncf(x/y)",
    "(1.0f-expf(-x))/x",
    "x/(1.0f+expf(-x))",
    "x/sqrtf(x*x+y*y+z*z)",
    "__half2float(__float2half(-logf(x)))",
    "0.5f*x*(1.0f+tanhf(0.7978846f*(x+0.044715f*x*x*x)))",
    "0.5f*x*(1.0f+erff(x*0.70710678f))",
    "1.0f/(1.0f+expf(-x))",
    "1.0f-1.0f/(1.0f+expf(-x))",
    "expf(x)/(expf(x)+expf(y))",
    "logf(1.0f+expf(x))",
    "x*tanhf(log1pf(expf(x)))",
    "expf(-expf(-x))",
    "(1.0f-cosf(x))/(x*x)",
    "logf(1.0f+x)",
    "sinf(M_PI*x)/x",
    "sqrtf(x*x+1.0f)-x",
    "acosf(x/sqrtf(x*x+y*y))",
    "powf(x,1.0f/2.2f)",
    "(int)(x*255.0f+0.5f)/255.0f",
    NULL,
};
