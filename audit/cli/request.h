// Reads options into a request.
#pragma once

#include "cli/options.h"
#include "compile/linkage.h"
#include "plan/request.h"
#include "project/builds.h"
#include "texture/request.h"

Request *request_of_options(const Options *options, GError **error);

// The parts of it, each in a file of its own.
bool read_subjects(const Options *options, Request *request, GError **error);
bool read_builds(const Options *options, Request *request, GError **error);
bool read_limits(const Options *options, Request *request, GError **error);
bool read_shard(const Options *options, Request *request, GError **error);
bool read_skipped(const Options *options, Request *request, GError **error);

// Appends the subjects of one build of the project, or for NULL those of no project. With --source,
// several threads may call it at once.
typedef bool (*SubjectReader)(const Options *options, const Request *request,
                              const UnitBuild *build, Subject ***subjects, GError **error);
bool read_for_each_build(const Options *options, Request *request, SubjectReader read,
                         GError **error);
bool read_source(const Options *options, const Request *request, const UnitBuild *build,
                 Subject ***subjects, GError **error);

// -I and -D around a project's options, which may be NULL: the command line's include paths are
// searched first, and its definitions have the last word.
const char **compiler_options(const Options *options, const char **of_project, GError **error);

// Then no suggested command can read it again, and must name a unit and its flags instead.
bool project_is_piped(const Options *options);

// The variants of --flags, as a list, or NULL on failure.
Variant **read_own_variants(const Options *options, GError **error);

// The compilers, with their target.
bool read_toolchain(const Options *options, Request *request, GError **error);

// For the code of `build`, which may be NULL.
Linkage *read_linkage(const Options *options, const UnitBuild *build, GError **error);

// Refuses --allow and --gate where there is no limit for them to qualify.
bool check_limits(const Options *options, const Request *request, GError **error);

// The names of the variants that run when --variants is not given.
const char **default_variants(const Options *options, const Request *request);

// Takes what a range's end takes, and 2^N as NVIDIA writes its bounds. Leaves `figure` alone if the
// option was not given.
bool read_figure(const Options *options, const char *name, double *figure, GError **error);

// --type, which must be a floating type. Leaves `type` alone if it was not given.
bool read_float_type(const Options *options, const char *name, Type *type, GError **error);

bool describes_texture(const Options *options);

bool read_texture_request(const Options *options, TextureRequest *request, GError **error);

// Likewise --out-type, which may also be an 8-bit float or an integer.
bool read_stored_type(const Options *options, Type *type, GError **error);

// Each --expr, or else each name of --entry, once.
const char **implementations_of(const Options *options);

// Refuses options that contradict each other on what to judge against, and opens --against-git.
bool read_standard(const Options *options, Request *request, GError **error);

// Gives the subjects their --truth, and refuses several that cannot be compared.
bool read_rivals(const Options *options, Request *request, GError **error);

// Whether two subjects take the same inputs and give the same type. The names are for the error.
bool check_same_signature(const Subject *a, const char *a_name, const Subject *b,
                          const char *b_name, GError **error);
