// How ptxas merges an instruction into those that use it. The rules come from experiment, and those
// marked * from machine code alone.
//
// A mul and an add or sub fuse if neither states a rounding, both flush or neither does, and --fmad
// is on. In a*b - c*d the left product is fused. A product with several uses is fused into all if
// all are sums, those with fewer uses first, but never into t + t.
//
// Fusing passes through negation, *1, approximate division, and fabs(a*a) unless subtracted; and
// across stores, barriers, shuffles and atomics*. It stops at a branch, a call, a fence*, a
// correctly rounded / or sqrt (but for the root or reciprocal of an ordinary constant), a 64-bit
// bfind* and any integer division but the unsigned one of 32 bits. It goes on past those if a
// factor is a constant, __constant__ or a kernel's parameter*.
#include "emu/graph.h"

enum { UNFUSIBLE = G_MAXINT };

typedef struct {
    Graph *graph;
    int *uses;          // of each product, through changes of sign
    int *sum_uses;      // those that are sums which could absorb it
    bool has_cancelled; // so the counts are out of date
} Contraction;

static bool is_transparent(const Node *node) {
    return (node->op == OP_NEG || node->op == OP_PASS) && type_is_float(node->type);
}

bool node_is_open_sum(const Node *node) {
    return (node->op == OP_ADD || node->op == OP_SUB) && node->contractible;
}

Node *node_behind_signs(Node *node) {
    while (is_transparent(node))
        node = node->in[0];
    return node;
}

Term node_term(const Node *user, int operand) {
    Term term = {user->in[operand], operand == 1 && user->op == OP_SUB};
    for (; is_transparent(term.product); term.product = term.product->in[0]) {
        if (term.product->type != user->type || term.product->mode & ~user->mode & MODE_FLUSH ||
            (term.product->was_abs && term.negated))
            return (Term){0};
        term.negated ^= term.product->op == OP_NEG;
    }
    const Node *product = term.product;
    bool fits = product->op == OP_MUL && product->contractible && product->type == user->type &&
                product->mode == user->mode;
    return fits ? term : (Term){0};
}

// An instruction can name such a value, so it needs no register.
static bool is_constant_operand(const Node *node) {
    while (is_transparent(node) || node->op == OP_ABS)
        node = node->in[0];
    return node->op == OP_CONSTANT || node->in_bank;
}

// Only a product by a constant is carried across a branch into a sum.
static bool can_absorb(const Node *sum, int operand) {
    const Node *product = node_term(sum, operand).product;
    return product && (product->run == sum->run || is_constant_operand(product->in[0]) ||
                       is_constant_operand(product->in[1]));
}

static void count_uses(Contraction *pass) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, pass->graph->blocks) {
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes) {
            for (int i = 0; i < NODE_INPUTS && node->in[i] && !is_transparent(node); i++) {
                const Node *value = node_behind_signs(node->in[i]);
                pass->uses[value->id]++;
                if (node_is_open_sum(node) && can_absorb(node, i) &&
                    node_behind_signs(node->in[1 - i]) != value)
                    pass->sum_uses[value->id]++;
            }
        }
    }
}

// A factor or an addend, seen through the changes of sign that `passed` allows.
static Term signed_value(Node *value, Mode passed) {
    Term term = {value, false};
    for (; is_transparent(term.product) && !(term.product->mode & ~passed & MODE_FLUSH);
         term.product = term.product->in[0])
        term.negated ^= term.product->op == OP_NEG;
    return term;
}

// For a fused sum that is 2x - x or x - 2x: its value, x or -x.
static Term cancelled_doubling(const Node *fused, Mode passed) {
    Term addend = signed_value(fused->in[2], passed);
    addend.negated ^= (fused->bits & NEGATE_ADDEND) != 0;
    for (int i = 0; i < 2 && !is_transparent(addend.product); i++) {
        Term doubled = signed_value(fused->in[1 - i], passed);
        doubled.negated ^= (fused->bits & NEGATE_PRODUCT) != 0;
        double factor = doubled.negated == addend.negated ? -2 : 2;
        if (doubled.product == addend.product &&
            node_is_constant(fused->in[i], bits_of(fused->type, factor)))
            return (Term){addend.product, !addend.negated};
    }
    return (Term){0};
}

bool node_may_cancel(const Node *node) {
    return node->op == OP_FMA && node->contractible && cancelled_doubling(node, MODE_FLUSH).product;
}

// ptxas does so even where x is infinite.
static bool cancel_doubling(Node *fused, Mode passed) {
    Term value = cancelled_doubling(fused, passed);
    if (!value.product)
        return false;
    fused->op = value.negated ? OP_NEG : OP_PASS;
    fused->bits = 0;
    fused->in[0] = value.product;
    fused->in[1] = fused->in[2] = NULL;
    return true;
}

void cancel_after_all(Graph *graph G_GNUC_UNUSED, Node *fused, int operand G_GNUC_UNUSED) {
    cancel_doubling(fused, MODE_FLUSH);
}

static void fuse(Contraction *pass, Node *sum, int operand) {
    Term term = node_term(sum, operand);
    if (can_absorb(sum, 1 - operand))
        pass->sum_uses[node_behind_signs(sum->in[1 - operand])->id]--;
    bool subtracts_other = sum->op == OP_SUB && operand == 0;
    sum->in[2] = sum->in[1 - operand];
    sum->in[0] = term.product->in[0];
    sum->in[1] = term.product->in[1];
    sum->op = OP_FMA;
    sum->bits = (term.negated ? NEGATE_PRODUCT : 0) | (subtracts_other ? NEGATE_ADDEND : 0);
    pass->has_cancelled |= cancel_doubling(sum, MODE_NEAREST);
}

// How many uses the operand's product has, if all of them could absorb it.
static int fusible_uses(const Contraction *pass, const Node *sum, int operand) {
    const Node *product = node_term(sum, operand).product;
    if (!product)
        return UNFUSIBLE;
    // A change of sign that flushes counts as the one use, and carries the product across branches.
    if (product->uses == 1 && sum->in[operand]->in[0] == product &&
        sum->in[operand]->mode & MODE_FLUSH && node_behind_signs(sum->in[1 - operand]) != product)
        return 1;
    return pass->uses[product->id] == pass->sum_uses[product->id] ? pass->uses[product->id]
                                                                  : UNFUSIBLE;
}

static void fuse_products(Contraction *pass, int max_uses) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, pass->graph->blocks) {
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes) {
            if (!node_is_open_sum(node))
                continue;
            int left = fusible_uses(pass, node, 0);
            int right = fusible_uses(pass, node, 1);
            if (MIN(left, right) <= max_uses)
                fuse(pass, node, right < left);
        }
    }
}

// `a - b < 0` becomes `a < b`, so a product in that sum has a use that cannot absorb it.
static void compare_terms(Contraction *pass, const Node *test) {
    if ((test->op != OP_LESS && test->op != OP_LESS_GREATER) || test->type != TYPE_F32)
        return;
    for (int i = 0; i < 2; i++) {
        const Node *sum = node_behind_signs(test->in[i]);
        if (!node_is_zero(test->in[1 - i], TYPE_F32) || !node_is_open_sum(sum) ||
            sum->mode & MODE_FLUSH)
            continue;
        pass->uses[node_behind_signs(sum->in[0])->id]++;
        pass->uses[node_behind_signs(sum->in[1])->id]++;
    }
}

static bool is_scale(const Node *node, bool negated) {
    for (int exponent = -3; exponent <= 3; exponent++) {
        float scale = (float)power_of_two(exponent);
        if (exponent && node_is_constant(node, float_bits(negated ? -scale : scale)))
            return true;
    }
    return false;
}

// The multiplier can scale its product by 2, 4 or 8 either way, at no cost.
static void scale_product(Contraction *pass, Node *node) {
    if (node->op != OP_MUL || node->type != TYPE_F32)
        return;
    int scale = node->in[1]->op == OP_CONSTANT ? 1 : 0;
    Term term = node_term(node, 1 - scale);
    if (!term.product || !is_scale(node->in[scale], term.negated) ||
        pass->uses[term.product->id] != 1)
        return;
    node->op = OP_MUL_SCALED;
    node->in[2] =
        graph_constant(pass->graph, TYPE_F32, bits_magnitude(TYPE_F32, node->in[scale]->bits));
    node->in[0] = term.product->in[0];
    node->in[1] = term.product->in[1];
}

static bool is_unit(const Node *node, SfuOp sfu) {
    return node->op == OP_SFU && node->bits == sfu;
}

// 1 / (1 / x) becomes x, 1 / rsqrt(1 / x) becomes rsqrt(x), and 1 / 2^x becomes 2^-x if nothing
// else needs 2^x.
static void simplify_reciprocal(Node *node) {
    Node *inner = node_resolve(node->in[0]);
    if (is_unit(inner, SFU_RCP)) {
        node->replacement = node_resolve(inner->in[0]);
    } else if (is_unit(inner, SFU_RSQRT) && is_unit(node_resolve(inner->in[0]), SFU_RCP)) {
        node->in[0] = node_resolve(inner->in[0])->in[0];
        node->bits = SFU_RSQRT;
    } else if (is_unit(inner, SFU_EX2) && inner->uses == 1) {
        inner->op = OP_NEG;
        node->in[0] = inner;
        node->bits = SFU_EX2;
    }
}

// True if it has to start again.
static bool merge_products(Graph *graph) {
    graph_prune(graph);
    g_autofree int *uses = g_new0(int, graph->all_nodes->len);
    g_autofree int *sum_uses = g_new0(int, graph->all_nodes->len);
    Contraction pass = {graph, uses, sum_uses, false};
    count_uses(&pass);
    fuse_products(&pass, 1);
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            compare_terms(&pass, node);
    fuse_products(&pass, UNFUSIBLE - 1);
    if (pass.has_cancelled)
        return true;
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            scale_product(&pass, node);
    return false;
}

void graph_contract(Graph *graph) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            if (is_unit(node, SFU_RCP))
                simplify_reciprocal(node);
    while (merge_products(graph))
        continue;
    graph_prune(graph);
}
