// Linked PTX is checked by ptxas, which takes no clash of names and nothing undeclared.
#include "compile/compiler.h"
#include "compile/nvcc.h"
#include "compile/setting.h"
#include "core/strings.h"
#include "ptx/outline.h"
#include "ptx/text.h"
#include "subject/build.h"
#include "subject/source.h"
#include "support/test.h"

#include <elf.h>
#include <glib/gstdio.h>

#define LOCALS                                                                                     \
    "static __device__ float table[2] = {1, 2};\n"                                                 \
    "static __device__ __noinline__ float local(float x) { return sinf(x) + table[x > 0]; }\n"

static char *unit(const char *text) {
    Compiled compiled = {0};
    g_autoptr(GError) error = NULL;
    nvcc_compile(text, (const char *[]){"-arch=compute_90", "-rdc=true", "-lineinfo", NULL},
                 &compiled, &error);
    assert_no_error(error);
    char *ptx = g_steal_pointer(&compiled.ptx);
    compiled_clear(&compiled);
    return ptx;
}

static void relocatable_units_become_a_cubin_that_loads(void **state G_GNUC_UNUSED) {
    g_autofree char *caller =
        unit("#include <cstdio>\n" LOCALS "extern __device__ float (*hook)(float), absent(float);\n"
             "inline __device__ float twice(float x) { return 2 * local(x); }\n"
             "extern \"C\" __global__ void k(float *p) { printf(\"%f\", hook(twice(*p))); }\n"
             "__global__ void other(float *p) { *p = absent(*p); }\n");
    g_autofree char *callee =
        unit("#include <cstdio>\n" LOCALS "namespace n { __constant__ double gain; }\n"
             "inline __device__ float twice(float x) { return 2 * local(x); }\n"
             "__device__ float f(float x) { printf(\"%d\", 1); return twice(x) * n::gain; }\n"
             "__device__ float (*hook)(float) = f;\n");
    g_autoptr(GError) error = NULL;
    g_autoptr(GByteArray) bytes = ptx_initial_bytes(callee, "_ZN1n4gainE", &error);
    assert_no_error(error);
    memcpy(bytes->data, &(double){1.5}, bytes->len);
    g_autofree char *set = ptx_with_initial_bytes(callee, "_ZN1n4gainE", bytes, &error);
    const char *modules[] = {caller, set, NULL};
    const char **missing = NULL;
    g_autofree char *linked = ptx_link(modules, (const char *[]){"k", NULL}, &missing, &error);
    assert_no_error(error);
    assert_int_equal(list_length(missing), 0);
    assert_non_null(strstr(linked, "0d3FF8000000000000"));
    g_autoptr(GBytes) cubin = nvcc_assemble(linked, (const char *[]){"--fmad=false", NULL}, &error);
    assert_no_error(error);
    assert_int_equal(((const Elf64_Ehdr *)g_bytes_get_data(cubin, NULL))->e_type, ET_EXEC);

    g_autofree char *whole = ptx_link(modules, NULL, &missing, &error);
    assert_non_null(strstr(whole, "_Z5otherPf"));
    assert_int_equal(list_length(missing), 1);
    g_autofree char *name = ptx_source_name(missing[0]);
    assert_string_equal(name, "absent(float)");
}

static void a_gpu_gets_the_value_in_a_linked_cubin(void **state G_GNUC_UNUSED) {
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "f.cu", NULL);
    g_file_set_contents(path,
                        "static __constant__ double gain;\n"
                        "__device__ float f(float x) { return x * gain; }\n",
                        -1, NULL);
    Linkage *linkage = RECORD(Linkage, .settings = settings_parse(TEXTS("gain=0.1"), NULL));
    const char *options[] = {"-rdc=true", NULL};
    Subject **subjects = NULL;
    Source source = {.path = path,
                     .entry = "f",
                     .arguments = options + 1,
                     .options = {options, options},
                     .linkage = linkage,
                     .arch = 90};
    assert_true(subjects_of_source(&source, &subjects, &error));
    Build build = {.subject = subjects[0],
                   .variant = &(Variant){.name = "fast", .flags = TEXTS("--use_fast_math")}};
    builds_compile(&build, 1, &(BuildTarget){.arch = 90, .needs_cubin = true}, &error);
    g_remove(path);
    g_remove(folder);
    assert_no_error(error);
    assert_int_equal(((const Elf64_Ehdr *)build.image)->e_type, ET_EXEC);
    assert_non_null(memmem(build.image, build.image_size, &(double){0.1}, sizeof(double)));
    assert_non_null(memmem(build.image, build.image_size, "ma_time_user", strlen("ma_time_user")));
    build_clear(&build);
}

static void ptxas_takes_the_linked_wrappers(void **state G_GNUC_UNUSED) {
    g_autoptr(GError) error = NULL;
    Compiled compiled = {0};
    assert_true(
        nvrtc_compile("#include <mathaudit/precise.cuh>\n"
                      "__global__ void k(float *p) { *p = mathaudit::precise_sinf(sinf(*p)); }",
                      (const char *[]){"-arch=compute_90", "-lineinfo", NULL}, &compiled, &error));
    assert_true(link_wrappers(&compiled, COMPILER_NVRTC, 90, &error));
    g_autoptr(GBytes) cubin = nvcc_assemble(compiled.ptx, (const char *[]){NULL}, &error);
    assert_no_error(error);
    assert_non_null(cubin);
    compiled_clear(&compiled);
}

static uint64_t all_but_staying(const char *name, void *context G_GNUC_UNUSED) {
    return g_str_equal(name, "staying") || *name == '$' ? 0 : 0x7f0012345600;
}

// With their declarations gone, ptxas would refuse any use of the variables that was left.
static void moved_variables_are_named_nowhere_and_nothing_prints(void **state G_GNUC_UNUSED) {
    g_autofree char *ptx =
        unit("#include <cstdio>\n__device__ float add, x[9], staying;\n"
             "__device__ __noinline__ float f(float *p) { return *p + x[3] + add; }\n"
             "extern \"C\" __global__ void k(float **p) { atomicAdd(&add, f(*p) + staying);\n"
             "  p[1] = x + 2; x[threadIdx.x] = 1; printf(\"%f\", add); }\n");
    g_autoptr(GError) error = NULL;
    g_autofree char *moved = ptx_with_variables_at(ptx, "k", all_but_staying, NULL, &error);
    assert_no_error(error);
    g_autofree char *silent = ptx_without_printing(moved);
    g_autofree char *bare =
        text_replaced(silent, "\\.visible \\.global [^;]* (add|x\\[36\\]);", "");
    assert_int_not_equal(strlen(bare), strlen(silent));
    assert_non_null(strstr(bare, "[staying]"));
    assert_null(strstr(strstr(bare, ".entry k"), "vprintf"));
    g_autofree char *jittered = ptx_with_jitter(bare);
    assert_non_null(strstr(strstr(jittered, ".entry k"), "nanosleep"));
    g_autoptr(GBytes) cubin = nvcc_assemble(jittered, (const char *[]){NULL}, &error);
    assert_no_error(error);
    assert_non_null(cubin);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(relocatable_units_become_a_cubin_that_loads),
        cmocka_unit_test(a_gpu_gets_the_value_in_a_linked_cubin),
        cmocka_unit_test(ptxas_takes_the_linked_wrappers),
        cmocka_unit_test(moved_variables_are_named_nowhere_and_nothing_prints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
