// The audit: sweep, confirm, time, and set it all down in a document.
#pragma once

#include "plan/plan.h"

// Told, from any one thread at a time, what share of the work is done and what is in hand.
typedef struct {
    void (*show)(void *context, double share, const char *subject);
    void *context;
} Reporter;

json_t *audit_run(const Request *request, Backend *backend, Reporter reporter, GError **error);
