// Writes a SARIF 2.1.0 log with one run, for any command that reports on files.
// A level is "error", "warning" or "note", and a place whose line is 0 means the whole file.
#pragma once

#include "result/audit.h"

typedef struct SarifLog SarifLog;

typedef struct {
    const char *rule, *level, *message;
    const CodePlace *place;
    const char *snippet;      // or NULL
    const CodePlace *related; // or NULL
    const char *relation;     // in words, or NULL
    const char *fingerprint_name, *fingerprint;
} SarifResult;

// Relative paths are taken from the absolute folder `root`, which may be NULL.
SarifLog *sarif_new(const char *root);

// `help` is Markdown, or NULL.
void sarif_add_rule(SarifLog *log, const char *id, const char *level, const char *summary,
                    const char *help);
void sarif_add_result(SarifLog *log, const SarifResult *result);

// Says something about the run itself, which "error" marks as unsuccessful. `place` may be NULL.
void sarif_notify(SarifLog *log, const char *level, const char *message, const CodePlace *place);

// Writes the log, which ends it.
void sarif_finish(SarifLog *log, GString *out);
