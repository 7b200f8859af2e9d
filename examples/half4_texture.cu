// Uploads floats as a half4 texture, reads them back as float4, and blends two of them both ways.
//
//     nvcc -I kernels/include examples/half4_texture.cu -o half4_texture && ./half4_texture
#include <mathaudit/tex.cuh>

#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>

static void check(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(1);
}

static cudaTextureObject_t create(cudaArray_t array, cudaTextureFilterMode filter) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    sampling.filterMode = filter;
    sampling.readMode = cudaReadModeElementType; // halves become floats by themselves
    cudaTextureObject_t texture = 0;
    check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

__global__ void read_back(cudaTextureObject_t point, cudaTextureObject_t linear, float4 *out) {
    // float4, not ushort4: the texture unit has widened the halves before the kernel sees them.
    out[0] = tex2D<float4>(point, 1.5f, 0.5f);
    out[1] = tex2D<float4>(linear, 0.8f, 0.5f);
    out[2] = mathaudit::tex2D_linear<float4>(point, 0.8f, 0.5f);
}

int main() {
    constexpr int width = 2;
    constexpr int height = 1;
    const float values[height * width * 4] = {0, 0, 0, 0, 1, -2.5f, 1000, 0.125f};
    __half halves[height * width * 4];
    for (int i = 0; i < height * width * 4; i++)
        halves[i] = __float2half(values[i]);

    cudaChannelFormatDesc format = cudaCreateChannelDescHalf4();
    cudaArray_t array = nullptr;
    check(cudaMallocArray(&array, &format, width, height));
    size_t row_bytes = width * 4 * sizeof(__half);
    check(cudaMemcpy2DToArray(array, 0, 0, halves, row_bytes, row_bytes, height,
                              cudaMemcpyHostToDevice));
    cudaTextureObject_t point = create(array, cudaFilterModePoint);
    cudaTextureObject_t linear = create(array, cudaFilterModeLinear);

    float4 *out = nullptr;
    check(cudaMallocManaged(&out, 3 * sizeof(float4)));
    read_back<<<1, 1>>>(point, linear, out);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    const char *labels[] = {"second texel", "30% of it, hardware", "30% of it, tex.cuh"};
    for (int i = 0; i < 3; i++)
        std::printf("%s: %g %g %g %g\n", labels[i], out[i].x, out[i].y, out[i].z, out[i].w);

    check(cudaFree(out));
    check(cudaDestroyTextureObject(linear));
    check(cudaDestroyTextureObject(point));
    check(cudaFreeArray(array));
}
