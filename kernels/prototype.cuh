// Makes the compiler write a function's types into the PTX, as comments. This text comes before
// the user's file, and audit/subject/prototype.c numbers the types by specialising ma_shape.
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;

namespace mathaudit_probe {

template <class ma_T>
struct ma_shape {
    enum { ma_number = -1 };
};

template <class ma_T>
struct ma_shape<const ma_T> : ma_shape<ma_T> {};

template <class ma_T>
struct ma_shape<const ma_T &> : ma_shape<ma_T> {};

// A result that is an enum counts as its integer.
template <class ma_T, bool = __is_enum(ma_T)>
struct ma_number_of {
    typedef ma_T ma_type;
};

template <class ma_T>
struct ma_number_of<ma_T, true> {
    typedef __underlying_type(ma_T) ma_type;
};

template <class ma_T>
__device__ __forceinline__ int ma_tell_shape() {
    asm volatile("// mathaudit shape %0" ::"n"(static_cast<int>(ma_shape<ma_T>::ma_number)));
    return 0;
}

// Storing the address keeps a copy of the function, whose line information finds its definition.
template <class ma_R, class... ma_A>
__device__ __forceinline__ void ma_tell(void **ma_out, ma_R (*ma_function)(ma_A...)) {
    int ma_order[] = {ma_tell_shape<typename ma_number_of<ma_R>::ma_type>(),
                      ma_tell_shape<ma_A>()...};
    (void)ma_order;
    *ma_out = reinterpret_cast<void *>(ma_function);
}

// Of several overloads, the one that starts with a ma_T and returns one.
template <class ma_T, class ma_R, class... ma_A>
__device__ __forceinline__ void ma_choose(void **ma_out, ma_R (*ma_function)(ma_A...), int) {
    ma_tell(ma_out, ma_function);
}

template <class ma_T, class... ma_A>
__device__ __forceinline__ void ma_choose(void **ma_out, ma_T (*ma_function)(ma_T, ma_A...), long) {
    ma_tell(ma_out, ma_function);
}

template <class ma_T, class... ma_A>
__device__ __forceinline__ void ma_choose(void **ma_out, ma_T (*ma_function)(const ma_T &, ma_A...),
                                          ...) {
    ma_tell(ma_out, ma_function);
}

} // namespace mathaudit_probe
