// Does to the code behind a caveat what ptxas may do, so that a gate can be tried both ways.
#include "emu/graph.h"

static Node *insert_before(Graph *graph, Node *place, Node node) {
    graph->block = place->block;
    graph->source = place->source;
    graph_append(graph, node);
    GPtrArray *nodes = place->block->nodes;
    Node *added = g_ptr_array_steal_index(nodes, nodes->len - 1);
    guint index = 0;
    g_ptr_array_find(nodes, place, &index);
    g_ptr_array_insert(nodes, (gint)index, added);
    return added;
}

// Two values whose exact product is a third one before it was rounded.
typedef struct {
    Node *left;
    Node *right;
} Factors;

static bool is_negated(const Node *value, const Node *behind) {
    bool negated = false;
    for (; value != behind; value = value->in[0])
        negated ^= value->op == OP_NEG;
    return negated;
}

static Node *negated_before(Graph *graph, Node *place, Type type, Node *value) {
    return insert_before(graph, place, (Node){.op = OP_NEG, .type = type, .in = {value}});
}

static Factors factors_of(Graph *graph, Node *place, Type type, Node *value) {
    const Node *product = node_behind_signs(value);
    if (product->op != OP_MUL || !product->contractible || product->type != type)
        return (Factors){value, graph_constant(graph, type, bits_of(type, 1))};
    return (Factors){is_negated(value, product) ? negated_before(graph, place, type, product->in[0])
                                                : product->in[0],
                     product->in[1]};
}

static void assign_beside(Graph *graph, Node *assign, Node *phi, Node *value) {
    phi->next_assign = insert_before(graph, assign,
                                     (Node){.op = OP_ASSIGN,
                                            .type = phi->type,
                                            .in = {value},
                                            .phi = phi,
                                            .next_assign = phi->next_assign});
}

// The loop then carries both factors in place of their product.
static Factors carried_factors(Graph *graph, Node *sum, Node *value) {
    Node *phi = node_behind_signs(value);
    Node blank = {.op = OP_PHI, .type = phi->type, .wide = phi->wide};
    Factors carried = {insert_before(graph, phi, blank), insert_before(graph, phi, blank)};
    for (Node *assign = phi->next_assign; assign; assign = assign->next_assign) {
        Factors factors = factors_of(graph, assign, sum->type, assign->in[0]);
        assign_beside(graph, assign, carried.left, factors.left);
        assign_beside(graph, assign, carried.right, factors.right);
    }
    if (is_negated(value, phi))
        carried.left = negated_before(graph, sum, sum->type, carried.left);
    return carried;
}

// A sum that is fused already trades that product for its other one.
static void unfuse(Graph *graph, Node *sum) {
    Node *product = insert_before(
        graph, sum,
        (Node){.op = OP_MUL, .type = sum->type, .mode = sum->mode, .in = {sum->in[0], sum->in[1]}});
    sum->op = sum->bits & NEGATE_ADDEND ? OP_SUB : OP_ADD;
    sum->in[0] =
        sum->bits & NEGATE_PRODUCT ? negated_before(graph, sum, sum->type, product) : product;
    sum->in[1] = sum->in[2];
}

void fuse_after_all(Graph *graph, Node *sum, int operand) {
    if (sum->op == OP_FMA) {
        unfuse(graph, sum);
        operand = 1;
    }
    Node *value = sum->in[operand];
    Factors factors = node_behind_signs(value)->op == OP_PHI
                          ? carried_factors(graph, sum, value)
                          : factors_of(graph, sum, sum->type, value);
    sum->bits = sum->op != OP_SUB ? 0 : operand ? NEGATE_PRODUCT : NEGATE_ADDEND;
    sum->op = OP_FMA;
    sum->in[2] = sum->in[1 - operand];
    sum->in[0] = factors.left;
    sum->in[1] = factors.right;
}

void make_true(Graph *graph G_GNUC_UNUSED, Node *test, int constant) {
    test->op = OP_EQUAL;
    test->in[1 - constant] = test->in[constant];
}

// A saturation takes NaN, -0 and whatever it flushes for +0.
void saturate_input(Graph *graph, Node *clamp, int operand) {
    Node *test = clamp->op == OP_SELECT ? clamp->in[2] : clamp;
    Node *value = clamp->in[operand];
    Node *zero = graph_constant(graph, test->type, 0);
    Node *is_number = insert_before(
        graph, test,
        (Node){.op = OP_LESS_GREATER, .type = test->type, .mode = test->mode, .in = {value, zero}});
    Node *cleaned = insert_before(
        graph, test, (Node){.op = OP_SELECT, .type = TYPE_U32, .in = {value, zero, is_number}});
    clamp->in[operand] = cleaned;
    for (int i = 0; i < 2; i++)
        test->in[i] = test->in[i] == value ? cleaned : test->in[i];
}

// A copy, as the comparison's other uses still flush.
static Node *unflushed(Graph *graph, Node *test) {
    Node copy = *test;
    copy.mode &= ~(Mode)MODE_FLUSH;
    if (test->op == OP_NOT)
        copy.in[0] = unflushed(graph, test->in[0]);
    return insert_before(graph, test, copy);
}

void forget_flush(Graph *graph, Node *choice, int condition) {
    choice->in[condition] = unflushed(graph, choice->in[condition]);
}

void make_mask(Graph *graph, Node *choice, int condition) {
    forget_flush(graph, choice, condition);
    for (int i = 0; i < 2; i++)
        if (node_is_zero(choice->in[i], TYPE_F32))
            choice->in[i] = graph_float(graph, 0);
}

void branch_without_flush(Graph *graph, Node *test, int operand G_GNUC_UNUSED) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        if (block->condition == test)
            block->condition = unflushed(graph, test);
}
