// CUDA's math functions, as kernels/catalogue/ lists them.
#pragma once

#include "compile/float_mode.h"
#include "core/domain.h"

typedef enum { PART_NONE, PART_INTRINSICS, PART_APPROX_DIV, PART_APPROX_SQRT } FlagPart;

typedef struct {
    const char *id; // in the names of its kernels
    const char *name;
    const char *expression;
    const char *exact_function;
    Type type;
    int arity;
    bool takes_integer;  // as its last argument
    Interval typical[2]; // of the first argument, and of the others
    Bound bound;
    FlagPart changed_by;
    Bound changed_bound;
    bool is_measured; // a function of mathaudit/safe.cuh, whose bound is this project's
} CatalogueRow;

const CatalogueRow *catalogue_rows(size_t *count);

// Appends the rows that `name` stands for: "sincosf" has two. Where a name exists in several types
// `type` chooses, and without one (NULL) float32 comes first, then half.
bool catalogue_find(const char *name, const Type *type, const CatalogueRow ***rows, GError **error);

// The bound for a build of this mode.
const Bound *catalogue_bound(const CatalogueRow *row, FloatMode mode);

// 80 for a function that CUDA has from sm_80 on; 0 for one that every target has.
int catalogue_least_arch(const CatalogueRow *row);
