// Parses the operands of PTX instructions, and the constant expressions in them.
#include "core/floats.h"
#include "ptx/parser.h"

static PtxOperand parse_expression(Parser *parser, int min_precedence);

static PtxOperand parse_number(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    const char *text = lexer->start;
    int prefix = text[0] == '0' ? g_ascii_tolower(text[1]) : 0;
    char *end = NULL;
    PtxOperand number = {.kind = prefix == 'f' ? PTX_F32 : PTX_F64};
    if (prefix == 'f' || prefix == 'd')
        number.bits = g_ascii_strtoull(text + 2, &end, 16);
    else if (prefix != 'x' && strcspn(text, ".eE,;") < lexer->length)
        number.bits = double_bits(g_ascii_strtod(text, &end));
    else
        return (PtxOperand){.kind = PTX_INTEGER, .bits = parse_count(parser)};
    if (end != text + lexer->length)
        lexer_fail(lexer, "a number");
    lexer_next(lexer);
    return number;
}

static PtxOperand parse_parenthesized(Parser *parser) {
    PtxOperand inner = parse_expression(parser, 0);
    lexer_expect(&parser->lexer, ")");
    return inner;
}

static PtxOperand parse_named(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    PtxOperand operand = {.kind = PTX_NAME, .name = parse_name(parser)};
    if (g_str_equal(operand.name, "generic") && lexer_accept(lexer, "("))
        return parse_parenthesized(parser);
    while (lexer->kind == TOKEN_DIRECTIVE && lexer->attached)
        operand.suffix = parse_directive(parser);
    return operand;
}

static PtxOperand parse_primary(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (lexer->kind == TOKEN_NAME)
        return parse_named(parser);
    if (lexer->kind != TOKEN_NUMBER) {
        lexer_fail(lexer, "an operand");
        return (PtxOperand){.kind = PTX_INTEGER};
    }
    PtxOperand number = parse_number(parser);
    if (!lexer_accept(lexer, "("))
        return number;
    PtxOperand masked = parse_parenthesized(parser);
    masked.byte_mask = number.bits;
    return masked;
}

static PtxOperand apply_prefix(char sign, PtxOperand operand) {
    if (sign == '+')
        return operand;
    if (operand.kind == PTX_INTEGER)
        operand.bits = sign == '-' ? -operand.bits : sign == '~' ? ~operand.bits : !operand.bits;
    else if (operand.kind == PTX_NAME)
        operand.negated = !operand.negated;
    else
        operand.bits ^= type_sign_bit(operand.kind == PTX_F32 ? TYPE_F32 : TYPE_F64);
    return operand;
}

static PtxOperand parse_unary(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    parser_descend(parser);
    char sign = lexer->start[0];
    PtxOperand operand;
    if (lexer->kind == TOKEN_SIGN && strchr("+-!~", sign)) {
        lexer_next(lexer);
        operand = apply_prefix(sign, parse_unary(parser));
    } else if (!lexer_accept(lexer, "(")) {
        operand = parse_primary(parser);
    } else if (lexer_accept(lexer, ".s64") || lexer_accept(lexer, ".u64")) {
        lexer_expect(lexer, ")");
        operand = parse_unary(parser);
    } else {
        operand = parse_parenthesized(parser);
    }
    parser->depth--;
    return operand;
}

// The sign, its precedence and its value for integers.
#define BINARY_OPERATORS(X)                                                                        \
    X("+", 9, a + b)                                                                               \
    X("-", 9, a - b)                                                                               \
    X("*", 10, (a) * (b))                                                                          \
    X("/", 10, b + 1 <= 1 ? a * b : (uint64_t)((int64_t)a / (int64_t)b))                           \
    X("%", 10, b ? a % b : 0)                                                                      \
    X("<<", 8, a << (b & 63))                                                                      \
    X(">>", 8, (uint64_t)((int64_t)a >> (b & 63)))                                                 \
    X("<", 7, (int64_t)a < (int64_t)b)                                                             \
    X(">", 7, (int64_t)a > (int64_t)b)                                                             \
    X("<=", 7, (int64_t)a <= (int64_t)b)                                                           \
    X(">=", 7, (int64_t)a >= (int64_t)b)                                                           \
    X("==", 6, a == b)                                                                             \
    X("!=", 6, a != b)                                                                             \
    X("&", 5, (a) & (b))                                                                           \
    X("^", 4, a ^ b)                                                                               \
    X("|", 3, a | b)                                                                               \
    X("&&", 2, (a) && (b))                                                                         \
    X("||", 1, a || b)

static int precedence_of(const Lexer *sign) {
    if (sign->kind != TOKEN_SIGN || strchr(",;]})", sign->start[0]))
        return 0;
#define MATCH(text, precedence, value)                                                             \
    if (lexer_is(sign, text))                                                                      \
        return precedence;
    BINARY_OPERATORS(MATCH)
#undef MATCH
    return 0;
}

static uint64_t apply_to_integers(const Lexer *sign, uint64_t a, uint64_t b) {
#define MATCH(text, precedence, value)                                                             \
    if (lexer_is(sign, text))                                                                      \
        return value;
    BINARY_OPERATORS(MATCH)
#undef MATCH
    return 0;
}

static PtxOperand apply_binary(Parser *parser, const Lexer *sign, PtxOperand a, PtxOperand b) {
    char c = sign->start[0];
    if (c == '|' && b.kind == PTX_NAME) {
        PtxOperand items[] = {a, b};
        return (PtxOperand){.kind = PTX_PAIR,
                            .count = 2,
                            .items = parser_keep(parser, g_memdup2(items, sizeof items))};
    }
    if (a.kind == PTX_F64 && b.kind == PTX_F64 && strchr("+-*/", c)) {
        double x = double_of_bits(a.bits);
        double y = double_of_bits(b.bits);
        a.bits = double_bits(c == '+' ? x + y : c == '-' ? x - y : c == '*' ? x * y : x / y);
    } else if (b.kind == PTX_INTEGER && (a.kind == PTX_INTEGER || a.kind == PTX_NAME)) {
        a.bits = apply_to_integers(sign, a.bits, b.bits);
    } else {
        lexer_fail(&parser->lexer, "constants of one type before this");
    }
    return a;
}

static PtxOperand parse_choice(Parser *parser, bool condition) {
    parser_descend(parser);
    PtxOperand if_true = parse_expression(parser, 0);
    lexer_expect(&parser->lexer, ":");
    PtxOperand if_false = parse_expression(parser, 0);
    parser->depth--;
    return condition ? if_true : if_false;
}

static PtxOperand parse_expression(Parser *parser, int min_precedence) {
    Lexer *lexer = &parser->lexer;
    PtxOperand left = parse_unary(parser);
    for (int precedence; (precedence = precedence_of(lexer)) > min_precedence;) {
        Lexer sign = *lexer;
        lexer_next(lexer);
        left = apply_binary(parser, &sign, left, parse_expression(parser, precedence));
    }
    return min_precedence == 0 && lexer_accept(lexer, "?") ? parse_choice(parser, left.bits) : left;
}

PtxOperand parse_operands(Parser *parser, PtxOperandKind kind, const char *closer, bool in_call) {
    GArray *items = g_array_new(false, false, sizeof(PtxOperand));
    parser_descend(parser);
    if (!lexer_is(&parser->lexer, closer)) {
        do {
            PtxOperand item = parse_operand(parser, in_call);
            g_array_append_val(items, item);
        } while (lexer_accept(&parser->lexer, ","));
    }
    parser->depth--;
    lexer_expect(&parser->lexer, closer);
    PtxOperand group = {.kind = kind};
    group.items = parser_keep_array(parser, items, &group.count);
    return group;
}

PtxOperand parse_operand(Parser *parser, bool in_call) {
    Lexer *lexer = &parser->lexer;
    if (in_call && lexer_accept(lexer, "("))
        return parse_operands(parser, PTX_LIST, ")", false);
    if (lexer_accept(lexer, "[")) {
        PtxOperand address = parse_operands(parser, PTX_ADDRESS, "]", false);
        lexer_accept(lexer, ".unified");
        return address;
    }
    if (lexer_accept(lexer, "{")) {
        PtxOperand vector = parse_operands(parser, PTX_VECTOR, "}", false);
        Lexer sign = *lexer;
        return lexer_accept(lexer, "|") ? apply_binary(parser, &sign, vector, parse_unary(parser))
                                        : vector;
    }
    PtxOperand operand = parse_expression(parser, 0);
    // An element of an array, `table[2]`, is an address with the index as its second item.
    if (operand.kind != PTX_NAME || !lexer_accept(lexer, "["))
        return operand;
    PtxOperand items[] = {operand, parse_expression(parser, 0)};
    lexer_expect(lexer, "]");
    return (PtxOperand){.kind = PTX_ADDRESS,
                        .count = 2,
                        .items = parser_keep(parser, g_memdup2(items, sizeof items))};
}
