// The twins of result/summary.h, for code that still makes JSON.
#pragma once

#include "result/document.h"

typedef TallyView Survey;
#define survey_free_count view_free_count
json_t *regions_value(const Survey *survey, Mark mark);
bool region_is_nan_alone(const json_t *result, const json_t *marked, const json_t *region);
int lead_at(const json_t *result);
void summarize_tally(json_t *result, const Survey *survey);
json_t *findings_value(const Survey *survey, const char *replay);
json_t *marked_value(const Survey *survey, Mark mark, const char *replay);
void choose_own_witnesses(json_t *result, const char *key, const Tally *tally,
                          const Tally *precise);
void put_own_witness(json_t *finding, const Signature *signature, const Witness *witness,
                     const char *replay);
