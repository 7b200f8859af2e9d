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

// For one implementation, which may be NULL. The subject adds the options for its types.
static char *selector_of(const Options *options, const char *path, const char *implementation) {
    static const char *const names[] = {"arg", "reference", "against-source", "against-git", "I",
                                        "D",   "set"};
    g_autofree char *file =
        shell_word(project_is_piped(options) ? path : options_text(options, "source"));
    GString *selector = g_string_append(g_string_new("--source "), file);
    if (implementation)
        shell_append_option(selector, options_has(options, "entry") ? "--entry" : "--expr",
                            implementation);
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

static char **with_folder_of(char **options, const char *file) {
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    options = g_renew(char *, options, g_strv_length(options) + 2);
    char **end = options + g_strv_length(options);
    end[0] = g_strconcat("-I", folder, NULL);
    end[1] = NULL;
    return options;
}

static void move_to_revision(const Revision *revision, Linkage *linkage) {
    for (guint u = 0; u < linkage->units->len; u++) {
        LinkUnit *unit = linkage->units->pdata[u];
        g_autofree char *present = unit->file;
        unit->file = revision_path(revision, present) ?: g_strdup(present);
        for (int c = 0; c < COMPILER_COUNT; c++) {
            g_auto(GStrv) given = unit->options[c];
            unit->options[c] = revision_options(revision, given);
        }
    }
}

// Gives the last subjects, which came of `source`, their earlier versions.
static bool read_earlier(const Options *options, const Revision *revision, const UnitBuild *build,
                         Source source, Subject **subjects, guint count, GError **error) {
    const char *given = options_text(options, "source");
    const char *old = options_text(options, "against-source");
    if (old && source.path != given)
        return fail_input(error,
                          "--against-source cannot replace a header within %s, which "
                          "includes it: use --against-git, or drop -p",
                          source.path);
    g_autofree char *path = old ? g_strdup(old) : revision_path(revision, source.path);
    if (!path)
        return fail_input(error,
                          "--against-git: the commit %s has no %s. If it had another name, "
                          "save that version and give --against-source",
                          revision->name, source.path);
    const char *version = old ?: text_format("%s at %s", given, revision->name);
    char **moved[COMPILER_COUNT];
    for (int c = 0; c < COMPILER_COUNT; c++) {
        char **present = (char **)source.options[c];
        moved[c] = with_folder_of(old ? g_strdupv(present) : revision_options(revision, present),
                                  source.path);
        source.options[c] = (const char *const *)moved[c];
    }
    g_autoptr(Linkage) linkage = source.linkage = read_linkage(options, build, NULL);
    if (revision)
        move_to_revision(revision, linkage);
    source.path = path;
    source.shared_by = "the present one";
    g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free);
    bool sound = subjects_of_source(&source, earlier, error) &&
                 (earlier->len == count || fail_input(error, "its result has other components"));
    for (guint s = 0; sound && s < count; s++) {
        Subject *own = subjects[s]->earlier = g_ptr_array_steal_index(earlier, 0);
        own->version = g_strdup(version);
        sound = check_same_signature(own, own->name, subjects[s], "the present one", error);
    }
    for (int c = 0; c < COMPILER_COUNT; c++)
        g_strfreev(moved[c]);
    if (!sound)
        g_prefix_error(error, "the earlier source, %s: ", version);
    return sound;
}

static bool read_implementations(const Options *options, const Request *request,
                                 const UnitBuild *build, Source source, GPtrArray *subjects,
                                 GError **error) {
    const char **texts = implementations_of(options);
    g_auto(Prototype) shared = {0};
    source.shared = &shared;
    source.shared_by = ITEM_AT(texts, 0);
    for (size_t t = 0; t < MAX(list_length(texts), 1); t++) {
        *(options_has(options, "entry") ? &source.entry : &source.text) = ITEM_AT(texts, t);
        source.selector = text_take(selector_of(options, source.path, ITEM_AT(texts, t)));
        guint first = subjects->len;
        if (!subjects_of_source(&source, subjects, error) ||
            ((request->revision || options_has(options, "against-source")) &&
             !read_earlier(options, request->revision, build, source,
                           (Subject **)subjects->pdata + first, subjects->len - first, error)))
            return false;
    }
    return true;
}

bool read_source(const Options *options, const Request *request, const UnitBuild *build,
                 GPtrArray *subjects, GError **error) {
    Type type = TYPE_F32;
    Type loaded = TYPE_F32;
    Type stored = TYPE_F32;
    if (options_has(options, "entry") && options_has(options, "expr"))
        return fail_input(error, "give either --entry or --expr");
    if (!read_float_type(options, "type", &type, error) ||
        !read_float_type(options, "in-type", &loaded, error) ||
        !read_stored_type(options, &stored, error))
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
    const bool *compilers = request->compilers;
    Source source = {.path = path,
                     .arguments = (const char *const *)arguments,
                     .reference = options_text(options, "reference"),
                     .component = options_text(options, "component"),
                     .type = options_has(options, "type") ? &type : NULL,
                     .stored = options_has(options, "out-type") ? &stored : NULL,
                     .loaded = options_has(options, "in-type") ? &loaded : NULL,
                     .options = {[COMPILER_NVCC] = (const char *const *)for_nvcc,
                                 [COMPILER_NVRTC] = (const char *const *)for_nvrtc},
                     .linkage = linkage,
                     .arch = target.number,
                     .arch_suffix = target.suffix[0],
                     .avoids_nvcc = !compilers[COMPILER_NVCC] && compilers[COMPILER_NVRTC]};
    return read_implementations(options, request, build, source, subjects, error);
}
