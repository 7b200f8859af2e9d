// The two commands that measure a subject. An audit sweeps each build, confirms its worst cases,
// times it and holds it to the limits. eval gives each build's value at chosen inputs.
#pragma once

#include "plan/plan.h"

// Told, from any one thread at a time, what share of the work is done and what is in hand.
typedef struct {
    void (*show)(void *context, double share, const char *subject);
    void *context;
} Reporter;

Document *audit_run(const Request *request, Backend *backend, Reporter reporter, GError **error);

// Reads "X[,Y...]" for a subject.
bool point_parse(const char *text, const Subject *subject, Input *input, GError **error);

// The request has at most one compiler, and one subject for each build of a project, all with one
// signature. Values that differ from the first build's stand under "VARIANT in BUILD".
Document *eval_run(const Request *request, Backend *backend, const Batch *inputs, GError **error);
