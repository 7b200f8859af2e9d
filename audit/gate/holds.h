// Where a broken limit still holds.
#pragma once

#include "result/regions.h"

// Maps each argument that has one to its widest range in which no swept input is over the limit or
// unsettled, whatever the other arguments are.
json_t *holds_value(const Survey *survey, bool is_sample);
