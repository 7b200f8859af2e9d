// Values and the names of their types, to and from text.
#pragma once

#include "core/batch.h"
#include "core/error.h"
#include "core/floats.h"

// Returned by value, so that it can sit in a printf call.
typedef struct {
    char text[48];
} NumberText;

// Reads a signed decimal, hexadecimal float, inf, nan or pi, with C's `f` suffix or without.
// A float is rounded once, to nearest. An integer that the type cannot hold is an error.
bool number_parse(const char *text, Type type, uint64_t *bits, GError **error);

// A C99 hexadecimal float, "inf", "-inf" or "nan": the form of audited values in JSON.
NumberText number_hex(Type type, uint64_t bits);

// The shortest decimal that number_parse() reads back as the same value.
NumberText number_decimal(Type type, uint64_t bits);

// `digits` significant digits, with a bare exponent: "2.6e7".
NumberText number_rounded(double value, int digits);

// "16,777,216"
NumberText number_grouped(uint64_t count);

// An input's arguments as decimals, with `separator` between them.
char *point_text(const Signature *signature, const Input *input, const char *separator);

const char *type_name(Type type);      // "f32"
const char *type_cuda_name(Type type); // "float"

// Takes either spelling, and the usual synonyms such as "half" and "uint32_t".
bool type_parse(const char *text, Type *type, GError **error);
