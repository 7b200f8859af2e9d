// How types are spelled, on the command line and in CUDA.
#include "core/number.h"

static const char *const spellings[TYPE_COUNT][7] = {
    [TYPE_F16] = {"f16", "__half", "half", "float16", "fp16"},
    [TYPE_BF16] = {"bf16", "__nv_bfloat16", "nv_bfloat16", "bfloat16"},
    [TYPE_F32] = {"f32", "float", "float32", "fp32"},
    [TYPE_F64] = {"f64", "double", "float64", "fp64"},
    [TYPE_BOOL] = {"bool", "bool"},
    [TYPE_U8] = {"u8", "unsigned char", "uchar", "uint8_t"},
    [TYPE_U16] = {"u16", "unsigned short", "ushort", "uint16_t"},
    [TYPE_U32] = {"u32", "unsigned int", "unsigned", "uint", "uint32_t"},
    [TYPE_U64] = {"u64", "unsigned long long", "unsigned long", "uint64_t", "size_t"},
    [TYPE_I8] = {"i8", "signed char", "char", "int8_t"},
    [TYPE_I16] = {"i16", "short", "int16_t"},
    [TYPE_I32] = {"i32", "int", "int32_t"},
    [TYPE_I64] = {"i64", "long long", "long", "int64_t"},
    [TYPE_E4M3] = {"e4m3", "__nv_fp8_e4m3", "fp8_e4m3", "f8e4m3"},
    [TYPE_E5M2] = {"e5m2", "__nv_fp8_e5m2", "fp8_e5m2", "f8e5m2"},
};

const char *type_name(Type type) {
    return spellings[type][0];
}

const char *type_cuda_name(Type type) {
    return spellings[type][1];
}

bool type_parse(const char *text, Type *type, GError **error) {
    for (*type = 0; *type < TYPE_COUNT; (*type)++)
        if (g_strv_contains(spellings[*type], text))
            return true;
    return fail_input(error, "unknown type '%s': use f16, bf16, f32, f64 or a C integer type",
                      text);
}
