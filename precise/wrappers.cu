// mathaudit/precise.cuh's functions. Build this with no fast-math flag and without -dlto.
#include <mathaudit/precise.cuh>

namespace mathaudit {

#define WRAP(name)                                                                                 \
    __device__ __noinline__ float precise_##name(float x) {                                        \
        return name(x);                                                                            \
    }

WRAP(cosf)
WRAP(exp10f)
WRAP(expf)
WRAP(log10f)
WRAP(log2f)
WRAP(logf)
WRAP(sinf)
WRAP(tanf)
WRAP(tanhf)

__device__ __noinline__ float precise_powf(float x, float y) {
    return powf(x, y);
}

// A value that the compiler cannot fold.
static __device__ float at_run_time(float x) {
    asm volatile("" : "+f"(x));
    return x;
}

__device__ __noinline__ bool precise_is_intact() {
    bool keeps_subnormals = __float_as_uint(at_run_time(0x1p-126f) * 0.5f) != 0;
    bool keeps_powf = powf(at_run_time(-2.0f), 2.0f) > 0.0f;
    return keeps_subnormals && keeps_powf;
}

} // namespace mathaudit
