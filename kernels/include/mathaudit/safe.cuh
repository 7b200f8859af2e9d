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

// Unlike fabsf under --ftz, this is no instruction of its own.
__device__ __forceinline__ float magnitude(float x) {
    asm("abs.f32 %0, %0;" : "+f"(x));
    return x;
}

// |x|^y, which is 1 if y is 0 or |x| is 1, whatever the other may be.
__device__ __forceinline__ float power_of_magnitude(float x, float y) {
    float d = magnitude(x) - 1.0f;
    float q = fmaf(-0x1.73f1c4p-2f, d, 0x1.ef0d56p-2f);
    q = fmaf(q, d, -0x1.7153cap-1f);
    q = fmaf(q, d, 0x1.715448p+0f);
    float near_one = q * d;
    float elsewhere = __log2f(magnitude(x));
    float exponent = y * (fabsf(d) < 0x1.8p-4f ? near_one : elsewhere);
    float least = fminf(fabsf(y), fabsf(d));
    return exp2f(least == 0.0f ? least : exponent);
}

// Gives `power` the sign of x if y is odd, and makes it NaN if x is negative and finite and y is no
// integer. Comparisons and selections issue at half rate, and C++ would compile to more of them.
__device__ __forceinline__ float signed_power(float power, float x, float y) {
    // Of -|y| the floor saturates to an even number, as every float that large is.
    float negative_y = -magnitude(y);
    int whole = __float2int_rd(negative_y);
    unsigned parity = static_cast<unsigned>(whole) << 31;
    float finite_x = fmaf(x, 0.0f, x); // NaN for an infinity
    asm("{ .reg .pred fraction, undefined;\n"
        ".reg .b32 sign;\n"
        "lop3.b32 sign, %1, %2, 0x3f800000, 0xea;\n" // (x & parity) | 1.0f
        "setp.ltu.f32 fraction, %3, %4;\n"
        "setp.lt.and.f32 undefined, %5, 0f00000000, fraction;\n"
        "@undefined fma.rn.f32 %0, %5, 0f7FFFFFFF, %0;\n"
        "@!fraction mul.rn.f32 %0, %0, sign; }"
        : "+f"(power)
        : "r"(__float_as_uint(x)), "r"(parity), "f"(static_cast<float>(whole)), "f"(negative_y),
          "f"(finite_x));
    return power;
}

// x less its nearest multiple of 2 pi, whose two parts are positive so that -0 stays -0.
__device__ __forceinline__ float within_one_turn(float x) {
    // Adding 1.5 * 2^23 rounds to an integer, at a fraction of rintf's cost.
    float turns = fmaf(x, 0x1.45f306p-3f, 0x1.8p23f) - 0x1.8p23f;
    return fmaf(turns, -0x1.4442d2p-22f, fmaf(turns, -0x1.921fb4p+2f, x));
}

} // namespace detail

// With C's results for negative bases, zeros, ones, infinities and NaN.
__device__ __forceinline__ float safe_powf(float x, float y) {
    return detail::signed_power(detail::power_of_magnitude(x, y), x, y);
}

// x^n. A constant n of less than 32 in magnitude compiles to its few multiplications.
__device__ __forceinline__ float safe_powif(float x, int n) {
    if (n <= -32 || n >= 32) {
        float power = detail::power_of_magnitude(x, static_cast<float>(n));
        return n & 1 ? copysignf(power, x) : power;
    }
    // Inverting last would be more accurate, but x^-n may be out of range where x^n is not.
    float factor = n < 0 ? __frcp_rn(x) : x;
    int bits = n < 0 ? -n : n;
    float power = bits & 1 ? factor : 1.0f;
#pragma unroll
    for (int bit = 2; bit < 32; bit *= 2) {
        factor *= factor;
        power = bits & bit ? power * factor : power;
    }
    return power;
}

// The error is absolute, and bounded up to |x| = 2^22. Far beyond, the result is only in [-1, 1].
__device__ __forceinline__ float safe_sinf(float x) {
    float angle = detail::within_one_turn(x);
    float sine = __sinf(angle);
    return fabsf(angle) < 0x1.8p-7f ? angle : sine; // near 0 the angle itself is the closer
}

__device__ __forceinline__ float safe_cosf(float x) {
    return __cosf(detail::within_one_turn(x));
}

__device__ __forceinline__ void safe_sincosf(float x, float *sine, float *cosine) {
    *sine = safe_sinf(x);
    *cosine = safe_cosf(x);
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
