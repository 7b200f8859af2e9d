// Features that both back ends run. Feature NAME has its fault in the kernel on_NAME.
#include "features.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {
template <typename T, int sign>
__global__ void on_template(T *out) {
    out[threadIdx.x] += squared(out[threadIdx.x] + 3 * sign);
}
} // namespace

static void use_template() {
    float *out = zeros<float>(COUNT);
    on_template<float, -1><<<1, COUNT>>>(out);
    fetch(out);
}

template <typename Function>
__global__ void on_lambda(Function function) {
    function(threadIdx.x);
}

void use_lambda() {
    float *out = zeros<float>(COUNT), *in = bases();
    on_lambda<<<1, COUNT>>>([=] __device__(int i) { out[i] += squared(in[i]); });
    fetch(out);
}

__constant__ float constant_base = 1;

__global__ void on_constant(float *out) {
    out[threadIdx.x] += squared(constant_base);
}

static void use_constant() {
    float *out = zeros<float>(COUNT);
    for (float base : {1.0f, -3.0f}) {
        MUST(cudaMemcpyToSymbol(constant_base, &base, sizeof base));
        on_constant<<<1, COUNT>>>(out);
    }
    fetch(out, 10);
}

static __device__ float device_base = 1, device_results[COUNT];

__global__ void set_base() {
    device_base = -3;
}

__global__ void on_variable() {
    device_results[threadIdx.x] += squared(device_base);
}

static void use_variable() {
    float host[COUNT];
    set_base<<<1, 1>>>();
    on_variable<<<1, COUNT>>>();
    MUST(cudaMemcpyFromSymbol(host, device_results, BYTES));
    expect(host);
}

__global__ void on_texture(float *out, cudaTextureObject_t texture) {
    out[threadIdx.x] += squared(tex2D<float>(texture, threadIdx.x + 0.5f, 0.5f));
}

static void use_texture() {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    MUST(cudaMallocArray(&resource.res.array.array, &format, COUNT, 1));
    MUST(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, bases(), BYTES, BYTES, 1, cudaMemcpyDeviceToDevice));
    cudaTextureDesc sampler = {};
    cudaTextureObject_t texture;
    MUST(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    float *out = zeros<float>(COUNT);
    on_texture<<<1, COUNT>>>(out, texture);
    fetch(out);
}

struct Task {
    int calls;
    float *in, *out;
};

__global__ void on_pointers(Task *task) {
    task->out[threadIdx.x] += squared(task->in[threadIdx.x]);
    if (threadIdx.x == 0)
        task->calls++;
}

static void use_pointers() {
    Task task = {0, bases(), zeros<float>(COUNT)}, *device = zeros<Task>(1);
    MUST(cudaMemcpy(device, &task, sizeof task, cudaMemcpyHostToDevice));
    on_pointers<<<1, COUNT>>>(device);
    MUST(cudaMemcpy(&task, device, sizeof task, cudaMemcpyDeviceToHost));
    MUST(task.calls != 1);
    fetch(task.out);
}

SQUARING(on_pitched)

static void use_pitched() {
    float *image, host[5][COUNT];
    size_t pitch;
    MUST(cudaMallocPitch(&image, &pitch, BYTES, 5));
    MUST(cudaMemset2D(image, pitch, 0, BYTES, 5));
    on_pitched<<<1, COUNT>>>(image + 4 * pitch / sizeof *image, bases());
    MUST(cudaMemcpy2D(host, BYTES, image, pitch, BYTES, 5, cudaMemcpyDeviceToHost));
    expect(host[4]);
}

// The host reads these in place, with no copy.
static void square_in_place(void (*kernel)(float *, const float *), float *host, float *device) {
    for (int i = 0; i < COUNT; i++)
        host[i] = 0, host[COUNT + i] = -3;
    kernel<<<1, COUNT>>>(device, device + COUNT);
    MUST(cudaDeviceSynchronize());
    expect(host);
}

SQUARING(on_managed)

static void use_managed() {
    float *memory;
    MUST(cudaMallocManaged(&memory, 2 * BYTES));
    square_in_place(on_managed, memory, memory);
    MUST(cudaFree(memory));
}

SQUARING(on_mapped)

static void use_mapped() {
    float *host, *device;
    MUST(cudaHostAlloc(&host, 2 * BYTES, cudaHostAllocMapped));
    MUST(cudaHostGetDevicePointer(&device, host, 0));
    square_in_place(on_mapped, host, device);
    MUST(cudaFreeHost(host));
}

SQUARING(on_pooled)

static void use_pooled() {
    cudaStream_t stream;
    float *in = bases(), *out, host[COUNT];
    MUST(cudaStreamCreate(&stream));
    MUST(cudaMallocAsync(&out, BYTES, stream));
    MUST(cudaFreeAsync(out, stream));
    MUST(cudaMallocAsync(&out, BYTES, stream));
    MUST(cudaMemsetAsync(out, 0, BYTES, stream));
    on_pooled<<<1, COUNT, 0, stream>>>(out, in);
    MUST(cudaMemcpyAsync(host, out, BYTES, cudaMemcpyDeviceToHost, stream));
    MUST(cudaFreeAsync(out, stream));
    MUST(cudaStreamSynchronize(stream));
    expect(host);
}

__global__ void count_down(volatile float *values, int steps) {
    for (int left = steps; left >= -3; left--)
        values[threadIdx.x] = left;
}

SQUARING(on_streams)

static void use_streams() {
    cudaStream_t first, second;
    cudaEvent_t ready;
    float *in = zeros<float>(COUNT), *out = zeros<float>(COUNT), *host;
    MUST(cudaMallocHost(&host, BYTES));
    MUST(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    MUST(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    MUST(cudaEventCreate(&ready));
    MUST(cudaDeviceSynchronize());
    count_down<<<1, COUNT, 0, first>>>(in, 50000);
    MUST(cudaEventRecord(ready, first));
    MUST(cudaStreamWaitEvent(second, ready));
    on_streams<<<1, COUNT, 0, second>>>(out, in);
    MUST(cudaMemcpyAsync(host, out, BYTES, cudaMemcpyDeviceToHost, second));
    MUST(cudaStreamSynchronize(second));
    expect(host);
    MUST(cudaFreeHost(host));
}

SQUARING(on_threads)

static void *square_on_own_stream(void *) {
    float *in = bases(), *out = zeros<float>(COUNT);
    for (int i = 0; i < 10; i++)
        on_threads<<<1, COUNT, 0, cudaStreamPerThread>>>(out, in);
    fetch(out, 90);
    return nullptr;
}

static void use_threads() {
    pthread_t threads[4];
    for (pthread_t &thread : threads)
        MUST(pthread_create(&thread, nullptr, square_on_own_stream, nullptr));
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}

SQUARING(on_child)

static void be_child() {
    float *out = zeros<float>(COUNT);
    on_child<<<1, COUNT>>>(out, bases());
    fetch(out);
}

static void use_child() {
    int status = 1;
    if (fork() == 0)
        _exit(execl("/proc/self/exe", "child", "be_child", nullptr));
    wait(&status);
    MUST(status);
}

__global__ void on_shared(float *out, const float *in, int last) {
    extern __shared__ float tile[];
    tile[last - threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] += squared(tile[last - (threadIdx.x ^ 1)]);
}

// More than a kernel may have without asking.
static void use_shared() {
    const int floats = 15 << 10;
    float *out = zeros<float>(COUNT);
    MUST(cudaFuncSetAttribute(on_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, floats * sizeof(float)));
    on_shared<<<1, COUNT, floats * sizeof(float)>>>(out, bases(), floats - 1);
    MUST(cudaGetLastError());
    fetch(out);
}

#define CONVERTING(name, Type)                                                                  \
    __global__ void on_##name(Type *out, const float *in) { out[threadIdx.x] = squared(in[threadIdx.x]); } \
    static void use_##name() {                                                                  \
        Type *out = zeros<Type>(COUNT), host[COUNT];                                            \
        on_##name<<<1, COUNT>>>(out, bases());                                                  \
        MUST(cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost));                       \
    }

CONVERTING(half, __half)
CONVERTING(bfloat16, __nv_bfloat16)
CONVERTING(double, double)
CONVERTING(integer, int)

int main(int, char **argv) {
    return use_named(argv + 1, {{"template", use_template}, {"lambda", use_lambda},   {"constant", use_constant},
                                {"variable", use_variable}, {"texture", use_texture}, {"pointers", use_pointers},
                                {"pitched", use_pitched},   {"managed", use_managed}, {"mapped", use_mapped},
                                {"pooled", use_pooled},     {"streams", use_streams}, {"threads", use_threads},
                                {"child", use_child},       {"be_child", be_child},   {"shared", use_shared},
                                {"half", use_half},         {"bfloat16", use_bfloat16}, {"double", use_double},
                                {"integer", use_integer}});
}
