#include "core/function.h"

static const struct {
    const char *name;
    int arity;
} functions[FUNCTION_COUNT] = {{"", 0},
#define X(identifier, name, arity) {name, arity},
                               FUNCTION_TABLE(X)
#undef X
};

FunctionId function_named(const char *name) {
    for (int f = FUNCTION_NONE + 1; f < FUNCTION_COUNT; f++)
        if (strcmp(functions[f].name, name) == 0)
            return (FunctionId)f;
    return FUNCTION_NONE;
}

const char *function_name(FunctionId function) {
    return functions[function].name;
}

int function_arity(FunctionId function) {
    return functions[function].arity;
}
