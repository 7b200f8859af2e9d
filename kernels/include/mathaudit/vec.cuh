// Vector arithmetic for code ported from shaders, on host and device. Needs C++17.
//
// Everything takes float2, float3 and float4, the vectors and swizzles of mathaudit/swizzle.cuh,
// and scalars in place of any vector but one. The result is a plain vector if every operand is.
//
// Define MATHAUDIT_VEC_NO_OPERATORS to leave the operators of plain vectors to another header, such
// as helper_math.h. They are all that this file puts outside the namespace mathaudit.
#ifndef MATHAUDIT_VEC_CUH
#define MATHAUDIT_VEC_CUH

#include <mathaudit/swizzle.cuh>

#ifdef __CUDACC__
#include <mathaudit/precise.cuh>
#include <mathaudit/safe.cuh>
#endif
#ifndef __CUDACC_RTC__
#include <math.h>
#endif

namespace mathaudit {
namespace detail {

template <class Plain, bool Swizzles>
struct shape {
    using plain = Plain;
    static constexpr int size = sizeof(Plain) / sizeof(float);
    static constexpr bool swizzles = Swizzles;
};

// clang-format off
template <bool Condition, class T> struct only_if {};
template <class T> struct only_if<true, T> { using type = T; };

// A scalar is whatever converts to float, but for a class, which may have operators of its own.
__host__ __device__ void take_scalar(float);
template <class T, class = void> struct shape_of {};
template <class T>
struct shape_of<T, typename only_if<!__is_class(T), decltype(take_scalar(T()))>::type>
    : shape<float, false> {};
template <> struct shape_of<float2> : shape<float2, false> {};
template <> struct shape_of<float3> : shape<float3, false> {};
template <> struct shape_of<float4> : shape<float4, false> {};
template <class Plain> struct shape_of<vec<Plain>> : shape<Plain, true> {};
template <class Plain, int N, int... I>
struct shape_of<swizzle<Plain, N, I...>> : shape<Plain, true> {};

template <int Sizes, bool Swizzles> struct vector_of {};
template <> struct vector_of<1 << 2, false> { using type = float2; };
template <> struct vector_of<1 << 3, false> { using type = float3; };
template <> struct vector_of<1 << 4, false> { using type = float4; };
template <> struct vector_of<1 << 2, true> { using type = vec2; };
template <> struct vector_of<1 << 3, true> { using type = vec3; };
template <> struct vector_of<1 << 4, true> { using type = vec4; };
// clang-format on

// Exists only if there is a vector among the operands, and all vectors have one size.
template <class... T>
using result = typename vector_of<((1 << shape_of<T>::size) | ...) & ~(1 << 1),
                                  (shape_of<T>::swizzles || ...)>::type;

template <bool Swizzles, class... T>
using result_if =
    typename only_if<shape_of<result<T...>>::swizzles == Swizzles, result<T...>>::type;

template <int I, class T>
MATHAUDIT_INLINE float component(const T &operand) {
    auto plain = static_cast<typename shape_of<T>::plain>(operand);
    if constexpr (shape_of<T>::size == 1)
        return plain;
    else if constexpr (I == 0)
        return plain.x;
    else if constexpr (I == 1)
        return plain.y;
    else if constexpr (I == 2)
        return plain.z;
    else
        return plain.w;
}

template <class Function, class... T>
MATHAUDIT_INLINE result<T...> each(Function f, const T &...operands) {
    constexpr int size = shape_of<result<T...>>::size;
    if constexpr (size == 2)
        return {f(component<0>(operands)...), f(component<1>(operands)...)};
    else if constexpr (size == 3)
        return {f(component<0>(operands)...), f(component<1>(operands)...),
                f(component<2>(operands)...)};
    else
        return {f(component<0>(operands)...), f(component<1>(operands)...),
                f(component<2>(operands)...), f(component<3>(operands)...)};
}

} // namespace detail
} // namespace mathaudit

// clang-format off
#define MATHAUDIT_OPERATOR(sign, swizzles)                                                         \
    template <class A, class B>                                                                    \
    MATHAUDIT_INLINE mathaudit::detail::result_if<swizzles, A, B> operator sign(const A &a,        \
                                                                                const B &b) {      \
        return mathaudit::detail::each([](float x, float y) { return x sign y; }, a, b);           \
    }                                                                                              \
    template <class A, class B, class = mathaudit::detail::result<A>,                              \
              class = mathaudit::detail::result_if<swizzles, A, B>>                                \
    MATHAUDIT_INLINE A &operator sign##=(A &a, const B &b) {                                       \
        return a = a sign b;                                                                       \
    }

#define MATHAUDIT_OPERATORS(swizzles)                                                              \
    MATHAUDIT_OPERATOR(+, swizzles)                                                                \
    MATHAUDIT_OPERATOR(-, swizzles)                                                                \
    MATHAUDIT_OPERATOR(*, swizzles)                                                                \
    MATHAUDIT_OPERATOR(/, swizzles)                                                                \
    template <class A>                                                                             \
    MATHAUDIT_INLINE mathaudit::detail::result_if<swizzles, A> operator-(const A &a) {             \
        return mathaudit::detail::each([](float x) { return -x; }, a);                             \
    }

#ifndef MATHAUDIT_VEC_NO_OPERATORS
MATHAUDIT_OPERATORS(false)
#endif

#ifdef __CUDA_ARCH__
#define MATHAUDIT_ON_DEVICE(device, host) device
#else
#define MATHAUDIT_ON_DEVICE(device, host) host
#endif

#define MATHAUDIT_UNARY(name, device, host)                                                        \
    template <class A>                                                                             \
    MATHAUDIT_INLINE detail::result<A> name(const A &a) {                                          \
        return detail::each([](float x) { return MATHAUDIT_ON_DEVICE(device, host); }, a);         \
    }

#define MATHAUDIT_BINARY(name, device, host)                                                       \
    template <class A, class B>                                                                    \
    MATHAUDIT_INLINE detail::result<A, B> name(const A &a, const B &b) {                           \
        return detail::each([](float x, float y) { return MATHAUDIT_ON_DEVICE(device, host); },    \
                            a, b);                                                                 \
    }

// A function that the flag replaces. Its bare name follows the unit's flags, precise_ calls
// mathaudit/precise.cuh, and fast_ is the intrinsic. On the host all are the C library's.
#define MATHAUDIT_FORMS(ARITY, name, arguments)                                                    \
    ARITY(name, name##f arguments, name##f arguments)                                              \
    ARITY(precise_##name, precise_##name##f arguments, name##f arguments)                          \
    ARITY(fast_##name, __##name##f arguments, name##f arguments)

#define MATHAUDIT_FORMS_WITH_SAFE(ARITY, name, arguments)                                          \
    MATHAUDIT_FORMS(ARITY, name, arguments)                                                        \
    ARITY(safe_##name, safe_##name##f arguments, name##f arguments)

namespace mathaudit {

MATHAUDIT_OPERATORS(true)

MATHAUDIT_FORMS_WITH_SAFE(MATHAUDIT_UNARY, sin, (x))
MATHAUDIT_FORMS_WITH_SAFE(MATHAUDIT_UNARY, cos, (x))
MATHAUDIT_FORMS_WITH_SAFE(MATHAUDIT_UNARY, log, (x))
MATHAUDIT_FORMS_WITH_SAFE(MATHAUDIT_UNARY, log2, (x))
MATHAUDIT_FORMS_WITH_SAFE(MATHAUDIT_UNARY, log10, (x))
MATHAUDIT_FORMS_WITH_SAFE(MATHAUDIT_BINARY, pow, (x, y))
MATHAUDIT_FORMS(MATHAUDIT_UNARY, exp, (x))
MATHAUDIT_FORMS(MATHAUDIT_UNARY, tan, (x))
MATHAUDIT_FORMS(MATHAUDIT_UNARY, tanh, (x))

MATHAUDIT_BINARY(safe_div, safe_divf(x, y), x / y)
MATHAUDIT_BINARY(fast_div, __fdividef(x, y), x / y)
MATHAUDIT_UNARY(sqrt, sqrtf(x), sqrtf(x))
MATHAUDIT_UNARY(safe_sqrt, safe_sqrtf(x), sqrtf(x))
MATHAUDIT_UNARY(exp2, exp2f(x), exp2f(x))
MATHAUDIT_UNARY(abs, fabsf(x), fabsf(x))
MATHAUDIT_UNARY(floor, floorf(x), floorf(x))
MATHAUDIT_UNARY(ceil, ceilf(x), ceilf(x))
MATHAUDIT_UNARY(fract, x - floorf(x), x - floorf(x))
MATHAUDIT_BINARY(fmin, fminf(x, y), fminf(x, y))
MATHAUDIT_BINARY(fmax, fmaxf(x, y), fmaxf(x, y))
// clang-format on

template <class A, class B, class Vector = detail::result<A, B>>
MATHAUDIT_INLINE float dot(const A &a, const B &b) {
    using detail::component;
    float sum = component<0>(a) * component<0>(b) + component<1>(a) * component<1>(b);
    if constexpr (detail::shape_of<Vector>::size > 2)
        sum += component<2>(a) * component<2>(b);
    if constexpr (detail::shape_of<Vector>::size > 3)
        sum += component<3>(a) * component<3>(b);
    return sum;
}

template <class A, class B>
MATHAUDIT_INLINE detail::result<A, B, float3> cross(const A &a, const B &b) {
    float3 u = a;
    float3 v = b;
    return {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

// As in a shader, the sum of squares may overflow or underflow.
template <class A, class = detail::result<A>>
MATHAUDIT_INLINE float length(const A &a) {
    return sqrtf(mathaudit::dot(a, a));
}

template <class A>
MATHAUDIT_INLINE detail::result<A> normalize(const A &a) {
    float square = mathaudit::dot(a, a);
    float scale = MATHAUDIT_ON_DEVICE(rsqrtf(square), 1.0f / sqrtf(square));
    return detail::each([scale](float x) { return x * scale; }, a);
}

template <class A, class B, class T>
MATHAUDIT_INLINE detail::result<A, B, T> lerp(const A &a, const B &b, const T &t) {
    return detail::each(
        [](float from, float to, float share) { return from + share * (to - from); }, a, b, t);
}

// A NaN becomes `low`.
template <class A, class Low, class High>
MATHAUDIT_INLINE detail::result<A, Low, High> clamp(const A &a, const Low &low, const High &high) {
    return detail::each(
        [](float x, float least, float most) { return fminf(fmaxf(x, least), most); }, a, low,
        high);
}

} // namespace mathaudit

#endif
