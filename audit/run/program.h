// A user's whole program: the command that runs it, its CUDA sources, and their PTX in any build.
#pragma once

#include "compile/variant.h"
#include "gpu/device.h"
#include "launch/job.h"
#include "project/builds.h"
#include "result/run.h"
#include "run/binaries.h"

// The GPU that a program runs on.
typedef struct {
    int index;
    bool is_named; // by the user, and then the program sees no other
    Device device;
    const char *cupti;
} RunGpu;

typedef struct {
    const RunGpu *gpu;  // NULL for the emulator
    Project *project;   // with -p; NULL if the program is to be built from `files`
    const char **files; // CUDA and host sources, objects and libraries
    const char **build_flags;
    const char **unit_flags; // "FILE=FLAGS": the floating-point flags of one file, for as-built
    const char **words;      // with -p the whole command, or else the arguments
} ProgramRequest;

typedef struct {
    const UnitBuild *build;
    const char *binary; // the executable or library that is known to hold it, or NULL
    const char **files; // the user's own that it reads, once it has been compiled
} ProgramSource;

// What the program registers as one: a source, or those that -rdc links together.
typedef struct {
    ProgramSource **sources;
    // With no sources, it runs in every build as the PTX file that this binary carried.
    const char *binary;
    const char *ptx;
} ProgramModule;

typedef struct {
    char *folder; // for all that is made; it goes with the program
    const RunGpu *gpu;
    const char **command;
    bool is_prebuilt;
    ProgramSource **sources;
    ProgramModule **modules;
    const char **caveats; // how its builds differ from the user's

    const Project *project;
    BinaryFile **binaries; // that the command names or needs, or that a run has shown
    ProgramSource **known; // one for each unit of the project that has been taken in
    bool takes_unseen;     // units that no binary is seen to hold
    bool takes_untouched;  // modules of the binaries that no unit accounts for, to emulate
    GHashTable *compiled;  // the path of a PTX file, by all that it was made from
    const char **link; // of a program of files: its flags, and its files other than CUDA sources
    int files_made;
} UserProgram;

// How to compile one source: an edited copy may stand in for it, under the same base name.
typedef struct {
    const ProgramSource *source;
    const char *file;
    const char **flags;
    const char **options;  // for a copy: in place of the source's own, to find edited headers
    const char **replaced; // and the files that it must not read, since copies stand for them
} SourceRecipe;

// The device code of the whole program, in one variant.
typedef struct {
    const char *name;
    const Variant *variant; // for the sources with no recipe; as-built gives each its own flags
    SourceRecipe **recipes;
    JobImage **images; // one for each module, once it is compiled
} ProgramBuild;

// Compiles nothing yet.
UserProgram *user_program_open(const ProgramRequest *request, GError **error);
void user_program_close(UserProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UserProgram, user_program_close)

// Learns from a run of a prebuilt program which binaries it uses, as a script may hide them.
// `lacked` says that a kernel had no source. If the sources change, the builds must be compiled
// again, and the run repeated.
bool user_program_learn(UserProgram *program, const char **binaries, bool lacked, bool *changed,
                        GError **error);

// Compiles in parallel what the builds need, and nothing twice. The first call also links a program
// that is built from files.
bool user_program_compile(UserProgram *program, ProgramBuild **builds, GError **error);

SourceRecipe program_recipe(const ProgramBuild *build, const ProgramSource *source);

// The path of a source's PTX in a build, or NULL if it has not been compiled so.
const char *program_ptx(const UserProgram *program, const ProgramBuild *build,
                        const ProgramSource *source);

// Fails if a compiled source has changed since the user built it into the program.
bool user_program_check_fresh(const UserProgram *program, const ProgramSource *source,
                              GError **error);

// Sets the result's `root` and `sources`, once the program has been compiled.
void run_note_sources(RunResult *result, const UserProgram *program);

// Of the GPU, real or emulated: 90 for sm_90.
int user_program_arch(const UserProgram *program);

// A new name in the program's folder.
const char *user_program_new_path(UserProgram *program, const char *suffix);
