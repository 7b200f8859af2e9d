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
        return sign | (round + g_rand_int_range(random, -3, 4));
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
