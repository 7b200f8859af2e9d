// Each case twice: with mathaudit/vec.cuh, and by component. The two must compile alike.
#include <mathaudit/vec.cuh>

using namespace mathaudit;

#define KERNEL(name, Vector, ...)                                                                  \
    extern "C" __global__ void name(Vector *out, const Vector *in, float s) {                      \
        Vector a = in[threadIdx.x];                                                                \
        [[maybe_unused]] Vector b = in[threadIdx.x + 1024];                                        \
        __VA_ARGS__;                                                                               \
        out[threadIdx.x] = a;                                                                      \
    }

// clang-format off
KERNEL(vector_arithmetic, float4, a = (a + b) * s - a / b)
KERNEL(scalar_arithmetic, float4, a = make_float4((a.x + b.x) * s - a.x / b.x, (a.y + b.y) * s - a.y / b.y, (a.z + b.z) * s - a.z / b.z, (a.w + b.w) * s - a.w / b.w))
KERNEL(vector_compound, float3, a += b; a *= s; a -= 1; a = -a)
KERNEL(scalar_compound, float3, a.x += b.x; a.y += b.y; a.z += b.z; a.x *= s; a.y *= s; a.z *= s; a.x -= 1; a.y -= 1; a.z -= 1; a.x = -a.x; a.y = -a.y; a.z = -a.z)
KERNEL(vector_scalar_first, float2, a = s / a)
KERNEL(scalar_scalar_first, float2, a = make_float2(s / a.x, s / a.y))
KERNEL(vector_write, vec4, a.xy = make_float2(1, 2))
KERNEL(scalar_write, float4, a.x = 1; a.y = 2)
KERNEL(vector_read, vec4, a = b.xyxy)
KERNEL(scalar_read, float4, a = make_float4(b.x, b.y, b.x, b.y))
KERNEL(vector_swap, vec4, a.xy = a.yx)
KERNEL(scalar_swap, float4, float x = a.x; a.x = a.y; a.y = x)
KERNEL(vector_same_swizzle, vec4, a.zx = b.zx)
KERNEL(scalar_same_swizzle, float4, a.z = b.z; a.x = b.x)
KERNEL(vector_blend, vec4, a.rgb += b.bgr * b.a)
KERNEL(scalar_blend, float4, a.x += b.z * b.w; a.y += b.y * b.w; a.z += b.x * b.w)
KERNEL(vector_rotate, vec3, a = a.yzx * b)
KERNEL(scalar_rotate, float3, a = make_float3(a.y * b.x, a.z * b.y, a.x * b.z))
KERNEL(vector_cross, float3, a = cross(a, b))
KERNEL(scalar_cross, float3, a = make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x))
KERNEL(vector_normalize, vec3, a = normalize(a))
KERNEL(scalar_normalize, float3, s = rsqrtf(a.x * a.x + a.y * a.y + a.z * a.z); a = make_float3(a.x * s, a.y * s, a.z * s))
KERNEL(vector_clamp, vec2, a = clamp(lerp(a, b, s), 0, 1))
KERNEL(scalar_clamp, float2, a = make_float2(fminf(fmaxf(a.x + s * (b.x - a.x), 0), 1), fminf(fmaxf(a.y + s * (b.y - a.y), 0), 1)))
KERNEL(vector_forms, vec2, a = safe_pow(fast_sin(a), exp(b)))
KERNEL(scalar_forms, float2, a = make_float2(safe_powf(__sinf(a.x), expf(b.x)), safe_powf(__sinf(a.y), expf(b.y))))
