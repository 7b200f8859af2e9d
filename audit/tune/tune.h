// Finds the fastest mix of fast and precise math with which a whole program passes its limits.
#pragma once

#include "result/tune.h"
#include "rewrite/forms.h"
#include "run/run.h"

typedef struct {
    RunRequest **commands; // they differ only in their words, and the variants are precise and fast
    bool adds_header;      // the patch may add a copy of mathaudit/safe.cuh
    NamedText **options;   // those of the user that the gate has to repeat
} TuneRequest;

// Changes no file. `changes` gets what the patch does. An interruption ends the search, and is no
// error once the precise build has run.
TuneResult *tune_program(const TuneRequest *request, FileChange ***changes, GError **error);
