// Finds the lines of a project that --use_fast_math changes, from the PTX of both builds.
#pragma once

#include "core/error.h"
#include "project/project.h"
#include "result/scan.h"

typedef struct {
    const char *arch;       // "sm_90", or NULL for every target of each unit
    const char *build_path; // what -p was given, for the commands that are suggested; or NULL
    const char *baseline;   // the path of an earlier scan's JSON, or NULL
    const char *fail_on;    // a severity, or NULL
    bool names_files; // the user named the files, and no build says which of their code is used
    void (*show_progress)(void *context, double share, const char *name); // or NULL
    void *context;
} ScanRequest;

// A unit whose file ends in .ptx is read as it is.
// Units that do not compile are listed in the result, and are no error.
Scan *scan_project(const Project *project, const ScanRequest *request, GError **error);

// Marks each site by the result of `run` in the file `saved`. It is bad input if a source of that
// run has changed since.
bool scan_settle(Scan *scan, const char *saved, GError **error);

// The NULL-terminated `paths`, with each folder replaced by the CUDA sources and headers under it.
// Hidden folders and CMake's own are passed over. A folder without any is bad input.
const char **cuda_files_of(const char *const *paths, GError **error);

// Whether the name is one that a build would include, and not compile.
bool is_header_name(const char *path);

// Passes over hidden files and folders, and CMake's own.
bool add_files_under(const char ***files, const char *folder, bool (*is_wanted)(const char *path),
                     GError **error);
