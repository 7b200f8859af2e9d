// Turns a confirmed tally into the figures of a result.
#pragma once

#include "result/regions.h"

// Sets every key of `result` that depends on the tally. Its key "replay" must be set.
// A tally that holds only a digest leaves the figures null.
void summarize_tally(json_t *result, const Survey *survey);

extern const Mark kinds_worst_first[KIND_COUNT];

// The findings of a survey, worst kind first.
json_t *findings_value(const Survey *survey, const char *replay);

// The count, regions and witness of the inputs that bear a mark, or NULL if none does.
json_t *marked_value(const Survey *survey, Mark mark, const char *replay);

// Gives each finding at `key` ("findings" or "outside") a witness at which the precise build has
// none. Where the tallies show no such input, it is marked "witness_may_be_shared".
void choose_own_witnesses(json_t *result, const char *key, const Tally *tally,
                          const Tally *precise);
void put_own_witness(json_t *finding, const Signature *signature, const Witness *witness,
                     const char *replay);
