// What a scan says about one sighting. Strings are newly allocated.
#pragma once

#include "scan/rules.h"
#include "scan/units.h"

const ScanRule *sighting_rule(const Sighting *sighting);
Severity sighting_severity(const Sighting *sighting);

char *sighting_message(const Sighting *sighting);
char *sighting_remedy(const Sighting *sighting);

// The audit of the operation alone, over a range that shows its risk.
char *sighting_command(const Sighting *sighting);

// The audit of the device function around it as its unit is built, or NULL unless that takes and
// gives plain numbers only. Paths start from `root`.
char *sighting_function_command(const Sighting *sighting, const ScannedUnit *scanned,
                                const char *root, const ScanRequest *request);

// "sm_90a"
char *target_name(Architecture target);
