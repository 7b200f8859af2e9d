// The machine's control flow, memory and faults, against the same code run by the host.
#include "compile/nvrtc.h"
#include "emu/machine.h"
#include "support/test.h"

enum { ROWS = 1500 }; // two tiles and a ragged one

// Each is compiled here as C, and by NVRTC as CUDA.
#define BOTH(name, ...)                                                                            \
    static float name(float x, int n) __VA_ARGS__ static const char name##_source[] =              \
        "__device__ __noinline__ float " #name "(float x, int n) " #__VA_ARGS__                    \
        "\n#define BODY " #name "(x, n)\n";

BOTH(nested_loops, {
    float a = x;
    float b = 1;
    for (int i = 0; i < n % 9; i++) {
        float swapped = a;
        a = b;
        b = swapped + (float)i;
        for (int j = i; j < n % 5; j++) {
            if (a > 20)
                return a - b;
            a = a * 1.5F + 1;
        }
        if (b < -3)
            break;
    }
    return a * b;
})

BOTH(local_array, {
    float items[12];
    signed char order[12];
    for (int i = 0; i < 12; i++) {
        items[i] = x * (float)i;
        order[i] = (signed char)((i * n) % 12 - 6);
    }
    items[n % 12] = -1;
    return items[order[(n / 3) % 12] + 6];
})

BOTH(jump_table, {
    switch (n % 8) {
    case 0:
        return x / 3;
    case 1:
        x = sqrtf(fabsf(x));
        break;
    case 2:
    case 5:
        return (float)((double)x / 7);
    case 3: {
        long long quotient = ((long long)n << 40) / (n + 1);
        return (float)quotient;
    }
    case 4:
        return floorf(x);
    default:
        x = -x;
    }
    return x + 1;
})

BOTH(recursion, { return n % 11 < 2 ? x : recursion(x + 1, n - 1) - recursion(x * 2, n - 2) / 3; })

static const Signature signature = {2, {TYPE_F32, TYPE_I32}, TYPE_F32, 1};

static EmuFunction *load(const char *source, const char *option, GError **error) {
    g_autofree char *text =
        g_strconcat(source,
                    "\nstruct Results { float v[2]; };\n"
                    "extern \"C\" __device__ __noinline__ __attribute__((used))\n"
                    "Results subject(float x, int n) { return {{0, BODY}}; }",
                    NULL);
    Compiled compiled = {0};
    nvrtc_compile(text, (const char *[]){"-arch=compute_90", "--fmad=false", option, NULL},
                  &compiled, error);
    assert_no_error(*error);
    g_autoptr(GString) trace = g_string_new(NULL);
    EmuFunction *function =
        emu_function_load(compiled.ptx, "subject", &signature, (EmuOptions){.trace = trace}, error);
    compiled_clear(&compiled);
    return function;
}

static float xs[ROWS];
static int ns[ROWS];
static float results[ROWS];

static int make_inputs(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int row = 0; row < ROWS; row++) {
        xs[row] = (float)g_rand_double_range(random, -8, 8);
        ns[row] = row < 512 ? 7 : row; // one tile takes the path for shared values
    }
    return 0;
}

static Fault run(const char *source, const char *option) {
    GError *error = NULL;
    EmuFunction *function = load(source, option, &error);
    assert_no_error(error);
    EmuWorker *worker = emu_worker_new(function);
    Fault fault;
    memset(results, 0xff, sizeof results);
    bool returned = emu_worker_run(worker, &(Batch){ROWS, {xs, ns}}, results, &fault);
    assert_true(returned == (fault.kind == FAULT_NONE));
    emu_worker_free(worker);
    emu_function_free(function);
    return fault;
}

// A debug build keeps every variable in memory and every branch in place.
static void assert_same(const char *source, float (*host)(float, int)) {
    for (int debug = 0; debug < 2; debug++) {
        assert_int_equal(run(source, debug ? "-G" : "-lineinfo").kind, FAULT_NONE);
        for (int row = 0; row < ROWS; row++)
            assert_int_equal(float_bits(results[row]), float_bits(host(xs[row], ns[row])));
    }
}

static void lanes_that_part_keep_their_values(void **state G_GNUC_UNUSED) {
    assert_same(nested_loops_source, nested_loops);
    assert_same(jump_table_source, jump_table);
}

static void each_lane_has_its_own_locals_and_calls(void **state G_GNUC_UNUSED) {
    assert_same(local_array_source, local_array);
    assert_same(recursion_source, recursion);
}

static void pointers_reach_tables_and_the_callers_memory(void **state G_GNUC_UNUSED) {
    Fault fault = run("__constant__ short small[] = {-5, 6};\n"
                      "__device__ double even[] = {1, 2}, odd[] = {3, 4};\n"
                      "__device__ const double *rows[] = {even, odd};\n"
                      "struct Big { float v[40]; };\n"
                      "__device__ __noinline__ void get(Big b, int i, float *r) { *r += b.v[i]; }\n"
                      "__device__ float f(int n) { Big b; float r = small[n & 1];\n"
                      "  for (int i = 0; i < 40; i++) b.v[i] = rows[n & 1][i & 1] * i;\n"
                      "  get(b, n % 40, &r); printf(\"%d\", n); return r; }\n"
                      "#define BODY f(n)",
                      "-lineinfo");
    assert_int_equal(fault.kind, FAULT_NONE);
    for (int row = 0; row < ROWS; row++) {
        int n = ns[row];
        assert_int_equal(float_bits(results[row]),
                         float_bits((float)(n & 1 ? 6 + 4 * (n % 40) : n % 40 - 5)));
    }
}

// The results are the callee's arguments, whose places the caller may give to those very results.
static void a_call_may_return_its_own_arguments(void **state G_GNUC_UNUSED) {
    Fault fault =
        run("__device__ __noinline__ float3 turn(float a, float b, float c) { return {c, a, b}; }\n"
            "__device__ float f(float n) { float3 t = turn(n + 1, n * 3, n * 5);\n"
            "  return t.x - 10 * t.y + 100 * t.z; }\n"
            "#define BODY f(n)",
            "-lineinfo");
    assert_int_equal(fault.kind, FAULT_NONE);
    for (int row = 0; row < ROWS; row++)
        assert_int_equal(float_bits(results[row]), float_bits((float)(295 * ns[row] - 10)));
}

static void a_vector_load_may_overwrite_its_own_address(void **state G_GNUC_UNUSED) {
    Fault fault = run("__device__ __align__(16) long long pairs[] = {1, 2, 3, 4};\n"
                      "__device__ float f(int n) { long long a = (long long)&pairs[n & 2], b;\n"
                      "  asm(\"ld.v2.u64 {%0, %1}, [%0];\" : \"+l\"(a), \"=l\"(b));\n"
                      "  return 10 * a + b; }\n"
                      "#define BODY f(n)",
                      "-lineinfo");
    assert_int_equal(fault.kind, FAULT_NONE);
    for (int row = 0; row < ROWS; row++)
        assert_int_equal(float_bits(results[row]), float_bits(ns[row] & 2 ? 34 : 12));
}

static void instructions_are_counted_by_thread(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    EmuFunction *function =
        load("__device__ float f(float x, int n) {\n#pragma unroll 1\n"
             "  for (int i = 0; i < n % 5; i++) x = __sinf(x); return x; }\n#define BODY f(x, n)",
             "-lineinfo", &error);
    g_autoptr(GArray) counts = emu_function_count(function, &(Batch){ROWS, {xs, ns}});
    int64_t sines = 0;
    for (guint i = 0; i < counts->len; i++) {
        EmuCount count = g_array_index(counts, EmuCount, i);
        sines += ptx_opcode_in(count.instruction, "sin") ? count.threads : 0;
        assert_true(!ptx_opcode_in(count.instruction, "ret") || count.threads == ROWS);
    }
    for (int row = 0; row < ROWS; row++)
        sines -= ns[row] % 5;
    assert_int_equal(sines, 0);
    emu_function_free(function);
}

// `statement` goes wrong from n = 700 on.
static void assert_fault(const char *statement, FaultKind kind, const char *detail) {
    g_autofree char *source =
        g_strdup_printf("#define BODY f(x, n)\n__device__ float table[700];\n"
                        "__device__ __noinline__ float f(float x, int n) { %s; return x; }",
                        statement);
    Fault fault = run(source, "-lineinfo");
    assert_int_equal(fault.kind, kind);
    assert_int_equal(fault.row, 700);
    if (!strstr(fault.detail, detail) || !strstr(fault.detail, "mathaudit.cu:3"))
        fail_msg("%s", fault.detail);
    assert_memory_equal(results, xs, 700 * sizeof *xs);
}

static void a_fault_names_its_first_row_and_line(void **state G_GNUC_UNUSED) {
    assert_fault("if (n >= 700) __trap()", FAULT_TRAP, "trap");
    assert_fault("assert(n < 700)", FAULT_ASSERT, "n < 700");
    assert_fault("x += table[n]", FAULT_MEMORY, "offset 2800 of table");
    assert_fault("x += table[n < 700 ? 0 : -n]", FAULT_MEMORY, "offset -2800");
    assert_fault("volatile float a[700]; a[n] = x; x = a[n]", FAULT_MEMORY, "local memory");
    assert_fault("if (n >= 700) x = f(x, n + 1) / f(x, n + 2)", FAULT_MEMORY, "nested calls");
    assert_fault("while (n >= 700 && x != 1e9f) x = x * 0.5f + 1", FAULT_HANG, "had not ended");
}

static void assert_refused(const char *source, const char *part) {
    GError *error = NULL;
    assert_null(load(source, "-lineinfo", &error));
    assert_non_null(strstr(error->message, "mathaudit.cu:"));
    assert_error(&error, STATUS_NOT_MEASURED, part);
}

static void what_is_not_modelled_is_refused(void **state G_GNUC_UNUSED) {
    assert_refused("#define BODY __shfl_down_sync(~0u, x, 1)", "`shfl.sync.down.b32 ");
    assert_refused("#define BODY x * threadIdx.x", "%tid.x");
    assert_refused("__device__ float sum;\n#define BODY (sum += x)", "global memory");
    assert_refused("__shared__ float tile[9];\n#define BODY (tile[n] = x, tile[1])", "shared");
}

// ptxas refuses these, but for the emulator NVRTC stops before it.
static void an_instruction_of_the_wrong_type_is_refused(void **state G_GNUC_UNUSED) {
    static const char *const instructions[] = {
        "cvt.rn.f32.pred %0, 1",   "ex2.approx.f64 %1, %1",  "sqrt.approx.f64 %1, %1",
        "div.full.f64 %1, %1, %1", "add.f64.f32 %1, %0, %0", "shf.l.wrap.b64 %1, %1, %1, 3"};
    for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++) {
        g_autofree char *source =
            g_strdup_printf("__device__ float f(float x) { double d = x;\n"
                            "  asm(\"%s;\" : \"+f\"(x), \"+d\"(d)); return x + d; }\n"
                            "#define BODY f(x)",
                            instructions[i]);
        g_autofree char *mnemonic = g_strndup(instructions[i], strcspn(instructions[i], " "));
        assert_refused(source, mnemonic);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_that_part_keep_their_values),
        cmocka_unit_test(each_lane_has_its_own_locals_and_calls),
        cmocka_unit_test(pointers_reach_tables_and_the_callers_memory),
        cmocka_unit_test(a_call_may_return_its_own_arguments),
        cmocka_unit_test(a_vector_load_may_overwrite_its_own_address),
        cmocka_unit_test(instructions_are_counted_by_thread),
        cmocka_unit_test(a_fault_names_its_first_row_and_line),
        cmocka_unit_test(what_is_not_modelled_is_refused),
        cmocka_unit_test(an_instruction_of_the_wrong_type_is_refused),
    };
    return cmocka_run_group_tests(tests, make_inputs, NULL);
}
