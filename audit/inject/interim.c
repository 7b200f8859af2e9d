// Until the table of device memory is in: saves all plain allocations on the host, with no guards.
#include "inject/shadow.h"

#include "launch/copies.h"

typedef struct {
    CUdeviceptr address;
    size_t size;
    uint8_t *before, *kept, *now;
} PlainBuffer;

static GArray *buffers;
static CopyLog *copies;

#define INTERIM __attribute__((weak))

INTERIM bool shadow_open(GError **error) {
    const RunJob *job = injection.auditor.job;
    buffers = g_array_new(false, true, sizeof(PlainBuffer));
    copies = copy_log_open(job->logs_copies ? job->folder : NULL, injection.auditor.writer.number,
                           error);
    return copies;
}

INTERIM void shadow_close(void) {}

INTERIM void shadow_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    if (call->callbackSite != CUPTI_API_EXIT || *(CUresult *)call->functionReturnValue)
        return;
    if (id == CALL(cuMemAlloc_v2))
        g_array_append_val(buffers, ((PlainBuffer){*GIVEN(cuMemAlloc_v2)->dptr,
                                                   .size = GIVEN(cuMemAlloc_v2)->bytesize}));
    for (guint i = 0; id == CALL(cuMemFree_v2) && i < buffers->len; i++)
        if (g_array_index(buffers, PlainBuffer, i).address == GIVEN(cuMemFree_v2)->dptr)
            g_array_remove_index(buffers, i);
    if (id == CALL(cuMemcpyDtoH_v2)) {
        copy_log_add(
            copies,
            &(Readback){GIVEN(cuMemcpyDtoH_v2)->dstHost, .size = GIVEN(cuMemcpyDtoH_v2)->ByteCount},
            NULL);
        copy_log_sha256(copies, injection.auditor.writer.heartbeat->copies_sha256);
    }
}

INTERIM void shadow_on_launch(LoadedModule *module G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                              bool may_run G_GNUC_UNUSED) {}

static void fetch(const PlainBuffer *buffer, uint8_t **to) {
    cuMemcpyDtoH(*to = g_realloc(*to, buffer->size), buffer->address, buffer->size);
}

INTERIM bool shadow_save(GError **error G_GNUC_UNUSED) {
    FOR_EACH_ELEMENT (PlainBuffer, buffer, buffers)
        fetch(buffer, &buffer->before);
    return true;
}

INTERIM bool shadow_keep(GError **error G_GNUC_UNUSED) {
    FOR_EACH_ELEMENT (PlainBuffer, buffer, buffers)
        fetch(buffer, &buffer->kept);
    return true;
}

INTERIM void shadow_restore(void) {
    FOR_EACH_ELEMENT (PlainBuffer, buffer, buffers)
        cuMemcpyHtoD(buffer->address, buffer->before, buffer->size);
}

INTERIM void shadow_resume(void) {
    shadow_restore();
}

INTERIM bool shadow_read(size_t index, BufferPair *pair) {
    if (index >= buffers->len)
        return false;
    PlainBuffer *buffer = &g_array_index(buffers, PlainBuffer, index);
    fetch(buffer, &buffer->now);
    *pair = (BufferPair){buffer->kept, buffer->now, .size = buffer->size};
    return true;
}

INTERIM LaunchResult shadow_guard(LoadedModule *module G_GNUC_UNUSED,
                                  const char *name G_GNUC_UNUSED,
                                  double seconds_allowed G_GNUC_UNUSED) {
    return (LaunchResult){0};
}

INTERIM void shadow_forget(LoadedModule *module G_GNUC_UNUSED) {}
