// Launches, and what a program may ask or set about a kernel.
#include "cudart/runtime.h"
#include "cudart/stubs.h"

// Only ptxas knows how many registers a kernel takes. This many never limit its occupancy.
enum { ASSUMED_REGISTERS = 32 };

typedef struct {
    dim3 grid;
    dim3 block;
    size_t shared;
    cudaStream_t stream;
} CallConfiguration;

// A launch's arguments may themselves launch, between the push and the pop.
static _Thread_local GSList *configurations;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    CallConfiguration pushed = {grid, block, shared, stream};
    configurations = g_slist_prepend(configurations, g_memdup2(&pushed, sizeof pushed));
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream) {
    REQUIRE(configurations, cudaErrorMissingConfiguration);
    g_autofree CallConfiguration *popped = configurations->data;
    configurations = g_slist_delete_link(configurations, configurations);
    *grid = popped->grid;
    *block = popped->block;
    *shared = popped->shared;
    *(cudaStream_t *)stream = popped->stream;
    return cudaSuccess;
}

static EmuModule *module_of(const RegisteredKernel *kernel) {
    return module_emulated(unit_module(kernel->audited.unit, runtime.auditor.job->driving, NULL));
}

#define ENTER_KERNEL(kernel, function)                                                             \
    ENTER();                                                                                       \
    RegisteredKernel *(kernel) = kernel_of(function);                                              \
    REQUIRE(kernel, (function) ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction)

static size_t dynamic_limit(const RegisteredKernel *kernel) {
    return kernel->max_dynamic_shared >= 0
               ? (size_t)kernel->max_dynamic_shared
               : DEVICE_BLOCK_SHARED - MIN(kernel->info->shared_bytes, DEVICE_BLOCK_SHARED);
}

static int blocks_per_sm(const RegisteredKernel *kernel, unsigned threads, size_t dynamic_shared) {
    enum { WARP = 32, SHARED_STEP = 128 };
    const EmuKernelInfo *info = kernel->info;
    if (threads > info->max_threads || dynamic_shared > dynamic_limit(kernel))
        return 0;
    size_t steps =
        (info->shared_bytes + dynamic_shared + DEVICE_RESERVED_SHARED + SHARED_STEP - 1) /
        SHARED_STEP;
    unsigned by_threads = DEVICE_SM_THREADS / WARP / ((threads + WARP - 1) / WARP);
    return (int)MIN(MIN(by_threads, DEVICE_SM_BLOCKS), DEVICE_SM_SHARED / SHARED_STEP / steps);
}

static bool is_within(dim3 size, unsigned x, unsigned y, unsigned z) {
    return size.x - 1 < x && size.y - 1 < y && size.z - 1 < z;
}

static cudaError_t launch_kernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                 size_t sharedMem, cudaStream_t stream, bool is_cooperative) {
    ENTER_KERNEL(kernel, func);
    REQUIRE_STREAM(stream);
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    REQUIRE(is_within(gridDim, INT32_MAX, 65535, 65535) &&
                is_within(blockDim, DEVICE_BLOCK_THREADS, DEVICE_BLOCK_THREADS, 64) &&
                threads <= DEVICE_BLOCK_THREADS,
            CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration);
    const EmuKernelInfo *info = kernel->info;
    REQUIRE_VALID(threads <= info->max_threads && sharedMem <= dynamic_limit(kernel) &&
                  (args || !info->parameter_count));
    g_autofree uint8_t *parameters = g_malloc0(info->parameter_bytes + 1);
    for (int p = 0; p < info->parameter_count; p++)
        memcpy(parameters + info->parameters[p].offset, args[p], info->parameters[p].size);
    EmuLaunch launch = {.grid = {gridDim.x, gridDim.y, gridDim.z},
                        .block = {blockDim.x, blockDim.y, blockDim.z},
                        .shared_bytes = sharedMem,
                        .parameters = parameters,
                        .sample = texture_sample};
    if (is_cooperative) {
        uint64_t resident =
            (uint64_t)DEVICE_SM_COUNT * (uint64_t)blocks_per_sm(kernel, threads, sharedMem);
        REQUIRE((uint64_t)gridDim.x * gridDim.y * gridDim.z <= resident,
                cudaErrorCooperativeLaunchTooLarge);
        buffer_new(&launch.workspace, sizeof(uint64_t), BUFFER_DEVICE, 0);
    }
    kinds_declare(kernel, parameters);
    textures_prepare();
    runtime.sticky = machine_run(&kernel->audited, &launch);
    return buffer_free(launch.workspace, BUFFER_DEVICE);
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream) {
    return launch_kernel(func, gridDim, blockDim, args, sharedMem, stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem, cudaStream_t stream) {
    return launch_kernel(func, gridDim, blockDim, args, sharedMem, stream, true);
}

cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr) {
    // A stub asks only once, so this has to work even while a fault makes other calls fail.
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_enter();
    REQUIRE_VALID(kernelPtr);
    *kernelPtr = (cudaKernel_t)kernel_of(entryFuncAddr);
    return answer(*kernelPtr ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}

cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub) {
    return cudaGetKernel(kernel, stub);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args) {
    REQUIRE_VALID(config);
    bool is_cooperative = false;
    for (unsigned a = 0; a < config->numAttrs; a++) {
        const cudaLaunchAttribute *attribute = &config->attrs[a];
        const cudaLaunchAttributeValue *value = &attribute->val;
        is_cooperative |= attribute->id == cudaLaunchAttributeCooperative && value->cooperative;
        if (attribute->id == cudaLaunchAttributeClusterDimension &&
            value->clusterDim.x * value->clusterDim.y * value->clusterDim.z > 1)
            runtime_lacks("cudaLaunchKernelEx for clusters of blocks");
        if (attribute->id == cudaLaunchAttributeProgrammaticEvent)
            cudaEventRecord(value->programmaticEvent.event, config->stream);
    }
    return launch_kernel(func, config->gridDim, config->blockDim, args, config->dynamicSmemBytes,
                         config->stream, is_cooperative);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
    ENTER_KERNEL(kernel, func);
    REQUIRE_VALID(attr);
    const EmuKernelInfo *info = kernel->info;
    const char *target = ptx_target(emu_module_ptx(module_of(kernel)));
    // CUB chooses on the host the tuning that the device code was compiled with, by `ptxVersion`.
    *attr = (struct cudaFuncAttributes){
        .sharedSizeBytes = info->shared_bytes,
        .localSizeBytes = info->local_bytes,
        .maxThreadsPerBlock = (int)info->max_threads,
        .numRegs = ASSUMED_REGISTERS,
        .ptxVersion = target ? (int)strtol(target + strcspn(target, "123456789"), NULL, 10) : 90,
        .binaryVersion = 90,
        .maxDynamicSharedSizeBytes = (int)dynamic_limit(kernel),
        .preferredShmemCarveout = kernel->carveout};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value) {
    ENTER_KERNEL(kernel, func);
    if (attr == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        REQUIRE_VALID(value >= 0 &&
                      (size_t)value + kernel->info->shared_bytes <= DEVICE_OPT_IN_SHARED);
        kernel->max_dynamic_shared = value;
    } else if (attr == cudaFuncAttributePreferredSharedMemoryCarveout) {
        REQUIRE_VALID(value >= -1 && value <= 100);
        kernel->carveout = value;
    } else {
        REQUIRE_VALID(attr > cudaFuncAttributePreferredSharedMemoryCarveout &&
                      attr < cudaFuncAttributeMax);
        runtime_lacks("cudaFuncSetAttribute for clusters of blocks");
    }
    return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void *func, enum cudaFuncCache cacheConfig) {
    ENTER_KERNEL(kernel, func);
    return answer(cacheConfig <= cudaFuncCachePreferEqual ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *func, enum cudaSharedMemConfig config) {
    ENTER_KERNEL(kernel, func);
    return answer(config <= cudaSharedMemBankSizeEightByte ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaFuncGetName(const char **name, const void *func) {
    ENTER_KERNEL(kernel, func);
    REQUIRE_VALID(name);
    *name = kernel->symbol;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned flags) {
    ENTER_KERNEL(kernel, func);
    REQUIRE_VALID(numBlocks && blockSize > 0 && flags <= cudaOccupancyDisableCachingOverride);
    *numBlocks = blocks_per_sm(kernel, (unsigned)blockSize, dynamicSMemSize);
    trace_add_caveat(&runtime.auditor.writer.trace,
                     "the program asks for a kernel's occupancy, which is worked out without its "
                     "registers: on a GPU it may choose another grid, and add in another order");
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func,
                                                          int blockSize, size_t dynamicSMemSize) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        numBlocks, func, blockSize, dynamicSMemSize, cudaOccupancyDefault);
}
