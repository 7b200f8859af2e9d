// Runs each special-function instruction through the PTX form that adds the least around it.
#include "emu/sfu.h"
#include "gpu/sfu_probe.h"

#define ON_FLOAT(instruction)                                                                      \
    asm("{ .reg .f32 x; mov.b32 x, %0; " instruction " x, x; mov.b32 %0, x; }" : "+r"(bits))
#define ON_HIGH_WORD(instruction)                                                                  \
    asm("{ .reg .f64 x; .reg .b32 low; mov.b32 low, 0; mov.b64 x, {low, %0}; " instruction         \
        " x, x; mov.b64 {low, %0}, x; }"                                                           \
        : "+r"(bits))
#define ON_LOW_HALF(instruction)                                                                   \
    asm("{ .reg .b16 x; cvt.u16.u32 x, %0; " instruction " x, x; cvt.u32.u16 %0, x; }" : "+r"(bits))

static __device__ uint32_t apply(uint32_t op, uint32_t bits) {
    // clang-format off
    switch (op) {
    case SFU_RCP: ON_FLOAT("rcp.approx.ftz.f32"); break;
    case SFU_RSQRT: ON_FLOAT("rsqrt.approx.ftz.f32"); break;
    case SFU_SQRT: ON_FLOAT("sqrt.approx.ftz.f32"); break;
    case SFU_EX2: ON_FLOAT("ex2.approx.ftz.f32"); break;
    case SFU_LG2: ON_FLOAT("lg2.approx.ftz.f32"); break;
    case SFU_SIN: ON_FLOAT("sin.approx.ftz.f32"); break;
    case SFU_COS: ON_FLOAT("cos.approx.ftz.f32"); break;
    case SFU_TANH: ON_FLOAT("tanh.approx.f32"); break;
    case SFU_RCP64: ON_HIGH_WORD("rcp.approx.ftz.f64"); break;
    case SFU_RSQRT64: ON_HIGH_WORD("rsqrt.approx.ftz.f64"); break;
    case SFU_EX2_F16: ON_LOW_HALF("ex2.approx.f16"); break;
    case SFU_TANH_F16: ON_LOW_HALF("tanh.approx.f16"); break;
#if __CUDA_ARCH__ >= 900
    case SFU_EX2_BF16: ON_LOW_HALF("ex2.approx.ftz.bf16"); break;
    case SFU_TANH_BF16: ON_LOW_HALF("tanh.approx.bf16"); break;
#endif
    }
    // clang-format on
    return bits;
}

extern "C" __global__ void sfu_probe(SfuProbe probe) {
    unsigned long long digest = 0;
    for (uint32_t i = threadIdx.x; i < probe.block_size; i += blockDim.x) {
        uint32_t number = blockIdx.x * probe.block_size + i;
        uint32_t input = probe.first + number * probe.step;
        uint32_t result = apply(probe.op, input);
        digest += sfu_digest_term(input, result);
        if (probe.results)
            probe.results[number] = result;
    }
    atomicAdd(&probe.digests[blockIdx.x], digest);
}
