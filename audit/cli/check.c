// `mathaudit check`: runs the command of each section of a gate file, and gives one verdict.
#include "gate/check.h"
#include "cli/check_section.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/request.h"
#include "core/strings.h"
#include "saved/saved.h"

#include <omp.h>

static bool is_chosen(const Options *options, const char *name) {
    const char **listed = options_list(options, "only");
    return !*listed || g_strv_contains(options_texts(options, "only"), name) ||
           g_strv_contains(listed, name);
}

static bool check_chosen(const GateFile *file, const Options *options, GError **error) {
    const char **names = NULL;
    FOR_EACH (section, file->gates)
        APPEND(names, section->name);
    for (const char *const *text = options_texts(options, "only"); *text; text++) {
        g_auto(GStrv) items = g_strsplit(**text ? *text : " ", ",", -1);
        for (char **item = items; !g_strv_contains(names, *text) && *item; item++)
            if (!g_strv_contains(names, g_strstrip(*item)))
                return fail_input(error, "--only '%s': %s has no such gate. Did you mean %s?",
                                  *item, file->path, nearest_name(*item, names));
    }
    return true;
}

// Every section is read before any runs, so that a slip in the last does not cost the whole run.
static Job **read_jobs(const GateFile *file, const Options *options, GError **error) {
    Job **jobs = NULL;
    if (!check_defaults_name(file, error) ||
        !output_spares_file(options, file->path, "its gate file", error))
        return NULL;
    FOR_EACH (section, file->gates) {
        Job *job = APPEND(jobs, job_of_section(file, section, options, error));
        if (!job || !(output_spares_inputs(options, job->options, error) ||
                      fail_at_line(file, section->line, error)))
            return NULL;
    }
    return check_chosen(file, options, error) ? jobs : NULL;
}

static CheckedGate *run_job(const GateFile *file, const Job *job) {
    CheckedGate *gate = RECORD(CheckedGate, job->section->name, job->section->line,
                               job->expects_failure, .limits = job->limits);
    int threads = omp_get_max_threads();
    double start = omp_get_wtime();
    Status status = STATUS_OK;
    g_autoptr(GError) error = NULL;
    Document *result = job->command->run(job->options, &status, &error);
    gate->seconds = omp_get_wtime() - start;
    omp_set_num_threads(threads);
    if (result) {
        check_take_result(gate, result, status);
        return gate;
    }
    fail_at_line(file, job_line_of_error(file, job, error->message), &error);
    say("%s", error->message);
    gate->verdict = verdict_of_status(status_of_error(error));
    gate->reason = text_keep(error->message);
    return gate;
}

static bool read_baseline(const Options *options, const Document **baseline, GError **error) {
    const char *path = options_text(options, "baseline");
    if (!path)
        return true;
    if (options_has(options, "shard"))
        return fail_input(error, "--baseline needs whole results: merge the shards, then use diff");
    *baseline = saved_load(path, error);
    return *baseline &&
           ((*baseline)->check ||
            fail_input(error, "--baseline %s is a result of '%s': save one with check --output",
                       path, document_kind_names[(*baseline)->kind]));
}

static GateFile *read_file(const Options *options, GError **error) {
    const char **paths = options_files(options);
    if (list_length(paths) > 1)
        return null_input(error, "check takes one gate file, and --only NAME to pick its gates");
    if (!*paths && !g_file_test("mathaudit.ini", G_FILE_TEST_EXISTS))
        return null_input(error, "there is no mathaudit.ini in this folder: name a gate file");
    return gate_file_read(*paths ? *paths : "mathaudit.ini", error);
}

static Document *run(const Options *options, Status *status, GError **error) {
    const GateFile *file = read_file(options, error);
    Job **jobs = file ? read_jobs(file, options, error) : NULL;
    const Document *baseline = NULL;
    g_autoptr(Request) whole = request_new();
    if (!jobs || !read_baseline(options, &baseline, error) || !read_shard(options, whole, error) ||
        !machine_configure(options, error))
        return NULL;
    CheckRun *check =
        RECORD(CheckRun, file->path, .baseline = text_keep(options_text(options, "baseline")));
    if (whole->is_shard)
        check->shard = RECORD(CheckShard, whole->shard, whole->shard_count);
    FOR_EACH (job, jobs)
        if (is_chosen(options, job->section->name))
            APPEND(check->gates, run_job(file, job));
    if (baseline)
        check_apply_baseline(check, baseline->check, !options_has(options, "only"));
    Document *document = check_decide(check);
    *status = status_of_verdict(document->verdict);
    return document;
}

const Command check_command = {
    .name = "check",
    .usage = "check [FILE] [OPTIONS]",
    .summary = "Runs every gate of a gate file (default mathaudit.ini), which compiles and runs "
               "code.",
    .examples = "  mathaudit check\n"
                "  mathaudit check gates.ini --only softmax --output gates.xml\n"
                "  mathaudit check --baseline accepted.json\n",
    .groups = GROUP_CHECK | GROUP_MACHINE | GROUP_SHARD,
    .takes_operands = true,
    .run = run,
};
