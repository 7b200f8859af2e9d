// Searches for rewritings of an expression that meet the limits and change as little as they can.
#pragma once

#include "explain/experiment.h"

typedef struct {
    Trial *trial;
    char *changes; // to the expression, in words; NULL for a change of flags alone
} Candidate;

// An empty array of Candidate.
GArray *candidates_new(void);

// Adds the trial, and takes `changes`, unless it is there already.
void candidates_add(GArray *candidates, Trial *trial, char *changes);

// Adds the rewritings that pass, and the obvious ones that do not. `original` is an expression.
void search_rewritings(Experiment *experiment, const Subject *original, GArray *candidates);
