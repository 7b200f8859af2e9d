#include "plan/eval.h"

#include "core/integer_judge.h"
#include "core/number.h"
#include "plan/oracle.h"
#include "sweep/confirm.h"
#include "sweep/fault.h"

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

static json_t *point_new(const Signature *signature, const Input *input, const Target *target) {
    Type type = signature->result;
    json_t *want =
        target->slack < INFINITY ? number_value(type, target_bits(type, target)) : json_null();
    return json_pack("{s:o, s:o, s:{}, s:{}, s:{}}", "at", point_value(signature, input), "want",
                     want, "values", "ulp", "findings");
}

static void add_value(json_t *point, const char *variant, Type type, const Target *target,
                      uint64_t got) {
    Verdict verdict =
        judge_result(type, &(Criteria){.limits = LIMITS_NONE}, target, got, (Circumstances){0});
    double ulps = verdict.errors[METRIC_ULP];
    uint32_t kind = verdict.marks & KIND_BITS;
    put(member_at(point, "values"), variant, number_value(type, got));
    put(member_at(point, "ulp"), variant, ulps >= 0 ? figure_value(ulps) : NULL);
    put(member_at(point, "findings"), variant,
        text_value(kind ? kind_name(kind_of_mark(type, (Mark)__builtin_ctz(kind))) : NULL));
}

// A row at which the build does not return gets a null, and the reason under "faults".
static bool add_values(json_t *points, const Runner *runner, const Batch *inputs,
                       const Target *targets, GError **error) {
    enum { MOST_FAULTS = 16 }; // a hang takes the whole timeout
    const Subject *subject = runner->build->subject;
    const char *variant = runner->build->variant->name;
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
            add_value(json_array_get(points, first), variant, type, &targets[first],
                      column_get(type, results, row));
        if (!fault.kind)
            break;
        json_t *point = json_array_get(points, first++);
        put(member_at(point, "values"), variant, NULL);
        put(member_at(point, "faults") ? member_at(point, "faults") : put_object(point, "faults"),
            variant, text_value(fault.detail));
    }
    return true;
}

json_t *eval_run(const Request *request, Backend *backend, const Batch *inputs, GError **error) {
    const Subject *subject = request->subjects->pdata[0];
    const Signature *signature = &subject->signature;
    g_autoptr(Plan) plan = plan_new(request, backend, true, error);
    g_autofree Target *targets = g_new(Target, inputs->count);
    Oracle oracle = plan ? plan_oracle(plan, plan->runners) : (Oracle){0};
    if (!plan || !oracle_targets(&oracle, signature, inputs, targets, error))
        return NULL;

    g_autoptr(json_t) document = plan_document(plan, "eval");
    put_subject(document, subject);
    put(document, "compiler", json_string(compiler_name(plan->compilers[0])));
    put(document, "reference", text_value(oracle_name(&oracle, subject)));
    json_t *caveats = put_object(document, "caveats");
    json_t *points = put_array(document, "points");
    for (size_t row = 0; row < inputs->count; row++) {
        Input input = batch_get(signature, inputs, row);
        json_array_append_new(points, point_new(signature, &input, &targets[row]));
    }
    for (size_t b = 0; b < plan->builds_per_subject; b++) {
        const Runner *runner = &plan->runners[b];
        const char *variant = runner->build->variant->name;
        if (!add_values(points, runner, inputs, targets, error))
            return NULL;
        if (runner->caveat)
            put(caveats, variant, text_value(runner->caveat));
    }
    return g_steal_pointer(&document);
}
