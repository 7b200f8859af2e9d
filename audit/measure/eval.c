// eval: each build's value at chosen inputs, with its error and its finding.
#include "measure/measure.h"

#include "core/fields.h"
#include "core/integer_judge.h"
#include "core/number.h"
#include "sweep/fault.h"
#include "sweep/sweep.h"

bool point_parse(const char *text, const Subject *subject, Input *input, GError **error) {
    const Signature *signature = &subject->signature;
    g_auto(GStrv) values = g_strsplit(text, ",", -1);
    *input = (Input){{0}};
    if ((int)g_strv_length(values) != signature->arity) {
        g_autofree char *names = g_strjoinv(",", (char **)subject->argument_names);
        return fail_input(error, "--at '%s': %s takes %d, in the order %s", text, subject->name,
                          signature->arity, names);
    }
    for (int a = 0; a < signature->arity; a++) {
        if (!number_parse(g_strstrip(values[a]), signature->arguments[a], &input->bits[a], error)) {
            g_prefix_error(error, "--at '%s': ", text);
            return false;
        }
    }
    return true;
}

static void add_value(EvalPoint *point, const char *variant, Type type, const Target *target,
                      uint64_t got) {
    Verdict verdict =
        judge_result(type, &(Criteria){.limits = LIMITS_NONE}, target, got, (Circumstances){0});
    double ulps = verdict.errors[METRIC_ULP];
    uint32_t kind = verdict.marks & KIND_BITS;
    APPEND(point->values, RECORD(NamedText, variant, value_to_text(type, got)));
    APPEND(point->ulp, RECORD(NamedFigure, variant, ulps >= 0 ? figure_as_saved(ulps) : NAN));
    APPEND(point->findings,
           RECORD(NamedText, variant,
                  kind ? kind_name(kind_of_mark(type, (Mark)__builtin_ctz(kind))) : NULL));
}

static bool add_values(Eval *eval, const Runner *runner, const Batch *inputs, const Target *targets,
                       GError **error) {
    enum { MOST_FAULTS = 16 }; // a hang takes the whole timeout
    const Subject *subject = runner->build->subject;
    const char *variant = text_keep(runner->build->variant->name);
    if (runner->caveat)
        APPEND(eval->caveats, RECORD(NamedText, variant, text_keep(runner->caveat)));
    Type type = subject->signature.result;
    g_autofree uint64_t *results = g_new(uint64_t, inputs->count);
    for (size_t first = 0, faults = 0; first < inputs->count; faults++) {
        Batch rest = batch_part(&subject->signature, inputs, first, inputs->count - first);
        Fault fault = {0};
        if (subject->path && !runner_attempt(runner, &rest, results, &fault, error))
            return false;
        if (fault.kind && faults == MOST_FAULTS)
            return fail_fault(runner, &rest, &fault, error);
        rest.count = fault.kind ? fault.row : rest.count;
        if ((fault.kind || !subject->path) && !runner_evaluate(runner, &rest, results, error))
            return false;
        for (size_t row = 0; row < rest.count; row++, first++)
            add_value(eval->points[first], variant, type, &targets[first],
                      column_get(type, results, row));
        if (!fault.kind)
            break;
        EvalPoint *point = eval->points[first++];
        APPEND(point->values, RECORD(NamedText, variant, NULL));
        APPEND(point->faults, RECORD(NamedText, variant, text_keep(fault.detail)));
    }
    return true;
}

static Eval *eval_subject(Request request, Subject *subject, Backend *backend, const Batch *inputs,
                          GError **error) {
    const Signature *signature = &subject->signature;
    Type type = signature->result;
    request.subjects = list_of_one(subject);
    g_autoptr(Plan) plan = plan_new(&request, backend, true, error);
    g_autofree Target *targets = g_new(Target, inputs->count);
    Oracle oracle = plan ? plan_oracle(plan, plan->runners) : (Oracle){0};
    if (!plan || !oracle_targets(&oracle, signature, inputs, targets, error))
        return NULL;

    Eval *eval = RECORD(Eval, plan_environment(plan), text_keep(subject->name), type,
                        subject_arguments(subject), compiler_name(plan->compilers[0]),
                        .reference = text_keep(oracle_name(&oracle, subject)),
                        .truth = text_keep(subject->truth),
                        .earlier = subject->earlier ? text_keep(subject->earlier->version) : NULL);
    for (size_t row = 0; row < inputs->count; row++) {
        Input input = batch_get(signature, inputs, row);
        const char *want = targets[row].slack < INFINITY
                               ? value_to_text(type, target_bits(type, &targets[row]))
                               : NULL;
        APPEND(eval->points, RECORD(EvalPoint, point_to_texts(signature, &input), .want = want));
    }
    for (size_t b = 0; b < plan->builds_per_subject; b++)
        if (!add_values(eval, &plan->runners[b], inputs, targets, error))
            return NULL;
    return eval;
}

static bool have_same_column(const Eval *a, const Eval *b, const char *variant) {
    FOR_EACH (point, a->points) {
        const EvalPoint *other = b->points[point_index];
        double ulps[] = {named_figure(point->ulp, variant), named_figure(other->ulp, variant)};
        if (!text_equal(named_text(point->values, variant), named_text(other->values, variant)) ||
            !text_equal(named_text(point->findings, variant),
                        named_text(other->findings, variant)) ||
            (ulps[0] != ulps[1] && !(isnan(ulps[0]) && isnan(ulps[1]))))
            return false;
    }
    return text_equal(named_text(a->caveats, variant), named_text(b->caveats, variant));
}

// A project may build the subject in several ways. Another adds columns only where it differs.
static void add_columns(Eval *eval, const Eval *other, const Request *request, const char *build) {
    bool differs = false;
    for (size_t v = 0; v < list_length(request->variants); v++) {
        const char *variant = request->variants[v]->name;
        if (have_same_column(eval, other, variant))
            continue;
        differs = true;
        const char *name = text_format("%s in %s", variant, build);
        if (named_text(other->caveats, variant))
            APPEND(eval->caveats, RECORD(NamedText, name, named_text(other->caveats, variant)));
        FOR_EACH (point, eval->points) {
            const EvalPoint *own = other->points[point_index];
            APPEND(point->values, RECORD(NamedText, name, named_text(own->values, variant)));
            APPEND(point->ulp, RECORD(NamedFigure, name, named_figure(own->ulp, variant)));
            APPEND(point->findings, RECORD(NamedText, name, named_text(own->findings, variant)));
        }
    }
    FOR_EACH (note, other->environment->notes)
        if (!g_str_has_suffix(note, build))
            list_add_once(&eval->environment->notes, note);
    if (!differs)
        list_add_once(&eval->environment->notes, text_format("%s gives the same values", build));
}

static void add_renamed(NamedText ***to, NamedText **from, const char *subject) {
    FOR_EACH (entry, from)
        APPEND(*to, RECORD(NamedText, text_format("%s: %s", subject, entry->name), entry->text));
}

// One evaluation with the columns of all, as "SUBJECT: VARIANT".
static Eval *side_by_side(Eval **rivals) {
    Eval *all = record_copy(rivals[0], sizeof *all);
    all->caveats = NULL;
    all->points = NULL;
    FOR_EACH (point, rivals[0]->points)
        APPEND(all->points, RECORD(EvalPoint, point->at, .want = point->want));
    const char **names = NULL;
    FOR_EACH (rival, rivals) {
        const char *name = APPEND(names, rival->subject);
        add_renamed(&all->caveats, rival->caveats, name);
        FOR_EACH (note, rival->environment->notes)
            list_add_once(&all->environment->notes, note);
        FOR_EACH (own, rival->points) {
            EvalPoint *point = all->points[own_index];
            APPEND(point->wants, RECORD(NamedText, name, own->want));
            add_renamed(&point->values, own->values, name);
            add_renamed(&point->findings, own->findings, name);
            add_renamed(&point->faults, own->faults, name);
            FOR_EACH (ulp, own->ulp)
                APPEND(point->ulp,
                       RECORD(NamedFigure, text_format("%s: %s", name, ulp->name), ulp->figure));
        }
    }
    all->subject = text_join(" vs ", names);
    return all;
}

Document *eval_run(const Request *request, Backend *backend, const Batch *inputs, GError **error) {
    Eval **rivals = NULL;
    FOR_EACH (subject, request->subjects) {
        Eval *own = eval_subject(*request, subject, backend, inputs, error);
        if (!own)
            return NULL;
        Eval *first = FIND(rival, rivals, g_str_equal(rival->subject, own->subject));
        if (first)
            add_columns(first, own, request, subject->built.name);
        else
            APPEND(rivals, own);
    }
    return RECORD(Document, .kind = DOCUMENT_EVAL,
                  .eval = request->has_rivals ? side_by_side(rivals) : ITEM_AT(rivals, 0));
}
