// Compiles and surveys every unit of a project, in parallel.
#pragma once

#include "scan/scan.h"
#include "scan/survey.h"

typedef struct {
    const Unit *unit;
    Survey survey;
    char *failure; // NULL if it was surveyed
} ScannedUnit;

bool unit_is_ptx(const Unit *unit);
bool project_needs_nvcc(const Project *project);

// An array of ScannedUnit, in the project's order.
GArray *scan_units(const Project *project, const ScanRequest *request, GError **error);
