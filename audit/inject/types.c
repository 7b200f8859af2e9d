// Chooses the launches that get a guarded run only to learn the types of what they store, which the
// log of copies needs, and notes what the others may have written.
#include "inject/buffers.h"

#include "launch/kinds.h"

static ShadowBuffer *buffer_of(const PointerArgument *argument) {
    return (void *)(argument->declared - offsetof(ShadowBuffer, declared));
}

// Launches with equal digests are taken to store the same types in the same places. It changes
// when a buffer that the kernel may write has been used for another type.
static void *digest_of(const GArray *arguments) {
    const GpuLaunch *launch = injection.in_hand;
    uint64_t digest = (uintptr_t)launch->kernel;
#define MIX(value) digest = (digest ^ digest >> 32 ^ (value)) * 0x9e3779b97f4a7c15
    for (size_t at = 0; at < launch->parameter_bytes; at++)
        MIX(launch->parameters[at]);
    MIX(launch->config.gridDimX * (uint64_t)launch->config.gridDimY * launch->config.gridDimZ);
    FOR_EACH_ELEMENT (PointerArgument, argument, arguments) {
        MIX(buffer_of(argument)->serial);
        MIX(argument->pointee.is_const ? 0 : buffer_of(argument)->retypings);
    }
    return GSIZE_TO_POINTER(digest);
}

// A guarded run costs many launches, so only each kernel's first is certain to get one, and then a
// few that differ from those before. Returns whether the buffers' tags hold for this launch.
static bool learn_types(LoadedModule *module, const char *name, const GArray *arguments) {
    enum { MOST_OF_A_KERNEL = 64, SURE_OF_A_KERNEL = 8, MICROSECONDS = 2000000 };
    static int64_t spent;
    static GHashTable *typed;   // digests
    static GHashTable *runs_of; // by kernel
    typed = typed ?: g_hash_table_new(NULL, NULL);
    runs_of = runs_of ?: g_hash_table_new(NULL, NULL);
    if (g_hash_table_contains(typed, digest_of(arguments)))
        return true;
    int runs = GPOINTER_TO_INT(g_hash_table_lookup(runs_of, injection.in_hand->kernel));
    bool has_new_buffer = false;
    FOR_EACH_ELEMENT (PointerArgument, argument, arguments)
        has_new_buffer |= !argument->pointee.is_const &&
                          (!buffer_of(argument)->pages || buffer_of(argument)->retypings);
    if ((runs && spent > MICROSECONDS) ||
        runs >= (has_new_buffer ? MOST_OF_A_KERNEL : SURE_OF_A_KERNEL))
        return false;
    g_hash_table_insert(runs_of, injection.in_hand->kernel, GINT_TO_POINTER(runs + 1));
    if (!shadow_can_guard(module, name) || !machine_quiesce())
        return false;
    int64_t start = g_get_monotonic_time();
    bool has_types = shadow_run_for_types(module, name);
    spent += g_get_monotonic_time() - start;
    if (has_types)
        g_hash_table_add(typed, digest_of(arguments));
    return has_types;
}

void shadow_on_launch(LoadedModule *module, const char *name) {
    const RunJob *job = injection.auditor.job;
    static bool has_fresh_tags;
    g_autoptr(GArray) arguments = NULL;
    if (module) {
        buffers_add_variables(module);
        arguments = pointer_arguments();
    }
    FOR_EACH_ELEMENT (PointerArgument, argument, arguments)
        buffer_of(argument)->is_shared |= !argument->pointee.is_const;
    views_note_launch();
    if (module && job->logs_copies)
        views_show_printed(module, name);
    // Two logs are compared by the tags of the first.
    if (!job->logs_copies || job->driving || job->reorders)
        return;
    if (module && learn_types(module, name, arguments)) {
        has_fresh_tags = true;
    } else if (module) {
        FOR_EACH_ELEMENT (PointerArgument, argument, arguments) {
            ShadowBuffer *buffer = buffer_of(argument);
            buffer->has_untagged_writes |= !argument->pointee.is_const;
            buffer->has_doubtful_tags |= !argument->pointee.is_const && buffer->retypings;
        }
    } else if (has_fresh_tags) {
        PTR_ARRAY_FOR_EACH (ShadowBuffer, buffer, program_buffers->buffers)
            buffer->has_doubtful_tags |= buffer->pages != NULL;
        has_fresh_tags = false;
    }
}
