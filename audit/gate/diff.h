// A bridge, while the page of a diff reads JSON.
#pragma once

#include "result/document.h"

#define comparison_status(comparison)                                                              \
    (text_is(comparison, "state", "regressed") ? STATUS_LIMIT_BROKEN                               \
     : text_is(comparison, "state", "missing") || text_is(comparison, "state", "incomparable")     \
         ? STATUS_NOT_MEASURED                                                                     \
         : STATUS_OK)
