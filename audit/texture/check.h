// One check of the conformance run: many fetches, compared with what they ought to give.
#pragma once

#include "texture/check.h"
#include "texture/unit.h"

typedef struct {
    const char *name;
    const char *claim;
    const char *skipped; // why it does not apply, or NULL
    uint64_t cases;
    uint64_t failures;
    char *first_failure; // with the command that repeats it, where there is one
} Check;

// The hardware's fetches against exact arithmetic: within `tolerance`, or with 0 the same bits.
bool check_exact(Check *check, TextureUnit *unit, const Texture *texture, const Coordinate *at,
                 size_t count, double tolerance, GError **error);

// Both ways against the model, bit for bit.
bool check_model(Check *check, TextureUnit *unit, const Texture *texture, const Coordinate *at,
                 size_t count, GError **error);

// Gives an array of Check. A fault is a failed check; an error means that the run broke off.
GArray *texture_conformance(TextureUnit *unit, GError **error);

bool check_against_model(Check *check, TextureUnit *unit, GError **error);
