// --source: the user's file, with the options that compiling it takes.
#include "cli/request.h"

#include "compile/nvcc_option.h"
#include "config.h"
#include "core/strings.h"
#include "subject/source.h"

static void append_given(GString *selector, const Options *options, const char *name) {
    for (const char *const *text = options_texts(options, name); *text; text++) {
        g_autofree char *word = shell_word(*text);
        g_string_append_printf(selector, "%s%s%s %s", selector->len ? " " : "", option_dashes(name),
                               name, word);
    }
}

static char *selector_of(const Options *options, const char *path) {
    static const char *const names[] = {"entry",    "expr", "arg", "reference", "type",
                                        "out-type", "I",    "D",   "set"};
    g_autofree char *file =
        shell_word(project_is_piped(options) ? path : options_text(options, "source"));
    GString *selector = g_string_append(g_string_new("--source "), file);
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        append_given(selector, options, names[n]);
    return g_string_free(selector, FALSE);
}

// As nvcc does, it takes a list with commas, unless a folder has that very name.
static bool add_folders(GStrvBuilder *words, const char *text, GError **error) {
    g_auto(GStrv) folders = g_file_test(text, G_FILE_TEST_IS_DIR) || !strchr(text, ',')
                                ? g_strdupv((char *[]){(char *)text, NULL})
                                : nvcc_split_list(text);
    for (char **folder = folders; *folder; folder++) {
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return fail_input(error, "-I %s: there is no such folder", *folder);
        g_autofree char *path = g_canonicalize_filename(*folder, NULL);
        g_autofree char *word = g_strconcat("-I", path, NULL);
        g_strv_builder_add(words, word);
    }
    return true;
}

char **compiler_options(const Options *options, char **of_project, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *const *text = options_texts(options, "I"); *text; text++)
        if (!add_folders(words, *text, error))
            return NULL;
    for (char **word = of_project; word && *word; word++) {
        // The glue needs C++14, which changes no arithmetic.
        bool is_old = g_str_equal(*word, "-std=c++11") || g_str_equal(*word, "-std=c++03");
        g_strv_builder_add(words, is_old ? "-std=c++14" : *word);
    }
    for (const char *const *text = options_texts(options, "D"); *text; text++)
        if (!definitions_add(words, *text, error))
            return NULL;
    return g_strv_builder_end(words);
}

// A header is compiled within the unit that includes it, whose own macros may change it.
static const char *path_to_compile(const char *given, const UnitBuild *build) {
    g_autofree char *path = resolved_path(".", given);
    return build && !g_str_equal(build->unit->file, path) ? build->unit->file : given;
}

bool read_source(const Options *options, const Request *request, const UnitBuild *build,
                 GPtrArray *subjects, GError **error) {
    Type type = TYPE_F32;
    Type stored = TYPE_F32;
    if (options_has(options, "entry") && options_has(options, "expr"))
        return fail_input(error, "give either --entry or --expr");
    if (options_has(options, "reference") && options_has(options, "against"))
        return fail_input(error, "give either --reference or --against");
    if (!read_float_type(options, "type", &type, error) ||
        !read_float_type(options, "out-type", &stored, error))
        return false;
    g_auto(GStrv) for_nvcc = compiler_options(options, build ? build->options : NULL, error);
    if (!for_nvcc)
        return false;
    g_auto(GStrv) of_nvrtc = build ? unit_options_for_nvrtc(build->unit) : NULL;
    g_auto(GStrv) for_nvrtc = compiler_options(options, of_nvrtc, NULL);
    g_autoptr(Linkage) linkage = read_linkage(options, build, error);
    if (!linkage)
        return false;
    Architecture target = {.number = request->arch ? request->arch : MODELLED_ARCHITECTURE};
    target = build ? build->compiled_for : target;
    g_auto(GStrv) arguments = options_list(options, "arg");
    const char *path = path_to_compile(options_text(options, "source"), build);
    g_autofree char *selector = selector_of(options, path);
    const bool *compilers = request->compilers;
    Source source = {.path = path,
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
                     .linkage = linkage,
                     .arch = target.number,
                     .arch_suffix = target.suffix[0],
                     .avoids_nvcc = !compilers[COMPILER_NVCC] && compilers[COMPILER_NVRTC]};
    return subjects_of_source(&source, subjects, error);
}
