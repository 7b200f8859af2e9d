// Compares the current GPU's special-function unit with a model of it.
#pragma once

#include "emu/sfu.h"
#include "gpu/device.h"

typedef void SfuModel(SfuOp op, const uint32_t *in, uint32_t *out, size_t count); // as sfu_run

typedef enum {
    SFU_SAMPLE, // 2^18 patterns spread over all exponents; every 16-bit pattern
    SFU_EVERY_INPUT,
} SfuCoverage;

typedef struct {
    uint64_t inputs; // 0 where the GPU has no such instruction
    bool differs;
    uint32_t input; // the first that differs, and the two results there
    uint32_t gpu;
    uint32_t model;
} SfuComparison;

// A difference is no error. For sine and cosine, `input` is in radians: PTX reaches those
// instructions only through a multiplication, which is therefore part of the comparison.
bool sfu_check(const Device *device, SfuModel *model, SfuCoverage coverage,
               SfuComparison comparisons[SFU_OP_COUNT], GError **error);

// The inputs first, first + step and so on, modulo 2^32.
typedef struct {
    uint32_t first;
    uint32_t step;
    uint32_t count;
} SfuInputs;

// The digest that a GPU gives if it matches the model. Needs no GPU.
uint64_t sfu_model_digest(SfuModel *model, SfuOp op, SfuInputs inputs);
