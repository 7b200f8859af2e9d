// What a scan says about one sighting. Strings are newly allocated.
#pragma once

#include "scan/rules.h"
#include "scan/survey.h"

const ScanRule *sighting_rule(const Sighting *sighting);
Severity sighting_severity(const Sighting *sighting);

char *sighting_message(const Sighting *sighting);
char *sighting_remedy(const Sighting *sighting);

// The audit of the operation alone, with placeholders for its ranges.
char *sighting_command(const Sighting *sighting);

// The audit of the device function around it, or NULL unless that takes plain numbers only.
char *sighting_function_command(const Sighting *sighting, const char *file, const Unit *unit,
                                const char *build_path);
