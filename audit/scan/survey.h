// The approximate operations of one unit: those that the flag brings, and those that it does not.
#pragma once

#include "compile/nvrtc.h"
#include "project/project.h"
#include "scan/definitions.h"

typedef enum {
    CAUSE_FLAG, // the build without the flag is precise here
    CAUSE_HAND, // approximate in both builds
    CAUSE_PTX,  // seen in a PTX file, which has no second build
} Cause;

typedef struct {
    Operation operation;
    Cause cause;
    bool doubtful; // it may be a step of a precise function on the same line
} Sighting;

typedef struct {
    GArray *sightings;   // of Sighting
    GArray *flushing;    // of Place: where the flag adds flush-to-zero
    GArray *definitions; // of Definition; NULL for a PTX file
    GHashTable *files;   // the interned paths of all that it includes; likewise
    bool has_device_code;
    char *target; // "sm_90"
} UnitSurvey;

// `precise` is empty for a PTX file.
bool survey_unit(const Unit *unit, const Compiled *precise, const char *fast, UnitSurvey *survey,
                 GError **error);
void survey_clear(UnitSurvey *survey);
