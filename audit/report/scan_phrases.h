// What every rendering of a scan says in the same words. Strings are newly allocated.
#pragma once

#include "report/page.h"
#include "result/document.h"

// How many sites and units there are of each kind, and the verdict of --fail-on.
void scan_add_conclusion(Page *page, const json_t *document);

// A unit's floating-point flags, what they turn on, and which override others.
char *scan_unit_flags(const json_t *unit);

// The architecture that was scanned, and those that were not.
char *scan_unit_coverage(const json_t *unit);

char *scan_flushing(const json_t *file);

// For a function that no kernel uses, and for all of them.
char *scan_unseen(const json_t *function);
void scan_add_unseen(Page *page, const json_t *document, Block block);

bool scan_unit_is_empty(const json_t *unit);

// "file:line"
char *scan_place(const json_t *place);

Tone scan_tone(const json_t *site);

// "1 error, 2 warnings and 0 notes in 3 units."
char *scan_summary(const json_t *document);
