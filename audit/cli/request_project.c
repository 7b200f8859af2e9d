// -p and --build-flags: the subjects once for each build of the project that holds their code.
#include "cli/request.h"

#include "core/strings.h"

static UnitBuild **chosen_of(const Options *options, UnitBuild **builds, GError **error) {
    const char *chosen = options_text(options, "build");
    UnitBuild **kept = NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH (build, builds) {
        shell_append_option(g_string_append(names, "\n "), "--build", build->name);
        if (!chosen || g_str_equal(build->name, chosen))
            APPEND(kept, build);
    }
    return kept ? kept
                : null_input(error, "--build '%s': the project has no such build. Give one of%s",
                             chosen, names->str);
}

static void note_build(Request *request, const UnitBuild *build) {
    if (!build_has_own_target(build))
        APPEND(request->notes,
               text_format("--arch sm_%d is no target of the project's: drop it to audit the code "
                           "that the project builds",
                           build->target.number));
    if (build->compiled_for.number != build->target.number)
        APPEND(request->notes,
               text_format("this nvcc has no sm_%d, so that code was compiled for sm_%d, with "
                           "__CUDA_ARCH__ set to %d0",
                           build->target.number, build->compiled_for.number, build->target.number));
    if (build->unit->is_lightly_optimised)
        APPEND(request->notes,
               "the project lowers the optimisation of device code, which is audited fully "
               "optimised: it may fuse fewer products, so gate the variant no-fma too");
    if (build->unit->is_debug)
        APPEND(request->notes,
               "a build with -G is audited with its macros and with no fused products, as -G "
               "leaves it, but otherwise optimised");
}

static void set_build(Subject *subject, const UnitBuild *build) {
    const char **flags =
        subject->path ? build->unit->float_flags : unit_device_float_flags(build->unit);
    subject->built = (AsBuilt){build->name,
                               variant_as_built(flags),
                               build->compiled_for.number,
                               {build->compiled_for.suffix[0]}};
    if (subject->in_double)
        set_build(subject->in_double, build);
    if (subject->earlier)
        set_build(subject->earlier, build);
}

static void take_subjects(const Options *options, Request *request, Subject **subjects,
                          const UnitBuild *build, bool is_one_of_many) {
    FOR_EACH (subject, subjects) {
        GString *selector = g_string_new(subject->selector);
        bool spells_flags = project_is_piped(options);
        const Unit floats_only = {.float_flags = unit_device_float_flags(build->unit)};
        if (spells_flags)
            append_build_flags(selector, subject->path ? build->unit : &floats_only,
                               &build->target);
        else if (options_has(options, "p"))
            shell_append_option(selector, "-p", options_text(options, "p"));
        else
            shell_append_option(selector, "--build-flags", options_text(options, "build-flags"));
        if (is_one_of_many && !spells_flags)
            shell_append_option(selector, "--build", build->name);
        subject->selector = text_take(g_string_free(selector, FALSE));
        set_build(APPEND(request->subjects, subject), build);
    }
    note_build(request, build);
}

// As where #if leaves the function out for some targets.
static const char *entry_lacked(const GError *failure) {
    g_auto(GStrv) parts = g_regex_split_simple("^--entry (.*?): .* has no such function",
                                               failure ? failure->message : "", G_REGEX_RAW, 0);
    return parts[0] ? text_keep(parts[1]) : NULL;
}

static bool read_each(const Options *options, Request *request, UnitBuild **builds,
                      bool is_one_of_many, SubjectReader read, GError **error) {
    size_t count = list_length(builds);
    g_autofree Subject ***subjects = g_new0(Subject **, count);
    g_autofree GError **failures = g_new0(GError *, count);
#pragma omp parallel for schedule(dynamic) if (options_has(options, "source"))
    for (size_t b = 0; b < count; b++)
        read(options, request, builds[b], &subjects[b], &failures[b]);
    bool some_have_it = false;
    for (size_t b = 0; b < count; b++)
        some_have_it |= !failures[b];
    for (size_t b = 0; b < count; b++) {
        const UnitBuild *build = builds[b];
        if (some_have_it && entry_lacked(failures[b]) &&
            list_length(implementations_of(options)) == 1) {
            APPEND(request->notes,
                   text_format("%s has no %s", build->name, entry_lacked(failures[b])));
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
    char **flags = NULL;
    if (!text)
        return project_read(options_text(options, "p"), error);
    if (options_has(options, "p"))
        return null_input(error, "with -p the build gives the flags: drop --build-flags");
    if (text[strspn(text, " \t\n")] && !g_shell_parse_argv(text, NULL, &flags, error))
        return null_within(error, "--build-flags: ");
    return project_of_files(TEXTS(options_text(options, "source")), list_take(flags), error);
}

bool read_for_each_build(const Options *options, Request *request, SubjectReader read,
                         GError **error) {
    if (!read_toolchain(options, request, error))
        return false;
    if (!options_has(options, "p") && !options_has(options, "build-flags"))
        return options_has(options, "build")
                   ? fail_input(error, "--build names a build of a project: give -p BUILD_DIR")
                   : read(options, request, NULL, &request->subjects, error);
    const char *file = options_text(options, "source");
    if (file && !g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return fail_input(error, "--source %s: there is no such file", file);
    const Architecture *only = request->arch ? &(Architecture){.number = request->arch} : NULL;
    const char **added = compiler_options(options, NULL, error);
    Project *project = added ? project_of_options(options, error) : NULL;
    UnitBuild **builds = !project ? NULL
                         : file   ? builds_of_file(project, file, added, only, error)
                                  : builds_of_flags(project, only, error);
    FOR_EACH (build, builds)
        build->project = project;
    UnitBuild **chosen = builds ? chosen_of(options, builds, error) : NULL;
    return chosen && read_each(options, request, chosen, list_length(builds) > 1, read, error);
}
