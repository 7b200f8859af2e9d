#include "support/texture_suite.h"

#include "core/judge.h"
#include "support/test.h"
#include "texture/accuracy.h"
#include "texture/check.h"

#include <stdlib.h>

static TextureUnit *tested;

static GStrv read_lines(const char *path) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_strsplit(text, "\n", -1);
}

static Texture bound(const char *texel, const char *size, Descriptor descriptor,
                     const uint32_t *values) {
    g_autoptr(GError) error = NULL;
    assert_true(texel_format_parse(texel, &descriptor.texel, NULL));
    assert_true(descriptor_parse_size(size, &descriptor, NULL));
    Texture texture = {descriptor, values, 1};
    texture_unit_bind(tested, &texture, &error);
    assert_no_error(error);
    return texture;
}

static uint32_t fetch_bits(float u, float v) {
    uint32_t values[MAX_CHANNELS];
    assert_true(tested->fetch(tested, WAY_FAST, &(Coordinate){u, v}, 1, values, NULL));
    return values[0];
}

static float fetch(float u, float v) {
    return float_of_bits(fetch_bits(u, v));
}

static void report_creation(GString *report) {
    static const char *const texels[] = {"float4", "half4", "uchar", "ushort4", "int"};
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(texels); i++) {
        Texture texture = {
            {.width = 4, .height = 2, .normalized_read = i & 2, .linear = i & 1}, NULL, 1};
        cudaError_t status = cudaErrorUnknown;
        assert_true(texel_format_parse(texels[i / 4], &texture.descriptor.texel, NULL));
        assert_true(tested->bind(tested, &texture, &status, NULL));
        g_string_append_printf(report, "create %-8s %-10s %-6s %s\n", texels[i / 4],
                               i & 2 ? "normalized" : "element", i & 1 ? "linear" : "point",
                               cudaGetErrorName(status));
    }
}

static void report_addressing(GString *report) {
    const uint32_t values[] = {float_bits(1), float_bits(2), float_bits(3), float_bits(4)};
    for (int i = 0; i < 2 * ADDRESS_MODE_COUNT; i++) {
        bool normalized = i >= ADDRESS_MODE_COUNT;
        AddressMode mode = (AddressMode)(i % ADDRESS_MODE_COUNT);
        bound("float", "4", (Descriptor){.address = mode, .normalized_coords = normalized}, values);
        float scale = normalized ? 0.25f : 1; // the record gives positions in texels
        g_string_append_printf(
            report, "address %-6s norm=%d texels 1 2 3 4 at -100,-1.5,5.5,NaN: %g %g %g %g\n",
            ADDRESS_NAMES[mode], normalized, fetch(-100 * scale, 0), fetch(-1.5f * scale, 0),
            fetch(5.5f * scale, 0), fetch(NAN, 0));
    }
}

// Fetches MAX_FETCHES coordinates, row by row from (0.5, 0.5).
static uint32_t *fetch_grid(int columns, float step) {
    g_autofree Coordinate *at = g_malloc_n(MAX_FETCHES, sizeof *at);
    uint32_t *values = g_malloc_n(MAX_FETCHES * MAX_CHANNELS, sizeof *values);
    for (int i = 0; i < MAX_FETCHES; i++) {
        div_t place = div(i, columns);
        at[i] = (Coordinate){0.5f + (float)place.rem * step, 0.5f + (float)place.quot * step};
    }
    assert_true(tested->fetch(tested, WAY_FAST, at, MAX_FETCHES, values, NULL));
    return values;
}

typedef struct {
    int levels;
    double max_error;
    int differing;
} Weights;

static Weights measure_weights(bool bilinear) {
    const uint32_t values[] = {0, bilinear ? 0 : float_bits(1), 0, float_bits(1)};
    bound("float", bilinear ? "2x2" : "2", (Descriptor){.linear = true}, values);
    g_autofree uint32_t *got =
        bilinear ? fetch_grid(256, 0x1p-8f) : fetch_grid(MAX_FETCHES, 0x1p-16f);
    g_autoptr(GHashTable) levels = g_hash_table_new(NULL, NULL);
    Weights weights = {0};
    for (int i = 0; i < MAX_FETCHES; i++) {
        double exact = (bilinear ? (i % 256) * (i >> 8) : i) * 0x1p-16;
        g_hash_table_add(levels, GUINT_TO_POINTER(got[i]));
        weights.max_error = fmax(weights.max_error, fabs(float_of_bits(got[i]) - exact));
        weights.differing += float_of_bits(got[i]) != floor(exact * 256 + 0.5) / 256;
    }
    weights.levels = (int)g_hash_table_size(levels);
    return weights;
}

static void report_weights(GString *report) {
    Weights line = measure_weights(false);
    Weights corner = measure_weights(true);
    g_string_append_printf(
        report,
        "linear 0..1: %d levels, max error %g, %d differ from round-half-up to 1/256\n"
        "bilinear corner weight: %d levels, max error against a*b %g, %d differ from a*b rounded "
        "to 1/256\n",
        line.levels, line.max_error, line.differing, corner.levels, corner.max_error,
        corner.differing);
}

static double half_by_definition(uint32_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction > 0 ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

static void report_conversions(GString *report) {
    g_autofree uint32_t *patterns = g_malloc_n(MAX_FETCHES, sizeof *patterns);
    for (uint32_t i = 0; i < MAX_FETCHES; i++)
        patterns[i] = i;
    bound("half4", "16384", (Descriptor){0}, patterns);
    g_autofree uint32_t *halves = fetch_grid(MAX_FETCHES, 1);
    bound("ushort", "65536", (Descriptor){.normalized_read = true}, patterns);
    g_autofree uint32_t *shorts = fetch_grid(MAX_FETCHES, 1);
    int wrong_halves = 0;
    int wrong_shorts = 0;
    for (uint32_t i = 0; i < MAX_FETCHES; i++) {
        wrong_halves += !is_same_value(float_of_bits(halves[i]), half_by_definition(i));
        wrong_shorts += shorts[i] != float_bits((float)i / 65535);
    }
    g_string_append_printf(report,
                           "half4 read as float4: %d of 65536 patterns differ\n"
                           "unorm16: %d of 65536 differ from v/65535 rounded\n",
                           wrong_halves, wrong_shorts);
}

static void report_subnormals(GString *report) {
    const uint32_t values[] = {float_bits(1e-40f), float_bits(1e-40f)};
    for (int linear = 0; linear < 2; linear++) {
        bound("float", "2", (Descriptor){.linear = linear}, values);
        g_string_append_printf(report, "subnormal texel, filter=%d: %g\n", linear, fetch(0.5f, 0));
    }
}

static void repeats_the_hopper_record(void **state) {
    (void)state;
    g_autoptr(GString) report = g_string_new("# Measured on an H100.\n");
    report_creation(report);
    report_addressing(report);
    report_weights(report);
    report_conversions(report);
    report_subnormals(report);
    g_auto(GStrv) got = g_strsplit(report->str, "\n", -1);
    g_auto(GStrv) want = read_lines("data/texture/hopper.txt");
    assert_int_equal(g_strv_length(got), g_strv_length(want));
    for (int i = 0; want[i]; i++)
        assert_string_equal(got[i], want[i]);
}

static uint32_t hex(const char *word) {
    return (uint32_t)strtoul(word, NULL, 16);
}

static Texture bind_recorded(GStrv words, uint32_t *values) {
    enum { FIRST_TEXEL = 8 };
    for (int i = FIRST_TEXEL; words[i]; i++)
        values[i - FIRST_TEXEL] = hex(words[i]);
    for (long i = 0, width = words[FIRST_TEXEL] ? 0 : strtol(words[2], NULL, 10); i < width; i++) {
        values[2 * i] = float_bits((float)(1 + i % 2));
        values[2 * i + 1] = float_bits((float)(1 + i));
    }
    return bound(words[1], words[2],
                 (Descriptor){.normalized_read = hex(words[3]),
                              .linear = hex(words[4]),
                              .normalized_coords = hex(words[5]),
                              .address = (AddressMode)hex(words[6]),
                              .border = {hex(words[7])}},
                 values);
}

static void gives_the_recorded_bits(void **state) {
    (void)state;
    if (tested->arch != TEXTURE_MODEL_ARCH)
        skip();
    g_auto(GStrv) lines = read_lines("data/texture/fetches.txt");
    g_autofree uint32_t *values = g_malloc_n(1 << 18, sizeof *values);
    Type type = TYPE_F32;
    int fetches = 0;
    for (int n = 0; lines[n]; n++) {
        g_auto(GStrv) words = g_strsplit(lines[n], " ", -1);
        if (g_str_has_prefix(lines[n], "texture")) {
            Texture texture = bind_recorded(words, values);
            type = descriptor_result_type(&texture.descriptor);
        } else if (g_str_has_prefix(lines[n], "at")) {
            uint32_t got = fetch_bits(float_of_bits(hex(words[1])), float_of_bits(hex(words[2])));
            if (!is_same_value(value_of(type, got), value_of(type, hex(words[3]))))
                fail_msg("line %d gives %x", n + 1, got);
            fetches++;
        }
    }
    assert_true(fetches > 500);
}

static void the_filter_is_off_by_one_512th(void **state) {
    (void)state;
    const uint32_t values[] = {0, float_bits(1)};
    Texture texture = bound("float", "2", (Descriptor){.linear = true}, values);
    Limits limits = LIMITS_NONE;
    limits.max[METRIC_ABS] = 0.001;
    Score scores[WAY_COUNT];
    assert_true(texture_score(tested, &texture, &(Probes){NULL, 4096, 1}, &limits, scores, NULL));
    assert_true(scores[WAY_FAST].all.worst[METRIC_ABS].error == 1.0 / 512);
    assert_true(scores[WAY_FAST].all.cells[MARK_OVER_LIMIT].count > 0);
    assert_true(scores[WAY_PRECISE].all.worst[METRIC_ABS].error == 0);
    assert_int_equal(scores[WAY_PRECISE].all.cells[MARK_OVER_LIMIT].count, 0);
}

// The texels are positive, so no error is magnified: a conversion, and in each axis a weight, its
// complement and two roundings of the blend.
static void the_precise_fetch_is_within_five_ulps(void **state) {
    (void)state;
    for (int i = 0; i < 64; i++) {
        Descriptor descriptor = {.address = (AddressMode)(i & 3),
                                 .normalized_coords = i & 4,
                                 .linear = i & 8,
                                 .normalized_read = i & 16};
        descriptor.border[0] = descriptor.border[1] = float_bits(1);
        Texture texture =
            bound(i & 16 ? "ushort2" : "float2", i & 32 ? "37x11" : "100003", descriptor, NULL);
        Score scores[WAY_COUNT];
        assert_true(
            texture_score(tested, &texture, &(Probes){NULL, 2048, 1}, &LIMITS_NONE, scores, NULL));
        const Witness *worst = &scores[WAY_PRECISE].all.worst[METRIC_ULP];
        assert_int_equal(scores[WAY_PRECISE].all.inputs, 2048);
        assert_true(worst->rank);
        assert_true(worst->error <= (descriptor.linear ? 5 : 0.5));
    }
}

static void normalized_coordinates_lose_more_as_textures_grow(void **state) {
    (void)state;
    Descriptor descriptor = {.texel = {TYPE_F32, 1}, .linear = true};
    Growth **plain = texture_growth(tested, &descriptor, NULL);
    descriptor.normalized_coords = true;
    Growth **normalized = texture_growth(tested, &descriptor, NULL);
    for (int step = 0; step < GROWTH_STEPS; step++) {
        assert_true(plain[step]->max_abs[WAY_FAST] == 1.0 / 512);
        assert_true(normalized[step]->max_abs[WAY_PRECISE] < 0x1p-23);
        assert_true(step == 0 ||
                    normalized[step]->max_abs[WAY_FAST] > normalized[step - 1]->max_abs[WAY_FAST]);
    }
    assert_true(plain[GROWTH_STEPS - 1]->coordinate_rounding == 1.0 / 256);
}

// A driver that passes a changed descriptor on to the unit under test.
typedef struct {
    TextureUnit unit;
    void (*fault)(Descriptor *descriptor);
} Faulty;

static bool faulty_bind(TextureUnit *unit, const Texture *texture, cudaError_t *status,
                        GError **error) {
    Texture changed = *texture;
    ((Faulty *)unit)->fault(&changed.descriptor);
    return tested->bind(tested, &changed, status, error);
}

static bool faulty_fetch(TextureUnit *unit, Way way, const Coordinate *at, size_t count,
                         uint32_t *values, GError **error) {
    (void)unit;
    return tested->fetch(tested, way, at, count, values, error);
}

static void assert_failed_checks(TextureUnit *unit, const char *want) {
    g_autoptr(GError) error = NULL;
    TextureCheck **checks = texture_conformance(unit, &error);
    assert_no_error(error);
    g_autoptr(GString) failed = g_string_new(NULL);
    FOR_EACH (check, checks) {
        assert_true(check->skipped || check->cases > 0);
        if (check->failures)
            g_string_append_printf(failed, "%s ", check->name);
        if (check->failures && !strstr(want, check->name))
            print_error("%s\n", check->first_failure);
    }
    assert_string_equal(failed->str, want);
}

static void assert_fault_caught(void (*fault)(Descriptor *), const char *checks) {
    // With no architecture the model is not consulted, so the other checks have to see the fault.
    Faulty faulty = {{tested->limits, 0, faulty_bind, faulty_fetch, NULL}, fault};
    assert_failed_checks(&faulty.unit, checks);
}

static void clamp_the_border(Descriptor *descriptor) {
    if (descriptor->address == cudaAddressModeBorder)
        descriptor->address = cudaAddressModeClamp;
}

static void break_the_rest(Descriptor *descriptor) {
    descriptor->linear = false;
    descriptor->pitch = 0;
    if (descriptor->texel.type == TYPE_F16 && descriptor->texel.channels == 2)
        descriptor->texel.type = TYPE_U16;
    if (descriptor->texel.type == TYPE_I8)
        descriptor->texel.type = TYPE_U8;
}

static void change_nothing(Descriptor *descriptor G_GNUC_UNUSED) {}

// The model would agree with itself, so it is held to the checks by exact arithmetic alone.
static void conforms(void **state) {
    (void)state;
    g_autoptr(TextureUnit) model = texture_model_new();
    if (tested->fetch == model->fetch)
        assert_fault_caught(change_nothing, "");
    else
        assert_failed_checks(tested, "");
}

static bool fetch_one_bit_wrong(TextureUnit *unit, Way way, const Coordinate *at, size_t count,
                                uint32_t *values, GError **error) {
    static int calls;
    bool fetched = faulty_fetch(unit, way, at, count, values, error);
    values[0] ^= calls++ % 100 == 0 ? 1u << 31 : 0;
    return fetched;
}

// The comparison that a GPU is put to makes the cases that the H100 passed, and sees a rare fault.
static void the_check_against_the_model_is_the_recorded_one(void **state) {
    (void)state;
    if (tested->arch != TEXTURE_MODEL_ARCH)
        skip();
    Faulty faulty = {{tested->limits, tested->arch, faulty_bind, fetch_one_bit_wrong, NULL},
                     change_nothing};
    TextureCheck check = {0};
    assert_true(check_against_model(&check, &faulty.unit, NULL));
    // Ten signs are wrong, and a NaN's does not count.
    assert_in_range(check.failures, 5, 10);

    g_autofree char *record = NULL;
    assert_true(g_file_get_contents("../results/texture-conformance.json", &record, NULL, NULL));
    const char *cases = strstr(strstr(record, "\"name\": \"model\""), "\"cases\":");
    assert_int_equal(check.cases, g_ascii_strtoull(strchr(cases, ':') + 1, NULL, 10));
}

static void planted_faults_fail_the_conformance_run(void **state) {
    (void)state;
    assert_fault_caught(clamp_the_border, "addressing ");
    assert_fault_caught(break_the_rest, "formats addressing half normalized pitch weights ");
}

int run_texture_suite(TextureUnit *unit) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_the_hopper_record),
        cmocka_unit_test(gives_the_recorded_bits),
        cmocka_unit_test(the_filter_is_off_by_one_512th),
        cmocka_unit_test(the_precise_fetch_is_within_five_ulps),
        cmocka_unit_test(normalized_coordinates_lose_more_as_textures_grow),
        cmocka_unit_test(conforms),
        cmocka_unit_test(the_check_against_the_model_is_the_recorded_one),
        cmocka_unit_test(planted_faults_fail_the_conformance_run),
    };
    tested = unit;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    texture_unit_free(unit);
    return failed;
}
