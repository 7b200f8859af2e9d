// What every rendering of a scan says in the same words. Strings are newly allocated.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

// NULL and 0 for a key that is missing.
const char *scan_text(const json_t *object, const char *key);
int scan_number(const json_t *object, const char *key);

// "1 error, 0 warnings and 2 notes in 3 units", and what was accepted or failed.
char *scan_summary(const json_t *document);

// The verdict of --fail-on, or NULL.
char *scan_verdict(const json_t *document);

// A unit's floating-point flags, what they turn on, and which override others.
char *scan_unit_flags(const json_t *unit);

// The architecture that was scanned, and those that were not.
char *scan_unit_coverage(const json_t *unit);

char *scan_flushing(const json_t *file);
