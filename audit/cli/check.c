#include "gate/check.h"
#include "cli/check_section.h"
#include "cli/machine.h"
#include "cli/output.h"
#include "cli/request.h"
#include "core/spelling.h"
#include "gate/verdict.h"
#include "saved/saved.h"

#include <omp.h>

static bool is_chosen(const Options *options, const char *name) {
    g_auto(GStrv) listed = options_list(options, "only");
    return !*listed || g_strv_contains(options_texts(options, "only"), name) ||
           g_strv_contains((const char *const *)listed, name);
}

static bool check_chosen(const GateFile *file, const Options *options, GError **error) {
    g_autofree const char **names = g_new0(const char *, file->gates->len + 1);
    for (guint g = 0; g < file->gates->len; g++)
        names[g] = ((const Section *)file->gates->pdata[g])->name;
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
static GPtrArray *read_jobs(const GateFile *file, const Options *options, GError **error) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_free);
    if (!check_defaults_name(file, error) ||
        !output_spares_file(options, file->path, "its gate file", error))
        return NULL;
    for (guint g = 0; g < file->gates->len; g++) {
        Job *job = job_of_section(file, file->gates->pdata[g], options, error);
        if (!job)
            return NULL;
        g_ptr_array_add(jobs, job);
        if (!output_spares_inputs(options, job->options, error)) {
            fail_at_line(file, job->section->line, error);
            return NULL;
        }
    }
    return check_chosen(file, options, error) ? g_steal_pointer(&jobs) : NULL;
}

static json_t *run_job(const GateFile *file, const Job *job) {
    json_t *gate = json_object();
    put(gate, "name", text_value(job->section->name));
    put(gate, "line", count_value((uint64_t)job->section->line));
    put(gate, "expect_failure", json_boolean(job->expects_failure));
    put(gate, "limits", json_incref(job->limits));
    int threads = omp_get_max_threads();
    double start = omp_get_wtime();
    Status status = STATUS_OK;
    g_autoptr(GError) error = NULL;
    json_t *result =
        json_incref(json_of_document(command_run(job->command, job->options, &status, &error)));
    put(gate, "seconds", figure_value(omp_get_wtime() - start));
    omp_set_num_threads(threads);
    if (result) {
        check_take_result(gate, result, status);
        return gate;
    }
    fail_at_line(file, job_line_of_error(file, job, error->message), &error);
    say("%s", error->message);
    check_take_error(gate, status_of_error(error), error->message);
    return gate;
}

static bool read_baseline(const Options *options, json_t **baseline, GError **error) {
    const char *path = options_text(options, "baseline");
    if (!path)
        return true;
    if (options_has(options, "shard"))
        return fail_input(error, "--baseline needs whole results: merge the shards, then use diff");
    *baseline = saved_load_json(path, error);
    return *baseline &&
           (member_at(*baseline, "gates") ||
            fail_input(error, "--baseline %s is a result of '%s': save one with check --output",
                       path, text_at(*baseline, "kind")));
}

static GateFile *read_file(const Options *options, GError **error) {
    g_auto(GStrv) paths = options_files(options);
    if (g_strv_length(paths) > 1) {
        fail_input(error, "check takes one gate file, and --only NAME to pick its gates");
        return NULL;
    }
    if (!*paths && !g_file_test("mathaudit.ini", G_FILE_TEST_EXISTS)) {
        fail_input(error, "there is no mathaudit.ini in this folder: name a gate file");
        return NULL;
    }
    return gate_file_read(*paths ? *paths : "mathaudit.ini", error);
}

static json_t *run(const Options *options, Status *status, GError **error) {
    g_autoptr(GateFile) file = read_file(options, error);
    g_autoptr(GPtrArray) jobs = file ? read_jobs(file, options, error) : NULL;
    g_autoptr(json_t) baseline = NULL;
    g_autoptr(Request) whole = request_new();
    if (!jobs || !read_baseline(options, &baseline, error) || !read_shard(options, whole, error) ||
        !machine_configure(options, error))
        return NULL;
    json_t *document = document_new("check");
    put(document, "file", text_value(file->path));
    put(document, "baseline", text_value(options_text(options, "baseline")));
    if (whole->is_shard)
        put(document, "shard",
            json_pack("{s:o, s:o}", "index", count_value(whole->shard), "count",
                      count_value(whole->shard_count)));
    json_t *gates = put_array(document, "gates");
    for (guint j = 0; j < jobs->len; j++)
        if (is_chosen(options, ((const Job *)jobs->pdata[j])->section->name))
            json_array_append_new(gates, run_job(file, jobs->pdata[j]));
    if (baseline)
        check_apply_baseline(document, baseline, !options_has(options, "only"));
    check_decide(document);
    *status = verdict_status(document);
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
    .run_json = run,
};
