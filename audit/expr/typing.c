// C++'s rules for the types of an expression, and for what it computes on constants.

#include "core/number.h"
#include "expr/parser.h"

static Type promoted(Type type) {
    return !type_is_float(type) && type_bits(type) < 32 ? TYPE_I32 : type;
}

// The usual arithmetic conversions.
static Type common_type(Type a, Type b) {
    a = promoted(a);
    b = promoted(b);
    if (type_is_float(a) != type_is_float(b))
        return type_is_float(a) ? a : b;
    if (type_bits(a) != type_bits(b))
        return type_bits(a) > type_bits(b) ? a : b;
    if (type_is_float(a))
        return a == b ? a : TYPE_F32;
    return type_is_signed_integer(a) ? b : a;
}

// An integer's two's complement, in 64 bits.
static uint64_t extended(const ExprNode *node) {
    uint64_t sign = type_is_signed_integer(node->type) ? type_sign_bit(node->type) : 0;
    return (node->bits ^ sign) - sign;
}

static uint64_t integer_of(Type type, double value) {
    bool is_signed = type_is_signed_integer(type);
    double limit = ldexp(1, type_bits(type) - is_signed);
    if (value >= limit)
        return type_mask(type) >> is_signed;
    if (value > 0)
        return (uint64_t)value;
    return is_signed && value < 0 ? (uint64_t)(int64_t)fmax(value, -limit) & type_mask(type) : 0;
}

static void convert_constant(ExprNode *node, Type type) {
    if (node->kind != NODE_CONSTANT || node->type == type)
        return;
    double value = value_of(node->type, node->bits);
    node->bits = type_is_float(type)         ? bits_of(type, value)
                 : type == TYPE_BOOL         ? value != 0
                 : type_is_float(node->type) ? integer_of(type, value)
                                             : extended(node) & type_mask(type);
    node->type = type;
}

static void become_constant(ExprNode *node, uint64_t bits) {
    node->kind = NODE_CONSTANT;
    node->bits = bits & type_mask(node->type);
    node->count = 0;
}

static bool operands_are_constant(const ExprNode *node) {
    for (int o = 0; o < node->count; o++)
        if (node->operands[o]->kind != NODE_CONSTANT)
            return false;
    return true;
}

// Whether an operand is a condition or an exponent, which takes no part in the common type.
static bool stands_apart(const Callee *callee, int operand) {
    Meaning meaning = callee->meaning;
    return meaning == MEANING_AND || meaning == MEANING_OR || meaning == MEANING_NOT ||
           (meaning == MEANING_SELECT && operand == 0) ||
           ((meaning == MEANING_LDEXP || callee->integer_exponent) && operand == 1);
}

static Type parameter_type(const ExprNode *node) {
    if (node->callee.typing == TYPING_FIXED)
        return node->callee.parameters;
    Type type = TYPE_I32;
    for (int o = 0; o < node->count; o++) {
        Type operand = node->operands[o]->type;
        if (node->callee.typing == TYPING_NARROW && type_is_narrow_float(operand))
            return operand;
        if (node->callee.typing == TYPING_OVERLOADED)
            operand = type_is_float(operand) && operand != TYPE_F64 ? TYPE_F32 : TYPE_F64;
        if (!stands_apart(&node->callee, o))
            type = common_type(type, operand);
    }
    return type;
}

static uint64_t integer_quotient(const ExprNode *a, const ExprNode *b) {
    if (!type_is_signed_integer(a->type))
        return a->bits / b->bits;
    if (extended(b) == UINT64_MAX)
        return -a->bits;
    return (uint64_t)((int64_t)extended(a) / (int64_t)extended(b));
}

static void fold_integers(ExprNode *node) {
    const ExprNode *a = node->operands[0];
    const ExprNode *b = node->operands[1];
    switch (node->callee.function) {
    case FUNCTION_ADD:
        become_constant(node, a->bits + b->bits);
        break;
    case FUNCTION_SUB:
        become_constant(node, a->bits - b->bits);
        break;
    case FUNCTION_MUL:
        become_constant(node, a->bits * b->bits);
        break;
    case FUNCTION_DIV:
        become_constant(node, integer_quotient(a, b));
        break;
    case FUNCTION_FMOD:
        become_constant(node, a->bits - integer_quotient(a, b) * b->bits);
        break;
    default:
        break;
    }
}

static void fold(ExprNode *node) {
    ExprNode *first = node->operands[0];
    bool floating = type_is_float(node->type);
    if (node->callee.meaning == MEANING_FROM_BITS) {
        become_constant(node, first->bits);
    } else if (node->callee.meaning == MEANING_NEGATE) {
        become_constant(node, floating ? first->bits ^ type_sign_bit(node->type) : -first->bits);
    } else if (node->callee.function == FUNCTION_IDENTITY && !node->callee.directed) {
        convert_constant(first, node->type);
        become_constant(node, first->bits);
    } else if (node->kind == NODE_OPERATOR && node->count == 2 && !floating) {
        fold_integers(node);
    }
}

static bool check_operator(const Expr *expr, const ExprNode *node, GError **error) {
    FunctionId function = node->callee.function;
    if (function == FUNCTION_FMOD && type_is_float(node->type))
        return expr_fail(expr, node->head, error, "%% takes integers; write fmodf(a, b)");
    if ((function == FUNCTION_DIV || function == FUNCTION_FMOD) && !type_is_float(node->type) &&
        node->operands[1]->kind == NODE_CONSTANT && node->operands[1]->bits == 0)
        return expr_fail(expr, node->span, error,
                         "this divides an integer by zero; write 0.0f for a float");
    return true;
}

bool node_set_type(const Expr *expr, ExprNode *node, GError **error) {
    if (node->callee.integer_exponent && type_is_float(node->operands[1]->type))
        return expr_fail(expr, node->operands[1]->span, error,
                         "this exponent must be an integer; cast it with (int), or call safe_powf");
    Type parameters = parameter_type(node);
    node->callee.parameters = parameters;
    node->type = node->callee.result == TYPE_COUNT ? parameters : node->callee.result;
    for (int o = 0; o < node->count; o++)
        if (!stands_apart(&node->callee, o))
            convert_constant(node->operands[o], parameters);
    if (node->kind == NODE_OPERATOR && !check_operator(expr, node, error))
        return false;
    if (operands_are_constant(node))
        fold(node);
    else if (node->callee.meaning == MEANING_FROM_BITS)
        return expr_fail(expr, node->span, error,
                         "bit patterns have no value over the reals, except a constant's; "
                         "put this in a function and audit it with --source");
    return true;
}

bool node_resolve_bitwise(const Expr *expr, ExprNode *node, char sign, GError **error) {
    ExprNode *a = node->operands[0];
    ExprNode *b = node->operands[node->count - 1];
    bool shift = sign == '<' || sign == '>';
    if (sign == '^' && type_is_float(common_type(a->type, b->type)))
        return expr_fail(expr, node->head, error, "^ is not a power in C; write powf(a, b)");
    if (!operands_are_constant(node) || type_is_float(common_type(a->type, b->type)))
        return expr_fail(expr, node->head, error,
                         "this operator works on bits, so here it takes only integer constants; "
                         "write && or || for a condition, or audit the code with --source");
    node->type = shift ? promoted(a->type) : common_type(a->type, b->type);
    if (shift && extended(b) >= (uint64_t)type_bits(node->type))
        return expr_fail(expr, b->span, error, "%s shifts by 0 to %d bits",
                         type_cuda_name(node->type), type_bits(node->type) - 1);
    uint64_t x = extended(a);
    uint64_t y = extended(b);
    bool negative = type_is_signed_integer(a->type) && x >> 63;
    become_constant(node, sign == '<'   ? x << y
                          : sign == '>' ? (negative ? ~(~x >> y) : x >> y)
                          : sign == '&' ? x & y
                          : sign == '|' ? x | y
                          : sign == '^' ? x ^ y
                                        : ~x);
    return true;
}
