// The driver as a ShadowDevice. It works in a stream of its own, which waits for no other.
#include "inject/buffers.h"

// One context is served at a time.
static CUcontext home;
static CUstream stream;
static Snapshot *snapshot;

void device_forget(CUcontext context) {
    if (!home || home != context || cuCtxPushCurrent(home))
        return;
    g_clear_pointer(&snapshot, snapshot_free);
    cuStreamDestroy(stream);
    cuCtxPopCurrent(&home);
    home = NULL;
}

static CUstream own_stream(void) {
    if (home != current_context()) {
        device_forget(home);
        home = current_context();
        snapshot = snapshot_new(&SHADOW_DEVICE);
        cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    }
    return stream;
}

Snapshot *device_snapshot(void) {
    own_stream();
    return snapshot;
}

static void *allocate(size_t size) {
    CUdeviceptr address = 0;
    return cuMemAlloc(&address, size) ? NULL : POINTER(address);
}

static void release(void *address) {
    cuMemFree((uintptr_t)address);
}

// Some is left for the code and the stacks of the kernels that are still to be loaded.
static size_t room(void) {
    size_t available = 0;
    size_t total = 0;
    cuMemGetInfo(&available, &total);
    return available - MIN(available, MAX(available / 8, 64 << 20));
}

static bool finishes(CUresult result, const char *doing, GError **error) {
    return driver_succeeds(result ?: cuStreamSynchronize(stream), doing, error);
}

static bool copy(void *to, const void *from, size_t size, GError **error) {
    return finishes(cuMemcpyAsync((uintptr_t)to, (uintptr_t)from, size, own_stream()),
                    "copying saved memory", error);
}

static bool clear(void *address, size_t size, GError **error) {
    return finishes(cuMemsetD8Async((uintptr_t)address, 0, size, own_stream()),
                    "clearing saved memory", error);
}

static bool run(const char *ptx, const char *name, unsigned blocks, const PageJob *job,
                GError **error) {
    static LoadedModule *module;
    module = module ?: module_load(ptx, false, NULL, error);
    CUkernel kernel = module ? module_kernel(module, name, error) : NULL;
    return kernel && finishes(cuLaunchKernel((CUfunction)kernel, blocks, 1, 1, PAGE_THREADS, 1, 1,
                                             0, own_stream(), (void *[]){(void *)job}, NULL),
                              "saving and comparing memory", error);
}

const ShadowDevice SHADOW_DEVICE = {allocate, release, room, copy, clear, run};
