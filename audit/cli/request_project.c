// -p and --build-flags: the subjects once for each build of the project that holds their code.
#include "cli/request.h"

#include "core/strings.h"

static bool keep_chosen(const Options *options, GPtrArray *builds, GError **error) {
    const char *chosen = options_text(options, "build");
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint b = 0; chosen && b < builds->len;) {
        const UnitBuild *build = builds->pdata[b];
        shell_append_option(g_string_append(names, "\n "), "--build", build->name);
        if (g_str_equal(build->name, chosen))
            b++;
        else
            g_ptr_array_remove_index(builds, b);
    }
    return builds->len > 0 ||
           fail_input(error, "--build '%s': the project has no such build. Give one of%s", chosen,
                      names->str);
}

static void note_build(Request *request, const UnitBuild *build) {
    if (!build_has_own_target(build))
        g_ptr_array_add(
            request->notes,
            g_strdup_printf("--arch sm_%d is no target of the project's: drop it to audit the code "
                            "that the project builds",
                            build->target.number));
    if (build->compiled_for.number != build->target.number)
        g_ptr_array_add(
            request->notes,
            g_strdup_printf("this nvcc has no sm_%d, so that code was compiled for sm_%d, with "
                            "__CUDA_ARCH__ set to %d0",
                            build->target.number, build->compiled_for.number,
                            build->target.number));
    if (build->unit->is_lightly_optimised)
        g_ptr_array_add(
            request->notes,
            g_strdup("the project lowers the optimisation of device code, which is audited fully "
                     "optimised: it may fuse fewer products, so gate the variant no-fma too"));
    if (build->unit->is_debug)
        g_ptr_array_add(
            request->notes,
            g_strdup("a build with -G is audited with its macros and with no fused products, as -G "
                     "leaves it, but otherwise optimised"));
}

// The host compiler's flags only define macros, which only a file of the user's can look at.
static Variant *variant_of_build(const UnitBuild *build, bool is_file) {
    char **flags = build->unit->float_flags;
    while (!is_file && *flags && g_str_has_prefix(*flags, "-Xcompiler="))
        flags++;
    return variant_as_built(flags);
}

static void set_build(Subject *subject, const UnitBuild *build) {
    subject->built = (AsBuilt){g_strdup(build->name),
                               variant_of_build(build, subject->path != NULL),
                               build->compiled_for.number,
                               {build->compiled_for.suffix[0]}};
    if (subject->in_double)
        set_build(subject->in_double, build);
    if (subject->earlier)
        set_build(subject->earlier, build);
}

static void take_subjects(const Options *options, Request *request, GPtrArray *subjects,
                          const UnitBuild *build, bool is_one_of_many) {
    for (guint s = 0; s < subjects->len; s++) {
        Subject *subject = subjects->pdata[s];
        GString *selector = g_string_new(subject->selector);
        bool spells_flags = subject->path && project_is_piped(options);
        if (spells_flags)
            append_build_flags(selector, build->unit, &build->target);
        else if (options_has(options, "p"))
            shell_append_option(selector, "-p", options_text(options, "p"));
        else
            shell_append_option(selector, "--build-flags", options_text(options, "build-flags"));
        if (is_one_of_many && !spells_flags)
            shell_append_option(selector, "--build", build->name);
        g_free(subject->selector);
        subject->selector = g_string_free(selector, FALSE);
        set_build(subject, build);
    }
    g_ptr_array_extend_and_steal(request->subjects, subjects);
    note_build(request, build);
}

// As where #if leaves the function out for some targets.
static const char *entry_lacked(const GError *failure) {
    g_auto(GStrv) parts = g_regex_split_simple("^--entry (.*?): .* has no such function",
                                               failure ? failure->message : "", G_REGEX_RAW, 0);
    return parts[0] ? text_keep(parts[1]) : NULL;
}

static bool read_each(const Options *options, Request *request, const GPtrArray *builds,
                      bool is_one_of_many, SubjectReader read, GError **error) {
    guint count = builds->len;
    g_autofree GPtrArray **subjects = g_new(GPtrArray *, count);
    g_autofree GError **failures = g_new0(GError *, count);
#pragma omp parallel for schedule(dynamic) if (options_has(options, "source"))
    for (guint b = 0; b < count; b++) {
        subjects[b] = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free);
        read(options, request, builds->pdata[b], subjects[b], &failures[b]);
    }
    bool some_have_it = false;
    for (guint b = 0; b < count; b++)
        some_have_it |= !failures[b];
    for (guint b = 0; b < count; b++) {
        const UnitBuild *build = builds->pdata[b];
        if (some_have_it && entry_lacked(failures[b]) &&
            list_length(implementations_of(options)) == 1) {
            g_ptr_array_add(request->notes, g_strdup_printf("%s has no %s", build->name,
                                                            entry_lacked(failures[b])));
            g_clear_error(&failures[b]);
        } else if (some_have_it) {
            g_prefix_error(&failures[b], "in the build %s: ", build->name);
        }
        take_subjects(options, request, subjects[b], build, is_one_of_many);
    }
    return errors_propagate_first(failures, count, error);
}

static Project *project_of_options(const Options *options, GError **error) {
    const char *text = options_text(options, "build-flags");
    g_auto(GStrv) flags = NULL;
    if (!text)
        return project_read(options_text(options, "p"), error);
    if (options_has(options, "p")) {
        fail_input(error, "with -p the build gives the flags: drop --build-flags");
        return NULL;
    }
    if (text[strspn(text, " \t\n")] && !g_shell_parse_argv(text, NULL, &flags, error)) {
        g_prefix_error(error, "--build-flags: ");
        return NULL;
    }
    return project_of_files((const char *[]){options_text(options, "source"), NULL},
                            flags ? (const char *const *)flags : (const char *[]){NULL}, error);
}

bool read_for_each_build(const Options *options, Request *request, SubjectReader read,
                         GError **error) {
    if (!read_toolchain(options, request, error))
        return false;
    if (!options_has(options, "p") && !options_has(options, "build-flags"))
        return options_has(options, "build")
                   ? fail_input(error, "--build names a build of a project: give -p BUILD_DIR")
                   : read(options, request, NULL, request->subjects, error);
    const char *file = options_text(options, "source");
    if (file && !g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return fail_input(error, "--source %s: there is no such file", file);
    const Architecture *only = request->arch ? &(Architecture){.number = request->arch} : NULL;
    g_auto(GStrv) added = compiler_options(options, NULL, error);
    g_autoptr(Project) project = added ? project_of_options(options, error) : NULL;
    g_autoptr(GPtrArray) builds = !project ? NULL
                                  : file   ? builds_of_file(project, file, added, only, error)
                                           : builds_of_flags(project, only, error);
    for (guint b = 0; builds && b < builds->len; b++)
        ((UnitBuild *)builds->pdata[b])->project = project;
    bool has_many = builds && builds->len > 1;
    return builds && keep_chosen(options, builds, error) &&
           read_each(options, request, builds, has_many, read, error);
}
