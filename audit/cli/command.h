// The commands, and what they share. Each makes a Document, which main() renders and writes.
#pragma once

#include "cli/options.h"
#include "measure/measure.h"

typedef struct {
    const char *name; // also the kind of its document; "audit" need not be typed
    const char *usage;
    const char *summary;
    const char *examples;
    unsigned groups;
    bool takes_operands;
    bool is_gate;        // a section of a gate file may run it
    bool makes_any_kind; // its document has the kind of one that it reads
    // Returns NULL with an error, or a document, and then may set `status` to other than OK.
    Document *(*run)(const Options *options, Status *status, GError **error);
} Command;

extern const Command audit_command, run_command, tune_command, eval_command, explain_command,
    scan_command, rules_command, check_command, diff_command, merge_command, report_command,
    texture_command, list_command, doctor_command;

// NULL-terminated; the first is the one that runs when none is named.
extern const Command *const commands[];

char *help_text(const Command *command);

// Tells the user something on standard error.
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Made from the tables of commands and options.
char *man_page_text(void);
char *completion_text(void);

// Applies --nvcc and --threads. It comes before anything is compiled.
bool machine_configure(const Options *options, GError **error);

// Follows --backend and --device. `gpu` gets what `open_gpu` gave, or NULL for the emulator.
bool machine_choose(const Options *options, void *(*open_gpu)(int index, GError **error),
                    void **gpu, GError **error);

Backend *backend_of_options(const Options *options, GError **error);

// A bar on standard error for work that takes long, shown only on a terminal.
typedef struct {
    gint64 started;
    gint64 drawn; // 0 until it first shows
} ProgressBar;

Reporter progress_bar_start(ProgressBar *bar);
void progress_bar_finish(ProgressBar *bar);
