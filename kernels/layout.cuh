// Makes the compiler show where the numbers of a variable lie, and their types, for --set. It
// initialises one element of the variable's type with a code in the lowest byte of each number, and
// audit/compile/setting.c reads the bytes back from the PTX. This text follows the user's file.
namespace mathaudit_layout {

#define MA_CONSTANT __host__ __device__ constexpr

// A bool's code is 1. The others have their first and last bits set, so that a bit-field cuts them
// to something that is no code. An integer adds twice its size.
enum {
    MA_F16 = 129,
    MA_BF16 = 131,
    MA_F32 = 133,
    MA_F64 = 135,
    MA_UNSIGNED = 161,
    MA_SIGNED = 193
};

template <class ma_T, bool = __is_enum(ma_T)>
struct ma_code {};

#define MA_CODE(ma_T, ...)                                                                         \
    template <>                                                                                    \
    struct ma_code<ma_T> {                                                                         \
        static MA_CONSTANT ma_T ma_get() {                                                         \
            return __VA_ARGS__;                                                                    \
        }                                                                                          \
    };
#define MA_INTEGER(ma_T)                                                                           \
    MA_CODE(ma_T, (ma_T)(((ma_T)-1 > 0 ? MA_UNSIGNED : MA_SIGNED) + 2 * sizeof(ma_T)))
#define MA_INTEGERS(ma_T) MA_INTEGER(signed ma_T) MA_INTEGER(unsigned ma_T)

// clang-format off
MA_INTEGER(char) MA_INTEGERS(char) MA_INTEGERS(short) MA_INTEGERS(int) MA_INTEGERS(long)
MA_INTEGERS(long long)
MA_CODE(bool, true)
MA_CODE(float, int(MA_F32) * 1.40129846e-45f)
MA_CODE(double, int(MA_F64) * 4.9406564584124654e-324)
#ifdef __CUDA_FP16_TYPES_EXIST__
MA_CODE(__half, __half(__half_raw{MA_F16}))
#endif
#ifdef __CUDA_BF16_TYPES_EXIST__
MA_CODE(__nv_bfloat16, __nv_bfloat16(__nv_bfloat16_raw{MA_BF16}))
#endif

template <class ma_T>
struct ma_code<ma_T, true> {
    static MA_CONSTANT ma_T ma_get() { return static_cast<ma_T>(ma_code<__underlying_type(ma_T)>::ma_get()); }
};
// clang-format on

template <class ma_T>
struct ma_code<ma_T *, false> {
    static MA_CONSTANT ma_T *ma_get() {
        return nullptr;
    }
};

// It converts to no struct or array, so a list of these fills their members one by one.
struct ma_number {
    template <class ma_T, class = decltype(ma_code<ma_T>::ma_get())>
    MA_CONSTANT operator ma_T() const {
        return ma_code<ma_T>::ma_get();
    }
};

struct ma_anything {
    template <class ma_T>
    __host__ __device__ operator ma_T() const;
};

template <int... ma_I>
struct ma_list {};

template <class ma_Half, bool ma_Odd>
struct ma_doubled;

template <int... ma_I>
struct ma_doubled<ma_list<ma_I...>, false> {
    typedef ma_list<ma_I..., ma_I...> ma_type;
};

template <int... ma_I>
struct ma_doubled<ma_list<ma_I...>, true> {
    typedef ma_list<ma_I..., ma_I..., 0> ma_type;
};

template <int ma_N>
struct ma_zeros : ma_doubled<typename ma_zeros<ma_N / 2>::ma_type, ma_N % 2 == 1> {};

template <>
struct ma_zeros<0> {
    typedef ma_list<> ma_type;
};

template <class ma_T>
struct ma_box {
    ma_T ma_value;
};

// Whether a ma_T takes that many numbers, and after them a ma_Last.
template <class ma_T, class ma_Last, int... ma_I,
          class = decltype(ma_box<ma_T>{((void)ma_I, ma_number{})..., ma_Last{}})>
MA_CONSTANT bool ma_takes(ma_list<ma_I...>, int) {
    return true;
}

template <class ma_T, class ma_Last, class ma_List>
MA_CONSTANT bool ma_takes(ma_List, long) {
    return false;
}

// The most numbers that it takes, by bisection.
template <class ma_T, int ma_Low, int ma_High, int ma_Middle = (ma_Low + ma_High) / 2,
          bool ma_More = ma_takes<ma_T, ma_number>(typename ma_zeros<ma_Middle>::ma_type(), 0)>
struct ma_count : ma_count<ma_T, ma_More ? ma_Middle + 1 : ma_Low, ma_More ? ma_High : ma_Middle> {
};

template <class ma_T, int ma_N, int ma_Middle, bool ma_More>
struct ma_count<ma_T, ma_N, ma_N, ma_Middle, ma_More> : ma_zeros<ma_N> {};

template <class ma_T, int... ma_I>
MA_CONSTANT ma_box<ma_T> ma_filled(ma_list<ma_I...>) {
    return {((void)ma_I, ma_number{})...};
}

// clang-format off
template <class ma_T> struct ma_element { typedef ma_T ma_type; enum { ma_is_const = 0 }; };
template <class ma_T> struct ma_element<const ma_T> { typedef ma_T ma_type; enum { ma_is_const = 1 }; };
template <class ma_T> struct ma_element<ma_T &> : ma_element<ma_T> {};
template <class ma_T> struct ma_element<volatile ma_T> : ma_element<ma_T> {};
template <class ma_T> struct ma_element<ma_T[]> : ma_element<ma_T> {};
template <class ma_T, size_t ma_N> struct ma_element<ma_T[ma_N]> : ma_element<ma_T> {};
template <class ma_T, size_t ma_N> struct ma_element<const ma_T[ma_N]> : ma_element<const ma_T> {};
template <class ma_T, size_t ma_N> struct ma_element<volatile ma_T[ma_N]> : ma_element<ma_T> {};
#ifdef __CUDA_FP16_TYPES_EXIST__
template <> struct ma_element<__half2> : ma_element<__half> {};
#endif
#ifdef __CUDA_BF16_TYPES_EXIST__
template <> struct ma_element<__nv_bfloat162> : ma_element<__nv_bfloat16> {};
#endif
// clang-format on

typedef ma_element<decltype((MA_VARIABLE))> ma_Element;
typedef ma_Element::ma_type ma_Type;
typedef ma_count<ma_Type, 0, sizeof(ma_Type)>::ma_type ma_Numbers;

// A member that is left over is a class with constructors. Such a type need not be a literal one.
constexpr bool ma_is_opaque = ma_takes<ma_Type, ma_anything>(ma_Numbers(), 0);

template <bool ma_Opaque, class ma_T>
struct ma_shown {
    typedef ma_T ma_type;
    typedef ma_Numbers ma_numbers;
};

template <class ma_T>
struct ma_shown<true, ma_T> {
    typedef char ma_type;
    typedef ma_list<> ma_numbers;
};

typedef ma_shown<ma_is_opaque, ma_Type> ma_Shown;

} // namespace mathaudit_layout

__device__ auto mathaudit_codes = mathaudit_layout::ma_filled<mathaudit_layout::ma_Shown::ma_type>(
    mathaudit_layout::ma_Shown::ma_numbers());
__device__ char mathaudit_traits[] = {mathaudit_layout::ma_Element::ma_is_const,
                                      mathaudit_layout::ma_is_opaque};
