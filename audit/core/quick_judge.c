#include "core/quick_judge.h"

static bool stays_subnormal(const Signature *signature, const Input *a, const Input *b) {
    for (int i = 0; i < signature->arity; i++) {
        Type type = signature->arguments[i];
        if (bits_are_subnormal(type, a->bits[i]) && bits_are_subnormal(type, b->bits[i]) &&
            !((a->bits[i] ^ b->bits[i]) & type_sign_bit(type)))
            return true;
    }
    return false;
}

Screen screen_between(const Signature *signature, const Criteria *criteria, const Input *a,
                      const Input *b) {
    int bounded = criteria->documented.argument;
    Type type = signature->arguments[bounded];
    return screen_over(criteria, value_of(type, a->bits[bounded]), value_of(type, b->bits[bounded]),
                       stays_subnormal(signature, a, b));
}
