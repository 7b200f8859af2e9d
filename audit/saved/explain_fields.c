// The JSON of `explain`.
#include "result/explanation.h"
#include "saved/saved.h"

// clang-format off
#define WITNESS FIELD_AS("at", witness.at, REQUIRED | AUDITED), \
    FIELD_AS("got", witness.got, PRESENT | AUDITED), FIELD_AS("want", witness.want, PRESENT | AUDITED)
DESCRIBE(BuildFailure, FIELD(kind, REQUIRED), FIELD(limit, PRESENT), FIELD(count, PRESENT),
         FIELD(where, PRESENT), WITNESS, FIELD(detail, 0), FIELD(also, OMITTED))
DESCRIBE_VIEW(RemedyBreach, BuildFailure, FIELD(kind, OMITTED), WITNESS, FIELD(detail, OMITTED))
DESCRIBE(PartEffect, FIELD(name, REQUIRED), FIELD(changes_code, REQUIRED),
         NAMED(on_alone, TrialOutcome, trial_names, REQUIRED),
         NAMED(off_alone, TrialOutcome, trial_names, REQUIRED))

#define CHANGE FIELD(description, REQUIRED), FIELD(passes, REQUIRED), FIELD(expr, PRESENT), \
    FIELD(patch, OMITTED), FIELD(flags, REQUIRED), FIELD(include, PRESENT), FIELD(command, REQUIRED)
DESCRIBE(KindCount, FIELD(kind, REQUIRED), FIELD(count, REQUIRED))
DESCRIBE(Remedy, CHANGE, BY_METRIC(max, PRESENT), FIELD(yardstick_nan, 0),
         NESTED(findings, KindCount, REQUIRED | MAPPED), FIELD(speedup, PRESENT),
         FIELD(throughput, PRESENT))
DESCRIBE_VIEW(RejectedRemedy, Remedy, CHANGE, VIEWED(breach, RemedyBreach, PRESENT | POINTED))
DESCRIBE(Diagnosis, NESTED(parts, PartEffect, REQUIRED), FIELD(relation, PRESENT),
         FIELD(dropping_the_flag_helps, PRESENT), FIELD(speed_source, REQUIRED),
         FIELD(speedup, PRESENT), VIEWED(rejected, RejectedRemedy, REQUIRED | LISTED | POINTED))

DESCRIBE_VIEW(AccusedResult, Result, FIELD(subject, REQUIRED), CUSTOM(type, type_codec, REQUIRED),
              NESTED(arguments, Argument, REQUIRED | FILLED), FIELD(compiler, REQUIRED),
              FIELD(reference, PRESENT), FIELD(inputs, REQUIRED), FIELD(domain_size, REQUIRED),
              FIELD(exhaustive, REQUIRED), NESTED(sample, InputSample, PRESENT),
              FIELD(inputs_file, 0), FIELD(caveat, 0), FIELD(variant, REQUIRED), FIELD(flags, REQUIRED),
              FIELD(truth, OMITTED), FIELD(earlier, OMITTED))
DESCRIBE(Explanation, NESTED(environment, Environment, REQUIRED), FIELD(causes, REQUIRED),
         NESTED(remedies, Remedy, REQUIRED), FIELD(has_limits, REQUIRED),
         NESTED(fault, BuildFailure, PRESENT), FIELD(max_ulp, PRESENT), FIELD(precise_max_ulp, PRESENT),
         NESTED(diagnosis, Diagnosis, INLINED), VIEWED(accused, AccusedResult, INLINED),
         FIELD(builds_tried, REQUIRED), FIELD(builds_audited, REQUIRED))
DESCRIBE_VIEW(ExplainDocument, Document, NESTED(explanation, Explanation, INLINED | REQUIRED))
