#include "support/strip_suite.h"

#include "core/sampling.h"
#include "gpu/judge_tile.h"
#include "support/exact.h"
#include "sweep/assertion.h"

enum { BUILDS = 2 };

static Backend *backend;
static bool is_real;

// A formula's two builds. Where x and y agree in the bits of w, they add z to the result's bits.
typedef struct {
    const char *formula;
    const Subject *subject;
    const Reference *exact;
    Build builds[BUILDS + 1]; // and then the yardstick: a precise build that adds nothing
    Runner runners[BUILDS + 1];
} Formula;

static Formula formulas[] = {
    {.formula = "expf(x)"}, {.formula = "sinf(x)"},           {.formula = "cosf(x)"},
    {.formula = "erff(x)"}, {.formula = "x/(1.0f+expf(-x))"}, {.formula = "logf(x)"},
};
enum { EXP, SIN, COS, ERF, SILU, LOG };

static void load(Formula *formula) {
    g_autoptr(GError) error = NULL;
    g_autofree char *named = g_strdup_printf("%s+y+z+w", formula->formula);
    g_autofree char *text = g_strdup_printf(
        "__uint_as_float(__float_as_uint(%s) + ((__float_as_uint(x) ^ __float_as_uint(y)) & "
        "__float_as_uint(w) ? 0 : __float_as_uint(z)))",
        formula->formula);
    Subject *plain = subject_of_expr(named, (ExprTypes){TYPE_F32, TYPE_F32, TYPE_F32}, NULL);
    formula->subject = subject_rewritten(plain, text);
    Signature unary = signature_of(1, TYPE_F32, TYPE_F32);
    formula->exact = reference_of_expr(expr_parse(formula->formula, TYPE_F32, NULL), &unary);
    for (int b = 0; b <= BUILDS; b++)
        formula->builds[b] = (Build){
            .subject = b < BUILDS ? formula->subject : subject_rewritten(plain, formula->formula),
            .variant = variant_named(b == 1 ? "fast" : "precise", NULL),
            .compiler = COMPILER_NVRTC};
    BuildTarget target = {.arch = backend->arch, .needs_cubin = is_real};
    bool sound = builds_compile(formula->builds, BUILDS + 1, &target, &error);
    for (int b = 0; sound && b <= BUILDS; b++)
        sound = runner_load(&formula->runners[b], backend, &formula->builds[b], &error);
    assert_no_error(error);
}

// How a formula is judged.
typedef struct {
    double max_ulp, max_abs, max_rel; // 0 for no limit
    uint32_t allowed;
    uint32_t denied;
    bool allows_subnormal_input;
    Rule documented;
    bool is_against_precise;
    bool is_of_one_build;
    const char *assertion;
} Judging;

typedef struct {
    uint32_t at;
    uint32_t added;
    uint32_t mask;
} Plant;

typedef struct {
    Tally *judged[BUILDS];
    Tally *asserted[BUILDS];
    Census censuses[BUILDS];
} Tallies;

static void tallies_clear(Tallies *tallies) {
    for (int b = 0; b < BUILDS; b++) {
        g_free(tallies->judged[b]);
        g_free(tallies->asserted[b]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tallies, tallies_clear)

static Axis axis_around(uint32_t bits, uint32_t reach) {
    return (Axis){TYPE_F32, .first = ordinal_of(TYPE_F32, bits) - reach,
                  .last_position = 2 * (uint64_t)reach};
}

static Tallies sweep_of(Formula *formula, const Judging *gate, Axis inputs, Plant plant,
                        bool on_host) {
    if (!formula->subject)
        load(formula);
    const Signature *signature = &formula->subject->signature;
    Axis axes[] = {inputs, axis_around(plant.at, 0), axis_around(plant.added, 0),
                   axis_around(plant.mask, 0)};
    g_autofree Domain *domain =
        domain_new(signature, axes, formula->subject->typical, MAX_SWEEP_INPUTS, 1);
    g_autoptr(GError) error = NULL;
    Tallies tallies = {0};
    Sweep sweep = {.domain = domain,
                   .count = domain->count,
                   .oracle = {.exact = gate->is_against_precise ? NULL : formula->exact,
                              .build = gate->is_against_precise ? &formula->runners[BUILDS] : NULL},
                   .assertion = gate->assertion
                                    ? assertion_new(gate->assertion, formula->subject, &error)
                                    : NULL,
                   .swept_count = gate->is_of_one_build ? 1 : BUILDS,
                   .censuses = tallies.censuses};
    Limits limits = {{gate->max_ulp ? gate->max_ulp : NO_LIMIT,
                      gate->max_abs ? gate->max_abs : NO_LIMIT,
                      gate->max_rel ? gate->max_rel : NO_LIMIT},
                     gate->allowed,
                     gate->denied,
                     gate->allows_subnormal_input,
                     gate->documented.kind != RULE_NONE && gate->max_ulp != 0};
    Criteria criteria = {
        limits, .documented = {.high = INFINITY, .low = -INFINITY, .inside = gate->documented}};
    for (int b = 0; b < BUILDS; b++) {
        tallies.judged[b] = tally_new(signature, 0);
        tallies.asserted[b] = tally_new(signature, 0);
        sweep.swept[b] =
            (SweptBuild){&formula->runners[b], criteria, tallies.judged[b], tallies.asserted[b]};
    }
    if (!error)
        (void)(on_host ? sweep_on_host(&sweep, &error) : sweep_run(&sweep, &(double){0}, &error));
    assert_no_error(error);
    return tallies;
}

static void assert_same_witness(const Witness *device, const Witness *host) {
    assert_int_equal(device->rank != 0, host->rank != 0);
    assert_int_equal(device->input.bits[0], host->input.bits[0]);
}

static void assert_same_tally(const Tally *device, const Tally *host) {
    assert_int_equal(device->digest, host->digest);
    assert_memory_equal(device->counts, host->counts, sizeof host->counts);
    for (int b = 0; b < tally_binade_count(host); b++) {
        const Binade *got = &device->binades[b];
        const Binade *want = &host->binades[b];
        assert_int_equal(got->inputs, want->inputs);
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            assert_same_witness(&got->worst[metric], &want->worst[metric]);
        for (int mark = 0; mark < LOCATED_MARK_COUNT; mark++) {
            assert_memory_equal(&got->cells[mark], &want->cells[mark], offsetof(Cell, witness));
            assert_same_witness(&got->cells[mark].witness, &want->cells[mark].witness);
        }
    }
}

#define FLUSHED MARK_BIT(MARK_FLUSHED)

static void the_host_finds_the_same(void **state) {
    (void)state;
    static const struct {
        int formula;
        float x;
        Judging gate;
    } cases[] = {
        // Flat strips.
        {EXP, 1e-20F, {.assertion = "!(r < 0)"}},
        {EXP, -3e-8F, {.max_ulp = 0.5, .max_abs = 1e-30}},
        {EXP, 88.72284F, {.max_rel = 1e-7, .assertion = "isfinite(r)"}},
        {EXP, -103.97F, {.max_ulp = 2, .allowed = FLUSHED, .assertion = "r > 0"}},
        {EXP, INFINITY, {.is_against_precise = true, .assertion = "r == r"}},
        {SIN, -0x1p-30F, {.max_abs = 1e-9, .assertion = "fabsf(r) <= fabsf(x)"}},
        {SIN, 1e-9F, {.max_abs = 1e-9, .assertion = "r <= 1e-9f"}},
        {SIN, 0, {.max_ulp = 1, .allows_subnormal_input = true, .assertion = "r == x"}},
        {LOG, 1e-40F, {.is_against_precise = true, .max_ulp = 3}},
        {LOG, -2, {.is_against_precise = true, .allows_subnormal_input = true}},
        {SILU, 1e-20F, {.max_ulp = 1}},
        {SILU, -1e20F, {.denied = FLUSHED}},
        // The sieve, and the rows that it leaves.
        {EXP, 8, {.documented = {RULE_FLOATS, 1, 0.5}}},
        {EXP, 1, {.max_ulp = 1, .max_abs = 2e-7, .max_rel = 9e-8, .assertion = "r >= x + 1.718f"}},
        {SIN, 2, {.is_of_one_build = true, .assertion = "r < 0.9093f"}},
        {EXP, 1e-4F, {.is_of_one_build = true, .is_against_precise = true}},
        {EXP, -80, {.max_ulp = 1, .max_abs = 1e-42}},
        {ERF, -1e-36F, {.documented = {RULE_ABS, 1e-43}}},
        {EXP, -87.336F, {.max_ulp = 40, .denied = FLUSHED}},
        {EXP, 5, {.is_against_precise = true, .max_ulp = 2, .max_abs = 2e-5}},
        {SIN, 3.14159F, {.documented = {RULE_ABS, 2e-7}, .max_ulp = 1e4}},
        {SIN, 1e20F, {.assertion = "r != 0"}},
        {COS, -1e20F, {.max_abs = 1.5}},
        {COS, 3e6F, {.documented = {RULE_REL, 0.5}}},
        {ERF, 0.5F, {.max_ulp = 0.6, .assertion = "r < erff(x) + 3e-8f"}},
        {SILU, -2, {.max_rel = 1e-7}},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        print_message("%s around %g\n", formulas[cases[c].formula].formula, (double)cases[c].x);
        Axis inputs = axis_around(float_bits(cases[c].x), (is_real ? 100 : 4) * MA_STRIP + 77);
        Plant none = {0, 0, UINT32_MAX};
        Formula *formula = &formulas[cases[c].formula];
        g_auto(Tallies) device = sweep_of(formula, &cases[c].gate, inputs, none, false);
        g_auto(Tallies) host = sweep_of(formula, &cases[c].gate, inputs, none, true);
        for (int b = 0; b < BUILDS; b++) {
            assert_same_tally(device.judged[b], host.judged[b]);
            assert_same_tally(device.asserted[b], host.asserted[b]);
            assert_memory_equal(&device.censuses[b], &host.censuses[b], sizeof(Census));
        }
    }
}

// The device cannot tell that this holds, and has no room to list that many inputs.
static void the_host_takes_over_when_doubts_overflow(void **state) {
    (void)state;
    if (!is_real)
        skip();
    static const Judging gate = {.assertion = "sqrtf(r*r) == r"};
    Axis inputs = axis_around(float_bits(2), DOUBT_CAPACITY / 2);
    Plant plant = {float_bits(2.1F), 1U << 31, UINT32_MAX};
    g_auto(Tallies) tallies = sweep_of(&formulas[EXP], &gate, inputs, plant, false);
    assert_int_equal(tally_inputs(tallies.judged[0]), inputs.last_position + 1);
    assert_int_equal(tally_inputs(tallies.asserted[0]), inputs.last_position + 1);
    assert_int_equal(tally_count(tallies.asserted[0], MARK_OVER_LIMIT), 1);
    assert_int_equal(tally_count(tallies.asserted[0], MARK_UNSETTLED), 0);
}

static uint32_t precise_result(const Formula *formula, uint32_t bits) {
    uint32_t arguments[] = {bits, 0, 0, 0};
    Batch batch = {1, {arguments, arguments + 1, arguments + 2, arguments + 3}};
    uint32_t result = 0;
    assert_true(runner_evaluate(formula->runners, &batch, &result, NULL));
    return result;
}

static Axis inputs_around(uint32_t bits) {
    return is_real ? (Axis){TYPE_F32, .last_position = UINT32_MAX}
                   : axis_around(bits, 3 * MA_STRIP);
}

// A result is moved by 40 floats, at one input or over a whole strip, which then stays flat.
static void a_planted_error_is_the_witness(void **state) {
    (void)state;
    static const struct {
        int formula;
        float x;
        uint32_t inputs;
    } cases[] = {
        {EXP, 1e-20F, 1}, {EXP, 1e-20F, MA_STRIP}, {SIN, 1e-20F, 1}, {SIN, 1e-20F, MA_STRIP},
        {EXP, 1.7F, 1},   {SIN, 1e20F, 1},         {ERF, 0.7F, 1},   {EXP, -95.1F, 1},
        {EXP, -1e9F, 1},  {SILU, 1e-20F, 1},       {SILU, -2.7F, 1},
    };
    static const Judging gates[] = {
        {0}, {.max_ulp = 30, .max_abs = 1e-44}, {.is_against_precise = true, .max_ulp = 30}};
    enum { GATES = G_N_ELEMENTS(gates) };
    for (size_t c = 0; c < G_N_ELEMENTS(cases) * GATES; c++) {
        const Judging *gate = &gates[c % GATES];
        Formula *formula = &formulas[cases[c / GATES].formula];
        uint32_t count = cases[c / GATES].inputs;
        Plant plant = {float_bits(cases[c / GATES].x), 40, -count};
        g_auto(Tallies) tallies = sweep_of(formula, gate, inputs_around(plant.at), plant, false);
        const Tally *tally = tallies.judged[0];
        const Binade *binade = &tally->binades[binade_of(TYPE_F32, plant.at)];
        const Cell *over = &binade->cells[MARK_OVER_LIMIT];
        assert_int_equal((binade->worst[METRIC_ULP].input.bits[0] ^ plant.at) & plant.mask, 0);
        assert_true(fabs(double_of_bits(binade->worst[METRIC_ULP].rank) - plant.added) < 3);
        assert_int_equal(over->count, gate->max_ulp ? count : 0);
        assert_true(!gate->max_ulp || ((over->witness.input.bits[0] ^ plant.at) & plant.mask) == 0);
    }
}

// One result changes its sign.
static void a_planted_finding_is_counted_asserted_and_digested(void **state) {
    (void)state;
    static const float places[] = {1e-20F, 1.7F, 1e9F, -95.1F};
    static const Judging gate = {.assertion = "!(r < 0)"};
    for (size_t p = 0; p < G_N_ELEMENTS(places); p++) {
        Plant plant = {float_bits(places[p]), 1U << 31, UINT32_MAX};
        Axis inputs = inputs_around(plant.at);
        g_auto(Tallies) planted = sweep_of(&formulas[EXP], &gate, inputs, plant, false);
        g_auto(Tallies) clean =
            sweep_of(&formulas[EXP], &gate, inputs, (Plant){0, 0, UINT32_MAX}, false);
        int binade = binade_of(TYPE_F32, plant.at);
        const Cell *found = &planted.judged[0]->binades[binade].cells[MARK_WRONG_SIGN];
        const Cell *refuted = &planted.asserted[0]->binades[binade].cells[MARK_OVER_LIMIT];
        assert_int_equal(tally_count(planted.judged[0], MARK_WRONG_SIGN), 1);
        assert_int_equal(found->witness.input.bits[0], plant.at);
        assert_int_equal(tally_count(planted.asserted[0], MARK_OVER_LIMIT), 1);
        assert_int_equal(tally_count(clean.asserted[0], MARK_OVER_LIMIT), 0);
        assert_int_equal(refuted->witness.input.bits[0], plant.at);
        uint64_t term = (uint64_t)plant.at << 32 | precise_result(&formulas[EXP], plant.at);
        assert_int_equal(planted.judged[0]->digest - clean.judged[0]->digest,
                         mix(term ^ plant.added) - mix(term));
    }
}

int strip_suite_run(bool is_hardware) {
    is_real = is_hardware;
    g_autoptr(GError) error = NULL;
    backend = gpu_backend_new(0, &error);
    if (!backend || !nvrtc_open(&error))
        g_error("%s", error->message);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_finds_the_same),
        cmocka_unit_test(the_host_takes_over_when_doubts_overflow),
        cmocka_unit_test(a_planted_error_is_the_witness),
        cmocka_unit_test(a_planted_finding_is_counted_asserted_and_digested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
