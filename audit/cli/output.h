// Where a command's document goes, and in which format.
#pragma once

#include "cli/options.h"
#include "report/report.h"

typedef struct {
    Format format;
    const char *path; // NULL for standard output
} Output;

// The format that the options ask for. An unknown one is left for output_choose() to refuse.
Format output_format(const Options *options);

// Checks before the work what could go wrong after it. `kind` is NULL if it is not yet known.
bool output_choose(Output *output, const Options *options, const char *kind, GError **error);

// A file is replaced whole or not at all.
bool output_write(const Output *output, const json_t *document, GError **error);
bool output_write_text(const Output *output, const char *text, GError **error);

bool write_standard_output(const char *text, GError **error);
