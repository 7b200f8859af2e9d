#include "reference/reference.h"

#include "core/integer_judge.h"
#include "reference/columns.h"
#include "reference/pair_tier.h"
#include "reference/settle.h"

#include <float.h>

// The ladder of MPFR's precision. Each top holds the fourth power of the least float, or the square
// of the least double, beside 1.
enum { FIRST_PRECISION = 160, PRECISION_FACTOR = 4, TOP_FOR_FLOAT = 640, TOP_FOR_DOUBLE = 2560 };

struct Reference {
    Signature signature; // its result is a double where `stored` is an integer or an 8-bit float
    Type stored;
    Listing listing;
    Program program; // with no steps if they do not fit
    int top_precision;
    bool starts_in_pairs;
};

static FunctionId plain_function(Code code, const Signature *signature) {
    const Step *step = code.steps;
    bool plain = code.count == 1 && step->operation < FUNCTION_COUNT &&
                 step->arity == signature->arity &&
                 (step->operation != FUNCTION_NEXTAFTER || step->type == signature->result);
    for (int o = 0; o < step->arity; o++)
        plain &= step->operands[o] == o;
    return plain ? (FunctionId)step->operation : FUNCTION_NONE;
}

// At the top for double, one call of these can take a second.
static bool is_slow(int operation) {
    return operation == FUNCTION_LGAMMA || operation == FUNCTION_TGAMMA ||
           operation == FUNCTION_ERFINV || operation == FUNCTION_ERFCINV ||
           operation == FUNCTION_NORMCDFINV;
}

static int top_precision(Code code, const Signature *signature) {
    bool wide = signature->result == TYPE_F64;
    for (int a = 0; a < signature->arity; a++)
        wide |= signature->arguments[a] == TYPE_F64;
    for (int s = 0; s < code.count; s++)
        wide &= !is_slow(code.steps[s].operation);
    return wide ? TOP_FOR_DOUBLE : TOP_FOR_FLOAT;
}

static Reference *reference_new(Listing listing, const Signature *signature) {
    Reference *reference = RECORD(Reference, *signature, signature->result, .listing = listing);
    bool is_code = !type_is_float(signature->result);
    if (is_code)
        reference->signature.result = TYPE_F64;
    Code code = listing_code(&listing);
    reference->top_precision = top_precision(code, signature);
    Program *program = &reference->program;
    program->function = is_code ? FUNCTION_NONE : plain_function(code, signature);
    program->result = reference->signature.result;
    if (code.count <= PROGRAM_MAX_STEPS && listing.constants->len <= PROGRAM_MAX_CONSTANTS &&
        listing.registers <= PROGRAM_REGISTERS) {
        program->count = code.count;
        memcpy(program->steps, code.steps, listing.steps->len * sizeof(Step));
        for (guint c = 0; c < listing.constants->len; c++)
            program->constants[c] = code.constants[c];
    }
    return reference;
}

Reference *reference_of_function(const char *function, const Signature *signature) {
    FunctionId id = function_named(function);
    g_assert(id != FUNCTION_NONE && function_arity(id) == signature->arity);
    return reference_new(listing_of_function(id, signature->arguments[0]), signature);
}

Reference *reference_of_expr(const Expr *expr, const Signature *signature) {
    g_assert(expr->arity <= signature->arity);
    return reference_new(listing_of_expr(expr), signature);
}

const Signature *reference_signature(const Reference *reference) {
    return &reference->signature;
}

void reference_estimate(const Reference *reference, const Batch *batch, double *values,
                        double *radii) {
    reference_estimate_with(reference, batch, values, radii, (AngleOptions){0});
}

void reference_estimate_with(const Reference *reference, const Batch *batch, double *values,
                             double *radii, AngleOptions angles) {
    const Signature *signature = &reference->signature;
    FunctionId function = reference->program.function;
    _Alignas(64) Column arguments[MAX_ARGUMENTS];
    if (angles.floors)
        memset(angles.floors, 0, batch->count * sizeof *angles.floors);
    for (size_t first = 0; first < batch->count; first += COLUMN_ROWS) {
        size_t count = MIN(batch->count - first, COLUMN_ROWS);
        for (int a = 0; a < signature->arity; a++)
            column_load(signature->arguments[a], batch->columns[a], first, count, arguments[a]);
        if (function != FUNCTION_NONE)
            column_estimate(function, signature->result, arguments, count, values + first,
                            radii + first);
        else
            code_estimate(listing_code(&reference->listing), arguments, count, values + first,
                          radii + first, angle_options_from(angles, first));
    }
}

const Program *reference_program(const Reference *reference) {
    return reference->program.count > 0 ? &reference->program : NULL;
}

PairCall reference_pair_call(const Reference *reference) {
    bool in_double = reference->stored == TYPE_F64;
    for (int a = 0; a < reference->signature.arity; a++)
        in_double &= reference->signature.arguments[a] == TYPE_F64;
    PairCall call = pair_call_of(in_double ? reference->program.function : FUNCTION_NONE);
    call.is_first = reference->starts_in_pairs;
    return call;
}

const Reference *reference_starting_in_pairs(const Reference *reference) {
    Reference *copy = record_copy(reference, sizeof *reference);
    copy->starts_in_pairs = reference_pair_call(reference).function != FUNCTION_NONE;
    return copy;
}

static void read_input(const Signature *signature, const Input *input, double *arguments) {
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        arguments[a] = a < signature->arity ? value_of(signature->arguments[a], input->bits[a]) : 0;
}

// Balls hold the results of these to twice the precision, and their ties exactly.
static bool is_arithmetic(FunctionId function) {
    return function == FUNCTION_ADD || function == FUNCTION_SUB || function == FUNCTION_MUL ||
           function == FUNCTION_DIV || function == FUNCTION_RCP || function == FUNCTION_SQRT ||
           function == FUNCTION_FMA || function == FUNCTION_FDIM;
}

static Target refine(const Reference *reference, const Input *input) {
    double arguments[MAX_ARGUMENTS];
    read_input(&reference->signature, input, arguments);
    if (reference->starts_in_pairs) {
        PairCall call = reference_pair_call(reference);
        Target target = pair_target_on_host(&call, arguments).target;
        if (target.slack < INFINITY)
            return target;
    }
    const Program *program = &reference->program;
    if (program->function != FUNCTION_NONE && !is_arithmetic(program->function))
        return refine_function(program->function, program->result, arguments);
    return refine_code(listing_code(&reference->listing), program->result, arguments);
}

// Whether tier 2 leaves `want` in no doubt, and the error within `tolerance`.
static bool is_decisive(Target target, double tolerance) {
    return target.slack == 0 ||
           (target.slack < tolerance && fabs(target.offset) + target.slack < 0.5);
}

static Target settle(const Reference *reference, const Input *input) {
    double arguments[MAX_ARGUMENTS];
    read_input(&reference->signature, input, arguments);
    Type result = reference->signature.result;
    Target target;
    for (int precision = FIRST_PRECISION;; precision *= PRECISION_FACTOR) {
        bool last = precision >= reference->top_precision;
        target = settle_target(&reference->listing, result, arguments, precision, last);
        if (target.slack == 0)
            return target;
        // Balls reach what no precision does: 1 + tanh(-1e30), or log(1 + exp(1e30)).
        Target ball = refine_code(listing_code(&reference->listing), result, arguments);
        if (is_decisive(ball, !last ? 0 : result == TYPE_F64 ? 0x1p-7 : 0x1p-20)) {
            ball.slack = 0;
            return ball;
        }
        if (last)
            return target;
    }
}

// A double that is stored as the value `ulps` from `target.want` is. Rounding to odd keeps it off
// the ties and integers that the value only comes close to.
static double double_beside(Target target, double ulps) {
    if (fabs(ulps) >= 1)
        return target.want + (ulps + copysign(1, ulps)) * target.ulp;
    bool stays = ulps == 0 || !isfinite(target.want) || (double_bits(target.want) & 1);
    return stays ? target.want : nextafter(target.want, copysign(INFINITY, ulps));
}

static Target as_stored(const Reference *reference, Target target) {
    if (type_is_float(reference->stored))
        return target;
    if (!(target.slack < INFINITY))
        return (Target){0, 1, 0, INFINITY};
    return target_of_stored(reference->stored, double_beside(target, target.offset - target.slack),
                            double_beside(target, target.offset + target.slack));
}

Target reference_refine(const Reference *reference, const Input *input) {
    Target target = refine(reference, input);
    // A ball drops a tail below the least double, and yet tanh(1000) is cut to 0 and not to 1.
    if (!type_is_float(reference->stored) && target.want != 0 && target.slack == 0)
        target.slack = DBL_MIN;
    return as_stored(reference, target);
}

Target reference_settle(const Reference *reference, const Input *input) {
    return as_stored(reference, settle(reference, input));
}

Truth reference_holds(const Reference *reference, const double *values) {
    Truth truth = code_truth(listing_code(&reference->listing), values);
    for (int precision = FIRST_PRECISION;
         truth == TRUTH_UNKNOWN && precision <= reference->top_precision;
         precision *= PRECISION_FACTOR)
        truth = settle_truth(&reference->listing, values, precision);
    return truth;
}
