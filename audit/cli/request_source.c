// --source, and the project that it is part of.
#include "cli/request.h"

#include "compile/nvcc.h"
#include "config.h"
#include "core/shell.h"
#include "project/project.h"
#include "subject/source.h"

static void append_given(GString *selector, const Options *options, const char *name) {
    for (const char *const *text = options_texts(options, name); *text; text++) {
        g_autofree char *word = shell_word(*text);
        g_string_append_printf(selector, "%s%s%s %s", selector->len ? " " : "", option_dashes(name),
                               name, word);
    }
}

static char *selector_of(const Options *options) {
    static const char *const names[] = {"source", "entry",    "expr", "arg", "reference",
                                        "type",   "out-type", "p",    "I",   "D"};
    GString *selector = g_string_new(NULL);
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        append_given(selector, options, names[n]);
    return g_string_free(selector, FALSE);
}

// The command line's include paths are searched first, and its definitions have the last word.
static char **compiler_options(const Options *options, char **of_project) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *const *folder = options_texts(options, "I"); *folder; folder++) {
        g_autofree char *path = g_canonicalize_filename(*folder, NULL);
        g_autofree char *word = g_strconcat("-I", path, NULL);
        g_strv_builder_add(words, word);
    }
    for (char **word = of_project; word && *word; word++) {
        // The glue needs C++14, which changes no arithmetic.
        bool is_old = g_str_equal(*word, "-std=c++11") || g_str_equal(*word, "-std=c++03");
        g_strv_builder_add(words, is_old ? "-std=c++14" : *word);
    }
    for (const char *const *definition = options_texts(options, "D"); *definition; definition++) {
        g_autofree char *word = g_strconcat("-D", *definition, NULL);
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

static bool check_preprocessor_options(const Options *options, GError **error) {
    for (const char *const *folder = options_texts(options, "I"); *folder; folder++)
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return fail_input(error, "-I %s: there is no such folder", *folder);
    for (const char *const *text = options_texts(options, "D"); *text; text++)
        if (!g_ascii_isalpha(**text) && **text != '_')
            return fail_input(error, "-D '%s': write NAME or NAME=VALUE", *text);
    return true;
}

// Sets `unit` if there is a project. It belongs to `project`.
static bool find_unit(const Options *options, Project **project, const Unit **unit,
                      GError **error) {
    if (!options_has(options, "p"))
        return true;
    *project = project_read(options_text(options, "p"), error);
    *unit = *project ? project_unit_for(*project, options_text(options, "source"), error) : NULL;
    return *unit != NULL;
}

bool read_source(const Options *options, Request *request, GError **error) {
    Type type = TYPE_F32;
    Type stored = TYPE_F32;
    g_autoptr(Project) project = NULL;
    const Unit *unit = NULL;
    if (options_has(options, "entry") && options_has(options, "expr"))
        return fail_input(error, "give either --entry or --expr");
    if (options_has(options, "reference") && options_has(options, "against"))
        return fail_input(error, "give either --reference or --against");
    if (!read_float_type(options, "type", &type, error) ||
        !read_float_type(options, "out-type", &stored, error) ||
        !check_preprocessor_options(options, error) || !read_toolchain(options, request, error) ||
        !find_unit(options, &project, &unit, error))
        return false;
    request->as_built = unit ? g_strdupv(unit->float_flags) : NULL;
    g_auto(GStrv) of_nvcc = unit ? unit_options_for_nvcc(unit) : NULL;
    g_auto(GStrv) of_nvrtc = unit ? unit_options_for_nvrtc(unit) : NULL;
    g_auto(GStrv) for_nvcc = compiler_options(options, of_nvcc);
    g_auto(GStrv) for_nvrtc = compiler_options(options, of_nvrtc);
    g_auto(GStrv) arguments = options_list(options, "arg");
    g_autofree char *selector = selector_of(options);
    const bool *compilers = request->compilers;
    Source source = {.path = options_text(options, "source"),
                     .entry = options_text(options, "entry"),
                     .text = options_text(options, "expr"),
                     .arguments = (const char *const *)arguments,
                     .reference = options_text(options, "reference"),
                     .component = options_text(options, "component"),
                     .type = options_has(options, "type") ? &type : NULL,
                     .stored = options_has(options, "out-type") ? &stored : NULL,
                     .selector = selector,
                     .options = {[COMPILER_NVCC] = (const char *const *)for_nvcc,
                                 [COMPILER_NVRTC] = (const char *const *)for_nvrtc},
                     .arch = request->arch ? request->arch : MODELLED_ARCHITECTURE,
                     .avoids_nvcc = !compilers[COMPILER_NVCC] && compilers[COMPILER_NVRTC]};
    return subjects_of_source(&source, request->subjects, error);
}

bool read_project_flags(const Options *options, Request *request, GError **error) {
    if (!options_has(options, "p"))
        return true;
    g_autoptr(Project) project = project_read(options_text(options, "p"), error);
    for (guint u = 0; project && u < project->units->len; u++) {
        const Unit *first = project->units->pdata[0];
        const Unit *unit = project->units->pdata[u];
        if (unit->problem)
            return fail_input(error, "%s: %s", unit->file, unit->problem);
        if (!g_strv_equal((const char *const *)first->float_flags,
                          (const char *const *)unit->float_flags))
            return fail_input(error,
                              "-p: %s and %s are built with different floating-point flags. "
                              "Say which you mean with --source",
                              first->file, unit->file);
        if (u == 0)
            request->as_built = g_strdupv(unit->float_flags);
    }
    for (guint s = 0; project && s < request->subjects->len; s++) {
        Subject *subject = request->subjects->pdata[s];
        GString *selector = g_string_new(subject->selector);
        append_given(selector, options, "p");
        g_free(subject->selector);
        subject->selector = g_string_free(selector, FALSE);
    }
    return project != NULL;
}
