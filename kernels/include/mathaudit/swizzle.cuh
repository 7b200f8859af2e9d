// vec2, vec3 and vec4: CUDA's float vectors with a shader's swizzles, for host and device.
// They have the layout of float2, float3 and float4, and convert to and from them.
//
//     a.xy = make_float2(1, 2);    a = b.xyxy;    a.xy = a.yx;    colour.rgb = colour.bgr;
//
// mathaudit/vec.cuh adds the arithmetic.
#ifndef MATHAUDIT_SWIZZLE_CUH
#define MATHAUDIT_SWIZZLE_CUH

#ifndef __CUDACC_RTC__
#include <vector_types.h>
#endif

#define MATHAUDIT_INLINE __host__ __device__ __forceinline__

namespace mathaudit {

// `Plain` is float2, float3 or float4.
template <class Plain>
struct vec;

// Components I... of a vector of N floats, with which it shares a union.
template <class Plain, int N, int... I>
struct swizzle {
    swizzle() = default;
    swizzle(const swizzle &) = default;

    MATHAUDIT_INLINE operator Plain() const {
        return {components()[I]...};
    }

    // The value is a copy, so it may overlap the target.
    MATHAUDIT_INLINE swizzle &operator=(Plain value) {
        static_assert(((1 << I) | ...) == ((1 << I) + ...),
                      "a swizzle that repeats a component cannot be written to");
        const float *next = &value.x;
        ((components()[I] = *next++), ...);
        return *this;
    }

    // The compiler's own copy would write all N floats. A template in its place, unlike a
    // user-provided copy assignment, leaves vectors trivially copyable.
    void operator=(const volatile swizzle &) = delete;
    template <class = void>
    MATHAUDIT_INLINE swizzle &operator=(const swizzle &other) {
        return *this = static_cast<Plain>(other);
    }

  private:
    // Through a plain float pointer, no compiler may assume that the union's members are distinct.
    MATHAUDIT_INLINE float *components() {
        return reinterpret_cast<float *>(this);
    }
    MATHAUDIT_INLINE const float *components() const {
        return reinterpret_cast<const float *>(this);
    }

    float storage[N];
};

// A macro cannot expand inside itself, so each position in a name has its own copy of the loop.
// clang-format off
#define MATHAUDIT_FIRST_2(F, ...) F(__VA_ARGS__, x, r, 0) F(__VA_ARGS__, y, g, 1)
#define MATHAUDIT_FIRST_3(F, ...) MATHAUDIT_FIRST_2(F, __VA_ARGS__) F(__VA_ARGS__, z, b, 2)
#define MATHAUDIT_FIRST_4(F, ...) MATHAUDIT_FIRST_3(F, __VA_ARGS__) F(__VA_ARGS__, w, a, 3)
#define MATHAUDIT_SECOND_2(F, ...) F(__VA_ARGS__, x, r, 0) F(__VA_ARGS__, y, g, 1)
#define MATHAUDIT_SECOND_3(F, ...) MATHAUDIT_SECOND_2(F, __VA_ARGS__) F(__VA_ARGS__, z, b, 2)
#define MATHAUDIT_SECOND_4(F, ...) MATHAUDIT_SECOND_3(F, __VA_ARGS__) F(__VA_ARGS__, w, a, 3)
#define MATHAUDIT_THIRD_2(F, ...) F(__VA_ARGS__, x, r, 0) F(__VA_ARGS__, y, g, 1)
#define MATHAUDIT_THIRD_3(F, ...) MATHAUDIT_THIRD_2(F, __VA_ARGS__) F(__VA_ARGS__, z, b, 2)
#define MATHAUDIT_THIRD_4(F, ...) MATHAUDIT_THIRD_3(F, __VA_ARGS__) F(__VA_ARGS__, w, a, 3)
#define MATHAUDIT_FOURTH_2(F, ...) F(__VA_ARGS__, x, r, 0) F(__VA_ARGS__, y, g, 1)
#define MATHAUDIT_FOURTH_3(F, ...) MATHAUDIT_FOURTH_2(F, __VA_ARGS__) F(__VA_ARGS__, z, b, 2)
#define MATHAUDIT_FOURTH_4(F, ...) MATHAUDIT_FOURTH_3(F, __VA_ARGS__) F(__VA_ARGS__, w, a, 3)

// Each takes a name as a position and as a colour, then the letter to add in both, and its index.
#define MATHAUDIT_SWIZZLES(N) MATHAUDIT_FIRST_##N(MATHAUDIT_LENGTH_1, N)
#define MATHAUDIT_LENGTH_1(N, P, C, I) MATHAUDIT_SECOND_##N(MATHAUDIT_LENGTH_2, N, P, C, I)
#define MATHAUDIT_LENGTH_2(N, P, C, I, p, c, J)                                                    \
    swizzle<float2, N, I, J> P##p, C##c;                                                           \
    MATHAUDIT_THIRD_##N(MATHAUDIT_LENGTH_3, N, P##p, C##c, I, J)
#define MATHAUDIT_LENGTH_3(N, P, C, I, J, p, c, K)                                                 \
    swizzle<float3, N, I, J, K> P##p, C##c;                                                        \
    MATHAUDIT_FOURTH_##N(MATHAUDIT_LENGTH_4, N, P##p, C##c, I, J, K)
#define MATHAUDIT_LENGTH_4(N, P, C, I, J, K, p, c, L) swizzle<float4, N, I, J, K, L> P##p, C##c;

// What all three sizes have. The arguments after N are the components of `plain`.
#define MATHAUDIT_VEC_MEMBERS(N, ...)                                                              \
    vec() = default;                                                                               \
    vec(const vec &) = default;                                                                    \
    MATHAUDIT_INLINE vec(float##N plain) : vec(__VA_ARGS__) {}                                     \
    template <int M, int... I>                                                                     \
    MATHAUDIT_INLINE vec(const swizzle<float##N, M, I...> &part) : vec(float##N(part)) {}          \
    void operator=(const volatile vec &) = delete;                                                 \
    template <class = void>                                                                        \
    MATHAUDIT_INLINE vec &operator=(const vec &other) { return assign(other); }
// clang-format on

template <>
struct alignas(float2) vec<float2> {
    union {
        struct {
            float x, y;
        };
        struct {
            float r, g;
        };
        MATHAUDIT_SWIZZLES(2)
    };

    MATHAUDIT_VEC_MEMBERS(2, plain.x, plain.y)
    MATHAUDIT_INLINE vec(float first, float second) : x(first), y(second) {}
    MATHAUDIT_INLINE explicit vec(float all) : vec(all, all) {}

    MATHAUDIT_INLINE operator float2() const {
        return {x, y};
    }

  private:
    MATHAUDIT_INLINE vec &assign(float2 plain) {
        x = plain.x, y = plain.y;
        return *this;
    }
};

template <>
struct alignas(float3) vec<float3> {
    union {
        struct {
            float x, y, z;
        };
        struct {
            float r, g, b;
        };
        MATHAUDIT_SWIZZLES(3)
    };

    MATHAUDIT_VEC_MEMBERS(3, plain.x, plain.y, plain.z)
    MATHAUDIT_INLINE vec(float first, float second, float third) : x(first), y(second), z(third) {}
    MATHAUDIT_INLINE vec(float2 head, float last) : vec(head.x, head.y, last) {}
    MATHAUDIT_INLINE vec(float first, float2 tail) : vec(first, tail.x, tail.y) {}
    MATHAUDIT_INLINE explicit vec(float all) : vec(all, all, all) {}

    MATHAUDIT_INLINE operator float3() const {
        return {x, y, z};
    }

  private:
    MATHAUDIT_INLINE vec &assign(float3 plain) {
        x = plain.x, y = plain.y, z = plain.z;
        return *this;
    }
};

template <>
struct alignas(float4) vec<float4> {
    union {
        struct {
            float x, y, z, w;
        };
        struct {
            float r, g, b, a;
        };
        MATHAUDIT_SWIZZLES(4)
    };

    MATHAUDIT_VEC_MEMBERS(4, plain.x, plain.y, plain.z, plain.w)
    MATHAUDIT_INLINE vec(float first, float second, float third, float fourth)
        : x(first), y(second), z(third), w(fourth) {}
    MATHAUDIT_INLINE vec(float3 head, float last) : vec(head.x, head.y, head.z, last) {}
    MATHAUDIT_INLINE vec(float first, float3 tail) : vec(first, tail.x, tail.y, tail.z) {}
    MATHAUDIT_INLINE vec(float2 head, float2 tail) : vec(head.x, head.y, tail.x, tail.y) {}
    MATHAUDIT_INLINE vec(float2 head, float third, float fourth)
        : vec(head.x, head.y, third, fourth) {}
    MATHAUDIT_INLINE explicit vec(float all) : vec(all, all, all, all) {}

    MATHAUDIT_INLINE operator float4() const {
        return {x, y, z, w};
    }

  private:
    MATHAUDIT_INLINE vec &assign(float4 plain) {
        x = plain.x, y = plain.y, z = plain.z, w = plain.w;
        return *this;
    }
};

using vec2 = vec<float2>;
using vec3 = vec<float3>;
using vec4 = vec<float4>;

} // namespace mathaudit

#endif
