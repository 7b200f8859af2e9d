// `mathaudit scan`: reads its options, and scans a project or some files.
#include "scan/scan.h"

#include "cli/command.h"
#include "compile/nvcc_option.h"
#include "core/strings.h"

// A source or an option of ours after "--" would be dropped in silence, and the gate with it.
static bool check_flags(const char *const *flags, GError **error) {
    FOR_EACH_OPTION (option, flags) {
        g_autofree char *name = g_strndup(*flags, strcspn(*flags, "="));
        bool is_ours = option.kind == NVCC_UNKNOWN && g_str_has_prefix(name, "--") &&
                       option_find(name + strlen("--"), GROUP_SCAN, NULL);
        if (is_ours || (option.kind == NVCC_FILE && text_matches("\\.(cuh?|ptx)$", *flags)))
            return fail_input(error, "%s: only nvcc's flags come after --; put this before it",
                              *flags);
    }
    return true;
}

static Project *project_of_options(const Options *options, GError **error) {
    const char *build = options_text(options, "p");
    const char **files = options->operands;
    const char **flags = options->passthrough;
    if (!build && !*files)
        return null_input(
            error, "nothing to scan: give -p BUILD_DIR, or name a folder, or .cu or .ptx files");
    if (!build) {
        files = check_flags(flags, error) ? cuda_files_of(files, error) : NULL;
        return files ? project_of_files(files, flags, error) : NULL;
    }
    if (*flags)
        return null_input(error, "with -p the build gives the flags: add '%s' by NVCC_APPEND_FLAGS",
                          *flags);
    Project *project = project_read(build, error);
    if (project && *files && !project_narrow(project, files, error))
        return NULL;
    return project;
}

static Document *run(const Options *options, Status *status, GError **error) {
    Project *project =
        machine_configure(options, error) ? project_of_options(options, error) : NULL;
    if (!project)
        return NULL;
    const char *build = options_text(options, "p");
    bool can_be_read_again = build && !g_str_equal(build, "-") &&
                             !g_str_has_prefix(build, "/dev/fd/") &&
                             !g_str_equal(build, "/dev/stdin");
    ProgressBar bar;
    Reporter reporter = progress_bar_start(&bar);
    ScanRequest request = {.arch = options_text(options, "arch"),
                           .build_path = can_be_read_again ? build : NULL,
                           .baseline = options_text(options, "baseline"),
                           .fail_on = options_text(options, "fail-on"),
                           .names_files = !build,
                           .show_progress = reporter.show,
                           .context = reporter.context};
    Scan *scan = scan_project(project, &request, error);
    progress_bar_finish(&bar);
    const char *saved_run = options_text(options, "run");
    if (!scan || (saved_run && !scan_settle(scan, saved_run, error)))
        return NULL;
    *status = scan->gate && scan->gate->sites ? STATUS_LIMIT_BROKEN
              : scan_gap(scan)                ? STATUS_NOT_MEASURED
                                              : STATUS_OK;
    if (scan->failed)
        say("%zu of the files could not be scanned; the result says why",
            list_length(scan->failed));
    else if (*status == STATUS_NOT_MEASURED)
        say("%s", scan_gap(scan));
    return RECORD(Document, DOCUMENT_SCAN, .scan = scan);
}

const Command scan_command = {
    .name = "scan",
    .usage = "scan -p BUILD_DIR [FILE...] [OPTIONS]\n"
             "       mathaudit scan FILE|FOLDER... [OPTIONS] [-- NVCC_FLAGS]",
    .summary = "Finds the source lines that --use_fast_math changes. Needs no GPU.",
    .examples = "  mathaudit scan -p build\n"
                "  make -nB | mathaudit scan -p -\n"
                "  mathaudit scan kernel.cu -- -Iinclude -std=c++17\n"
                "  mathaudit scan -p build --fail-on error --output scan.sarif\n",
    .groups = GROUP_SCAN,
    .takes_operands = true,
    .run = run,
};
