// The GPU's judge of float32 ranges, with no GPU: the linker sends the back end's calls here, and
// the emulator runs its kernels.
#include "core/embedded.h"
#include "emu/launch.h"
#include "support/strip_suite.h"

#include <omp.h>

extern const Embedded judge_image;
extern const Embedded oracle_image;

static EmuMemory *memory;

// The linker chooses these names, and the runtime's types are left out of those that do nothing.
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
#define IN_PLACE_OF(type, function, ...)                                                           \
    type __wrap_##function(__VA_ARGS__);                                                           \
    type __wrap_##function(__VA_ARGS__)
#define DOES_NOTHING(type, function, result)                                                       \
    IN_PLACE_OF(type, function, void) {                                                            \
        return result;                                                                             \
    }

IN_PLACE_OF(bool, device_open, int index G_GNUC_UNUSED, Device *device) {
    *device = (Device){.name = "emulated", .arch = 90};
    return true;
}

IN_PLACE_OF(bool, device_load, const char *image, EmuModule **module, GError **error) {
    g_autofree char *kept = NULL;
    const char *path = image == (const char *)judge_image.data    ? JUDGE_PTX
                       : image == (const char *)oracle_image.data ? ORACLE_PTX
                                                                  : NULL;
    if (path && !g_file_get_contents(path, &kept, NULL, error))
        return false;
    *module = emu_module_load(kept ? kept : image, memory, (EmuOptions){.fmad = !kept}, NULL, NULL,
                              error);
    return *module;
}

IN_PLACE_OF(bool, device_kernel, EmuModule *module, const char *name, EmuKernel **kernel,
            GError **error) {
    *kernel = emu_module_kernel(module, name, error);
    return *kernel;
}

IN_PLACE_OF(bool, device_launch, EmuKernel *kernel, unsigned blocks, unsigned threads,
            const void *parameters, cudaStream_t stream G_GNUC_UNUSED, GError **error) {
    EmuOutcome outcome = emu_launch(
        kernel,
        &(EmuLaunch){.grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .parameters = parameters});
    bool ran = outcome.status == LAUNCH_OK || fail_measure(error, "%s", outcome.message);
    emu_outcome_clear(&outcome);
    return ran;
}

IN_PLACE_OF(int, cudaMalloc, void **pointer, size_t size) {
    *pointer = aligned_alloc(256, (size + 255) / 256 * 256);
    emu_memory_add(memory, *pointer, size, "device memory");
    return 0;
}

IN_PLACE_OF(int, cudaFree, void *pointer) {
    emu_memory_remove(memory, emu_memory_find(memory, pointer));
    free(pointer);
    return 0;
}

IN_PLACE_OF(int, cudaMemcpy, void *to, const void *from, size_t size) {
    memcpy(to, from, size);
    return 0;
}

IN_PLACE_OF(int, cudaMemset2D, char *to, size_t pitch, int byte, size_t width, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        memset(to + row * pitch, byte, width);
    return 0;
}

IN_PLACE_OF(int, cudaMemset, char *to, int byte, size_t size) {
    return __wrap_cudaMemset2D(to, 0, byte, size, 1);
}

IN_PLACE_OF(int, cudaMallocAsync, void **pointer, size_t size) {
    return __wrap_cudaMalloc(pointer, size);
}

IN_PLACE_OF(int, cudaFreeAsync, void *pointer) {
    return __wrap_cudaFree(pointer);
}

IN_PLACE_OF(int, cudaMemcpyAsync, void *to, const void *from, size_t size) {
    return __wrap_cudaMemcpy(to, from, size);
}

DOES_NOTHING(bool, device_prepare, true)
DOES_NOTHING(int, cudaSetDevice, 0)
DOES_NOTHING(int, cudaDeviceSynchronize, 0)
DOES_NOTHING(int, cudaStreamCreate, 0)
DOES_NOTHING(int, cudaStreamSynchronize, 0)
DOES_NOTHING(int, cudaDeviceGetDefaultMemPool, 0)
DOES_NOTHING(int, cudaMemPoolSetAttribute, 0)
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

int main(void) {
    omp_set_num_threads(1); // the emulator takes one caller at a time
    memory = emu_memory_new();
    return strip_suite_run(false);
}
