// A coarse picture of error and findings over two free arguments. It is a small sample of its own,
// the same in every shard, and counts in no figure, digest or gate.
#pragma once

#include "result/document.h"
#include "sweep/sweep.h"

// Sets the key "map" of each swept build's result: the last of `results`, in the same order.
// Does nothing unless the sweep is judged and exactly two of its arguments are free.
bool put_maps(const Sweep *sweep, uint64_t seed, json_t *results, GError **error);
