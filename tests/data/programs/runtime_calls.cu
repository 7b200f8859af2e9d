// Calls of the CUDA runtime, with the results and errors that its manual gives. It prints what
// fails. An argument names something that should end the run instead.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define EXPECT(truth) (void)((truth) || printf("line %d: %s\n", __LINE__, #truth))
#define GIVES(call, status) EXPECT((call) == (status) && cudaGetLastError() == (status))
#define OK(call) GIVES(call, cudaSuccess)

__constant__ float scale[2] = {2, 3};
static __device__ int calls = 5;
__managed__ int managed_count = 7;

__global__ void multiply(float *values) {
    values[threadIdx.x] *= scale[1];
    if (threadIdx.x == 0)
        calls++, managed_count++;
}

__global__ void __launch_bounds__(64) share(float *out) {
    extern __shared__ float shared[];
    shared[threadIdx.x] = 1;
    *out = shared[0];
}

__global__ void fetch(cudaTextureObject_t image, cudaTextureObject_t line, float *out) {
    out[0] = tex2D<float>(image, 1.0f, 0.5f);
    out[1] = tex2D<float>(image, 9.0f, 9.0f);
    out[2] = tex1Dfetch<short>(line, 1);
    out[3] = tex1Dfetch<short>(line, 2);
}

__global__ void fetch_slices(cudaTextureObject_t volume, cudaTextureObject_t layers, float *out) {
    out[0] = tex3D<float>(volume, 0.75f, 0.25f, 0.75f);
    out[1] = tex3D<float>(volume, 0.5f, 0.5f, 0.5f);
    out[2] = tex3D<float>(volume, 1.25f, 1.25f, 0.25f);
    out[3] = tex3D<float>(volume, 0.25f, 0.25f, 1.0f);
    out[4] = tex2DLayered<float>(layers, 0.5f, 1.5f, 1);
    out[5] = tex2DLayered<float>(layers, 9.0f, 0.5f, 0);
    out[6] = tex2DLayered<float>(layers, 0.5f, 9.0f, 1);
}

__global__ void await(volatile int *flag) {
    while (!*flag) {}
}

static void device() {
    cudaDeviceProp properties;
    int value = 0;
    OK(cudaGetDeviceCount(&value));
    OK(cudaGetDeviceProperties(&properties, value - 1));
    EXPECT(strstr(properties.name, "H100") && properties.major == 9 && properties.warpSize == 32);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
    EXPECT(value == 132 && properties.multiProcessorCount == 132);
    EXPECT(cudaSetDevice(64) == cudaErrorInvalidDevice);
    EXPECT(cudaSetDevice(0) == cudaSuccess && cudaPeekAtLastError() == cudaErrorInvalidDevice);
    EXPECT(cudaGetLastError() == cudaErrorInvalidDevice && cudaGetLastError() == cudaSuccess);
}

static void memory() {
    char host[24] = "abcdefghijklmnopqrstuvw", back[24] = "", *device;
    GIVES(cudaMalloc(&device, (size_t)1 << 40), cudaErrorMemoryAllocation);
    OK(cudaMalloc(&device, 24));
    OK(cudaMemcpy(device, host, 24, cudaMemcpyDefault));
    OK(cudaMemset(device + 1, '-', 2));
    OK(cudaMemcpy(back, device, 4, cudaMemcpyDeviceToHost));
    EXPECT(!strcmp(back, "a--d"));
    GIVES(cudaMemcpy(device + 1, host, 24, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    GIVES(cudaMemcpy(back, host, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
    GIVES(cudaMemcpy(back, device, 4, (cudaMemcpyKind)7), cudaErrorInvalidMemcpyDirection);
    GIVES(cudaMemset(host, 0, 4), cudaErrorInvalidValue);
    GIVES(cudaFree(device + 1), cudaErrorInvalidValue);
    OK(cudaFree(device));
    GIVES(cudaFree(device), cudaErrorInvalidValue);
    OK(cudaFree(nullptr));

    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(4, 3, 2);
    copy.srcPtr = make_cudaPitchedPtr(host, 4, 4, 3);
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMalloc3D(&copy.dstPtr, copy.extent));
    OK(cudaMemcpy3D(&copy));
    size_t pitch = copy.dstPtr.pitch;
    OK(cudaMemcpy2D(back, 2, (char *)copy.dstPtr.ptr + 2 * pitch + 1, pitch, 2, 3, cudaMemcpyDeviceToHost));
    EXPECT(pitch == 512 && !strcmp(back, "jknors"));
    GIVES(cudaMemcpy2D(back, 1, copy.dstPtr.ptr, pitch, 2, 3, cudaMemcpyDeviceToHost), cudaErrorInvalidPitchValue);

    cudaPointerAttributes attributes;
    OK(cudaHostRegister(host, 24, cudaHostRegisterMapped));
    GIVES(cudaHostRegister(host, 8, 0), cudaErrorHostMemoryAlreadyRegistered);
    OK(cudaPointerGetAttributes(&attributes, host + 3));
    EXPECT(attributes.type == cudaMemoryTypeHost);
    OK(cudaHostUnregister(host));
    GIVES(cudaHostUnregister(host), cudaErrorHostMemoryNotRegistered);
}

static void *in_a_thread(void *values) {
    multiply<<<1, 2, 0, cudaStreamPerThread>>>((float *)values);
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    cudaSetDevice(64);
    return nullptr;
}

static void streams() {
    cudaStream_t stream;
    cudaEvent_t start, end;
    float *pinned, *pooled, milliseconds = -1;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaMallocHost(&pinned, 8));
    OK(cudaMallocAsync(&pooled, 8, stream));
    pinned[0] = 1, pinned[1] = 2;
    OK(cudaEventRecord(start, stream));
    GIVES(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
    OK(cudaMemcpyAsync(pooled, pinned, 8, cudaMemcpyHostToDevice, stream));
    multiply<<<1, 2, 0, stream>>>(pooled);
    OK(cudaMemcpyAsync(pinned, pooled, 8, cudaMemcpyDeviceToHost, stream));
    OK(cudaLaunchHostFunc(stream, [](void *value) { *(float *)value += 1; }, pinned));
    OK(cudaFreeAsync(pooled, stream));
    OK(cudaEventRecord(end, stream));
    OK(cudaEventSynchronize(end));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    EXPECT(pinned[0] == 4 && pinned[1] == 6 && milliseconds >= 0);
    OK(cudaStreamDestroy(stream));

    pthread_t thread;
    pthread_create(&thread, nullptr, in_a_thread, pinned);
    pthread_join(thread, nullptr);
    EXPECT(pinned[0] == 12 && cudaGetLastError() == cudaSuccess);
    GIVES(cudaFree(pinned), cudaErrorInvalidValue);
    OK(cudaFreeHost(pinned));
}

static void kernels() {
    float *value, ten = 10;
    int count = 0;
    OK(cudaMallocManaged(&value, 4));
    *value = 1;
    OK(cudaMemcpyToSymbol(scale, &ten, 4, 4));
    GIVES(cudaMemcpyToSymbol(scale, &ten, 4, 8), cudaErrorInvalidValue);
    GIVES(cudaMemcpyToSymbol(ten, &ten, 4), cudaErrorInvalidSymbol);
    void *arguments[] = {&value};
    OK(cudaLaunchKernel(multiply, 1, 1, arguments));
    OK(cudaMemcpyFromSymbol(&count, calls, 4));
    EXPECT(*value == 10 && count == 8 && managed_count == 10);

    GIVES(cudaLaunchKernel(share, 1, 1, arguments, 50000), cudaErrorInvalidValue);
    OK(cudaFuncSetAttribute(share, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    OK(cudaLaunchKernel(share, 1, 1, arguments, 50000));
    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, share));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, share, 64, 100000));
    EXPECT(attributes.maxThreadsPerBlock == 64 && attributes.ptxVersion == 90 && count == 2);
}

static void textures() {
    float texels[] = {1, 2, 3, 4}, *out;
    short *shorts;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc array = {cudaResourceTypeArray}, linear = {cudaResourceTypeLinear};
    cudaTextureDesc filtered = {}, plain = {};
    cudaTextureObject_t image, line;
    filtered.filterMode = cudaFilterModeLinear;
    OK(cudaMallocManaged(&out, 16));
    OK(cudaMallocManaged(&shorts, 4));
    shorts[1] = -9;
    linear.res.linear = {shorts, cudaCreateChannelDesc<short>(), 4};
    OK(cudaMallocArray(&array.res.array.array, &format, 2, 2));
    OK(cudaMemcpy2DToArray(array.res.array.array, 0, 0, texels, 8, 8, 2, cudaMemcpyHostToDevice));
    OK(cudaCreateTextureObject(&image, &array, &filtered, nullptr));
    OK(cudaCreateTextureObject(&line, &linear, &plain, nullptr));
    fetch<<<1, 1>>>(image, line, out);
    OK(cudaDeviceSynchronize());
    EXPECT(out[0] == 1.5f && out[1] == 4 && out[2] == -9 && out[3] == 0);
    plain.readMode = cudaReadModeNormalizedFloat;
    GIVES(cudaCreateTextureObject(&image, &array, &plain, nullptr), cudaErrorInvalidNormSetting);
}

static cudaTextureObject_t two_slices(unsigned flags, cudaTextureDesc settings) {
    float texels[] = {1, 2, 4, 8, 16, 32, 64, 128};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc array = {cudaResourceTypeArray};
    cudaMemcpy3DParms copy = {};
    cudaTextureObject_t texture;
    copy.extent = make_cudaExtent(2, 2, 2);
    OK(cudaMalloc3DArray(&copy.dstArray, &format, copy.extent, flags));
    copy.srcPtr = make_cudaPitchedPtr(texels, 8, 2, 2);
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    array.res.array.array = copy.dstArray;
    OK(cudaCreateTextureObject(&texture, &array, &settings, nullptr));
    return texture;
}

static void slices() {
    cudaTextureDesc volume = {{cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeBorder}};
    cudaTextureDesc layers = {{cudaAddressModeClamp, cudaAddressModeBorder}};
    volume.filterMode = cudaFilterModeLinear;
    volume.normalizedCoords = 1;
    float *out, wanted[] = {32, 255 / 8.0f, 4, 8, 64, 2, 0};
    OK(cudaMallocManaged(&out, sizeof wanted));
    fetch_slices<<<1, 1>>>(two_slices(0, volume), two_slices(cudaArrayLayered, layers), out);
    OK(cudaDeviceSynchronize());
    EXPECT(!memcmp(out, wanted, sizeof wanted));
}

// On a GPU the host ends the wait in mapped memory. Nothing ends the other.
static void wait_for_flag(bool is_mapped) {
    int *flag;
    OK(is_mapped ? cudaMallocHost(&flag, 4) : cudaMalloc(&flag, 4));
    OK(cudaMemset(flag, 0, 4));
    await<<<1, 1>>>(flag);
    if (is_mapped)
        *flag = 1;
    OK(cudaDeviceSynchronize());
}

static void fault() {
    void *memory;
    multiply<<<1, 1>>>(nullptr);
    GIVES(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    GIVES(cudaMalloc(&memory, 4), cudaErrorIllegalAddress);
    EXPECT(cudaGetLastError() == cudaSuccess);
}

int main(int count, char **arguments) {
    cudaGraph_t graph;
    if (count > 1 && !strcmp(arguments[1], "graph"))
        cudaGraphCreate(&graph, 0);
    if (count > 1 && !strcmp(arguments[1], "wait"))
        wait_for_flag(count > 2);
    device();
    memory();
    streams();
    kernels();
    textures();
    slices();
    if (count > 1 && !strcmp(arguments[1], "fault"))
        fault();
}
