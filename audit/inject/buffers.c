// Keeps the table of the program's buffers, from its calls that allocate and free them.
#include "inject/buffers.h"

MemoryTable *program_buffers;

static GHashTable *with_variables; // the context in which each LoadedModule's were added last

static void add(CUdeviceptr address, size_t size, MemoryKind kind) {
    if (address && size)
        memory_table_add(program_buffers, POINTER(address), size, kind, current_context());
}

// Registered memory may have another address on the device.
static CUdeviceptr device_address(void *host) {
    CUdeviceptr address = 0;
    return cuMemHostGetDevicePointer(&address, host, 0) ? 0 : address;
}

// Under capture it is only an address, until the graph runs.
static void add_pooled(const CUpti_CallbackData *call, CUdeviceptr address, size_t size,
                       CUstream stream) {
    if (!stream_is_captured(stream_of_call(call, stream)))
        add(address, size, MEMORY_DEVICE);
}

static void add_imported(CUdeviceptr address) {
    size_t size = 0;
    if (!cuMemGetAddressRange(&address, &size, address))
        add(address, size, MEMORY_DEVICE);
}

// Mapped memory is the device's once it may be written. Access is often granted again.
static void add_accessible(const cuMemSetAccess_params *granted) {
    CUdevice device = -1;
    cuCtxGetDevice(&device);
    for (size_t d = 0; d < granted->count; d++) {
        const CUmemAccessDesc *access = &granted->desc[d];
        if (access->location.type != CU_MEM_LOCATION_TYPE_DEVICE ||
            (device >= 0 && access->location.id != device))
            continue;
        const ShadowBuffer *known = memory_table_find(program_buffers, POINTER(granted->ptr));
        if (access->flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
            memory_table_remove(program_buffers, POINTER(granted->ptr), granted->size);
        else if (!known || known->start + known->size < POINTER(granted->ptr + granted->size))
            add(granted->ptr, granted->size, MEMORY_DEVICE);
    }
}

static void note_shared(CUdeviceptr address) {
    ShadowBuffer *buffer = memory_table_find(program_buffers, POINTER(address));
    if (buffer)
        buffer->is_shared = true;
}

static void drop(CUdeviceptr address) {
    ShadowBuffer *buffer = memory_table_find(program_buffers, POINTER(address));
    if (!buffer || buffer->start != POINTER(address))
        return;
    views_show_last(buffer);
    memory_table_remove(program_buffers, buffer->start, buffer->size);
}

static gboolean is_of(void *module G_GNUC_UNUSED, void *context, void *ending) {
    return context == ending;
}

static void drop_context(CUcontext context) {
    views_show_last(NULL);
    device_forget(context);
    for (guint i = program_buffers->buffers->len; context && i-- > 0;)
        if (((ShadowBuffer *)program_buffers->buffers->pdata[i])->context == context)
            g_ptr_array_remove_index(program_buffers->buffers, i);
    if (with_variables)
        g_hash_table_foreach_remove(with_variables, is_of, context);
}

static CUcontext primary_context(CUdevice device) {
    unsigned flags = 0;
    int is_active = 0;
    CUcontext context = NULL;
    cuDevicePrimaryCtxGetState(device, &flags, &is_active);
    if (is_active && !cuDevicePrimaryCtxRetain(&context, device))
        cuDevicePrimaryCtxRelease(device);
    return context;
}

// Only the last release ends the context, which is not known before.
static void release_primary(const CUpti_CallbackData *call, CUdevice device) {
    static CUcontext released;
    if (call->callbackSite == CUPTI_API_ENTER) {
        views_show_last(NULL);
        device_forget(released = primary_context(device));
    } else if (!primary_context(device)) {
        drop_context(released);
    }
}

void buffers_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    switch (id) {
        AFTER(cuMemAlloc_v2, add(*p->dptr, p->bytesize, MEMORY_DEVICE));
        AFTER(cuMemAllocPitch_v2, add(*p->dptr, *p->pPitch * p->Height, MEMORY_DEVICE));
        AFTER(cuMemAllocManaged, add(*p->dptr, p->bytesize, MEMORY_MANAGED));
        AFTER(cuMemHostAlloc, add(device_address(*p->pp), p->bytesize, MEMORY_PINNED));
        AFTER(cuMemAllocHost_v2, add(device_address(*p->pp), p->bytesize, MEMORY_PINNED));
        AFTER(cuMemHostRegister_v2, add(device_address(p->p), p->bytesize, MEMORY_PINNED));
        AFTER(cuMemHostGetDevicePointer_v2, note_shared(*p->pdptr));
        AFTER(cuMemAllocAsync, add_pooled(call, *p->dptr, p->bytesize, p->hStream));
        AFTER(cuMemAllocAsync_ptsz, add_pooled(call, *p->dptr, p->bytesize, p->hStream));
        AFTER(cuMemAllocFromPoolAsync, add_pooled(call, *p->dptr, p->bytesize, p->hStream));
        AFTER(cuMemAllocFromPoolAsync_ptsz, add_pooled(call, *p->dptr, p->bytesize, p->hStream));
        AFTER(cuIpcOpenMemHandle_v2, add_imported(*p->pdptr));
        AFTER(cuMemPoolImportPointer, add_imported(*p->ptr_out));
        AFTER(cuMemSetAccess, add_accessible(p));
        BEFORE(cuMemUnmap, memory_table_remove(program_buffers, POINTER(p->ptr), p->size));
        BEFORE(cuMemFree_v2, drop(p->dptr));
        BEFORE(cuMemFreeAsync, drop(p->dptr));
        BEFORE(cuMemFreeAsync_ptsz, drop(p->dptr));
        BEFORE(cuMemFreeHost, drop(device_address(p->p)));
        BEFORE(cuMemHostUnregister, drop(device_address(p->p)));
        BEFORE(cuIpcCloseMemHandle, drop(p->dptr));
        BEFORE(cuCtxDestroy_v2, drop_context(p->ctx));
        BEFORE(cuDevicePrimaryCtxReset_v2, drop_context(primary_context(p->dev)));
        ON(cuDevicePrimaryCtxRelease_v2, true, release_primary(call, p->dev));
    case CALL(cuDevicePrimaryCtxReset): // the runtime calls the older forms
        return buffers_on_call(CALL(cuDevicePrimaryCtxReset_v2), call);
    case CALL(cuDevicePrimaryCtxRelease):
        return buffers_on_call(CALL(cuDevicePrimaryCtxRelease_v2), call);
    default:
        break;
    }
}

static void add_variables(const LoadedModule *module) {
    const char **names = module_globals(module);
    FOR_EACH (name, names) {
        size_t size = 0;
        CUdeviceptr address = module_variable(module, name, &size);
        if (!address || memory_table_find(program_buffers, POINTER(address)))
            continue;
        unsigned is_managed = 0;
        cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
        add(address, size, is_managed ? MEMORY_MANAGED : MEMORY_DEVICE);
    }
}

void buffers_add_variables(const LoadedModule *module) {
    CUcontext context = current_context();
    with_variables = with_variables ?: g_hash_table_new(NULL, NULL);
    if (module && g_hash_table_lookup(with_variables, module) == context)
        return;
    // One unit's kernel may be given the address of another's variable.
    FOR_EACH (unit, injection.auditor.units) {
        LoadedModule *driving = unit->images[injection.auditor.job->driving].module;
        if (driving && g_hash_table_lookup(with_variables, driving) != context) {
            g_hash_table_insert(with_variables, driving, context);
            add_variables(driving);
        }
    }
}
