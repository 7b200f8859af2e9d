// Library code reports through GError. The code is the exit status that the failure deserves.
#pragma once

#include "core/record.h"

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STATUS_OK = 0,
    STATUS_LIMIT_BROKEN = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_NOT_MEASURED = 3,
} Status;

#define MATHAUDIT_ERROR (g_quark_from_static_string("mathaudit"))

GError **error_set(GError **error, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline G_GNUC_UNUSED bool error_gives_false(GError **error G_GNUC_UNUSED) {
    return false;
}

// Both set `error` and give false, in a way that the compiler can follow. A message names the
// input, the cause and the way out.
#define fail_input(error, ...) error_gives_false(error_set(error, STATUS_BAD_INPUT, __VA_ARGS__))
#define fail_measure(error, ...)                                                                   \
    error_gives_false(error_set(error, STATUS_NOT_MEASURED, __VA_ARGS__))

// The same, for a function that gives a pointer: these give NULL.
#define null_input(error, ...) ((void)fail_input(error, __VA_ARGS__), NULL)
#define null_measure(error, ...) ((void)fail_measure(error, __VA_ARGS__), NULL)

// Both put the place of the failure before the message that `error` has.
#define fail_within(error, ...) (g_prefix_error(error, __VA_ARGS__), false)
#define null_within(error, ...) (g_prefix_error(error, __VA_ARGS__), NULL)

// Errors of other domains come from reading or writing the user's files, so they are bad input.
Status status_of_error(const GError *error);

// Bad input outranks a broken limit, which outranks a failure to measure.
Status status_worst(Status a, Status b);

// For parallel work: moves the first error that is set to `error`, and frees the others.
// Returns true if none is set.
bool errors_propagate_first(GError **errors, size_t count, GError **error);
