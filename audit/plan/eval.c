#include "plan/eval.h"

#include "core/integer_judge.h"
#include "core/number.h"
#include "plan/oracle.h"
#include "sweep/confirm.h"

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
    g_autofree uint64_t *results = g_new(uint64_t, inputs->count);
    for (size_t b = 0; b < plan->builds_per_subject; b++) {
        const Runner *runner = &plan->runners[b];
        const char *variant = runner->build->variant->name;
        if (!runner_evaluate(runner, inputs, results, error))
            return NULL;
        if (runner->caveat)
            put(caveats, variant, text_value(runner->caveat));
        for (size_t row = 0; row < inputs->count; row++)
            add_value(json_array_get(points, row), variant, signature->result, &targets[row],
                      column_get(signature->result, results, row));
    }
    return g_steal_pointer(&document);
}
