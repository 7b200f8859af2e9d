// The rule, message, remedy and commands for one approximate operation that a scan found. Strings
// are newly allocated.
#pragma once

#include "scan/rules.h"
#include "scan/units.h"

const ScanRule *occurrence_rule(const Occurrence *occurrence);
Severity occurrence_severity(const Occurrence *occurrence);

char *occurrence_message(const Occurrence *occurrence);
char *occurrence_remedy(const Occurrence *occurrence);

// The audit of the operation alone, over a range that shows its risk.
char *occurrence_command(const Occurrence *occurrence);

// The audit of the device function around it as its unit is built, or NULL unless that takes and
// gives plain numbers only. Paths start from `root`.
char *occurrence_function_command(const Occurrence *occurrence, const ScannedUnit *scanned,
                                  const char *root, const ScanRequest *request);

// "sm_90a"
char *target_name(Architecture target);
