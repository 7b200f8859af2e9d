// The syntax of a gate file: INI, with the line of every section and key kept for messages.
// GKeyFile keeps no lines, and merges repeated sections silently.
#pragma once

#include "core/error.h"

typedef struct {
    char *key;   // spelt as the options are: with dashes, and in lower case but for I and D
    char *value; // NULL for a key that stands alone
    int line;
} Entry;

typedef struct {
    char *name;
    int line;
    GPtrArray *entries; // of Entry
} Section;

typedef struct {
    char *path;
    Section *defaults; // NULL if there is none
    GPtrArray *gates;  // of Section; never empty
} GateFile;

GateFile *gate_file_read(const char *path, GError **error);
void gate_file_free(GateFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateFile, gate_file_free)

// The first entry with this key, or NULL. `section` may be NULL.
const Entry *section_find(const Section *section, const char *key);

// Puts "FILE:LINE: " before the error's message, and returns false.
bool fail_at_line(const GateFile *file, int line, GError **error);
