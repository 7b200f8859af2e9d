#include "reference/reference.h"

#include "reference/columns.h"
#include "reference/refine.h"
#include "reference/settle.h"

// The last holds the square of the least double beside 1.
static const mpfr_prec_t precisions[] = {128, 512, 2560};

struct Reference {
    Signature signature;
    Program program;
};

Reference *reference_of_function(const char *function, const Signature *signature) {
    FunctionId id = function_named(function);
    g_assert(id != FUNCTION_NONE && function_arity(id) == signature->arity);
    Reference *reference = g_new0(Reference, 1);
    reference->signature = *signature;
    reference->program.function = id;
    reference->program.result = signature->result;
    return reference;
}

void reference_free(Reference *reference) {
    g_free(reference);
}

void reference_estimate(const Reference *reference, const Batch *batch, double *values,
                        double *radii) {
    const Signature *signature = &reference->signature;
    _Alignas(64) Column arguments[MAX_ARGUMENTS];
    for (size_t first = 0; first < batch->count; first += COLUMN_ROWS) {
        size_t count = MIN(batch->count - first, COLUMN_ROWS);
        for (int a = 0; a < signature->arity; a++)
            column_load(signature->arguments[a], batch->columns[a], first, count, arguments[a]);
        column_estimate(reference->program.function, signature->result, arguments, count,
                        values + first, radii + first);
    }
}

const Program *reference_program(const Reference *reference) {
    return &reference->program;
}

static void read_input(const Signature *signature, const Input *input, double *arguments) {
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        arguments[a] = a < signature->arity ? value_of(signature->arguments[a], input->bits[a]) : 0;
}

Target reference_refine(const Reference *reference, const Input *input) {
    double arguments[MAX_ARGUMENTS];
    read_input(&reference->signature, input, arguments);
    return program_refine(&reference->program, arguments);
}

Target reference_settle(const Reference *reference, const Input *input) {
    double arguments[MAX_ARGUMENTS];
    read_input(&reference->signature, input, arguments);
    Target target = {.slack = INFINITY};
    for (size_t p = 0; p < G_N_ELEMENTS(precisions) && target.slack != 0; p++) {
        Interval values[MAX_FUNCTION_ARITY + 1];
        for (int a = 0; a <= MAX_FUNCTION_ARITY; a++) {
            interval_init(&values[a], precisions[p]);
            interval_set_double(&values[a], arguments[a]);
        }
        Interval *exact = &values[MAX_FUNCTION_ARITY];
        interval_call(exact, reference->program.function, reference->program.result, values);
        target =
            target_of_interval(reference->program.result, exact, p + 1 == G_N_ELEMENTS(precisions));
        for (int a = 0; a <= MAX_FUNCTION_ARITY; a++)
            interval_clear(&values[a]);
    }
    return target;
}
