// Turns a texture's settings, errors and fetches into the structs of its result.
#pragma once

#include "texture/request.h"

TextureSettings *texture_settings(const TextureRequest *request);
Result *texture_result(const TextureRequest *request, Way way, const Score *score);

// `values` holds what each way fetched.
TexturePoint *texture_point(const Texture *texture, Coordinate at,
                            uint32_t values[WAY_COUNT][MAX_CHANNELS]);

// Gives each way's result the throughput that results/ records for the same settings at any size,
// if there is one.
void add_recorded_texture_throughput(Result **results, const TextureSettings *settings);
