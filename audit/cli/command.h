// A command makes a document. main() renders it, writes it and exits.
#pragma once

#include "cli/options.h"
#include "saved/saved.h"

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
    json_t *(*run_json)(const Options *options, Status *status, GError **error);
} Command;

// A bridge: calls whichever of the two it has.
Document *command_run(const Command *command, const Options *options, Status *status,
                      GError **error);

extern const Command audit_command, run_command, eval_command, explain_command, scan_command,
    rules_command, check_command, diff_command, merge_command, report_command, texture_command,
    list_command, doctor_command;

// NULL-terminated; the first is the one that runs when none is named.
extern const Command *const commands[];

char *help_text(const Command *command);

// Tells the user something on standard error.
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
