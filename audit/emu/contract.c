// How ptxas merges a product into the instructions that use it. docs/emulator.md has the rules.
#include "emu/graph.h"

// A product as an operand, seen through changes of sign.
typedef struct {
    Node *product; // NULL if the operand is none that `user` could absorb
    bool negated;
} Term;

typedef struct {
    Graph *graph;
    int *uses;     // of each product, through changes of sign
    int *sum_uses; // those that are sums which could absorb it
    int *last_use; // the greatest depth at which each value is used
    int *reach;    // and at which it or a value computed from it is
} Contraction;

static bool is_transparent(const Node *node) {
    return (node->op == OP_NEG || node->op == OP_PASS) && type_is_float(node->type);
}

static bool is_sum(const Node *node) {
    return (node->op == OP_ADD || node->op == OP_SUB) && node->contractible;
}

static Node *behind_signs(Node *node) {
    while (is_transparent(node))
        node = node->in[0];
    return node;
}

static Term term_of(const Node *user, int operand) {
    Term term = {user->in[operand], operand == 1 && user->op == OP_SUB};
    for (; is_transparent(term.product); term.product = term.product->in[0]) {
        if (term.product->type != user->type || term.product->mode & ~user->mode & MODE_FLUSH)
            return (Term){0};
        term.negated ^= term.product->op == OP_NEG;
    }
    const Node *product = term.product;
    bool fits = product->op == OP_MUL && product->contractible && product->type == user->type &&
                product->mode == user->mode;
    return fits ? term : (Term){0};
}

// Only a product by a constant is carried across a branch into a sum.
static bool can_absorb(const Node *sum, int operand) {
    const Node *product = term_of(sum, operand).product;
    return product && (product->run == sum->run || product->in[0]->op == OP_CONSTANT ||
                       product->in[1]->op == OP_CONSTANT);
}

static void count_uses(Contraction *pass) {
    FOR_EACH (Block, block, pass->graph->blocks) {
        FOR_EACH (Node, node, block->nodes) {
            for (int i = 0; i < NODE_INPUTS && node->in[i] && !is_transparent(node); i++) {
                const Node *value = behind_signs(node->in[i]);
                pass->uses[value->id]++;
                pass->last_use[value->id] = MAX(pass->last_use[value->id], node->depth);
                if (is_sum(node) && can_absorb(node, i) && behind_signs(node->in[1 - i]) != value)
                    pass->sum_uses[value->id]++;
            }
        }
    }
}

static void fuse(Contraction *pass, Node *sum, int operand) {
    Term term = term_of(sum, operand);
    if (can_absorb(sum, 1 - operand))
        pass->sum_uses[behind_signs(sum->in[1 - operand])->id]--;
    bool subtracts_other = sum->op == OP_SUB && operand == 0;
    sum->in[2] = sum->in[1 - operand];
    sum->in[0] = term.product->in[0];
    sum->in[1] = term.product->in[1];
    sum->op = OP_FMA;
    sum->bits = (term.negated ? NEGATE_PRODUCT : 0) | (subtracts_other ? NEGATE_ADDEND : 0);
}

// How many uses the operand's product has, if all of them could absorb it.
static int fusible_uses(const Contraction *pass, const Node *sum, int operand) {
    const Node *product = term_of(sum, operand).product;
    bool fusible = product && pass->uses[product->id] == pass->sum_uses[product->id];
    return fusible ? pass->uses[product->id] : G_MAXINT;
}

static void fuse_products(Contraction *pass, int max_uses) {
    FOR_EACH (Block, block, pass->graph->blocks) {
        FOR_EACH (Node, node, block->nodes) {
            if (!is_sum(node))
                continue;
            int left = fusible_uses(pass, node, 0);
            int right = fusible_uses(pass, node, 1);
            if (MIN(left, right) <= max_uses)
                fuse(pass, node, right < left);
        }
    }
}

static void find_reaches(Contraction *pass) {
    FOR_EACH (Block, block, pass->graph->blocks) {
        FOR_EACH (Node, node, block->nodes) {
            for (int i = 0; i < NODE_INPUTS && node->in[i] && !is_transparent(node); i++) {
                int *reach = &pass->reach[behind_signs(node->in[i])->id];
                bool is_cheap =
                    node->op <= OP_LAST_COMPARISON && node->op != OP_DIV && node->op != OP_SQRT;
                *reach = MAX(*reach, MAX(node->depth, is_cheap ? pass->last_use[node->id] : 0));
            }
        }
    }
}

static bool outlives(const Contraction *pass, Node *value, int depth) {
    return value->op == OP_CONSTANT || pass->last_use[behind_signs(value)->id] > depth;
}

// To save a register across several branches, ptxas may compute a product again further on, from
// factors that are kept anyway. That frees it to be fused, by a rule that we do not know.
static void doubt_recomputed(Contraction *pass, const Node *sum) {
    for (int i = 0; i < 2; i++) {
        const Node *product = term_of(sum, i).product;
        if (product && pass->reach[product->id] >= product->depth + 2 &&
            outlives(pass, product->in[0], product->depth) &&
            outlives(pass, product->in[1], product->depth))
            graph_doubt(pass->graph, sum,
                        "ptxas may fuse this sum with a product that it computes "
                        "twice, which can change the last bits");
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
    Term term = term_of(node, 1 - scale);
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

// 1 / (1 / x) becomes x, and 1 / 2^x becomes 2^-x if nothing else needs 2^x.
static void simplify_reciprocal(Node *node) {
    Node *inner = node_resolve(node->in[0]);
    if (is_unit(inner, SFU_RCP)) {
        node->replacement = node_resolve(inner->in[0]);
    } else if (is_unit(inner, SFU_EX2) && inner->uses == 1) {
        inner->op = OP_NEG;
        node->in[0] = inner;
        node->bits = SFU_EX2;
    }
}

void graph_contract(Graph *graph) {
    graph_prune(graph);
    FOR_EACH (Block, block, graph->blocks)
        FOR_EACH (Node, node, block->nodes)
            if (is_unit(node, SFU_RCP))
                simplify_reciprocal(node);
    graph_prune(graph);
    g_autofree int *uses = g_new0(int, graph->all_nodes->len);
    g_autofree int *sum_uses = g_new0(int, graph->all_nodes->len);
    g_autofree int *last_use = g_new0(int, graph->all_nodes->len);
    g_autofree int *reach = g_new0(int, graph->all_nodes->len);
    Contraction pass = {graph, uses, sum_uses, last_use, reach};
    count_uses(&pass);
    find_reaches(&pass);
    fuse_products(&pass, 1);
    fuse_products(&pass, G_MAXINT - 1);
    FOR_EACH (Block, block, graph->blocks)
        FOR_EACH (Node, node, block->nodes)
            if (is_sum(node))
                doubt_recomputed(&pass, node);
            else
                scale_product(&pass, node);
}
