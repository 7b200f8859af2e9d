// Conversions between types, and moves that pack and unpack.
#include "emu/translate.h"

static Node *clamp_integer(Translator *t, Node *value, Type from, Type to) {
    Graph *g = t->graph;
    uint64_t from_max = type_is_signed_integer(from) ? type_sign_bit(from) - 1 : type_mask(from);
    uint64_t to_max = type_is_signed_integer(to) ? type_sign_bit(to) - 1 : type_mask(to);
    if (to_max < from_max)
        value = OPERATION(g, OP_MIN, from, value, graph_constant(g, from, to_max));
    if (type_is_signed_integer(from) && (!type_is_signed_integer(to) || to_max < from_max))
        value = OPERATION(g, OP_MAX, from, value,
                          graph_constant(g, from, type_is_signed_integer(to) ? ~to_max : 0));
    return value;
}

static Node *integer_of_integer(Translator *t, Node *value, Type from) {
    if (has(t, "sat"))
        value = clamp_integer(t, value, from, t->type);
    if (value->wide == (type_bits(t->type) == 64))
        return value;
    return OPERATION(t->graph, value->wide ? OP_TO_U32 : OP_TO_U64, from, value);
}

static Node *integer_of_float(Translator *t, Node *value, Type from) {
    Graph *g = t->graph;
    Type to = working_type(t->type);
    Op op = to == TYPE_I32   ? OP_TO_I32
            : to == TYPE_U32 ? OP_TO_U32
            : to == TYPE_I64 ? OP_TO_I64
                             : OP_TO_U64;
    if ((t->mode & MODE_ROUNDING) != MODE_TOWARD_ZERO)
        value = ROUNDED(g, OP_ROUND, from, t->mode, value);
    Node *whole = clamp_integer(t, ROUNDED(g, op, from, t->mode & MODE_FLUSH, value), to, t->type);
    if (from != TYPE_F64 || to == t->type)
        return whole;
    return graph_select(g, OPERATION(g, OP_ORDERED, from, value, value), whole,
                        graph_constant(g, to, type_sign_bit(t->type)));
}

// The loops from float round only to nearest, and those from double in any mode.
static Node *narrow(Translator *t, Node *value, Type from) {
    Graph *g = t->graph;
    Op op = t->type == TYPE_F16 ? OP_TO_F16 : OP_TO_BF16;
    Mode rounding = t->mode & MODE_ROUNDING;
    if (from == TYPE_F32 && t->mode & MODE_FLUSH)
        value = ROUNDED(g, OP_PASS, from, MODE_FLUSH, value);
    if (from == TYPE_F32 && rounding == MODE_NEAREST)
        return OPERATION(g, op, from, value);
    if (from == TYPE_I64 || from == TYPE_U64)
        value = OPERATION(g, OP_PICK_ODD, TYPE_U64, ROUNDED(g, OP_TO_F64, from, MODE_DOWN, value),
                          ROUNDED(g, OP_TO_F64, from, MODE_UP, value));
    else if (from == TYPE_F32)
        value = OPERATION(g, OP_TO_F64, from, OPERATION(g, OP_PASS, from, value));
    else if (from != TYPE_F64)
        value = OPERATION(g, OP_TO_F64, from, value);
    return ROUNDED(g, op, TYPE_F64, rounding, value);
}

static Node *float_of_number(Translator *t, Node *value, Type from) {
    Graph *g = t->graph;
    if (type_bits(t->type) == 16)
        return narrow(t, value, from);
    if (from == TYPE_F32 && t->mode & MODE_FLUSH)
        value = ROUNDED(g, OP_PASS, from, MODE_FLUSH, value);
    if (from == t->type)
        return value;
    if (t->type == TYPE_F64)
        return ROUNDED(g, OP_TO_F64, from, t->mode & MODE_ROUNDING, value);
    return ROUNDED(g, OP_TO_F32, from, t->mode, value);
}

static Node *convert(Translator *t, Op op G_GNUC_UNUSED) {
    if (t->paired != (t->instruction->count == 3))
        return refuse(t, "its operands do not suit its types");
    Type from = working_type(t->source_type);
    // Two floats make a pair, and the first becomes its upper half.
    Node *value = read_operand(t, &t->operands[t->paired ? 2 - t->half : 1], t->source_type);
    if (from == t->type && type_is_float(from)) {
        if (t->rounding_given)
            value = ROUNDED(t->graph, OP_ROUND, from, t->mode, value);
        else if (t->mode & MODE_FLUSH)
            value = ROUNDED(t->graph, OP_PASS, from, t->mode, value);
        return clamp_float(t, from, value);
    }
    if (from == TYPE_BF16 || (from == TYPE_F16 && t->type != TYPE_F64)) {
        value = OPERATION(t->graph, OP_TO_F32, from, value);
        from = TYPE_F32;
    }
    if (type_is_float(t->type))
        return clamp_float(t, t->type, float_of_number(t, value, from));
    return type_is_float(from) ? integer_of_float(t, value, from)
                               : integer_of_integer(t, value, from);
}

static Type part_type(int bits) {
    return bits == 32 ? TYPE_U32 : bits == 16 ? TYPE_U16 : TYPE_U8;
}

static Node *pack(Translator *t, const PtxOperand *items, int count, int bits) {
    if (count == 1)
        return read_operand(t, items, part_type(bits));
    Node *low = pack(t, items, count / 2, bits / 2);
    Node *high = pack(t, items + count / 2, count / 2, bits / 2);
    if (bits >= 32)
        return OPERATION(t->graph, bits == 64 ? OP_JOIN_WORDS : OP_JOIN_HALVES, TYPE_U32, low,
                         high);
    return OPERATION(t->graph, OP_OR, TYPE_U32, low,
                     OPERATION(t->graph, OP_SHIFT_LEFT, TYPE_U32, high, constant32(t, 8)));
}

static void unpack(Translator *t, const PtxOperand *items, int count, int bits, Node *value) {
    Graph *g = t->graph;
    if (count == 1) {
        write_operand(t, items, part_type(bits), value);
        return;
    }
    Node *high = bits == 64 ? OPERATION(g, OP_HIGH_WORD, TYPE_U64, value)
                            : OPERATION(g, OP_SHIFT_RIGHT, TYPE_U32, value,
                                        constant32(t, (uint32_t)bits / 2));
    unpack(t, items, count / 2, bits / 2,
           bits == 64 ? OPERATION(g, OP_TO_U32, TYPE_U64, value) : value);
    unpack(t, items + count / 2, count / 2, bits / 2, high);
}

static bool is_packing(const Translator *t, const PtxOperand *operand) {
    return operand->kind == PTX_VECTOR && (operand->count == 2 || operand->count == 4) &&
           type_bits(t->type) >= 8 * operand->count;
}

// Outside shared memory, addresses are the same in every space, so `cvta` is a move too.
static Node *move(Translator *t, Op op G_GNUC_UNUSED) {
    const PtxOperand *to = &t->operands[0];
    const PtxOperand *from = &t->operands[1];
    int bits = type_bits(t->type);
    Node *value = is_packing(t, from) ? pack(t, from->items, from->count, bits)
                                      : read_operand(t, from, bits == 16 ? TYPE_U16 : t->type);
    if (is_packing(t, to))
        unpack(t, to->items, to->count, bits, value);
    else
        write_register(t, to, value);
    return NULL;
}

static Node *convert_fp8(Translator *t, Op op G_GNUC_UNUSED) {
    Graph *g = t->graph;
    const char *last =
        t->instruction->modifiers[g_strv_length((char **)t->instruction->modifiers) - 1];
    bool widens = last[0] == 'e';
    if (t->paired != (t->instruction->count == 2) || (t->paired && t->type != TYPE_F16))
        return refuse(t, "its operands do not suit its types");
    Node *fraction = constant32(t, has(t, "e4m3x2") ? 3 : 2);
    Node *parts[2];
    for (t->half = 0; t->half < 2; t->half++) {
        if (widens) {
            Node *byte =
                OPERATION(g, OP_SHIFT_RIGHT, TYPE_U32, read_operand(t, &t->operands[1], TYPE_U16),
                          constant32(t, 8 * (uint32_t)t->half));
            parts[t->half] =
                clamp_float(t, TYPE_F16, OPERATION(g, OP_FROM_FP8, TYPE_U32, byte, fraction));
        } else {
            Node *value =
                t->paired ? OPERATION(g, OP_TO_F32, TYPE_F16, input(t, 1)) : input(t, 2 - t->half);
            parts[t->half] =
                OPERATION(g, OP_TO_FP8, TYPE_U32, clamp_float(t, TYPE_F32, value), fraction);
        }
    }
    Node *high = OPERATION(g, OP_SHIFT_LEFT, TYPE_U32, parts[1], constant32(t, widens ? 16 : 8));
    write_register(t, &t->operands[0], OPERATION(g, OP_OR, TYPE_U32, parts[0], high));
    return NULL;
}

const Form convert_forms[] = {
    {"mov", TAKES_NUMBER | TAKES_PREDICATE, 2, 2, OP_COPY, move, ""},
    {"cvta", TAKES_INTEGER, 2, 2, OP_COPY, move, "to local global const param "},
    {"cvt", TAKES_F32 | TAKES_HALF, 2, 3, OP_COPY, convert_fp8, "!e4m3x2 rn satfinite relu "},
    {"cvt", TAKES_F32 | TAKES_HALF, 2, 3, OP_COPY, convert_fp8, "!e5m2x2 rn satfinite relu "},
    {"cvt", TAKES_NUMBER | TAKES_TWO_NUMBERS, 2, 3, OP_COPY, convert,
     "rn rz rm rp rni rzi rmi rpi ftz sat relu "},
    {0},
};
