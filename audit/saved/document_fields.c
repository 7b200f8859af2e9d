// The JSON of eval, check, diff, list and doctor.
#include "saved/saved.h"

#include <jansson.h>

static json_t *write_changed(const void *member) {
    const ChangedValue *value = member;
    return value->count.is_known ? json_integer((json_int_t)value->count.value)
           : value->is_figure    ? json_real(figure_as_saved(value->figure))
                                 : json_string(value->text);
}

static bool read_changed(const json_t *value, void *member, const char *place, GError **error) {
    *(ChangedValue *)member =
        (ChangedValue){{json_is_integer(value), (uint64_t)json_integer_value(value)},
                       json_is_real(value),
                       json_real_value(value),
                       text_keep(json_string_value(value))};
    return json_is_number(value) || json_is_string(value) ||
           fail_input(error, "%s is neither a number nor text", place);
}

static const FieldCodec changed_codec = {write_changed, read_changed};

// clang-format off
#define VERDICT NAMED(verdict, GateVerdict, verdict_names, REQUIRED)

DESCRIBE(NamedText, FIELD(name, REQUIRED), FIELD(text, 0))
DESCRIBE(NamedFigure, FIELD(name, REQUIRED), FIELD(figure, 0))
DESCRIBE(EvalPoint, FIELD(at, REQUIRED | AUDITED), FIELD(want, PRESENT | AUDITED),
         NESTED(values, NamedText, REQUIRED | MAPPED), NESTED(ulp, NamedFigure, REQUIRED | MAPPED),
         NESTED(findings, NamedText, REQUIRED | MAPPED), NESTED(faults, NamedText, OMITTED | MAPPED),
         NESTED(wants, NamedText, OMITTED | MAPPED))
DESCRIBE(Eval, NESTED(environment, Environment, REQUIRED), FIELD(subject, REQUIRED),
         CUSTOM(type, type_codec, REQUIRED), NESTED(arguments, Argument, REQUIRED | FILLED),
         FIELD(compiler, REQUIRED), FIELD(reference, PRESENT), NESTED(caveats, NamedText, MAPPED),
         NESTED(points, EvalPoint, REQUIRED), FIELD(truth, OMITTED), FIELD(earlier, OMITTED))
DESCRIBE_VIEW(EvalDocument, Document, NESTED(eval, Eval, INLINED | REQUIRED))

DESCRIBE_VIEW(ChangeWitness, Finding, FIELD(where, 0), FIELD_AS("at", witness.at, REQUIRED | AUDITED),
              FIELD_AS("got", witness.got, REQUIRED | AUDITED),
              FIELD_AS("want", witness.want, REQUIRED | AUDITED),
              FIELD_AS("replay", witness.replay, REQUIRED))
DESCRIBE(Change, NAMED(change, ChangeKind, change_names, REQUIRED), FIELD(key, REQUIRED),
         CUSTOM(old, changed_codec, PRESENT), CUSTOM(new, changed_codec, PRESENT),
         FIELD(regression, REQUIRED), VIEWED(witness, ChangeWitness, POINTED))
DESCRIBE(ResultComparison, FIELD(gate, 0), FIELD(subject, PRESENT), FIELD(label, 0), FIELD(type, 0),
         NESTED(arguments, Argument, NULLABLE), FIELD(variant, PRESENT), FIELD(compiler, PRESENT),
         NAMED(state, ComparedState, compared_names, REQUIRED), FIELD(reason, PRESENT),
         NESTED(changes, Change, REQUIRED), FIELD(caveat, 0), ABSENT_KEYS)
DESCRIBE(Diff, NESTED(old, Environment, 0), NESTED(new, Environment, 0),
         NESTED(comparisons, ResultComparison, REQUIRED))
DESCRIBE_VIEW(DiffDocument, Document, NESTED(diff, Diff, INLINED | REQUIRED), VERDICT)

DESCRIBE(LimitLine, FIELD(key, REQUIRED), FIELD(value, PRESENT), FIELD(line, REQUIRED),
         FIELD(inherited, REQUIRED))
DESCRIBE(CheckedGate, FIELD(name, REQUIRED), FIELD(line, REQUIRED), FIELD(expect_failure, REQUIRED),
         NESTED(limits, LimitLine, OMITTED), FIELD(seconds, 0), CUSTOM(result, document_codec, PRESENT),
         VERDICT, FIELD(reason, PRESENT), NESTED(comparisons, ResultComparison, OMITTED))
DESCRIBE(CheckShard, FIELD(index, REQUIRED), FIELD(count, REQUIRED))
DESCRIBE(CheckRun, FIELD(file, REQUIRED), FIELD(baseline, 0), NESTED(shard, CheckShard, OMITTED),
         NESTED(gates, CheckedGate, REQUIRED | FILLED), FIELD(dropped, OMITTED))
DESCRIBE_VIEW(CheckDocument, Document, NESTED(check, CheckRun, INLINED | REQUIRED), VERDICT)

DESCRIBE(ListedFunction, FIELD(name, REQUIRED), FIELD(type, REQUIRED), FIELD(arity, REQUIRED),
         FIELD(expression, REQUIRED), FIELD(documented, PRESENT), FIELD(documented_fast, PRESENT))
DESCRIBE_VIEW(ListDocument, Document, NESTED(functions, ListedFunction, REQUIRED))
DESCRIBE(MachineCheck, FIELD(name, REQUIRED), FIELD(state, REQUIRED), FIELD(detail, REQUIRED))
DESCRIBE_VIEW(DoctorDocument, Document, NESTED(checks, MachineCheck, REQUIRED))
