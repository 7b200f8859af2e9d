// Fetches from a texture by the hardware's filter or by mathaudit/tex.cuh. Each kernel picks its
// fetch once, outside any loop, so that the code being timed is what a user's kernel would hold.
#include "mathaudit/tex.cuh"
#include "texture/fetch.h"

namespace {

using namespace mathaudit;

template <typename T, typename Body>
__device__ void with_point_fetch(const FetchJob &job, Body body) {
    cudaTextureObject_t t = job.texture;
    bool nearest = job.method == METHOD_NEAREST;
    if (nearest && job.height)
        body([&](float u, float v) { return tex2D_nearest<T>(t, u, v, job.width, job.height); });
    else if (nearest)
        body([&](float u, float) { return tex1D_nearest<T>(t, u, job.width); });
    else if (job.height)
        body([&](float x, float y) { return tex2D<T>(t, x, y); });
    else
        body([&](float x, float) { return tex1D<T>(t, x); });
}

template <typename T, typename Integers, typename Body>
__device__ void with_typed_fetch(const FetchJob &job, Body body) {
    cudaTextureObject_t t = job.texture;
    if (job.integers)
        with_point_fetch<Integers>(job, body);
    else if (job.method != METHOD_LINEAR)
        with_point_fetch<T>(job, body);
    else if (job.normalized_coords && job.height)
        body([&](float u, float v) { return tex2D_linear<T>(t, u, v, job.width, job.height); });
    else if (job.normalized_coords)
        body([&](float u, float) { return tex1D_linear<T>(t, u, job.width); });
    else if (job.height)
        body([&](float x, float y) { return tex2D_linear<T>(t, x, y); });
    else
        body([&](float x, float) { return tex1D_linear<T>(t, x); });
}

template <typename Body>
__device__ void with_fetch(const FetchJob &job, Body body) {
    if (job.channels == 1)
        with_typed_fetch<float, int>(job, body);
    else if (job.channels == 2)
        with_typed_fetch<float2, int2>(job, body);
    else
        with_typed_fetch<float4, int4>(job, body);
}

template <typename T>
__device__ uint32_t folded(T value) {
    uint32_t words[sizeof(T) / sizeof(uint32_t)];
    memcpy(words, &value, sizeof value);
    uint32_t sum = 0;
    for (uint32_t word : words)
        sum ^= word;
    return sum;
}

__device__ uint32_t thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

} // namespace

extern "C" __global__ void texture_fetch(FetchJob job) {
    uint32_t index = thread_index();
    if (index >= job.count)
        return;
    float2 at = reinterpret_cast<const float2 *>(job.at)[index];
    with_fetch(job, [&](auto fetch) {
        auto value = fetch(at.x, at.y);
        reinterpret_cast<decltype(value) *>(job.values)[index] = value;
    });
}

// Each thread walks a diagonal of its own through a corner that stays in the texture cache.
extern "C" __global__ void texture_compute(FetchJob job) {
    float u_reach =
        min(job.width, FETCH_WINDOW) / (job.normalized_coords ? 2.0f * job.width : 2.0f);
    int height = max(job.height, 1);
    float v_reach = min(height, FETCH_WINDOW) / (job.normalized_coords ? 2.0f * height : 2.0f);
    float u = u_reach * (threadIdx.x % 16) / 16;
    float v = v_reach * (threadIdx.x / 16) / 16;
    with_fetch(job, [&](auto fetch) {
        uint32_t sum = 0;
#pragma unroll 4
        for (int i = 0; i < FETCH_CHAIN_LENGTH; i++) {
            sum += folded(fetch(u, v));
            u += u_reach / FETCH_CHAIN_LENGTH;
            v += v_reach / FETCH_CHAIN_LENGTH;
        }
        job.values[thread_index()] = sum;
    });
}
