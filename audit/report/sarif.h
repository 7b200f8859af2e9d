// A SARIF 2.1.0 log with one run, for any command that reports on files.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// Relative paths are taken from the absolute folder `root`, which may be NULL.
json_t *sarif_new(const char *root);

// A level is "error", "warning" or "note". `help` is Markdown, or NULL.
void sarif_add_rule(json_t *log, const char *id, const char *level, const char *summary,
                    const char *help);

// A new location. A `line` of 0 means the whole file, and `snippet` may be NULL.
json_t *sarif_location(const char *file, int line, const char *snippet);

// Takes `location`, which may be NULL. The result belongs to the log, and may be added to.
json_t *sarif_add_result(json_t *log, const char *rule, const char *level, const char *message,
                         json_t *location);

// Says something about the run itself. The level "error" marks the run as unsuccessful.
void sarif_add_notification(json_t *log, const char *level, const char *message, json_t *location);
