// Spells out what the GPU's instructions do and the loops do not: 16-bit arithmetic, flushing
// after a change of sign, and the one NaN that float arithmetic gives.
#include "emu/graph.h"

typedef Node *(*Rewrite)(Graph *graph, Node *node, const bool *observed);

static void rewrite_all(Graph *graph, Rewrite rewrite, const bool *observed) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        g_autoptr(GPtrArray) old = block->nodes;
        block->nodes = g_ptr_array_new();
        graph->block = block;
        PTR_ARRAY_FOR_EACH (Node, node, old) {
            for (int i = 0; i < NODE_INPUTS; i++)
                node->in[i] = node_resolve(node->in[i]);
            graph->source = node->source;
            node->replacement = rewrite(graph, node, observed);
            if (!node->replacement)
                g_ptr_array_add(block->nodes, node);
        }
    }
    graph_prune(graph);
}

static bool is_negation(const Node *node, Type type) {
    return node && node->op == OP_NEG && node->type == type;
}

static Node *expand_fma(Graph *graph, Node fma) {
    for (int i = 0; i < NODE_INPUTS; i++) {
        if (is_negation(fma.in[i], fma.type)) {
            fma.in[i] = fma.in[i]->in[0];
            fma.bits ^= i == 2 ? NEGATE_ADDEND : NEGATE_PRODUCT;
        }
    }
    if (fma.bits == (NEGATE_PRODUCT | NEGATE_ADDEND))
        fma.in[2] = OPERATION(graph, OP_NEG, fma.type, fma.in[2]);
    fma.op = fma.bits & NEGATE_PRODUCT ? OP_FNMA : fma.bits ? OP_FMS : OP_FMA;
    fma.bits = 0;
    return graph_add(graph, fma);
}

static Node *flush_half(Graph *graph, Type type, Node *half) {
    Node *exponent = OPERATION(graph, OP_AND, TYPE_U32, half,
                               graph_constant(graph, type, type_infinity_bits(type)));
    Node *tiny = OPERATION(graph, OP_EQUAL, TYPE_U32, exponent, graph_constant(graph, type, 0));
    Node *sign = OPERATION(graph, OP_AND, TYPE_U32, half, graph_constant(graph, type, 0x8000));
    return graph_select(graph, tiny, sign, half);
}

// A float has more than twice the bits, so rounding twice is harmless, except in a multiply-add.
static Node *expand_half(Graph *graph, const Node *node) {
    bool flushes = node->mode & MODE_FLUSH;
    Node single = {.op = node->op, .type = TYPE_F32, .bits = node->bits};
    single.mode = node->mode & MODE_ROUNDING;
    for (int i = 0; i < NODE_INPUTS && node->in[i]; i++) {
        Node *half = flushes ? flush_half(graph, node->type, node->in[i]) : node->in[i];
        single.in[i] = OPERATION(graph, OP_TO_F32, node->type, half);
    }
    Node *result = single.in[0];
    if (node->op == OP_FMA) {
        single.mode = MODE_DOWN;
        Node *down = expand_fma(graph, single);
        single.mode = MODE_UP;
        result = OPERATION(graph, OP_PICK_ODD, TYPE_U32, down, expand_fma(graph, single));
    } else if (node->op != OP_PASS) {
        result = graph_add(graph, single);
    }
    if (node->op > OP_LAST_ARITHMETIC && node->op <= OP_LAST_COMPARISON)
        return result;
    result = OPERATION(graph, node->type == TYPE_F16 ? OP_TO_F16 : OP_TO_BF16, TYPE_F32, result);
    return flushes ? flush_half(graph, node->type, result) : result;
}

// These loops hand on an operand's bits, which the processor's mode does not flush.
static bool copies_bits(Op op) {
    return op == OP_NEG || op == OP_ABS || op == OP_PASS || op == OP_MIN || op == OP_MAX;
}

static Node *expand_arithmetic(Graph *graph, Node *node, const bool *observed G_GNUC_UNUSED) {
    if (!type_is_float(node->type) || node->op >= OP_COPY)
        return NULL;
    if (type_bits(node->type) == 16)
        return node->op <= OP_SATURATE ? expand_half(graph, node) : NULL;
    bool flushes = node->mode & MODE_FLUSH && node->type == TYPE_F32;
    for (int i = 0; i < NODE_INPUTS && node->in[i]; i++)
        if (node->in[i]->op == OP_FLUSH &&
            (flushes || (node->op == OP_SFU && node->bits != SFU_TANH)))
            node->in[i] = node->in[i]->in[0];
    if (node->op == OP_FMA)
        return expand_fma(graph, *node);
    if (flushes && copies_bits(node->op))
        return OPERATION(graph, OP_FLUSH, TYPE_U32, graph_add(graph, *node));
    return NULL;
}

static bool passes_nan_on(const Node *node) {
    return node->op == OP_SELECT || node->op == OP_ASSIGN || node->op == OP_FLUSH;
}

static bool sees_nan_bits(const Node *node) {
    bool reads_floats = node->type == TYPE_F32 && node->op < OP_COPY && node->op != OP_TO_F64;
    return !reads_floats && !passes_nan_on(node) && node->op != OP_PICK_ODD;
}

// Marks the values whose NaNs something can tell apart.
static void find_observed(const Graph *graph, bool *observed) {
    for (bool changed = true; changed;) {
        changed = false;
        for (guint b = graph->blocks->len; b-- > 0;) {
            const BasicBlock *block = graph->blocks->pdata[b];
            for (guint n = block->nodes->len; n-- > 0;) {
                const Node *node = block->nodes->pdata[n];
                bool result_seen = observed[node->phi ? node->phi->id : node->id];
                if (!sees_nan_bits(node) && !(passes_nan_on(node) && result_seen))
                    continue;
                for (int i = 0; i < NODE_INPUTS && node->in[i]; i++) {
                    changed |= !observed[node->in[i]->id];
                    observed[node->in[i]->id] = true;
                }
            }
        }
    }
}

static bool is_finite(const Node *node) {
    return node->op == OP_SATURATE || (node->op == OP_TO_F32 && !type_is_float(node->type)) ||
           (node->op == OP_CONSTANT && isfinite(value_of(TYPE_F32, node->bits)));
}

static bool may_give_nan(const Node *node) {
    for (int i = 0; i < NODE_INPUTS && node->in[i]; i++)
        if (!is_finite(node->in[i]))
            return true;
    return node->op == OP_DIV || node->op == OP_SQRT;
}

static Node *expand_nan(Graph *graph, Node *node, const bool *observed) {
    Node *value = node->op == OP_PASS ? node->in[0] : NULL;
    if (node->type != TYPE_F32 || node->op > OP_LAST_ARITHMETIC || !observed[node->id] ||
        !may_give_nan(node))
        return value;
    return OPERATION(graph, OP_CANONICAL_NAN, TYPE_U32, value ? value : graph_add(graph, *node));
}

void graph_expand(Graph *graph) {
    rewrite_all(graph, expand_arithmetic, NULL);
    bool *observed = g_new0(bool, graph->all_nodes->len);
    find_observed(graph, observed);
    rewrite_all(graph, expand_nan, observed);
    g_free(observed);
}
