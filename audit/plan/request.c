#include "plan/request.h"

#include "core/sampling.h"

Request *request_new(void) {
    Request *request = g_new(Request, 1);
    *request = (Request){.subjects = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free),
                         .variants = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free),
                         .seed = DEFAULT_SEED,
                         .shard_count = 1,
                         .limits = LIMITS_NONE,
                         .timed = true};
    return request;
}

void request_free(Request *request) {
    g_ptr_array_unref(request->subjects);
    g_ptr_array_unref(request->variants);
    g_clear_pointer(&request->against, variant_free);
    g_strfreev(request->as_built);
    g_free(request->inputs);
    g_strfreev(request->ranges);
    gate_clear(&request->gate);
    g_free(request);
}
