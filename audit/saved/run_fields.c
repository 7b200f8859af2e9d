// The JSON keys of the result of `mathaudit run`.
#include "result/run.h"
#include "saved/saved.h"

static const char *const VERDICTS[] = {"same",    "close",  "noisy", "unknown",
                                       "differs", "breaks", "",      NULL};
static const char *const FAIL_ON[] = {"", "differs", "breaks", NULL};

DESCRIBE(RunSite, FIELD(file, REQUIRED), FIELD(line, REQUIRED),
         NAMED(cause, SiteCause, SITE_CAUSE_NAMES, REQUIRED), FIELD(operation, 0),
         FIELD(source, OMITTED), FIELD(at, AUDITED | OMITTED), FIELD(got, AUDITED | OMITTED),
         FIELD(want, AUDITED | OMITTED), FIELD(command, OMITTED))

DESCRIBE(RunComparison, NAMED(verdict, RunVerdict, VERDICTS, PRESENT), FIELD(reason, 0),
         FIELD(difference, 0), FIELD(noise, 0), FIELD(new_nan, 0), FIELD(new_inf, 0),
         FIELD(integers_changed, 0), FIELD(specials_lost, OMITTED), FIELD(over_limit, OMITTED),
         FIELD(speedup, 0), FIELD(speedup_source, 0), FIELD(speedup_spread, OMITTED),
         FIELD(within_noise, OMITTED), NESTED(blame, RunSite, 0))

DESCRIBE(ProgramRow, FIELD(variant, REQUIRED), FIELD(exit, PRESENT), FIELD(stdout_sha256, PRESENT),
         FIELD(copies_sha256, PRESENT), FIELD(kernel_seconds, 0),
         NESTED(comparison, RunComparison, INLINED), FIELD(speedup_at_this_size, OMITTED),
         FIELD(no_fma_difference, OMITTED), FIELD(is_ill_conditioned, OMITTED),
         NESTED(reached, RunSite, OMITTED), NESTED(unreached, RunSite, OMITTED))

DESCRIBE(KernelRow, FIELD(name, REQUIRED), FIELD(variant, REQUIRED), FIELD(launches, REQUIRED),
         FIELD(compared, REQUIRED), FIELD(first_launch, OMITTED), FIELD(share, 0),
         NESTED(comparison, RunComparison, INLINED))

DESCRIBE(RunLimits, NAMED(fail_on, FailOn, FAIL_ON, OMITTED), NESTED(tolerance, Tolerance, INLINED),
         FIELD(min_speedup, OMITTED), FIELD(gated, OMITTED))

DESCRIBE(RunSource, FIELD(file, REQUIRED), FIELD(sha256, REQUIRED))

DESCRIBE(RunResult, NESTED(environment, Environment, REQUIRED), FIELD(subject, REQUIRED),
         NAMED(verdict, RunVerdict, VERDICTS, PRESENT), FIELD(reason, 0),
         NESTED(limits, RunLimits, REQUIRED), FIELD(failures, REQUIRED),
         NESTED(programs, ProgramRow, FILLED), NESTED(kernels, KernelRow, REQUIRED),
         FIELD(caveats, 0), FIELD(root, OMITTED), NESTED(sources, RunSource, OMITTED))

// "verdict" is the program's, so that of the limits has another key.
DESCRIBE_VIEW(RunGate, Document, NAMED(verdict, GateVerdict, verdict_names, 0))
DESCRIBE_VIEW(RunDocument, Document, NESTED(run, RunResult, INLINED | REQUIRED),
              GROUPED("gate", RunGate, REQUIRED))
