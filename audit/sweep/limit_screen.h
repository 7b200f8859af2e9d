// Lets the host's shortcut serve under the user's limits: it judges as if there were none, and the
// rows that are not surely within them, or that may be exempt, are then handed back.
#pragma once

#include "sweep/vector_judge.h"

// screen_between(), but open wherever decline_near_limits() can take care of the limits.
Screen screen_before_limits(const Signature *signature, const Criteria *criteria, const Input *a,
                            const Input *b, bool is_run);

// Follows vector_judge_results().
void decline_near_limits(VectorJudge *judge, const Limits *limits);

// Follows that, where there are several limits. Adds the rows that one limit alone lets through to
// `excused`, by metric, and declines those of which that is not sure.
void count_excused_rows(VectorJudge *judge, const Limits *limits, uint64_t *excused);
