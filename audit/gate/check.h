// Gate files, which `mathaudit check` runs: how one is read, and how its gates are decided.
#pragma once

#include "result/document.h"

typedef struct {
    char *key;   // spelt as the options are: with dashes, and in lower case but for I and D
    char *value; // NULL for a key that stands alone
    int line;
} Entry;

typedef struct {
    const char *name;
    int line;
    Entry **entries;
} Section;

typedef struct {
    const char *path;
    Section *defaults; // without a name or entries if the file has none
    Section **gates;   // never empty
} GateFile;

GateFile *gate_file_read(const char *path, GError **error);

// The first entry with this key, or NULL.
const Entry *section_find(const Section *section, const char *key);

// Puts "FILE:LINE: " before the error's message, and returns false.
bool fail_at_line(const GateFile *file, int line, GError **error);

// Decides a gate from the document and the exit status of its command.
void check_take_result(CheckedGate *gate, Document *result, Status status);

// Compares each gate with its namesake in an earlier run. Then only a regression fails.
// `is_whole` says that no gate of the file was left out.
void check_apply_baseline(CheckRun *run, const CheckRun *baseline, bool is_whole);

// The run's document, with a verdict on all its gates.
Document *check_decide(CheckRun *run);
