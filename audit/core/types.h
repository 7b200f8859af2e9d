// How types are spelled, on the command line and in CUDA.
#pragma once

#include "core/error.h"
#include "core/floats.h"

const char *type_name(Type type);      // "f32"
const char *type_cuda_name(Type type); // "float"

// Takes either spelling, and the usual synonyms such as "half" and "uint32_t".
bool type_parse(const char *text, Type *type, GError **error);
