// The smallest steps of the PTX parser: names, directives, counts and file names.
#include "ptx/parser.h"

#include <stdlib.h>
#include <string.h>

Parser parser_start(PtxModule *module, const char *at) {
    return (Parser){.module = module, .lexer = lexer_start(module->text, at)};
}

void *parser_keep(Parser *parser, void *memory) {
    g_ptr_array_add(parser->module->allocations, memory);
    return memory;
}

void *parser_keep_array(Parser *parser, GArray *array, int *count) {
    *count = (int)array->len;
    return parser_keep(parser, g_array_free(array, false));
}

static const char *take(Parser *parser, TokenKind kind, const char *expected) {
    Lexer *lexer = &parser->lexer;
    if (lexer->kind != kind) {
        lexer_fail(lexer, expected);
        return ".";
    }
    const char *text =
        g_string_chunk_insert_len(parser->module->strings, lexer->start, (gssize)lexer->length);
    lexer_next(lexer);
    return text;
}

const char *parse_name(Parser *parser) {
    return take(parser, TOKEN_NAME, "a name");
}

const char *parse_directive(Parser *parser) {
    return take(parser, TOKEN_DIRECTIVE, "a directive") + 1;
}

uint64_t parse_count(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    bool binary = lexer->start[0] == '0' && g_ascii_tolower(lexer->start[1]) == 'b';
    char *end = NULL;
    uint64_t value = strtoull(lexer->start + (binary ? 2 : 0), &end, binary ? 2 : 0);
    if (lexer->kind != TOKEN_NUMBER || end + (*end == 'U') != lexer->start + lexer->length)
        lexer_fail(lexer, "an integer");
    lexer_next(lexer);
    return value;
}

void parser_descend(Parser *parser) {
    if (++parser->depth > PTX_MAX_NESTING)
        lexer_fail(&parser->lexer, "no more than 256 levels of nesting");
}

int ptx_type_bits(const char *type) {
    static const struct {
        const char *name;
        int bits;
    } others[] = {{"pred", 1},  {"bf16", 16},  {"f16x2", 32}, {"bf16x2", 32},
                  {"tf32", 32}, {"u16x2", 32}, {"s16x2", 32}, {"f32x2", 64}};
    if (type[0] && strchr("busf", type[0]) && g_ascii_isdigit(type[1])) {
        char *end = NULL;
        long bits = strtol(type + 1, &end, 10);
        if (!*end && bits <= 128)
            return (int)bits;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_str_equal(type, others[i].name))
            return others[i].bits;
    return 0;
}

static char *parse_string(Parser *parser) {
    const char *quoted = take(parser, TOKEN_STRING, "a file name in quotes");
    g_autofree char *inner = g_strndup(quoted + 1, MAX(strlen(quoted), 2) - 2);
    return g_strcompress(inner);
}

void parse_file(Parser *parser) {
    int number = (int)parse_count(parser);
    char *path = parse_string(parser);
    // LLVM may give the directory and the name apart.
    if (parser->lexer.kind == TOKEN_STRING) {
        g_autofree char *directory = path;
        g_autofree char *name = parse_string(parser);
        path = g_build_filename(g_path_is_absolute(name) ? "" : directory, name, NULL);
    }
    g_hash_table_insert(parser->module->files, GINT_TO_POINTER(number), path);
    while (lexer_accept(&parser->lexer, ","))
        parse_count(parser);
}
