// The driver as a ShadowDevice. It works in the legacy stream, as replays do, and waits as seldom
// as it can: on a shared GPU, each wait gives up a turn.
#include "inject/buffers.h"

// One context is served at a time.
static CUcontext home;
static Snapshot *snapshot;

void device_forget(CUcontext context) {
    if (!home || home != context || cuCtxPushCurrent(home))
        return;
    g_clear_pointer(&snapshot, snapshot_free);
    cuCtxPopCurrent(NULL);
    home = NULL;
}

Snapshot *device_snapshot(void) {
    if (home != current_context()) {
        device_forget(home);
        home = current_context();
        snapshot = snapshot_new(&SHADOW_DEVICE);
    }
    return snapshot;
}

static void *allocate(size_t size) {
    CUdeviceptr address = 0;
    return cuMemAlloc(&address, size) ? NULL : POINTER(address);
}

static void release(void *address) {
    cuStreamSynchronize(NULL);
    cuMemFree((uintptr_t)address);
}

// Some is left for the code and the stacks of the kernels that are still to be loaded.
static size_t room(void) {
    size_t available = 0;
    size_t total = 0;
    cuMemGetInfo(&available, &total);
    return available - MIN(available, MAX(available / 8, 64 << 20));
}

static bool copy(void *to, const void *from, size_t size, GError **error) {
    return driver_succeeds(cuMemcpy((uintptr_t)to, (uintptr_t)from, size), "copying saved memory",
                           error);
}

static bool clear(void *address, size_t size, GError **error) {
    return driver_succeeds(cuMemsetD8Async((uintptr_t)address, 0, size, NULL),
                           "clearing saved memory", error);
}

static bool run(const char *ptx, const char *name, unsigned blocks, const PageJob *job,
                GError **error) {
    static LoadedModule *module;
    module = module ?: module_load(ptx, false, NULL, error);
    CUkernel kernel = module ? module_kernel(module, name, error) : NULL;
    return kernel && driver_succeeds(cuLaunchKernel((CUfunction)kernel, blocks, 1, 1, PAGE_THREADS,
                                                    1, 1, 0, NULL, (void *[]){(void *)job}, NULL),
                                     "saving and comparing memory", error);
}

static bool is_unlisted(uint64_t address) {
    CUdeviceptr start = 0;
    size_t size = 0;
    return !cuMemGetAddressRange(&start, &size, address) && address - start < size &&
           !memory_table_find(program_buffers, POINTER(start));
}

const ShadowDevice SHADOW_DEVICE = {allocate, release, room, copy, clear, run, is_unlisted};
