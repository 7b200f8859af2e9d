// Code in a file of the user's, as subjects: one for each component of its result.
#pragma once

#include "subject/shape.h"
#include "subject/subject.h"

// Of `entry` and `text`, one is set.
typedef struct {
    const char *path;
    const char *entry;
    const char *text;
    const char *const *arguments; // "TYPE:NAME"
    const char *reference;        // a double version, or NULL
    const char *component;        // the only one wanted, or NULL
    const Type *type;             // or NULL
    const Type *loaded;           // or NULL
    const Type *stored;           // or NULL
    const char *selector;
    // For code that is to take the same inputs as other code. The first fills it, and the others'
    // parameters must match. It may be NULL.
    Prototype *shared;
    const char *shared_by; // names the first

    const char *const *options[2]; // include paths and so on, by Compiler
    Linkage *linkage;
    int arch;
    char arch_suffix; // 'a' for sm_90a, or 0
    bool avoids_nvcc;
} Source;

// Appends to `subjects`. It compiles the file, to learn the types.
bool subjects_of_source(const Source *source, Subject ***subjects, GError **error);

// The same with lines of its file replaced. Each of the NULL-terminated `edits` is "LINE=TEXT".
Subject *subject_with_lines(const Subject *original, const char *const *edits, GError **error);
