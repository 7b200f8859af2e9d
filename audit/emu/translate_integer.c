// Integer and bit instructions, built from a few operations. Constant operands fold away.
#include "emu/translate.h"

static Type working(const Translator *t) {
    return working_type(t->type);
}

static Type unsigned_word(const Translator *t) {
    return type_bits(t->type) == 64 ? TYPE_U64 : TYPE_U32;
}

static Node *constant(Translator *t, uint64_t bits) {
    return graph_constant(t->graph, t->type, bits);
}

// An operation in the instruction's type, and one on 32 unsigned bits.
#define TYPED(op, ...) OPERATION(t->graph, op, working(t), __VA_ARGS__)
#define UNSIGNED(op, ...) OPERATION(t->graph, op, unsigned_word(t), __VA_ARGS__)
#define WORD(op, ...) OPERATION(t->graph, op, TYPE_U32, __VA_ARGS__)

static Node *count_operand(Translator *t, int index) {
    return read_operand(t, &t->operands[index], TYPE_U32);
}

static Node *plain(Translator *t, Op op) {
    return TYPED(op, input(t, 1), t->instruction->count > 2 ? input(t, 2) : NULL);
}

// ptxas expands it with branches, unless it is unsigned of 32 bits, or signed of 32 and trivial.
static Node *divide(Translator *t, Op op) {
    Node *value = plain(t, op);
    bool trivial = value->op == OP_CONSTANT || node_is_constant(input(t, 2), 0) ||
                   (op == OP_DIV && input(t, 1) == input(t, 2));
    if (t->type != TYPE_U32 && !(t->type == TYPE_I32 && trivial))
        end_run(t);
    return value;
}

static Node *shift(Translator *t, Op op) {
    return TYPED(op, input(t, 1), count_operand(t, 2));
}

static Node *negate(Translator *t, Op op) {
    Node *a = input(t, 1);
    Node *negated = TYPED(OP_SUB, constant(t, 0), a);
    return op == OP_ABS ? TYPED(OP_MAX, a, negated) : negated;
}

static Node *logical_not(Translator *t, Op op) {
    return graph_select(t->graph, TYPED(op, input(t, 1), constant(t, 0)), constant(t, 1),
                        constant(t, 0));
}

static Node *saturating_sum(Translator *t, Op op, Node *a, Node *b) {
    Graph *g = t->graph;
    Node *sum = OPERATION(g, op, TYPE_I64, OPERATION(g, OP_TO_U64, TYPE_I32, a),
                          OPERATION(g, OP_TO_U64, TYPE_I32, b));
    sum = OPERATION(g, OP_MIN, TYPE_I64, sum, graph_constant(g, TYPE_I64, INT32_MAX));
    sum = OPERATION(g, OP_MAX, TYPE_I64, sum, graph_constant(g, TYPE_I64, (uint64_t)INT32_MIN));
    return OPERATION(g, OP_TO_U32, TYPE_U64, sum);
}

// The carry flag is the adder's, so after a subtraction it is set when nothing was borrowed.
static Node *sum(Translator *t, Op op, Node *a, Node *b) {
    bool takes_carry = g_str_has_suffix(t->instruction->opcode, "c");
    if (has(t, "sat"))
        return t->type == TYPE_I32 ? saturating_sum(t, op, a, b) : refuse(t, "only s32 saturates");
    if (!takes_carry && !has(t, "cc"))
        return TYPED(op, a, b);
    Node *carry = takes_carry ? variable_read(t, t->carry, TYPE_U32)
                              : constant32(t, op == OP_SUB ? UINT32_MAX : 0);
    Node *partial = UNSIGNED(OP_ADD, a, op == OP_SUB ? UNSIGNED(OP_NOT, b) : b);
    Node *total = UNSIGNED(OP_SUB, partial,
                           a->wide ? OPERATION(t->graph, OP_TO_U64, TYPE_I32, carry) : carry);
    if (has(t, "cc")) {
        Node *second = total == partial ? constant32(t, 0) : UNSIGNED(OP_LESS, total, partial);
        variable_write(t, t->carry, WORD(OP_OR, UNSIGNED(OP_LESS, partial, a), second));
    }
    return total;
}

static Node *add(Translator *t, Op op) {
    return sum(t, op, input(t, 1), input(t, 2));
}

static Node *low_24_bits(Translator *t, Node *value) {
    return TYPED(OP_SHIFT_RIGHT, TYPED(OP_SHIFT_LEFT, value, constant32(t, 8)), constant32(t, 8));
}

static Node *product_part(Translator *t) {
    Node *a = input(t, 1);
    Node *b = input(t, 2);
    if (g_str_has_suffix(t->instruction->opcode, "24")) {
        Node *whole = TYPED(OP_MUL_WIDE, low_24_bits(t, a), low_24_bits(t, b));
        whole = OPERATION(t->graph, OP_SHIFT_RIGHT, TYPE_U64, whole,
                          constant32(t, has(t, "hi") ? 16 : 0));
        return OPERATION(t->graph, OP_TO_U32, TYPE_U64, whole);
    }
    if (!has(t, "hi"))
        return TYPED(OP_MUL, a, b);
    return type_bits(t->type) == 16 ? TYPED(OP_SHIFT_RIGHT, TYPED(OP_MUL, a, b), constant32(t, 16))
                                    : TYPED(OP_MUL_HIGH, a, b);
}

static Node *product(Translator *t, Op op G_GNUC_UNUSED) {
    Node *value = product_part(t);
    return t->instruction->count == 4 ? sum(t, OP_ADD, value, input(t, 3)) : value;
}

static Node *wide_product(Translator *t, Op op) {
    if (type_bits(t->type) == 64)
        return refuse(t, "there is no wider type");
    Node *value = TYPED(type_bits(t->type) == 32 ? op : OP_MUL, input(t, 1), input(t, 2));
    if (t->instruction->count == 4)
        value = OPERATION(t->graph, OP_ADD, node_word(value), value,
                          read_operand(t, &t->operands[3], node_word(value)));
    write_register(t, &t->operands[0], value);
    return NULL;
}

static Node *absolute_difference(Translator *t, Op op G_GNUC_UNUSED) {
    Node *a = input(t, 1);
    Node *b = input(t, 2);
    return TYPED(OP_ADD, TYPED(OP_SUB, TYPED(OP_MAX, a, b), TYPED(OP_MIN, a, b)), input(t, 3));
}

static Node *extreme(Translator *t, Op op) {
    Node *value = plain(t, op);
    return has(t, "relu") ? TYPED(OP_MAX, value, constant(t, 0)) : value;
}

static Node *count_bits(Translator *t, Op op) {
    write_register(t, &t->operands[0], plain(t, op));
    return NULL;
}

static Node *find_top_bit(Translator *t, Op op) {
    if (type_bits(t->type) == 64 && input(t, 1)->op != OP_CONSTANT)
        end_run(t);
    uint32_t top = (uint32_t)type_bits(t->type) - 1;
    Node *a = input(t, 1);
    if (type_is_signed_integer(t->type))
        a = TYPED(OP_XOR, a, TYPED(OP_SHIFT_RIGHT, a, constant32(t, top)));
    Node *zeros = TYPED(op, a);
    Node *found = has(t, "shiftamt") ? graph_select(t->graph, TYPED(OP_EQUAL, a, constant(t, 0)),
                                                    constant32(t, UINT32_MAX), zeros)
                                     : WORD(OP_SUB, constant32(t, top), zeros);
    write_register(t, &t->operands[0], found);
    return NULL;
}

static Node *reverse(Translator *t, Op op) {
    Node *a = input(t, 1);
    if (!a->wide)
        return WORD(op, a);
    return WORD(OP_JOIN_WORDS, WORD(op, TYPED(OP_HIGH_WORD, a)), WORD(op, TYPED(OP_TO_U32, a)));
}

static Node *field_operand(Translator *t, int index) {
    // Only the 32-bit instructions wrap a position or a length at 256.
    return WORD(OP_AND, count_operand(t, index),
                constant32(t, type_bits(t->type) == 64 ? UINT32_MAX : 0xff));
}

static Node *low_mask(Translator *t, Node *length) {
    return UNSIGNED(OP_NOT, UNSIGNED(OP_SHIFT_LEFT, constant(t, UINT64_MAX), length));
}

static Node *extract_field(Translator *t, Op op G_GNUC_UNUSED) {
    Node *length = field_operand(t, 3);
    Node *shifted = TYPED(OP_SHIFT_RIGHT, input(t, 1), field_operand(t, 2));
    if (!type_is_signed_integer(t->type))
        return TYPED(OP_AND, shifted, low_mask(t, length));
    Node *width = constant32(t, (uint32_t)type_bits(t->type));
    Node *spare = WORD(OP_SUB, width, WORD(OP_MIN, length, width));
    return TYPED(OP_SHIFT_RIGHT, TYPED(OP_SHIFT_LEFT, shifted, spare), spare);
}

static Node *insert_field(Translator *t, Op op G_GNUC_UNUSED) {
    Node *position = field_operand(t, 3);
    Node *mask = TYPED(OP_SHIFT_LEFT, low_mask(t, field_operand(t, 4)), position);
    if (node_is_constant(position, 32) && node_is_constant(mask, UINT64_MAX << 32))
        return WORD(OP_JOIN_WORDS, TYPED(OP_TO_U32, input(t, 2)), TYPED(OP_TO_U32, input(t, 1)));
    return TYPED(OP_OR, TYPED(OP_AND, TYPED(OP_SHIFT_LEFT, input(t, 1), position), mask),
                 TYPED(OP_AND, input(t, 2), TYPED(OP_NOT, mask)));
}

static Node *funnel_shift(Translator *t, Op op G_GNUC_UNUSED) {
    Node *count = has(t, "clamp") ? WORD(OP_MIN, count_operand(t, 3), constant32(t, 32))
                                  : WORD(OP_AND, count_operand(t, 3), constant32(t, 31));
    Node *rest = WORD(OP_SUB, constant32(t, 32), count);
    return WORD(OP_OR, WORD(OP_SHIFT_LEFT, count_operand(t, 2), has(t, "l") ? count : rest),
                WORD(OP_SHIFT_RIGHT, count_operand(t, 1), has(t, "l") ? rest : count));
}

static Node *permute(Translator *t, Op op) {
    return WORD(op, count_operand(t, 1), count_operand(t, 2), count_operand(t, 3));
}

// The two low bits of the selector pick one of four fixed selectors.
static Node *permute_by_mode(Translator *t, Op op) {
    uint64_t selectors = has(t, "f4e")   ? 0x6543543243213210
                         : has(t, "b4e") ? 0x0123701267015670
                         : has(t, "rc8") ? 0x3333222211110000
                         : has(t, "ecl") ? 0x3333322232113210
                         : has(t, "ecr") ? 0x3210221011100000
                                         : 0x3232101032321010;
    Node *shift =
        WORD(OP_MUL, WORD(OP_AND, count_operand(t, 3), constant32(t, 3)), constant32(t, 16));
    Node *selector = OPERATION(t->graph, OP_SHIFT_RIGHT, TYPE_U64,
                               graph_constant(t->graph, TYPE_U64, selectors), shift);
    return WORD(op, count_operand(t, 1), count_operand(t, 2),
                OPERATION(t->graph, OP_TO_U32, TYPE_U64, selector));
}

// Part `index` of an operand that holds several numbers of `bits` bits, with the sign of `type`.
static Node *packed_part(Translator *t, int operand, int index, int bits, Type type) {
    Node *top = WORD(OP_SHIFT_LEFT, count_operand(t, operand),
                     constant32(t, (uint32_t)(32 - bits * (index + 1))));
    return OPERATION(t->graph, OP_SHIFT_RIGHT, type, top, constant32(t, (uint32_t)(32 - bits)));
}

static Node *dot_product(Translator *t, Op op) {
    int parts = g_str_equal(t->instruction->opcode, "dp4a") ? 4 : 2;
    Node *total = count_operand(t, 3);
    for (int i = 0; i < parts; i++)
        total = WORD(op, total,
                     WORD(OP_MUL, packed_part(t, 1, i, 32 / parts, t->type),
                          packed_part(t, 2, has(t, "hi") ? i + 2 : i, 8, t->source_type)));
    return total;
}

// vabsdiff2 and vabsdiff4 on all their parts, packed again or added up.
static Node *packed_difference(Translator *t, Op op G_GNUC_UNUSED) {
    int bits = g_str_has_suffix(t->instruction->opcode, "4") ? 8 : 16;
    uint32_t largest = (1U << (bits - (has(t, "sat") && t->type == TYPE_I32))) - 1;
    Node *total = has(t, "add") ? count_operand(t, 3) : constant32(t, 0);
    if (g_strcmp0(t->instruction->modifiers[1], t->instruction->modifiers[2]) != 0)
        return refuse(t, "its operands differ in sign");
    for (int i = 0; i < 32 / bits; i++) {
        Node *difference = WORD(OP_SUB, packed_part(t, 1, i, bits, t->source_type),
                                packed_part(t, 2, i, bits, t->source_type));
        Node *size = OPERATION(t->graph, OP_MAX, TYPE_I32, difference,
                               WORD(OP_SUB, constant32(t, 0), difference));
        size = WORD(OP_MIN, size, constant32(t, largest));
        total = WORD(
            OP_ADD, total,
            WORD(OP_SHIFT_LEFT, size, constant32(t, has(t, "add") ? 0 : (uint32_t)(bits * i))));
    }
    return total;
}

static Node *bit_count_operand(Translator *t, int index) {
    return has(t, "wrap") ? WORD(OP_AND, count_operand(t, index), constant32(t, 31))
                          : WORD(OP_MIN, count_operand(t, index), constant32(t, 32));
}

static Node *bit_mask(Translator *t, Op op) {
    return WORD(op, low_mask(t, bit_count_operand(t, 2)), bit_count_operand(t, 1));
}

static Node *extend_field(Translator *t, Op op) {
    Node *spare = WORD(OP_SUB, constant32(t, 32), bit_count_operand(t, 2));
    return TYPED(op, TYPED(OP_SHIFT_LEFT, input(t, 1), spare), spare);
}

// The place of the nth set bit from a base, upward or downward. For n = 0, only the base counts.
static Node *find_nth_bit(Translator *t, Op op G_GNUC_UNUSED) {
    Graph *g = t->graph;
    Node *zero = constant32(t, 0);
    Node *n = count_operand(t, 3);
    Node *down = OPERATION(g, OP_LESS, TYPE_I32, n, zero);
    Node *flip = WORD(OP_AND, down, constant32(t, 31));
    Node *base = WORD(OP_XOR, count_operand(t, 2), flip);
    Node *bits = graph_select(g, down, WORD(OP_REVERSE, input(t, 1)), input(t, 1));
    Node *span = WORD(OP_OR, WORD(OP_NOT, WORD(OP_EQUAL, n, zero)), constant32(t, 1));
    bits = WORD(OP_AND, bits, WORD(OP_SHIFT_LEFT, span, base));
    n = WORD(OP_MAX, graph_select(g, down, WORD(OP_SUB, zero, n), n), constant32(t, 1));
    Node *place = zero;
    for (uint32_t step = 16; step; step /= 2) {
        Node *further = WORD(OP_ADD, place, constant32(t, step));
        Node *before = WORD(OP_POPULATION, WORD(OP_AND, bits, low_mask(t, further)));
        place = graph_select(g, WORD(OP_LESS, before, n), further, place);
    }
    return WORD(OP_OR, WORD(OP_XOR, place, flip), WORD(OP_LESS, WORD(OP_POPULATION, bits), n));
}

// The table has a bit for each combination of the three operands.
static Node *truth_table(Translator *t, Op op G_GNUC_UNUSED) {
    Node *result = constant32(t, 0);
    for (int row = 0; row < 8; row++) {
        if (!(t->operands[4].bits >> row & 1))
            continue;
        Node *term = constant32(t, UINT32_MAX);
        for (int i = 0; i < 3; i++) {
            Node *operand = count_operand(t, 3 - i);
            term = WORD(OP_AND, row >> i & 1 ? operand : WORD(OP_NOT, operand), term);
        }
        result = WORD(OP_OR, result, term);
    }
    return result;
}

const Form integer_forms[] = {
    {"add", TAKES_INTEGER, 3, 3, OP_ADD, add, "cc sat "},
    {"sub", TAKES_INTEGER, 3, 3, OP_SUB, add, "cc sat "},
    {"addc", TAKES_INTEGER, 3, 3, OP_ADD, add, "cc "},
    {"subc", TAKES_INTEGER, 3, 3, OP_SUB, add, "cc "},
    {"mul", TAKES_INTEGER, 3, 3, OP_MUL, product, "lo hi "},
    {"mul24", TAKES_WORD, 3, 3, OP_MUL, product, "lo hi "},
    {"mad", TAKES_INTEGER, 4, 4, OP_MUL, product, "lo hi cc sat "},
    {"mad24", TAKES_WORD, 4, 4, OP_MUL, product, "lo hi sat "},
    {"madc", TAKES_INTEGER, 4, 4, OP_MUL, product, "lo hi cc "},
    {"mul", TAKES_INTEGER, 3, 3, OP_MUL_WIDE, wide_product, "!wide "},
    {"mad", TAKES_INTEGER, 4, 4, OP_MUL_WIDE, wide_product, "!wide "},
    {"div", TAKES_INTEGER, 3, 3, OP_DIV, divide, ""},
    {"rem", TAKES_INTEGER, 3, 3, OP_REMAINDER, divide, ""},
    {"neg", TAKES_INTEGER, 2, 2, OP_NEG, negate, ""},
    {"abs", TAKES_INTEGER, 2, 2, OP_ABS, negate, ""},
    {"sad", TAKES_INTEGER, 4, 4, OP_SUB, absolute_difference, ""},
    {"min", TAKES_INTEGER, 3, 3, OP_MIN, extreme, "relu "},
    {"max", TAKES_INTEGER, 3, 3, OP_MAX, extreme, "relu "},
    {"and", TAKES_BITS, 3, 3, OP_AND, plain, ""},
    {"or", TAKES_BITS, 3, 3, OP_OR, plain, ""},
    {"xor", TAKES_BITS, 3, 3, OP_XOR, plain, ""},
    {"not", TAKES_BITS, 2, 2, OP_NOT, plain, ""},
    {"cnot", TAKES_INTEGER, 2, 2, OP_EQUAL, logical_not, ""},
    {"lop3", TAKES_WORD, 5, 5, OP_OR, truth_table, ""},
    {"shl", TAKES_INTEGER, 3, 3, OP_SHIFT_LEFT, shift, ""},
    {"shr", TAKES_INTEGER, 3, 3, OP_SHIFT_RIGHT, shift, ""},
    {"shf", TAKES_WORD, 4, 4, OP_OR, funnel_shift, "l r wrap clamp "},
    {"clz", TAKES_INTEGER, 2, 2, OP_LEADING_ZEROS, count_bits, ""},
    {"popc", TAKES_INTEGER, 2, 2, OP_POPULATION, count_bits, ""},
    {"bfind", TAKES_INTEGER, 2, 2, OP_LEADING_ZEROS, find_top_bit, "shiftamt "},
    {"brev", TAKES_INTEGER, 2, 2, OP_REVERSE, reverse, ""},
    {"bfe", TAKES_INTEGER, 4, 4, OP_AND, extract_field, ""},
    {"bfi", TAKES_INTEGER, 5, 5, OP_OR, insert_field, ""},
    {"prmt", TAKES_WORD, 4, 4, OP_PERMUTE, permute, ""},
    {"prmt", TAKES_WORD, 4, 4, OP_PERMUTE, permute_by_mode, "f4e b4e rc8 ecl ecr rc16 "},
    {"dp4a", TAKES_WORD | TAKES_TWO_NUMBERS, 4, 4, OP_ADD, dot_product, ""},
    {"dp2a", TAKES_WORD | TAKES_TWO_NUMBERS, 4, 4, OP_ADD, dot_product, "lo hi "},
    {"vabsdiff2", TAKES_WORD | TAKES_TWO_NUMBERS, 4, 4, OP_SUB, packed_difference, "sat add "},
    {"vabsdiff4", TAKES_WORD | TAKES_TWO_NUMBERS, 4, 4, OP_SUB, packed_difference, "sat add "},
    {"bmsk", TAKES_WORD, 3, 3, OP_SHIFT_LEFT, bit_mask, "wrap clamp "},
    {"szext", TAKES_WORD, 3, 3, OP_SHIFT_RIGHT, extend_field, "wrap clamp "},
    {"fns", TAKES_WORD, 4, 4, OP_POPULATION, find_nth_bit, ""},
    {0},
};
