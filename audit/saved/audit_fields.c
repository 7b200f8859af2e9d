// The JSON of an audit. What a verdict, a comparison or a page depends on is required, unless the
// first release did not write it.
#include "core/integer_judge.h"
#include "saved/saved.h"

// clang-format off
DESCRIBE(Environment, FIELD(backend, REQUIRED), FIELD(device, 0), FIELD(arch, REQUIRED),
         FIELD(target, OMITTED), FIELD(cuda, PRESENT), FIELD(driver_cuda, 0), FIELD(mathaudit, REQUIRED),
         FIELD(notes, REQUIRED), ABSENT_KEYS)
DESCRIBE(Argument, FIELD(name, REQUIRED), CUSTOM(type, type_codec, REQUIRED), FIELD(range, OMITTED),
         FIELD_AS("default", is_default, OMITTED))

DESCRIBE(WitnessText, FIELD(at, REQUIRED | AUDITED), FIELD(channel, OMITTED),
         FIELD(got, REQUIRED | AUDITED), FIELD(want, REQUIRED | AUDITED), FIELD(replay, REQUIRED))
DESCRIBE(Maximum, FIELD(error, REQUIRED), FIELD(lower_bound, OMITTED),
         NESTED(witness, WitnessText, INLINED), FIELD(comparable, OMITTED))
DESCRIBE(ArgumentRange, FIELD(name, REQUIRED), FIELD(ends, REQUIRED | AUDITED | PAIRED))
DESCRIBE(InputRegion, NESTED(ranges, ArgumentRange, MAPPED | INLINED))

#define MARKED_INPUTS FIELD(count, REQUIRED), FIELD(where, REQUIRED), \
                      NESTED(regions, InputRegion, REQUIRED), NESTED(witness, WitnessText, INLINED)
DESCRIBE(Breach, MARKED_INPUTS, NESTED(holds, ArgumentRange, MAPPED | OMITTED))
DESCRIBE(Finding, NAMED(kind, Mark, kind_names, REQUIRED), MARKED_INPUTS,
         FIELD(witness_may_be_shared, OMITTED),
         NAMED(cause, FindingCause, finding_cause_names, PRESENT))

DESCRIBE(DocumentedBound, FIELD(source, REQUIRED), FIELD(bound, REQUIRED), FIELD(has_gaps, OMITTED),
         FIELD(subnormals_exempt, REQUIRED), FIELD(applies, REQUIRED), FIELD(kept, PRESENT),
         NESTED(broken, Breach, PRESENT))
DESCRIBE(MagnitudeBand, FIELD(from, REQUIRED | AUDITED), FIELD(below, REQUIRED | AUDITED),
         FIELD(inputs, REQUIRED), FIELD(findings, REQUIRED), FIELD(max_ulp, PRESENT),
         FIELD(max_abs, PRESENT), FIELD_AS("negative", is_negative, OMITTED))
DESCRIBE(MapAxis, FIELD(name, REQUIRED), FIELD(edges, REQUIRED | FILLED | AUDITED))
DESCRIBE(ErrorMap, FIELD(samples, REQUIRED), FIELD(seed, REQUIRED), NESTED(columns, MapAxis, REQUIRED),
         NESTED(rows, MapAxis, REQUIRED), FIELD(kinds, REQUIRED), FIELD(ulp, REQUIRED),
         FIELD(findings, REQUIRED))

DESCRIBE(Speedup, FIELD(ratio, PRESENT), FIELD(within_noise, REQUIRED))
DESCRIBE(Speedups, NESTED(compute, Speedup, REQUIRED), NESTED(memory, Speedup, REQUIRED))
DESCRIBE_VIEW(Spreads, Throughput, FIELD_AS("compute", compute.spread, 0),
              FIELD_AS("memory", memory.spread, 0))
DESCRIBE(Throughput, FIELD_AS("compute", compute.per_second, 0), GROUPED("spread", Spreads, 0),
         FIELD_AS("memory", memory.per_second, 0), FIELD(source, REQUIRED), FIELD(device, 0),
         FIELD(size, OMITTED), NESTED(speedup, Speedups, OMITTED))

DESCRIBE(GateLimits, BY_METRIC(max, PRESENT), FIELD(allow, REQUIRED), FIELD(deny, REQUIRED),
         FIELD(within_documented, REQUIRED), FIELD_AS("assert", assertion, PRESENT),
         FIELD(min_speedup, PRESENT))
DESCRIBE(ExcusedCounts, BY_METRIC(inputs, OMITTED))
DESCRIBE(ReadingCounts, FIELD(broken, PRESENT), FIELD(refuted, PRESENT))
DESCRIBE(GateResult, NESTED(limits, GateLimits, REQUIRED), FIELD(is_named, OMITTED),
         FIELD(binds, REQUIRED), FIELD(has_bound, OMITTED), FIELD(exempt, REQUIRED),
         NESTED(broken, Breach, PRESENT), NESTED(refuted, Breach, 0), FIELD(undecided, 0),
         FIELD(unjudged, 0), NESTED(excused, ExcusedCounts, 0),
         NESTED(readings, ReadingCounts, NULLABLE), FIELD(too_slow, PRESENT),
         NAMED(verdict, GateVerdict, verdict_names, REQUIRED), FIELD(reason, PRESENT),
         FIELD(precise_fails_too, 0), ABSENT_KEYS)

DESCRIBE(SavedTally, FIELD(layout, REQUIRED), FIELD(totals, REQUIRED), FIELD(binades, REQUIRED),
         FIELD(checksum, REQUIRED))
DESCRIBE(ShardAxis, FIELD(range, REQUIRED))
DESCRIBE(Shard, FIELD(index, REQUIRED), FIELD(count, REQUIRED), FIELD(total_inputs, REQUIRED),
         FIELD(exhaustive, REQUIRED), FIELD(code, PRESENT), NESTED(axes, ShardAxis, REQUIRED),
         NESTED(tally, SavedTally, REQUIRED), NESTED(assertion, SavedTally, PRESENT))

DESCRIBE(OutsideFault, FIELD(kind, REQUIRED), FIELD(variant, REQUIRED), FIELD(at, REQUIRED | AUDITED),
         FIELD(detail, REQUIRED))
DESCRIBE(OutsideFaults, FIELD(count, REQUIRED), FIELD(untried, REQUIRED),
         NESTED(first, OutsideFault, REQUIRED | FILLED))
DESCRIBE(CodePlace, FIELD(file, REQUIRED), FIELD(line, REQUIRED))
DESCRIBE(InputSample, FIELD(seed, OMITTED), FIELD(may_repeat, OMITTED), FIELD(checksum, OMITTED))
DESCRIBE(SearchShare, FIELD(inputs, REQUIRED))

DESCRIBE(OrdinaryRange, FIELD(name, REQUIRED), FIELD(from, REQUIRED), FIELD(below, PRESENT))
DESCRIBE_VIEW(OrdinaryFinding, Finding, NAMED(kind, Mark, kind_names, REQUIRED), FIELD(where, REQUIRED),
              NESTED(witness, WitnessText, INLINED), FIELD(witness_may_be_shared, OMITTED))
DESCRIBE(Ordinary, NESTED(ranges, OrdinaryRange, REQUIRED), FIELD(sampled, OMITTED),
         NESTED_AS("max_ulp", max[METRIC_ULP], Maximum, PRESENT),
         NESTED_AS("max_abs", max[METRIC_ABS], Maximum, PRESENT),
         NESTED_AS("max_rel", max[METRIC_REL], Maximum, PRESENT),
         VIEWED(findings, OrdinaryFinding, LISTED | POINTED | REQUIRED))
DESCRIBE(Substitute, FIELD(name, REQUIRED), FIELD(speedup, REQUIRED), FIELD(findings, REQUIRED))

DESCRIBE(Standing, FIELD(best_ulp, REQUIRED), FIELD(best_abs, REQUIRED), FIELD(fewest_wrong, REQUIRED),
         FIELD(fastest, REQUIRED))

DESCRIBE(Result, FIELD(subject, REQUIRED), CUSTOM(type, type_codec, REQUIRED),
         NESTED(arguments, Argument, REQUIRED | FILLED), FIELD(builds, OMITTED), FIELD(label, OMITTED),
         NESTED(place, CodePlace, 0), FIELD(variant, REQUIRED), FIELD(flags, OMITTED),
         FIELD(compiler, REQUIRED), FIELD(reference, PRESENT), FIELD(replay, REQUIRED),
         FIELD(caveat, 0), FIELD(lead, OMITTED), FIELD(inputs, REQUIRED), NESTED(search, SearchShare, 0),
         FIELD(domain_size, REQUIRED), FIELD(exhaustive, REQUIRED), NESTED(sample, InputSample, PRESENT),
         FIELD(inputs_file, OMITTED), FIELD(channels, OMITTED), NESTED(documented, DocumentedBound, 0),
         NESTED(gate, GateResult, PRESENT), FIELD(digest, REQUIRED), FIELD(unsettled, PRESENT),
         NESTED(unsettled_inputs, Breach, 0), NESTED_AS("max_ulp", max[METRIC_ULP], Maximum, PRESENT),
         NESTED_AS("max_abs", max[METRIC_ABS], Maximum, PRESENT),
         NESTED_AS("max_rel", max[METRIC_REL], Maximum, PRESENT),
         NESTED(findings, Finding, PRESENT | NULLABLE),
         NESTED(magnitudes, MagnitudeBand, NULLABLE | LENIENT), FIELD(histogram, NULLABLE | LENIENT),
         NESTED(signed_magnitudes, MagnitudeBand, OMITTED | LENIENT),
         NESTED(ordinary, Ordinary, OMITTED), NESTED(substitute, Substitute, OMITTED),
         FIELD(yardstick_nan, 0), NESTED(outside, Finding, PRESENT | NULLABLE),
         NESTED(outside_faults, OutsideFaults, OMITTED), FIELD(sweep_seconds, OMITTED),
         NESTED(throughput, Throughput, PRESENT), NESTED(shard, Shard, OMITTED),
         NESTED(map, ErrorMap, OMITTED | LENIENT), FIELD(compilers_agree, 0), FIELD(truth, OMITTED),
         FIELD(earlier, OMITTED), NESTED(rival, Standing, OMITTED), ABSENT_KEYS)

DESCRIBE(Audit, NESTED(environment, Environment, REQUIRED), NESTED(results, Result, REQUIRED | FILLED))
DESCRIBE_VIEW(AuditDocument, Document, NESTED(audit, Audit, INLINED | REQUIRED),
              NAMED(verdict, GateVerdict, verdict_names, PRESENT))
