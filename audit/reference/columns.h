// Estimates exact values on the host, many inputs at a time: the first and cheapest tier.
#pragma once

#include "core/batch.h"
#include "reference/program.h"

// Before a loop whose columns do not overlap.
#ifdef __clang__
#define INDEPENDENT_ROWS
#else
#define INDEPENDENT_ROWS _Pragma("GCC ivdep")
#endif

enum { COLUMN_ROWS = 256 };
typedef double Column[COLUMN_ROWS];

// Reads `count` rows of a batch's column, from `first` on, as doubles.
void column_load(Type type, const void *bits, size_t first, size_t count, double *values);

// function_estimate() of each row.
void column_estimate(FunctionId function, Type result, Column *arguments, size_t count,
                     double *values, double *radii);

typedef struct {
    double vaguest; // or 0. Quotients and such with a larger radius are worked out at length.
    double *floors; // or NULL. Gets the radii that angles would leave even in long double.
} AngleOptions;

PORTABLE AngleOptions angle_options_from(AngleOptions options, size_t row) {
    return (AngleOptions){options.vaguest, options.floors ? options.floors + row : NULL};
}

// program_estimate() of each row, for code of any size.
void code_estimate(Code code, Column *arguments, size_t count, double *values, double *radii,
                   AngleOptions angles);

// program_holds(), for code of any size.
Truth code_truth(Code code, const double *arguments);
