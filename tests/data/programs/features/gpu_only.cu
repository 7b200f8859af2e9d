// Features that only a GPU runs, and fast builds that fail there. Feature NAME has its fault in the
// kernel on_NAME.
#include "features.h"

#include <cooperative_groups.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <signal.h>

SQUARING(on_captured)

static void launch_thrice(cudaGraph_t graph, float *out) {
    cudaGraphExec_t ready;
    MUST(cudaGraphInstantiate(&ready, graph));
    for (int i = 0; i < 3; i++)
        MUST(cudaGraphLaunch(ready, 0));
    fetch(out, 27);
}

static void use_captured() {
    cudaStream_t stream;
    cudaGraph_t graph;
    float *in = bases(), *out = zeros<float>(COUNT);
    MUST(cudaStreamCreate(&stream));
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    on_captured<<<1, COUNT, 0, stream>>>(out, in);
    MUST(cudaStreamEndCapture(stream, &graph));
    launch_thrice(graph, out);
}

SQUARING(on_node)

static void use_node() {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    float *in = bases(), *out = zeros<float>(COUNT);
    void *arguments[] = {&out, &in};
    cudaKernelNodeParams launch = {(void *)on_node, 1, COUNT, 0, arguments};
    MUST(cudaGraphCreate(&graph, 0));
    MUST(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
    launch_thrice(graph, out);
}

__global__ void on_cooperative(float *out, float *scratch) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    scratch[i] -= 3;
    cooperative_groups::this_grid().sync();
    out[i] += squared(scratch[COUNT - 1 - i]);
}

static void use_cooperative() {
    float *out = zeros<float>(COUNT), *scratch = zeros<float>(COUNT);
    void *arguments[] = {&out, &scratch};
    MUST(cudaLaunchCooperativeKernel((void *)on_cooperative, 2, COUNT / 2, arguments));
    fetch(out);
}

SQUARING(on_attributes)

static void use_attributes() {
    float *out = zeros<float>(COUNT);
    cudaLaunchAttribute priority = {cudaLaunchAttributePriority};
    cudaLaunchConfig_t launch = {1, COUNT, 0, 0, &priority, 1};
    MUST(cudaLaunchKernelEx(&launch, on_attributes, out, bases()));
    fetch(out);
}

SQUARING(on_registered)

static void use_registered() {
    float *host = (float *)aligned_alloc(4096, 4096), *device;
    memset(host, 0, 4096);
    MUST(cudaHostRegister(host, 4096, cudaHostRegisterMapped));
    MUST(cudaHostGetDevicePointer(&device, host, 0));
    on_registered<<<1, COUNT>>>(device, bases());
    MUST(cudaDeviceSynchronize());
    expect(host);
    MUST(cudaHostUnregister(host));
}

SQUARING(on_reserved)

#define DRIVER(name, ...) \
    do { \
        void *function; \
        MUST(cudaGetDriverEntryPointByVersion(#name, &function, 12000, cudaEnableDefault)); \
        MUST(((decltype(&name))function)(__VA_ARGS__)); \
    } while (0)

// The results lie across two mappings of one reservation, as in PyTorch's expandable segments.
static void use_reserved() {
    const float *in = bases();
    CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    size_t size;
    CUdeviceptr start;
    DRIVER(cuMemGetAllocationGranularity, &size, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    DRIVER(cuMemAddressReserve, &start, 3 * size, 0, 0, 0);
    for (size_t at = 0; at < 2 * size; at += size) {
        CUmemGenericAllocationHandle memory;
        DRIVER(cuMemCreate, &memory, size, &kind, 0);
        DRIVER(cuMemMap, start + at, size, 0, memory, 0);
        DRIVER(cuMemSetAccess, start + at, size, &access, 1);
    }
    float *out = (float *)(start + size) - COUNT / 2;
    MUST(cudaMemset(out, 0, BYTES));
    on_reserved<<<1, COUNT>>>(out, in);
    fetch(out);
}

__global__ void on_surface(cudaSurfaceObject_t surface) {
    int x = threadIdx.x * sizeof(float);
    surf2Dwrite(squared(surf2Dread<float>(surface, x, 0)), surface, x, 0);
}

static void use_surface() {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    MUST(cudaMallocArray(&array, &format, COUNT, 1, cudaArraySurfaceLoadStore));
    MUST(cudaMemcpy2DToArray(array, 0, 0, bases(), BYTES, BYTES, 1, cudaMemcpyDeviceToDevice));
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    cudaSurfaceObject_t surface;
    MUST(cudaCreateSurfaceObject(&surface, &resource));
    on_surface<<<1, COUNT>>>(surface);
    float host[COUNT];
    MUST(cudaMemcpy2DFromArray(host, BYTES, array, 0, 0, BYTES, 1, cudaMemcpyDeviceToHost));
    expect(host);
}

SQUARING(on_cublas)

// The library turns the sign, moves the results, and takes nearly all of the time.
static void use_cublas() {
    const int side = 2048;
    const float minus = -1, one = 1;
    cublasHandle_t blas;
    float *in = ramp(COUNT, 3, 3), *out = zeros<float>(COUNT), *moved = zeros<float>(COUNT);
    float *matrix = ramp(side * side, 0, 1), *product = zeros<float>(side * side);
    MUST(cublasCreate(&blas));
    MUST(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, matrix, side, matrix, side, &one, product, side));
    MUST(cublasSscal(blas, COUNT, &minus, in, 1));
    on_cublas<<<1, COUNT>>>(out, in);
    MUST(cublasSaxpy(blas, COUNT, &one, out, 1, moved, 1));
    fetch(moved);
}

SQUARING(on_crash)

static void use_crash() {
    float *out = zeros<float>(COUNT), first;
    on_crash<<<1, COUNT>>>(out, bases());
    MUST(cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost));
    if (isnan(first))
        raise(SIGSEGV);
}

__global__ void on_trap(const float *in) {
    if (isnan(squared(in[threadIdx.x])))
        __trap();
}

SQUARING(after_trap)

static void use_trap() {
    float *out = zeros<float>(COUNT);
    on_trap<<<1, COUNT>>>(bases());
    after_trap<<<1, COUNT>>>(out, ramp(COUNT, 3, 3));
    fetch(out);
}

// Large terms cancel, so each sum is mostly the rounding of its own order. It has no fault.
__global__ void on_atomics(float *sums) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float term = expf(0.01f * (i / 2 % 1000));
    atomicAdd(&sums[i / 2 % COUNT], i % 2 ? term : -term);
    atomicAdd(&sums[blockIdx.x / 2 % COUNT], (blockIdx.x % 2 ? 1 : -1) * expf(0.03f * threadIdx.x));
}

static void use_atomics() {
    float *sums = zeros<float>(COUNT);
    on_atomics<<<4096, 256>>>(sums);
    report(sums, COUNT);
}

__global__ void on_heavy(float *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = values[i];
    for (int step = 0; step < 100; step++)
        x = powf(x + 1.0f, 0.4f);
    if (x < 0)
        x = logf(-x);
    values[i] = x;
}

__global__ void on_light(int *values) {
    values[blockIdx.x * blockDim.x + threadIdx.x]++;
}

// These have no fault either. The flag speeds up the first, and changes nothing in the second.
static void use_heavy() {
    const int count = 1 << 20;
    float *values = ramp(count, 0, 1);
    on_heavy<<<count / 256, 256>>>(values);
    report(values, count);
}

static void use_light() {
    int *values = zeros<int>(COUNT);
    on_light<<<1, COUNT>>>(values);
    report(values, COUNT);
}

int main(int, char **argv) {
    return use_named(argv + 1, {{"captured", use_captured}, {"node", use_node}, {"cooperative", use_cooperative},
                                {"attributes", use_attributes}, {"registered", use_registered}, {"surface", use_surface},
                                {"reserved", use_reserved},
                                {"cublas", use_cublas}, {"crash", use_crash}, {"trap", use_trap},
                                {"atomics", use_atomics}, {"heavy", use_heavy}, {"light", use_light}});
}
