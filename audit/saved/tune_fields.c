// The JSON keys of the result of `mathaudit tune`.
#include "result/tune.h"
#include "saved/saved.h"

static const char *const ADVICE[] = {"", "leave_off", "flag", "mix", NULL};

DESCRIBE(LineRemark, FIELD(file, REQUIRED), FIELD(line, REQUIRED), FIELD(operation, REQUIRED),
         FIELD(text, REQUIRED))

DESCRIBE(RangeTrap, FIELD(kind, REQUIRED), FIELD(at, AUDITED | FILLED),
         FIELD(got, AUDITED | REQUIRED), FIELD(want, AUDITED | REQUIRED))

DECLARE_SCHEMA(ArgumentRange);

DESCRIBE(FastLine, FIELD(file, REQUIRED), FIELD(line, REQUIRED), FIELD(operation, REQUIRED),
         NESTED(met, ArgumentRange, MAPPED | FILLED), FIELD(inputs, REQUIRED),
         FIELD(exhaustive, REQUIRED), FIELD(max_ulp, 0), FIELD(max_abs, 0),
         NESTED(inside, RangeTrap, 0), NESTED(trap, RangeTrap, 0), FIELD(command, REQUIRED))

DESCRIBE(TuneResult, NESTED(environment, Environment, REQUIRED), FIELD(subject, REQUIRED),
         NAMED(advice, TuneAdvice, ADVICE, PRESENT), FIELD(passes, REQUIRED), FIELD(reason, 0),
         FIELD(interrupted, REQUIRED), FIELD(applied, REQUIRED), FIELD(patch, REQUIRED),
         NESTED(flags, NamedText, MAPPED | REQUIRED), FIELD(speedup, PRESENT),
         FIELD(speedup_source, PRESENT), FIELD(full_speedup, PRESENT),
         FIELD(speedup_spread, OMITTED), FIELD(full_speedup_spread, OMITTED),
         FIELD(flag_passes, REQUIRED), FIELD(trial_builds, REQUIRED),
         NESTED(changes, LineRemark, 0), NESTED(left_alone, LineRemark, 0),
         NESTED(ranges, FastLine, 0), FIELD(cmake, 0), FIELD(gate, 0), FIELD(gate_commands, 0),
         FIELD(notes, 0), FIELD(caveats, 0))

DESCRIBE_VIEW(TuneDocument, Document, NESTED(tune, TuneResult, INLINED | REQUIRED),
              NAMED(verdict, GateVerdict, verdict_names, 0))
