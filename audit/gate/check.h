// The document of a gate file's run: an entry for each gate, and a verdict on them all.
#pragma once

#include "result/document.h"

// Gives a gate's entry the document of its command, which it takes, and decides the gate.
void check_take_result(json_t *gate, json_t *result, Status status);

// Decides a gate whose command gave no document.
void check_take_error(json_t *gate, Status status, const char *message);

// Compares each gate with its namesake in an earlier run. Then only a regression fails.
// `is_whole` says that no gate of the file was left out.
void check_apply_baseline(json_t *document, const json_t *baseline, bool is_whole);

void check_decide(json_t *document);

// The entry of the gate with this name, or NULL.
json_t *find_gate(const json_t *document, const char *name);
