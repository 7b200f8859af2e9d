// Reads options into a request.
#pragma once

#include "cli/options.h"
#include "plan/request.h"

Request *request_of_options(const Options *options, GError **error);

// The parts of it, each in a file of its own.
bool read_subjects(const Options *options, Request *request, GError **error);
bool read_builds(const Options *options, Request *request, GError **error);

// --type, which must be a floating type. Leaves `type` alone if it was not given.
bool read_float_type(const Options *options, const char *name, Type *type, GError **error);

// --out-type, for a result of the type `computed`, which is also the default.
bool read_stored_type(const Options *options, Type computed, Type *stored, GError **error);
