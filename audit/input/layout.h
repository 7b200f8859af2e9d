// Which column of a file holds each argument.
#pragma once

#include "input/inputs.h"

enum { NO_COLUMN = -1 };

typedef struct {
    size_t width;
    int column[MAX_ARGUMENTS];
} ColumnLayout;

// Unnamed columns are all the arguments in order, or else just those that are not optional.
// Returns false if `width` fits neither.
bool layout_by_position(const InputColumns *columns, size_t width, ColumnLayout *layout);

// "x, y": the arguments that need a column, or all of them if none does.
char *layout_wanted_names(const InputColumns *columns);
