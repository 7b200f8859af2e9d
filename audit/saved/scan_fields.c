// The JSON of scan and rules.
#include "result/scan.h"
#include "saved/saved.h"

// clang-format off
#define SEVERITY(member) NAMED(member, Severity, severity_names, REQUIRED)
#define IDENTITY FIELD(fingerprint, REQUIRED), NAMED(accepted_by, Acceptance, acceptance_names, OMITTED)
#define PLACE_AND_RULE NESTED(place, CodePlace, INLINED), FIELD(rule, REQUIRED), SEVERITY(severity)

DESCRIBE(ScanSite, PLACE_AND_RULE, FIELD(message, REQUIRED), FIELD(source, PRESENT),
         FIELD(in_effect, REQUIRED), NESTED(inlined_at, CodePlace, PRESENT), FIELD(remedy, REQUIRED),
         FIELD(command, REQUIRED), IDENTITY, FIELD(arch, 0), FIELD(function_command, 0),
         FIELD(kernels, OMITTED), NAMED(on_run, SiteOnRun, on_run_names, OMITTED))
DESCRIBE_VIEW(UnseenFunction, ScanSite, PLACE_AND_RULE, FIELD(function, REQUIRED), IDENTITY,
              FIELD(blocks_gate, REQUIRED))
DESCRIBE(FloatMode, FIELD(intrinsics, REQUIRED), FIELD(ftz, REQUIRED), FIELD(approx_div, REQUIRED),
         FIELD(approx_sqrt, REQUIRED), FIELD(fma, REQUIRED))
DESCRIBE(UnitOutcome, FIELD(file, REQUIRED), NAMED(status, UnitStatus, unit_status_names, REQUIRED),
         FIELD(error, PRESENT), FIELD(arch, PRESENT), FIELD(same_archs, OMITTED),
         FIELD(other_archs, OMITTED), FIELD(flags, OMITTED), NESTED(in_effect, FloatMode, OMITTED),
         FIELD(overrides, OMITTED))
DESCRIBE(FlushedFile, FIELD(file, REQUIRED), FIELD(lines, REQUIRED))
DESCRIBE(ScanGate, SEVERITY(fail_on), FIELD(sites, REQUIRED))
DESCRIBE_VIEW(ScanEnvironment, Scan, FIELD(cuda, 0))
DESCRIBE(ScanRun, FIELD(file, REQUIRED), FIELD(subject, REQUIRED), FIELD(verdict, REQUIRED), FIELD(caveats, 0))
DESCRIBE(Scan, GROUPED("environment", ScanEnvironment, 0), FIELD(root, REQUIRED),
         NESTED(sites, ScanSite, REQUIRED), NESTED(accepted, ScanSite, REQUIRED),
         NESTED(gate, ScanGate, PRESENT), VIEWED(unseen, UnseenFunction, LISTED | POINTED),
         NESTED(flush_to_zero, FlushedFile, REQUIRED), FIELD(failed, 0),
         NESTED(units, UnitOutcome, REQUIRED), NESTED(run, ScanRun, OMITTED), FIELD(run_command, OMITTED))
DESCRIBE_VIEW(ScanDocument, Document, NESTED(scan, Scan, INLINED | REQUIRED))

// A baseline may have been cut down to what tells its sites apart.
DESCRIBE_VIEW(KnownSite, ScanSite, FIELD_AS("file", place.file, REQUIRED), SEVERITY(severity), IDENTITY)
DESCRIBE_VIEW(ScanBaseline, Scan, FIELD(root, 0), VIEWED(sites, KnownSite, LISTED | POINTED | REQUIRED),
              VIEWED(accepted, KnownSite, LISTED | POINTED), VIEWED(unseen, KnownSite, LISTED | POINTED))

DESCRIBE(RuleSummary, FIELD(name, REQUIRED), SEVERITY(severity), FIELD(summary, REQUIRED))
DESCRIBE(RuleList, NESTED(rules, RuleSummary, REQUIRED), FIELD(pages, OMITTED))
DESCRIBE_VIEW(RulesDocument, Document, NESTED(rules, RuleList, INLINED | REQUIRED))
