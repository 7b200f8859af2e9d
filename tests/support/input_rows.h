// Reads a whole file of inputs from memory.
#pragma once

#include "input/inputs.h"

// Gives an array of Input, or NULL with an error. Absent arguments are zero.
GArray *read_input_rows(const void *data, size_t size, const InputColumns *columns,
                        size_t batch_rows, GError **error);
