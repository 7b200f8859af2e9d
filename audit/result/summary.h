// Turns confirmed tallies into the figures of results, and compares the results of an audit.
#pragma once

#include "result/regions.h"

// Sets all that depends on the tally. `reference`, `replay`, `exhaustive` and `documented` must be
// set. A tally that holds only a digest leaves the figures unset.
void result_summarize(Result *result, const TallyView *view);

extern const Mark kinds_worst_first[KIND_COUNT];

// Worst kind first, and never NULL.
Finding **findings_of_tally(const TallyView *view, const char *replay);

// The count, regions and witness of the inputs that bear a mark, or NULL if none does.
Breach *breach_of_mark(const TallyView *view, Mark mark, const char *replay);

// `replay` is the command that lacks only --at.
WitnessText witness_in_text(const Signature *signature, const Witness *witness, const char *replay);

// Gives each finding a witness at which the precise build has none. Where the tallies show no such
// input, it sets `witness_may_be_shared`.
void findings_choose_witnesses(Finding **findings, const Tally *tally, const Tally *precise,
                               const char *replay);

// NULL if the tally has no error in that metric. `result` gives the coverage and the replay.
Maximum *maximum_of_tally(const Tally *tally, Metric metric, const Result *result);

// Chooses the ordinary values of each argument: its range without the tiniest and the hugest, or
// where that has no ends, about its `typical` magnitudes.
Ordinary *ordinary_new(const Result *result, const Axis *axes, const Interval *typical);
bool input_is_ordinary(const Ordinary *ordinary, const Signature *signature, const Input *input);

// Adds a tally's ordinary witnesses to `result->ordinary`, if it has one. `precise` may be NULL.
void ordinary_add_tally(Result *result, const TallyView *view, const Tally *precise);

// A new NaN, infinity or flush speaks for itself. Otherwise the yardstick may be the one at fault.
bool finding_may_be_right(const Result *result, Mark kind);

// Sets each finding's cause and each throughput's speedup, both against the precise build of the
// same subject and compiler; and `compilers_agree` and `comparable`.
void audit_compare(Audit *audit);

// A result's throughput, from the rates that were just measured on `device`.
Throughput *throughput_measured(Throughput rates, const char *device);
