// Reads options into a texture's request.
#pragma once

#include "cli/options.h"
#include "texture/request.h"

bool describes_texture(const Options *options);

// Clear the request even after a failure.
bool read_texture_request(const Options *options, TextureRequest *request, GError **error);
