// Comparisons, and the instructions that choose by them.
#include "emu/translate.h"

typedef struct {
    const char *name;
    Op op;
    bool swapped;
    bool negated;
} Comparison;

static const Comparison float_comparisons[] = {
    {"eq", OP_EQUAL, false, false},
    {"neu", OP_EQUAL, false, true},
    {"ne", OP_LESS_GREATER, false, false},
    {"equ", OP_LESS_GREATER, false, true},
    {"lt", OP_LESS, false, false},
    {"geu", OP_LESS, false, true},
    {"gt", OP_LESS, true, false},
    {"leu", OP_LESS, true, true},
    {"le", OP_LESS_EQUAL, false, false},
    {"gtu", OP_LESS_EQUAL, false, true},
    {"ge", OP_LESS_EQUAL, true, false},
    {"ltu", OP_LESS_EQUAL, true, true},
    {"num", OP_ORDERED, false, false},
    {"nan", OP_ORDERED, false, true},
    {0},
};

static const Comparison integer_comparisons[] = {
    {"eq", OP_EQUAL, false, false},
    {"ne", OP_EQUAL, false, true},
    {"lt", OP_LESS, false, false},
    {"lo", OP_LESS, false, false},
    {"ge", OP_LESS, false, true},
    {"hs", OP_LESS, false, true},
    {"gt", OP_LESS, true, false},
    {"hi", OP_LESS, true, false},
    {"le", OP_LESS, true, true},
    {"ls", OP_LESS, true, true},
    {0},
};

static Node *negate(Translator *t, Node *predicate) {
    return OPERATION(t->graph, OP_NOT, TYPE_U32, predicate);
}

static Node *compare(Translator *t) {
    const Comparison *c = type_is_float(t->source_type) ? float_comparisons : integer_comparisons;
    while (c->name && !has(t, c->name))
        c++;
    if (!c->name) {
        refuse(t, "its comparison does not suit its type");
        return constant32(t, 0);
    }
    Node *holds = ROUNDED(t->graph, c->op, working_type(t->source_type), t->mode,
                          input(t, c->swapped ? 2 : 1), input(t, c->swapped ? 1 : 2));
    return c->negated ? negate(t, holds) : holds;
}

static Node *combine(Translator *t, Node *predicate) {
    if (t->instruction->count < 4)
        return predicate;
    Op op = has(t, "and") ? OP_AND : has(t, "or") ? OP_OR : OP_XOR;
    return OPERATION(t->graph, op, TYPE_U32, predicate,
                     read_operand(t, &t->operands[3], TYPE_BOOL));
}

static Node *set_predicate(Translator *t, Op op G_GNUC_UNUSED) {
    const PtxOperand *destination = &t->operands[0];
    Node *holds = compare(t);
    Node *first = combine(t, holds);
    if (destination->kind == PTX_PAIR) {
        t->half = 1;
        write_register(t, &destination->items[1],
                       combine(t, t->paired ? compare(t) : negate(t, holds)));
        destination = &destination->items[0];
    }
    write_register(t, destination, first);
    return NULL;
}

static Node *set_value(Translator *t, Op op G_GNUC_UNUSED) {
    uint64_t truth = type_is_float(t->type) ? bits_of(t->type, 1) : t->paired ? 0xffff : UINT64_MAX;
    return graph_select(t->graph, combine(t, compare(t)), graph_constant(t->graph, t->type, truth),
                        graph_constant(t->graph, t->type, 0));
}

// The choice is between bit patterns, so narrow ones need no extending.
static Node *choose(Translator *t, Node *condition, bool of_floats) {
    Type type = type_bits(t->type) == 16 ? TYPE_U16 : t->type;
    Node *choice = graph_select(t->graph, condition, read_operand(t, &t->operands[1], type),
                                read_operand(t, &t->operands[2], type));
    choice->of_floats |= of_floats;
    write_register(t, &t->operands[0], choice);
    return NULL;
}

static Node *select_by_predicate(Translator *t, Op op G_GNUC_UNUSED) {
    return choose(t, read_operand(t, &t->operands[3], TYPE_BOOL), t->type == TYPE_F32);
}

static Node *select_by_sign(Translator *t, Op op G_GNUC_UNUSED) {
    Node *c = input(t, 3);
    Node *zero = graph_constant(t->graph, t->source_type, 0);
    return choose(t,
                  type_is_float(t->source_type)
                      ? ROUNDED(t->graph, OP_LESS_EQUAL, t->source_type, t->mode, zero, c)
                      : negate(t, OPERATION(t->graph, OP_LESS, TYPE_I32, c, zero)),
                  false);
}

static Node *test_class(Translator *t, Op op G_GNUC_UNUSED) {
    Graph *g = t->graph;
    uint64_t infinity = type_infinity_bits(t->type);
    uint64_t normal = type_min_normal_bits(t->type);
    // Magnitudes from `low` up to `high`. PTX counts zero as normal.
    const struct {
        const char *name;
        uint64_t low, high;
    } classes[] = {
        {"finite", 0, infinity},     {"infinite", infinity, infinity + 1},
        {"number", 0, infinity + 1}, {"notanumber", infinity + 1, type_sign_bit(t->type)},
        {"subnormal", 1, normal},    {"normal", normal, infinity}};
    size_t c = 0;
    while (c + 1 < G_N_ELEMENTS(classes) && !has(t, classes[c].name))
        c++;
    Node *x = input(t, 1);
    Type word = node_word(x);
    Node *size = OPERATION(g, OP_AND, word, x, graph_constant(g, word, type_nan_bits(t->type)));
    Node *above = OPERATION(g, OP_SUB, word, size, graph_constant(g, word, classes[c].low));
    Node *holds = OPERATION(g, OP_LESS, word, above,
                            graph_constant(g, word, classes[c].high - classes[c].low));
    if (has(t, "normal"))
        holds = OPERATION(g, OP_OR, TYPE_U32, holds,
                          OPERATION(g, OP_EQUAL, word, size, graph_constant(g, word, 0)));
    write_register(t, &t->operands[0], holds);
    return NULL;
}

#define COMPARISONS "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan and or xor ftz "

const Form compare_forms[] = {
    {"setp", TAKES_NUMBER, 3, 4, OP_SELECT, set_predicate, COMPARISONS},
    {"set", TAKES_NUMBER | TAKES_TWO_NUMBERS, 3, 4, OP_SELECT, set_value, COMPARISONS},
    {"selp", TAKES_NUMBER, 4, 4, OP_SELECT, select_by_predicate, ""},
    {"slct", TAKES_NUMBER | TAKES_TWO_NUMBERS, 4, 4, OP_SELECT, select_by_sign, "ftz "},
    {"testp", TAKES_FLOAT, 2, 2, OP_SELECT, test_class,
     "finite infinite number notanumber normal subnormal "},
    {0},
};
