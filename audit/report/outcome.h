// A document as a flat list of things that passed or did not, for JUnit and SARIF.
#pragma once

#include "result/document.h"

typedef enum {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_INVALID,
    OUTCOME_UNMEASURED,
    OUTCOME_SKIPPED, // no limit applies, or it is a shard's pass
    OUTCOME_FINDING, // the same, but with something to see
} OutcomeKind;

typedef struct {
    const char *name;
    OutcomeKind kind;
    const char *message; // one line
    const char *detail;  // plain text
    const char *caveats; // one line, or NULL
    double seconds;
    int line;               // in the gate file, or 0
    const CodePlace *place; // in the user's code, or NULL
} Outcome;

// One for each gate of a check, each comparison of a diff, each result of an audit and each kernel
// of a program. A texture's result is one outcome, and no other kind of document has any.
Outcome **outcomes_of(const Document *document);
