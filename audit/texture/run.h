// The two jobs of `mathaudit texture`: to audit one texture, and to test a GPU's texture unit.
#pragma once

#include "result/document.h"
#include "sweep/backend.h"
#include "texture/request.h"

// CUDA's refusal of the descriptor is a result, and no error.
Document *texture_audit_run(const TextureRequest *request, const Backend *backend, GError **error);

// Needs a back end that is hardware.
Document *texture_conformance_run(const Backend *backend, GError **error);

// The parts of a result.
TextureSettings *texture_settings(const TextureRequest *request);
Result *texture_result(const TextureRequest *request, Way way, const Score *score);

// `values` holds what each way fetched.
TexturePoint *texture_point(const Texture *texture, Coordinate at,
                            uint32_t values[WAY_COUNT][MAX_CHANNELS]);

// Gives each way's result the throughput that results/ records for the same settings at any size,
// if there is one.
void add_recorded_texture_throughput(Result **results, const TextureSettings *settings);
