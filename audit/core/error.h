// Library code reports through GError. The code is the exit status that the failure deserves.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STATUS_OK = 0,
    STATUS_LIMIT_BROKEN = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_NOT_MEASURED = 3,
} Status;

#define MATHAUDIT_ERROR (g_quark_from_static_string("mathaudit"))

// Both set `error` and return false. A message names the input, the cause and the way out.
bool fail_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_measure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Errors of other domains come from reading or writing the user's files, so they are bad input.
Status status_of_error(const GError *error);

// Bad input outranks a broken limit, which outranks a failure to measure.
Status status_worst(Status a, Status b);

// For parallel work: moves the first error that is set to `error`, and frees the others.
// Returns true if none is set.
bool errors_propagate_first(GError **errors, size_t count, GError **error);
