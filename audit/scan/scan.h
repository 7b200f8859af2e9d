// Finds the lines of a project that --use_fast_math changes, from the PTX of both builds.
#pragma once

#include "project/project.h"

#include <jansson.h>

typedef struct {
    int threads;            // 0 for one on each processor
    const char *arch;       // "sm_90", or NULL for one that each unit is built for
    const char *build_path; // what -p was given, for the commands that are suggested; or NULL
    const char *baseline;   // the path of an earlier scan's JSON, or NULL
    const char *fail_on;    // a severity, or NULL
    void (*progress)(int done, int total); // called from one thread at a time; may be NULL
} ScanRequest;

// The document that docs/scan.md describes. A unit whose file ends in .ptx is read as it is.
// Units that do not compile are listed in the document, and are no error.
json_t *scan_project(const Project *project, const ScanRequest *request, GError **error);

// The exit status that the document deserves.
Status scan_status(const json_t *document);
