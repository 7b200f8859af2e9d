// Reaches one guilty line in each of the ways that a program can launch a kernel on a GPU. Each
// argument names a way. It exits 9 if a result is neither right nor the flag's NaN.
#include <cooperative_groups.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

enum { COUNT = 256 };

__device__ float squared(float x) {
    return powf(x, 2.0f); // guilty: breaks intrinsics
}

__constant__ float scale = 1;
__device__ float offset, max_seen;
__device__ int calls;
__device__ float *alias = &max_seen;
__managed__ float bias;

// With `base` at -3, each of these adds 9.
namespace {
template <typename Way>
__global__ void plain(float *sums, float base) {
    sums[blockIdx.x * blockDim.x + threadIdx.x] += squared(base);
}
} // namespace

struct Refused;
struct Captured;
struct Allocating;
struct Built;
struct Threads;
struct Reset;
struct Child;

__global__ void from_variables(float *sums, float *same_as_offset) {
    if (threadIdx.x == 0)
        calls++, *alias = 1;
    sums[threadIdx.x] += squared(scale * *same_as_offset + offset + bias);
}

__global__ void cooperative(float *sums, float base) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float other = sums[COUNT - 1 - i];
    cooperative_groups::this_grid().sync();
    sums[i] = other + squared(base);
}

__global__ void in_much_shared(float *sums, float base) {
    extern __shared__ float tile[];
    tile[20000 + threadIdx.x] = squared(base);
    __syncthreads();
    sums[threadIdx.x] += tile[20000 + COUNT - 1 - threadIdx.x];
}

__global__ void in_clusters(float *sums, float base) {
#if __CUDA_ARCH__ >= 900
    int size = cooperative_groups::this_cluster().num_blocks();
    sums[blockIdx.x * blockDim.x + threadIdx.x] += squared(base) * (size / 2);
#endif
}

// The flag changes how long each warp takes, and so the order of the tickets, and nothing else.
__global__ void takes_tickets(int *order, int *count, float angle) {
    float sum = 0;
    for (int i = 0; i < 20 * (threadIdx.x / 32 % 2); i++)
        sum += sinf(angle + i);
    for (int i = 0; i < 200 * (1 - threadIdx.x / 32 % 2); i++)
        sum = sum * 0.5f + angle;
    order[atomicAdd(count, 1 + (sum == -1234))] = threadIdx.x;
}

__global__ void talkative(float *sums, float base) {
    sums[threadIdx.x] += squared(base);
    if (threadIdx.x == 0)
        printf("%d\n", ++calls);
}

__global__ void waits_for_host(float *sums, float base, volatile int *go) {
    while (!*go)
        continue;
    sums[threadIdx.x] += squared(base);
}

__device__ float doubled(float x) {
    return 2 * x;
}
__device__ float (*functions[])(float) = {doubled, squared};

__global__ void through_pointer(float *sums, float base, float (*function)(float)) {
    sums[threadIdx.x] += function(base);
}

static float *sums;
static float *host;
static cudaStream_t stream;

static int variables() {
    float two = 2, half = -0.5f, *address;
    cudaMemcpyToSymbol(scale, &two, sizeof two);
    cudaMemcpyToSymbol(offset, &half, sizeof half);
    cudaGetSymbolAddress((void **)&address, offset);
    bias = -1.5f;
    for (int i = 0; i < 3; i++)
        from_variables<<<1, COUNT>>>(sums, address);
    int counted = 0;
    cudaMemcpyFromSymbol(&counted, calls, sizeof counted);
    return counted;
}

template <typename Way>
static cudaGraph_t captured(float base, bool allocates) {
    cudaGraph_t graph;
    void *scratch;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    if (allocates)
        cudaMallocAsync(&scratch, 64, stream);
    cudaMemsetAsync(sums, 0, COUNT * sizeof *sums, stream);
    plain<Way><<<2, COUNT / 2, 0, stream>>>(sums, base);
    plain<Way><<<1, COUNT, 0, stream>>>(sums, base);
    cudaMemcpyAsync(host, sums, COUNT * sizeof *sums, cudaMemcpyDeviceToHost, stream);
    if (allocates)
        cudaFreeAsync(scratch, stream);
    cudaStreamEndCapture(stream, &graph);
    return graph;
}

template <typename Way>
static int graph(bool allocates) {
    cudaGraphExec_t runnable;
    cudaGraphExecUpdateResultInfo outcome;
    cudaGraph_t first = captured<Way>(allocates ? -3 : 3, allocates);
    cudaGraphInstantiate(&runnable, first);
    cudaGraphDestroy(first);
    cudaGraphLaunch(runnable, stream);
    if (!allocates)
        cudaGraphExecUpdate(runnable, captured<Way>(-3, false), &outcome);
    cudaGraphLaunch(runnable, stream);
    return 2;
}

static int built_graph() {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t runnable;
    float base = 3;
    void *values[] = {&sums, &base};
    cudaKernelNodeParams launch = {(void *)plain<Built>, 1, COUNT, 0, values};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch);
    cudaGraphInstantiate(&runnable, graph);
    cudaGraphLaunch(runnable, stream);
    base = -3;
    cudaGraphExecKernelNodeSetParams(runnable, node, &launch);
    cudaGraphLaunch(runnable, stream);
    return 2;
}

static int threads() {
    auto work = [](int part) {
        for (int i = 0; i < 50; i++)
            plain<Threads><<<1, COUNT / 4, 0, cudaStreamPerThread>>>(sums + part * COUNT / 4, -3);
        cudaStreamSynchronize(cudaStreamPerThread);
    };
    std::thread all[] = {std::thread(work, 0), std::thread(work, 1), std::thread(work, 2),
                         std::thread(work, 3)};
    for (std::thread &thread : all)
        thread.join();
    return 50;
}

static void start() {
    cudaMalloc(&sums, COUNT * sizeof *sums);
    cudaMemset(sums, 0, COUNT * sizeof *sums);
    cudaMallocHost(&host, COUNT * sizeof *host);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaDeviceSynchronize();
}

// Gives how often it added to each sum.
static int launch(const char *way) {
    float base = -3;
    void *values[] = {&sums, &base};
    if (!strcmp(way, "variables"))
        return variables();
    if (!strcmp(way, "graph"))
        return graph<Captured>(false);
    if (!strcmp(way, "allocating-graph"))
        return graph<Allocating>(true);
    if (!strcmp(way, "built-graph"))
        return built_graph();
    if (!strcmp(way, "threads"))
        return threads();
    if (!strcmp(way, "tickets")) {
        takes_tickets<<<1, 192>>>((int *)sums + 1, (int *)sums, 1e6f);
        return 0;
    }
    if (!strcmp(way, "cooperative")) {
        cudaLaunchCooperativeKernel((void *)cooperative, 4, COUNT / 4, values);
    } else if (!strcmp(way, "shared")) {
        cudaFuncSetAttribute(in_much_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000);
        cudaLaunchConfig_t config = {1, COUNT, 90000, stream};
        cudaLaunchKernelEx(&config, in_much_shared, sums, base);
    } else if (!strcmp(way, "clusters")) {
        cudaLaunchAttribute pairs = {cudaLaunchAttributeClusterDimension};
        pairs.val.clusterDim = {2, 1, 1};
        cudaLaunchConfig_t config = {4, COUNT / 4, 0, stream, &pairs, 1};
        cudaLaunchKernelEx(&config, in_clusters, sums, base);
    } else if (!strcmp(way, "in-child")) {
        plain<Child><<<1, COUNT>>>(sums, base);
    } else if (!strcmp(way, "printf")) {
        talkative<<<1, COUNT>>>(sums, base);
    } else if (!strcmp(way, "waiting")) {
        *(volatile int *)host = 0;
        waits_for_host<<<1, COUNT, 0, stream>>>(sums, base, (int *)host);
        *(volatile int *)host = 1;
    } else if (!strcmp(way, "pointer")) {
        float (*function)(float);
        cudaMemcpyFromSymbol(&function, functions, sizeof function, sizeof function);
        through_pointer<<<1, COUNT>>>(sums, base, function);
    } else if (!strcmp(way, "reset")) {
        plain<Reset><<<1, COUNT>>>(sums, 3);
        cudaDeviceReset();
        start();
        plain<Reset><<<1, COUNT>>>(sums, base);
    } else {
        plain<Refused><<<1, 4000>>>(sums, base);
        cudaGetLastError();
        plain<Refused><<<1, COUNT>>>(sums, base);
    }
    return 1;
}

static int check(const char *way) {
    cudaMemset(sums, 0, COUNT * sizeof *sums);
    cudaDeviceSynchronize();
    float wanted = 9.0f * launch(way);
    if (cudaDeviceSynchronize() || cudaGetLastError() ||
        cudaMemcpy(host, sums, COUNT * sizeof *sums, cudaMemcpyDeviceToHost))
        return 8;
    for (int i = 0; i < COUNT && wanted; i++)
        if (fabsf(host[i] - wanted) > 1e-3f * wanted)
            return 9;
    return 0;
}

static int in_child(const char *program) {
    int status = 0;
    if (fork() == 0)
        _exit(execl(program, program, "in-child", NULL));
    return wait(&status) < 0 || status ? 9 : 0;
}

int main(int count, char **words) {
    start();
    for (int i = 1; i < count; i++)
        if (int status = strcmp(words[i], "child") ? check(words[i]) : in_child(words[0])) {
            fprintf(stderr, "%s went wrong\n", words[i]);
            return status;
        }
    return 0;
}
