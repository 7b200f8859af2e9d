// Reads options into a request.
#pragma once

#include "cli/options.h"
#include "plan/request.h"

Request *request_of_options(const Options *options, GError **error);

// The parts of it, each in a file of its own.
bool read_subjects(const Options *options, Request *request, GError **error);
bool read_builds(const Options *options, Request *request, GError **error);
bool read_limits(const Options *options, Request *request, GError **error);
bool read_shard(const Options *options, Request *request, GError **error);
bool read_skipped(const Options *options, Request *request, GError **error);

// Parts of those: --source; -p without it; and the compilers with their target.
bool read_source(const Options *options, Request *request, GError **error);
bool read_project_flags(const Options *options, Request *request, GError **error);
bool read_toolchain(const Options *options, Request *request, GError **error);

// Refuses --allow and --gate where there is no limit for them to qualify.
bool check_limits(const Options *options, const Request *request, GError **error);

// The names of the variants that run when --variants is not given.
char **default_variants(const Options *options);

bool has_variant(const Request *request, const char *name);

// --type, which must be a floating type. Leaves `type` alone if it was not given.
bool read_float_type(const Options *options, const char *name, Type *type, GError **error);
