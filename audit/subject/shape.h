// The C++ types that the user's code may take and return: scalars, and CUDA's short vectors.
#pragma once

#include "core/batch.h"
#include "core/error.h"

typedef struct {
    const char *spelling;
    Type type; // of each component
    int width;
} Shape;

// Ends with a shape whose spelling is NULL.
extern const Shape shapes[];

const Shape *shape_of_type(Type type);

// Also takes what type_parse() does. NULL if it is none.
const Shape *shape_named(const char *spelling);

typedef struct {
    const Shape *result; // NULL, as for a parameter, if the type is none of the shapes
    int count;
    const Shape *parameters[MAX_ARGUMENTS];
    const char *names[MAX_ARGUMENTS];
} Prototype;

// With a scalar for each argument.
Prototype prototype_of_signature(const Signature *signature, const char *const *names);

// How many scalars its parameters hold.
int prototype_arity(const Prototype *prototype);
