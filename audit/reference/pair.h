// Double-double arithmetic, and the few series that every function of pair_functions.h is made of.
// Compiled for host and device. It uses only operations that IEEE 754 defines to the bit, so both
// get the same pairs.
//
// Each operation errs by under 2^-102 of its result (of its operands, for a sum). Each series is
// cut, and its small terms are summed in plain double, where that costs under 2^-93.
#pragma once

#include "core/domain.h"
#include "reference/real.h"

enum {
    EXP_STEPS = 128,  // in a binade of results
    LOG_STEPS = 256,  // in a unit of the argument
    SINE_STEPS = 128, // in half a turn
    ATAN_STEPS = 128, // in a unit of the argument
    LOG_FIRST = 181,  // the steps span sqrt(1/2) to sqrt(2)
    LOG_LAST = 362,
    EXP_TERMS = 10,
    LOG_TERMS = 11,
    CIRCULAR_TERMS = 7,
    ERF_TERMS = 19,
    ERFC_TERMS = 22,
    GAMMA_TERMS = 16,
    GAMMA_START = 16, // where Stirling's series is good enough
    PI_WORDS = 21,
};

#define ERFC_STEP 0.375

typedef struct {
    Pair pi, over_pi, over_root_pi, root_half, ln2, over_ln2, ln10, over_ln10, third;
    Pair log_root_two_pi;
    double ln2_rest; // the third word of ln2

    Pair exp_series[EXP_TERMS];         // of expm1(x) / x
    Pair log_series[LOG_TERMS];         // of log1p(x) / x
    Pair sine_series[CIRCULAR_TERMS];   // of sin(x) / x, in x^2
    Pair cosine_series[CIRCULAR_TERMS]; // in x^2
    Pair atan_series[CIRCULAR_TERMS];   // of atan(x) / x, in x^2
    Pair erf_series[ERF_TERMS];         // of erf(x) / x, in x^2
    Pair gamma_series[GAMMA_TERMS];     // Stirling's, in 1 / x^2
    Pair erfc_weights[ERFC_TERMS];      // exp(-((n + 1) ERFC_STEP)^2)

    Pair powers[EXP_STEPS];                       // 2^(n / EXP_STEPS)
    double reciprocals[LOG_LAST - LOG_FIRST + 1]; // near LOG_STEPS / (LOG_FIRST + n)
    Pair logs[LOG_LAST - LOG_FIRST + 1];          // of 1 / reciprocals[n]
    Pair sines[2 * SINE_STEPS];                   // sinpi(n / SINE_STEPS)
    Pair arctangents[ATAN_STEPS + 1];             // atan(n / ATAN_STEPS)
    uint64_t over_pi_words[PI_WORDS];             // a word of zeros, then the fraction of 1 / pi
} PairTables;

// pair * 2^exponent
typedef struct {
    Pair pair;
    int exponent;
} WidePair;

PORTABLE Pair pair_of(double x) {
    Pair pair = {x, 0};
    return pair;
}

// For a `low` that is not larger than `high`.
PORTABLE Pair pair_normal(double high, double low) {
    double sum = high + low;
    Pair pair = {sum, low - (sum - high)};
    return pair;
}

// For a factor that is a power of two, of either sign.
PORTABLE Pair pair_scale(Pair x, double factor) {
    Pair pair = {x.high * factor, x.low * factor};
    return pair;
}

PORTABLE Pair pair_add(Pair a, Pair b) {
    Pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

// This one errs by under 2^-104 of its result, however much cancels.
PORTABLE Pair pair_plus(Pair a, double b) {
    Pair sum = exact_sum(a.high, b);
    return pair_normal(sum.high, sum.low + a.low);
}

PORTABLE Pair pair_sub(Pair a, Pair b) {
    return pair_add(a, pair_scale(b, -1));
}

PORTABLE Pair pair_mul(Pair a, Pair b) {
    Pair product = exact_product(a.high, b.high);
    return pair_normal(product.high, fma(a.high, b.low, fma(a.low, b.high, product.low)));
}

PORTABLE Pair pair_times(Pair a, double b) {
    Pair product = exact_product(a.high, b);
    return pair_normal(product.high, fma(a.low, b, product.low));
}

OUTLINED Pair pair_div(Pair a, Pair b) {
    double inverse = 1 / b.high;
    double first = a.high * inverse;
    return pair_normal(first, fma(-first, b.low, fma(-first, b.high, a.high) + a.low) * inverse);
}

OUTLINED Pair pair_sqrt(Pair x) {
    double root = sqrt(x.high);
    return root == 0 ? x : pair_normal(root, (fma(-root, root, x.high) + x.low) / (2 * root));
}

// Only the first `paired` terms are summed in pairs. Each term outweighs all that follow it.
PORTABLE Pair pair_series(const Pair *terms, int paired, int count, Pair x) {
    Pair sum = pair_of(terms[count - 1].high);
    for (int n = count - 2; n >= paired; n--)
        sum.high = fma(sum.high, x.high, terms[n].high);
    for (int n = paired - 1; n >= 0; n--) {
        Pair product = pair_mul(sum, x);
        sum = pair_normal(terms[n].high, product.high);
        sum.low += terms[n].low + product.low;
    }
    return pair_normal(sum.high, sum.low);
}

// A finite double that is not 0, as a size from 1 to 2 with its sign.
PORTABLE WidePair wide_of(double x) {
    bool subnormal = fabs(x) < DBL_MIN;
    uint64_t bits = double_bits(subnormal ? x * 0x1p64 : x);
    WidePair wide = {{double_of_bits((bits & ~double_bits(INFINITY)) | double_bits(1)), 0},
                     (int)(bits >> 52 & 0x7ff) - 1023 - (subnormal ? 64 : 0)};
    return wide;
}

// For an exponent under 1024. What lies under 2^-1000 comes out about that small.
PORTABLE Pair wide_flatten(WidePair x) {
    return pair_scale(x.pair, power_of_two(x.exponent < -1000 ? -1000 : x.exponent));
}

// exp(x), or expm1(x) without an exponent, for |x| up to 2000 or 700. |rest| < 2^-8.5.
OUTLINED WidePair pair_exp(const PairTables *tables, Pair x, bool minus_one) {
    double steps = rint(x.high * (tables->over_ln2.high * EXP_STEPS));
    double back = steps * (-1.0 / EXP_STEPS);
    Pair rest =
        pair_plus(exact_product(back, tables->ln2.low), fma(back, tables->ln2.high, x.high));
    rest = pair_plus(rest, fma(back, tables->ln2_rest, x.low));
    WidePair wide = {pair_mul(rest, pair_series(tables->exp_series, 5, EXP_TERMS, rest)), 0};
    if (minus_one && steps == 0)
        return wide;
    Pair power = tables->powers[(int)steps & (EXP_STEPS - 1)];
    wide.pair = pair_add(power, pair_mul(power, wide.pair));
    wide.exponent = ((int)steps & -EXP_STEPS) / EXP_STEPS;
    if (minus_one) {
        wide.pair = pair_plus(wide_flatten(wide), -1);
        wide.exponent = 0;
    }
    return wide;
}

// log(x + more), for a positive sum, and `more` 0 or 1. It errs by under 2^-96, since pow magnifies
// that a thousandfold. |rest| < 2^-8.5.
OUTLINED Pair pair_log(const PairTables *tables, Pair x, double more) {
    Pair rest = x;
    Pair known = pair_of(0);
    if (more == 0 || fabs(x.high) > 0x1p-9) {
        x = pair_plus(x, more);
        WidePair wide = wide_of(x.high);
        int upper = wide.pair.high > REAL_SQRT2;
        double size = wide.pair.high * (upper ? 0.5 : 1);
        int exponent = wide.exponent + upper;
        int step = (int)rint(size * LOG_STEPS) - LOG_FIRST;
        double factor = tables->reciprocals[step];
        Pair product = exact_product(size, factor);
        rest = exact_sum(product.high - 1, product.low);
        if (x.low != 0)
            rest = pair_plus(rest, x.low * power_of_two(-exponent) * factor);
        known = pair_add(pair_times(tables->ln2, exponent), tables->logs[step]);
    }
    return pair_add(known, pair_mul(rest, pair_series(tables->log_series, 6, LOG_TERMS, rest)));
}

// The angle pi * (steps + rest) / SINE_STEPS, where |rest| is at most about a half.
typedef struct {
    int steps;
    Pair rest;
} Angle;

PORTABLE Angle angle_of_half_turns(Pair x) {
    double near = fabs(x.high) < 0x1p53 ? x.high - 2 * rint(x.high / 2) : 0;
    double steps = rint(near * SINE_STEPS);
    Angle angle = {(int)steps, exact_sum(near * SINE_STEPS - steps, x.low * SINE_STEPS)};
    return angle;
}

// Payne and Hanek's reduction, with 256 bits of 1 / pi. No double is within 2^-62 of a multiple of
// pi / 2, so 120 of them are left. For x >= 0.
OUTLINED Angle angle_of_radians(const PairTables *tables, double x) {
    if (x < 0.5)
        return angle_of_half_turns(pair_times(tables->over_pi, x));
    uint64_t whole = (double_bits(x) << 12 >> 12) | UINT64_C(1) << 52;
    int first_bit = (int)(double_bits(x) >> 52) - 1075 + 63;
    const uint64_t *from = tables->over_pi_words + first_bit / 64;
    uint64_t words[4]; // x / (2 pi) modulo 1
    uint64_t carry = 0;
    for (int w = 3; w >= 0; w--) {
        uint64_t factor = from[w] << first_bit % 64 | from[w + 1] >> 1 >> (63 - first_bit % 64);
        words[w] = whole * factor + carry;
        carry = multiply_high(whole, factor) + (words[w] < carry);
    }
    double top = (double)(int64_t)(words[0] >> 16) * (0x1p-47 * SINE_STEPS);
    uint64_t second = (words[0] & 0xffff) << 32 | words[1] >> 32;
    uint64_t third = (words[1] & 0xffffffff) << 16 | words[2] >> 48;
    Pair rest = exact_sum(top - rint(top), (double)(int64_t)second * (0x1p-95 * SINE_STEPS));
    rest = pair_plus(rest, (double)(int64_t)third * (0x1p-143 * SINE_STEPS));
    rest = pair_plus(rest, (double)(int64_t)(words[2] << 16 >> 16) * (0x1p-191 * SINE_STEPS));
    Angle angle = {(int)rint(top), rest};
    return angle;
}

// The sine, after so many more quarter turns. |rest| < 2^-6.3, and the sum cancels under 2 bits.
OUTLINED Pair pair_sine(const PairTables *tables, Angle angle, int quarters) {
    Pair rest = pair_mul(angle.rest, pair_scale(tables->pi, 1.0 / SINE_STEPS));
    Pair square = pair_mul(rest, rest);
    Pair sine = pair_mul(rest, pair_series(tables->sine_series, 3, CIRCULAR_TERMS, square));
    Pair cosine = pair_series(tables->cosine_series, 3, CIRCULAR_TERMS, square);
    int step = angle.steps + quarters * (SINE_STEPS / 2);
    return pair_add(pair_mul(tables->sines[step & (2 * SINE_STEPS - 1)], cosine),
                    pair_mul(tables->sines[(step + SINE_STEPS / 2) & (2 * SINE_STEPS - 1)], sine));
}

// For y >= 0, and a point that is not the origin. |rest| <= 2^-8.
OUTLINED Pair pair_atan2(const PairTables *tables, Pair y, Pair x) {
    bool left = x.high < 0;
    x = pair_scale(x, left ? -1 : 1);
    bool steep = y.high > x.high;
    Pair rise = steep ? x : y;
    Pair run = steep ? y : x;
    double step = rint(rise.high / run.high * ATAN_STEPS);
    Pair rest = pair_div(pair_add(rise, pair_times(run, step / -ATAN_STEPS)),
                         pair_add(run, pair_times(rise, step / ATAN_STEPS)));
    Pair series = pair_series(tables->atan_series, 3, CIRCULAR_TERMS, pair_mul(rest, rest));
    Pair angle = pair_add(tables->arctangents[(int)step], pair_mul(rest, series));
    return pair_add(pair_scale(tables->pi, steep ? 0.5 : left),
                    pair_scale(angle, steep != left ? -1 : 1));
}

// For |x| <= 1/2.
OUTLINED Pair pair_erf(const PairTables *tables, Pair x) {
    return pair_mul(x, pair_series(tables->erf_series, 10, ERF_TERMS, pair_mul(x, x)));
}

// exp(x^2) erfc(x) for x >= 1/2, by Chiarella and Reichel's trapezoid rule. With a step h, it errs
// by about exp(-(pi / h)^2), which is 2^-101.
OUTLINED Pair pair_erfcx(const PairTables *tables, Pair x) {
    Pair square = pair_mul(x, x);
    Pair sum = pair_div(pair_of(0.5), square);
    for (int n = 1; n <= ERFC_TERMS; n++)
        sum = pair_add(sum, pair_div(tables->erfc_weights[n - 1],
                                     pair_plus(square, n * n * (ERFC_STEP * ERFC_STEP))));
    sum = pair_mul(pair_mul(sum, x), pair_times(tables->over_pi, 2 * ERFC_STEP));
    if (x.high > REAL_PI / ERFC_STEP)
        return sum;
    Pair turn = pair_div(pair_mul(x, tables->pi), pair_of(ERFC_STEP / 2));
    Pair pole =
        pair_div(wide_flatten(pair_exp(tables, square, false)), pair_exp(tables, turn, true).pair);
    return pair_add(sum, pair_scale(pole, -2));
}

// For 0 < x < 2^900. It errs by under 2^-92 + 2^-100 of its result.
OUTLINED Pair pair_lgamma(const PairTables *tables, double x) {
    Pair shifted = pair_of(x);
    Pair skipped = pair_of(0);
    if (x < GAMMA_START) {
        Pair product = pair_of(1);
        for (shifted = exact_sum(x, 1); shifted.high < GAMMA_START; shifted = pair_plus(shifted, 1))
            product = pair_mul(product, shifted);
        skipped = pair_add(pair_log(tables, product, 0), pair_log(tables, pair_of(x), 0));
    }
    Pair inverse = pair_div(pair_of(1), shifted);
    Pair series = pair_series(tables->gamma_series, 5, GAMMA_TERMS, pair_mul(inverse, inverse));
    Pair main = pair_mul(pair_plus(shifted, -0.5), pair_log(tables, shifted, 0));
    return pair_add(pair_sub(pair_sub(main, shifted), skipped),
                    pair_add(tables->log_root_two_pi, pair_mul(inverse, series)));
}
