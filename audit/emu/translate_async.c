// Asynchronous copies, which are made at once, and the barriers in shared memory that wait for
// them.
#include "emu/translate.h"

#define WORD(op, ...) OPERATION(t->graph, op, TYPE_U32, __VA_ARGS__)
#define WIDE(op, ...) OPERATION(t->graph, op, TYPE_U64, __VA_ARGS__)

// Bytes past the source's size are zero, and must not be read.
static Node *copy_to_shared(Translator *t, Op op G_GNUC_UNUSED) {
    Graph *g = t->graph;
    uint64_t size = t->operands[2].bits;
    const PtxOperand *limit = &t->operands[t->instruction->count - 1];
    if (t->operands[2].kind != PTX_INTEGER || (size != 4 && size != 8 && size != 16))
        return refuse(t, "it copies 4, 8 or 16 bytes");
    Node *wanted = limit->kind == PTX_REGISTER && g_str_equal(limit->variable->type, "pred")
                       ? WORD(OP_AND, WORD(OP_NOT, read_operand(t, limit, TYPE_BOOL)),
                              constant32(t, (uint32_t)size))
                       : read_operand(t, limit, TYPE_U32);
    Node to = read_address(t, &t->operands[0], true);
    Node from = read_address(t, &t->operands[1], false);
    to.access.alignment = (uint8_t)size;
    int bytes = wanted->op == OP_CONSTANT && wanted->bits % 4 == 0 ? 4 : 1;
    for (uint32_t offset = 0; offset < size; offset += (uint32_t)bytes) {
        Node *is_read = WORD(OP_LESS, constant32(t, offset), wanted);
        Node source = from;
        Node *harmless = OPERATION(g, OP_ADD, TYPE_U64, generic_base(t, &to),
                                   graph_constant(g, TYPE_U64, to.bits - from.bits));
        source.in[0] = graph_select(g, is_read, from.in[0], harmless);
        append_access(t, to, offset, bytes,
                      WORD(OP_AND, append_access(t, source, offset, bytes, NULL), is_read));
    }
    return NULL;
}

static Node *address_at(Translator *t, int operand, bool is_shared) {
    Node address = read_address(t, &t->operands[operand], is_shared);
    return WIDE(OP_ADD, generic_base(t, &address),
                graph_constant(t->graph, TYPE_U64, address.bits));
}

// A count in one field of a barrier's word. It is 1 if the instruction has no such operand.
static Node *field_of(Translator *t, int operand, uint32_t shift) {
    Node *count = operand < t->instruction->count ? read_operand(t, &t->operands[operand], TYPE_U32)
                                                  : constant32(t, 1);
    return WIDE(OP_SHIFT_LEFT, WORD(OP_TO_U64, count), constant32(t, shift));
}

static Node *negated(Translator *t, Node *value) {
    return WIDE(OP_SUB, graph_constant(t->graph, TYPE_U64, 0), value);
}

// Adds to the fields, and returns the word as it was.
static Node *change_barrier(Translator *t, int operand, Node *change) {
    return graph_append(t->graph, (Node){.op = OP_ATOMIC,
                                         .type = TYPE_U64,
                                         .wide = true,
                                         .bits = ATOMIC_MBARRIER,
                                         .in = {address_at(t, operand, has(t, "shared")), change},
                                         .access = {8, 8}});
}

static Node *start_barrier(Translator *t, Op op G_GNUC_UNUSED) {
    append_access(t, read_address(t, &t->operands[0], has(t, "shared")), 0, 8,
                  WIDE(OP_OR, field_of(t, 1, 0), field_of(t, 1, MBARRIER_THREADS)));
    return NULL;
}

static Node *arrive(Translator *t, Op op G_GNUC_UNUSED) {
    int count = has(t, "expect_tx") ? 3 : 2;
    Node *change = negated(t, field_of(t, count, 0));
    if (has(t, "expect_tx"))
        change = WIDE(OP_ADD, change, field_of(t, 2, MBARRIER_BYTES));
    if (has(t, "arrive_drop"))
        change = WIDE(OP_SUB, change, field_of(t, count, MBARRIER_THREADS));
    write_register(t, &t->operands[0], change_barrier(t, 1, change));
    return NULL;
}

static Node *expect_bytes(Translator *t, Op op G_GNUC_UNUSED) {
    change_barrier(t, 0, field_of(t, 1, MBARRIER_BYTES));
    return NULL;
}

// Without .noinc, the arrival of the copies is one more than the barrier was waiting for.
static Node *arrive_after_copies(Translator *t, Op op G_GNUC_UNUSED) {
    if (has(t, "noinc"))
        change_barrier(t, 0, negated(t, field_of(t, 1, 0)));
    return NULL;
}

static Node *test_barrier(Translator *t, Op op G_GNUC_UNUSED) {
    Node address = read_address(t, &t->operands[1], has(t, "shared"));
    append_volatile(t, address, true);
    Node *then = has(t, "parity") ? field_of(t, 2, MBARRIER_PHASE) : input(t, 2);
    Node *changes = WIDE(OP_XOR, append_access(t, address, 0, 8, NULL), then);
    write_register(
        t, &t->operands[0],
        OPERATION(t->graph, OP_LESS, TYPE_I64, changes, graph_constant(t->graph, TYPE_U64, 0)));
    return NULL;
}

static Node *copy_bulk(Translator *t, Op op G_GNUC_UNUSED) {
    bool inward = has(t, "mbarrier");
    const char *const *spaces = t->instruction->modifiers + 2;
    if (t->instruction->count != 3 + inward || !has(t, "bulk") || !has(t, "shared") ||
        g_strcmp0(spaces[inward], "global") != 0)
        return refuse(t, "only copies between global and shared memory are modelled");
    Node *words[] = {address_at(t, 0, inward), address_at(t, 1, !inward),
                     read_operand(t, &t->operands[2], TYPE_U32)};
    append_service(t, SERVICE_COPY, words, 3);
    if (inward)
        change_barrier(t, 3, negated(t, field_of(t, 2, MBARRIER_BYTES)));
    return NULL;
}

#define PLACES "shared cta cluster relaxed acquire release "

const Form async_forms[] = {
    {"cp", TAKES_NO_TYPE, 3, 4, OP_STORE, copy_to_shared, "!async ca cg shared global L2 "},
    {"cp", TAKES_NO_TYPE, 3, 4, OP_SERVICE, copy_bulk,
     "!global async bulk shared mbarrier bulk_group "},
    {"cp", TAKES_NO_TYPE, 0, 1, OP_COPY, translate_as_nothing,
     "!async bulk commit_group wait_group wait_all read "},
    {"cp", TAKES_OTHER_INTEGER, 1, 1, OP_ATOMIC, arrive_after_copies,
     "!arrive async mbarrier noinc shared "},
    {"mbarrier", TAKES_OTHER_INTEGER, 2, 2, OP_STORE, start_barrier, "!init shared "},
    {"mbarrier", TAKES_OTHER_INTEGER, 1, 1, OP_COPY, translate_as_nothing, "!inval shared "},
    {"mbarrier", TAKES_OTHER_INTEGER, 2, 3, OP_ATOMIC, arrive,
     "!arrive expect_tx noComplete " PLACES},
    {"mbarrier", TAKES_OTHER_INTEGER, 2, 3, OP_ATOMIC, arrive,
     "!arrive_drop expect_tx noComplete " PLACES},
    {"mbarrier", TAKES_OTHER_INTEGER, 2, 2, OP_ATOMIC, expect_bytes, "!expect_tx " PLACES},
    {"mbarrier", TAKES_OTHER_INTEGER, 3, 4, OP_LOAD, test_barrier,
     "test_wait try_wait parity " PLACES},
    {0},
};
