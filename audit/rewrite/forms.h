// The other ways to write a call or a division, and the lines of a file with some written so.
#pragma once

#include "rewrite/uses.h"

// The first five mend a use under --use_fast_math, and are in the order of preference.
typedef enum {
    AS_MAGNITUDE,  // powf(fabsf(x), 2), where no product can be written: still fast, but no NaN
    AS_PRODUCT,    // x * x for powf(x, 2)
    AS_ROUNDED,    // __fdiv_rn, __fsqrt_rn
    AS_SAFE,       // of mathaudit/safe.cuh
    AS_DOUBLE,     // (float)sin((double)x), which the flag does not replace
    AS_INTRINSIC,  // __sinf, __fdividef: what the flag would make of it
    AS_TYPE_CHECK, // as it is, beside a question to the compiler: see ask_types()
} UseForm;

typedef struct {
    MathUse *use;
    UseForm form;
} UseEdit;

// Whole lines that take the place of `count` others.
typedef struct {
    int line;
    int count;
    const char *text;
} LineChange;

typedef struct {
    const SourceFile *file; // a new one has no lines
    LineChange **changes;   // in order
} FileChange;

// Whether it can be written so, if its operands are floats.
bool use_has_form(const SourceSet *set, const MathUse *use, UseForm form);

// Whether the form is right only if they are.
bool form_needs_floats(const MathUse *use, UseForm form);

// Whether it may be written so, by what is known of its types. A product goes before fabsf.
bool use_can_take(const SourceSet *set, const MathUse *use, UseForm form);

// "__fdiv_rn", "a product".
const char *form_name(const MathUse *use, UseForm form);

// A file with a safe form gets an #include: of <mathaudit/safe.cuh>, or with `adds_header` of a
// copy of it, which is then among the changes.
FileChange **changes_of_edits(UseEdit **edits, bool adds_header);

// A span of the edits' file, with them made.
const char *span_rewritten(UseEdit **edits, TokenSpan span);

// The number that a line of the changed file had before, or 0 if a change wrote it.
int unchanged_line(const FileChange *file, int line);

// The lines of the source that they alter, which leaves out those of guards.
int replaced_lines(FileChange **changes);

// The lines that they add or alter.
int changed_lines(FileChange **changes);
