#include "reference/pair_tier.h"

#include <glib.h>
#include <mpfr.h>

enum { TABLE_PRECISION = 192 };

typedef int (*MpfrFunction)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

// Takes the pair out of x, and leaves the rest.
static Pair take_pair(mpfr_ptr x) {
    Pair pair = {mpfr_get_d(x, MPFR_RNDN), 0};
    mpfr_sub_d(x, x, pair.high, MPFR_RNDN);
    pair.low = mpfr_get_d(x, MPFR_RNDN);
    mpfr_sub_d(x, x, pair.low, MPFR_RNDN);
    return pair;
}

static Pair pair_at(MpfrFunction function, double argument) {
    MPFR_DECL_INIT(x, TABLE_PRECISION);
    mpfr_set_d(x, argument, MPFR_RNDN);
    function(x, x, MPFR_RNDN);
    return take_pair(x);
}

static Pair over(Pair x) {
    return pair_div(pair_of(1), x);
}

static void fill_constants(PairTables *tables) {
    MPFR_DECL_INIT(x, 64 * (mpfr_prec_t)(PI_WORDS + 1));
    mpfr_const_log2(x, MPFR_RNDN);
    tables->ln2 = take_pair(x);
    tables->ln2_rest = mpfr_get_d(x, MPFR_RNDN);
    mpfr_const_pi(x, MPFR_RNDN);
    mpfr_ui_div(x, 1, x, MPFR_RNDN);
    for (int w = 1; w < PI_WORDS; w++) {
        mpfr_mul_2ui(x, x, 64, MPFR_RNDN);
        tables->over_pi_words[w] = mpfr_get_ui(x, MPFR_RNDZ);
        mpfr_frac(x, x, MPFR_RNDN);
    }
    tables->pi = pair_at(mpfr_acos, -1);
    tables->over_pi = over(tables->pi);
    tables->over_root_pi = over(pair_at(mpfr_gamma, 0.5));
    tables->root_half = pair_at(mpfr_sqrt, 0.5);
    tables->over_ln2 = over(tables->ln2);
    tables->ln10 = pair_at(mpfr_log, 10);
    tables->over_ln10 = over(tables->ln10);
    tables->third = over(pair_of(3));
    tables->log_root_two_pi = pair_add(pair_at(mpfr_lngamma, 0.5), pair_scale(tables->ln2, 0.5));
}

static Pair over_factorial(int n) {
    return over(pair_at(mpfr_gamma, n + 1));
}

static Pair alternating(Pair x, int n) {
    return pair_scale(x, n % 2 ? -1 : 1);
}

static void fill_series(PairTables *tables) {
    for (int n = 0; n < EXP_TERMS; n++)
        tables->exp_series[n] = over_factorial(n + 1);
    for (int n = 0; n < LOG_TERMS; n++)
        tables->log_series[n] = alternating(over(pair_of(n + 1)), n);
    for (int n = 0; n < CIRCULAR_TERMS; n++) {
        tables->sine_series[n] = alternating(over_factorial(2 * n + 1), n);
        tables->cosine_series[n] = alternating(over_factorial(2 * n), n);
        tables->atan_series[n] = alternating(over(pair_of(2 * n + 1)), n);
    }
    for (int n = 0; n < ERF_TERMS; n++)
        tables->erf_series[n] = alternating(
            pair_div(pair_mul(tables->over_root_pi, over_factorial(n)), pair_of(n + 0.5)), n);
    // The Bernoulli number B(k) is -k zeta(1 - k).
    for (int n = 0; n < GAMMA_TERMS; n++)
        tables->gamma_series[n] = pair_div(pair_at(mpfr_zeta, -2 * n - 1), pair_of(-2 * n - 1));
    for (int n = 1; n <= ERFC_TERMS; n++)
        tables->erfc_weights[n - 1] = pair_at(mpfr_exp, -n * n * (ERFC_STEP * ERFC_STEP));
}

static void fill_steps(PairTables *tables) {
    for (int n = 0; n < EXP_STEPS; n++)
        tables->powers[n] = pair_at(mpfr_exp2, (double)n / EXP_STEPS);
    for (int n = 0; n <= LOG_LAST - LOG_FIRST; n++) {
        tables->reciprocals[n] = (double)LOG_STEPS / (LOG_FIRST + n);
        tables->logs[n] = pair_scale(pair_at(mpfr_log, tables->reciprocals[n]), -1);
    }
    MPFR_DECL_INIT(x, TABLE_PRECISION);
    for (int n = 1; n < SINE_STEPS; n++) {
        mpfr_const_pi(x, MPFR_RNDN);
        mpfr_mul_d(x, x, (double)n / SINE_STEPS, MPFR_RNDN);
        mpfr_sin(x, x, MPFR_RNDN);
        tables->sines[n] = n == SINE_STEPS / 2 ? pair_of(1) : take_pair(x);
        tables->sines[n + SINE_STEPS] = pair_scale(tables->sines[n], -1);
    }
    for (int n = 0; n <= ATAN_STEPS; n++)
        tables->arctangents[n] = pair_at(mpfr_atan, (double)n / ATAN_STEPS);
}

const PairTables *pair_tables(void) {
    static PairTables tables;
    static gsize filled;
    if (g_once_init_enter(&filled)) {
        fill_constants(&tables);
        fill_series(&tables);
        fill_steps(&tables);
        g_once_init_leave(&filled, 1);
    }
    return &tables;
}

PairCall pair_call_of(FunctionId function) {
    static const struct {
        bool is_known;
        int long_ulps;
    } functions[FUNCTION_COUNT] = {
#define X(name, ulps) [FUNCTION_##name] = {true, ulps},
        PAIR_FUNCTIONS(X)
#undef X
    };
    // The flat values are those of a long double of 64 bits.
    if (!functions[function].is_known || LDBL_MANT_DIG != 64)
        return (PairCall){.function = FUNCTION_NONE};
    return (PairCall){.function = function,
                      .arity = function_arity(function),
                      .long_error = functions[function].long_ulps * (double)LDBL_EPSILON};
}

VECTORIZED PairTarget pair_target_on_host(const PairCall *call, const double *arguments) {
    return pair_target(pair_tables(), call, arguments);
}
