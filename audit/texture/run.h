// The two jobs of `mathaudit texture`. Each gives a document with a "verdict", or NULL.
#pragma once

#include "result/document.h"
#include "sweep/backend.h"
#include "texture/request.h"

// The document's "error" is set if CUDA refuses the descriptor.
json_t *texture_audit_run(const TextureRequest *request, const Backend *backend, GError **error);

// Needs a back end that is hardware.
json_t *texture_conformance_run(const Backend *backend, GError **error);
