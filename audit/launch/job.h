// What mathaudit asks of the library that it puts into a user's program, for one run of it.
// The answer is a trace (launch/trace.h) and a log of copies (launch/copies.h) in the job's folder.
#pragma once

#include "launch/compare.h"
#include "launch/site.h"

// One variant of a unit, compiled with -lineinfo.
typedef struct {
    const char *ptx;      // the absolute path of a file
    bool fmad;            // whether ptxas may fuse: see ptxas_may_fuse()
    const char **options; // the user's others for ptxas, such as -maxrregcount=64
} JobImage;

// What the program registers as one module: a source file, or all those that -rdc links together.
// It is known by the names of its kernels and variables: see launch/names.h.
typedef struct {
    const char *source;    // absolute
    const char *folder;    // where it was compiled
    const char **includes; // nvcc's options, of which -isystem= tells the user's lines from others
    JobImage **images;     // one for each variant of the job
} JobUnit;

enum { LAUNCHES_ALL = -1, LAUNCHES_DEFAULT = 0, DEFAULT_LAUNCH_COUNT = 12 };

typedef struct {
    const char *folder;    // absolute, empty, and for this run alone
    const char **variants; // names; the first is the one that the others are compared with
    const char *toolkit;   // the folder of its headers, as in Provenance
    JobUnit **units;
    bool units_in_link_order; // which then tells apart units whose kernels have the same names
    int threads;              // 0 for all
    double deadline;          // for launches, in seconds of the monotonic clock; 0 for none

    // On a GPU. The emulator's `arch` is 0.
    int arch;          // 90 for sm_90
    const char *cupti; // the toolkit's library, for a program that has not loaded its own
    const char *ptxas; // or NULL
    const char *cache; // a folder that lasts for the whole audit

    // The program goes on with the results of this variant.
    int driving;
    bool reorders;            // run its blocks and warps in another order, for end-to-end noise
    MathSite **precise_sites; // made precise within it, for end-to-end blame
    MathSite **probed_sites;  // reported in the trace's `sightings`; slow, so give only a few
    bool logs_copies;

    // Replay chosen launches in every other variant. `driving` must be 0.
    bool compares;
    int launches;              // of each kernel, or one of the LAUNCHES_ values
    const char **kernel_globs; // none for all kernels: see kernel_is_chosen()
    Tolerance tolerance;

    // The folder of an earlier run of the first variant, or NULL. Its counts let the compared
    // launches reach each kernel's last, and tell an endless loop much sooner.
    const char *earlier;
} RunJob;

// Saves the job in its folder, and returns `environment` (which it takes) with what a program needs
// to load the library of the job's back end and find the job.
char **job_environment(const RunJob *job, char **environment, GError **error);

// The path of the library that is injected into programs on a GPU.
char *injected_library(GError **error);

// In the program: the job that its environment names.
const RunJob *job_of_process(GError **error);

// Whether launch `number`, counted from 1, is compared. See RunJob for `wanted`. Half are the first
// ones. The rest are spread evenly up to the last or, if `total` is 0, ever further apart.
bool launch_is_chosen(uint64_t number, int wanted, uint64_t total);
