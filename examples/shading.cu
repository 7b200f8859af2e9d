// Code to try --source on: docs/your-code.md has the commands.
#include <cuda_runtime.h>

namespace shading {

// Schlick's approximation. Rounding can push a cosine past 1, and the base below zero.
template <class Real>
__device__ Real fresnel(Real cosine, Real f0) {
    return f0 + (1 - f0) * pow(1 - cosine, Real(5));
}

__device__ float3 unit(float3 v) {
    float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
    return make_float3(v.x / length, v.y / length, v.z / length);
}

__device__ void rotary(int position, float frequency, float *cosine, float *sine) {
    sincosf(position * frequency, sine, cosine);
}

} // namespace shading

constexpr float gamma_of_display = 2.2f;

__global__ void encode(float *pixels, float exposure) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    pixels[i] = powf(pixels[i] * exposure, 1.0f / gamma_of_display);
}
