// Tells which of a project's units went into the executable and libraries of a command.
#pragma once

#include "core/record.h"
#include "project/project.h"

// An ELF file with device code.
typedef struct {
    const char *path;
    const char **marks; // the name of nvcc's temporary file for each unit; none if it is stripped
} BinaryFile;

// Those among the executable, the files that the arguments name, and the libraries that they need.
BinaryFile **binaries_of_command(const char *executable, const char *const *arguments);

// NVIDIA's libraries and PyTorch's run to gigabytes, and hold nothing of the user's.
bool binary_is_vendors(const char *path);

// Adds the file at `path`, if it is one and is not in the list.
void binaries_add(BinaryFile ***binaries, const char *path);

// Whether it registers a kernel of this mangled name.
bool binary_has_kernel(const BinaryFile *binary, const char *name);

// The PTX of each of its modules with kernels, for the newest target up to compute_`newest`.
char **binary_ptx(const BinaryFile *binary, unsigned newest);

typedef enum {
    UNIT_PRESENT,
    UNIT_UNSEEN, // a child process, a plug-in or a stripped binary may still have it
    UNIT_ABSENT, // the binaries have another build of the same source
} UnitPresence;

// `units` are all the project's. `holder` gets the binary of a unit that is present.
UnitPresence unit_presence(BinaryFile **binaries, Unit **units, const Unit *unit,
                           const BinaryFile **holder);
