// Checks mathaudit/vec.cuh against known values, wherever it is compiled to run.
#include <mathaudit/vec.cuh>

using namespace mathaudit;

#define CHECK(condition)                                                                           \
    if (!(condition))                                                                              \
    return __LINE__

static_assert(sizeof(vec2) == sizeof(float2) && alignof(vec2) == alignof(float2));
static_assert(sizeof(vec3) == sizeof(float3) && alignof(vec3) == alignof(float3));
static_assert(sizeof(vec4) == sizeof(float4) && alignof(vec4) == alignof(float4));
static_assert(__is_trivially_copyable(vec4) && __is_standard_layout(vec4));

MATHAUDIT_INLINE bool is(float4 v, float x, float y, float z, float w) {
    return v.x == x && v.y == y && v.z == z && v.w == w;
}

MATHAUDIT_INLINE bool is_near(float2 v, float x, float y) {
    return fabsf(v.x - x) < 1e-5f && fabsf(v.y - y) < 1e-5f;
}

MATHAUDIT_INLINE int check_swizzles(float one) {
    const vec4 b(5 * one, 6, 7, 8);
    vec4 a = float4{one, 2, 3, 4};
    a.xy = a.yx;
    CHECK(is(a, 2, 1, 3, 4));
    a.wzyx = a;
    CHECK(is(a, 4, 3, 1, 2));
    a = a.yzwx;
    CHECK(is(a, 3, 1, 2, 4));
    a.zx = b.zx;
    CHECK(is(a, 5, 1, 7, 4));
    a.xy = float2{1, 2};
    CHECK(is(a, 1, 2, 7, 4));
    a.yz += a.xy;
    CHECK(is(a, 1, 3, 9, 4));
    a.rgb *= a.r + 1;
    CHECK(is(a, 2, 6, 18, 4));
    a = b.xyxy;
    CHECK(is(a, 5, 6, 5, 6));
    a.zw = a.xy = b.ww;
    CHECK(is(a, 8, 8, 8, 8));
    a = b;
    auto copy = a.wx;
    a = vec4(0.0f);
    CHECK(is(vec4(copy, a.xy), 8, 5, 0, 0));
    CHECK(is((b + b.wwww).wzyx, 16, 15, 14, 13));
    CHECK(is(vec2(one, 2).yyxy, 2, 2, 1, 2));
    return 0;
}

MATHAUDIT_INLINE int check_arithmetic(float one) {
    float4 a = {one, 2, 4, 8};
    CHECK(is(a + a * 2 - 1, 2, 5, 11, 23));
    CHECK(is(8 / a, 8, 4, 2, 1));
    CHECK(is(1 - -a / 2.0, 1.5f, 2, 3, 5));
    enum { two = 2 };
    const unsigned char byte = 255;
    CHECK(is(a * (one > 0) + a * (one < 0) + byte - sizeof(float) * a / two, 254, 253, 251, 247));
    a *= a.y;
    CHECK(is(a, 2, 4, 8, 16));
    a /= vec4(a).yyxx;
    a -= float4{0.5f, 0, 0, 0};
    CHECK(is(a, 0, 1, 4, 8));
    vec3 u(one, 2, 3);
    CHECK(dot(u, u.zyx) == 10 && dot(a, a) == 81 && dot(u.xy, float2{3, 4}) == 11);
    CHECK(is(vec4(cross(u, float3{4, 5, 6}), 0), -3, 6, -3, 0));
    CHECK(is_near({length(a), length(u.xyy)}, 9, 3));
    CHECK(is_near(normalize(float2{3 * one, -4}), 0.6f, -0.8f));
    CHECK(is(lerp(a, 2, 0.5f), 1, 1.5f, 3, 5));
    CHECK(is(clamp(a, 0.5f, float4{9, 9, 3, 9}), 0.5f, 1, 3, 8));
    return 0;
}

MATHAUDIT_INLINE int check_math(float one) {
    vec2 v(-2 * one, 0.5f);
    CHECK(is_near(safe_pow(v, 3), -8, 0.125f));
    CHECK(is_near(fast_pow(4, v), 0.0625f, 2));
    CHECK(is_near(safe_sin(v), -0.9092974f, 0.4794255f));
    CHECK(is_near(fast_cos(v.yx), 0.8775826f, -0.4161468f));
    CHECK(is_near(exp(v), 0.1353353f, 1.6487213f));
    CHECK(is_near(safe_log2(abs(v)), 1, -1));
    CHECK(is_near(safe_div(1, v), -0.5f, 2));
    CHECK(is_near(fmax(fract(v - 0.25f), 0.5f), 0.75f, 0.5f));
    return 0;
}

// The line of the first check that fails, or 0. `one` is 1, and unknown to the compiler.
__host__ __device__ float failing_line(float one) {
    int line = check_swizzles(one);
    line = line ? line : check_arithmetic(one);
    return static_cast<float>(line ? line : check_math(one));
}

#ifdef WITH_MAIN
#include <stdio.h>

int main(int count, char **) {
    printf("%g\n", failing_line(static_cast<float>(count)));
}
#endif
