#include "scan/scan.h"
#include "cli/command.h"
#include "cli/machine.h"
#include "cli/progress.h"

static char **words_of(const GPtrArray *list) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; i < list->len; i++)
        g_strv_builder_add(words, list->pdata[i]);
    return g_strv_builder_end(words);
}

static Project *project_of_options(const Options *options, GError **error) {
    const char *build = options_text(options, "p");
    g_auto(GStrv) files = words_of(options->operands);
    g_auto(GStrv) flags = words_of(options->passthrough);
    if (!build && !*files) {
        fail_input(error, "nothing to scan: give -p BUILD_DIR, or name .cu or .ptx files");
        return NULL;
    }
    if (!build)
        return project_of_files((const char *const *)files, (const char *const *)flags, error);
    if (*flags) {
        fail_input(error, "with -p the build gives the flags: add '%s' by NVCC_APPEND_FLAGS",
                   *flags);
        return NULL;
    }
    g_autoptr(Project) project = project_read(build, error);
    if (project && *files && !project_narrow(project, (const char *const *)files, error))
        return NULL;
    return g_steal_pointer(&project);
}

static json_t *run(const Options *options, Status *status, GError **error) {
    g_autoptr(Project) project =
        machine_configure(options, error) ? project_of_options(options, error) : NULL;
    if (!project)
        return NULL;
    const char *build = options_text(options, "p");
    ProgressBar bar;
    Reporter reporter = progress_bar_start(&bar);
    ScanRequest request = {.arch = options_text(options, "arch"),
                           .build_path = g_strcmp0(build, "-") == 0 ? NULL : build,
                           .baseline = options_text(options, "baseline"),
                           .fail_on = options_text(options, "fail-on"),
                           .show_progress = reporter.show,
                           .context = reporter.context};
    json_t *document = scan_project(project, &request, error);
    progress_bar_finish(&bar);
    if (!document)
        return NULL;
    *status = scan_status(document);
    size_t failed = json_array_size(member_at(document, "failed"));
    if (failed)
        say("%zu of the files could not be scanned; the result says why", failed);
    return document;
}

const Command scan_command = {
    .name = "scan",
    .usage = "scan -p BUILD_DIR [FILE...] [OPTIONS]\n"
             "       mathaudit scan FILE... [OPTIONS] [-- NVCC_FLAGS]",
    .summary = "Finds the source lines that --use_fast_math changes. Needs no GPU.",
    .examples = "  mathaudit scan -p build\n"
                "  make -nB | mathaudit scan -p -\n"
                "  mathaudit scan kernel.cu -- -Iinclude -std=c++17\n"
                "  mathaudit scan -p build --fail-on error --output scan.sarif\n",
    .groups = GROUP_SCAN,
    .takes_operands = true,
    .run = run,
};
