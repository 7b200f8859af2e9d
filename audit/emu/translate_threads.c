// The instructions that only kernels have: barriers, warp-wide operations, atomics and textures.
#include "emu/translate.h"

#define WORD(op, ...) OPERATION(t->graph, op, TYPE_U32, __VA_ARGS__)

static Node *word_operand(Translator *t, int index) {
    return read_operand(t, &t->operands[index], TYPE_U32);
}

static Node *append(Translator *t, Op op, uint64_t bits, Node *a, Node *b, Node *c) {
    return graph_append(t->graph, (Node){.op = op, .type = t->type, .bits = bits, .in = {a, b, c}});
}

static Node *is_zero(Translator *t, Node *value) {
    return WORD(OP_EQUAL, value, constant32(t, 0));
}

// A loop with a fence may be waiting on plain loads, so the fence counts as a volatile one.
static Node *fence(Translator *t, Op op G_GNUC_UNUSED) {
    bool is_shared = has(t, "cta") || has(t, "proxy");
    Node *address =
        graph_constant(t->graph, TYPE_U64, is_shared ? window_address(WINDOW_SHARED, 0) : 0);
    append_volatile(t, (Node){.type = TYPE_U64, .in = {address}, .access.is_shared = is_shared},
                    true);
    end_run(t);
    return NULL;
}

static Node *without_operands(Translator *t, Op op) {
    Node *value = append(t, op, 0, NULL, NULL, NULL);
    return t->instruction->count ? value : NULL;
}

static Node *barrier(Translator *t, Op op) {
    int reduces = has(t, "red");
    int numbers = t->instruction->count - 2 * reduces;
    bool is_aligned = g_str_equal(t->instruction->opcode, "bar") || has(t, "aligned");
    BarrierKind kind = has(t, "arrive")             ? BARRIER_ARRIVE
                       : is_aligned && numbers == 1 ? BARRIER_ALIGNED
                                                    : BARRIER_ANYWHERE;
    Node *counted = reduces ? read_operand(t, &t->operands[numbers + 1], TYPE_BOOL) : NULL;
    if (reduces && has(t, "and"))
        counted = WORD(OP_NOT, counted);
    Node *count = append(t, op, kind, word_operand(t, reduces),
                         numbers == 2 ? word_operand(t, reduces + 1) : constant32(t, 0), counted);
    if (!reduces || has(t, "popc"))
        return reduces ? count : NULL;
    return has(t, "and") ? is_zero(t, count) : WORD(OP_NOT, is_zero(t, count));
}

static Node *sync_warp(Translator *t, Op op) {
    append(t, op, 0, word_operand(t, 0), NULL, NULL);
    return NULL;
}

// Writes `d` or `d|p`.
static Node *write_with_predicate(Translator *t, Node *value, Node *predicate) {
    const PtxOperand *destination = &t->operands[0];
    if (destination->kind == PTX_PAIR)
        write_register(t, &destination->items[1], predicate);
    write_register(t, destination->kind == PTX_PAIR ? destination->items : destination, value);
    return NULL;
}

// As the PTX manual spells it out: `c` holds the last lane of a segment, and a mask of segments.
static Node *shuffle(Translator *t, Op op) {
    Node *five_bits = constant32(t, 31);
    Node *lane = read_special(t, SPECIAL_LANE);
    Node *b = WORD(OP_AND, word_operand(t, 2), five_bits);
    Node *c = word_operand(t, 3);
    Node *segments = WORD(OP_AND, WORD(OP_SHIFT_RIGHT, c, constant32(t, 8)), five_bits);
    Node *within = WORD(OP_XOR, segments, five_bits);
    Node *first = WORD(OP_AND, lane, segments);
    Node *limit = WORD(OP_OR, first, WORD(OP_AND, c, within));
    Node *source = has(t, "idx") ? WORD(OP_OR, first, WORD(OP_AND, b, within))
                                 : WORD(has(t, "up")     ? OP_SUB
                                        : has(t, "down") ? OP_ADD
                                                         : OP_XOR,
                                        lane, b);
    Node *outside = has(t, "up") ? OPERATION(t->graph, OP_LESS, TYPE_I32, source, limit)
                                 : OPERATION(t->graph, OP_LESS, TYPE_I32, limit, source);
    Node *value = append(t, op, 0, word_operand(t, 4), word_operand(t, 1),
                         graph_select(t->graph, outside, lane, source));
    return write_with_predicate(t, value, WORD(OP_NOT, outside));
}

static Node *vote(Translator *t, Op op) {
    Node *members = word_operand(t, 2);
    Node *predicate = read_operand(t, &t->operands[1], TYPE_BOOL);
    Node *ayes = has(t, "all") ? NULL : append(t, op, 0, members, predicate, NULL);
    if (has(t, "ballot") || has(t, "any"))
        return has(t, "ballot") ? ayes : WORD(OP_NOT, is_zero(t, ayes));
    Node *all = is_zero(t, append(t, op, 0, members, WORD(OP_NOT, predicate), NULL));
    return ayes ? WORD(OP_OR, all, is_zero(t, ayes)) : all;
}

static Node *match(Translator *t, Op op) {
    Node *members = word_operand(t, 2);
    Node *equals = append(t, op, 0, members, input(t, 1), NULL);
    if (has(t, "any"))
        return write_with_predicate(t, equals, constant32(t, 0));
    Node *present = append(t, OP_BALLOT, 0, members, constant32(t, UINT32_MAX), NULL);
    Node *all = WORD(OP_EQUAL, equals, present);
    return write_with_predicate(t, WORD(OP_AND, present, all), all);
}

static Node *elect(Translator *t, Op op) {
    Node *present = append(t, op, 0, word_operand(t, 1), constant32(t, UINT32_MAX), NULL);
    Node *lowest = WORD(OP_LEADING_ZEROS, WORD(OP_REVERSE, present));
    return write_with_predicate(t, lowest, WORD(OP_EQUAL, lowest, read_special(t, SPECIAL_LANE)));
}

static AtomicKind atomic_kind(const Translator *t) {
    static const char *const names[] = {"add", "min", "max", "and", "or",
                                        "xor", "inc", "dec", "exch"};
    AtomicKind kind = ATOMIC_ADD;
    while (kind < ATOMIC_CAS && !has(t, names[kind]))
        kind++;
    return kind;
}

static Node *reduce_warp(Translator *t, Op op) {
    return append(t, op, atomic_kind(t), word_operand(t, 2), input(t, 1), NULL);
}

static const PtxOperand *element_of(const PtxOperand *operand, int index) {
    return operand->kind == PTX_VECTOR ? &operand->items[MIN(index, operand->count - 1)] : operand;
}

// Each element of a vector or a pair is an atomic of its own, which is all that PTX promises.
static Node *atomic(Translator *t, Op op) {
    Graph *g = t->graph;
    int at = g_str_equal(t->instruction->opcode, "atom");
    AtomicKind kind = atomic_kind(t);
    const PtxOperand *data = &t->operands[t->instruction->count - 1];
    if (t->instruction->count != at + 2 + (kind == ATOMIC_CAS) ||
        (type_is_float(t->type) && kind != ATOMIC_ADD) ||
        (data->kind == PTX_VECTOR && !data->count) ||
        (t->operands[0].kind == PTX_VECTOR && !t->operands[0].count))
        return refuse(t, "that atomic is not modelled");
    Node place = read_address(t, &t->operands[at], has(t, "shared"));
    Node *base = generic_base(t, &place);
    uint8_t bytes = (uint8_t)(type_bits(t->type) / 8);
    Node node = {
        .op = op,
        .type = t->type,
        .wide = bytes == 8,
        .bits = kind,
        .in[2] = kind == ATOMIC_CAS ? input(t, at + 1) : NULL,
        .access = {bytes, bytes, (uint8_t)stored_of(t->type), .is_shared = place.access.is_shared}};
    for (int i = 0; i < (data->kind == PTX_VECTOR ? data->count : 1); i++) {
        Node *value = read_operand(t, element_of(data, i), t->paired ? TYPE_U32 : t->type);
        Node *old = NULL;
        for (int half = 0; half <= t->paired; half++, place.bits += bytes) {
            node.in[0] =
                OPERATION(g, OP_ADD, TYPE_U64, base, graph_constant(g, TYPE_U64, place.bits));
            node.in[1] = half ? WORD(OP_SHIFT_RIGHT, value, constant32(t, 16)) : value;
            old = half ? WORD(OP_JOIN_HALVES, old, graph_append(g, node)) : graph_append(g, node);
        }
        if (at)
            write_register(t, element_of(&t->operands[0], i), old);
    }
    return NULL;
}

static Node *convert_shared_address(Translator *t, Op op G_GNUC_UNUSED) {
    if (type_bits(t->type) != 64)
        return refuse(t, "addresses have 64 bits");
    if (!has(t, "to"))
        return generic_of_shared(t, input(t, 1));
    return OPERATION(t->graph, OP_TO_U64, TYPE_U32,
                     OPERATION(t->graph, OP_TO_U32, TYPE_U64, input(t, 1)));
}

static Node *test_space(Translator *t, Op op) {
    Node *high =
        OPERATION(t->graph, OP_HIGH_WORD, TYPE_U64, read_operand(t, &t->operands[1], TYPE_U64));
    Window window = has(t, "shared")  ? WINDOW_SHARED
                    : has(t, "local") ? WINDOW_LOCAL
                                      : WINDOW_GLOBAL;
    write_register(t, &t->operands[0],
                   WORD(op, WORD(OP_SHIFT_RIGHT, high, constant32(t, WINDOW_SHIFT - 32)),
                        constant32(t, window)));
    return NULL;
}

static Node *fetch(Translator *t, Op op G_GNUC_UNUSED) {
    int layered = has(t, "a1d") || has(t, "a2d");
    int dimensions = has(t, "3d") ? 3 : has(t, "2d") || has(t, "a2d") ? 2 : 1;
    const PtxOperand *channels = &t->operands[0];
    const PtxOperand *place = &t->operands[1];
    bool by_index = !type_is_float(t->source_type);
    if (channels->kind != PTX_VECTOR || channels->count != 4 || place->kind != PTX_ADDRESS ||
        place->count != 2 ||
        MAX(place->items[1].count, place->items[1].kind != PTX_VECTOR) < dimensions + layered ||
        type_bits(t->type) != 32 || (by_index && dimensions + layered > 1))
        return refuse(t, "that kind of fetch is not modelled");
    Node *words[4] = {read_operand(t, &place->items[0], TYPE_U64)};
    for (int d = 0; d < dimensions; d++)
        words[1 + d] = read_operand(t, element_of(&place->items[1], d + layered), t->source_type);
    if (layered)
        words[1 + dimensions] = read_operand(t, element_of(&place->items[1], 0), TYPE_U32);
    Service first = layered ? SERVICE_FETCH_LAYER_1D : SERVICE_FETCH_1D;
    append_service(t, by_index ? SERVICE_FETCH_INDEX : first + (Service)dimensions - 1, words,
                   1 + dimensions + layered);
    for (int c = 0; c < 4; c++) {
        Node *channel = service_result(t, c);
        channel->access.stored = (uint8_t)stored_of(t->type);
        write_register(t, &channels->items[c], channel);
    }
    return NULL;
}

#define SCOPES "cta gpu sys relaxed acquire release acq_rel sc "
#define ATOMICS SCOPES "global shared add min max and or xor inc dec exch cas noftz v2 v4 "

const Form thread_forms[] = {
    {"bar", TAKES_NO_TYPE, 1, 1, OP_WARP_SYNC, sync_warp, "!warp sync "},
    {"bar", TAKES_NO_TYPE, 1, 2, OP_BARRIER, barrier, "cta sync arrive "},
    {"bar", TAKES_WORD | TAKES_PREDICATE, 3, 4, OP_BARRIER, barrier, "!red cta popc and or "},
    {"barrier", TAKES_NO_TYPE, 1, 2, OP_BARRIER, barrier, "cta sync arrive aligned "},
    {"barrier", TAKES_WORD | TAKES_PREDICATE, 3, 4, OP_BARRIER, barrier,
     "!red cta popc and or aligned "},
    {"shfl", TAKES_WORD, 5, 5, OP_SHUFFLE, shuffle, "!sync up down bfly idx "},
    {"vote", TAKES_WORD | TAKES_PREDICATE, 3, 3, OP_BALLOT, vote, "!sync all any uni ballot "},
    {"match", TAKES_INTEGER, 3, 3, OP_MATCH, match, "!sync any all "},
    {"redux", TAKES_WORD, 3, 3, OP_REDUX, reduce_warp, "!sync add min max and or xor "},
    {"elect", TAKES_NO_TYPE, 2, 2, OP_BALLOT, elect, "!sync "},
    {"brkpt", TAKES_NO_TYPE, 0, 0, OP_TRAP, without_operands, ""},
    {"activemask", TAKES_WORD, 1, 1, OP_ACTIVE, without_operands, ""},
    {"exit", TAKES_NO_TYPE, 0, 0, OP_EXIT, without_operands, ""},
    {"atom", TAKES_NUMBER, 3, 4, OP_ATOMIC, atomic, ATOMICS},
    {"red", TAKES_NUMBER, 2, 2, OP_ATOMIC, atomic, ATOMICS},
    {"cvta", TAKES_INTEGER, 2, 2, OP_COPY, convert_shared_address, "!shared to "},
    {"isspacep", TAKES_NO_TYPE, 2, 2, OP_EQUAL, test_space, "global shared local "},
    {"tex", TAKES_F32 | TAKES_WORD | TAKES_TWO_NUMBERS, 2, 2, OP_SERVICE, fetch,
     "!v4 1d 2d 3d a1d a2d "},
    {"membar", TAKES_NO_TYPE, 0, 0, OP_COPY, fence, "cta gl sys "},
    {"fence", TAKES_NO_TYPE, 0, 0, OP_COPY, fence,
     SCOPES "proxy async shared global cluster mbarrier_init "},
    {"nanosleep", TAKES_WORD, 1, 1, OP_COPY, translate_as_nothing, ""},
    {"prefetch", TAKES_NO_TYPE, 1, 1, OP_COPY, translate_as_nothing, "global local L1 L2 "},
    {"griddepcontrol", TAKES_NO_TYPE, 0, 0, OP_COPY, translate_as_nothing,
     "launch_dependents wait "},
    {0},
};
