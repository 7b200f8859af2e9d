// The one device, which describes itself as an H100 with 80 GB.
#include "cudart/runtime.h"

// Their header is in a package that not every toolkit has.
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

// An attribute, the property that holds the same figure, and the figure.
#define PROPERTIES(X)                                                                              \
    X(ComputeCapabilityMajor, major, 9)                                                            \
    X(ComputeCapabilityMinor, minor, 0)                                                            \
    X(MultiProcessorCount, multiProcessorCount, DEVICE_SM_COUNT)                                   \
    X(WarpSize, warpSize, 32)                                                                      \
    X(MaxThreadsPerBlock, maxThreadsPerBlock, DEVICE_BLOCK_THREADS)                                \
    X(MaxBlockDimX, maxThreadsDim[0], DEVICE_BLOCK_THREADS)                                        \
    X(MaxBlockDimY, maxThreadsDim[1], DEVICE_BLOCK_THREADS)                                        \
    X(MaxBlockDimZ, maxThreadsDim[2], 64)                                                          \
    X(MaxGridDimX, maxGridSize[0], INT32_MAX)                                                      \
    X(MaxGridDimY, maxGridSize[1], 65535)                                                          \
    X(MaxGridDimZ, maxGridSize[2], 65535)                                                          \
    X(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, DEVICE_SM_THREADS)                 \
    X(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, DEVICE_SM_BLOCKS)                    \
    X(MaxSharedMemoryPerBlock, sharedMemPerBlock, DEVICE_BLOCK_SHARED)                             \
    X(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, DEVICE_OPT_IN_SHARED)                  \
    X(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, DEVICE_SM_SHARED)              \
    X(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, DEVICE_RESERVED_SHARED)             \
    X(MaxRegistersPerBlock, regsPerBlock, 65536)                                                   \
    X(MaxRegistersPerMultiprocessor, regsPerMultiprocessor, 65536)                                 \
    X(TotalConstantMemory, totalConstMem, 65536)                                                   \
    X(MaxPitch, memPitch, INT32_MAX)                                                               \
    X(GlobalMemoryBusWidth, memoryBusWidth, 5120)                                                  \
    X(L2CacheSize, l2CacheSize, 50 << 20)                                                          \
    X(MaxPersistingL2CacheSize, persistingL2CacheMaxSize, 32768000)                                \
    X(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize, 128 << 20)                             \
    X(TextureAlignment, textureAlignment, DEVICE_TEXTURE_ALIGNMENT)                                \
    X(TexturePitchAlignment, texturePitchAlignment, 32)                                            \
    X(SurfaceAlignment, surfaceAlignment, 512)                                                     \
    X(MaxTexture1DWidth, maxTexture1D, 131072)                                                     \
    X(MaxTexture2DWidth, maxTexture2D[0], 131072)                                                  \
    X(MaxTexture2DHeight, maxTexture2D[1], 65536)                                                  \
    X(MaxTexture2DLinearWidth, maxTexture2DLinear[0], 131072)                                      \
    X(MaxTexture2DLinearHeight, maxTexture2DLinear[1], 65000)                                      \
    X(MaxTexture2DLinearPitch, maxTexture2DLinear[2], 2097120)                                     \
    X(MaxTexture3DWidth, maxTexture3D[0], 16384)                                                   \
    X(MaxTexture3DHeight, maxTexture3D[1], 16384)                                                  \
    X(MaxTexture3DDepth, maxTexture3D[2], 16384)                                                   \
    X(MaxTexture1DLayeredWidth, maxTexture1DLayered[0], 32768)                                     \
    X(MaxTexture1DLayeredLayers, maxTexture1DLayered[1], 2048)                                     \
    X(MaxTexture2DLayeredWidth, maxTexture2DLayered[0], 32768)                                     \
    X(MaxTexture2DLayeredHeight, maxTexture2DLayered[1], 32768)                                    \
    X(MaxTexture2DLayeredLayers, maxTexture2DLayered[2], 2048)                                     \
    X(MaxTexture1DMipmappedWidth, maxTexture1DMipmap, 32768)                                       \
    X(MaxTexture2DMipmappedWidth, maxTexture2DMipmap[0], 32768)                                    \
    X(MaxTexture2DMipmappedHeight, maxTexture2DMipmap[1], 32768)                                   \
    X(MaxTexture2DGatherWidth, maxTexture2DGather[0], 32768)                                       \
    X(MaxTexture2DGatherHeight, maxTexture2DGather[1], 32768)                                      \
    X(MaxTexture3DWidthAlt, maxTexture3DAlt[0], 8192)                                              \
    X(MaxTexture3DHeightAlt, maxTexture3DAlt[1], 8192)                                             \
    X(MaxTexture3DDepthAlt, maxTexture3DAlt[2], 32768)                                             \
    X(MaxTextureCubemapWidth, maxTextureCubemap, 32768)                                            \
    X(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0], 32768)                           \
    X(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1], 2046)                           \
    X(MaxSurface1DWidth, maxSurface1D, 32768)                                                      \
    X(MaxSurface2DWidth, maxSurface2D[0], 131072)                                                  \
    X(MaxSurface2DHeight, maxSurface2D[1], 65536)                                                  \
    X(MaxSurface3DWidth, maxSurface3D[0], 16384)                                                   \
    X(MaxSurface3DHeight, maxSurface3D[1], 16384)                                                  \
    X(MaxSurface3DDepth, maxSurface3D[2], 16384)                                                   \
    X(MaxSurface1DLayeredWidth, maxSurface1DLayered[0], 32768)                                     \
    X(MaxSurface1DLayeredLayers, maxSurface1DLayered[1], 2048)                                     \
    X(MaxSurface2DLayeredWidth, maxSurface2DLayered[0], 32768)                                     \
    X(MaxSurface2DLayeredHeight, maxSurface2DLayered[1], 32768)                                    \
    X(MaxSurface2DLayeredLayers, maxSurface2DLayered[2], 2048)                                     \
    X(MaxSurfaceCubemapWidth, maxSurfaceCubemap, 32768)                                            \
    X(MaxSurfaceCubemapLayeredWidth, maxSurfaceCubemapLayered[0], 32768)                           \
    X(MaxSurfaceCubemapLayeredLayers, maxSurfaceCubemapLayered[1], 2046)                           \
    X(SparseCudaArraySupported, sparseCudaArraySupported, 1)                                       \
    X(DeferredMappingCudaArraySupported, deferredMappingCudaArraySupported, 1)                     \
    X(HostRegisterReadOnlySupported, hostRegisterReadOnlySupported, 1)                             \
    X(TimelineSemaphoreInteropSupported, timelineSemaphoreInteropSupported, 1)                     \
    X(GPUDirectRDMASupported, gpuDirectRDMASupported, 1)                                           \
    X(GPUDirectRDMAFlushWritesOptions, gpuDirectRDMAFlushWritesOptions, 1)                         \
    X(GPUDirectRDMAWritesOrdering, gpuDirectRDMAWritesOrdering, 100)                               \
    X(MemoryPoolSupportedHandleTypes, memoryPoolSupportedHandleTypes, 9)                           \
    X(IpcEventSupport, ipcEventSupported, 1)                                                       \
    X(AsyncEngineCount, asyncEngineCount, 3)                                                       \
    X(ConcurrentKernels, concurrentKernels, 1)                                                     \
    X(EccEnabled, ECCEnabled, 1)                                                                   \
    X(CanMapHostMemory, canMapHostMemory, 1)                                                       \
    X(UnifiedAddressing, unifiedAddressing, 1)                                                     \
    X(ManagedMemory, managedMemory, 1)                                                             \
    X(ConcurrentManagedAccess, concurrentManagedAccess, 1)                                         \
    X(HostRegisterSupported, hostRegisterSupported, 1)                                             \
    X(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, 1)                     \
    X(MemoryPoolsSupported, memoryPoolsSupported, 1)                                               \
    X(StreamPrioritiesSupported, streamPrioritiesSupported, 1)                                     \
    X(GlobalL1CacheSupported, globalL1CacheSupported, 1)                                           \
    X(LocalL1CacheSupported, localL1CacheSupported, 1)                                             \
    X(ComputePreemptionSupported, computePreemptionSupported, 1)                                   \
    X(CooperativeLaunch, cooperativeLaunch, 1)                                                     \
    X(ClusterLaunch, clusterLaunch, 1)                                                             \
    X(MultiGpuBoardGroupID, multiGpuBoardGroupID, 0)                                               \
    X(Integrated, integrated, 0)                                                                   \
    X(TccDriver, tccDriver, 0)                                                                     \
    X(IsMultiGpuBoard, isMultiGpuBoard, 0)                                                         \
    X(HostNativeAtomicSupported, hostNativeAtomicSupported, 0)                                     \
    X(PageableMemoryAccess, pageableMemoryAccess, 0)                                               \
    X(PageableMemoryAccessUsesHostPageTables, pageableMemoryAccessUsesHostPageTables, 0)           \
    X(DirectManagedMemAccessFromHost, directManagedMemAccessFromHost, 0)                           \
    X(PciDomainId, pciDomainID, 0)                                                                 \
    X(PciBusId, pciBusID, 1)                                                                       \
    X(PciDeviceId, pciDeviceID, 0)

// CUDA 13 has these only as attributes.
#define OLDER_PROPERTIES(X)                                                                        \
    X(ClockRate, clockRate, 1980000)                                                               \
    X(MemoryClockRate, memoryClockRate, 2619000)                                                   \
    X(GpuOverlap, deviceOverlap, 1)                                                                \
    X(KernelExecTimeout, kernelExecTimeoutEnabled, 0)                                              \
    X(ComputeMode, computeMode, cudaComputeModeDefault)                                            \
    X(MaxTexture1DLinearWidth, maxTexture1DLinear, 1 << 28)                                        \
    X(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio, 2)

// Earlier toolkits lack some of these, or their properties.
#if CUDART_VERSION >= 13000
#define NEWER_PROPERTIES(X)                                                                        \
    X(NumaConfig, deviceNumaConfig, 0)                                                             \
    X(NumaId, deviceNumaId, -1)                                                                    \
    X(HostNumaId, hostNumaId, 0)                                                                   \
    X(MpsEnabled, mpsEnabled, 0)                                                                   \
    X(GpuPciDeviceId, gpuPciDeviceID, 0x233010de)                                                  \
    X(GpuPciSubsystemId, gpuPciSubsystemID, 0x16c110de)                                            \
    X(HostNumaMultinodeIpcSupported, hostNumaMultinodeIpcSupported, 0)
#define NEWER_ATTRIBUTES(X)                                                                        \
    X(MemSyncDomainCount, , 4)                                                                     \
    X(HostMemoryPoolsSupported, , 1)                                                               \
    X(HostNumaMemoryPoolsSupported, , 1)                                                           \
    X(D3D12CigSupported, , 0)                                                                      \
    X(VulkanCigSupported, , 0)                                                                     \
    X(OnlyPartialHostNativeAtomicSupported, , 0)
#else
#define NEWER_PROPERTIES(X)
#define NEWER_ATTRIBUTES(X)
#endif

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    REQUIRE_VALID(prop);
    REQUIRE_DEVICE(device);
    *prop = (struct cudaDeviceProp){.name = "NVIDIA H100 80GB HBM3",
                                    .totalGlobalMem = DEVICE_MEMORY_BYTES,
                                    .unifiedFunctionPointers = 1};
#define SET(attribute, property, value) prop->property = value;
    PROPERTIES(SET)
    NEWER_PROPERTIES(SET)
#if CUDART_VERSION < 13000
    OLDER_PROPERTIES(SET)
#endif
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
#define ROW(attribute, property, figure) {cudaDevAttr##attribute, figure},
    static const int rows[][2] = {{cudaDevAttrCanFlushRemoteWrites, 0},
                                  PROPERTIES(ROW) OLDER_PROPERTIES(ROW) NEWER_PROPERTIES(ROW)
                                      NEWER_ATTRIBUTES(ROW)};
    REQUIRE_VALID(value && attr > 0 && attr < cudaDevAttrMax);
    REQUIRE_DEVICE(device);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (rows[i][0] == (int)attr) {
            *value = rows[i][1];
            return cudaSuccess;
        }
    }
    runtime_lacks(text_format("cudaDeviceGetAttribute for attribute %d", attr));
}

#define GIVE(to, value)                                                                            \
    REQUIRE_VALID(to);                                                                             \
    *(to) = (value);                                                                               \
    return cudaSuccess

cudaError_t cudaGetDeviceCount(int *count) {
    GIVE(count, 1);
}

cudaError_t cudaGetDevice(int *device) {
    GIVE(device, 0);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop) {
    REQUIRE_VALID(prop);
    GIVE(device, 0);
}

cudaError_t cudaSetDevice(int device) {
    ENTER();
    REQUIRE_DEVICE(device);
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion) {
    GIVE(runtimeVersion, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
    GIVE(driverVersion, CUDART_VERSION);
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device) {
    REQUIRE_VALID(pciBusId && len > 0);
    REQUIRE_DEVICE(device);
    g_strlcpy(pciBusId, "0000:01:00.0", (size_t)len);
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice) {
    REQUIRE_DEVICE(device | peerDevice);
    GIVE(canAccessPeer, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags G_GNUC_UNUSED) {
    return answer(peerDevice ? cudaErrorInvalidDevice : cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice) {
    return answer(peerDevice ? cudaErrorInvalidDevice : cudaErrorPeerAccessNotEnabled);
}

// Settings that change no result are only remembered.
static unsigned device_flags = cudaDeviceMapHost;
static enum cudaFuncCache cache_config;
static size_t limits[] = {
    [cudaLimitStackSize] = 1024,           [cudaLimitPrintfFifoSize] = 8650752,
    [cudaLimitMallocHeapSize] = 8 << 20,   [cudaLimitDevRuntimePendingLaunchCount] = 2048,
    [cudaLimitMaxL2FetchGranularity] = 64, [cudaLimitPersistingL2CacheSize] = 9830400};

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    unsigned schedule = flags & cudaDeviceScheduleMask;
    REQUIRE_VALID(flags <= cudaDeviceMask && !(schedule & (schedule - 1)));
    device_flags = flags | cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    GIVE(flags, device_flags);
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
    REQUIRE_DEVICE(device);
    return flags & cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(deviceFlags) : cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cacheConfig) {
    REQUIRE_VALID(cacheConfig <= cudaFuncCachePreferEqual);
    cache_config = cacheConfig;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig) {
    GIVE(pCacheConfig, cache_config);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config) {
    return answer(config <= cudaSharedMemBankSizeEightByte ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *pConfig) {
    GIVE(pConfig, cudaSharedMemBankSizeFourByte);
}

#define REQUIRE_LIMIT(limit)                                                                       \
    REQUIRE_VALID((limit) < G_N_ELEMENTS(limits));                                                 \
    REQUIRE((limit) != cudaLimitDevRuntimeSyncDepth, cudaErrorUnsupportedLimit)

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    REQUIRE_LIMIT(limit);
    limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit) {
    REQUIRE_LIMIT(limit);
    GIVE(pValue, limits[limit]);
}

cudaError_t cudaCtxResetPersistingL2Cache(void) {
    return cudaSuccess;
}

cudaError_t cudaProfilerStart(void) {
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void) {
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_enter();
    runtime_synchronize();
    buffers_reset();
    variables_reset();
    errors_reset();
    return cudaSuccess;
}
