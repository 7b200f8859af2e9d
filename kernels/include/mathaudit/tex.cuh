// Texture filtering in float arithmetic. The texture unit weights texels in steps of 1/256; these
// functions fetch the texels unfiltered and weight them with the coordinate's full precision.
//
// Create the texture with cudaFilterModePoint. Its address modes and read mode still apply.
// T is float, float2 or float4, also for half texels and for integers read as normalized.
//
//     float4 a = mathaudit::tex2D_linear<float4>(texture, x, y);
//     float4 b = mathaudit::tex2D_linear<float4>(texture, u, v, width, height); // normalizedCoords
#pragma once

namespace mathaudit {
namespace detail {

// The centres of the two texels around a coordinate, in the texture's own coordinates.
struct Taps {
    float nearest;
    float other;
    float weight; // of the other: at most 1/2, so that 1 - weight loses no precision
};

// Unlike fminf and fmaxf, this keeps a NaN.
__device__ __forceinline__ float limited(float x, float limit) {
    return fabsf(x) > limit ? copysignf(limit, x) : x;
}

// Distant coordinates are brought in to where texel centres are still distinct floats.
__device__ __forceinline__ Taps taps(float x) {
    x = limited(x, 0x1p22f);
    float centre = floorf(x) + 0.5f;
    float offset = x - centre;
    return {centre, centre + copysignf(1.0f, offset), fabsf(offset)};
}

__device__ __forceinline__ Taps taps(float u, int texels) {
    // Wrapping and mirroring repeat every 2, and beyond 2 the other address modes are constant.
    float distance = limited(fabsf(u), 0x1p25f);
    if (distance >= 4.0f)
        u = copysignf(fmaf(-2.0f, floorf(0.5f * distance), distance) + 2.0f, u);
    float size = static_cast<float>(texels);
    float centre = floorf(__fmul_rd(u, size)) + 0.5f; // rounding down keeps it in its texel
    float offset = fmaf(u, size, -centre);
    float step = 1.0f / size;
    return {centre * step, (centre + copysignf(1.0f, offset)) * step, fabsf(offset)};
}

// A texel with no weight must not spread its NaN or infinity.
__device__ __forceinline__ float blend(float nearest, float other, float weight) {
    return weight == 0.0f ? nearest : fmaf(weight, other, (1.0f - weight) * nearest);
}

__device__ __forceinline__ float2 blend(float2 a, float2 b, float weight) {
    return make_float2(blend(a.x, b.x, weight), blend(a.y, b.y, weight));
}

__device__ __forceinline__ float4 blend(float4 a, float4 b, float weight) {
    return make_float4(blend(a.x, b.x, weight), blend(a.y, b.y, weight), blend(a.z, b.z, weight),
                       blend(a.w, b.w, weight));
}

template <typename T>
__device__ __forceinline__ T linear(cudaTextureObject_t texture, Taps x) {
    return blend(tex1D<T>(texture, x.nearest), tex1D<T>(texture, x.other), x.weight);
}

template <typename T>
__device__ __forceinline__ T row(cudaTextureObject_t texture, Taps x, float y) {
    return blend(tex2D<T>(texture, x.nearest, y), tex2D<T>(texture, x.other, y), x.weight);
}

template <typename T>
__device__ __forceinline__ T bilinear(cudaTextureObject_t texture, Taps x, Taps y) {
    return blend(row<T>(texture, x, y.nearest), row<T>(texture, x, y.other), y.weight);
}

} // namespace detail

template <typename T>
__device__ __forceinline__ T tex1D_linear(cudaTextureObject_t texture, float x) {
    return detail::linear<T>(texture, detail::taps(x));
}

template <typename T>
__device__ __forceinline__ T tex2D_linear(cudaTextureObject_t texture, float x, float y) {
    return detail::bilinear<T>(texture, detail::taps(x), detail::taps(y));
}

// The functions that take a size are for textures with normalizedCoords.
template <typename T>
__device__ __forceinline__ T tex1D_linear(cudaTextureObject_t texture, float u, int width) {
    return detail::linear<T>(texture, detail::taps(u, width));
}

template <typename T>
__device__ __forceinline__ T tex2D_linear(cudaTextureObject_t texture, float u, float v, int width,
                                          int height) {
    return detail::bilinear<T>(texture, detail::taps(u, width), detail::taps(v, height));
}

// The texel that holds a normalized coordinate. The texture unit cuts the coordinate short first,
// and so can pick a neighbour. T may also be an integer type.
template <typename T>
__device__ __forceinline__ T tex1D_nearest(cudaTextureObject_t texture, float u, int width) {
    return tex1D<T>(texture, detail::taps(u, width).nearest);
}

template <typename T>
__device__ __forceinline__ T tex2D_nearest(cudaTextureObject_t texture, float u, float v, int width,
                                           int height) {
    return tex2D<T>(texture, detail::taps(u, width).nearest, detail::taps(v, height).nearest);
}

} // namespace mathaudit
