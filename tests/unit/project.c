#include "project/internal.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

// tests/data/project holds the sources and response files that these commands name.
static char *root;

static void assert_words(const char **words, const char *expected) {
    g_autofree char *joined = g_strjoinv("|", (char **)words);
    g_autoptr(GString) text = g_string_new(joined);
    g_string_replace(text, root, "~", 0);
    assert_string_equal(text->str, expected);
}

static const Unit *unit_at(const Project *project, guint index, const char *file) {
    assert_true(index < list_length(project->units));
    const Unit *unit = project->units[index];
    assert_words((const char *[]){unit->file, NULL}, file);
    return unit;
}

static Project *read_project(const char *path) {
    g_autoptr(GError) error = NULL;
    Project *project = project_read(path, &error);
    assert_no_error(error);
    return project;
}

static void reads_a_command_as_cmake_writes_it(void **state G_GNUC_UNUSED) {
    Project *project = read_project("data/project/out");
    const Unit *unit = unit_at(project, 0, "~/my src/a.cu");
    assert_words((const char *[]){unit->folder, NULL}, "~/out");
    assert_words(unit->includes, "-I~/my include|-isystem=~/third");
    assert_words(unit->definitions, "-DHOST|-DNAME=\"a, b\"|-DHOME=$HOME");
    assert_words(unit->language,
                 "-Xcompiler=-fPIC|-Xcompiler=-fopenmp|-Xcompiler=-O3|-std=c++17|-rdc=true");
    assert_words(unit->float_flags, "-use_fast_math|-ftz=false");
    assert_words(unit->targets, "compute_90a|compute_80");
    const char **options = unit_options_for_nvrtc(unit);
    assert_words(options,
                 "-I~/my include|-I~/third|-DHOST|-DNAME=\"a, b\"|-DHOME=$HOME|-std=c++17");
}

static void reads_arguments_and_tells_other_compilers_apart(void **state G_GNUC_UNUSED) {
    Project *project = read_project("data/project/out/compile_commands.json");
    assert_int_equal(list_length(project->units), 3);
    assert_words(unit_at(project, 1, "~/b.cu")->definitions, "-DA=1|-DB=2|-UC");
    assert_non_null(strstr(unit_at(project, 2, "~/c.cpp")->problem, "gone.rsp is missing"));
    assert_int_equal(list_length(project->foreign), 1);
    assert_words((const char *[]){project->foreign[0], NULL}, "~/clang.cu");
}

static void reads_a_log(void **state G_GNUC_UNUSED) {
    Project *project = read_project("data/project/make.txt");
    assert_int_equal(list_length(project->units), 7);
    assert_non_null(strstr(unit_at(project, 6, "~/$f")->problem, "a shell chooses"));
    assert_words(unit_at(project, 0, "~/my src/a.cu")->includes, "-I~/my include");
    assert_words(unit_at(project, 1, "~/b.cu")->definitions, "-DAFTER_LEAVING");
    assert_words(unit_at(project, 2, "~/my src/a.cu")->float_flags, "-fmad=false|-ftz=true");
    assert_words(unit_at(project, 3, "~/b.cu")->definitions, "-DAFTER_SUBSHELL");
    assert_words(unit_at(project, 4, "~/b.cu")->definitions, "-DPYBIND11_STDLIB=\"_libstdcpp\"");
}

static void only_a_true_repeat_is_dropped(void **state G_GNUC_UNUSED) {
    Project *project = read_project("data/project/repeats.txt");
    assert_int_equal(list_length(project->units), 3);
    assert_non_null(strstr(unit_at(project, 1, "~/b.cu")->problem, "gone.rsp is missing"));
    assert_true(g_str_has_suffix(unit_at(project, 2, "~/b.cu")->targets[0], "_90a"));
}

static void the_environment_adds_flags_at_both_ends(void **state G_GNUC_UNUSED) {
    g_setenv("NVCC_PREPEND_FLAGS", "--ftz=true", true);
    g_setenv("NVCC_APPEND_FLAGS", "-use_fast_math", true);
    Project *project = project_of_files((const char *[]){"data/project/b.cu", NULL},
                                        (const char *[]){"-ftz", "false", NULL}, NULL);
    g_unsetenv("NVCC_PREPEND_FLAGS");
    g_unsetenv("NVCC_APPEND_FLAGS");
    assert_words(unit_at(project, 0, "~/b.cu")->float_flags, "-ftz=true|-ftz=false|-use_fast_math");
}

// The floating-point flags of each unit, or "?" where they are not known.
static void a_shell_s_state_is_followed_or_refused(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {"source shell/fast.env\nnvcc -c b.cu", "-ftz=true -use_fast_math;"},
        {"[me@host src]$ . ./shell/fast.env && nvcc -c b.cu", "-ftz=true -use_fast_math;"},
        {"bash -c 'source shell/fast.env; nvcc -c b.cu'\nnvcc -c b.cu",
         "-ftz=true -use_fast_math;;"},
        {"(. shell/fast.env)\nnvcc -c b.cu", ";"},
        {"nvcc -c b.cu\nsource gone.env\nnvcc -c b.cu", ";?;"},
        {"source $ROOT/env\nnvcc -c b.cu", "?;"},
        {"+ source gone.env\n++ export NVCC_APPEND_FLAGS=-ftz=true\n+ nvcc -c b.cu", "-ftz=true;"},
        {"source shell/branches.env\nnvcc -c b.cu", ";"},
        {"MODE=-O3\nsource shell/branches.env\nnvcc $MODE -c b.cu", "?;"},
        {"source shell/maybe_fast.env\nnvcc -c b.cu", "?;"},
        {"source shell/itself.env\nnvcc -c b.cu", "?;"},
        {"source files follow\n. /usr/include/stdio.h\nnvcc -c b.cu", ";"},
        {"eval \"$(settings)\"\nnvcc -c b.cu", "?;"},
        {"eval 'export NVCC_APPEND_FLAGS=-ftz=true'\nnvcc -c b.cu", "-ftz=true;"},
        {"alias nvcc='nvcc -use_fast_math'\nnvcc -c b.cu", "-use_fast_math;;"},
        {"alias nv 'nvcc -use_fast_math \\!*'\n% nv -c b.cu", "-use_fast_math;"},
        {"alias nvcc='nvcc -use_fast_math'\nunalias nvcc\nnvcc -c b.cu", ";"},
        {"nvcc() { command nvcc -use_fast_math \"$@\"; }\nnvcc -c b.cu", "?;;"},
        {"setenv F -use_fast_math\nsetenv NVCC_APPEND_FLAGS \"$F\"\nnvcc -c b.cu",
         "-use_fast_math;"},
        {"setenv NVCC_APPEND_FLAGS -ftz=true\nunsetenv NVCC_APPEND_FLAGS\nnvcc -c b.cu", ";"},
        {"set -gx NVCC_PREPEND_FLAGS -O3 -ftz=true\nnvcc -c b.cu", "-ftz=true;"},
        {"me@host:~$ export F=-ftz=true\nme@host:~$ nvcc $F -c b.cu", "-ftz=true;"},
        {"F=\nif a; then F=-use_fast_math; fi; nvcc $F -c b.cu", "?;"},
        {"if a; then NVCC_APPEND_FLAGS=-ftz=true; else NVCC_APPEND_FLAGS=; fi\nnvcc -c b.cu", "?;"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Project *project = RECORD(Project, NULL);
        assert_true(project_add_log(project, "data/project/log", cases[c][0], NULL));
        g_autoptr(GString) found = g_string_new(cases[c][0]);
        FOR_EACH (unit, project->units)
            g_string_append_printf(found, "%s;",
                                   unit->problem ? "?" : text_join(" ", unit->float_flags));
        assert_string_equal(found->str, text_format("%s%s", cases[c][0], cases[c][1]));
        g_strfreev(project->variables);
    }
}

static void bad_input_is_named(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    assert_null(project_read("data/project", &error));
    assert_error(&error, STATUS_BAD_INPUT, "CMAKE_EXPORT_COMPILE_COMMANDS");
    assert_null(project_read("data/project/b.cu", &error));
    assert_error(&error, STATUS_BAD_INPUT, "no nvcc command");
    assert_null(project_of_files((const char *[]){"data/project/b.cu", NULL},
                                 (const char *[]){"-optf", "data/project/loop.rsp", NULL}, &error));
    assert_error(&error, STATUS_BAD_INPUT, "does one name itself");
}

int main(void) {
    g_unsetenv("NVCC_PREPEND_FLAGS");
    g_unsetenv("NVCC_APPEND_FLAGS");
    root = realpath("data/project", NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_command_as_cmake_writes_it),
        cmocka_unit_test(reads_arguments_and_tells_other_compilers_apart),
        cmocka_unit_test(reads_a_log),
        cmocka_unit_test(only_a_true_repeat_is_dropped),
        cmocka_unit_test(the_environment_adds_flags_at_both_ends),
        cmocka_unit_test(a_shell_s_state_is_followed_or_refused),
        cmocka_unit_test(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
