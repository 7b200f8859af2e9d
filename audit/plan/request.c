#include "plan/request.h"

#include "core/sampling.h"

Request *request_new(void) {
    Request *request = g_new(Request, 1);
    *request = (Request){.subjects = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free),
                         .variants = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free),
                         .notes = g_ptr_array_new_with_free_func(g_free),
                         .seed = DEFAULT_SEED,
                         .shard_count = 1,
                         .limits = LIMITS_NONE,
                         .timed = true};
    return request;
}

guint subjects_of_first_build(const Request *request) {
    const Subject *const *subjects = (const Subject *const *)request->subjects->pdata;
    guint count = 0;
    while (count < request->subjects->len &&
           g_strcmp0(subjects[count]->built.name, subjects[0]->built.name) == 0)
        count++;
    return count;
}

bool request_has_variant(const Request *request, const char *name) {
    for (guint v = 0; v < request->variants->len; v++)
        if (g_str_equal(((const Variant *)request->variants->pdata[v])->name, name))
            return true;
    return false;
}

void request_free(Request *request) {
    g_ptr_array_unref(request->subjects);
    g_ptr_array_unref(request->variants);
    g_clear_pointer(&request->against, variant_free);
    g_ptr_array_unref(request->notes);
    g_clear_pointer(&request->revision, revision_free);
    g_free(request->inputs);
    g_strfreev(request->ranges);
    gate_clear(&request->gate);
    g_free(request);
}
