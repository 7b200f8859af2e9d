// --source: the user's file, with the options that compiling it takes.
#include "cli/request.h"

#include "compile/nvcc_option.h"
#include "config.h"
#include "core/strings.h"
#include "subject/source.h"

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
        FOR_EACH (text, options_texts(options, names[n]))
            shell_append_option(selector, text_format("%s%s", option_dashes(names[n]), names[n]),
                                text);
    return g_string_free(selector, FALSE);
}

// As nvcc does, it takes a list with commas, unless a folder has that very name.
static bool add_folders(const char ***words, const char *text, GError **error) {
    const char **folders = g_file_test(text, G_FILE_TEST_IS_DIR) || !strchr(text, ',')
                               ? TEXTS(text)
                               : nvcc_split_list(text);
    FOR_EACH (folder, folders) {
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
            return fail_input(error, "-I %s: there is no such folder", folder);
        APPEND(*words, nvcc_word("-I", text_take(g_canonicalize_filename(folder, NULL))));
    }
    return true;
}

const char **compiler_options(const Options *options, const char **of_project, GError **error) {
    const char **words = EMPTY_LIST;
    for (const char *const *text = options_texts(options, "I"); *text; text++)
        if (!add_folders(&words, *text, error))
            return NULL;
    FOR_EACH (word, of_project) {
        // The glue needs C++14, which changes no arithmetic.
        bool is_old = g_str_equal(word, "-std=c++11") || g_str_equal(word, "-std=c++03");
        APPEND(words, is_old ? "-std=c++14" : word);
    }
    for (const char *const *text = options_texts(options, "D"); *text; text++)
        if (!definitions_add(&words, *text, error))
            return NULL;
    return words;
}

// A header is compiled within the unit that includes it, whose own macros may change it.
static const char *path_to_compile(const char *given, const UnitBuild *build) {
    g_autofree char *path = resolved_path(".", given);
    return build && !g_str_equal(build->unit->file, path) ? build->unit->file : given;
}

static void move_to_revision(const Revision *revision, Linkage *linkage) {
    FOR_EACH (unit, linkage->units) {
        unit->file = text_take(revision_path(revision, unit->file)) ?: unit->file;
        for (int c = 0; c < COMPILER_COUNT; c++)
            unit->options[c] = revision_options(revision, unit->options[c]);
    }
}

// Gives the last subjects, which came of `source`, their earlier versions.
static bool read_earlier(const Options *options, const Revision *revision, const UnitBuild *build,
                         Source source, Subject **subjects, size_t count, GError **error) {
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
    const char *folder =
        text_take(g_path_get_dirname(text_take(g_canonicalize_filename(source.path, NULL))));
    for (int c = 0; c < COMPILER_COUNT; c++)
        source.options[c] =
            LIST_JOINED(old ? source.options[c] : revision_options(revision, source.options[c]),
                        TEXTS(nvcc_word("-I", folder)));
    source.linkage = read_linkage(options, build, NULL);
    if (revision)
        move_to_revision(revision, source.linkage);
    source.path = path;
    source.shared_by = "the present one";
    Subject **earlier = NULL;
    bool sound =
        subjects_of_source(&source, &earlier, error) &&
        (list_length(earlier) == count || fail_input(error, "its result has other components"));
    for (size_t s = 0; sound && s < count; s++) {
        Subject *own = subjects[s]->earlier = earlier[s];
        own->version = version;
        sound = check_same_signature(own, own->name, subjects[s], "the present one", error);
    }
    if (!sound)
        g_prefix_error(error, "the earlier source, %s: ", version);
    return sound;
}

static bool read_implementations(const Options *options, const Request *request,
                                 const UnitBuild *build, Source source, Subject ***subjects,
                                 GError **error) {
    const char **texts = implementations_of(options);
    Prototype shared = {0};
    source.shared = &shared;
    source.shared_by = ITEM_AT(texts, 0);
    for (size_t t = 0; t < MAX(list_length(texts), 1); t++) {
        *(options_has(options, "entry") ? &source.entry : &source.text) = ITEM_AT(texts, t);
        source.selector = text_take(selector_of(options, source.path, ITEM_AT(texts, t)));
        size_t first = list_length(*subjects);
        if (!subjects_of_source(&source, subjects, error) ||
            ((request->revision || options_has(options, "against-source")) &&
             !read_earlier(options, request->revision, build, source, *subjects + first,
                           list_length(*subjects) - first, error)))
            return false;
        for (Subject **each = *subjects + first; options_has(options, "edit") && *each; each++)
            if (!(*each = subject_with_lines(*each, options_texts(options, "edit"), error)))
                return false;
    }
    return true;
}

bool read_source(const Options *options, const Request *request, const UnitBuild *build,
                 Subject ***subjects, GError **error) {
    Type type = TYPE_F32;
    Type loaded = TYPE_F32;
    Type stored = TYPE_F32;
    if (options_has(options, "entry") && options_has(options, "expr"))
        return fail_input(error, "give either --entry or --expr");
    if (!read_float_type(options, "type", &type, error) ||
        !read_float_type(options, "in-type", &loaded, error) ||
        !read_stored_type(options, &stored, error))
        return false;
    const char **for_nvcc = compiler_options(options, build ? build->options : NULL, error);
    if (!for_nvcc)
        return false;
    const char **for_nvrtc =
        compiler_options(options, build ? unit_options_for_nvrtc(build->unit) : NULL, NULL);
    Linkage *linkage = read_linkage(options, build, error);
    if (!linkage)
        return false;
    Architecture target = {.number = request->arch ? request->arch : MODELLED_ARCHITECTURE};
    target = build ? build->compiled_for : target;
    const char **arguments = options_list(options, "arg");
    const char *path = path_to_compile(options_text(options, "source"), build);
    const bool *compilers = request->compilers;
    Source source = {.path = path,
                     .arguments = arguments,
                     .reference = options_text(options, "reference"),
                     .component = options_text(options, "component"),
                     .type = options_has(options, "type") ? &type : NULL,
                     .stored = options_has(options, "out-type") ? &stored : NULL,
                     .loaded = options_has(options, "in-type") ? &loaded : NULL,
                     .options = {[COMPILER_NVCC] = for_nvcc, [COMPILER_NVRTC] = for_nvrtc},
                     .linkage = linkage,
                     .arch = target.number,
                     .arch_suffix = target.suffix[0],
                     .avoids_nvcc = !compilers[COMPILER_NVCC] && compilers[COMPILER_NVRTC]};
    return read_implementations(options, request, build, source, subjects, error);
}
