// A subject's signature, one input, and many inputs stored by column.
#pragma once

#include "core/floats.h"

#include <stddef.h>

enum { MAX_ARGUMENTS = 8 };

typedef struct {
    int arity;
    Type arguments[MAX_ARGUMENTS];
    Type result;
    int component; // which element of a vector result is audited; 0 for a scalar
} Signature;

typedef struct {
    uint64_t bits[MAX_ARGUMENTS]; // zero past the arity
} Input;

// A column is an array of uint64_t for a 64-bit type, and of uint32_t for every other.
typedef struct {
    size_t count;
    void *columns[MAX_ARGUMENTS];
} Batch;

PORTABLE size_t column_width(Type type) {
    return type_bits(type) == 64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

PORTABLE uint64_t column_get(Type type, const void *column, size_t row) {
    return type_bits(type) == 64 ? ((const uint64_t *)column)[row]
                                 : ((const uint32_t *)column)[row];
}

PORTABLE double column_value(Type type, const void *column, size_t row) {
    return value_of(type, column_get(type, column, row));
}

PORTABLE void column_set(Type type, void *column, size_t row, uint64_t bits) {
    if (type_bits(type) == 64)
        ((uint64_t *)column)[row] = bits;
    else
        ((uint32_t *)column)[row] = (uint32_t)bits;
}

PORTABLE Input batch_get(const Signature *signature, const Batch *batch, size_t row) {
    Input input = {{0}};
    for (int a = 0; a < signature->arity; a++)
        input.bits[a] = column_get(signature->arguments[a], batch->columns[a], row);
    return input;
}

PORTABLE void batch_set(const Signature *signature, Batch *batch, size_t row, const Input *input) {
    for (int a = 0; a < signature->arity; a++)
        column_set(signature->arguments[a], batch->columns[a], row, input->bits[a]);
}

#ifndef __CUDACC__
// Allocates columns of `count` rows.
Batch batch_new(const Signature *signature, size_t count);
void batch_clear(Batch *batch);

// Views from row `first` on.
Batch batch_part(const Signature *signature, const Batch *batch, size_t first, size_t count);
void *column_from(Type type, void *column, size_t first);
#endif
