#include "explain/explain.h"

#include "explain/causes.h"
#include "explain/fault.h"
#include "explain/remedies.h"
#include "subject/expression.h"

// A source is not rewritten. A rewriting has no documented bound, and with --against it would be
// judged against itself.
static bool may_rewrite(const Request *request) {
    const Subject *subject = request->subjects->pdata[0];
    return !subject->path && !request->against && !request->limits.within_documented;
}

// NULL for a row that is no plain expression over arguments of one type, as sincosf is not.
static Subject *expression_of_row(const Subject *subject) {
    if (!subject->row || subject->row->takes_integer)
        return NULL;
    return subject_of_expr(subject->row->expression, subject->row->type, subject->signature.result,
                           NULL);
}

static void search_remedies(Experiment *experiment, bool timed, const char *options,
                            json_t *document) {
    experiment_probe_steps(experiment);
    g_autoptr(GPtrArray) cures = find_causes(experiment, document);
    g_autoptr(GArray) candidates = candidates_new();
    for (guint c = 0; c < cures->len; c++)
        candidates_add(candidates, cures->pdata[c], NULL);

    const Subject *subject = experiment->request.subjects->pdata[0];
    Subject *of_row = expression_of_row(subject);
    const Subject *original = of_row ? of_row : subject;
    if (original->expr && may_rewrite(&experiment->request))
        search_rewritings(experiment, original, candidates);
    if (of_row)
        subject_free(of_row);
    // The witnesses met since may refute a cure, and with it a cause.
    g_autoptr(GPtrArray) confirmed = find_causes(experiment, document);
    for (guint c = 0; c < confirmed->len; c++)
        candidates_add(candidates, confirmed->pdata[c], NULL);
    candidates_add(candidates, experiment_build(experiment, PARTS_PRECISE), NULL);

    const char *limit = text_at(member_at(document, "fault"), "limit");
    g_autofree char *repeated = g_strconcat(options, *limit ? " " : "", limit, NULL);
    put_remedies(experiment, candidates, timed, repeated, document);
}

static void put_heading(Experiment *experiment, json_t *document) {
    static const char *const keys[] = {"subject",   "type",        "arguments",   "compiler",
                                       "reference", "inputs",      "domain_size", "exhaustive",
                                       "sample",    "inputs_file", "caveat"};
    const Trial *accused = experiment_build(experiment, parts_of(experiment->accused));
    const json_t *result = json_array_get(experiment_audited(experiment)->results, 0);
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
        put(document, keys[k], json_incref(member_at(result, keys[k])));
    put(document, "variant", text_value(experiment->accused->name));
    put(document, "flags", text_taken(parts_flags(experiment->accused, accused->parts)));
    put(document, "builds_tried", count_value(g_hash_table_size(experiment->trials)));
    put(document, "builds_audited", count_value((uint64_t)experiment->audits));
}

// Every trial is rebuilt from the parts, which cannot say that only ptxas is kept from fusing.
static bool check_accused(const Variant *accused, GError **error) {
    return ptxas_may_fuse((const char *const *)accused->flags) == variant_mode(accused).fma ||
           fail_input(error,
                      "the %s build gives --fmad=false to ptxas alone, but explain turns FMA on "
                      "and off as a whole: give it to nvcc, without -Xptxas",
                      accused->name);
}

json_t *explain_run(const Request *request, const Variant *accused, const char *options,
                    Backend *backend, Reporter reporter, GError **error) {
    if (!check_accused(accused, error))
        return NULL;
    g_autoptr(Experiment) experiment = experiment_new(request, accused, backend, reporter, error);
    if (!experiment)
        return NULL;
    g_autoptr(json_t) document = plan_document(experiment->plan, "explain");
    put_array(document, "causes");
    put_array(document, "remedies");
    find_fault(experiment, document);
    if (member_at(document, "fault"))
        search_remedies(experiment, request->timed, options, document);
    if (!errors_propagate_first(&experiment->failure, 1, error))
        return NULL;
    put_heading(experiment, document);
    return g_steal_pointer(&document);
}
