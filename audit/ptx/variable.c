// Parses the declarations of PTX variables, parameters and registers.
#include "ptx/parser.h"

bool parser_at_variable(const Parser *parser) {
    static const char *const spaces[] = {".reg",    ".param",  ".local", ".const",
                                         ".global", ".shared", ".tex",   ".sreg"};
    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++)
        if (lexer_is(&parser->lexer, spaces[i]))
            return true;
    return false;
}

PtxVariable parse_variable_type(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    PtxVariable variable = {.space = parse_directive(parser), .vector = 1, .elements = 1};
    while (lexer->kind == TOKEN_DIRECTIVE) {
        const char *word = parse_directive(parser);
        if (g_str_equal(word, "align")) {
            variable.alignment = (int)(parse_count(parser) & 0xffffff);
        } else if (g_str_equal(word, "attribute")) {
            lexer_skip_past(lexer, ")");
            lexer_accept(lexer, ")");
        } else if (word[0] == 'v' && g_ascii_isdigit(word[1])) {
            variable.vector = word[1] - '0';
        } else if (!variable.type) {
            variable.type = word;
        }
    }
    if (!variable.type)
        lexer_fail(lexer, "a type");
    return variable;
}

static void skip_initializer(Lexer *lexer) {
    if (lexer_is(lexer, "{")) {
        lexer_skip_braces(lexer);
        return;
    }
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, ";") && !lexer_is(lexer, ","))
        lexer_next(lexer);
}

PtxVariable parse_declarator(Parser *parser, PtxVariable variable) {
    Lexer *lexer = &parser->lexer;
    variable.name = parse_name(parser);
    if (lexer_accept(lexer, "<")) {
        variable.range = (int)(parse_count(parser) & G_MAXINT);
        lexer_expect(lexer, ">");
    }
    while (lexer_accept(lexer, "[")) {
        variable.elements *= lexer_is(lexer, "]") ? 0 : parse_operand(parser, false).bits;
        lexer_expect(lexer, "]");
    }
    if (lexer_accept(lexer, "=")) {
        variable.initializer = lexer->start;
        skip_initializer(lexer);
    }
    return variable;
}

void parse_variables(Parser *parser, bool external, GHashTable *table) {
    PtxVariable common = parse_variable_type(parser);
    common.external = external;
    do {
        PtxVariable *variable = parser_keep(parser, g_new(PtxVariable, 1));
        *variable = parse_declarator(parser, common);
        // `%r` and `%r<4>` may stand in one scope.
        char *key = variable->range ? parser_keep(parser, g_strconcat(variable->name, "<", NULL))
                                    : (char *)variable->name;
        if (!external || !g_hash_table_contains(table, key))
            g_hash_table_insert(table, key, variable);
    } while (lexer_accept(&parser->lexer, ","));
    lexer_expect(&parser->lexer, ";");
}
