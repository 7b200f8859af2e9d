// Compares a texture unit with the model on seeded random descriptors, texels and coordinates.
#pragma once

#include "texture/check.h"

bool check_against_model(Check *check, TextureUnit *unit, GError **error);
