// The two jobs of `mathaudit texture`: to audit one texture, and to test a GPU's texture unit.
#pragma once

#include "result/document.h"
#include "sweep/backend.h"
#include "texture/request.h"

// CUDA's refusal of the descriptor is a result, and no error.
Document *texture_audit_run(const TextureRequest *request, const Backend *backend, GError **error);

// Needs a back end that is hardware.
Document *texture_conformance_run(const Backend *backend, GError **error);
