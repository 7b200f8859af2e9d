#include "reference/lower.h"

typedef struct {
    Listing listing;
    GHashTable *needs; // how many registers each node takes
} Lowering;

static Listing listing_new(void) {
    return (Listing){g_array_new(false, false, sizeof(Step)),
                     g_array_new(false, false, sizeof(double)), 0};
}

static int constant(Listing *listing, double value) {
    guint c = 0;
    while (c < listing->constants->len &&
           double_bits(g_array_index(listing->constants, double, c)) != double_bits(value))
        c++;
    if (c == listing->constants->len)
        g_array_append_val(listing->constants, value);
    return FIRST_CONSTANT + (int)c;
}

// Returns the operand that names the step's result.
static int emit(Listing *listing, int operation, int target, const int *operands, int arity) {
    g_assert(target < HOST_REGISTERS);
    Step step = {(uint8_t)operation, (uint8_t)arity, TYPE_F64, (uint8_t)target, {0}};
    for (int o = 0; o < arity; o++)
        step.operands[o] = (uint16_t)operands[o];
    g_array_append_val(listing->steps, step);
    listing->registers = MAX(listing->registers, target + 1);
    return FIRST_REGISTER + target;
}

#define EMIT(listing, operation, target, ...)                                                      \
    emit(listing, operation, target, (int[]){__VA_ARGS__}, sizeof(int[]){__VA_ARGS__} / sizeof(int))

static int emit_not(Listing *listing, int target, int x) {
    return EMIT(listing, OPERATION_EQUAL, target, x, constant(listing, 0));
}

static int emit_truth(Listing *listing, int target, int x) {
    return EMIT(listing, OPERATION_SELECT, target, x, constant(listing, 1), constant(listing, 0));
}

// `when_less` if a < b, and `otherwise` if not.
static int emit_choice(Listing *listing, int target, int spare, int a, int b, int when_less,
                       int otherwise) {
    int less = EMIT(listing, OPERATION_LESS, spare, a, b);
    return EMIT(listing, OPERATION_SELECT, target, less, when_less, otherwise);
}

// PTX's cvt gives the top bit alone from a double or to 64 bits. Types under 32 bits lose that bit.
static double nan_as_integer(Type from, Type to) {
    bool top_bit = type_bits(to) == 64 || (from == TYPE_F64 && type_bits(to) == 32);
    return top_bit ? value_of(to, type_sign_bit(to)) : 0;
}

// As the GPU converts: toward zero, and held within the type.
static int emit_to_integer(Listing *listing, int target, int x, Type type, double of_nan) {
    if (type == TYPE_BOOL)
        return emit_truth(listing, target, x);
    double limit = ldexp(1, type_bits(type) - type_is_signed_integer(type));
    int nan = EMIT(listing, OPERATION_IS_NAN, target + 1, x);
    x = EMIT(listing, OPERATION_SELECT, target, nan, constant(listing, of_nan), x);
    x = EMIT(listing, FUNCTION_FMIN, target, x, constant(listing, limit - 1));
    x = EMIT(listing, FUNCTION_FMAX, target, x,
             constant(listing, type_is_signed_integer(type) ? -limit : 0));
    return EMIT(listing, FUNCTION_TRUNC, target, x);
}

static int emit_conversion(Listing *listing, int target, int x, Type from, Type to) {
    return emit_to_integer(listing, target, x, to, nan_as_integer(from, to));
}

// The sign of a NaN that was computed is unspecified, and counts as plus.
static int emit_copysign(Listing *listing, int target, int spare, int size, int sign) {
    if (sign >= FIRST_REGISTER && sign < FIRST_CONSTANT) {
        int nan = EMIT(listing, OPERATION_IS_NAN, spare, sign);
        sign = EMIT(listing, OPERATION_SELECT, spare, nan, constant(listing, 1), sign);
    }
    return EMIT(listing, FUNCTION_COPYSIGN, target, size, sign);
}

// x - x or x / x. No precision would tell the first from zero, but only the kind of x matters.
static int emit_cancellation(Listing *listing, FunctionId function, int target, int x) {
    int nan = constant(listing, NAN);
    int value = constant(listing, 0);
    if (function == FUNCTION_DIV)
        value = EMIT(listing, OPERATION_SELECT, target + 1, x, constant(listing, 1), nan);
    int size = EMIT(listing, FUNCTION_FABS, target, x);
    return emit_choice(listing, target, target, size, constant(listing, INFINITY), value, nan);
}

static int emit_function(Listing *listing, const ExprNode *node, const int *in, int target) {
    const Callee *callee = &node->callee;
    int x = in[0];
    if (callee->function == FUNCTION_POW && node->operands[1]->kind == NODE_CONSTANT &&
        value_of(node->operands[1]->type, node->operands[1]->bits) == 2) {
        x = EMIT(listing, FUNCTION_MUL, target, x, x); // the same value, sooner
    } else if ((callee->function == FUNCTION_SUB || callee->function == FUNCTION_DIV) &&
               x == in[1] && x == FIRST_REGISTER + target && type_is_float(callee->parameters)) {
        x = emit_cancellation(listing, callee->function, target, x);
    } else if (!type_is_float(callee->parameters) && type_is_float(node->operands[0]->type)) {
        // As in __int2float_rn(x), whose operand is converted on the way in.
        x = emit_conversion(listing, target, x, node->operands[0]->type, callee->parameters);
    } else if (callee->function != FUNCTION_IDENTITY) {
        x = emit(listing, (int)callee->function, target, in, node->count);
        g_array_index(listing->steps, Step, listing->steps->len - 1).type = (uint8_t)node->type;
    }
    if (callee->then != FUNCTION_NONE)
        x = EMIT(listing, (int)callee->then, target, x);
    if (type_is_float(node->type))
        return x;
    if (callee->function == FUNCTION_LOGB)
        return emit_to_integer(listing, target, x, node->type, INT32_MIN); // CUDA's ilogb(NaN)
    if (type_is_float(callee->parameters) || node->type == TYPE_BOOL)
        return emit_conversion(listing, target, x, callee->parameters, node->type);
    return callee->function == FUNCTION_DIV ? EMIT(listing, FUNCTION_TRUNC, target, x) : x;
}

// `in` are the operands, and registers from `spare` up are free.
static int emit_meaning(Listing *listing, const ExprNode *node, const int *in, int target,
                        int spare) {
    switch (node->callee.meaning) {
    case MEANING_NEGATE:
        return EMIT(listing, OPERATION_NEGATE, target, in[0]);
    case MEANING_LESS:
        return EMIT(listing, OPERATION_LESS, target, in[0], in[1]);
    case MEANING_LESS_EQUAL:
        return EMIT(listing, OPERATION_LESS_EQUAL, target, in[0], in[1]);
    case MEANING_GREATER:
        return EMIT(listing, OPERATION_LESS, target, in[1], in[0]);
    case MEANING_GREATER_EQUAL:
        return EMIT(listing, OPERATION_LESS_EQUAL, target, in[1], in[0]);
    case MEANING_EQUAL:
        return EMIT(listing, OPERATION_EQUAL, target, in[0], in[1]);
    case MEANING_NOT_EQUAL:
        return emit_not(listing, target, EMIT(listing, OPERATION_EQUAL, target, in[0], in[1]));
    case MEANING_NOT:
        return emit_not(listing, target, in[0]);
    case MEANING_AND:
        return emit_truth(listing, target,
                          EMIT(listing, OPERATION_SELECT, target, in[0], in[1], in[0]));
    case MEANING_OR:
        return emit_truth(listing, target,
                          EMIT(listing, OPERATION_SELECT, target, in[0], in[0], in[1]));
    case MEANING_SELECT:
        return emit(listing, OPERATION_SELECT, target, in, 3);
    case MEANING_IS_NAN:
        return EMIT(listing, OPERATION_IS_NAN, target, in[0]);
    case MEANING_IS_INF:
    case MEANING_IS_FINITE: {
        int operation = node->callee.meaning == MEANING_IS_INF ? OPERATION_EQUAL : OPERATION_LESS;
        int size = EMIT(listing, FUNCTION_FABS, target, in[0]);
        return EMIT(listing, operation, target, size, constant(listing, INFINITY));
    }
    case MEANING_SIGNBIT: {
        int sign = emit_copysign(listing, target, spare, constant(listing, 1), in[0]);
        return EMIT(listing, OPERATION_LESS, target, sign, constant(listing, 0));
    }
    case MEANING_LDEXP: {
        int exponent = emit_conversion(listing, spare, in[1], node->operands[1]->type, TYPE_I32);
        int factor = EMIT(listing, FUNCTION_EXP2, spare, exponent);
        return EMIT(listing, FUNCTION_MUL, target, in[0], factor);
    }
    case MEANING_STD_MIN:
        return emit_choice(listing, target, spare, in[1], in[0], in[1], in[0]);
    case MEANING_STD_MAX:
        return emit_choice(listing, target, spare, in[0], in[1], in[1], in[0]);
    case MEANING_STD_CLAMP: {
        int capped = emit_choice(listing, spare, spare, in[2], in[0], in[2], in[0]);
        return emit_choice(listing, target, spare + 1, in[0], in[1], in[1], capped);
    }
    default:
        if (node->callee.function == FUNCTION_COPYSIGN)
            return emit_copysign(listing, target, spare, in[0], in[1]);
        return emit_function(listing, node, in, target);
    }
}

static int need_of(const Lowering *lowering, const ExprNode *node) {
    return GPOINTER_TO_INT(g_hash_table_lookup(lowering->needs, node));
}

// The operands' positions, the most demanding first. In that order, a tree takes registers only as
// the logarithm of its size.
static void order_operands(const Lowering *lowering, const ExprNode *node, int *order) {
    for (int o = 0; o < node->count; o++) {
        int place = o;
        int need = need_of(lowering, node->operands[o]);
        for (; place > 0 && need_of(lowering, node->operands[order[place - 1]]) < need; place--)
            order[place] = order[place - 1];
        order[place] = o;
    }
}

static void measure_needs(Lowering *lowering, const ExprNode *node) {
    for (int o = 0; o < node->count; o++)
        measure_needs(lowering, node->operands[o]);
    int order[NODE_MAX_OPERANDS];
    order_operands(lowering, node, order);
    int need = node->count > 0;
    for (int o = 0; o < node->count; o++) {
        int own = need_of(lowering, node->operands[order[o]]);
        need = MAX(need, own > 0 ? own + o : 0);
    }
    g_hash_table_insert(lowering->needs, (void *)node, GINT_TO_POINTER(need));
}

// A conversion between floating types changes no exact value.
static const ExprNode *without_casts(const ExprNode *node) {
    while (node->count == 1 && node->callee.meaning == MEANING_FUNCTION &&
           node->callee.function == FUNCTION_IDENTITY && node->callee.then == FUNCTION_NONE &&
           type_is_float(node->type) && type_is_float(node->callee.parameters) &&
           type_is_float(node->operands[0]->type))
        node = node->operands[0];
    return node;
}

static bool types_agree(Type a, Type b, FunctionId function) {
    return a == b || (type_is_float(a) && type_is_float(b) && function != FUNCTION_NEXTAFTER);
}

static bool calls(const ExprNode *node, FunctionId function) {
    return node->count == 2 && node->callee.meaning == MEANING_FUNCTION &&
           node->callee.function == function;
}

// Whether two trees are one formula over the reals, as __cosf(x) and cos((double)x) are.
static bool same_value(const ExprNode *a, const ExprNode *b) {
    a = without_casts(a);
    b = without_casts(b);
    if (a->kind == NODE_CONSTANT && b->kind == NODE_CONSTANT)
        return double_bits(value_of(a->type, a->bits)) == double_bits(value_of(b->type, b->bits));
    if (a->count == 0 || b->count == 0)
        return a->kind == b->kind && a->argument == b->argument;
    const Callee *f = &a->callee;
    const Callee *g = &b->callee;
    if (a->count != b->count || f->meaning != g->meaning || f->function != g->function ||
        f->then != g->then || !types_agree(a->type, b->type, f->function) ||
        !types_agree(f->parameters, g->parameters, f->function))
        return false;
    // The first operand decides the order, so that no pair of trees is compared twice.
    bool same = same_value(a->operands[0], b->operands[0]);
    if (!same && (calls(a, FUNCTION_ADD) || calls(a, FUNCTION_MUL)))
        return same_value(a->operands[0], b->operands[1]) &&
               same_value(a->operands[1], b->operands[0]);
    for (int o = 1; same && o < a->count; o++)
        same = same_value(a->operands[o], b->operands[o]);
    return same;
}

// Returns the operand that holds the node's value. Registers from `target` up are free.
static int lower(Lowering *lowering, const ExprNode *node, int target) {
    Listing *listing = &lowering->listing;
    if (node->kind == NODE_ARGUMENT)
        return node->argument;
    if (node->kind == NODE_CONSTANT)
        return constant(listing, value_of(node->type, node->bits));
    int order[NODE_MAX_OPERANDS];
    int in[NODE_MAX_OPERANDS] = {0};
    int spare = target;
    order_operands(lowering, node, order);
    for (int o = 0; o < node->count; o++) {
        const ExprNode *operand = node->operands[order[o]];
        // A square such as sinf(x)*sinf(x) works its factor out once.
        bool repeats = o > 0 && same_value(operand, node->operands[order[o - 1]]);
        in[order[o]] = repeats ? in[order[o - 1]] : lower(lowering, operand, spare);
        spare += in[order[o]] == FIRST_REGISTER + spare;
    }
    int value = emit_meaning(listing, node, in, target, spare);
    // An integer has no negative zero, and adding 0 removes it.
    if (!type_is_float(node->type) && node->type != TYPE_BOOL)
        value = EMIT(listing, FUNCTION_ADD, target, value, constant(listing, 0));
    return value;
}

Listing listing_of_expr(const Expr *expr) {
    g_autoptr(GHashTable) needs = g_hash_table_new(NULL, NULL);
    Lowering lowering = {listing_new(), needs};
    measure_needs(&lowering, expr->root);
    int value = lower(&lowering, expr->root, 0);
    if (lowering.listing.steps->len == 0)
        EMIT(&lowering.listing, FUNCTION_IDENTITY, 0, value);
    return lowering.listing;
}

Listing listing_of_function(FunctionId function, Type type) {
    Listing listing = listing_new();
    emit(&listing, (int)function, 0, (int[]){0, 1, 2, 3}, function_arity(function));
    g_array_index(listing.steps, Step, 0).type = (uint8_t)type;
    return listing;
}

Code listing_code(const Listing *listing) {
    return (Code){(const Step *)listing->steps->data, (int)listing->steps->len,
                  (const double *)listing->constants->data};
}
