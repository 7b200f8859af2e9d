#include "subject/shape.h"

#include "core/number.h"

// clang-format off
const Shape shapes[] = {
    {"__half", TYPE_F16, 1}, {"__half2", TYPE_F16, 2},
    {"__nv_bfloat16", TYPE_BF16, 1}, {"__nv_bfloat162", TYPE_BF16, 2},
    {"float", TYPE_F32, 1}, {"float2", TYPE_F32, 2}, {"float3", TYPE_F32, 3}, {"float4", TYPE_F32, 4},
    {"double", TYPE_F64, 1}, {"double2", TYPE_F64, 2}, {"double3", TYPE_F64, 3}, {"double4", TYPE_F64, 4},
    {"int", TYPE_I32, 1}, {"int2", TYPE_I32, 2}, {"int3", TYPE_I32, 3}, {"int4", TYPE_I32, 4},
    {"unsigned int", TYPE_U32, 1}, {"uint2", TYPE_U32, 2}, {"uint3", TYPE_U32, 3}, {"uint4", TYPE_U32, 4},
    {"__nv_fp8_e4m3", TYPE_E4M3, 1}, {"__nv_fp8_e5m2", TYPE_E5M2, 1},
    {"bool", TYPE_BOOL, 1},
    {"signed char", TYPE_I8, 1}, {"char", TYPE_I8, 1}, {"unsigned char", TYPE_U8, 1},
    {"short", TYPE_I16, 1}, {"unsigned short", TYPE_U16, 1},
    {"long long", TYPE_I64, 1}, {"long", TYPE_I64, 1},
    {"unsigned long long", TYPE_U64, 1}, {"unsigned long", TYPE_U64, 1},
    {"char2", TYPE_I8, 2}, {"char3", TYPE_I8, 3}, {"char4", TYPE_I8, 4},
    {"uchar2", TYPE_U8, 2}, {"uchar3", TYPE_U8, 3}, {"uchar4", TYPE_U8, 4},
    {"short2", TYPE_I16, 2}, {"short3", TYPE_I16, 3}, {"short4", TYPE_I16, 4},
    {"ushort2", TYPE_U16, 2}, {"ushort3", TYPE_U16, 3}, {"ushort4", TYPE_U16, 4},
    {"longlong2", TYPE_I64, 2}, {"longlong3", TYPE_I64, 3}, {"long2", TYPE_I64, 2}, {"long3", TYPE_I64, 3},
    {"ulonglong2", TYPE_U64, 2}, {"ulonglong3", TYPE_U64, 3}, {"ulong2", TYPE_U64, 2}, {"ulong3", TYPE_U64, 3},
    {0},
};
// clang-format on

const Shape *shape_of_type(Type type) {
    return shape_named(type_cuda_name(type));
}

const Shape *shape_named(const char *spelling) {
    Type type = TYPE_F32;
    const char *scalar = type_parse(spelling, &type, NULL) ? type_cuda_name(type) : "";
    g_autofree char *reserved = g_strconcat("__", spelling, NULL);
    const char *const ways[] = {spelling, reserved, scalar};
    for (size_t w = 0; w < G_N_ELEMENTS(ways); w++)
        for (const Shape *shape = shapes; shape->spelling; shape++)
            if (g_str_equal(shape->spelling, ways[w]))
                return shape;
    return NULL;
}

Prototype prototype_of_signature(const Signature *signature, const char *const *names) {
    Prototype prototype = {.result = shape_of_type(signature->result), .count = signature->arity};
    for (int a = 0; a < signature->arity; a++) {
        prototype.parameters[a] = shape_of_type(signature->arguments[a]);
        prototype.names[a] = names[a];
    }
    return prototype;
}

int prototype_arity(const Prototype *prototype) {
    int arity = 0;
    for (int p = 0; p < prototype->count; p++)
        arity += prototype->parameters[p]->width;
    return arity;
}
