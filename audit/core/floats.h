// The types of arguments and results, and their bit patterns. Compiled for host and device.
// A pattern sits in the low bits of a uint64_t, with zeros above it.
#pragma once

#include "core/portable.h"

typedef enum {
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_BOOL,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_E4M3, // the 8-bit floats are results only, and are judged as codes, like integers
    TYPE_E5M2,
    TYPE_COUNT,
} Type;

PORTABLE bool type_is_float(Type type) {
    return type <= TYPE_F64;
}

PORTABLE bool type_is_signed_integer(Type type) {
    return type >= TYPE_I8 && type <= TYPE_I64;
}

PORTABLE bool type_is_fp8(Type type) {
    return type == TYPE_E4M3 || type == TYPE_E5M2;
}

PORTABLE int type_bits(Type type) {
    switch (type) {
    case TYPE_BOOL:
        return 1;
    case TYPE_U8:
    case TYPE_I8:
    case TYPE_E4M3:
    case TYPE_E5M2:
        return 8;
    case TYPE_F16:
    case TYPE_BF16:
    case TYPE_U16:
    case TYPE_I16:
        return 16;
    case TYPE_F64:
    case TYPE_U64:
    case TYPE_I64:
        return 64;
    default:
        return 32;
    }
}

PORTABLE uint64_t type_mask(Type type) {
    return UINT64_MAX >> (64 - type_bits(type));
}

PORTABLE uint64_t type_sign_bit(Type type) {
    return UINT64_C(1) << (type_bits(type) - 1);
}

// Significant bits of a floating type, the implicit one included.
PORTABLE int type_precision(Type type) {
    return type == TYPE_F32 ? 24 : type == TYPE_F64 ? 53 : type == TYPE_F16 ? 11 : 8;
}

PORTABLE int type_max_exponent(Type type) {
    return type == TYPE_F64 ? 1023 : type == TYPE_F16 ? 15 : 127;
}

PORTABLE int type_min_exponent(Type type) {
    return 1 - type_max_exponent(type);
}

PORTABLE uint64_t type_min_normal_bits(Type type) {
    return UINT64_C(1) << (type_precision(type) - 1);
}

PORTABLE uint64_t type_infinity_bits(Type type) {
    return type_sign_bit(type) - type_min_normal_bits(type);
}

// The one pattern that stands for every NaN in a digest.
PORTABLE uint64_t type_nan_bits(Type type) {
    return type_sign_bit(type) - 1;
}

PORTABLE uint64_t bits_magnitude(Type type, uint64_t bits) {
    return bits & (type_sign_bit(type) - 1);
}

PORTABLE bool bits_are_nan(Type type, uint64_t bits) {
    return type_is_float(type) && bits_magnitude(type, bits) > type_infinity_bits(type);
}

PORTABLE bool bits_are_subnormal(Type type, uint64_t bits) {
    return type_is_float(type) && bits_magnitude(type, bits) - 1 < type_min_normal_bits(type) - 1;
}

PORTABLE uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// For exponents from -1022 to 1023.
PORTABLE double power_of_two(int exponent) {
    return double_of_bits((uint64_t)(exponent + 1023) << 52);
}

PORTABLE double half_value(uint32_t bits) {
    uint32_t magnitude = bits & 0x7fff;
    double value = magnitude < 0x400    ? magnitude * 0x1p-24
                   : magnitude < 0x7c00 ? double_of_bits((uint64_t)(magnitude + (1008 << 10)) << 42)
                                        : (double)float_of_bits(0x7f800000 | magnitude << 13);
    return bits & 0x8000 ? -value : value;
}

// Exact, except for 64-bit integers beyond 2^53.
PORTABLE double value_of(Type type, uint64_t bits) {
    switch (type) {
    case TYPE_F32:
        return float_of_bits((uint32_t)bits);
    case TYPE_F64:
        return double_of_bits(bits);
    case TYPE_BF16:
        return float_of_bits((uint32_t)bits << 16);
    case TYPE_F16:
        return half_value((uint32_t)bits);
#ifndef __CUDACC__
    case TYPE_E5M2:
        return half_value((uint32_t)bits << 8);
    case TYPE_E4M3: // no infinity, and one NaN of each sign
        return (bits & 0x7f) == 0x7f
                   ? NAN
                   : 256 * half_value((uint32_t)((bits & 0x80) << 8 | (bits & 0x7f) << 7));
#endif
    default:
        if (type_is_signed_integer(type))
            return (double)(int64_t)((bits ^ type_sign_bit(type)) - type_sign_bit(type));
        return (double)bits;
    }
}

// The exponent that sets the spacing of a floating type around `value`.
PORTABLE int spacing_exponent(Type type, double value) {
    int exponent = (int)(double_bits(value) >> 52 & 0x7ff) - 1023;
    return exponent < type_min_exponent(type) ? type_min_exponent(type) : exponent;
}

// Rounds to the nearest value of a floating type, ties to even.
PORTABLE uint64_t bits_of(Type type, double value) {
    if (type == TYPE_F32)
        return float_bits((float)value);
    if (type == TYPE_F64)
        return double_bits(value);
    if (value != value)
        return type_nan_bits(type);
    uint64_t sign = double_bits(value) >> 63 << 15;
    int exponent = spacing_exponent(type, value);
    if (exponent > type_max_exponent(type))
        return sign | type_infinity_bits(type);
    // A carry out of the significand lands in the exponent field, up to infinity.
    uint64_t steps =
        (uint64_t)rint(fabs(value) * power_of_two(type_precision(type) - 1 - exponent));
    uint64_t field = (uint64_t)(exponent - type_min_exponent(type));
    return sign | (field * type_min_normal_bits(type) + steps);
}

// Numbers the patterns of a type in order of value, from negative NaNs to positive NaNs.
PORTABLE uint64_t ordinal_of(Type type, uint64_t bits) {
    uint64_t negative = 0 - (bits >> (type_bits(type) - 1)); // a mask: signs are unpredictable
    if (type_is_float(type))
        return bits ^ ((negative & type_mask(type)) | type_sign_bit(type));
    return type_is_signed_integer(type) ? bits ^ type_sign_bit(type) : bits;
}

PORTABLE uint64_t bits_at_ordinal(Type type, uint64_t ordinal) {
    uint64_t negative = (ordinal >> (type_bits(type) - 1)) - 1;
    if (type_is_float(type))
        return ordinal ^ ((negative & type_mask(type)) | type_sign_bit(type));
    return type_is_signed_integer(type) ? ordinal ^ type_sign_bit(type) : ordinal;
}
