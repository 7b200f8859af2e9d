// The line of the user's code that each PTX instruction came from.
#pragma once

#include "ptx/flow.h"

typedef struct {
    const char *file; // absolute and interned; NULL for no place
    int line;
} Place;

// For hash tables whose keys start with a Place.
guint place_hash(gconstpointer place);
gboolean place_equal(gconstpointer a, gconstpointer b);

typedef struct {
    Place place;          // the innermost that is not in a system header
    Place caller;         // the outermost such place, if the code was inlined into it
    const char *function; // the mangled name of the device function around `place`, or NULL
    const char *library;  // the system header that holds the instruction itself, or NULL
    bool is_guess;        // the compiler gave no line, so `place` is where the result is used
    bool in_assembly;     // it was written as inline assembly
    bool in_safe_form;    // it is part of a function of mathaudit/safe.cuh
} Origin;

// Where PTX came from.
typedef struct {
    const char *folder;          // relative names start from it
    const char *file;            // absolute: what was compiled, or the PTX itself
    const char *const *includes; // nvcc's options, for -isystem=; or NULL
    const char *toolkit;         // the folder of the toolkit's headers, or NULL
    bool is_ptx_file;
} Provenance;

// Whether the absolute `path` is a header of the toolkit, the host or mathaudit, or under -isystem.
bool is_system_header(const Provenance *provenance, const char *path);

typedef struct Locator Locator;

// `text` is what `module` was read from. Code without line information is placed in the
// provenance's file: on its own line if that is the PTX, or else on line 1.
Locator *locator_new(const Provenance *provenance, PtxModule *module, const char *text);
void locator_free(Locator *locator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Locator, locator_free)

// One origin for each instruction of a function whose body has been read. Free with g_free().
Origin *locator_origins(Locator *locator, const PtxFunction *function, const Flow *flow);

// The origin of the first instruction on another line that takes up the result, or NULL.
const Origin *origin_of_use(const PtxBody *body, const Flow *flow, const Origin *origins,
                            const PtxInstruction *instruction);

// For messages: "a.cuh:3, inlined at b.cu:9", or "an unknown line". `instruction` may be NULL.
char *describe_place(const PtxModule *module, const PtxInstruction *instruction);
