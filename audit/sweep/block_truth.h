// Decides a condition for a whole block of rows at once, from each column's least and greatest
// value. Neighbouring inputs behave alike, so that settles nearly every block of a long sweep.
#pragma once

#include "core/batch.h"
#include "reference/program.h"

enum { BLOCK_ROWS = 512 };

// TRUTH_UNKNOWN if the rows may differ, or the program does more than compare, add and multiply.
Truth block_truth(const Program *program, const Signature *signature, const Batch *block);
