// What the steps of tuning share: the program's units, the lines to blame, and the mixes tried.
#pragma once

#include "explain/parts.h"
#include "rewrite/patch.h"
#include "sweep/backend.h"
#include "tune/tune.h"

// A CUDA file, which gets one set of flags however often it is built.
typedef struct {
    size_t number;
    const char *file;
    const ProgramSource **sources; // each build of it, in each command's program
    const char **files;            // the user's own that they read
    MathSite **guilty;
    double saving; // of all the time in kernels, by the plain flag; NaN if it is not known
    bool has_slowed_kernel;
    Parts relevant; // those that change a kernel which ran
} TunedUnit;

// A build to try: flags for each unit, and edits to the source.
typedef struct {
    Parts *parts; // by unit
    UseEdit **edits;
    // Once it has been tried:
    FileChange **changes;
    bool passes;
    double speedup;
    double spread;     // as a share of the speed-up; 0 for an estimate
    MathSite **blamed; // if it fails; by their lines in the source as it is
} MathMix;

typedef struct {
    RunRequest request;
    RunSession session; // its program may be another command's too
    const char **words; // so this is set as the program's command before each run
    ProgramBuild *fast;
    const Execution *fast_run;
    RunResult *flagged; // what the plain flag does
    MathSite **late;    // to blame end to end, where no kernel has the blame
} TunedCommand;

typedef struct {
    const TuneRequest *request;
    const char *folder; // the working folder: nothing outside it is edited
    TunedCommand **commands;
    TunedUnit **units;
    MathSite **slowed; // the sites of the kernels that the flag slows down
    SourceSet sources;
    const char **host_files; // C and C++ that no unit reads, once they have been looked for
    bool has_unread_folder;  // so there may be more
    GHashTable *includes;    // the cache of unit_inclusion()
    GHashTable *copies;      // of UnitCopy, by the source and its changes
    GHashTable *trials;      // of MathMix, by its flags and its patch
    SiteSighting **seen;     // every site that ran, once a search has asked where the time goes
    MathMix *best;
    Backend *backend; // while ranges are swept
    TuneResult *result;
    GError *failure; // once it is set, nothing more is tried
} Tuner;

// trial.c
bool unit_reads(const TunedUnit *unit, const char *file);
Unit **project_units(const Tuner *tuner); // NULL without -p
bool unit_is_tuned(const Tuner *tuner, const Unit *unit);
const char *flags_of_parts(Parts parts);
const char *tuner_path(const Tuner *tuner, const char *file); // as the user would type it

// Of all the commands, each counting alike.
double speedup_of_all(RunResult **results);
double spread_of_all(RunResult **results);

// `mix` with other flags for a unit, and more edits.
MathMix *mix_with(const Tuner *tuner, const MathMix *mix, const TunedUnit *unit, Parts parts,
                  UseEdit **edits);

// Sets its changes. Returns an equal mix that was noted before, or NULL.
const MathMix *mix_note(Tuner *tuner, MathMix *mix);

// Builds it from the edited source, and judges it as `run` would. Returns whether it passes.
bool mix_try(Tuner *tuner, MathMix *mix);

// sites.c
Parts part_of_site(const MathSite *site);
MathSite *math_site_of(const RunSite *site);

// Fills in the units from what the plain flag did.
void find_units(Tuner *tuner);

// The calls or divisions of some sites, whose types are then known wherever that matters.
void prepare_sites(Tuner *tuner, MathSite **sites, UseForm first, UseForm last);

// Edits that give a site the form, or NULL if it cannot have it.
UseEdit **site_edits(Tuner *tuner, const MathSite *site, UseForm form);

// Names a site in the result, with the reason why it has no edits.
void leave_site_alone(Tuner *tuner, const MathSite *site);

// The form that a mix gives it, if any.
const UseEdit *edit_of_site(Tuner *tuner, const MathMix *mix, const MathSite *site);

// neighbours.c: notes in a use what else shares its text.
void meet_neighbours(Tuner *tuner, MathUse *use);

// search.c: sets `best`.
void search_mixes(Tuner *tuner);

// ranges.c: the operands that each site meets in a mix, and how often it runs.
SiteSighting **probe_mix(Tuner *tuner, const MathMix *mix);
void sweep_fast_lines(Tuner *tuner);

// trap.c: the input nearest to the ranges at which `fast` has a finding that `precise` has not, or
// errs by more than `limit`: relatively, but for results below `scale`. `trap` is NULL if none
// does. With `is_of_magnitude` only the first argument varies, and is never negative.
bool find_trap(const Runner *precise, const Runner *fast, const FastLine *line,
               bool is_of_magnitude, double limit, double scale, RangeTrap **trap, GError **error);

// cmake.c: lines that give each unit its flags. It adds notes on what they cannot do.
const char *cmake_lines(const Tuner *tuner);

// The CMake targets that build a unit for other programs, or NULL.
const char **untuned_targets(const Tuner *tuner, const Unit *unit);

// advice.c: the CMake lines and the gate.
void write_advice(const Tuner *tuner);
