#include "explain/explain.h"

#include "subject/subject.h"

// A rewritten expression has no documented bound, and with --against it would be judged against
// itself.
static bool may_rewrite(const Request *request) {
    const Subject *subject = request->subjects[0];
    return !subject->path && !request->against && !request->limits.within_documented;
}

// NULL for a row that is no plain expression over arguments of one type, as sincosf is not.
static Subject *expression_of_row(const Subject *subject) {
    if (!subject->row || subject->row->takes_integer)
        return NULL;
    ExprTypes types = {subject->row->type, subject->row->type, subject->signature.result};
    Subject *formula = subject_of_expr(subject->row->expression, types, NULL);
    if (formula && subject->truth && !subject_set_truth(formula, subject->truth, NULL))
        return NULL;
    return formula;
}

static void search_remedies(Experiment *experiment, bool timed, const char *options,
                            Explanation *explanation) {
    experiment_probe_steps(experiment);
    find_causes(experiment, explanation);
    const Subject *subject = experiment->request.subjects[0];
    Subject *of_row = expression_of_row(subject);
    const Subject *original = of_row ? of_row : subject;
    if (original->expr && may_rewrite(&experiment->request))
        search_rewritings(experiment, original);
    if (subject->path && !subject->unedited && !experiment->request.subjects[1])
        search_source(experiment, subject);
    // The witnesses met since may refute a cure, and with it a cause.
    find_causes(experiment, explanation);
    experiment_add_candidate(experiment, experiment_build(experiment, PARTS_PRECISE), NULL);
    const char *limit = explanation->fault->limit;
    rank_remedies(experiment, timed, limit ? text_format("%s %s", options, limit) : options,
                  explanation);
}

// Every trial is rebuilt from the parts, which cannot say that only ptxas is kept from fusing.
static bool check_accused(const Variant *accused, GError **error) {
    return ptxas_may_fuse(accused->flags) == variant_mode(accused).fma ||
           fail_input(error,
                      "the %s build gives --fmad=false to ptxas alone, but explain turns FMA on "
                      "and off as a whole: give it to nvcc, without -Xptxas",
                      accused->name);
}

Document *explain_run(const Request *request, const Variant *accused, const char *options,
                      Backend *backend, Reporter reporter, GError **error) {
    if (!check_accused(accused, error))
        return NULL;
    g_autoptr(Experiment) experiment = experiment_new(request, accused, backend, reporter, error);
    if (!experiment)
        return NULL;
    Explanation *explanation =
        RECORD(Explanation, .environment = plan_environment(experiment->plan));
    find_fault(experiment, explanation);
    if (explanation->fault)
        search_remedies(experiment, request->timed, options, explanation);
    if (!errors_propagate_first(&experiment->failure, 1, error))
        return NULL;
    explanation->accused = *experiment_audited(experiment)->results[0];
    explanation->accused.search = NULL; // which an explanation does not save
    explanation->accused.variant = text_keep(accused->name);
    explanation->accused.flags = parts_flags(accused, parts_of(accused));
    explanation->builds_tried = g_hash_table_size(experiment->trials);
    explanation->builds_audited = (uint64_t)experiment->audits;
    return RECORD(Document, DOCUMENT_EXPLAIN, .explanation = explanation);
}
