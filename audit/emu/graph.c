// Builds the IR: adds nodes, folds constants as ptxas does, and prunes what has no effect.
#include "emu/graph.h"

static void free_block(gpointer data) {
    BasicBlock *block = data;
    g_ptr_array_unref(block->nodes);
    g_ptr_array_unref(block->predecessors);
    g_hash_table_unref(block->variables);
    g_free(block);
}

Graph *graph_new(void) {
    Graph *graph = g_new0(Graph, 1);
    graph->blocks = g_ptr_array_new();
    graph->all_blocks = g_ptr_array_new_with_free_func(free_block);
    graph->all_nodes = g_ptr_array_new_with_free_func(g_free);
    for (int wide = 0; wide < 2; wide++)
        graph->constants[wide] = g_hash_table_new(g_int64_hash, g_int64_equal);
    return graph;
}

void graph_free(Graph *graph) {
    g_ptr_array_unref(graph->blocks);
    g_ptr_array_unref(graph->all_blocks);
    g_ptr_array_unref(graph->all_nodes);
    for (int wide = 0; wide < 2; wide++)
        g_hash_table_unref(graph->constants[wide]);
    g_free(graph);
}

BasicBlock *graph_new_block(Graph *graph) {
    BasicBlock *block = g_new(BasicBlock, 1);
    *block = (BasicBlock){.index = -1,
                          .nodes = g_ptr_array_new(),
                          .predecessors = g_ptr_array_new(),
                          .table_entry = TEST_GUARD,
                          .variables = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(graph->all_blocks, block);
    return block;
}

static Node *new_node(Graph *graph, Node node) {
    node.id = (int)graph->all_nodes->len;
    Node *stored = g_memdup2(&node, sizeof node);
    g_ptr_array_add(graph->all_nodes, stored);
    return stored;
}

Node *graph_constant(Graph *graph, Type type, uint64_t bits) {
    bool wide = type_bits(type) == 64;
    bits = wide ? bits : (uint32_t)bits;
    Node *node = g_hash_table_lookup(graph->constants[wide], &bits);
    if (!node) {
        node = new_node(graph, (Node){.op = OP_CONSTANT, .wide = wide, .bits = bits});
        g_hash_table_insert(graph->constants[wide], &node->bits, node);
    }
    return node;
}

Node *graph_float(Graph *graph, float value) {
    return graph_constant(graph, TYPE_F32, float_bits(value));
}

bool node_is_constant(const Node *node, uint64_t bits) {
    return node && node->op == OP_CONSTANT && node->bits == bits;
}

bool node_is_zero(const Node *node, Type type) {
    return node->op == OP_CONSTANT && !bits_magnitude(type, node->bits);
}

bool node_is_within(const Node *node, uint32_t mask, uint32_t first, uint32_t end) {
    uint32_t top = (uint32_t)(node->wide ? node->bits >> 32 : node->bits) & mask;
    return node->op == OP_CONSTANT && top >= first && top < end;
}

Type node_word(const Node *node) {
    return node->wide ? TYPE_U64 : TYPE_U32;
}

bool node_has_value(const Node *node) {
    return node->op < OP_ASSIGN || node->op >= OP_FIRST_OF_THREADS;
}

Mode node_mode(const Node *node) {
    bool converts = node->op == OP_TO_F32 || node->op == OP_TO_F64;
    bool moves_sign = node->op == OP_NEG || node->op == OP_ABS;
    bool computes = node->op < OP_COPY && (type_is_float(node->type) || converts) && !moves_sign;
    return computes ? node->mode : MODE_ANY;
}

Node *node_resolve(Node *node) {
    while (node && node->replacement)
        node = node->replacement;
    return node;
}

Node *graph_append(Graph *graph, Node node) {
    node.wide |= op_find(node.op, node.type, (SfuOp)node.bits).wide;
    node.block = graph->block;
    node.source = graph->source;
    node.run = graph->run;
    node.depth = graph->depth;
    Node *stored = new_node(graph, node);
    g_ptr_array_add(graph->block->nodes, stored);
    return stored;
}

// Runs the loop itself, so that folding cannot disagree with execution.
static Node *fold(Graph *graph, const Node *node) {
    if (node->op == OP_NEG && type_bits(node->type) == 16 && node->in[0]->op == OP_CONSTANT &&
        !node->mode && !bits_are_nan(node->type, node->in[0]->bits))
        return graph_constant(graph, node->type, node->in[0]->bits ^ type_sign_bit(node->type));
    OpEntry loop = node->op == OP_PASS && node->type == TYPE_F32
                       ? op_find(OP_COPY, TYPE_U32, 0)
                       : op_find(node->op, node->type, (SfuOp)node->bits);
    if (!loop.run)
        return NULL;
    uint64_t chunks[NODE_INPUTS + 1][CHUNK_LANES] = {{0}};
    Row rows[NODE_INPUTS];
    for (int i = 0; i < NODE_INPUTS; i++) {
        if (node->in[i] && node->in[i]->op != OP_CONSTANT)
            return NULL;
        chunks[i][0] = node->in[i] ? node->in[i]->bits : 0;
        rows[i] = (Row){(const char *)chunks[i], 0};
    }
    mode_set(node->mode);
    loop.run(chunks[NODE_INPUTS], &rows[0], &rows[1], &rows[2], 0, 1);
    mode_set(MODE_NEAREST);
    uint64_t bits = chunks[NODE_INPUTS][0];
    if (node->type == TYPE_F32 && node->op <= OP_LAST_ARITHMETIC) {
        if (bits_are_nan(TYPE_F32, bits))
            bits = type_nan_bits(TYPE_F32);
        if (node->mode & MODE_FLUSH && bits_are_subnormal(TYPE_F32, bits))
            bits &= type_sign_bit(TYPE_F32);
    }
    return graph_constant(graph, loop.wide ? TYPE_U64 : TYPE_U32, bits);
}

static Node *integer_identity(const Node *node) {
    Node *a = node->in[0];
    Node *b = node->in[1];
    switch (node->op) {
    case OP_ADD:
    case OP_OR:
    case OP_XOR:
        return node_is_constant(b, 0) ? a : node_is_constant(a, 0) ? b : NULL;
    case OP_SUB:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return node_is_constant(b, 0) ? a : NULL;
    case OP_AND:
        return node_is_constant(b, type_mask(node->type)) ? a : node_is_constant(b, 0) ? b : NULL;
    case OP_NOT:
        return a->op == OP_NOT ? a->in[0] : NULL;
    case OP_TO_U32:
        return a->op == OP_JOIN_WORDS || (a->op == OP_TO_U64 && !type_is_float(a->type)) ? a->in[0]
                                                                                         : NULL;
    case OP_HIGH_WORD:
        return a->op == OP_JOIN_WORDS ? a->in[1] : NULL;
    case OP_JOIN_WORDS:
        return a->op == OP_TO_U32 && !type_is_float(a->type) && b->op == OP_HIGH_WORD &&
                       a->in[0] == b->in[0]
                   ? a->in[0]
                   : NULL;
    default:
        return NULL;
    }
}

// What ptxas leaves for the GPU stays unknown to us too, since that changes what follows: an
// approximate instruction is exact on a known constant, and a product by one is fused further off.
static bool ptxas_folds(const Node *node) {
    bool is_float = type_is_float(node->type);
    bool directed = node->mode & MODE_ROUNDING && node->op != OP_ROUND;
    return !directed && node->op != OP_SFU &&
           !(is_float && (node->op == OP_FMA || node->op == OP_DIV || node->op == OP_SQRT));
}

Node *graph_add(Graph *graph, Node node) {
    Node *known = ptxas_folds(&node) ? fold(graph, &node) : NULL;
    if (!known && !type_is_float(node.type))
        known = integer_identity(&node);
    node.wide |= node.op == OP_PASS && node.type == TYPE_F64;
    return known ? known : graph_append(graph, node);
}

Node *graph_select(Graph *graph, Node *condition, Node *if_true, Node *if_false) {
    if (condition->op == OP_NOT)
        return graph_select(graph, condition->in[0], if_false, if_true);
    if (condition->op == OP_CONSTANT || if_true == if_false)
        return condition->bits ? if_true : if_false;
    return OPERATION(graph, OP_SELECT, node_word(if_true), if_true, if_false, condition);
}

// The one value, itself aside, that a phi is ever given, or NULL.
static Node *only_value(const Node *phi) {
    Node *only = NULL;
    for (const Node *assign = phi->next_assign; assign; assign = assign->next_assign) {
        Node *value = node_resolve(assign->in[0]);
        if (value == phi)
            continue;
        if (only && value != only)
            return NULL;
        only = value;
    }
    return only;
}

static void replace_needless_phis(Graph *graph) {
    for (bool changed = true; changed;) {
        changed = false;
        PTR_ARRAY_FOR_EACH (Node, node, graph->all_nodes)
            if (node->op == OP_PHI && !node->replacement && (node->replacement = only_value(node)))
                changed = true;
    }
}

static void use(Node **reference, GPtrArray *pending) {
    *reference = node_resolve(*reference);
    if (*reference && (*reference)->uses++ == 0)
        g_ptr_array_add(pending, *reference);
}

static void count_uses(Graph *graph) {
    PTR_ARRAY_FOR_EACH (Node, node, graph->all_nodes)
        node->uses = 0;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        use(&block->condition, pending);
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            if (node->op >= OP_SEND)
                use(&node, pending);
    }
    while (pending->len) {
        Node *node = g_ptr_array_steal_index(pending, pending->len - 1);
        for (int i = 0; i < NODE_INPUTS; i++)
            use(&node->in[i], pending);
        use(&node->next_assign, pending);
    }
}

static void mark_reachable(const BasicBlock *block, bool *reached) {
    for (; block && !reached[block->index]; block = block->successors[0]) {
        reached[block->index] = true;
        mark_reachable(block->successors[1], reached);
    }
}

void graph_drop_unreachable(Graph *graph) {
    g_autofree bool *reached = g_new0(bool, graph->blocks->len);
    mark_reachable(graph->blocks->pdata[0], reached);
    reached[graph->blocks->len - 1] = true;
    PTR_ARRAY_FOR_EACH (Node, node, graph->all_nodes)
        while (node->next_assign && !reached[node->next_assign->block->index])
            node->next_assign = node->next_assign->next_assign;
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        if (reached[block->index])
            continue;
        for (int s = 0; s < 2 && block->successors[s]; s++)
            g_ptr_array_remove(block->successors[s]->predecessors, block);
        block->successors[0] = block->successors[1] = NULL;
        block->condition = NULL;
        g_ptr_array_set_size(block->nodes, 0);
    }
    graph_prune(graph);
}

void graph_prune(Graph *graph) {
    replace_needless_phis(graph);
    count_uses(graph);
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        guint kept = 0;
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            if (node->uses)
                block->nodes->pdata[kept++] = node;
        g_ptr_array_set_size(block->nodes, (gint)kept);
    }
}
