// Whole kernels on the emulator, against the same code compiled for the host; and their faults.
#include "compile/nvcc.h"
#include "compile/toolkit.h"
#include "emu/launch.h"
#include "support/test.h"

#include <glib/gstdio.h>

enum { WORDS = 1 << 14, RANDOM_KERNELS = 24 };

static _Alignas(16) float in[WORDS];
static _Alignas(16) uint32_t padded[3][WORDS];
static uint32_t *const out = padded[1];
static EmuMemory *memory;
static EmuAllocation *output;

static int set_up(void **state G_GNUC_UNUSED) {
    memory = emu_memory_new();
    emu_memory_add(memory, in, sizeof in, "in");
    output = emu_memory_add(memory, out, sizeof *padded, "out");
    return 0;
}

static EmuModule *load(const char *ptx, EmuOptions options) {
    GError *error = NULL;
    EmuModule *module = emu_module_load(ptx, memory, options, NULL, NULL, &error);
    assert_no_error(error);
    return module;
}

static EmuOutcome run(EmuModule *module, const char *name, EmuLaunch launch) {
    GError *error = NULL;
    EmuKernel *kernel = emu_module_kernel(module, name, &error);
    assert_no_error(error);
    memset(out, 0, sizeof *padded);
    const void *parameters[] = {in, out};
    launch.parameters = parameters;
    return emu_launch(kernel, &launch);
}

// `together` if all the block's threads get here, and `in_loop` if they may leave a loop apart.
static void add_statements(GString *text, GRand *random, int depth, bool together, bool in_loop) {
    static const char *const anywhere[] = {"@ = @ * 0.5f + in[(I + #) % 9000];",
                                           "@ = fminf(@ * @, 9.f) - @ * 0.25f;",
                                           "@ = sqrtf(fabsf(@)) / (1 + fabsf(@));",
                                           "n = n * 69069 + (int)@ + #;",
                                           "own[(n >> 9) % 6] = @; @ = own[(n >> 14) % 6];",
                                           "o[(n >> 7) % 4] += __float_as_uint(@);",
                                           "atomicAdd(out + 16000 + (n >> 5) % 16, n);",
                                           "@ = in[(n >> 8) % 9000];"};
    static const char *const with_all[] = {
        "s[T] = @; __syncthreads(); @ = s[(n >> 6) % blockDim.x]; __syncthreads();",
        "@ = neighbours(s, @, #);", "@ = __shfl_xor_sync(~0u, @, #);",
        "n += __ballot_sync(~0u, @ < @) + __syncthreads_count(@ > 0);"};
    for (int count = g_rand_int_range(random, 2, 5); count--;) {
        int kind = g_rand_int_range(random, depth ? 0 : 4, 10);
        const char *pattern =
            kind == 0              ? "if (@ < @ + 1) {"
            : kind == 1            ? "for (int i = (n >> 11) % 4; i--;) {"
            : kind == 2            ? "for (int i = 0; i < (B + #) % 4; i++) {"
            : kind == 3            ? "if (T < 5 * #) {"
            : kind < 7 && together ? with_all[g_rand_int(random) % G_N_ELEMENTS(with_all)]
            : kind == 4 && in_loop ? "if (@ > 2) break; if (n & 64) continue;"
                                   : anywhere[g_rand_int(random) % G_N_ELEMENTS(anywhere)];
        for (const char *c = pattern; *c; c++) {
            if (*c == '#')
                g_string_append_printf(text, "%d", g_rand_int_range(random, 1, 32));
            else
                g_string_append_c(text, *c == '@' ? (char)g_rand_int_range(random, 'a', 'd') : *c);
        }
        if (kind < 4) {
            add_statements(text, random, depth - 1, together && kind == 2,
                           kind == 1 || (in_loop && !together));
            g_string_append(text, "}\n");
        }
    }
}

static char *source_with_random_kernels(void) {
    GString *text = g_string_new("#include \"kernels.cu\"\n");
    const char *seed = g_getenv("MATHAUDIT_TEST_SEED");
    g_autoptr(GRand) random =
        g_rand_new_with_seed(seed ? (guint32)g_ascii_strtoull(seed, NULL, 10) : 1);
    for (int k = 0; k < RANDOM_KERNELS; k++) {
        g_string_append_printf(text,
                               "CASE(random_%d, 4, %d) { __shared__ float s[640]; float a = in[I], "
                               "b = in[T], c = in[B], own[6] = {};"
                               "unsigned n = WORD(I), *o = out + 5 * I;\n",
                               k, 32 << k % 4 | 128 * (k % 5 / 4 * 3));
        for (int part = 0; part < 3; part++)
            add_statements(text, random, 3, true, false);
        g_string_append(text, "o[4] = __float_as_uint(a + b + c) + n; }\n");
    }
    return g_string_free(text, false);
}

static GBytes *run_on_host(const char *source) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const char *toolkit = toolkit_include_dir();
    static const char script[] = "printf %s \"$1\" | c++ -x c++ - -w -ffp-contract=off -Idata/emu "
                                 "-I\"$2\" -o \"$3/host\" && "
                                 "\"$3/host\" > \"$3/results\"; rm \"$3/host\"";
    const char *command[] = {"/bin/sh", "-c", script, "sh", source, toolkit, folder, NULL};
    assert_true(g_spawn_sync(NULL, (char **)command, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL));
    g_autofree char *path = g_build_filename(folder, "results", NULL);
    char *bytes = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_remove(path);
    g_rmdir(folder);
    return g_bytes_new_take(bytes, size);
}

typedef struct {
    char name[40];
    EmuDim grid;
    EmuDim block;
    uint32_t words[WORDS];
} HostResult;

static void kernels_give_the_hosts_words(void **state G_GNUC_UNUSED) {
    g_autofree char *source = source_with_random_kernels();
    g_autofree char *folder = g_canonicalize_filename("data/emu", NULL);
    g_autoptr(GBytes) host = run_on_host(source);
    Compiled compiled = {0};
    GError *error = NULL;
    nvcc_compile(
        source,
        (const char *[]){"-arch=compute_90", "--fmad=false", "-lineinfo", "-I", folder, NULL},
        &compiled, &error);
    assert_no_error(error);
    g_autoptr(GString) trace = g_string_new(NULL);
    EmuModule *module = load(compiled.ptx, (EmuOptions){.trace = trace});
    memcpy(in, g_bytes_get_data(host, NULL), sizeof in);
    const HostResult *results =
        (const void *)((const char *)g_bytes_get_data(host, NULL) + sizeof in);
    size_t count = (g_bytes_get_size(host) - sizeof in) / sizeof *results;
    assert_true(count > RANDOM_KERNELS);
    int failures = 0;
    for (const HostResult *want = results; want < results + count; want++) {
        for (int way = 0; way < 3; way++) {
            EmuOutcome outcome = run(
                module, want->name,
                (EmuLaunch){want->grid, want->block, .threads = way ? 3 : 1, .reversed = way == 2});
            size_t w = 0;
            while (w < WORDS && out[w] == want->words[w])
                w++;
            if (outcome.status || w < WORDS) {
                print_error("%s, way %d: %s; word %zu is %x, not %x\n", want->name, way,
                            outcome.status ? outcome.message : "ran", w, out[w % WORDS],
                            want->words[w % WORDS]);
                failures++;
            }
            emu_outcome_clear(&outcome);
        }
        g_string_truncate(trace, 0);
    }
    emu_module_free(module);
    compiled_clear(&compiled);
    assert_int_equal(failures, 0);
}

// The kernel's body is line 2.
static EmuModule *load_body(const char *body) {
    g_autofree char *source =
        g_strconcat("extern \"C\" __global__ void k(const float *in, unsigned *out) { unsigned t = "
                    "threadIdx.x, i = blockIdx.x * blockDim.x + t;\n",
                    body, "\n}", NULL);
    Compiled compiled = {0};
    GError *error = NULL;
    nvrtc_compile(source, (const char *[]){"-arch=compute_90", "-lineinfo", NULL}, &compiled,
                  &error);
    assert_no_error(error);
    EmuModule *module = load(compiled.ptx, (EmuOptions){.fmad = true});
    compiled_clear(&compiled);
    return module;
}

static const EmuLaunch usual = {
    {100, 1, 1}, {64, 1, 1}, .shared_bytes = 256, .threads = 3, .max_work = 1 << 22};

static void assert_stops(const char *body, EmuStatus status, unsigned index, const char *part) {
    EmuModule *module = load_body(body);
    EmuOutcome outcome = run(module, "k", usual);
    if (outcome.status != status || !strstr(outcome.message, part) ||
        !strstr(outcome.message, "mathaudit.cu:2"))
        fail_msg("%s: %s", body, outcome.status ? outcome.message : "ran");
    assert_int_equal(outcome.block.x * 64 + outcome.thread.x, index);
    emu_outcome_clear(&outcome);
    emu_module_free(module);
}

static void a_stop_names_the_first_thread_and_its_line(void **state G_GNUC_UNUSED) {
    assert_stops("out[i * 4] = 1;", LAUNCH_OUT_OF_BOUNDS, 4096,
                 "write of 4 bytes at offset 65536 of out");
    assert_stops("out[i] = in[i == 70 ? -1 : (int)i];", LAUNCH_OUT_OF_BOUNDS, 70,
                 "offset -4 of in");
    assert_stops("extern __shared__ int s[]; s[t + 1] = i; __syncthreads(); out[i] = s[0];",
                 LAUNCH_OUT_OF_BOUNDS, 63, "shared memory");
    assert_stops("atomicAdd(i == 99 ? 0 : out, 1);", LAUNCH_OUT_OF_BOUNDS, 99, "invalid address");
    assert_stops("float2 v = *(float2 *)(in + i); out[i] = v.x + v.y;", LAUNCH_MISALIGNED, 1,
                 "misaligned read of 8");
    assert_stops("assert(i < 777);", LAUNCH_ASSERT, 777, "i < 777");
    assert_stops("if (i > 5000) __trap();", LAUNCH_TRAP, 5001, "trap");
    assert_stops("if (t < 40) __syncthreads(); out[i] = 1;", LAUNCH_BARRIER, 40, "barrier");
    assert_stops("if (t < 32) { out[i] = 1; __syncthreads(); } else { __syncthreads(); "
                 "atomicAdd(out, 1); __syncthreads(); }",
                 LAUNCH_BARRIER, 32, "barrier");
    assert_stops("float x = i == 90; while (x > 0) x = x * 0.5f + 1; out[i] = x;", LAUNCH_ENDLESS,
                 90, "nothing changes");
    assert_stops("for (unsigned n = 1; i == 9 && n != out[i + 1]; n += 2) out[i] = n;",
                 LAUNCH_ENDLESS, 9, "operations");
    assert_stops("while (i == 200 && !*(volatile unsigned *)out) {}", LAUNCH_ENDLESS, 200,
                 "no thread ends the wait");
    assert_stops("if (i == 300) asm volatile(\"pmevent 1;\");", LAUNCH_NOT_MODELLED, 300,
                 "`pmevent 1`");
}

static void float_atomics_depend_on_the_order_and_not_on_host_threads(void **state G_GNUC_UNUSED) {
    EmuModule *module =
        load_body("float x = i; for (int n = 0; n < 300; n++) x = x * 0.999f + t;"
                  "atomicAdd((float *)out, 1 / (x + 1)); if (i % 2000 == 7) printf(\"%u "
                  "%5.1f|%-3s|%llx%%\\n\", i, t * 0.5, \"a\", 1ull << 40);");
    uint32_t sums[4];
    for (int way = 0; way < 4; way++) {
        EmuLaunch launch = usual;
        launch.threads = way + 1;
        launch.reversed = way == 3;
        EmuOutcome outcome = run(module, "k", launch);
        assert_true(outcome.order_matters);
        assert_true(
            launch.reversed ||
            g_str_has_prefix(outcome.printed->str,
                             "7   3.5|a  |10000000000%\n2007  11.5|a  |10000000000%\n4007 "));
        sums[way] = out[0];
        emu_outcome_clear(&outcome);
    }
    assert_true(sums[0] == sums[1] && sums[0] == sums[2] && sums[0] != sums[3]);
    emu_module_free(module);
}

static void blocks_may_wait_for_later_ones(void **state G_GNUC_UNUSED) {
    EmuModule *module = load_body("out[1 + i] = i; __syncthreads(); if (!t) { atomicAdd(out, 1); "
                                  "while (*(volatile unsigned *)out < 100) {} }"
                                  "__syncthreads(); out[7000 + i] = out[6400 - i];");
    EmuOutcome outcome = run(module, "k", usual);
    assert_int_equal(outcome.status, LAUNCH_OK);
    for (unsigned i = 0; i < 6400; i++)
        assert_int_equal(out[7000 + i], 6399 - i);
    emu_outcome_clear(&outcome);
    emu_module_free(module);
}

static const char *add_coordinates(const EmuFetch *fetch, uint32_t channels[4],
                                   void *context G_GNUC_UNUSED) {
    channels[0] = float_bits(float_of_bits(fetch->coordinates[0]) +
                             float_of_bits(fetch->coordinates[1]) + (float)fetch->texture);
    return fetch->dimensions == 2 ? NULL : "only two dimensions";
}

static void a_launch_tells_what_it_stored_and_ran(void **state G_GNUC_UNUSED) {
    EmuModule *module =
        load_body("if (i >= 10) return; out[i] = __float_as_uint(in[i] * 3); out[10 + i] = i * i; "
                  "((double *)out)[10 + i] = i; out[40 + i] = 0;"
                  "short h; asm(\"cvt.rn.bf16.f32 %0, %1;\" : \"=h\"(h) : \"f\"(in[i])); ((short "
                  "*)out)[100 + i] = h; out[60] = i;"
                  "out[70 + i] = tex2D<float>(5, i, 100);");
    static uint8_t stored[WORDS * 4 / STORED_UNIT];
    output->stored = stored;
    EmuLaunch launch = usual;
    launch.counts = true;
    launch.sample = add_coordinates;
    EmuOutcome outcome = run(module, "k", launch);
    output->stored = NULL;
    const uint8_t kinds[] = {stored[19], stored[20],  stored[79],
                             stored[80], stored[109], stored[110]};
    assert_memory_equal(kinds,
                        ((uint8_t[]){STORED_F32, STORED_INTEGER, STORED_F64, STORED_BITS,
                                     STORED_BF16, STORED_NOTHING}),
                        sizeof kinds);
    assert_int_equal(out[79], 114);
    assert_int_equal(output->bytes_written, 10 * (4 + 4 + 8 + 4 + 2 + 4) + 4);
    assert_int_equal(outcome.caveats->len, 1);
    assert_non_null(strstr(outcome.caveats->pdata[0], "different values to one address"));
    g_autoptr(GArray) counts = emu_kernel_take_counts(emu_module_kernel(module, "k", NULL));
    assert_int_equal(g_array_index(counts, EmuCount, 0).warps, 200);
    for (guint c = 0; c < counts->len; c++)
        if (ptx_opcode_in(g_array_index(counts, EmuCount, c).instruction, "st"))
            assert_int_equal(g_array_index(counts, EmuCount, c).threads, 10);
    emu_outcome_clear(&outcome);
    emu_module_free(module);
}

// As after a reduction in groups of lanes. The winners were recorded on an H100.
static void lanes_that_store_to_one_address_win_as_on_a_gpu(void **state G_GNUC_UNUSED) {
    EmuModule *module =
        load_body("if (i < 32) out[i / 8] = i, ((char *)(out + 4))[i % 4] = i,"
                  "((long *)out)[3] = i, ((int4 *)out)[2] = make_int4(i, i, i, i);");
    EmuOutcome outcome = run(module, "k", usual);
    assert_memory_equal(out, ((uint32_t[]){0, 8, 16, 24, 0x03020100, 0, 16, 0, 24, 24, 24, 24}),
                        12 * sizeof *out);
    assert_non_null(strstr(outcome.caveats->pdata[0], "different values to one address"));
    emu_outcome_clear(&outcome);
    emu_module_free(module);
}

// Where there is no caveat, nvdisasm shows the same. The product is 1 - 2^-26, which rounds to 1.
static void products_fuse_as_in_the_machine_code(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *factor, *between;
        bool is_fused, has_caveat;
    } cases[] = {
        {"b", "st.global.f32 [o+4], a; bar.sync 0; shfl.sync.down.b32 c, c, 1, 0, -1;", true,
         false},
        {"b", "membar.gl;", false, false},
        {"b", "@p bra L; st.global.f32 [o+4], a; L:", false, false},
        {"given", "@p bra L; st.global.f32 [o+4], a; L:", true, false},
        {"b",
         "mov.u32 n, 0; L: atom.global.add.f32 d, [o+4], a; add.s32 n, n, 1; setp.ne.s32 p, n, 3; "
         "@p bra L;",
         false, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *ptx = g_strdup_printf(
            ".version 9.0\n.target sm_90\n.address_size 64\n.entry k(.param .u64 out, .param .f32 "
            "factor) {"
            ".reg .f32 a, b, c, d, t, given; .reg .b64 o; .reg .b32 n; .reg .pred p; ld.param.u64 "
            "o, [out];"
            "ld.param.f32 given, [factor]; ld.global.f32 a, [o+16]; ld.global.f32 b, [o+20]; "
            "ld.global.f32 c, [o+24];"
            "setp.gt.f32 p, a, b; mul.f32 t, a, %s; %s sub.f32 t, t, c; st.global.f32 [o], t; }",
            cases[i].factor, cases[i].between);
        EmuModule *module = load(ptx, (EmuOptions){.fmad = true});
        memcpy(out + 4, (float[]){1 + 0x1p-13F, 1 - 0x1p-13F, 1}, 3 * sizeof(float));
        const uint64_t parameters[] = {(uintptr_t)out, out[5]};
        EmuOutcome outcome =
            emu_launch(emu_module_kernel(module, "k", NULL),
                       &(EmuLaunch){{1, 1, 1}, {1, 1, 1}, .parameters = parameters});
        assert_int_equal(out[0], cases[i].is_fused ? float_bits(-0x1p-26F) : 0);
        assert_int_equal(outcome.caveats->len, cases[i].has_caveat);
        emu_outcome_clear(&outcome);
        emu_module_free(module);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_give_the_hosts_words),
        cmocka_unit_test(a_stop_names_the_first_thread_and_its_line),
        cmocka_unit_test(float_atomics_depend_on_the_order_and_not_on_host_threads),
        cmocka_unit_test(products_fuse_as_in_the_machine_code),
        cmocka_unit_test(blocks_may_wait_for_later_ones),
        cmocka_unit_test(a_launch_tells_what_it_stored_and_ran),
        cmocka_unit_test(lanes_that_store_to_one_address_win_as_on_a_gpu),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
