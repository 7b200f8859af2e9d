// Floating-point arithmetic that IEEE 754 defines.
#include "emu/translate.h"

static Node *float_constant(Translator *t, Type type, double value) {
    return graph_constant(t->graph, type, bits_of(type, value));
}

Node *clamp_float(Translator *t, Type type, Node *value) {
    Graph *g = t->graph;
    if (has(t, "sat"))
        return ROUNDED(g, OP_SATURATE, type, t->mode & MODE_FLUSH, value);
    if (!has(t, "relu"))
        return value;
    Node *zero = float_constant(t, type, 0);
    return graph_select(g, OPERATION(g, OP_LESS_EQUAL, type, value, zero), zero, value);
}

// ptxas drops a factor of one, so the other factor can be fused if it is a product.
static Node *multiply_by_unit(Translator *t, Node *value, const Node *factor) {
    if (node_is_constant(factor, bits_of(t->type, -1)))
        return ROUNDED(t->graph, OP_NEG, t->type, t->mode, value);
    if (!node_is_constant(factor, bits_of(t->type, 1)))
        return NULL;
    return t->mode & MODE_FLUSH ? ROUNDED(t->graph, OP_PASS, t->type, t->mode, value) : value;
}

Node *multiply(Translator *t, Node *a, Node *b, bool contractible) {
    bool folds = a->op == OP_CONSTANT && b->op == OP_CONSTANT && type_bits(t->type) > 16;
    Node *product = NULL;
    if (!folds && !t->paired && !(t->mode & MODE_ROUNDING) &&
        ((product = multiply_by_unit(t, a, b)) || (product = multiply_by_unit(t, b, a))))
        return product;
    return graph_add(t->graph, (Node){.op = OP_MUL,
                                      .type = t->type,
                                      .mode = t->mode,
                                      .contractible = contractible && t->linker->options.fmad,
                                      .in = {a, b}});
}

static bool is_plainly_positive(const Node *node) {
    return node->op == OP_SATURATE || (node->op == OP_CONSTANT && node->bits < 0x7f800000);
}

// ptxas drops the absolute value of a float product that it knows not to be negative.
static Node *absolute(Translator *t, Op op) {
    Node *value = input(t, 1);
    Node *product = value->op == OP_NEG ? value->in[0] : value;
    if (t->type == TYPE_F32 && product->type == TYPE_F32 && product->op == OP_MUL &&
        (product->in[0] == product->in[1] ||
         (is_plainly_positive(product->in[0]) && is_plainly_positive(product->in[1]))))
        return graph_add(
            t->graph,
            (Node){
                .op = OP_PASS, .type = t->type, .mode = t->mode, .was_abs = true, .in = {product}});
    return ROUNDED(t->graph, op, t->type, t->mode, value);
}

static Node *arithmetic(Translator *t, Op op) {
    Node node = {.op = op, .type = t->type, .mode = t->mode, .contractible = !t->rounding_given};
    for (int i = 1; i < t->instruction->count; i++)
        node.in[i - 1] = input(t, i);
    if (type_bits(t->type) == 16 && t->mode & MODE_ROUNDING)
        return refuse(t, "16-bit arithmetic rounds only to nearest");
    Node *value = op == OP_MUL ? multiply(t, input(t, 1), input(t, 2), node.contractible)
                               : graph_add(t->graph, node);
    return clamp_float(t, t->type, value);
}

// Whether a correctly rounded reciprocal or root is sure to take its short way. The limits are
// those that the machine code tests.
static bool is_branchless(const Translator *t, Op op, const Node *x) {
    if (t->type == TYPE_F32)
        return op == OP_SQRT ? node_is_within(x, UINT32_MAX, 0x0d000000, 0x7f800000)
                             : node_is_within(x, INT32_MAX, 0x00800000, 0x7e800000);
    if (t->mode & MODE_ROUNDING)
        return false;
    return op == OP_SQRT ? node_is_within(x, UINT32_MAX, 0x03500000, 0x7ff00000)
                         : node_is_within(x, INT32_MAX, 0x00100000, 0x7fcffbfe);
}

// Division, reciprocal and square root, correctly rounded.
static Node *subroutine(Translator *t, Op op) {
    Node *a = input(t, 1);
    Node *b = t->instruction->count == 3 ? input(t, 2) : NULL;
    bool branches = b || !is_branchless(t, op, a);
    if (op == OP_DIV && !b) {
        b = a;
        a = float_constant(t, t->type, 1);
    }
    Node *value = ROUNDED(t->graph, op, t->type, t->mode, a, b);
    if (branches)
        end_run(t);
    return value;
}

static Node *with_sign_of(Translator *t, Node *magnitude, Node *sign) {
    Graph *g = t->graph;
    Type word = node_word(magnitude);
    uint64_t bit = type_sign_bit(t->type);
    return OPERATION(g, OP_OR, word,
                     OPERATION(g, OP_AND, word, magnitude, graph_constant(g, word, bit - 1)),
                     OPERATION(g, OP_AND, word, sign, graph_constant(g, word, bit)));
}

static Node *copy_sign(Translator *t, Op op G_GNUC_UNUSED) {
    Node *value = with_sign_of(t, input(t, 2), input(t, 1));
    // ptxas does not fold it.
    return value->op == OP_CONSTANT
               ? graph_append(t->graph,
                              (Node){.op = OP_COPY, .type = node_word(value), .in = {value}})
               : value;
}

static bool is_end_of_unit_interval(const Node *node, Type type, Op op) {
    return op == OP_MIN ? node_is_constant(node, bits_of(type, 1)) : node_is_zero(node, type);
}

// The x of max(min(x, 1), 0) or min(max(x, 0), 1), or NULL. ptxas makes either a saturation, so
// NaN gives 0 even where the source says 1.
static Node *clamped_value(const Translator *t, Op op, const Node *inner, const Node *limit) {
    Op opposite = op == OP_MIN ? OP_MAX : OP_MIN;
    if ((t->type != TYPE_F32 && t->type != TYPE_F16) || t->paired || has(t, "NaN") ||
        has(t, "abs") || inner->op != opposite || inner->type != t->type ||
        !is_end_of_unit_interval(limit, t->type, op))
        return NULL;
    for (int i = 0; i < 2; i++)
        if (is_end_of_unit_interval(inner->in[i], t->type, opposite))
            return inner->in[1 - i];
    return NULL;
}

static Node *extreme(Translator *t, Op op) {
    Graph *g = t->graph;
    Node *a = input(t, 1);
    Node *b = input(t, 2);
    if (a == b && !has(t, "abs"))
        return ROUNDED(g, OP_PASS, t->type, t->mode, a);
    Node *clamped = a->op == OP_CONSTANT ? clamped_value(t, op, b, a) : clamped_value(t, op, a, b);
    if (clamped)
        return ROUNDED(g, OP_SATURATE, t->type, t->mode, clamped);
    Node *value = has(t, "abs") ? ROUNDED(g, op, t->type, t->mode, OPERATION(g, OP_ABS, t->type, a),
                                          OPERATION(g, OP_ABS, t->type, b))
                                : ROUNDED(g, op, t->type, t->mode, a, b);
    if (has(t, "xorsign"))
        value =
            graph_select(g, OPERATION(g, OP_ORDERED, t->type, value, value),
                         with_sign_of(t, value, OPERATION(g, OP_XOR, node_word(a), a, b)), value);
    if (!has(t, "NaN"))
        return value;
    return graph_select(g, OPERATION(g, OP_ORDERED, t->type, a, b), value,
                        graph_constant(g, t->type, type_nan_bits(t->type)));
}

#define ROUNDINGS "rn rz rm rp ftz "

const Form float_forms[] = {
    {"fma", TAKES_FLOAT, 4, 4, OP_FMA, arithmetic, ROUNDINGS "sat relu "},
    {"mad", TAKES_FLOAT, 4, 4, OP_FMA, arithmetic, ROUNDINGS "sat "},
    {"mul", TAKES_FLOAT, 3, 3, OP_MUL, arithmetic, ROUNDINGS "sat "},
    {"add", TAKES_FLOAT, 3, 3, OP_ADD, arithmetic, ROUNDINGS "sat "},
    {"sub", TAKES_FLOAT, 3, 3, OP_SUB, arithmetic, ROUNDINGS "sat "},
    {"neg", TAKES_FLOAT, 2, 2, OP_NEG, arithmetic, "ftz "},
    {"abs", TAKES_FLOAT, 2, 2, OP_ABS, absolute, "ftz "},
    {"div", TAKES_FLOAT, 3, 3, OP_DIV, subroutine, ROUNDINGS},
    {"rcp", TAKES_FLOAT, 2, 2, OP_DIV, subroutine, ROUNDINGS},
    {"sqrt", TAKES_FLOAT, 2, 2, OP_SQRT, subroutine, ROUNDINGS},
    {"min", TAKES_FLOAT, 3, 3, OP_MIN, extreme, "ftz NaN xorsign abs "},
    {"max", TAKES_FLOAT, 3, 3, OP_MAX, extreme, "ftz NaN xorsign abs "},
    {"copysign", TAKES_FLOAT, 3, 3, OP_COPY, copy_sign, ""},
    {0},
};
