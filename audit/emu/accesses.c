// Two passes over loads and stores: one finds the type of what is stored, and one the shape of an
// address.
#include "emu/graph.h"

static Stored kind_of_type(Type type) {
    return type_is_float(type) ? STORED_F16 + (Stored)(type - TYPE_F16) : STORED_INTEGER;
}

// Bit operations move halves about and change signs, but to shift a float makes it an integer.
static Stored kind_of_bits(const Node *node, Stored inherited) {
    const Node *b = node->in[1];
    bool is_half = inherited == STORED_F16 || inherited == STORED_BF16;
    bool shifts = node->op == OP_SHIFT_LEFT || node->op == OP_SHIFT_RIGHT;
    if (is_half || node->op == OP_PERMUTE || node_is_constant(b, shifts ? 16 : 0xffff))
        return inherited >= STORED_F32 ? STORED_BITS : inherited;
    bool keeps_little = node->op == OP_AND && b->op == OP_CONSTANT && b->bits < 1 << 24;
    return inherited >= STORED_F32 && !shifts && !keeps_little ? inherited : STORED_INTEGER;
}

// Of two kinds, the later in Stored says more.
static Stored kind_of_result(const Node *node, const uint8_t *kinds) {
    Stored a = node->in[0] ? kinds[node->in[0]->id] : STORED_BITS;
    Stored b = node->in[1] ? kinds[node->in[1]->id] : STORED_BITS;
    if (node->op <= OP_LAST_ARITHMETIC || node->op == OP_SATURATE)
        return kind_of_type(node->type);
    if (node->op >= OP_TO_F16 && node->op <= OP_TO_F64)
        return STORED_F16 + (Stored)(node->op - OP_TO_F16);
    if (node->op >= OP_AND && node->op <= OP_PERMUTE &&
        (node->op <= OP_SHIFT_RIGHT || node->op == OP_PERMUTE))
        return kind_of_bits(node, MAX(a, b));
    switch (node->op) {
    case OP_SFU:
        return node->bits <= SFU_TANH       ? STORED_F32
               : node->bits <= SFU_RSQRT64  ? STORED_F64
               : node->bits <= SFU_TANH_F16 ? STORED_F16
                                            : STORED_BF16;
    case OP_FROM_FP8:
        return STORED_F16;
    case OP_TO_U32:
    case OP_TO_U64:
        return type_is_float(node->type) ? STORED_INTEGER : a;
    case OP_COPY:
    case OP_SELECT:
    case OP_ASSIGN:
    case OP_HIGH_WORD:
    case OP_JOIN_WORDS:
    case OP_JOIN_HALVES:
        return MAX(a, b);
    case OP_SHUFFLE:
        return b;
    case OP_STORE:
    case OP_LOAD:
    case OP_ATOMIC:
    case OP_PHI:
    case OP_ARGUMENT:
    case OP_RESULT:
        return MAX(node->access.stored, STORED_BITS);
    default:
        return STORED_INTEGER;
    }
}

static bool raise_kind(uint8_t *kind, Stored to) {
    bool rises = to > *kind;
    *kind = (uint8_t)MAX(*kind, to);
    return rises;
}

static Stored kind_stored(const Node *access, const uint8_t *kinds) {
    Stored kind = kinds[access->in[access->op == OP_STORE ? 2 : 1]->id];
    if (access->access.stored > STORED_INTEGER)
        return access->access.stored;
    if (access->access.bytes == 1 ||
        (access->op == OP_ATOMIC && access->bits < ATOMIC_EXCH && kind < STORED_F16))
        return STORED_INTEGER;
    return kind >= STORED_F32 && access->access.bytes == 2 ? STORED_BITS : MAX(kind, STORED_BITS);
}

// `staged` has the kinds that went to shared memory, as bits, by width.
static bool spread_kinds(const Node *node, uint8_t *kinds, unsigned *staged) {
    bool changed =
        raise_kind(&kinds[(node->phi ? node->phi : node)->id], kind_of_result(node, kinds));
    // What is read without a type has the type that it is used as.
    for (int i = 0; i < NODE_INPUTS && node->in[i] && node->op < OP_COPY; i++)
        if (node->in[i]->op > OP_CONSTANT && (type_is_float(node->type) || node->op <= OP_MUL))
            changed |= raise_kind(&kinds[node->in[i]->id], kind_of_type(node->type));
    if ((node->op != OP_LOAD && node->op != OP_STORE) || !node->access.is_shared)
        return changed;
    unsigned *known = &staged[node->access.bytes];
    unsigned before = *known;
    if (node->op == OP_STORE && kind_stored(node, kinds) > STORED_BITS)
        *known |= 1U << kind_stored(node, kinds);
    return changed || *known != before;
}

static void spread_all(const Graph *graph, uint8_t *kinds, unsigned *staged) {
    for (bool changed = true; changed;) {
        changed = false;
        PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
            PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
                changed |= spread_kinds(node, kinds, staged);
    }
}

static Stored with_width(Stored kind, int bytes) {
    if (kind != STORED_INTEGER || bytes == 4)
        return kind;
    return bytes == 8 ? STORED_INT64 : bytes == 2 ? STORED_INT16 : STORED_INT8;
}

void graph_type_stores(Graph *graph) {
    g_autofree uint8_t *kinds = g_malloc0(graph->all_nodes->len);
    unsigned staged[sizeof(uint64_t) + 1] = {0};
    // As a float, a small number would be subnormal.
    PTR_ARRAY_FOR_EACH (Node, node, graph->all_nodes)
        if (node->op == OP_CONSTANT)
            kinds[node->id] = node->bits - 1 < 0xff ? STORED_INTEGER : STORED_BITS;
    spread_all(graph, kinds, staged);
    // If shared memory got only one kind of that width, that is what comes back from it. Vectors
    // read what was stored at other widths.
    unsigned of_any_width = staged[1] | staged[2] | staged[4] | staged[8];
    for (size_t bytes = 4; bytes < G_N_ELEMENTS(staged); bytes += 4)
        staged[bytes] = staged[bytes] ? staged[bytes]
                                      : of_any_width & (1U << STORED_F16 | 1U << STORED_BF16 |
                                                        1U << STORED_F32 | 1U << STORED_INTEGER);
    PTR_ARRAY_FOR_EACH (Node, node, graph->all_nodes)
        if (node->op == OP_LOAD && node->access.is_shared &&
            __builtin_popcount(staged[node->access.bytes]) == 1 && kinds[node->id] == STORED_BITS)
            kinds[node->id] = (uint8_t)__builtin_ctz(staged[node->access.bytes]);
    spread_all(graph, kinds, staged);
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            if (node->op == OP_STORE || node->op == OP_ATOMIC)
                node->access.stored =
                    (uint8_t)with_width(kind_stored(node, kinds), node->access.bytes);
}

// Takes `term` as the access's index, if it is a word times a constant.
static bool take_index(Node *access, const Node *term) {
    uint64_t scale = 1;
    if (term->op == OP_SHIFT_LEFT && term->in[1]->op == OP_CONSTANT && term->in[1]->bits < 30) {
        scale <<= term->in[1]->bits;
        term = term->in[0];
    }
    if (term->op == OP_MUL_WIDE && term->in[1]->op == OP_CONSTANT)
        scale *= term->in[1]->bits;
    else if (term->op != OP_TO_U64 || type_is_float(term->type))
        return false;
    if (!scale || scale > INT32_MAX)
        return false;
    access->in[1] = term->in[0];
    access->access.scale = (int32_t)scale;
    access->access.is_signed = type_is_signed_integer(term->type);
    return true;
}

static void split_address(Node *access) {
    while (access->in[0]->op == OP_ADD && access->in[0]->type != TYPE_F64) {
        Node *const *terms = access->in[0]->in;
        if (!access->access.scale && take_index(access, terms[0])) {
            access->in[0] = terms[1];
            continue;
        }
        if (terms[1]->op == OP_CONSTANT)
            access->bits += terms[1]->bits;
        else if (access->access.scale || !take_index(access, terms[1]))
            return;
        access->in[0] = terms[0];
    }
}

void graph_split_addresses(Graph *graph) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            if (node->op == OP_LOAD || node->op == OP_STORE)
                split_address(node);
    graph_prune(graph);
}
