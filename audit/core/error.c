#include "core/error.h"

GError **error_set(GError **error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(MATHAUDIT_ERROR, (int)status, format, arguments));
    va_end(arguments);
    return error;
}

Status status_of_error(const GError *error) {
    return error->domain == MATHAUDIT_ERROR ? (Status)error->code : STATUS_BAD_INPUT;
}

Status status_worst(Status a, Status b) {
    static const int rank[] = {[STATUS_OK] = 0,
                               [STATUS_NOT_MEASURED] = 1,
                               [STATUS_LIMIT_BROKEN] = 2,
                               [STATUS_BAD_INPUT] = 3};
    return rank[a] >= rank[b] ? a : b;
}

bool errors_propagate_first(GError **errors, size_t count, GError **error) {
    bool clean = true;
    for (size_t i = 0; i < count; i++) {
        if (errors[i] && clean) {
            g_propagate_error(error, g_steal_pointer(&errors[i]));
            clean = false;
        }
        g_clear_error(&errors[i]);
    }
    return clean;
}
