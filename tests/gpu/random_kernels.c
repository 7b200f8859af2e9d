// Compares the emulator with a GPU, bit for bit, on seeded random expressions and on fixed ones.
#include "compile/float_mode.h"
#include "compile/nvrtc.h"
#include "core/number.h"
#include "emu/machine.h"
#include "support/expressions.h"
#include "support/test.h"

#include <inttypes.h>
#include <stdio.h>

enum { ROWS = 1024, UNIT_SIZE = 24, SHOWN_ROWS = 2 };

// With MATHAUDIT_TEST_WHOLE both seeds run, each with more expressions.
static const int default_seeds[] = {6, 7};
enum { USUAL_KERNELS = 240, WHOLE_KERNELS = 1008 };

static int seed = -1;
static int kernel_count;
static int variant_limit = G_MAXINT;
static int max_depth = 4;
static char *only;
static char *record_folder;
static char *replay_folder;

static const GOptionEntry options[] = {
    {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "Use this seed", "N"},
    {"kernels", 0, 0, G_OPTION_ARG_INT, &kernel_count, "Random expressions for each seed", "N"},
    {"variants", 0, 0, G_OPTION_ARG_INT, &variant_limit, "Build them in the first N only", "N"},
    {"depth", 0, 0, G_OPTION_ARG_INT, &max_depth, "How deeply they may nest", "N"},
    {"only", 0, 0, G_OPTION_ARG_STRING, &only, "Run the tests that match", "PATTERN"},
    {"record", 0, 0, G_OPTION_ARG_FILENAME, &record_folder, "Save the PTX and the GPU's bits",
     "DIR"},
    {"replay", 0, 0, G_OPTION_ARG_FILENAME, &replay_folder, "Use a recording, not a GPU", "DIR"},
    {0},
};

static const struct {
    const char *name;
    const char *options[6];
} variants[] = {
#define TARGET "-arch=sm_90"
    {"precise", {TARGET}},
    {"fast", {TARGET, "--use_fast_math"}},
    {"no-fma", {TARGET, "--fmad=false"}},
    {"ftz", {TARGET, "--ftz=true"}},
    {"approx-div", {TARGET, "--prec-div=false"}},
    {"approx-sqrt", {TARGET, "--prec-sqrt=false"}},
    {"intrinsics",
     {TARGET, "--use_fast_math", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"}},
};
enum { VARIANT_COUNT = G_N_ELEMENTS(variants) };

// Expressions that are compiled together, in one variant.
typedef struct {
    const char *group;
    int number;
    int variant;
    const Expression *expressions;
    int count;
    char *ptx;
    uint64_t *gpu; // a column of ROWS words for each expression
} Unit;

typedef struct {
    int compared;
    int differ;
    int with_caveat;
    int differ_with_caveat;
} Counts;

static Batch inputs;

static char *unit_source(const Unit *unit) {
    GString *source = g_string_new(
        "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"
        "__constant__ float bank = 0.3f;\n"
        "template <class T> struct Results { T v[1]; };\n"
        "struct Columns { float *x, *y, *z, *w; double *u, *v; int *h, *n; char *out; };\n");
    for (int e = 0; e < unit->count; e++) {
        Type type = unit->expressions[e].type;
        const char *name = type_cuda_name(type);
        g_string_append_printf(
            source,
            "extern \"C\" __device__ __noinline__ __attribute__((used)) Results<%s> "
            "subject%d(" EXPRESSION_PARAMETERS ") { return {{(%s)(%s)}}; }\n"
            "extern \"C\" __global__ void kernel%d(Columns c) {\n"
            "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
            "  *(%s *)(c.out + i * %zu) = subject%d(c.x[i], c.y[i], c.z[i], c.w[i], c.u[i], c.v[i],"
            " __ushort_as_half(c.h[i]), c.n[i]).v[0]; }\n",
            name, e, name, unit->expressions[e].text, e, name, column_width(type), e);
    }
    return g_string_free(source, false);
}

static bool launch_all(Unit *unit, cudaLibrary_t module, char *memory, GError **error) {
    const size_t column = ROWS * sizeof(uint64_t);
    Signature signature = expression_signature(TYPE_F32);
    char *columns[MAX_ARGUMENTS + 1];
    for (int a = 0; a < MAX_ARGUMENTS; a++) {
        columns[a] = memory + a * column;
        if (!CUDA_CALL(error, cudaMemcpy, columns[a], inputs.columns[a],
                       ROWS * column_width(signature.arguments[a]), cudaMemcpyDefault))
            return false;
    }
    char *results = memory + MAX_ARGUMENTS * column;
    if (!CUDA_CALL(error, cudaMemset, results, 0, unit->count * column))
        return false;
    for (int e = 0; e < unit->count; e++) {
        g_autofree char *name = g_strdup_printf("kernel%d", e);
        cudaKernel_t kernel;
        columns[MAX_ARGUMENTS] = results + e * column;
        if (!device_kernel(module, name, &kernel, error) ||
            !device_launch(kernel, ROWS / 128, 128, columns, NULL, error))
            return false;
    }
    return CUDA_CALL(error, cudaMemcpy, unit->gpu, results, unit->count * column,
                     cudaMemcpyDefault);
}

static bool run_on_gpu(Unit *unit, GError **error) {
    static void *memory;
    g_autofree char *source = unit_source(unit);
    Compiled compiled = {0};
    if (!nvrtc_compile(source, variants[unit->variant].options, &compiled, error))
        return false;
    unit->ptx = g_steal_pointer(&compiled.ptx);
    unit->gpu = g_new(uint64_t, (size_t)unit->count * ROWS);
    cudaLibrary_t module = NULL;
    bool done = false;
#pragma omp critical(gpu)
    done = (memory || CUDA_CALL(error, cudaMalloc, &memory,
                                sizeof(uint64_t) * ROWS * (MAX_ARGUMENTS + UNIT_SIZE))) &&
           device_load(g_bytes_get_data(compiled.cubin, NULL), &module, error) &&
           launch_all(unit, module, memory, error) && CUDA_CALL(error, cudaLibraryUnload, module);
    compiled_clear(&compiled);
    return done;
}

static bool measure(Unit *unit, GError **error) {
    const char *folder = replay_folder ? replay_folder : record_folder ? record_folder : "";
    g_autofree char *ptx = g_strdup_printf("%s/%s%d.ptx", folder, unit->group, unit->number);
    g_autofree char *bits = g_strdup_printf("%s/%s%d.bits", folder, unit->group, unit->number);
    size_t size = sizeof(uint64_t) * ROWS * unit->count;
    size_t found = 0;
    if (replay_folder)
        return g_file_get_contents(ptx, &unit->ptx, NULL, error) &&
               g_file_get_contents(bits, (char **)&unit->gpu, &found, error) &&
               (found == size || fail_input(error, "%s was recorded with other options", bits));
    return run_on_gpu(unit, error) &&
           (!record_folder || (g_file_set_contents(ptx, unit->ptx, -1, error) &&
                               g_file_set_contents(bits, (char *)unit->gpu, (gssize)size, error)));
}

// Any NaN equals any other, as in a digest.
static int list_differences(const Signature *signature, const void *gpu, const void *cpu,
                            GString *report) {
    int count = 0;
    for (size_t row = 0; row < ROWS; row++) {
        uint64_t want = column_get(signature->result, gpu, row);
        uint64_t got = column_get(signature->result, cpu, row);
        bool same = got == want ||
                    (bits_are_nan(signature->result, got) && bits_are_nan(signature->result, want));
        if (same || count++ >= SHOWN_ROWS)
            continue;
        Input input = batch_get(signature, &inputs, row);
        for (int a = 0; a < signature->arity; a++)
            g_string_append_printf(report, " %" PRIx64, input.bits[a]);
        g_string_append_printf(report, ": GPU %" PRIx64 ", CPU %" PRIx64 "\n", want, got);
    }
    return count;
}

static int emulate(const EmuFunction *function, const Signature *signature, const void *gpu,
                   GString *report) {
    uint64_t cpu[ROWS];
    Fault fault;
    EmuWorker *worker = emu_worker_new(function);
    bool ran = emu_worker_run(worker, &inputs, cpu, &fault);
    emu_worker_free(worker);
    if (!ran)
        g_string_append_printf(report, " %s\n", fault.detail);
    return ran ? list_differences(signature, gpu, cpu, report) : ROWS;
}

static void compare(const Unit *unit, int index, Counts *counts) {
    Signature signature = expression_signature(unit->expressions[index].type);
    g_autofree char *name = g_strdup_printf("subject%d", index);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) report = g_string_new(NULL);
    EmuFunction *function = emu_function_load(
        unit->ptx, name, &signature,
        (EmuOptions){.fmad = float_mode_of(variants[unit->variant].options).fma}, &error);
    int rows = function ? emulate(function, &signature, unit->gpu + index * ROWS, report) : ROWS;
    const char *caveat = function ? emu_function_caveat(function) : NULL;
#pragma omp critical(report)
    {
        counts->compared++;
        counts->with_caveat += caveat != NULL;
        *(caveat ? &counts->differ_with_caveat : &counts->differ) += rows > 0;
        if (rows || caveat)
            printf("%s%d %s %s: %d rows differ: %s\n%s%s%s", unit->group, unit->number, name,
                   variants[unit->variant].name, rows, unit->expressions[index].text, report->str,
                   error    ? error->message
                   : caveat ? caveat
                            : "",
                   error || caveat ? "\n" : "");
    }
    emu_function_free(function);
}

// Each expression is built in the first `variant_count` variants. Frees the list.
static Counts compare_all(const char *group, GArray *list, int variant_count) {
    Counts counts = {0};
    int units = ((int)list->len + UNIT_SIZE - 1) / UNIT_SIZE * variant_count;
#pragma omp parallel for schedule(dynamic)
    for (int number = 0; number < units; number++) {
        int first = number / variant_count * UNIT_SIZE;
        Unit unit = {group, number, number % variant_count, &g_array_index(list, Expression, first),
                     .count = MIN(UNIT_SIZE, (int)list->len - first)};
        g_autoptr(GError) error = NULL;
        if (!measure(&unit, &error))
            printf("%s%d: %s\n", group, number, error->message);
        for (int e = 0; e < unit.count && !error; e++)
            compare(&unit, e, &counts);
        g_free(unit.ptx);
        g_free(unit.gpu);
    }
    printf("%s: %u expressions in %d variants on %d inputs, seed %d: %d builds differ silently; %d "
           "have a caveat, and %d of those differ\n",
           group, list->len, variant_count, ROWS, seed, counts.differ, counts.with_caveat,
           counts.differ_with_caveat);
    assert_int_equal(counts.compared, list->len * variant_count);
    assert_int_equal(counts.differ, 0);
    for (guint e = 0; e < list->len; e++)
        g_free(g_array_index(list, Expression, e).text);
    g_array_unref(list);
    return counts;
}

static void single_instructions_agree(void **state G_GNUC_UNUSED) {
    Counts counts = compare_all("instruction", single_instructions(), 2);
    assert_int_equal(counts.differ_with_caveat, 0);
}

static void plain_calls_agree_with_no_caveat(void **state G_GNUC_UNUSED) {
    assert_int_equal(compare_all("call", plain_calls(), VARIANT_COUNT).with_caveat, 0);
}

// Shapes that random expressions seldom or never have.
static void rare_rules_agree(void **state G_GNUC_UNUSED) {
    static const char *const texts[] = {
        "fmaxf(fminf(x,1.0f),0.0f)",
        "fminf(fmaxf(x,-0.0f),1.0f)",
        "fmaxf(fminf(x*y,1.0f),0.0f)",
        "fmaxf(fminf(x,2.0f),0.0f)",
        "(x<0?0.0f:x>1?1.0f:x)",
        "__half2float(__hmax(__hmin(h,__float2half(1.0f)),__float2half(0.0f)))",
        "x*bank-sqrtf(z)",
        "x*fabsf(bank)-z/w",
        "x*y-__fsqrt_rn(2.0f)",
        "x*y-__frcp_rn(3.0f)",
        "x*y-__frcp_rn(1e38f)",
        "x*y-(float)(1000/(n&7|1)-n/(n%5|1))",
        "x*y-(float)(1000u/((unsigned)n|1))",
        "(x>0?1.0f:x<0?-1.0f:0.0f)",
        "(float)(x>0)-(float)(x<0)",
        "(x>y?0.0f:-1.0f)*z",
        "-(float)(x>0)",
        "(x>0?1.0f:-0.0f)",
        "(n>3?-1.0f:-0.0f)",
        "(n>3?1.0f:-0.0f)",
        "(u>v?-1.0f:-0.0f)",
        "(x>0?-1.0f:0.0f)+(x>0?y:z)",
        "y-fabsf(x*x)",
        "y-x*x-fabsf(x*x)",
        "fabsf(x*x)-y",
        "__half2float(__float2half(-1.0f)*__float2half(4.0f)+h*__float2half(x))",
        "x*-2.0f+x",
        "x-2.0f*x+y",
        "-x*2.0f+x",
        "x*y+x*y/-0.5f",
        "x*-2.0f-(x*-2.0f+x)",
        "(float)(u*-2.0+u)",
        "(x*y-z<0?w:x*y-w)",
        "(x*y-z<=0?w:x*y-w)",
        "fmaxf(x*y-z,0.0f)+(x*y-w>0?z:w)",
    };
    GArray *list = g_array_new(false, false, sizeof(Expression));
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        Expression expression = {g_strdup(texts[i]), TYPE_F32};
        g_array_append_val(list, expression);
    }
    assert_int_equal(compare_all("rule", list, VARIANT_COUNT).differ_with_caveat, 0);
}

static void random_expressions_agree_or_say_why_not(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    GArray *list = g_array_new(false, false, sizeof(Expression));
    for (int k = 0; k < kernel_count; k++) {
        Expression expression = random_expression(random, CLAMP(max_depth, 2, 8));
        g_array_append_val(list, expression);
    }
    Counts counts = compare_all("random", list, CLAMP(variant_limit, 1, VARIANT_COUNT));
    assert_in_range(counts.with_caveat, 0, counts.compared / 50);
}

// The fixed expressions are the same for every seed, so once is enough for them.
static int run_seed(int chosen, bool with_fixed) {
    const struct CMUnitTest fixed[] = {cmocka_unit_test(single_instructions_agree),
                                       cmocka_unit_test(plain_calls_agree_with_no_caveat),
                                       cmocka_unit_test(rare_rules_agree)};
    const struct CMUnitTest seeded[] = {cmocka_unit_test(random_expressions_agree_or_say_why_not)};
    seed = chosen;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    inputs = expression_inputs(random, ROWS);
    int failures = with_fixed ? cmocka_run_group_tests(fixed, NULL, NULL) : 0;
    failures += cmocka_run_group_tests(seeded, NULL, NULL);
    batch_clear(&inputs);
    return failures;
}

// A recording holds the options that it was made with, one a line, and CTest replays it with them.
static bool start_recording(GError **error) {
    g_autofree char *path = g_build_filename(record_folder, "options.txt", NULL);
    g_autofree char *text =
        g_strdup_printf("--seed=%d\n--kernels=%d\n--variants=%d\n--depth=%d\n--only=%s\n", seed,
                        kernel_count, variant_limit, max_depth, only ? only : "*");
    g_mkdir_with_parents(record_folder, 0777);
    return g_file_set_contents(path, text, -1, error);
}

int main(int argc, char **argv) {
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    bool is_whole = g_getenv("MATHAUDIT_TEST_WHOLE");
    kernel_count = is_whole ? WHOLE_KERNELS : USUAL_KERNELS;
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        printf("%s\n", error->message);
        return STATUS_BAD_INPUT;
    }
    if (seed < 0 && (record_folder || replay_folder)) {
        printf("a recording holds one seed: name it with --seed\n");
        return STATUS_BAD_INPUT;
    }
    if (!replay_folder)
        require_modelled_gpu();
    if (record_folder && !replay_folder && !start_recording(&error)) {
        printf("%s\n", error->message);
        return STATUS_BAD_INPUT;
    }
    if (only)
        cmocka_set_test_filter(only);
    if (seed >= 0)
        return run_seed(seed, true);
    int failures = 0;
    for (size_t i = 0; i < (is_whole ? G_N_ELEMENTS(default_seeds) : 1); i++)
        failures += run_seed(default_seeds[i], i == 0);
    return failures;
}
