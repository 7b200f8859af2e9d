// How ptxas merges a product into the instructions that use it. docs/emulator.md has the rules.
#include "emu/graph.h"

enum { MAX_FUSED_USES = 4 };

// A product as an operand, seen through changes of sign.
typedef struct {
    Node *product; // NULL if the operand is none that `user` could absorb
    bool negated;
} Term;

typedef struct {
    Graph *graph;
    int *uses;     // of each product, through changes of sign
    int *sum_uses; // those that are sums which could absorb it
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
                product->mode == user->mode && product->run == user->run;
    return fits ? term : (Term){0};
}

static void count_uses(Contraction *pass) {
    FOR_EACH (Block, block, pass->graph->blocks) {
        FOR_EACH (Node, node, block->nodes) {
            for (int i = 0; i < NODE_INPUTS && node->in[i] && !is_transparent(node); i++) {
                const Node *value = behind_signs(node->in[i]);
                pass->uses[value->id]++;
                if (is_sum(node) && term_of(node, i).product &&
                    behind_signs(node->in[1 - i]) != value)
                    pass->sum_uses[value->id]++;
            }
        }
    }
}

static void fuse(Contraction *pass, Node *sum, int operand) {
    Term term = term_of(sum, operand);
    if (term_of(sum, 1 - operand).product)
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

static bool is_scale(const Node *node) {
    for (int exponent = -3; exponent <= 3; exponent++)
        if (exponent && node_is_constant(node, float_bits((float)power_of_two(exponent))))
            return true;
    return false;
}

// The multiplier can scale its product by 2, 4 or 8 either way, at no cost.
static void scale_product(Node *node) {
    if (node->op != OP_MUL || node->type != TYPE_F32 || !node->contractible)
        return;
    int scale = is_scale(node->in[1]) ? 1 : 0;
    Node *product = node->in[1 - scale];
    if (!is_scale(node->in[scale]) || term_of(node, 1 - scale).product != product ||
        product->uses != 1)
        return;
    node->op = OP_MUL_SCALED;
    node->in[2] = node->in[scale];
    node->in[0] = product->in[0];
    node->in[1] = product->in[1];
}

void graph_contract(Graph *graph) {
    graph_prune(graph);
    g_autofree int *uses = g_new0(int, graph->all_nodes->len);
    g_autofree int *sum_uses = g_new0(int, graph->all_nodes->len);
    Contraction pass = {graph, uses, sum_uses};
    count_uses(&pass);
    fuse_products(&pass, 1);
    fuse_products(&pass, MAX_FUSED_USES);
    graph_prune(graph);
    FOR_EACH (Block, block, graph->blocks)
        FOR_EACH (Node, node, block->nodes)
            scale_product(node);
}
