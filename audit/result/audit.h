// The result of an audit: for each build of each subject, its errors, findings, speed and verdict.
// Members are named as the keys in docs/json.md, and last as core/record.h says. What was not
// measured is NULL, NaN or unknown. Audited values are texts, such as "0x1p-2" and "nan".
#pragma once

#include "core/batch.h"
#include "core/criteria.h"
#include "core/record.h"

typedef enum {
    VERDICT_NONE,
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_ERROR,
    VERDICT_UNMEASURED,
    VERDICT_PARTIAL,   // a shard that has not failed
    VERDICT_UNCHECKED, // no limit applies to the build
} GateVerdict;

// Whose doing a finding is.
typedef enum {
    BLAME_UNKNOWN, // no precise build was audited
    BLAME_FLAG,    // the precise build has no finding of the kind
    BLAME_PRECISE, // it has the same one
    BLAME_BOTH,    // it has another
    BLAME_DIFFERS, // the yardstick is a build, which may be the one that is wrong
} FindingCause;

// "pass" and "flag". The first of each is "".
extern const char *const verdict_names[], *const finding_cause_names[];

typedef struct {
    const char *backend, *device, *arch, *target, *cuda, *driver_cuda, *mathaudit;
    const char **notes;
    const char *const *absent; // see ABSENT_KEYS in core/fields.h
} Environment;

typedef struct {
    const char *name;
    Type type;
    const char *range;
    Answer is_default;
} Argument;

typedef struct {
    const char **at;       // a value for each argument
    OptionalCount channel; // of a texture
    const char *got, *want, *replay;
} WitnessText;

typedef struct {
    double error;
    Answer lower_bound;
    Answer comparable; // ANSWER_NO or unknown: see maximum_is_flattering()
    WitnessText witness;
} Maximum;

typedef struct {
    const char *name;  // of an argument
    const char **ends; // always two
} ArgumentRange;

typedef struct {
    ArgumentRange **ranges;
} InputRegion;

// The inputs that show one kind of fault. A breach, which is the inputs over a limit or the like,
// has no kind or cause.
typedef struct {
    Mark kind; // or KIND_INTEGER_CHANGE
    uint64_t count;
    const char *where;
    InputRegion **regions;
    WitnessText witness;
    bool witness_may_be_shared;
    FindingCause cause;
    ArgumentRange **holds; // where a broken limit still holds
} Finding;
typedef Finding Breach;

typedef struct {
    const char *source, *bound;
    Answer has_gaps;
    bool subnormals_exempt, applies;
    Answer kept;
    Breach *broken;
} DocumentedBound;

typedef struct {
    const char *from, *below;
    uint64_t inputs, findings;
    double max_ulp, max_abs;
    bool is_negative; // of a band that holds one sign
} MagnitudeBand;

typedef struct {
    const char *name;
    const char **edges;
} MapAxis;

// A coarse sample over two arguments: `ulp` and `findings` have a text a row, a character a cell.
typedef struct {
    uint64_t samples;
    const char *seed;
    MapAxis columns, rows;
    const char **kinds, **ulp, **findings;
} ErrorMap;

typedef struct {
    double per_second; // the median
    double spread;     // half the distance from the 10th to the 90th percentile, over the median
} Rate;

typedef struct {
    double ratio;
    bool within_noise;
} Speedup;

typedef struct {
    Speedup compute, memory;
} Speedups;

typedef struct {
    Rate compute;       // arguments and results stay in registers
    Rate memory;        // the first argument streams in from device memory, and the result out
    const char *source; // "measured", "recorded" or "estimated"
    const char *device;
    const char *size;  // of the texture that was recorded
    Speedups *speedup; // over the precise build
} Throughput;

typedef struct {
    double max[METRIC_COUNT];
    const char **allow, **deny;
    bool within_documented;
    const char *assertion;
    double min_speedup;
} GateLimits;

typedef struct {
    OptionalCount inputs[METRIC_COUNT];
} ExcusedCounts;

// How many inputs fail if ptxas compiles the build another way.
typedef struct {
    OptionalCount broken, refuted;
} ReadingCounts;

typedef struct {
    GateLimits limits;
    Answer is_named;
    bool binds;
    Answer has_bound;
    uint64_t exempt;
    Breach *broken, *refuted;
    OptionalCount undecided, unjudged;
    ExcusedCounts *excused;
    ReadingCounts **readings;
    Answer too_slow;
    GateVerdict verdict;
    const char *reason;
    Answer precise_fails_too;
    const char *const *absent;
} GateResult;

// A Tally as lines of hexadecimal words: see shard/shard.c.
typedef struct {
    uint64_t layout;
    const char *totals;
    const char **binades;
    const char *checksum;
} SavedTally;

typedef struct {
    const char *range;
} ShardAxis;

typedef struct {
    uint64_t index, count, total_inputs;
    bool exhaustive;
    const char *code;
    ShardAxis **axes;
    SavedTally *tally, *assertion;
} Shard;

// Inputs outside the ranges at which the user's code does not return.
typedef struct {
    const char *kind, *variant;
    const char **at;
    const char *detail;
} OutsideFault;

typedef struct {
    uint64_t count, untried;
    OutsideFault **first;
} OutsideFaults;

typedef struct {
    const char *file;
    int line;
} CodePlace;

typedef struct {
    const char *seed;
    Answer may_repeat;
    const char *checksum; // of a file of inputs, which has no seed
} InputSample;

typedef struct {
    uint64_t inputs;
} SearchShare;

// An argument is ordinary where it is zero, or from <= |value| < below. `below` may be NaN.
typedef struct {
    const char *name;
    double from, below;
} OrdinaryRange;

// What a sweep saw at the inputs whose arguments are all ordinary.
typedef struct {
    OrdinaryRange **ranges;
    uint64_t sampled; // how many were judged again, where several arguments vary
    Maximum *max[METRIC_COUNT];
    Finding **findings; // only their kinds, witnesses and `where` count
} Ordinary;

// A function of mathaudit/safe.cuh that can stand in for the subject, as results/ records it.
typedef struct {
    const char *name;
    double speedup;        // in a fast unit, over the subject's precise build
    const char **findings; // the kinds that it has at any input
} Substitute;

// Where a result stands among several implementations that took the same inputs. Equals all win.
typedef struct {
    bool best_ulp, best_abs, fewest_wrong, fastest;
} Standing;

// One build of one subject.
typedef struct {
    const char *subject;
    Type type;
    Argument **arguments; // at most MAX_ARGUMENTS
    const char **builds;  // of the user's project
    const char *label;
    CodePlace *place;
    const char *variant, *flags, *compiler;
    const char *reference; // "exact", "user", a variant's name, or NULL if nothing was judged
    const char *truth;     // the expression that is "exact", if that is not the subject itself
    const char *earlier; // the source of the build that `reference` names, if that is an older one
    const char *replay, *caveat;

    const char *lead;
    uint64_t inputs;
    SearchShare *search;
    const char *domain_size;
    bool exhaustive;
    InputSample *sample;
    const char *inputs_file;
    int channels; // of a texture

    const char *digest;
    OptionalCount unsettled, yardstick_nan;
    Breach *unsettled_inputs;
    Maximum *max[METRIC_COUNT];
    Finding **findings, **outside; // worst kind first
    OutsideFaults *outside_faults;
    Ordinary *ordinary; // NULL if every input counts as ordinary
    Substitute *substitute;
    DocumentedBound *documented;
    MagnitudeBand **magnitudes, **signed_magnitudes; // the second only if some input is negative
    uint64_t *histogram;
    ErrorMap *map;
    Answer compilers_agree;
    Standing *rival; // set if the audit compares implementations

    double sweep_seconds;
    Throughput *throughput;
    GateResult *gate;
    Shard *shard;
    const char *const *absent;
} Result;

// A texture's result has one too, and there `results` may be empty.
typedef struct {
    Environment *environment;
    Result **results;
    const char **warnings; // of a texture
} Audit;

// Audited values to text and back. What cannot be read, such as NULL, is 0.
const char *value_to_text(Type type, uint64_t bits);
uint64_t value_from_text(Type type, const char *text);
const char **point_to_texts(const Signature *signature, const Input *input);
Input point_from_texts(const Signature *signature, const char **texts);
ArgumentRange *argument_range_new(const char *name, Type type, uint64_t low, uint64_t high);

Signature signature_from(Type result, Argument **arguments);

// The place of `lead` among the arguments.
int result_lead(const Result *result);

// The subject's name, with that of the project's build where it has results for several.
const char *result_name(const Result *result);

bool results_share_subject(const Result *a, const Result *b);
bool audit_has_one_subject(const Audit *audit);
bool audit_has_rivals(const Audit *audit);

// These give NULL if there is none.
Result *audit_find(const Audit *audit, const Result *like, const char *variant,
                   const char *compiler);
Finding *finding_of_kind(Finding **findings, Mark kind);
const char **region_ends(const InputRegion *region, const char *argument);

// A region from "nan" to "nan" in the lead argument is NaNs alone, or else everything, since NaNs
// lie beyond both infinities.
bool region_holds_only_nan(const Result *result, const Finding *finding, const InputRegion *region);

// Whether the reference is another build of the same code. That shows where builds differ, but not
// which is right.
bool reference_is_build(const char *reference);

// `reference`, or "the earlier source": what to call the build that a result is judged against.
const char *reference_name(const Result *result);

// How many inputs have a finding.
uint64_t result_wrong_count(const Result *result);

// The largest error, and the compute-bound throughput over that of precise. Either may be NaN.
double result_error(const Result *result, Metric metric);
double result_speedup(const Result *result);

// Errors in ULP and relative errors leave out the inputs with a finding, so a build can lower them
// by getting more inputs wrong. Whether `result` has done so, beside another of the audit.
bool maximum_is_flattering(const Audit *audit, const Result *result, Metric metric);

// `throughput` may be NULL.
bool throughput_is_measured(const Throughput *throughput);
bool throughput_is_recorded(const Throughput *throughput);
bool throughput_is_estimated(const Throughput *throughput);

// Whether two rates differ by no more than their spreads, or than separate runs do.
bool rates_are_within_noise(Rate a, Rate b);

// A verdict and the exit status that it stands for, which is OK for one that decides nothing.
GateVerdict verdict_of_status(Status status);
Status status_of_verdict(GateVerdict verdict);

// Whether a result was checked against its limits and meets them, be it bound by them or not.
bool result_meets_limits(const Result *result);

// Whether limits bind the result and it breaks one; and whether one was not measured, in whole or
// in part. Both may hold.
bool result_breaks_limit(const Result *result);
bool result_is_unmeasured(const Result *result);

// What qualifies the results and could change a verdict: notes, warnings and caveats, each once.
// With `only`, just that result's. The second gives them on one line, or NULL if there are none.
const char **audit_caveats(const Audit *audit, const Result *only);
const char *audit_caveats_line(const Audit *audit, const Result *only);

// That the build which a result is judged against is NaN at so many inputs, or NULL.
const char *yardstick_nan_caveat(const Result *result);
