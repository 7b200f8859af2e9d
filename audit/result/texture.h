// What a texture's result has beyond an audit's: its settings and fetches, or the checks of a
// conformance run. Members are named as the JSON keys, and follow the rules of result/audit.h.
#pragma once

#include "result/audit.h"

// `precise` is mathaudit/tex.cuh, and `fast` the hardware's own filter.
typedef enum { WAY_PRECISE, WAY_FAST, WAY_COUNT } Way;

typedef struct {
    const char *texel, *size, *memory, *read, *filter, *address, *texels, *fetch;
    int dimensions;
    OptionalCount pitch;
    bool normalized_coords;
    const char **border;
} TextureSettings;

// `want` and each way's values are by channel.
typedef struct {
    const char **at, **want, **values[WAY_COUNT];
} TexturePoint;

// The same settings at another width, on a checkerboard of 0 and 1. There the error of a value is
// that of its weights.
typedef struct {
    int width;
    uint64_t inputs;
    double max_abs[WAY_COUNT];
    double coordinate_rounding; // how far, in texels, the nearest float can be from a position
} Growth;

// Many fetches, compared with what they ought to give.
typedef struct {
    const char *name, *claim;
    const char *skipped; // why it does not apply, or NULL
    Answer passed;
    uint64_t cases, failures;
    const char *first_failure; // with the command that repeats it, where there is one
} TextureCheck;

// It has either `checks` or a `descriptor`.
typedef struct TextureRun {
    const char *model; // what the model promises, if no GPU was used
    TextureCheck **checks;
    TextureSettings *descriptor;
    const char *error, *cause, *remedy; // if CUDA refuses the descriptor
    TexturePoint **points;
    Growth **growth;
    const char *message; // why the verdict is what it is
    const char *const *absent;
} TextureRun;

// results/texture-timings.json
typedef struct {
    TextureSettings descriptor;
    Throughput ways[WAY_COUNT];
} TextureTiming;

typedef struct {
    TextureTiming **timings;
} TextureTimings;
