// Ranks the candidates that pass by their speed, and sets them down as text to paste.
#pragma once

#include "explain/search.h"

// Sets the document's "remedies" and "rejected". `options` are the user's that every audit of a
// remedy repeats, quoted for a shell, each after a space.
void put_remedies(Experiment *experiment, GArray *candidates, bool timed, const char *options,
                  json_t *document);
