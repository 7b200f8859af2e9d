// Joins the sightings of all units into one site for each line and rule.
#pragma once

#include "scan/units.h"

// A JSON array, worst first. Those that a comment accepts have "accepted_by".
json_t *sites_of(const GArray *scanned_units, const char *root, const char *build_path);

// A JSON string for `path`, relative to `root` if it is within it or beside it.
json_t *shown_path(const char *root, const char *path);
