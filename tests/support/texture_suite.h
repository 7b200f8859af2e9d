// The tests that both the model and a GPU's texture unit have to pass.
#pragma once

#include "texture/unit.h"

// Takes the unit over. Returns the number of failed tests.
int run_texture_suite(TextureUnit *unit);
