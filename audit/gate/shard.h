// What a shard saves, so that the parts of a sweep merge to exactly the whole.
#pragma once

#include "result/document.h"
#include "shard/shard.h"

// Sets a result's "shard", once its heading is complete.
void put_shard(json_t *result, uint64_t index, uint64_t count, const Sweep *sweep,
               const SweptBuild *swept);

// Merges a shard's "tally" or "assertion" into a tally of the same signature. False if it is
// malformed.
bool tally_merge_value(Tally *into, const json_t *value);
