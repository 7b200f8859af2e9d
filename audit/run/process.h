// Runs a user's command to its end, and leaves none of its processes behind.
#pragma once

#include "core/error.h"
#include "core/record.h"

typedef struct {
    const char *const *command;
    char **environment;
    double timeout; // seconds, or INFINITY; `watch` may lower it
    // Called several times a second. Returns whether the command has done more work since the last
    // call, which keeps processes that outlive the first from being ended.
    bool (*watch)(double seconds, void *context);
    void *context;
} ProcessRequest;

typedef struct {
    OptionalCount exit; // as a shell gives it; unknown if it timed out
    int signal;         // that ended it, or 0
    double seconds;
    const char *stdout_sha256;
    const char *last_words; // the end of its standard error, or else of its output
} ProcessEnd;

// Every call gives the command the same standard input: this process's own, or for a terminal none.
// Fails if the command cannot start, or if this process is interrupted: see scratch_open().
bool process_run(const ProcessRequest *request, ProcessEnd *end, GError **error);
