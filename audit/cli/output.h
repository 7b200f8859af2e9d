// Where a command's document goes, and in which format.
#pragma once

#include "cli/options.h"
#include "report/report.h"

typedef struct {
    Format format;
    const char *path; // NULL for standard output
    bool is_baseline; // the run compares with this very file, so only a pass may replace it
    bool shows_details;
} Output;

// The format that the options ask for. An unknown one is left for output_choose() to refuse.
Format output_format(const Options *options);

// Checks before the work what could go wrong after it. `kind` is NULL if it is not yet known.
bool output_choose(Output *output, const Options *options, const char *kind, GError **error);

// Fails if the --output of `command_line` is the file `input`, under whatever name. `role` says
// what the run reads it as.
bool output_spares_file(const Options *command_line, const char *input, const char *role,
                        GError **error);

// The same for every file that `options` name.
bool output_spares_inputs(const Options *command_line, const Options *options, GError **error);

// A file is replaced whole or not at all, and keeps its permissions.
bool output_write(const Output *output, const Document *document, GError **error);
bool output_write_text(const Output *output, const char *text, GError **error);

bool write_standard_output(const char *text, GError **error);
