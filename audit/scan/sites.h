// Turns the approximate operations that a scan found into sites, each with its rule, message,
// remedy and commands.
#pragma once

#include "scan/rules.h"
#include "scan/units.h"

const ScanRule *occurrence_rule(const Occurrence *occurrence);
Severity occurrence_severity(const Occurrence *occurrence);

const char *occurrence_message(const Occurrence *occurrence);
const char *occurrence_remedy(const Occurrence *occurrence);

// The audit of the operation alone, over a range that shows its risk.
const char *occurrence_command(const Occurrence *occurrence);

// The audit of the device function around it as its unit is built, or NULL unless that takes and
// gives plain numbers only. Paths start from `root`.
const char *occurrence_function_command(const Occurrence *occurrence, const ScannedUnit *scanned,
                                        const char *root, const ScanRequest *request);

// One site for each line and rule, worst first. Those that a comment accepts are marked.
ScanSite **sites_of(ScannedUnit **scanned_units, const char *root, const ScanRequest *request);

// The device functions that no unit compiled, and whose text spells what would be a site.
ScanSite **unseen_functions_of(ScannedUnit **scanned_units, const char *root);

// `path`, relative to `root` if it is within it or beside it.
const char *shown_path(const char *root, const char *path);
