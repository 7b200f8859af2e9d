// What the user asked for, checked and typed. It says nothing of where it came from.
#pragma once

#include "gate/gate.h"
#include "project/revision.h"
#include "subject/build.h"

typedef struct {
    Subject **subjects; // with -p, each once for each build
    bool has_rivals;    // they are implementations of one thing, to be compared
    Revision *revision; // for --against-git, or NULL
    Variant **variants;
    bool compilers[COMPILER_COUNT]; // none set for the default
    int arch;                       // 0 for the back end's own
    bool names_nvcc;                // so the units that are linked in do not serve
    Variant *against;               // the build to judge against, or NULL
    const char **notes;             // what the user should know of the project's builds

    const char *inputs; // the path of a file of them, or NULL
    const char **ranges;
    bool exhaustive;
    uint64_t samples; // 0 for the default
    uint64_t seed;
    bool searches;
    uint64_t search_inputs; // 0 for the default
    uint64_t shard;
    uint64_t shard_count;

    Limits limits;
    Gate gate;
    bool is_shard; // so its tallies are saved, even as the one part of one
    bool digest_only;
    bool timed;
    bool mapped; // each result gets an ErrorMap
} Request;

// With no subjects or variants yet, and every default.
Request *request_new(void);

// Removes the files of --against-git. The request itself lasts.
void request_close(Request *request);

// How many subjects there are for one build of the project. Those of the first come first.
size_t subjects_of_first_build(const Request *request);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_close)
