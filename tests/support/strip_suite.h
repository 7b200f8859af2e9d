// Tests of the GPU's judge of float32 ranges, which pass on a GPU and with its kernels emulated.
#pragma once

#include "support/test.h"

// A planted fault is looked for among all 2^32 inputs if `is_hardware`, and else among a few.
int strip_suite_run(bool is_hardware);
