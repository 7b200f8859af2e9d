#include "support/test.h"

#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_SKIPPED = 77 };

Device require_gpu(void) {
    Device device;
    g_autoptr(GError) error = NULL;
    if (!device_open(0, &device, &error)) {
        printf("skipped: %s\n", error->message);
        exit(STATUS_SKIPPED);
    }
    return device;
}

Device require_modelled_gpu(void) {
    Device device = require_gpu();
    if (device.arch != MODELLED_ARCHITECTURE) {
        printf("skipped: the model is of sm_%d, and this GPU is sm_%d\n", MODELLED_ARCHITECTURE,
               device.arch);
        exit(STATUS_SKIPPED);
    }
    return device;
}

void assert_error(GError **error, Status status, const char *part) {
    const char *message = *error ? (*error)->message : "";
    if (!*error || !strstr(message, part))
        fail_msg("expected an error with \"%s\", got \"%s\"", part, message);
    assert_int_equal(status_of_error(*error), status);
    g_clear_error(error);
}
