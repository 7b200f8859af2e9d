// cmocka, and what every test program shares.
#pragma once

#include "gpu/device.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// Opens the first GPU, or ends the program with the status that CTest shows as skipped.
Device require_gpu(void);
Device require_modelled_gpu(void); // of the architecture that the emulator models

// Fails the test with the error's message, if there is one.
#define assert_no_error(error)                                                                     \
    do {                                                                                           \
        if (error)                                                                                 \
            fail_msg("%s", (error)->message);                                                      \
    } while (0)

// Checks the status and a part of the message, then clears the error.
void assert_error(GError **error, Status status, const char *part);
