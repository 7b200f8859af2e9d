// The conformance run, which tests a GPU's texture unit and its driver against what CUDA documents.
#pragma once

#include "texture/check.h"
#include "texture/unit.h"

// The hardware's fetches against exact arithmetic: within `tolerance`, or with 0 the same bits.
bool check_exact(TextureCheck *check, TextureUnit *unit, const Texture *texture,
                 const Coordinate *at, size_t count, double tolerance, GError **error);

// Both ways against the model, bit for bit.
bool check_model(TextureCheck *check, TextureUnit *unit, const Texture *texture,
                 const Coordinate *at, size_t count, GError **error);

// A fault is a failed check; an error means that the run broke off.
TextureCheck **texture_conformance(TextureUnit *unit, GError **error);

bool check_against_model(TextureCheck *check, TextureUnit *unit, GError **error);
