// The CUDA units of a user's project, and the flags that its build gives to each.
#pragma once

#include "core/error.h"
#include "core/strings.h"

// Every list is NULL-terminated with one option in each word, as nvcc_compile() takes them.
// Paths are absolute. Options for outputs, dependencies, linking and diagnostics are left out.
typedef struct {
    const char *folder; // where the command runs
    const char *file;
    const char *output;       // of -o, or NULL
    const char **twins;       // the outputs of later commands that are otherwise the same; or NULL
    const char **includes;    // -I/a, -isystem=/b, -include=/c.h
    const char **definitions; // -DA=1, -UB
    const char **language;    // -std=c++17, -extended-lambda, -Xcompiler=-fopenmp
    const char *
        *float_flags;     // -use_fast_math, -ftz=false, -Xcompiler=-ffast-math: see float_mode_of()
    const char **targets; // compute_75, sm_90a, all-major, native; none for nvcc's default
    const char **for_ptxas;    // its own spellings, without -fmad and diagnostics; may be NULL
    bool is_debug;             // -G, without -dopt
    bool is_lightly_optimised; // by -Xptxas -O0 to -O2, or by --Ofast-compile
    const char *problem; // why the flags are incomplete, such as a missing response file, or NULL
} Unit;

typedef struct {
    Unit **units;         // in the build's order; a repeated command counts once
    const char **foreign; // CUDA files that some compiler other than nvcc builds
    Unit **foreign_units; // their commands, as far as they read like nvcc's
    char **variables;     // NAME=VALUE: what the commands read so far have set
    int script_depth;     // of the `source` commands that are being followed
} Project;

// `path` is compile_commands.json, a folder that holds one, a log of nvcc commands, or "-" for
// standard input. A project without any nvcc unit is bad input.
Project *project_read(const char *path, GError **error);

// The units of `nvcc FLAGS FILE`, for each of the NULL-terminated `files`, whatever its suffix.
// With none, there is one unit for code that is in no file.
Project *project_of_files(const char *const *files, const char *const *flags, GError **error);

// nvcc's `arguments` with the environment's flags and the response files put in. Flags that could
// not be read are left out, and the first such failure is in `error`.
const char **expanded_arguments(const char *folder, const char *const *arguments,
                                const char *const *assignments, GError **error);

// Whether some unit compiles the file with this resolved path.
bool project_compiles(const Project *project, const char *path);

// Drops all but the units whose sources are among the NULL-terminated `paths`, or in those folders.
bool project_narrow(Project *project, const char *const *paths, GError **error);

// Include paths, definitions and language options: no target and no floating-point flag.
const char **unit_options_for_nvcc(const Unit *unit);
const char **unit_options_for_nvrtc(const Unit *unit);

// Adds a -D word for each macro of the user's `text`, such as "NDEBUG,N=4" or "NDEBUG N=4". Fails
// where a blank could part two macros or belong to a value.
bool definitions_add(const char ***options, const char *text, GError **error);

// The text of a file of up to 1 GiB, or for "-" of standard input, as valid UTF-8.
char *read_build_text(const char *path, GError **error);
