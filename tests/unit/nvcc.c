#include "compile/nvcc.h"
#include "compile/float_mode.h"
#include "compile/toolkit.h"
#include "support/test.h"

#include <glib/gstdio.h>
#include <string.h>

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The expected modes are what `nvcc --dryrun` of CUDA 13.0.88 passes to cicc.
static void modes_follow_nvcc(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *flags;
        FloatMode mode;
    } cases[] = {
        {"-O3", {0, 0, 0, 0, 1}},
        {"--use_fast_math", {1, 1, 1, 1, 1}},
        {"--ftz=false -use_fast_math", {1, 0, 1, 1, 1}},
        {"-use_fast_math --ftz false", {1, 0, 1, 1, 1}},
        {"--fmad=false --use_fast_math", {1, 1, 1, 1, 0}},
        {"-ftz=true -ftz=false", {0, 0, 0, 0, 1}},
        {"--use_fast_math --prec-div=true", {1, 1, 0, 1, 1}},
        {"-prec-sqrt false", {0, 0, 0, 1, 1}},
        {"-Xcompiler -use_fast_math -o --ftz=true", {0, 0, 0, 0, 1}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) flags = g_strsplit(cases[i].flags, " ", -1);
        FloatMode mode = float_mode_of((const char *const *)flags);
        assert_memory_equal(&mode, &cases[i].mode, sizeof mode);
    }
}

static void assert_joined(const char **words, const char *expected) {
    assert_string_equal(text_join("|", words), expected);
}

static void float_flags_are_dropped_with_their_values(void **state G_GNUC_UNUSED) {
    assert_joined(float_flags_dropped(FLAGS("-I", "a", "--ftz", "true", "-use_fast_math", "-Xptxas",
                                            "--fmad=false", "-fmad=false", "-Xptxas=-v", "-DA")),
                  "-I|a|-Xptxas|-v|-DA");
}

static void overrides_are_named(void **state G_GNUC_UNUSED) {
    assert_joined(float_flags_overridden(FLAGS("--use_fast_math", "-ftz=true")), "");
    assert_joined(float_flags_overridden(
                      FLAGS("-prec-div=true", "-fmad=false", "--use_fast_math", "--fmad", "true")),
                  "--prec-div=true overrides that part of --use_fast_math|"
                  "--fmad=true overrides an earlier --fmad=false");
}

static const char kernel[] = "__global__ void k(float *p) { p[0] = p[1] / p[2]; }";

static void gives_ptx_and_cubin_whatever_the_environment(void **state G_GNUC_UNUSED) {
    g_autoptr(GError) error = NULL;
    Compiled compiled = {0};
    g_setenv("NVCC_APPEND_FLAGS", "--use_fast_math", true);
    nvcc_compile(kernel, FLAGS("-arch=sm_90"), &compiled, &error);
    assert_no_error(error);
    assert_non_null(strstr(compiled.ptx, "div.rn.f32"));
    assert_memory_equal(g_bytes_get_data(compiled.cubin, NULL), "\177ELF", 4);
    assert_non_null(strstr(compiled.ptx, nvcc_version()));
    compiled_clear(&compiled);
}

static void no_shell_sees_paths_or_definitions(void **state G_GNUC_UNUSED) {
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("a $HOME, `b` XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "$k.cu", NULL);
    assert_true(g_file_set_contents(
        path, "static_assert(sizeof TEXT == 12, \"\"); __device__ int v = SUM(40, 2);", -1, NULL));
    const char *const *options =
        FLAGS("-arch=compute_90", "-I", folder, "-DTEXT=\"$HOME,\\\\ `a`\"", "-D", "SUM(a,b)=a+b");
    Compiled file = {0};
    Compiled text = {0};
    nvcc_compile_file(path, options, &file, &error);
    assert_no_error(error);
    nvcc_compile("#include <$k.cu>", options, &text, &error);
    assert_no_error(error);
    assert_non_null(strstr(file.ptx, "v = 42"));
    assert_non_null(strstr(text.ptx, "v = 42"));
    assert_null(text.cubin);
    compiled_clear(&file);
    compiled_clear(&text);
    g_remove(path);
    assert_int_equal(g_rmdir(folder), 0);

    assert_false(nvcc_compile(kernel, FLAGS("-ccbin", "$CXX"), &text, &error));
    assert_error(&error, STATUS_BAD_INPUT, "$CXX");
}

static void an_error_has_the_compilers_message(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    Compiled compiled = {0};
    assert_false(nvcc_compile("int a = missing;", FLAGS("-arch=compute_90"), &compiled, &error));
    assert_error(&error, STATUS_BAD_INPUT, "\"missing\" is undefined");
}

static void an_empty_variable_names_no_toolkit(void **state G_GNUC_UNUSED) {
    g_setenv("CUDA_PATH", "", true);
    assert_null(toolkit_find(FLAGS("data/project/b.cu")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modes_follow_nvcc),
        cmocka_unit_test(float_flags_are_dropped_with_their_values),
        cmocka_unit_test(overrides_are_named),
        cmocka_unit_test(gives_ptx_and_cubin_whatever_the_environment),
        cmocka_unit_test(no_shell_sees_paths_or_definitions),
        cmocka_unit_test(an_error_has_the_compilers_message),
        cmocka_unit_test(an_empty_variable_names_no_toolkit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
