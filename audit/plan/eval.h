// Each build's value at given inputs.
#pragma once

#include "plan/plan.h"

// Reads "X[,Y...]" for a subject.
bool point_parse(const char *text, const Subject *subject, Input *input, GError **error);

// The request has one subject for each build of a project, all with one signature. Values that
// differ from the first build's stand under "VARIANT in BUILD".
json_t *eval_each_build(const Request *request, Backend *backend, const Batch *inputs,
                        GError **error);

// The request has one subject, and at most one compiler.
json_t *eval_run(const Request *request, Backend *backend, const Batch *inputs, GError **error);
