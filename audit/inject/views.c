// Logs what the host gets from the device with no copy: the managed and mapped memory that it reads
// in place, and what kernels print.
#include "inject/buffers.h"

#include "shadow/guard.h"

static bool has_unseen;

static void note_unseen_views(const char *why) {
    g_autofree char *caveat = g_strconcat(
        "managed or mapped memory was not compared at every wait of the host's, ", why, NULL);
    trace_add_caveat(&injection.auditor.writer.trace, caveat);
}

void views_note_written(ShadowBuffer *buffer) {
    buffer->has_end_view = false;
    if (injection.auditor.job->logs_copies)
        has_unseen |= buffer->is_unseen |= buffer->kind != MEMORY_DEVICE;
}

static bool is_read_in_place(const ShadowBuffer *buffer) {
    return buffer->kind == MEMORY_MANAGED || (buffer->kind == MEMORY_PINNED && buffer->is_shared);
}

void views_note_launch(void) {
    if (!injection.auditor.job->logs_copies)
        return;
    g_autoptr(GError) error = NULL;
    if (!copy_log_note_launch(copy_log, &error))
        injection_give_up(NULL, "%s", error->message);
    // Most launches run with no guard, and every run of the program has to log the same buffers.
    PTR_ARRAY_FOR_EACH (ShadowBuffer, each, program_buffers->buffers)
        if (is_read_in_place(each))
            views_note_written(each);
}

// A copy leaves managed pages where they are, so the next launch takes as long as it would have.
static void show(const ShadowBuffer *buffer, ReadKind how) {
    enum { PIECE = 1 << 30 };
    for (size_t at = 0; at < buffer->size; at += PIECE) {
        size_t size = MIN(buffer->size - at, PIECE);
        g_autofree uint8_t *bytes = g_malloc(size);
        g_autofree uint8_t *tags = buffer->pages ? g_malloc(tag_count(size)) : NULL;
        if (!SHADOW_DEVICE.copy(bytes, buffer->start + at, size, NULL)) {
            note_unseen_views("since it could not be read");
            return;
        }
        note_addresses(bytes, size);
        if (tags)
            buffer_read_tags(buffer, at, size, tags);
        log_readback((Readback){bytes, tags, size, .offset = at, .how = how}, buffer);
    }
}

static int by_serial(const void *a, const void *b) {
    return (*(ShadowBuffer *const *)a)->serial > (*(ShadowBuffer *const *)b)->serial ? 1 : -1;
}

static void show_unseen(bool is_last) {
    static ViewBudget budget;
    if (!has_unseen || !current_context())
        return;
    bool is_due = views_are_due(&budget) || is_last;
    if (!is_due || !machine_quiesce()) {
        if (!injection.auditor.writer.trace.stop)
            note_unseen_views(is_due ? "since the GPU was not at rest"
                                     : "but past 128 MiB only at ever rarer ones and the last");
        return;
    }
    g_autoptr(GPtrArray) unseen = g_ptr_array_new();
    PTR_ARRAY_FOR_EACH (ShadowBuffer, buffer, program_buffers->buffers)
        if (buffer->is_unseen)
            g_ptr_array_add(unseen, buffer);
    g_ptr_array_sort(unseen, by_serial);
    PTR_ARRAY_FOR_EACH (ShadowBuffer, buffer, unseen) {
        show(buffer, READ_AT_WAIT);
        budget.logged += buffer->size;
        buffer->is_unseen = false;
    }
    has_unseen = false;
}

void views_show(void) {
    show_unseen(false);
}

static void show_ends(GPtrArray *due) {
    if (!machine_quiesce()) {
        if (!injection.auditor.writer.trace.stop)
            note_unseen_views("since the GPU was not at rest");
        return;
    }
    g_ptr_array_sort(due, by_serial);
    PTR_ARRAY_FOR_EACH (ShadowBuffer, buffer, due) {
        show(buffer, READ_AT_END);
        buffer->has_end_view = true;
    }
}

void views_show_last(ShadowBuffer *going) {
    if (!injection.auditor.job->logs_copies)
        return;
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    CUcontext context = NULL;
    for (guint i = 0; i < (going ? 1 : program_buffers->buffers->len); i++) {
        ShadowBuffer *buffer = going ?: program_buffers->buffers->pdata[i];
        if (is_read_in_place(buffer) && !buffer->has_end_view) {
            g_ptr_array_add(due, buffer);
            context = (CUcontext)buffer->context;
        }
    }
    // The thread that ends the program may never have used CUDA.
    bool is_pushed = context && !current_context() && !cuCtxPushCurrent(context);
    if (!going || going->is_unseen)
        show_unseen(true);
    if (due->len && current_context())
        show_ends(due);
    if (is_pushed)
        cuCtxPopCurrent(NULL);
}

static bool kernel_prints(const LoadedModule *module, const char *name) {
    g_autoptr(GuardedKernel) guarded =
        strstr(module->ptx, "vprintf") ? guard_kernel(module->ptx, name, 0, NULL) : NULL;
    return guarded && guarded->prints;
}

// It takes a guarded run. Launches are chosen by number, so that all runs log the same ones.
void views_show_printed(LoadedModule *module, const char *name) {
    enum { FIRST_LAUNCHES = 32 };
    static GHashTable *launches; // of each kernel, or 0 if it does not print
    launches = launches ?: g_hash_table_new(NULL, NULL);
    AuditedKernel *kernel = injection.in_hand->kernel;
    void *known = NULL;
    bool is_known = g_hash_table_lookup_extended(launches, kernel, NULL, &known);
    size_t number =
        (is_known ? known != NULL : kernel_prints(module, name)) + GPOINTER_TO_SIZE(known);
    g_hash_table_insert(launches, kernel, GSIZE_TO_POINTER(number));
    if (!number)
        return;
    bool is_chosen = number <= FIRST_LAUNCHES || !(number & (number - 1));
    g_autoptr(GArray) printed =
        is_chosen && machine_quiesce() ? shadow_run_for_printing(module, name) : NULL;
    size_t size = printed ? printed->len * sizeof(EmuPrintedValue) : 0;
    if (size)
        log_readback(
            (Readback){(uint8_t *)printed->data, tags_of_printed(size), size, .how = READ_PRINTED},
            NULL);
    g_autofree char *caveat =
        printed ? NULL
                : g_strdup_printf("what %s prints was compared end to end for only some launches",
                                  kernel->name);
    if (caveat)
        trace_add_caveat(&injection.auditor.writer.trace, caveat);
}
