// Estimated gains against those measured on an H100. The model was fitted to the rates of the
// functions that the flag leaves within 10%, so the gains here played no part in it.
#include "support/test.h"

#include "bench/throughput.h"
#include "core/range.h"
#include "core/sampling.h"
#include "emu/launch.h"
#include "ptx/speed.h"
#include "saved/saved.h"

typedef struct {
    int subjects;
    int close;        // estimates within a factor of 1.3
    int close_to_one; // what guessing 1 would score
} Score;

static double estimated_rate(const Subject *subject, const char *variant, const Batch *inputs) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Backend) backend = emu_backend_new();
    Build build = {
        .subject = subject, .variant = variant_named(variant, NULL), .compiler = COMPILER_NVCC};
    Runner runner;
    Throughput throughput;
    if (builds_compile(&build, 1, &(BuildTarget){.arch = backend->arch, .takes_prebuilt = true},
                       &error))
        runner_load(&runner, backend, &build, &error);
    assert_no_error(error);
    assert_true(throughput_estimate(&runner, inputs, &throughput));
    runner_clear(&runner);
    build_clear(&build);
    return throughput.compute.per_second;
}

static void add_subject(Score *score, const char *name, Type type, const char *const *ranges,
                        double measured) {
    const CatalogueRow **rows = NULL;
    assert_true(catalogue_find(name, &type, &rows, NULL));
    const Subject *subject = subject_of_row_stored_as(rows[0], type);
    const Signature *signature = &subject->signature;
    RangeScope scope = {signature->arity, signature->arguments, subject->argument_names, false};
    Axis axes[MAX_ARGUMENTS];
    assert_true(ranges_parse(ranges, &scope, axes, NULL));
    g_autofree Domain *domain = domain_new(signature, axes, subject->typical, 1024, DEFAULT_SEED);
    Batch inputs = timing_inputs_draw(domain, subject);
    double gain =
        estimated_rate(subject, "fast", &inputs) / estimated_rate(subject, "precise", &inputs);
    batch_clear(&inputs);
    print_message("%-14s %-8s measured %.2f, estimated %.2f\n", name, ranges[0] ? ranges[1] : "",
                  measured, gain);
    score->subjects++;
    score->close += fabs(log(gain / measured)) <= log(1.3);
    score->close_to_one += fabs(log(measured)) <= log(1.3);
}

static void add_catalogue(Score *score, const char *path) {
    const Document *document = saved_load(path, NULL);
    assert_non_null(document);
    FOR_EACH (result, document->audit->results)
        if (fabs(result_speedup(result) - 1) > 0.1)
            add_subject(score, result->subject, result->type, (const char *[]){NULL, NULL},
                        result_speedup(result));
}

static void held_out_gains_are_within_a_factor_of_1_3(void **state G_GNUC_UNUSED) {
    // Another harness timed these, with x in [0.1, 0.9]. In 10^9 evaluations a second.
    static const struct {
        const char *name, *y;
        double precise, fast;
    } fixed[] = {
        {"powf", "y=2", 377, 2068},    {"powf", "y=3", 377, 2070}, {"powf", "y=0.5", 377, 2074},
        {"powf", "y=-1", 377, 2075},   {"div", "y=3", 1877, 4062}, {"atan2f", "y=1", 732, 699},
        {"hypotf", "y=1", 1084, 1557},
    };
    Score score = {0};
    add_catalogue(&score, "../results/catalogue-f32.json");
    add_catalogue(&score, "../results/catalogue-f16.json");
    add_catalogue(&score, "../results/catalogue-bf16.json");
    for (size_t f = 0; f < G_N_ELEMENTS(fixed); f++)
        add_subject(&score, fixed[f].name, TYPE_F32,
                    (const char *[]){"x=0.1:0.9", fixed[f].y, NULL},
                    fixed[f].fast / fixed[f].precise);
    print_message("%d of %d are close; guessing 1 gets %d\n", score.close, score.subjects,
                  score.close_to_one);
    assert_true(score.subjects >= 30);
    assert_true(score.close >= 0.8 * score.subjects);
}

static void only_a_divisor_that_never_changes_is_constant(void **state G_GNUC_UNUSED) {
    g_autoptr(PtxModule) module = ptx_module_read(
        ".version 8.0\n.target sm_90\n.address_size 64\n.func f() { .reg .f32 %f<4>;"
        "div.rn.f32 %f0, %f0, 0f40400000;"
        "div.rn.f32 %f0, %f0, %f1;"
        "div.rn.f32 %f2, %f0, %f2;"
        "div.rn.f32 %f0, 0f40400000, %f3;"
        "mov.f32 %f1, 0f40400000; mov.f32 %f2, 0f40400000; }",
        NULL);
    PtxFunction *function = ptx_find_function(module, "f");
    const PtxBody *body = ptx_body(module, function, NULL);
    for (int i = 0; i < 4; i++)
        assert_string_equal(instruction_kind(function, &body->instructions[i]),
                            i < 2 ? "div.rn.f32.constant" : "div.rn.f32");
}

static void a_strided_warp_touches_a_line_for_each_thread(void **state G_GNUC_UNUSED) {
    static uint32_t words[64 * 32];
    EmuMemory *memory = emu_memory_new();
    const EmuAllocation *buffer = emu_memory_add(memory, words, sizeof words, "words");
    EmuModule *module = emu_module_load(
        ".version 8.0\n.target sm_90\n.address_size 64\n"
        ".entry k(.param .u64 base, .param .u32 stride) { .reg .u64 %d<2>; .reg .u32 %r<2>;"
        "ld.param.u64 %d0, [base]; ld.param.u32 %r0, [stride]; mov.u32 %r1, %tid.x;"
        "mul.wide.u32 %d1, %r0, %r1; add.s64 %d0, %d0, %d1; st.global.u32 [%d0], %r1; ret; }",
        memory, (EmuOptions){0}, NULL, NULL, NULL);
    static const uint64_t strides_and_lines[][2] = {{4, 0}, {16, 3}, {128, 31}}; // of each warp
    for (size_t s = 0; s < G_N_ELEMENTS(strides_and_lines); s++) {
        uint64_t parameters[] = {(uintptr_t)words, strides_and_lines[s][0]};
        EmuOutcome outcome = emu_launch(
            emu_module_kernel(module, "k", NULL),
            &(EmuLaunch){.grid = {1, 1, 1}, .block = {64, 1, 1}, .parameters = parameters});
        assert_int_equal(outcome.status, LAUNCH_OK);
        assert_int_equal(buffer->extra_lines, 2 * strides_and_lines[s][1]);
        emu_outcome_clear(&outcome);
    }
    emu_module_free(module);
    emu_memory_free(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(held_out_gains_are_within_a_factor_of_1_3),
        cmocka_unit_test(only_a_divisor_that_never_changes_is_constant),
        cmocka_unit_test(a_strided_warp_touches_a_line_for_each_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
