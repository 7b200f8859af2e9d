// Names the part of a build's flags that is at fault, and finds remedies that pass an audit.
#pragma once

#include "measure/measure.h"

// Leaves in the request the subjects of one build of the project, the worst, with notes on the
// others. If `accused` is as-built, it gets that build's flags.
bool explain_choose_build(Request *request, const Variant *accused, Backend *backend,
                          Reporter reporter, GError **error);

// The request's subjects are the components of one piece of code, and `accused` is one of its
// variants. `options` are those that the audit of a remedy repeats, beside subject and flags:
// quoted for a shell, each after a space.
json_t *explain_run(const Request *request, const Variant *accused, const char *options,
                    Backend *backend, Reporter reporter, GError **error);
