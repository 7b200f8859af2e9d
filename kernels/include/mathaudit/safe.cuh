// Math at close to intrinsic speed without the intrinsics' traps, for nvcc and NVRTC. These give
// the same results with and without --use_fast_math, except that subnormals follow the unit's
// --ftz. safe_divf and safe_sqrtf keep subnormals in any unit.
//
// `mathaudit --func safe_powf` audits a function, and docs/headers.md has the measured bounds.
#ifndef MATHAUDIT_SAFE_CUH
#define MATHAUDIT_SAFE_CUH

namespace mathaudit {
namespace detail {

// lg2.approx has an absolute error near 2^-22, which is all of the result when x is near 1. So
// there these take a polynomial in d = x - 1, fitted for the least relative error.
__device__ __forceinline__ float scaled_log(float x, float per_ln, float per_log2) {
    float d = x - 1.0f;
    float q = fmaf(0x1.423ebcp-3f, d, -0x1.7315b0p-3f);
    q = fmaf(q, d, 0x1.987aa6p-3f);
    q = fmaf(q, d, -0x1.ff0f1ep-3f);
    q = fmaf(q, d, 0x1.5556e2p-2f);
    q = fmaf(q, d, -0x1.000076p-1f);
    float near_one = fmaf(q * d, d, d) * per_ln;
    float elsewhere = __log2f(x) * per_log2;
    return fabsf(d) < 0.25f ? near_one : elsewhere;
}

// |x|^y, which is 1 if y is 0 or |x| is 1, whatever the other may be.
__device__ __forceinline__ float power_of_magnitude(float x, float y) {
    float d = fabsf(x) - 1.0f;
    float q = fmaf(0x1.2f2556p-2f, d, -0x1.78fdb4p-2f);
    q = fmaf(q, d, 0x1.ec5f56p-2f);
    q = fmaf(q, d, -0x1.714e70p-1f);
    q = fmaf(q, d, 0x1.715478p+0f);
    float near_one = q * d;
    float elsewhere = __log2f(fabsf(x));
    float exponent = y * (fabsf(d) < 0x1.4p-3f ? near_one : elsewhere);
    return exp2f(fminf(fabsf(y), fabsf(d)) == 0.0f ? 0.0f : exponent);
}

// x < 0 && a != b ? NaN : value. Written in C++, it takes one instruction more.
__device__ __forceinline__ float nan_if_negative_and_unequal(float value, float x, float a,
                                                             float b) {
    asm("{ .reg .pred p;\n"
        "setp.lt.f32 p, %1, 0f00000000;\n"
        "setp.neu.and.f32 p, %2, %3, p;\n"
        "selp.f32 %0, 0f7FFFFFFF, %0, p; }"
        : "+f"(value)
        : "f"(x), "f"(a), "f"(b));
    return value;
}

// x - n * pi. Both parts of pi are positive, so that -0 stays -0.
__device__ __forceinline__ float minus_half_turns(float x, float n) {
    return fmaf(n, -0x1.4442d2p-23f, fmaf(n, -0x1.921fb4p+1f, x));
}

// sin(r) for |r| <= pi/2, negated if the last bit of `parity` is set. sin.approx has an absolute
// error, so near 0 the argument itself is the closer.
__device__ __forceinline__ float reduced_sine(float r, float parity) {
    float sine = fabsf(r) < 0x1.8p-7f ? r : __sinf(r);
    return __uint_as_float(__float_as_uint(sine) + (__float_as_uint(parity) << 31));
}

} // namespace detail

// With C's results for negative bases, zeros, ones, infinities and NaN.
__device__ __forceinline__ float safe_powf(float x, float y) {
    float half = rintf(y * 0.5f);
    float nearest_even = __fadd_rn(half, half);
    float finite_x = fmaf(x, 0.0f, x); // NaN for an infinity, whose every power is defined
    float power = detail::power_of_magnitude(x, y);
    float if_odd = copysignf(power, x);
    float otherwise = detail::nan_if_negative_and_unequal(power, finite_x, y, nearest_even);
    return fabsf(y - nearest_even) == 1.0f ? if_odd : otherwise;
}

// x^n. A constant n of less than 32 in magnitude compiles to its few multiplications.
__device__ __forceinline__ float safe_powif(float x, int n) {
    if (n <= -32 || n >= 32) {
        float power = detail::power_of_magnitude(x, static_cast<float>(n));
        return n & 1 ? copysignf(power, x) : power;
    }
    int bits = n < 0 ? -n : n;
    float power = bits & 1 ? x : 1.0f;
#pragma unroll
    for (int bit = 2; bit < 32; bit *= 2) {
        x = __fmul_rn(x, x);
        power = bits & bit ? power * x : power;
    }
    return n < 0 ? __frcp_rn(power) : power;
}

// The reduction holds up to |x| = 2^23. Beyond it the result is only some number in [-1, 1].
__device__ __forceinline__ float safe_sinf(float x) {
    // Adding 1.5 * 2^23 rounds x / pi to an integer, whose parity is then the sum's last bit.
    float shifted = fmaf(x, 0x1.45f306p-2f, 0x1.8p23f);
    return detail::reduced_sine(detail::minus_half_turns(x, shifted - 0x1.8p23f), shifted);
}

__device__ __forceinline__ float safe_cosf(float x) {
    // With k = floor(|x| / pi), cos x = (-1)^k sin((k + 1/2) pi - |x|).
    float shifted = __fmaf_rd(fabsf(x), 0x1.45f306p-2f, 0x1p23f);
    float n = (0x1p23f - 0.5f) - shifted;
    return detail::reduced_sine(detail::minus_half_turns(-fabsf(x), n), shifted);
}

__device__ __forceinline__ float safe_logf(float x) {
    return detail::scaled_log(x, 1.0f, 0x1.62e430p-1f);
}

__device__ __forceinline__ float safe_log2f(float x) {
    return detail::scaled_log(x, 0x1.715476p+0f, 1.0f);
}

__device__ __forceinline__ float safe_log10f(float x) {
    return detail::scaled_log(x, 0x1.bcb7b2p-2f, 0x1.344136p-2f);
}

// Correctly rounded. Unlike __fdiv_rn and __fsqrt_rn, assembly is out of --ftz's reach.
__device__ __forceinline__ float safe_divf(float x, float y) {
    float quotient;
    asm("div.rn.f32 %0, %1, %2;" : "=f"(quotient) : "f"(x), "f"(y));
    return quotient;
}

__device__ __forceinline__ float safe_sqrtf(float x) {
    float root;
    asm("sqrt.rn.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
}

} // namespace mathaudit

#endif
