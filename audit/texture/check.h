// One check of the conformance run: many fetches, compared with what they ought to give.
#pragma once

#include "texture/unit.h"

typedef struct {
    const char *name;
    const char *claim;
    const char *skipped; // why it does not apply, or NULL
    uint64_t cases;
    uint64_t failures;
    char *first_failure; // with the command that repeats it, where there is one
} Check;

void check_case(Check *check, bool passed, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Whether CUDA answers the descriptor as descriptor_refusal() says. `bound` is set if it took it.
bool check_bind(Check *check, TextureUnit *unit, const Texture *texture, bool *bound,
                GError **error);

// The hardware's fetches against exact arithmetic: within `tolerance`, or with 0 the same bits.
bool check_exact(Check *check, TextureUnit *unit, const Texture *texture, const Coordinate *at,
                 size_t count, double tolerance, GError **error);

// Both ways against the model, bit for bit.
bool check_model(Check *check, TextureUnit *unit, const Texture *texture, const Coordinate *at,
                 size_t count, GError **error);
