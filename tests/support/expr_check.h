// What must hold of any text given as an expression. The property test and the fuzzer share it.
#pragma once

#include <stdbool.h>

// Returns whether the text is an expression, and aborts if something does not hold.
bool check_expression_text(const char *text);
