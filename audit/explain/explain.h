// `explain` names the part of a build's flags that is at fault, and finds remedies that pass an
// audit. After its two entry points come its stages, in order: each adds to the explanation.
#pragma once

#include "explain/experiment.h"

// Leaves in the request the subjects of one build of the project, the worst, with notes on the
// others. If `accused` is as-built, it gets that build's flags.
bool explain_choose_build(Request *request, const Variant *accused, Backend *backend,
                          Reporter reporter, GError **error);

// The request's subjects are the components of one piece of code, and `accused` is one of its
// variants. `options` are those that the audit of a remedy repeats, beside subject and flags:
// quoted for a shell, each after a space.
Document *explain_run(const Request *request, const Variant *accused, const char *options,
                      Backend *backend, Reporter reporter, GError **error);

// Audits the accused and the precise build, and gives the experiment limits if it has none.
void find_fault(Experiment *experiment, Explanation *explanation);

// Adds as candidates the smallest changes of flags that cure the fault.
void find_causes(Experiment *experiment, Explanation *explanation);

// Adds the rewritings that pass, and the obvious ones that do not. `original` is an expression.
void search_rewritings(Experiment *experiment, const Subject *original);

// The same for a function in the user's file, with a patch for each.
void search_source(Experiment *experiment, const Subject *original);

// Parts the candidates into remedies and rejects.
void rank_remedies(Experiment *experiment, bool timed, const char *options,
                   Explanation *explanation);
