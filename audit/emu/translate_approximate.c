// Approximate instructions, as ptxas expands them around the special-function unit.
#include "emu/translate.h"

#include <float.h>

static double exact_value(SfuOp sfu, double x) {
    switch (sfu) {
    case SFU_RCP:
        return 1 / x;
    case SFU_RSQRT:
        return 1 / sqrt(x);
    case SFU_SQRT:
        return sqrt(x);
    case SFU_EX2:
        return exp2(x);
    case SFU_LG2:
        return log2(x);
    case SFU_SIN:
        return sin(x);
    default:
        return cos(x);
    }
}

// On a constant, ptxas computes the exact function instead. NULL where it leaves it to the unit.
// It sees constants through conversions, sums, products and branches, but not through fma, directed
// rounding, copysign, /, sqrt or 16-bit arithmetic.
static Node *fold(Translator *t, SfuOp sfu, const Node *x) {
    if (x->op != OP_CONSTANT || sfu >= SFU_TANH || bits_are_subnormal(TYPE_F32, x->bits))
        return NULL;
    uint64_t bits = bits_of(TYPE_F32, exact_value(sfu, value_of(TYPE_F32, x->bits)));
    if (bits_are_nan(TYPE_F32, bits))
        return NULL;
    if (bits_are_subnormal(TYPE_F32, bits))
        bits &= type_sign_bit(TYPE_F32);
    return graph_constant(t->graph, TYPE_F32, bits);
}

static Node *run_unit(Translator *t, SfuOp sfu, Node *x) {
    Type type = sfu <= SFU_TANH ? TYPE_F32 : TYPE_U32;
    return graph_add(t->graph, (Node){.op = OP_SFU, .type = type, .bits = sfu, .in = {x}});
}

static Node *unit(Translator *t, SfuOp sfu, Node *x) {
    Node *folded = fold(t, sfu, x);
    return folded ? folded : run_unit(t, sfu, x);
}

static bool flushes(const Translator *t) {
    return t->mode & MODE_FLUSH;
}

static Node *less(Translator *t, Node *a, Node *b) {
    return ROUNDED(t->graph, OP_LESS, TYPE_F32, t->mode, a, b);
}

static Node *magnitude(Translator *t, Node *x) {
    return OPERATION(t->graph, OP_ABS, TYPE_F32, x);
}

static Node *is_tiny(Translator *t, Node *x) {
    return flushes(t) ? constant32(t, 0) : less(t, magnitude(t, x), graph_float(t->graph, FLT_MIN));
}

static Node *factor_if(Translator *t, Node *condition, float factor, Node *otherwise) {
    return graph_select(t->graph, condition, graph_float(t->graph, factor),
                        otherwise ? otherwise : graph_float(t->graph, 1));
}

static Node *scale(Translator *t, Node *x, Node *factor) {
    return node_is_constant(factor, float_bits(1)) ? x : multiply(t, x, factor, false);
}

// What brings a divisor into the range where it and its reciprocal are both normal.
static Node *divisor_factor(Translator *t, Node *divisor, bool both_ends) {
    Node *factor = factor_if(t, is_tiny(t, divisor), 0x1p24f, NULL);
    if (!both_ends)
        return factor;
    return factor_if(t, less(t, graph_float(t->graph, 0x1p126f), magnitude(t, divisor)), 0.25f,
                     factor);
}

static Node *divide(Translator *t, Op op G_GNUC_UNUSED) {
    Node *divisor = input(t, 2);
    Node *factor = divisor_factor(t, divisor, has(t, "full"));
    Node *reciprocal = unit(t, SFU_RCP, scale(t, divisor, factor));
    return multiply(t, reciprocal, scale(t, input(t, 1), factor), true);
}

static Node *on_high_word(Translator *t, SfuOp sfu, Node *x) {
    Node *high = run_unit(t, sfu, OPERATION(t->graph, OP_HIGH_WORD, TYPE_U64, x));
    return OPERATION(t->graph, OP_JOIN_WORDS, TYPE_U32, constant32(t, 0), high);
}

static Node *reciprocal(Translator *t, Op op G_GNUC_UNUSED) {
    Node *x = input(t, 1);
    if (t->type == TYPE_F64)
        return on_high_word(t, SFU_RCP64, x);
    if (flushes(t))
        return unit(t, SFU_RCP, x);
    Node *factor = divisor_factor(t, x, true);
    return multiply(t, factor, unit(t, SFU_RCP, scale(t, x, factor)), true);
}

static Node *number(Translator *t, double value) {
    return graph_constant(t->graph, TYPE_F64, double_bits(value));
}

// One step of a third-order iteration, with subnormals scaled and special values set apart.
static Node *refined_rsqrt(Translator *t, Node *x) {
    Graph *g = t->graph;
    Node *tiny = OPERATION(g, OP_LESS, TYPE_F64, x, number(t, DBL_MIN));
    Node *scaled = graph_select(g, tiny, OPERATION(g, OP_MUL, TYPE_F64, x, number(t, 0x1p54)), x);
    Node *seed = on_high_word(t, SFU_RSQRT64, scaled);
    Node *square = OPERATION(g, OP_MUL, TYPE_F64, seed, seed);
    Node *residue = OPERATION(g, OP_FNMA, TYPE_F64, square, scaled, number(t, 1));
    Node *weight = OPERATION(g, OP_FMA, TYPE_F64, residue, number(t, 0.375), number(t, 0.5));
    Node *step = OPERATION(g, OP_MUL, TYPE_F64, seed, residue);
    Node *root = OPERATION(g, OP_FMA, TYPE_F64, weight, step, seed);
    root = graph_select(g, tiny, OPERATION(g, OP_MUL, TYPE_F64, root, number(t, 0x1p27)), root);
    Node *special =
        OPERATION(g, OP_DIV, TYPE_F64, number(t, 1), OPERATION(g, OP_SQRT, TYPE_F64, x));
    if (!node_is_within(x, UINT32_MAX, 0x00100000, 0x7ff00000))
        end_run(t);
    return graph_select(g, OPERATION(g, OP_ORDERED, TYPE_F64, root, root), root, special);
}

static Node *scaled_root(Translator *t, SfuOp sfu, float undo) {
    Node *x = input(t, 1);
    Node *tiny = is_tiny(t, x);
    Node *root = unit(t, sfu, scale(t, x, factor_if(t, tiny, 0x1p24f, NULL)));
    return scale(t, root, factor_if(t, tiny, undo, NULL));
}

static Node *reciprocal_root(Translator *t, Op op G_GNUC_UNUSED) {
    if (t->type != TYPE_F64)
        return scaled_root(t, SFU_RSQRT, 0x1p12f);
    return has(t, "ftz") ? on_high_word(t, SFU_RSQRT64, input(t, 1))
                         : refined_rsqrt(t, input(t, 1));
}

static Node *root(Translator *t, Op op G_GNUC_UNUSED) {
    return scaled_root(t, SFU_SQRT, 0x1p-12f);
}

static Node *logarithm(Translator *t, Op op G_GNUC_UNUSED) {
    Graph *g = t->graph;
    Node *x = input(t, 1);
    Node *tiny = is_tiny(t, x);
    Node *value = unit(t, SFU_LG2, scale(t, x, factor_if(t, tiny, 0x1p24f, NULL)));
    return graph_select(g, tiny, OPERATION(g, OP_SUB, TYPE_F32, value, graph_float(g, 24)), value);
}

static Node *exponential(Translator *t, Op op G_GNUC_UNUSED) {
    Node *x = input(t, 1);
    if (t->type != TYPE_F32)
        return run_unit(t, t->type == TYPE_F16 ? SFU_EX2_F16 : SFU_EX2_BF16, x);
    if (flushes(t))
        return unit(t, SFU_EX2, x);
    Node *low = less(t, x, graph_float(t->graph, -126));
    Node *value = unit(t, SFU_EX2, scale(t, x, factor_if(t, low, 0.5f, NULL)));
    return scale(t, value, graph_select(t->graph, low, value, graph_float(t->graph, 1)));
}

static Node *circular(Translator *t, Op op G_GNUC_UNUSED) {
    static const float revolutions_per_radian = 0.15915493667f;
    SfuOp sfu = g_str_equal(t->instruction->opcode, "sin") ? SFU_SIN : SFU_COS;
    Node *x = input(t, 1);
    Node *folded = fold(t, sfu, x);
    if (folded)
        return folded;
    return run_unit(t, sfu,
                    ROUNDED(t->graph, OP_MUL, TYPE_F32, MODE_TOWARD_ZERO, x,
                            graph_float(t->graph, revolutions_per_radian)));
}

static Node *hyperbolic_tangent(Translator *t, Op op G_GNUC_UNUSED) {
    SfuOp sfu = t->type == TYPE_F16 ? SFU_TANH_F16 : t->type == TYPE_F32 ? SFU_TANH : SFU_TANH_BF16;
    return run_unit(t, sfu, input(t, 1));
}

const Form approximate_forms[] = {
    {"div", TAKES_F32, 3, 3, OP_SFU, divide, "!approx ftz "},
    {"div", TAKES_F32, 3, 3, OP_SFU, divide, "!full ftz "},
    {"rcp", TAKES_F32 | TAKES_F64, 2, 2, OP_SFU, reciprocal, "!approx ftz "},
    {"rsqrt", TAKES_F32 | TAKES_F64, 2, 2, OP_SFU, reciprocal_root, "!approx ftz "},
    {"sqrt", TAKES_F32, 2, 2, OP_SFU, root, "!approx ftz "},
    {"lg2", TAKES_F32, 2, 2, OP_SFU, logarithm, "!approx ftz "},
    {"ex2", TAKES_F32 | TAKES_HALF, 2, 2, OP_SFU, exponential, "!approx ftz "},
    {"sin", TAKES_F32, 2, 2, OP_SFU, circular, "!approx ftz "},
    {"cos", TAKES_F32, 2, 2, OP_SFU, circular, "!approx ftz "},
    {"tanh", TAKES_F32 | TAKES_HALF, 2, 2, OP_SFU, hyperbolic_tangent, "!approx "},
    {0},
};
