// Builds the syntax tree of an expression.
#include "expr/parser.h"

#include "core/number.h"
#include "expr/prelude.h"

#define NEEDS_SOURCE "put the code in a file and audit it with --source"

typedef struct {
    Expr *expr;
    const Token *next;
    GString *prelude;
    int depth;
    GError **error;
} ExprParser;

typedef struct {
    const char *sign;
    int precedence;
    Meaning meaning;
    FunctionId function; // with MEANING_FUNCTION, FUNCTION_NONE marks an operator on bits
} Operator;

static const Operator binary_operators[] = {
    {"||", 1, MEANING_OR, FUNCTION_NONE},
    {"&&", 2, MEANING_AND, FUNCTION_NONE},
    {"|", 3, MEANING_FUNCTION, FUNCTION_NONE},
    {"^", 4, MEANING_FUNCTION, FUNCTION_NONE},
    {"&", 5, MEANING_FUNCTION, FUNCTION_NONE},
    {"==", 6, MEANING_EQUAL, FUNCTION_NONE},
    {"!=", 6, MEANING_NOT_EQUAL, FUNCTION_NONE},
    {"<", 7, MEANING_LESS, FUNCTION_NONE},
    {"<=", 7, MEANING_LESS_EQUAL, FUNCTION_NONE},
    {">", 7, MEANING_GREATER, FUNCTION_NONE},
    {">=", 7, MEANING_GREATER_EQUAL, FUNCTION_NONE},
    {"<<", 8, MEANING_FUNCTION, FUNCTION_NONE},
    {">>", 8, MEANING_FUNCTION, FUNCTION_NONE},
    {"+", 9, MEANING_FUNCTION, FUNCTION_ADD},
    {"-", 9, MEANING_FUNCTION, FUNCTION_SUB},
    {"*", 10, MEANING_FUNCTION, FUNCTION_MUL},
    {"/", 10, MEANING_FUNCTION, FUNCTION_DIV},
    {"%", 10, MEANING_FUNCTION, FUNCTION_FMOD},
    {0},
};

static const Operator unary_operators[] = {
    {"+", 0, MEANING_FUNCTION, FUNCTION_IDENTITY},
    {"-", 0, MEANING_NEGATE, FUNCTION_NONE},
    {"!", 0, MEANING_NOT, FUNCTION_NONE},
    {"~", 0, MEANING_FUNCTION, FUNCTION_NONE},
    {0},
};

static const Operator conditional_operator = {"?", 0, MEANING_SELECT, FUNCTION_NONE};

// The words that types are made of, other than those of stdint.h.
static const char *const type_words[] = {
    "const", "signed", "unsigned", "bool",   "char",          "short",       "int", "long",
    "float", "double", "half",     "__half", "__nv_bfloat16", "nv_bfloat16", NULL};

static const char *const keywords[] = {"auto",
                                       "case",
                                       "class",
                                       "const_cast",
                                       "constexpr",
                                       "decltype",
                                       "do",
                                       "else",
                                       "for",
                                       "if",
                                       "new",
                                       "nullptr",
                                       "reinterpret_cast",
                                       "return",
                                       "sizeof",
                                       "static",
                                       "struct",
                                       "switch",
                                       "template",
                                       "this",
                                       "void",
                                       "volatile",
                                       "while",
                                       NULL};

static ExprNode *parse_conditional(ExprParser *parser);
static ExprNode *parse_unary(ExprParser *parser);

static bool is(const Token *token, const char *text) {
    return strcmp(token->text, text) == 0;
}

static bool accept(ExprParser *parser, const char *text) {
    bool found = is(parser->next, text);
    parser->next += found;
    return found;
}

// From the start of `first` to the end of the last token taken.
static TextSpan span_from(const ExprParser *parser, const Token *first) {
    return (TextSpan){first->span.start, parser->next[-1].span.end};
}

static bool fail_expected(const ExprParser *parser, const char *wanted) {
    const Token *token = parser->next;
    const char *advice = "";
    if (is(token, "**"))
        advice = "; write powf(a, b) for a power";
    else if (is(token, ".") || is(token, "->") || is(token, "["))
        advice = "; give each member or element a plain name, such as v_x";
    else if (is(token, "=") || is(token, "+=") || is(token, "-=") || is(token, "*=") ||
             is(token, "/="))
        advice = "; give only the value, without an assignment, or == to compare";
    else if (is(token, "{") || is(token, ";"))
        advice = "; for statements, " NEEDS_SOURCE;
    if (token->kind == TOKEN_END)
        return expr_fail(parser->expr, token->span, parser->error, "expected %s before the end",
                         wanted);
    return expr_fail(parser->expr, token->span, parser->error, "expected %s, not '%.40s'%s", wanted,
                     token->text, advice);
}

static bool expect(ExprParser *parser, const char *sign) {
    g_autofree char *quoted = g_strdup_printf("'%s'", sign);
    return accept(parser, sign) || fail_expected(parser, quoted);
}

static ExprNode *node_new(const ExprParser *parser, NodeKind kind, TextSpan span) {
    return APPEND(parser->expr->nodes, RECORD(ExprNode, .kind = kind, .span = span, .head = span));
}

static ExprNode *constant_new(const ExprParser *parser, TextSpan span, Type type, uint64_t bits) {
    ExprNode *node = node_new(parser, NODE_CONSTANT, span);
    node->type = type;
    node->bits = bits;
    return node;
}

static ExprNode *named_constant(const ExprParser *parser, TextSpan span, const Constant *constant) {
    prelude_add_constant(parser->prelude, constant);
    uint64_t bits = type_is_float(constant->type)
                        ? bits_of(constant->type, constant->value)
                        : (uint64_t)(int64_t)constant->value & type_mask(constant->type);
    return constant_new(parser, span, constant->type, bits);
}

static ExprNode *resolved(const ExprParser *parser, ExprNode *node) {
    if (!node_set_type(parser->expr, node, parser->error))
        return NULL;
    prelude_add_type(parser->prelude, node->type);
    prelude_add_type(parser->prelude, node->callee.parameters);
    return node;
}

static ExprNode *apply(const ExprParser *parser, const Operator *op, const Token *sign,
                       ExprNode *const *operands, int count) {
    TextSpan span = {MIN(sign->span.start, operands[0]->span.start), operands[count - 1]->span.end};
    ExprNode *node = node_new(parser, NODE_OPERATOR, span);
    node->head = sign->span;
    node->count = count;
    memcpy(node->operands, operands, (size_t)count * sizeof *operands);
    Meaning meaning = op->meaning;
    if (meaning == MEANING_FUNCTION && op->function == FUNCTION_NONE)
        return node_resolve_bitwise(parser->expr, node, sign->text[0], parser->error) ? node : NULL;
    if (count > 1 && meaning != MEANING_AND && meaning != MEANING_OR)
        parser->expr->mixes_16_bits |= type_is_narrow_float(operands[count - 2]->type) !=
                                       type_is_narrow_float(operands[count - 1]->type);
    bool numeric =
        meaning == MEANING_FUNCTION || meaning == MEANING_NEGATE || meaning == MEANING_SELECT;
    node->callee = (Callee){.meaning = meaning,
                            .function = op->function,
                            .arity = count,
                            .typing = TYPING_COMMON,
                            .result = numeric ? TYPE_COUNT : TYPE_BOOL};
    return resolved(parser, node);
}

static ExprNode *cast(const ExprParser *parser, const Token *first, Type type, ExprNode *operand) {
    ExprNode *node = node_new(parser, NODE_CAST, span_from(parser, first));
    node->count = 1;
    node->operands[0] = operand;
    node->callee = (Callee){
        .function = FUNCTION_IDENTITY, .arity = 1, .parameters = operand->type, .result = type};
    return resolved(parser, node);
}

static bool is_type_word(const Token *token) {
    Type type;
    return g_strv_contains(type_words, token->text) ||
           (g_str_has_suffix(token->text, "_t") && type_parse(token->text, &type, NULL));
}

static bool parse_type(ExprParser *parser, Type *type) {
    const Token *first = parser->next;
    g_autoptr(GString) words = g_string_new(NULL);
    for (; is_type_word(parser->next); parser->next++)
        if (!is(parser->next, "const"))
            g_string_append_printf(words, "%s%s", words->len ? " " : "", parser->next->text);
    if (parser->next == first)
        return fail_expected(parser, "a type");
    g_string_replace(words, "long int", "long", 1);
    g_string_replace(words, "short int", "short", 1);
    if (!type_parse(words->str, type, NULL) || is(parser->next, "*") || is(parser->next, "&"))
        return expr_fail(parser->expr, span_from(parser, first), parser->error,
                         "a cast here takes a plain number type, such as float or int");
    if (strstr(words->str, "int") && g_str_has_suffix(words->str, "_t"))
        prelude_add_typedef(parser->prelude, words->str, *type);
    return true;
}

static ExprNode *parse_parenthesised(ExprParser *parser) {
    const Token *first = parser->next;
    ExprNode *node = expect(parser, "(") ? parse_conditional(parser) : NULL;
    if (!node || !expect(parser, ")"))
        return NULL;
    node->span = span_from(parser, first);
    return node;
}

static bool parse_type_argument(ExprParser *parser, Type *type) {
    return expect(parser, "<") && parse_type(parser, type) && expect(parser, ">");
}

// static_cast<T>(x) or T(x).
static ExprNode *parse_named_cast(ExprParser *parser) {
    const Token *first = parser->next;
    Type type;
    if (!(accept(parser, "static_cast") ? parse_type_argument : parse_type)(parser, &type))
        return NULL;
    ExprNode *operand = expect(parser, "(") ? parse_conditional(parser) : NULL;
    return operand && expect(parser, ")") ? cast(parser, first, type, operand) : NULL;
}

// The rest of numeric_limits<T>::member(), which becomes a constant's name in the source.
static ExprNode *parse_limit(ExprParser *parser, const Token *first) {
    Type type;
    if (!parse_type_argument(parser, &type) || !expect(parser, "::"))
        return NULL;
    const Constant *constant = constant_of_limits(type, parser->next->text);
    if (!constant) {
        fail_expected(parser, "a limit of float or double, such as max or epsilon");
        return NULL;
    }
    parser->next++;
    if (!expect(parser, "(") || !expect(parser, ")"))
        return NULL;
    TextSpan span = span_from(parser, first);
    expr_blank(parser->expr, span);
    memcpy(parser->expr->source + span.start, constant->name, strlen(constant->name));
    return named_constant(parser, span, constant);
}

static bool parse_operands(ExprParser *parser, ExprNode *node, const char *name) {
    if (!expect(parser, "("))
        return false;
    int count = 0;
    for (bool more = !is(parser->next, ")"); more; more = accept(parser, ",")) {
        ExprNode *operand = parse_conditional(parser);
        if (!operand)
            return false;
        if (count < node->callee.arity)
            node->operands[count] = operand;
        count++;
    }
    if (!expect(parser, ")"))
        return false;
    node->count = node->callee.arity;
    node->span.end = parser->next[-1].span.end;
    return count == node->count ||
           expr_fail(parser->expr, node->span, parser->error, "%s takes %d argument%s, not %d",
                     name, node->count, node->count == 1 ? "" : "s", count);
}

static ExprNode *parse_call(ExprParser *parser, const Token *first, bool in_std) {
    const Token *token = parser->next - 1;
    ExprNode *node = node_new(parser, NODE_CALL, span_from(parser, first));
    g_autofree char *name = g_strconcat("std__", token->text, NULL);
    if (in_std && callee_find(name, &node->callee)) {
        expr_blank(parser->expr, node->head);
        memcpy(parser->expr->source + token->span.end - strlen(name), name, strlen(name));
    } else if (!callee_find(token->text, &node->callee)) {
        expr_fail(parser->expr, node->head, parser->error,
                  "%.40s is not a CUDA math function whose exact value is known; "
                  "check its spelling, or " NEEDS_SOURCE,
                  token->text);
        return NULL;
    }
    if (!parse_operands(parser, node, token->text))
        return NULL;
    if (is(token, "__hadd") && !type_is_narrow_float(node->operands[0]->type) &&
        !type_is_narrow_float(node->operands[1]->type)) {
        expr_fail(parser->expr, node->head, parser->error,
                  "on anything but 16-bit floats, __hadd is the mean of two integers; "
                  "give --type f16, or write +");
        return NULL;
    }
    prelude_add_call(parser->prelude, token->text, &node->callee, node->operands);
    return resolved(parser, node);
}

static ExprNode *argument(const ExprParser *parser, const Token *token) {
    Expr *expr = parser->expr;
    int index = 0;
    while (index < expr->arity && !is(token, expr->names[index]))
        index++;
    if (index == MAX_ARGUMENTS) {
        expr_fail(expr, token->span, parser->error,
                  "%.40s is a ninth argument, and the limit is %d; put numbers in place of some",
                  token->text, MAX_ARGUMENTS);
        return NULL;
    }
    if (index == expr->arity)
        expr->names[expr->arity++] = g_strdup(token->text);
    ExprNode *node = node_new(parser, NODE_ARGUMENT, token->span);
    node->type = expr->type;
    node->argument = index;
    return node;
}

// Takes ::, mathaudit::, std:: or cuda::std::, which NVRTC does not know, and blanks it. Returns
// whether it names the standard library.
static bool skip_qualifier(ExprParser *parser) {
    const Token *first = parser->next;
    accept(parser, "::");
    if ((is(parser->next, "cuda") || is(parser->next, "mathaudit")) && is(parser->next + 1, "::"))
        parser->next += 2;
    bool in_std = is(parser->next, "std") && is(parser->next + 1, "::");
    parser->next += in_std ? 2 : 0;
    if (parser->next > first)
        expr_blank(parser->expr, span_from(parser, first));
    return in_std;
}

static ExprNode *parse_name(ExprParser *parser) {
    const Token *first = parser->next;
    bool in_std = skip_qualifier(parser);
    const Token *token = parser->next;
    if (token->kind != TOKEN_NAME || g_strv_contains(keywords, token->text)) {
        fail_expected(parser, "a value");
        return NULL;
    }
    // `half` is a likely name for a variable too.
    if (is(token, "static_cast") ||
        (is_type_word(token) && (!is(token, "half") || is(token + 1, "("))))
        return parse_named_cast(parser);
    parser->next++;
    if (is(token, "numeric_limits"))
        return parse_limit(parser, first);
    if (is(parser->next, "(") || token > first)
        return parse_call(parser, first, in_std);
    if (is(token, "true") || is(token, "false"))
        return constant_new(parser, token->span, TYPE_BOOL, is(token, "true"));
    const Constant *constant = constant_find(token->text);
    return constant ? named_constant(parser, token->span, constant) : argument(parser, token);
}

static bool starts_cast(const Token *token) {
    if (!is(token, "(") || !is_type_word(token + 1))
        return false;
    return is(token + 1, "half") ? is(token + 2, ")") : !is(token + 2, "(");
}

static const Operator *find_operator(const Operator *table, const Token *token) {
    while (table->sign && !is(token, table->sign))
        table++;
    return table->sign ? table : NULL;
}

static ExprNode *parse_operand(ExprParser *parser) {
    const Token *first = parser->next;
    const Operator *op = find_operator(unary_operators, first);
    Type type;
    uint64_t bits;
    if (op) {
        parser->next++;
        ExprNode *operand = parse_unary(parser);
        return operand ? apply(parser, op, first, &operand, 1) : NULL;
    }
    if (starts_cast(first)) {
        parser->next++;
        ExprNode *operand =
            parse_type(parser, &type) && expect(parser, ")") ? parse_unary(parser) : NULL;
        return operand ? cast(parser, first, type, operand) : NULL;
    }
    if (is(first, "("))
        return parse_parenthesised(parser);
    if (first->kind != TOKEN_NUMBER)
        return parse_name(parser);
    if (!literal_parse(parser->expr, parser->next++, &type, &bits, parser->error))
        return NULL;
    return constant_new(parser, first->span, type, bits);
}

static ExprNode *nested(ExprParser *parser, ExprNode *(*parse)(ExprParser *)) {
    if (parser->depth > EXPR_MAX_NESTING) {
        expr_fail(parser->expr, parser->next->span, parser->error,
                  "it nests more than %d deep here; " NEEDS_SOURCE, EXPR_MAX_NESTING);
        return NULL;
    }
    parser->depth++;
    ExprNode *node = parse(parser);
    parser->depth--;
    return node;
}

static ExprNode *parse_unary(ExprParser *parser) {
    return nested(parser, parse_operand);
}

static ExprNode *parse_binary(ExprParser *parser, int least_precedence) {
    enum { ORDERING_PRECEDENCE = 7 };
    int last_precedence = 0;
    ExprNode *left = parse_unary(parser);
    while (left) {
        const Token *sign = parser->next;
        const Operator *op = find_operator(binary_operators, sign);
        if (!op || op->precedence < least_precedence)
            break;
        if (op->precedence == ORDERING_PRECEDENCE && last_precedence == ORDERING_PRECEDENCE) {
            expr_fail(parser->expr, sign->span, parser->error,
                      "C would compare the 0 or 1 of the first comparison; write a <= x && x <= b");
            return NULL;
        }
        last_precedence = op->precedence;
        parser->next++;
        ExprNode *operands[] = {left, parse_binary(parser, op->precedence + 1)};
        left = operands[1] ? apply(parser, op, sign, operands, 2) : NULL;
    }
    return left;
}

static ExprNode *parse_conditional(ExprParser *parser) {
    ExprNode *operands[3] = {parse_binary(parser, 1)};
    const Token *sign = parser->next;
    if (!operands[0] || !accept(parser, "?"))
        return operands[0];
    operands[1] = nested(parser, parse_conditional);
    operands[2] = operands[1] && expect(parser, ":") ? nested(parser, parse_conditional) : NULL;
    return operands[2] ? apply(parser, &conditional_operator, sign, operands, 3) : NULL;
}

bool parse_tokens(Expr *expr, const Token *tokens, GError **error) {
    g_autoptr(GString) prelude = g_string_new(NULL);
    ExprParser parser = {expr, tokens, prelude, 0, error};
    prelude_add_type(prelude, expr->type);
    if (accept(&parser, "return"))
        expr_blank(expr, tokens->span);
    expr->root = parse_conditional(&parser);
    if (!expr->root)
        return false;
    const Token *rest = parser.next;
    for (; is(rest, ";"); rest++)
        expr_blank(expr, rest->span);
    expr->prelude = g_strdup(prelude->str);
    return rest->kind == TOKEN_END || fail_expected(&parser, "an operator or the end");
}
