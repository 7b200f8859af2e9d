// A sweep can be split into shards that run apart (--shard I/N). Each saves its tally, so that
// `mathaudit merge` gives exactly the result of the whole.
#pragma once

#include "result/document.h"
#include "sweep/sweep.h"

#define MAX_SHARDS (UINT64_C(1) << 16)

// The `shard` of a result whose coverage is set.
Shard *shard_new(const Result *result, uint64_t index, uint64_t count, const Sweep *sweep,
                 const SweptBuild *swept);

// Adds a saved tally to one of the same signature. False if it is NULL or malformed.
bool tally_merge_saved(Tally *into, const SavedTally *saved);

typedef struct {
    const char *path;
    Document *document;
} ShardFile;

// Joins the shards of an audit or of a gate file's run, and uses up their documents. They may come
// in any order. Missing, repeated and mismatched ones are errors.
Document *merge_shards(ShardFile **parts, GError **error);
