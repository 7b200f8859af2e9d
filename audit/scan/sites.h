// Joins the occurrences of all units into one site for each line and rule.
#pragma once

#include "scan/units.h"

// A JSON array, worst first. Those that a comment accepts have "accepted_by".
json_t *sites_of(const GPtrArray *scanned_units, const char *root, const ScanRequest *request);

// A JSON array of the device functions that no unit compiled, and whose text spells an operation
// that would be a site.
json_t *unseen_functions_of(const GPtrArray *scanned_units, const char *root);

// A JSON string for `path`, relative to `root` if it is within it or beside it.
json_t *shown_path(const char *root, const char *path);
