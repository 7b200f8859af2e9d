// Many of a domain's inputs at once, as domain_input() gives them but column by column.
#pragma once

#include "core/domain.h"

// Sets `batch` to the inputs from index `first` on: at most `count`, and never across two pieces.
void domain_fill(const Domain *domain, uint64_t first, size_t count, Batch *batch);
