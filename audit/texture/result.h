// A texture's measurements as parts of a document.
#pragma once

#include "result/document.h"
#include "texture/request.h"

json_t *descriptor_value(const TextureRequest *request);

// In the shape of an audit's result.
json_t *score_value(const TextureRequest *request, Way way, const Score *score);

// `values` holds what each way fetched.
json_t *fetch_value(const Texture *texture, Coordinate at,
                    uint32_t values[WAY_COUNT][MAX_CHANNELS]);

json_t *growth_value(const Growth growth[GROWTH_STEPS]);

// The throughput that results/ records for the same settings at any size, or NULL.
json_t *recorded_texture_throughput(const json_t *descriptor, Way way);
