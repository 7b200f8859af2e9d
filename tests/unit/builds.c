// What each way of spelling a build's flags comes to. Nothing is compiled.
#include "project/builds.h"
#include "compile/nvcc.h"
#include "support/test.h"

#include <string.h>

static Project *project_of_log(const char *log) {
    char *folder = scratch_open(NULL);
    g_autofree char *path = g_build_filename(folder, "make.log", NULL);
    assert_true(g_file_set_contents(path, log, -1, NULL));
    Project *project = project_read(path, NULL);
    scratch_close(folder);
    assert_non_null(project);
    return project;
}

// The names of the last unit's builds, or why it has none.
static char *builds_in(const char *log, const Architecture *only) {
    Project *project = project_of_log(log);
    g_autoptr(GError) error = NULL;
    UnitBuild **builds =
        builds_of_unit(project->units[list_length(project->units) - 1], only, &error);
    GString *names = g_string_new(error ? error->message : NULL);
    FOR_EACH (build, builds)
        g_string_append_printf(names, "%s%s", build_index ? "|" : "", build->name);
    g_string_replace(names, "a.cu for ", "", 0);
    return g_string_free(names, FALSE);
}

static void flags_are_found_wherever_they_come_from(void **state G_GNUC_UNUSED) {
    static const char *const rows[][2] = {
        {"nvcc -arch=sm_80 -arch sm_90a -c a.cu", "sm_90a"},
        {"nvcc -arch=compute_80 -code=sm_86,sm_89 -c a.cu", "sm_80"},
        {"nvcc -gencode=arch=compute_90,code=\\\"sm_90,compute_90\\\" -arch=sm_80 -c a.cu",
         "sm_80|sm_90"},
        {"nvcc --generate-code=code=sm_90,arch=compute_52 -c a.cu", "sm_52"},
        {"nvcc -arch=sm_90 -Xcompiler -O2,-ffast-math -c a.cu",
         "sm_90 with -Xcompiler=-ffast-math"},
        {"nvcc -arch=sm_90 --compiler-options '-g -Ofast' -c a.cu", "sm_90 with -Xcompiler=-Ofast"},
        {"nvcc -arch=sm_90 -O2 -Xcompiler -Ofast -c a.cu", "sm_90"}, // nvcc puts its own -O last
        {"nvcc -arch=sm_90 -forward-unknown-to-host-compiler -ffinite-math-only -c a.cu",
         "sm_90 with -Xcompiler=-ffinite-math-only"},
        {"nvcc -arch=sm_90 --device-debug -ftz=true -c a.cu", "sm_90 with -G -ftz=true"},
        {"nvcc -arch=sm_90 -G -dopt on -c a.cu", "sm_90"},
        {"+ export NVCC_PREPEND_FLAGS='-ftz=true -arch=sm_80'\n+ nvcc -c a.cu",
         "sm_80 with -ftz=true"},
        {"A=-arch=sm_80\nA+=\" -ftz=true\"\nnvcc ${A} -c a.cu -o $OUT", "sm_80 with -ftz=true"},
        {"env NVCC_APPEND_FLAGS=-ftz=true bash -ec 'nvcc -arch=sm_90 -c a.cu'",
         "sm_90 with -ftz=true"},
        {"export NVCC_APPEND_FLAGS=\"$NVCC_APPEND_FLAGS -ftz=true\"\nnvcc -arch=sm_90 -c a.cu",
         "sm_90 with -ftz=true"},
        {"12:00 NVCC_APPEND_FLAGS=-ftz=true make\nnvcc -arch=sm_90 -c a.cu",
         "sm_90 with -ftz=true"},
        {"(export NVCC_APPEND_FLAGS=-ftz=true); nvcc -arch=sm_90 -c a.cu", "sm_90"},
        {"export NVCC_APPEND_FLAGS=-ftz=true\nunset NVCC_APPEND_FLAGS\nnvcc -arch=sm_90 -c a.cu",
         "sm_90"},
        {"$CUDA/bin/nvcc -arch=sm_90 '-DA=$B' -DC=\\$D -L$LIB -c a.cu", "sm_90"},
    };
    for (size_t r = 0; r < G_N_ELEMENTS(rows); r++) {
        g_autofree char *names = builds_in(rows[r][0], NULL);
        assert_string_equal(names, rows[r][1]);
    }
}

static void a_word_that_needs_a_shell_is_named(void **state G_GNUC_UNUSED) {
    static const char *const rows[][2] = {
        {"nvcc $(cat \"my flags\") -c a.cu", "$(cat \"my flags\")"},
        {"nvcc `pkg-config --cflags x` -c a.cu", "`pkg-config --cflags x`"},
        {"nvcc \"-DMODE=${MODE:-1}\" -c a.cu", "${MODE:-1}"},
        {"nvcc -arch sm_$SM -c a.cu", "$SM"},
        {"nvcc \"$@\" -c a.cu", "$@"},
        {"export NVCC_APPEND_FLAGS=\"$EXTRA\"\nnvcc -c a.cu", "$EXTRA"},
    };
    for (size_t r = 0; r < G_N_ELEMENTS(rows); r++) {
        g_autofree char *reason = builds_in(rows[r][0], NULL);
        assert_non_null(strstr(reason, rows[r][1]));
        assert_non_null(strstr(reason, "only a shell"));
    }
}

static void nvcc_says_what_its_own_words_for_targets_mean(void **state G_GNUC_UNUSED) {
    int oldest = 1;
    while (!nvcc_supports(oldest))
        assert_in_range(oldest++, 1, 100);
    g_autofree char *by_default = builds_in("nvcc -c a.cu", NULL);
    g_autofree char *major = builds_in("nvcc -arch=all-major -c a.cu", NULL);
    g_autofree char *all = builds_in("nvcc -arch=all -c a.cu", NULL);
    assert_in_range(strtol(by_default + strlen("sm_"), NULL, 10), oldest, 75);
    assert_non_null(strstr(major, "sm_80|sm_90"));
    assert_non_null(strstr(all, "sm_80|sm_86"));
    g_autofree char *chosen = builds_in("nvcc -arch=sm_90a -c a.cu", &(Architecture){.number = 90});
    g_autofree char *other = builds_in("nvcc -arch=sm_90a -c a.cu", &(Architecture){.number = 80});
    assert_string_equal(chosen, "sm_90a");
    assert_string_equal(other, "sm_80");
}

static void the_host_compiler_s_macros_come_before_nvcc_s(void **state G_GNUC_UNUSED) {
    Project *project =
        project_of_log("nvcc -UA,B -G -Xcompiler -DA,-fPIC,-fdump-tree-all,-fplugin=x.so "
                       "-Wp,-DC,-UD -O1 -fatbin -c a.cu");
    const char *text = text_join(" ", unit_options_for_nvcc(project->units[0]));
    assert_string_equal(text,
                        "-DA -DC -UD -UA -UB -D__CUDACC_DEBUG__ -Xcompiler=-fPIC -Xcompiler=-O1");
}

static void a_list_of_macros_is_split_or_refused(void **state G_GNUC_UNUSED) {
    static const char *const rows[][2] = {
        {"A,B=2", "-DA|-DB=2"},
        {"A B, C", "-DA|-DB|-DC"},
        {"A=1 B", "-DA=1|-DB"},
        {"A=x -DB", "-DA=x|-DB"},
        {"A=x B=y", "-DA=x|-DB=y"},
        {"T=unsigned int", "-DT=unsigned int"},
        {"T=const\\ real", "-DT=const real"},
        {"F(a,b)=g(a, b) * b,G", "-DF(a,b)=g(a, b) * b|-DG"},
        {"P=1,2", "-DP=1,2"},
        {"S=\"a, b\" T=pair<int,float>", "-DS=\"a, b\"|-DT=pair<int,float>"},
        {"T=real USE_POW", NULL},
        {"T=float USE_POW", NULL},
        {"A = 1", NULL},
        {"1A", NULL},
        {"", NULL},
    };
    for (size_t r = 0; r < G_N_ELEMENTS(rows); r++) {
        const char **words = NULL;
        assert_int_equal(definitions_add(&words, rows[r][0], NULL), rows[r][1] != NULL);
        const char *text = text_join("|", words);
        if (rows[r][1])
            assert_string_equal(text, rows[r][1]);
    }
}

int main(void) {
    g_unsetenv("NVCC_PREPEND_FLAGS");
    g_unsetenv("NVCC_APPEND_FLAGS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_found_wherever_they_come_from),
        cmocka_unit_test(a_word_that_needs_a_shell_is_named),
        cmocka_unit_test(nvcc_says_what_its_own_words_for_targets_mean),
        cmocka_unit_test(the_host_compiler_s_macros_come_before_nvcc_s),
        cmocka_unit_test(a_list_of_macros_is_split_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
