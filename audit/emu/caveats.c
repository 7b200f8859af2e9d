// Finds code that ptxas may change by rules that we know of but cannot predict.
#include "emu/graph.h"

enum { NONE = -1 };

typedef struct {
    int last_use;    // the greatest depth at which the value is used
    int reach;       // and at which a sum of it is
    int other_uses;  // by anything but sums
    int first_apart; // 1 + the least depth of a use that could not absorb it, or 0
    uint64_t digest; // equal for values that are computed alike
} Facts;

static uint64_t digest_of(const Node *node, const Facts *facts) {
    if (node->op >= OP_PHI)
        return (uint64_t)node->id;
    uint64_t digest = node->bits * 131 + (uint64_t)node->op * TYPE_COUNT + node->type;
    for (int i = 0; i < NODE_INPUTS && node->in[i]; i++) {
        const Node *in = node->in[i];
        digest = (digest ^ digest >> 29) * 0x9e3779b97f4a7c15 +
                 (in->op == OP_CONSTANT ? (uint64_t)in->id : facts[in->id].digest);
    }
    return digest;
}

static void gather_facts(const Graph *graph, Facts *facts) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes) {
            facts[node->id].digest = digest_of(node, facts);
            for (int i = 0; i < NODE_INPUTS && node->in[i] && node_behind_signs(node) == node;
                 i++) {
                Facts *operand = &facts[node_behind_signs(node->in[i])->id];
                operand->last_use = MAX(operand->last_use, node->depth);
                operand->other_uses += !node_is_open_sum(node);
                bool is_carried = node->phi && node->phi->block->index <= block->index;
                int apart = 1 + (is_carried ? 0 : node->depth);
                if (!node_is_open_sum(node) || node->run != node_behind_signs(node->in[i])->run)
                    operand->first_apart =
                        operand->first_apart ? MIN(operand->first_apart, apart) : apart;
            }
        }
    }
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes) {
            bool is_cheap = node->op <= OP_FMA && type_is_float(node->type);
            for (int i = 0; i < NODE_INPUTS && node->in[i] && is_cheap; i++) {
                Facts *operand = &facts[node_behind_signs(node->in[i])->id];
                operand->reach = MAX(operand->reach, facts[node->id].last_use);
            }
        }
    }
}

// Whether ptxas could have the value at hand after `depth` without keeping it for the purpose.
static bool is_at_hand(const Facts *facts, Node *value, int depth, int steps) {
    value = node_behind_signs(value);
    if (value->op == OP_CONSTANT || value->op == OP_ARGUMENT || value->in_bank ||
        facts[value->id].last_use > depth)
        return true;
    bool is_cheap = value->op <= OP_MUL || value->op == OP_TO_BF16 || value->op == OP_TO_F16;
    return steps > 0 && is_cheap && is_at_hand(facts, value->in[0], depth, steps - 1) &&
           (!value->in[1] || is_at_hand(facts, value->in[1], depth, steps - 1));
}

// To save a register across several branches, ptxas may compute a product again further on.
static bool may_be_recomputed(const Facts *facts, const Node *product) {
    const Facts *own = &facts[product->id];
    return MAX(own->last_use, own->reach) >= product->depth + 2 &&
           is_at_hand(facts, product->in[0], product->depth, 1) &&
           is_at_hand(facts, product->in[1], product->depth, 1);
}

static bool is_infinite(const Node *node, Type type) {
    return node->op == OP_CONSTANT && bits_magnitude(type, node->bits) == type_infinity_bits(type);
}

// Unrolling a loop brings a product of one turn next to a sum of the following one.
static bool is_carried_product(Node *value) {
    const Node *phi = node_behind_signs(value);
    if (phi->op != OP_PHI)
        return false;
    for (const Node *assign = phi->next_assign; assign; assign = assign->next_assign) {
        const Node *carried = node_behind_signs(assign->in[0]);
        if (assign->block->index >= phi->block->index && carried->op == OP_MUL &&
            carried->contractible && carried->block->index >= phi->block->index)
            return true;
    }
    return false;
}

// The test that alone leads to the block, or NULL.
static Node *condition_before(const BasicBlock *block) {
    while (block->predecessors->len == 1) {
        const BasicBlock *before = block->predecessors->pdata[0];
        if (before->condition || before->index >= block->index)
            return before->condition;
        block = before;
    }
    return NULL;
}

// Whether the loop that this block closes counts between constants, in few enough turns for ptxas
// to unroll it wholly.
static bool has_few_turns(const BasicBlock *latch) {
    enum { FEW = 128 };
    const Node *test = condition_before(latch);
    if (!test || (test->op != OP_EQUAL && test->op != OP_LESS))
        return false;
    const Node *limit = test->in[test->in[1]->op == OP_CONSTANT];
    const Node *counter = test->in[test->in[1]->op != OP_CONSTANT];
    counter = counter->op == OP_ADD ? counter->in[0] : counter;
    double start = NAN;
    double step = 1;
    for (const Node *assign = counter->op == OP_PHI ? counter->next_assign : NULL; assign;
         assign = assign->next_assign) {
        const Node *value = assign->in[0];
        if (value->op == OP_CONSTANT)
            start = (int32_t)value->bits;
        else if (value->op == OP_ADD && value->in[1]->op == OP_CONSTANT)
            step = (int32_t)value->in[1]->bits;
        else
            step = INFINITY;
    }
    return limit->op == OP_CONSTANT && fabs((int32_t)limit->bits - start) <= FEW * fabs(step);
}

// Unrolled wholly, a loop no longer parts a product from a sum. Unrolled at all, it has turns whose
// products are not needed after it.
static bool may_meet_unrolled(const Graph *graph, const Facts *facts, const Node *product,
                              const Node *sum) {
    PTR_ARRAY_FOR_EACH (BasicBlock, latch, graph->blocks) {
        const BasicBlock *head = latch->successors[0];
        if (!head || head->index > latch->index || latch->index < product->block->index ||
            head->index > sum->block->index)
            continue;
        if (sum->depth <= product->depth + 1 && product->run != sum->run && has_few_turns(latch))
            return true;
        if (product->run == sum->run && head->index <= product->block->index &&
            facts[product->id].first_apart > latch->last_depth)
            return true;
    }
    return false;
}

// The product that an operand is on the first turn of a loop, or NULL.
static const Node *first_turns_product(Node *value) {
    const Node *phi = node_behind_signs(value);
    for (const Node *assign = phi->op == OP_PHI ? phi->next_assign : NULL; assign;
         assign = assign->next_assign) {
        const Node *first = node_behind_signs(assign->in[0]);
        if (first->op == OP_MUL && first->contractible && phi->depth == first->depth)
            return first;
    }
    return NULL;
}

// A product left unfused may be fused after all, once ptxas has moved it or merged equal sums.
// Gives that operand, or NONE.
static int may_fuse_later(const Graph *graph, const Facts *facts, const Node *node,
                          GHashTable *sums) {
    if (node->op == OP_FMA && node->contractible) {
        const Node *addend = node_term(node, 2).product;
        return addend && addend->run != node->run && may_be_recomputed(facts, addend) ? 2 : NONE;
    }
    if (!node_is_open_sum(node))
        return NONE;
    bool repeated = !g_hash_table_add(sums, (gpointer)&facts[node->id].digest);
    for (int i = 0; i < 2; i++) {
        if (is_carried_product(node->in[i]))
            return i;
        const Node *product = node_term(node, i).product;
        const Node *first = product ? product : first_turns_product(node->in[i]);
        if (first && may_meet_unrolled(graph, facts, first, node))
            return i;
        if (product && !is_infinite(node->in[1 - i], node->type) &&
            (may_be_recomputed(facts, product) || (repeated && !facts[product->id].other_uses)))
            return i;
    }
    return NONE;
}

// ptxas follows known bits through integer operations, and may learn the exponent that way.
static bool is_made_of_bits(const Node *node) {
    if (node->op == OP_JOIN_WORDS)
        return is_made_of_bits(node->in[1]);
    return (node->op >= OP_AND && node->op <= OP_PERMUTE) ||
           (node->op <= OP_LAST_ARITHMETIC && !type_is_float(node->type));
}

// Whether it is a root or a reciprocal that may need no branch for extreme values.
static bool may_lose_branch(const Node *node) {
    if (!type_is_float(node->type))
        return false;
    if (node->op == OP_DIV)
        return node_is_constant(node->in[0], bits_of(node->type, 1)) &&
               is_made_of_bits(node->in[1]);
    return node->op == OP_SQRT && is_made_of_bits(node->in[0]);
}

// The operand of a sum, fused or not, that is a product from the given run or an earlier one.
static int adds_product_from(const Facts *facts, const Node *node, int run) {
    bool was_fused = node->op == OP_FMA && node->contractible;
    if (node->run <= run || !(was_fused || node_is_open_sum(node)))
        return NONE;
    for (int i = was_fused ? 2 : 0; i < NODE_INPUTS && node->in[i]; i++) {
        const Node *product = node_term(node, i).product;
        if (product && product->run <= run && !facts[product->id].other_uses)
            return i;
    }
    return NONE;
}

typedef struct {
    double low;
    double high;
} Bounds;

static Bounds hull(Bounds a, Bounds b) {
    return (Bounds){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static Bounds scaled(Bounds a, double factor) {
    return (Bounds){fmin(a.low * factor, a.high * factor), fmax(a.low * factor, a.high * factor)};
}

// Of a float that is not NaN. They are at least as tight as those that ptxas works out.
static Bounds bounds_of(const Node *node, int steps) {
    const Bounds any = {-INFINITY, INFINITY};
    if (node->op == OP_CONSTANT)
        return (Bounds){value_of(TYPE_F32, node->bits), value_of(TYPE_F32, node->bits)};
    if (steps == 0 || node->op > OP_SELECT || (node->type != TYPE_F32 && node->op != OP_SELECT))
        return any;
    Bounds a = bounds_of(node->in[0], steps - 1);
    Bounds b = node->in[1] ? bounds_of(node->in[1], steps - 1) : any;
    switch (node->op) {
    case OP_PASS:
        return a;
    case OP_NEG:
        return scaled(a, -1);
    case OP_ABS:
        return (Bounds){0, fmax(-a.low, a.high)};
    case OP_SATURATE:
        return (Bounds){0, 1};
    case OP_ADD:
        return (Bounds){a.low + b.low, a.high + b.high};
    case OP_SUB:
        return (Bounds){a.low - b.high, a.high - b.low};
    case OP_MUL:
        return node->in[0] == node->in[1] ? (Bounds){0, INFINITY}
                                          : hull(scaled(a, b.low), scaled(a, b.high));
    case OP_MIN:
    case OP_MAX:
    case OP_SELECT:
        return hull(a, b);
    case OP_SFU:
        return node->bits == SFU_EX2   ? (Bounds){0, INFINITY}
               : node->bits >= SFU_SIN ? (Bounds){-1, 1}
                                       : any;
    default:
        return any;
    }
}

// ptxas takes `x * x >= 0` and its like to be true, forgetting NaN.
static bool may_ignore_nan(const Node *node) {
    if ((node->op != OP_LESS && node->op != OP_LESS_EQUAL) || node->type != TYPE_F32 ||
        node->in[0]->op != OP_CONSTANT)
        return false;
    double limit = value_of(TYPE_F32, node->in[0]->bits);
    double low = bounds_of(node->in[1], 6).low;
    return low > limit || (low == limit && node->op == OP_LESS_EQUAL && isfinite(low));
}

typedef struct {
    Node *value; // NULL if the node is no such thing
    double limit;
} Clamp;

// A minimum or maximum with a constant, or a choice that amounts to one.
static Clamp clamp_of(const Node *node) {
    const Node *test = node->op == OP_SELECT ? node->in[2] : node;
    bool is_choice = node->op == OP_SELECT && (test->op == OP_LESS || test->op == OP_LESS_EQUAL) &&
                     node->in[1]->op == OP_CONSTANT &&
                     (test->in[0] == node->in[0] || test->in[1] == node->in[0]) &&
                     (test->in[0] == node->in[1] || test->in[1] == node->in[1]);
    if ((!is_choice && node->op != OP_MIN && node->op != OP_MAX) ||
        (test->type != TYPE_F32 && test->type != TYPE_F16))
        return (Clamp){0};
    for (int i = 0; i < 2; i++)
        if (node->in[i]->op == OP_CONSTANT)
            return (Clamp){node->in[1 - i], value_of(test->type, node->in[i]->bits)};
    return (Clamp){0};
}

// The plain forms of a clamp to [0, 1] are saturations by now. ptxas finds some of the others too.
// Gives the innermost step of the clamp, or NULL.
static Node *may_saturate(Node *node) {
    bool at_zero = false;
    bool at_one = false;
    for (int steps = 0; steps < 4; steps++) {
        Clamp clamp = clamp_of(node);
        if (!clamp.value)
            break;
        at_zero |= clamp.limit == 0;
        at_one |= clamp.limit == 1;
        if (at_zero && at_one)
            return node;
        node = clamp.value->op == OP_PASS ? clamp.value->in[0] : clamp.value;
    }
    return NULL;
}

static bool may_be_subnormal(const Node *node, int steps) {
    if (node->op == OP_CONSTANT)
        return bits_are_subnormal(TYPE_F32, node->bits);
    if (node->op == OP_SELECT && steps > 0)
        return may_be_subnormal(node->in[0], steps - 1) || may_be_subnormal(node->in[1], steps - 1);
    // Where comparisons flush, so does all arithmetic outside the math library's own code.
    if (node->op != OP_PHI)
        return node->op > OP_SFU ? !(node->mode & MODE_FLUSH) : node->type != TYPE_F32;
    for (const Node *assign = node->next_assign; assign && steps > 0; assign = assign->next_assign)
        if (may_be_subnormal(assign->in[0], steps - 1))
            return true;
    return false;
}

static bool may_be_tiny(const Node *node) {
    return node->op != OP_CONSTANT || bits_magnitude(TYPE_F32, node->bits) < 0x800000;
}

static bool is_unsure_of_subnormals(const Node *test) {
    while (test && test->op == OP_NOT)
        test = test->in[0];
    return test && test->op >= OP_EQUAL && test->op <= OP_LESS_GREATER && test->type == TYPE_F32 &&
           test->mode & MODE_FLUSH &&
           ((may_be_subnormal(test->in[0], 4) && may_be_tiny(test->in[1])) ||
            (may_be_subnormal(test->in[1], 4) && may_be_tiny(test->in[0])));
}

// When ptxas turns a branch into predicates, a choice inside it gets a second copy of its
// comparison, and that copy does not flush.
static bool may_forget_flush(const Node *node) {
    const Node *test = node->in[2];
    if (node->op != OP_SELECT || test->block != node->block)
        return false;
    bool computes_here = false;
    for (int i = 0; i < 2; i++)
        computes_here |= node->in[i]->block == node->block && node->in[i]->uses == 1 &&
                         node->in[i]->op <= OP_FMA && node->in[i]->type == TYPE_F32 &&
                         node->in[1 - i]->op != OP_CONSTANT;
    return computes_here && is_unsure_of_subnormals(test);
}

// A branch that only picks 0 or 1 becomes a mask too.
static bool may_become_mask(const Node *node) {
    if (node_is_lossy_mask(node))
        return is_unsure_of_subnormals(node->in[2]) ||
               node_is_constant(node->in[0], float_bits(-0.0F)) ||
               node_is_constant(node->in[1], float_bits(-0.0F));
    if (node->op != OP_ASSIGN)
        return false;
    for (const Node *assign = node->phi->next_assign; assign; assign = assign->next_assign)
        if (!node_is_constant(assign->in[0], 0) && !node_is_constant(assign->in[0], float_bits(1)))
            return false;
    return is_unsure_of_subnormals(condition_before(node->block));
}

// What a walk through the graph has met so far.
typedef struct {
    const Graph *graph;
    const Facts *facts;
    GHashTable *sums;
    int unsure_run; // the last whose end ptxas may not see as one
    bool is_conditional;
} Walk;

static Caveat caveat_at(const Walk *walk, Node *node) {
    int operand = may_fuse_later(walk->graph, walk->facts, node, walk->sums);
    if (operand != NONE)
        return (Caveat){node, fuse_after_all, operand,
                        "ptxas may fuse a product with this sum after moving it, which can change "
                        "the last bits"};
    operand = adds_product_from(walk->facts, node, walk->unsure_run);
    if (operand != NONE)
        return (Caveat){node, fuse_after_all, operand,
                        "ptxas may fuse a product with this sum across a root or a reciprocal, "
                        "which can change the last bits"};
    if (may_ignore_nan(node))
        return (Caveat){node, make_true, 0,
                        "ptxas may take this comparison to be true even of a NaN"};
    Node *clamp = may_saturate(node);
    if (clamp)
        return (Caveat){clamp, saturate_input, clamp->in[0]->op == OP_CONSTANT,
                        "ptxas may make this clamp a saturation, which turns NaN to 0"};
    if (walk->is_conditional && may_forget_flush(node))
        return (Caveat){node, forget_flush, 2, "ptxas may compare a subnormal without flushing it"};
    if (may_become_mask(node))
        return (Caveat){node->phi ? condition_before(node->block) : node,
                        node->phi ? branch_without_flush : make_mask, 2,
                        "ptxas may make this choice a mask, which neither flushes a subnormal nor "
                        "keeps the sign of a zero"};
    if (node_may_cancel(node))
        return (Caveat){node, cancel_after_all, 0,
                        "ptxas may take 2x - x to be x, even for an infinity"};
    return (Caveat){0};
}

GArray *graph_find_caveats(const Graph *graph) {
    g_autofree Facts *facts = g_new0(Facts, graph->all_nodes->len);
    gather_facts(graph, facts);
    g_autoptr(GHashTable) sums = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    GArray *caveats = g_array_new(FALSE, FALSE, sizeof(Caveat));
    Walk walk = {graph, facts, sums, -1, false};
    int furthest_jump = 0;
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        walk.is_conditional = furthest_jump > block->index && !block->condition;
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes) {
            Caveat caveat = caveat_at(&walk, node);
            if (caveat.node && g_hash_table_add(listed, caveat.node))
                g_array_append_val(caveats, caveat);
            if (may_lose_branch(node))
                walk.unsure_run = node->run;
        }
        for (int s = 0; s < 2 && block->successors[s]; s++)
            furthest_jump = MAX(furthest_jump, block->successors[s]->index);
    }
    return caveats;
}
