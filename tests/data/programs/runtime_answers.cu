// The attributes of an H100, and the answers of CUDA 13.0's runtime to bad and borderline arguments,
// as recorded on one with driver 580. It prints those that are now otherwise.
#include <stdio.h>

static const int attributes[][2] = {
    {cudaDevAttrMaxThreadsPerBlock, 1024}, {cudaDevAttrMaxBlockDimX, 1024},
    {cudaDevAttrMaxBlockDimY, 1024}, {cudaDevAttrMaxBlockDimZ, 64},
    {cudaDevAttrMaxGridDimX, 2147483647}, {cudaDevAttrMaxGridDimY, 65535},
    {cudaDevAttrMaxGridDimZ, 65535}, {cudaDevAttrMaxSharedMemoryPerBlock, 49152},
    {cudaDevAttrTotalConstantMemory, 65536}, {cudaDevAttrWarpSize, 32},
    {cudaDevAttrMaxPitch, 2147483647}, {cudaDevAttrMaxRegistersPerBlock, 65536},
    {cudaDevAttrClockRate, 1980000}, {cudaDevAttrTextureAlignment, 512}, {cudaDevAttrGpuOverlap, 1},
    {cudaDevAttrMultiProcessorCount, 132}, {cudaDevAttrKernelExecTimeout, 0},
    {cudaDevAttrIntegrated, 0}, {cudaDevAttrCanMapHostMemory, 1}, {cudaDevAttrComputeMode, 0},
    {cudaDevAttrMaxTexture1DWidth, 131072}, {cudaDevAttrMaxTexture2DWidth, 131072},
    {cudaDevAttrMaxTexture2DHeight, 65536}, {cudaDevAttrMaxTexture3DWidth, 16384},
    {cudaDevAttrMaxTexture3DHeight, 16384}, {cudaDevAttrMaxTexture3DDepth, 16384},
    {cudaDevAttrMaxTexture2DLayeredWidth, 32768}, {cudaDevAttrMaxTexture2DLayeredHeight, 32768},
    {cudaDevAttrMaxTexture2DLayeredLayers, 2048}, {cudaDevAttrSurfaceAlignment, 512},
    {cudaDevAttrConcurrentKernels, 1}, {cudaDevAttrEccEnabled, 1}, {cudaDevAttrTccDriver, 0},
    {cudaDevAttrMemoryClockRate, 2619000}, {cudaDevAttrGlobalMemoryBusWidth, 5120},
    {cudaDevAttrL2CacheSize, 52428800}, {cudaDevAttrMaxThreadsPerMultiProcessor, 2048},
    {cudaDevAttrAsyncEngineCount, 3}, {cudaDevAttrUnifiedAddressing, 1},
    {cudaDevAttrMaxTexture1DLayeredWidth, 32768}, {cudaDevAttrMaxTexture1DLayeredLayers, 2048},
    {cudaDevAttrMaxTexture2DGatherWidth, 32768}, {cudaDevAttrMaxTexture2DGatherHeight, 32768},
    {cudaDevAttrMaxTexture3DWidthAlt, 8192}, {cudaDevAttrMaxTexture3DHeightAlt, 8192},
    {cudaDevAttrMaxTexture3DDepthAlt, 32768}, {cudaDevAttrPciDomainId, 0},
    {cudaDevAttrTexturePitchAlignment, 32}, {cudaDevAttrMaxTextureCubemapWidth, 32768},
    {cudaDevAttrMaxTextureCubemapLayeredWidth, 32768},
    {cudaDevAttrMaxTextureCubemapLayeredLayers, 2046}, {cudaDevAttrMaxSurface1DWidth, 32768},
    {cudaDevAttrMaxSurface2DWidth, 131072}, {cudaDevAttrMaxSurface2DHeight, 65536},
    {cudaDevAttrMaxSurface3DWidth, 16384}, {cudaDevAttrMaxSurface3DHeight, 16384},
    {cudaDevAttrMaxSurface3DDepth, 16384}, {cudaDevAttrMaxSurface1DLayeredWidth, 32768},
    {cudaDevAttrMaxSurface1DLayeredLayers, 2048}, {cudaDevAttrMaxSurface2DLayeredWidth, 32768},
    {cudaDevAttrMaxSurface2DLayeredHeight, 32768}, {cudaDevAttrMaxSurface2DLayeredLayers, 2048},
    {cudaDevAttrMaxSurfaceCubemapWidth, 32768}, {cudaDevAttrMaxSurfaceCubemapLayeredWidth, 32768},
    {cudaDevAttrMaxSurfaceCubemapLayeredLayers, 2046},
    {cudaDevAttrMaxTexture1DLinearWidth, 268435456}, {cudaDevAttrMaxTexture2DLinearWidth, 131072},
    {cudaDevAttrMaxTexture2DLinearHeight, 65000}, {cudaDevAttrMaxTexture2DLinearPitch, 2097120},
    {cudaDevAttrMaxTexture2DMipmappedWidth, 32768}, {cudaDevAttrMaxTexture2DMipmappedHeight, 32768},
    {cudaDevAttrComputeCapabilityMajor, 9}, {cudaDevAttrComputeCapabilityMinor, 0},
    {cudaDevAttrMaxTexture1DMipmappedWidth, 32768}, {cudaDevAttrStreamPrioritiesSupported, 1},
    {cudaDevAttrGlobalL1CacheSupported, 1}, {cudaDevAttrLocalL1CacheSupported, 1},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 233472},
    {cudaDevAttrMaxRegistersPerMultiprocessor, 65536}, {cudaDevAttrManagedMemory, 1},
    {cudaDevAttrIsMultiGpuBoard, 0}, {cudaDevAttrMultiGpuBoardGroupID, 0},
    {cudaDevAttrHostNativeAtomicSupported, 0}, {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
    {cudaDevAttrPageableMemoryAccess, 0}, {cudaDevAttrConcurrentManagedAccess, 1},
    {cudaDevAttrComputePreemptionSupported, 1}, {cudaDevAttrCanUseHostPointerForRegisteredMem, 1},
    {cudaDevAttrCooperativeLaunch, 1}, {cudaDevAttrMaxSharedMemoryPerBlockOptin, 232448},
    {cudaDevAttrCanFlushRemoteWrites, 0}, {cudaDevAttrHostRegisterSupported, 1},
    {cudaDevAttrPageableMemoryAccessUsesHostPageTables, 0},
    {cudaDevAttrDirectManagedMemAccessFromHost, 0}, {cudaDevAttrMaxBlocksPerMultiprocessor, 32},
    {cudaDevAttrMaxPersistingL2CacheSize, 32768000},
    {cudaDevAttrMaxAccessPolicyWindowSize, 134217728},
    {cudaDevAttrReservedSharedMemoryPerBlock, 1024}, {cudaDevAttrSparseCudaArraySupported, 1},
    {cudaDevAttrHostRegisterReadOnlySupported, 1},
    {cudaDevAttrTimelineSemaphoreInteropSupported, 1}, {cudaDevAttrMemoryPoolsSupported, 1},
    {cudaDevAttrGPUDirectRDMASupported, 1}, {cudaDevAttrGPUDirectRDMAFlushWritesOptions, 1},
    {cudaDevAttrGPUDirectRDMAWritesOrdering, 100}, {cudaDevAttrMemoryPoolSupportedHandleTypes, 9},
    {cudaDevAttrClusterLaunch, 1}, {cudaDevAttrDeferredMappingCudaArraySupported, 1},
    {cudaDevAttrIpcEventSupport, 1}, {cudaDevAttrMemSyncDomainCount, 4}, {cudaDevAttrNumaConfig, 0},
    {cudaDevAttrNumaId, -1}, {cudaDevAttrMpsEnabled, 0}, {cudaDevAttrHostNumaId, 0},
    {cudaDevAttrD3D12CigSupported, 0}, {cudaDevAttrVulkanCigSupported, 0},
    {cudaDevAttrGpuPciDeviceId, 590352606}, {cudaDevAttrGpuPciSubsystemId, 381751518},
    {cudaDevAttrHostNumaMemoryPoolsSupported, 1}, {cudaDevAttrHostNumaMultinodeIpcSupported, 0},
    {cudaDevAttrHostMemoryPoolsSupported, 1}, {cudaDevAttrOnlyPartialHostNativeAtomicSupported, 0},
};

__constant__ float table[2];
__global__ void plain(char *out) { *out = table[0]; }
__global__ void __launch_bounds__(64) bounded(char *out) { *out = 1; }

static void expect(int line, cudaError_t wanted, cudaError_t got) {
    cudaError_t last = cudaGetLastError();
    if (got != wanted || last != wanted)
        printf("line %d: %s, then %s\n", line, cudaGetErrorName(got), cudaGetErrorName(last));
}
#define OK(...) expect(__LINE__, cudaSuccess, __VA_ARGS__)
#define FAILS(error, ...) expect(__LINE__, cudaError##error, __VA_ARGS__)

int main() {
    static char host[256];
    char *device, *pinned, *managed, *freed;
    void *out, *arguments[] = {&device};
    int number;
    unsigned flags;
    size_t size;
    float time;
    cudaDeviceProp properties;
    cudaPointerAttributes pointer;
    cudaFuncAttributes function;
    cudaArray_t array;
    cudaTextureObject_t texture;
    cudaStream_t stream;
    cudaEvent_t event, recorded, unused, untimed;
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, absent = {cudaMemLocationTypeDevice, 9};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaChannelFormatDesc three_channels = {32, 32, 32, 0, cudaChannelFormatKindFloat};
    cudaMalloc(&device, 100), cudaMallocHost(&pinned, 100), cudaMallocManaged(&managed, 100);
    cudaEventCreate(&recorded), cudaEventCreate(&unused);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaEventRecord(recorded), cudaEventRecord(untimed);
    cudaMalloc(&freed, 1 << 24), cudaFree(freed), freed += 1 << 23;

    for (const int *row : attributes)
        if (cudaDeviceGetAttribute(&number, (cudaDeviceAttr)row[0], 0) || number != row[1])
            printf("attribute %d: %d\n", row[0], number);

    FAILS(InvalidValue, cudaGetDeviceProperties(nullptr, 0));
    FAILS(InvalidDevice, cudaGetDeviceProperties(&properties, 9));
    FAILS(InvalidDevice, cudaGetDeviceProperties(&properties, -1));
    FAILS(InvalidValue, cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
    FAILS(InvalidValue, cudaDeviceGetAttribute(&number, (cudaDeviceAttr)999, 0));
    FAILS(InvalidDevice, cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 9));
    FAILS(InvalidValue, cudaGetDeviceCount(nullptr));
    FAILS(InvalidValue, cudaGetDevice(nullptr));
    FAILS(InvalidDevice, cudaSetDevice(-1));
    FAILS(InvalidDevice, cudaSetDevice(9));
    FAILS(InvalidValue, cudaSetDeviceFlags(1 << 20));
    FAILS(InvalidValue, cudaSetDeviceFlags(3));
    OK(cudaDeviceCanAccessPeer(&number, 0, 0));
    FAILS(InvalidDevice, cudaDeviceCanAccessPeer(&number, 0, 9));
    FAILS(PeerAccessUnsupported, cudaDeviceEnablePeerAccess(0, 0));
    FAILS(InvalidDevice, cudaDeviceEnablePeerAccess(9, 0));
    FAILS(PeerAccessNotEnabled, cudaDeviceDisablePeerAccess(0));
    FAILS(InvalidValue, cudaDeviceSetCacheConfig((cudaFuncCache)9));
    FAILS(InvalidValue, cudaDeviceGetLimit(&size, (cudaLimit)99));
    FAILS(UnsupportedLimit, cudaDeviceGetLimit(&size, cudaLimitDevRuntimeSyncDepth));
    FAILS(InvalidValue, cudaDeviceSetLimit((cudaLimit)99, 1));
    FAILS(InvalidValue, cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
    FAILS(InvalidValue, cudaMalloc((void **)nullptr, 4));
    OK(cudaMalloc(&out, 0));
    FAILS(MemoryAllocation, cudaMalloc(&out, (size_t)1 << 40));
    FAILS(MemoryAllocation, cudaMalloc(&out, -(size_t)4));
    OK(cudaMallocManaged(&out, 0));
    FAILS(InvalidValue, cudaMallocManaged(&out, 4, 0));
    FAILS(InvalidValue, cudaMallocManaged(&out, 4, cudaMemAttachSingle));
    FAILS(InvalidValue, cudaMallocPitch(&out, nullptr, 4, 4));
    OK(cudaMallocPitch(&out, &size, 0, 4));
    FAILS(MemoryAllocation, cudaMallocPitch(&out, &size, 1 << 20, 1 << 20));
    FAILS(InvalidValue, cudaMallocHost((void **)nullptr, 4));
    OK(cudaMallocHost(&out, 0));
    FAILS(InvalidValue, cudaHostAlloc(&out, 4, 99));
    OK(cudaMallocAsync(&out, 0, 0));
    FAILS(InvalidValue, cudaMallocAsync((void **)nullptr, 4, 0));
    FAILS(InvalidValue, cudaFree(host));
    FAILS(InvalidValue, cudaFree(device + 1));
    FAILS(InvalidValue, cudaFree(pinned));
    FAILS(InvalidValue, cudaFree(freed));
    OK(cudaFreeAsync(nullptr, 0));
    FAILS(InvalidValue, cudaFreeAsync(host, 0));
    OK(cudaFreeHost(nullptr));
    FAILS(InvalidValue, cudaFreeHost(host));
    FAILS(InvalidValue, cudaFreeHost(device));
    FAILS(InvalidValue, cudaFreeHost(managed));
    FAILS(InvalidValue, cudaHostRegister(nullptr, 4, 0));
    FAILS(InvalidValue, cudaHostRegister(host, 0, 0));
    FAILS(InvalidValue, cudaHostRegister(host, 4, 99));
    FAILS(InvalidValue, cudaHostRegister(pinned, 4, 0));
    FAILS(InvalidValue, cudaHostRegister(device, 4, 0));
    FAILS(InvalidValue, cudaHostUnregister(nullptr));
    FAILS(HostMemoryNotRegistered, cudaHostUnregister(host));
    FAILS(InvalidValue, cudaHostUnregister(pinned));
    FAILS(InvalidValue, cudaHostGetDevicePointer(&out, host, 0));
    FAILS(InvalidValue, cudaHostGetDevicePointer(&out, pinned, 1));
    FAILS(InvalidValue, cudaHostGetDevicePointer(&out, device, 0));
    FAILS(InvalidValue, cudaHostGetDevicePointer(&out, managed, 0));
    FAILS(InvalidValue, cudaHostGetFlags(&flags, host));
    FAILS(InvalidValue, cudaPointerGetAttributes(nullptr, device));
    OK(cudaPointerGetAttributes(&pointer, nullptr));
    OK(cudaMemGetInfo(nullptr, nullptr));
    FAILS(InvalidValue, cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy(nullptr, device, 4, cudaMemcpyDeviceToHost));
    OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDeviceToHost));
    OK(cudaMemcpy(nullptr, nullptr, 0, (cudaMemcpyKind)7));
    FAILS(InvalidMemcpyDirection, cudaMemcpy(device, host, 4, (cudaMemcpyKind)7));
    FAILS(InvalidValue, cudaMemcpy(device, host, 101, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy(host, device, 101, cudaMemcpyDeviceToHost));
    FAILS(InvalidValue, cudaMemcpy(host, device + 98, 4, cudaMemcpyDeviceToHost));
    FAILS(InvalidValue, cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
    FAILS(InvalidValue, cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice));
    FAILS(InvalidValue, cudaMemcpy(host, device, 4, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost));
    OK(cudaMemcpy(host, device, 4, cudaMemcpyHostToHost));
    OK(cudaMemcpy(device, device + 8, 4, cudaMemcpyHostToDevice));
    OK(cudaMemcpy(device, device + 8, 4, cudaMemcpyDeviceToHost));
    FAILS(InvalidValue, cudaMemcpy(host, host + 8, 4, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy(host, host + 8, 4, cudaMemcpyDeviceToHost));
    FAILS(InvalidValue, cudaMemcpy(host, host + 8, 4, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpy(pinned, host, 4, cudaMemcpyHostToDevice));
    OK(cudaMemcpy(host, pinned, 4, cudaMemcpyDeviceToHost));
    OK(cudaMemcpy(device, pinned, 4, cudaMemcpyDeviceToHost));
    OK(cudaMemcpy(pinned, device, 4, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy(managed, host, 4, cudaMemcpyDeviceToHost));
    FAILS(InvalidValue, cudaMemcpy(device, pinned, 101, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy(pinned, host, 101, cudaMemcpyHostToHost));
    FAILS(InvalidValue, cudaMemcpyAsync(device, host, 101, cudaMemcpyHostToDevice));
    FAILS(InvalidDevice, cudaMemcpyPeer(device, 0, device + 8, 9, 4));
    FAILS(InvalidPitchValue, cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
    FAILS(InvalidPitchValue, cudaMemcpy2D(device, 8, host, 4, 8, 2, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy2D(device, 4, host, 4, 8, 1, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy2D(device, 64, host, 8, 8, 3, cudaMemcpyHostToDevice));
    OK(cudaMemcpy2D(device, 4, host, 4, 8, 0, cudaMemcpyHostToDevice));
    FAILS(InvalidValue, cudaMemcpy3D(nullptr));
    FAILS(InvalidSymbol, cudaMemcpyToSymbol(host, host, 4));
    OK(cudaMemcpyToSymbol(host, host, 0));
    FAILS(InvalidValue, cudaMemcpyToSymbol(table, host, 12));
    FAILS(InvalidValue, cudaMemcpyToSymbol(table, host, 4, 8));
    OK(cudaMemcpyToSymbol(table, host, 0, 12));
    FAILS(InvalidValue, cudaMemcpyToSymbol(table, nullptr, 4));
    FAILS(InvalidMemcpyDirection, cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    FAILS(InvalidMemcpyDirection, cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyHostToHost));
    FAILS(InvalidValue, cudaMemcpyFromSymbol(host, table, 12));
    FAILS(InvalidMemcpyDirection, cudaMemcpyFromSymbol(host, table, 4, 0, cudaMemcpyHostToDevice));
    FAILS(InvalidSymbol, cudaGetSymbolAddress(&out, host));
    FAILS(InvalidSymbol, cudaGetSymbolAddress(&out, (const void *)nullptr));
    FAILS(InvalidSymbol, cudaGetSymbolSize(&size, host));
    FAILS(InvalidValue, cudaMemset(nullptr, 0, 4));
    OK(cudaMemset(nullptr, 0, 0));
    FAILS(InvalidValue, cudaMemset(host, 0, 4));
    OK(cudaMemset(pinned, 0, 4));
    FAILS(InvalidValue, cudaMemset(device, 0, 101));
    FAILS(InvalidValue, cudaMemset2D(device, 4, 0, 8, 2));
    OK(cudaMemset2D(device, 4, 0, 8, 1));
    FAILS(InvalidValue, cudaMemset2D(device, 64, 0, 8, 3));
    FAILS(InvalidValue, cudaMemPrefetchAsync(device, 4, gpu, 0));
    FAILS(InvalidValue, cudaMemPrefetchAsync(host, 4, gpu, 0));
    FAILS(InvalidValue, cudaMemPrefetchAsync(managed, 0, gpu, 0));
    FAILS(InvalidValue, cudaMemPrefetchAsync(managed, 101, gpu, 0));
    FAILS(InvalidDevice, cudaMemPrefetchAsync(managed, 4, absent, 0));
    FAILS(InvalidValue, cudaMemPrefetchAsync(managed, 4, gpu, 1));
    FAILS(InvalidValue, cudaMemAdvise(device, 4, cudaMemAdviseSetReadMostly, gpu));
    FAILS(InvalidValue, cudaMemAdvise(managed, 4, (cudaMemoryAdvise)99, gpu));
    FAILS(InvalidValue, cudaMemAdvise(managed, 4, cudaMemAdviseSetPreferredLocation, absent));
    FAILS(InvalidValue, cudaMallocArray(&array, &format, 0, 0));
    FAILS(InvalidValue, cudaMallocArray(&array, &format, 0, 4));
    FAILS(InvalidValue, cudaMallocArray(&array, &format, 1 << 20, 4));
    FAILS(InvalidChannelDescriptor, cudaMallocArray(&array, &three_channels, 4, 4));
    OK(cudaFreeArray(nullptr));
    OK(cudaDestroyTextureObject(0));
    FAILS(InvalidValue, cudaCreateTextureObject(&texture, nullptr, nullptr, nullptr));
    FAILS(InvalidValue, cudaStreamCreate(nullptr));
    FAILS(InvalidValue, cudaStreamCreateWithFlags(&stream, 99));
    FAILS(InvalidResourceHandle, cudaStreamDestroy(nullptr));
    FAILS(InvalidResourceHandle, cudaStreamWaitEvent(0, nullptr));
    FAILS(InvalidValue, cudaStreamWaitEvent(0, recorded, 99));
    FAILS(InvalidValue, cudaStreamAddCallback(0, nullptr, nullptr, 0));
    FAILS(InvalidValue, cudaEventCreate(nullptr));
    FAILS(InvalidValue, cudaEventCreateWithFlags(&event, 99));
    FAILS(InvalidValue, cudaEventCreateWithFlags(&event, cudaEventInterprocess));
    FAILS(InvalidResourceHandle, cudaEventRecord(nullptr));
    FAILS(InvalidResourceHandle, cudaEventQuery(nullptr));
    OK(cudaEventQuery(unused));
    FAILS(InvalidResourceHandle, cudaEventSynchronize(nullptr));
    FAILS(InvalidResourceHandle, cudaEventDestroy(nullptr));
    FAILS(InvalidValue, cudaEventElapsedTime(nullptr, recorded, recorded));
    FAILS(InvalidResourceHandle, cudaEventElapsedTime(&time, recorded, nullptr));
    FAILS(InvalidResourceHandle, cudaEventElapsedTime(&time, recorded, unused));
    FAILS(InvalidResourceHandle, cudaEventElapsedTime(&time, recorded, untimed));
    FAILS(InvalidValue, cudaLaunchKernel(plain, 0, 1, arguments));
    FAILS(InvalidValue, cudaLaunchKernel(plain, 1, 0, arguments));
    FAILS(InvalidValue, cudaLaunchKernel(plain, 1, 1025, arguments));
    FAILS(InvalidValue, cudaLaunchKernel(plain, 1, dim3(1, 1, 65), arguments));
    FAILS(InvalidValue, cudaLaunchKernel(plain, 1, dim3(64, 32), arguments));
    FAILS(InvalidValue, cudaLaunchKernel(plain, dim3(1, 65536), 1, arguments));
    FAILS(InvalidValue, cudaLaunchKernel(plain, 1u << 31, 1, arguments));
    FAILS(InvalidValue, cudaLaunchKernel(plain, 1, 1, arguments, 49153));
    FAILS(InvalidValue, cudaLaunchKernel(plain, 1, 1, nullptr));
    FAILS(InvalidValue, cudaLaunchKernel(bounded, 1, 65, arguments));
    FAILS(InvalidDeviceFunction, cudaLaunchKernel((void *)nullptr, 1, 1, arguments));
    FAILS(InvalidResourceHandle, cudaLaunchKernel((void *)main, 1, 1, arguments));
    FAILS(InvalidValue, (plain<<<0, 1>>>(device), cudaPeekAtLastError()));
    FAILS(InvalidValue, (plain<<<1, 1025>>>(device), cudaPeekAtLastError()));
    FAILS(InvalidValue, (plain<<<1, 1, 49153>>>(device), cudaPeekAtLastError()));
    FAILS(InvalidValue, (bounded<<<1, 65>>>(device), cudaPeekAtLastError()));
    FAILS(CooperativeLaunchTooLarge, cudaLaunchCooperativeKernel(plain, 265, 1024, arguments));
    OK(cudaLaunchCooperativeKernel(plain, 264, 1024, arguments));
    FAILS(InvalidValue, cudaFuncGetAttributes(nullptr, plain));
    FAILS(InvalidResourceHandle, cudaFuncGetAttributes(&function, (void *)main));
    FAILS(InvalidDeviceFunction, cudaFuncGetAttributes(&function, (void *)nullptr));
    FAILS(InvalidValue, cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, 232449));
    FAILS(InvalidValue, cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    FAILS(InvalidValue, cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    FAILS(InvalidValue, cudaFuncSetAttribute(plain, (cudaFuncAttribute)99, 0));
    FAILS(InvalidValue, cudaFuncSetCacheConfig(plain, (cudaFuncCache)9));
    FAILS(InvalidValue, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, plain, 0, 0));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, plain, 2048, 0));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, plain, 32, 1 << 20));
}
