// Joins the sightings of all units into one site for each line and rule.
#pragma once

#include "scan/units.h"

// A JSON array, worst first. Those that a comment accepts have "accepted_by".
json_t *sites_of(const GArray *scanned_units, const char *root, const char *build_path);

// A JSON string for `path`, relative to `root` if it is within it or beside it.
json_t *shown_path(const char *root, const char *path);

// Marks the sites that the document at `path` lists, unless they have become more severe.
typedef struct Baseline Baseline;
Baseline *baseline_read(const char *path, GError **error);
void baseline_accept(Baseline *baseline, json_t *sites, const char *root);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)
