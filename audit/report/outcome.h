// A document as a flat list of things that passed or did not, for the formats that CI reads.
#pragma once

#include "result/document.h"

typedef enum {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_INVALID,
    OUTCOME_UNMEASURED,
    OUTCOME_SKIPPED, // no limit applies, or it is a shard's pass
    OUTCOME_FINDING, // the same, but with something to see
} Fate;

typedef struct {
    char *name;
    Fate fate;
    char *message; // one line
    char *detail;  // plain text
    double seconds;
    int line;            // in the document's "file", or 0
    const json_t *place; // the "file" and "line" of the user's code, or NULL
    char *caveats;       // one line, which may be empty
} Outcome;

// An array of Outcome: one for each gate of a check, each comparison of a diff and each result of
// an audit. Any other document is one outcome, by its "verdict" and its "message".
GArray *outcomes_of(const json_t *document);
