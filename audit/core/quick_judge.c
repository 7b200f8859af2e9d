#include "core/quick_judge.h"

// Room for the slack of a sure target, which is at most 2^-13 of the error of a result that
// differs.
#define MARGIN (1 - 0x1p-10)

static void narrow(Screen *screen, const Rule *rule, double smallest_argument) {
    double bound = rule->bound + (rule->growth != 0 ? floor(rule->growth * smallest_argument) : 0);
    uint32_t key = float_bits((float)(bound * MARGIN));
    if (rule->kind == RULE_FLOATS)
        screen->floats = MIN(screen->floats, (uint32_t)fmin(bound, FLOAT_NORMAL));
    if (rule->kind == RULE_ABS)
        screen->abs_key = MIN(screen->abs_key, key + ((ABS_KEY_BIAS - 127U) << 23));
    if (rule->kind == RULE_REL)
        screen->rel_key = MIN(screen->rel_key, key);
}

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
    Screen screen = {UINT32_MAX, UINT32_MAX, UINT32_MAX, !limits_are_set(&criteria->limits)};
    if (criteria->flushes && stays_subnormal(signature, a, b))
        return screen;
    const Bound *bound = &criteria->documented;
    Type type = signature->arguments[bound->argument];
    double from = value_of(type, a->bits[bound->argument]);
    double to = value_of(type, b->bits[bound->argument]);
    bool known = !isnan(from) && !isnan(to);
    double smallest = known && (from < 0) == (to < 0) ? fmin(fabs(from), fabs(to)) : 0;
    double low = bound->of_magnitude ? smallest : fmin(from, to);
    double high = bound->of_magnitude ? fmax(fabs(from), fabs(to)) : fmax(from, to);
    if (!known || (low <= bound->high && high >= bound->low))
        narrow(&screen, &bound->inside, smallest);
    if (!known || low < bound->low || high > bound->high)
        narrow(&screen, &bound->outside, smallest);
    return screen;
}
