// Checks a texture unit and its driver against CUDA's documented behaviour.
#pragma once

#include "texture/check.h"

// Gives an array of Check. A fault is a failed check; an error means that the run broke off.
GArray *texture_conformance(TextureUnit *unit, GError **error);
