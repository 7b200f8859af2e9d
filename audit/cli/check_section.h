// Turns a section of a gate file into a command and its options.
#pragma once

#include "cli/command.h"
#include "gate/check.h"

typedef struct {
    const Section *section;
    const Command *command;
    Options *options;
    LimitLine **limits; // each key that sets or qualifies one, and its line
    bool expects_failure;
} Job;

// [default] is taken for [defaults], unless it may have been meant as a gate.
bool check_defaults_name(const GateFile *file, GError **error);

// The options of `command_line` outrank the section's keys, which outrank the file's defaults.
Job *job_of_section(const GateFile *file, const Section *section, const Options *command_line,
                    GError **error);

// The line of the key that a command's error speaks of, or else that of the section.
int job_line_of_error(const GateFile *file, const Job *job, const char *message);
