// The shortcuts for runs of neighbouring floats: their cubics against MPFR, and their tallies
// against those of the judge that takes each input by itself.
#include "sweep/sieve.h"
#include "support/exact.h"
#include "support/test.h"
#include "sweep/sweep.h"

static const Signature unary = {1, {TYPE_F32}, TYPE_F32, 0};

// NULL unless the text is an expression of one argument.
static const Reference *reference_of(const char *text) {
    Expr *expr = expr_parse(text, TYPE_F32, NULL);
    return expr && expr->arity == 1 ? reference_of_expr(expr, &unary) : NULL;
}

// Tries stretches of every length, with no limit on the radius, so that it is mostly the
// derivative's. Gives how many had a curve.
static int check_curves(const char *name, const Reference *reference, GRand *random, int tries) {
    int fitted = 0;
    for (int n = 0; n < tries; n++) {
        uint32_t length = 1U << g_rand_int_range(random, 8, 23);
        int exponent =
            n % 4 ? g_rand_int_range(random, 121, 133) : g_rand_int_range(random, 0, 255);
        uint32_t start = (uint32_t)(n % 3 == 0) << 31 | (uint32_t)exponent << 23 |
                         (g_rand_int(random) & 0x7fffff & -length);
        Curve curve;
        if (!curve_fit(&curve, reference, &(Input){{start}}, &(Input){{start + length - 1}},
                       0x1p-4))
            continue;
        fitted++;
        // A cubic through those nodes is furthest off at these places.
        static const double shares[] = {0, 0.146, 0.5, 0.854, 1};
        for (size_t s = 0; s < G_N_ELEMENTS(shares); s++) {
            uint32_t bits = start + (uint32_t)(shares[s] * (length - 1));
            Target exact = reference_settle(reference, &(Input){{bits}});
            if (exact.slack != 0 || !(fabs(exact.want) >= FLT_MIN && isfinite(exact.want)))
                continue;
            const double *c = curve.coefficients;
            long double t = (int32_t)(bits - curve.centre);
            long double off =
                c[0] - exact.want + t * (c[1] + t * (c[2] + t * c[3])) - exact.offset * exact.ulp;
            if (!(fabsl(off) <= curve.radius))
                fail_msg("%s at %a, of %u floats: off by %Lg, radius %g", name,
                         (double)float_of_bits(bits), length, off, curve.radius);
        }
    }
    return fitted;
}

static void each_functions_curve_holds_its_exact_values(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int unserved = 0;
    for (FunctionId id = FUNCTION_NONE + 1; id < FUNCTION_COUNT; id++) {
        const char *name = function_name(id);
        if (function_arity(id) == 1)
            unserved += !check_curves(name, reference_of_function(name, &unary), random, 60);
    }
    assert_int_equal(unserved, 9); // the seven with steps, saturate and modf
}

static void so_does_that_of_an_expression(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    static const char *const texts[] = {
        "x/(1.0f+expf(-x))",     "powf(x,3.0f)",          "powf(x,-2.0f)",
        "powf(2.5f,x)",          "hypotf(x,3.0f)",        "x<1.0f?x*x:logf(x)",
        "sinf(x*x*x)",           "fmaxf(cosf(x),x-3.0f)", "fminf(expf(x),x*x)",
        "copysignf(expf(x),-x)", "(1.0f-cosf(x))/(x*x)",  "fmaf(x,x*x*x,x)"};
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++)
        if (check_curves(texts[t], reference_of(texts[t]), random, 60) < 15)
            fail_msg("%s has few curves", texts[t]);
    int fitted = 0;
    for (int n = 0; n < 600; n++) {
        g_autofree char *text = random_math(random, 3);
        const Reference *reference = reference_of(text);
        fitted += reference ? check_curves(text, reference, random, 12) : 0;
    }
    assert_in_range(fitted, 200, 7200);
}

enum { RUN_ROWS = 16 * SIEVE_ROWS };

typedef struct {
    const Reference *reference;
    Criteria criteria;
    MpfrBudget budget;
    uint32_t inputs[RUN_ROWS];
    uint32_t results[RUN_ROWS];
} Run;

// Each result is up to `most` floats from the right one, unless that is off the scale.
static Run *run_new(const char *text, float start, uint32_t stride, int most, Limits limits) {
    Run *run = g_new0(Run, 1);
    run->reference = reference_of(text);
    run->criteria = (Criteria){.limits = limits};
    for (uint32_t row = 0; row < RUN_ROWS; row++)
        run->inputs[row] = float_bits(start) + row * stride;
    g_autofree double *values = g_new(double, 2 * (size_t)RUN_ROWS);
    reference_estimate(run->reference, &(Batch){RUN_ROWS, {run->inputs}}, values,
                       values + RUN_ROWS);
    for (uint32_t row = 0; row < RUN_ROWS; row++) {
        float want = (float)values[row];
        int away = (int)(random_at(0, row) % (uint64_t)(2 * most + 1)) - most;
        run->results[row] = float_bits(want) + (uint32_t)(isfinite(want) && want != 0 ? away : 0);
    }
    return run;
}

static Tally *tally_of(Run *run, bool is_run, Census *census) {
    g_autofree Domain *domain = g_new0(Domain, 1);
    domain->signature = unary;
    domain->axes[0] = (Axis){.type = TYPE_F32, .last_position = UINT32_MAX};
    domain->free_count = 1;
    Subject subject = {.signature = unary};
    Runner runner = {.build = &(Build){.subject = &subject}};
    Sweep sweep = {domain, .oracle = {run->reference, .budget = run->budget}, .swept_count = 1,
                   .swept = {{&runner, run->criteria, tally_new(&unary, 0)}}, .censuses = census};
    HostJudge *judge = host_judge_new(&sweep);
    host_judge_batch(judge, &(Batch){RUN_ROWS, {run->inputs}}, (void *[]){run->results}, is_run);
    host_judge_finish(judge);
    return sweep.swept[0].tally;
}

static void assert_same_witness(const Witness *a, const Witness *b) {
    assert_int_equal(a->rank, b->rank);
    assert_int_equal(a->input.bits[0], b->input.bits[0]);
}

// Gives the run's binade.
static Binade assert_same_tallies(Run *run) {
    Census censuses[2] = {0};
    g_autofree Tally *quick = tally_of(run, true, &censuses[0]);
    g_autofree Tally *plain = tally_of(run, false, &censuses[1]);
    assert_int_equal(quick->digest, plain->digest);
    assert_memory_equal(quick->counts, plain->counts, sizeof plain->counts);
    assert_memory_equal(censuses[0].excused, censuses[1].excused, sizeof censuses[1].excused);
    const Binade *a = &quick->binades[binade_of(TYPE_F32, run->inputs[0])];
    const Binade *b = &plain->binades[binade_of(TYPE_F32, run->inputs[0])];
    assert_int_equal(a->inputs, RUN_ROWS);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        assert_same_witness(&a->worst[metric], &b->worst[metric]);
    for (int mark = 0; mark < LOCATED_MARK_COUNT; mark++) {
        assert_memory_equal(&a->cells[mark], &b->cells[mark], offsetof(Cell, witness));
        assert_same_witness(&a->cells[mark].witness, &b->cells[mark].witness);
    }
    return *a;
}

static void tallies_are_those_of_single_inputs(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *text;
        float start;
        uint32_t stride;
    } runs[] = {{"expf(x)", 0.69F, 3},        {"expf(x)", 40, 1},     {"expf(x)", -0x1p-27F, 1},
                {"expf(x)", -87.2F, 2},       {"expf(x)", -100, 1},   {"expf(x)", 88.6F, 1},
                {"expf(x)", 1e10F, 1},        {"expf(x)", 1e-30F, 1}, {"logf(x)", 0.3F, 40},
                {"logf(x)", -3, 1},           {"sinf(x)", 3.14F, 1},  {"x*3.0f", 1, 1},
                {"x/(1.0f+expf(-x))", -2, 16}};
    static const Limits limits[] = {{.max = {NO_LIMIT, NO_LIMIT, NO_LIMIT}},
                                    {.max = {1.25, NO_LIMIT, NO_LIMIT}},
                                    {.max = {200, 1e-30, NO_LIMIT}},
                                    {.max = {20, NO_LIMIT, 1.6e-6}},
                                    {.max = {0, 1e-6, 1e-7}},
                                    {.max = {NO_LIMIT, 0, NO_LIMIT}}};
    for (size_t r = 0; r < G_N_ELEMENTS(runs); r++)
        for (size_t l = 0; l < G_N_ELEMENTS(limits); l++)
            for (int most = 0; most < 100; most = most * 30 + 1) {
                g_autofree Run *run =
                    run_new(runs[r].text, runs[r].start, runs[r].stride, most, limits[l]);
                assert_same_tallies(run);
            }
}

static void the_sieve_leaves_few_rows(void **state G_GNUC_UNUSED) {
    g_autofree Run *run = run_new("expf(x)", 40, 1, 3, (Limits){.max = {2, 1e-30, NO_LIMIT}});
    Sieve sieve;
    assert_true(sieve_aim(&sieve, run->reference, &(Input){{run->inputs[0]}},
                          &(Input){{run->inputs[SIEVE_ROWS - 1]}}));
    RunResults results = {run->inputs,
                          run->results,
                          SIEVE_ROWS,
                          {UINT32_MAX, UINT32_MAX, UINT32_MAX, true},
                          &run->criteria.limits};
    assert_true(sieve_results(&sieve, &results, &(Binade){0}, &(Sifted){0}));
    assert_in_range(sieve_list_left(&sieve, (uint16_t[SIEVE_ROWS]){0}), 1, SIEVE_ROWS / 32);
}

static void one_wrong_result_is_caught_wherever_it_lies(void **state G_GNUC_UNUSED) {
    static const float starts[] = {0.3F, 1e-30F, 1e10F, -1e10F}; // a curve, and three constants
    static const size_t rows[] = {0, 1, 5 * SIEVE_ROWS + 777, RUN_ROWS - 1};
    static const uint32_t flips[] = {2, 1 << 23, 1U << 31, 0x7fc00000};
    for (size_t s = 0; s < G_N_ELEMENTS(starts); s++) {
        g_autofree Run *run =
            run_new("expf(x)", starts[s], 1, 0, (Limits){.max = {1, NO_LIMIT, NO_LIMIT}});
        run->criteria.documented = (Bound){.inside = {RULE_FLOATS, 1}, .outside = {RULE_FLOATS, 1}};
        for (size_t n = 0; n < G_N_ELEMENTS(rows) * G_N_ELEMENTS(flips); n++) {
            size_t row = rows[n / G_N_ELEMENTS(flips)];
            uint32_t right = run->results[row];
            run->results[row] ^= flips[n % G_N_ELEMENTS(flips)];
            Binade binade = assert_same_tallies(run);
            bool is_negated_zero = right == 0 && run->results[row] << 1 == 0;
            for (int mark = MARK_OVER_LIMIT; mark <= MARK_OVER_DOCUMENTED; mark++) {
                const Cell *cell = &binade.cells[is_negated_zero ? MARK_ZERO_SIGN : mark];
                assert_int_equal(cell->count, 1);
                assert_int_equal(cell->witness.input.bits[0], run->inputs[row]);
            }
            run->results[row] = right;
        }
    }
}

static void inputs_that_a_budget_stops_are_tallied_at_once(void **state G_GNUC_UNUSED) {
    g_autofree Run *run = run_new("sqrtf(x)*sqrtf(x)-x", 4, 1, 0, LIMITS_NONE);
    run->budget = (MpfrBudget){100, TIER_ESTIMATE};
    run->results[0] = float_bits(NAN); // at 4, where the root is exact
    Binade binade = assert_same_tallies(run);
    assert_int_equal(binade.cells[MARK_SPURIOUS_NAN].count, 1);
    uint64_t inexact = 0;
    for (size_t row = 0; row < RUN_ROWS; row++) {
        double root = sqrt((double)float_of_bits(run->inputs[row]));
        inexact += fma(root, root, -float_of_bits(run->inputs[row])) != 0;
    }
    assert_int_equal(binade.cells[MARK_UNSETTLED].count, inexact);
    assert_int_equal(binade.cells[MARK_UNSETTLED].witness.input.bits[0], run->inputs[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_functions_curve_holds_its_exact_values),
        cmocka_unit_test(so_does_that_of_an_expression),
        cmocka_unit_test(tallies_are_those_of_single_inputs),
        cmocka_unit_test(inputs_that_a_budget_stops_are_tallied_at_once),
        cmocka_unit_test(the_sieve_leaves_few_rows),
        cmocka_unit_test(one_wrong_result_is_caught_wherever_it_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
