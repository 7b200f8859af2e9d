// Parses the body of a PTX function into instructions, with each name resolved in its scope.
#include "ptx/parser.h"

#include <stdlib.h>
#include <string.h>

typedef struct Scope {
    struct Scope *outer;
    GHashTable *variables;
    GHashTable *registers; // name to number + 1
    GHashTable *labels;    // name to instruction + 1
} Scope;

typedef struct {
    Parser parser;
    Scope *scope;
    GArray *instructions;
    int registers;
    const PtxLocation *location;
    GHashTable *locations; // the latest with each file, line and column
} BodyParser;

static guint hash_location(gconstpointer key) {
    const PtxLocation *location = key;
    return ((guint)location->line * 131 + (guint)location->column) * 131 + (guint)location->file;
}

static gboolean same_place(gconstpointer left, gconstpointer right) {
    const PtxLocation *a = left;
    const PtxLocation *b = right;
    return a->file == b->file && a->line == b->line && a->column == b->column;
}

static PtxLocation *parse_place(Parser *parser) {
    PtxLocation *place = parser_keep(parser, g_new0(PtxLocation, 1));
    place->file = (int)parse_count(parser);
    place->line = (int)parse_count(parser);
    place->column = (int)parse_count(parser);
    return place;
}

static void parse_location(BodyParser *body) {
    Parser *parser = &body->parser;
    PtxLocation *location = parse_place(parser);
    while (lexer_accept(&parser->lexer, ",")) {
        if (lexer_accept(&parser->lexer, "function_name")) {
            location->function_name =
                parser->lexer.kind == TOKEN_NAME ? parse_name(parser) : parse_directive(parser);
            if (lexer_accept(&parser->lexer, "+"))
                location->function_name_offset = (int)(parse_count(parser) & G_MAXINT);
            continue;
        }
        lexer_expect(&parser->lexer, "inlined_at");
        // It names only the nearest caller, whose own .loc came earlier with the rest of the chain.
        const PtxLocation *caller = parse_place(parser);
        const PtxLocation *known = g_hash_table_lookup(body->locations, caller);
        location->inlined_at = known ? known : caller;
    }
    g_hash_table_add(body->locations, location);
    body->location = location;
}

static const PtxVariable *find_in_scope(const Scope *scope, const char *name) {
    const PtxVariable *variable = g_hash_table_lookup(scope->variables, name);
    // The stem of a numbered name may itself end in digits.
    for (size_t stem = strlen(name); !variable && stem > 1 && g_ascii_isdigit(name[stem - 1]);) {
        stem--;
        g_autofree char *key = g_strndup(name, stem + 1);
        key[stem] = '<';
        variable = g_hash_table_lookup(scope->variables, key);
        if (variable && strtol(name + stem, NULL, 10) >= variable->range)
            variable = NULL;
    }
    return variable;
}

static int register_number(BodyParser *body, Scope *scope, const char *name) {
    int number = GPOINTER_TO_INT(g_hash_table_lookup(scope->registers, name));
    if (!number) {
        number = ++body->registers;
        g_hash_table_insert(scope->registers, (char *)name, GINT_TO_POINTER(number));
    }
    return number - 1;
}

static void resolve_variables(BodyParser *body, PtxOperand *operand) {
    for (int i = 0; i < operand->count; i++)
        resolve_variables(body, &operand->items[i]);
    if (operand->kind != PTX_NAME)
        return;
    Scope *scope = body->scope;
    while (scope && !(operand->variable = find_in_scope(scope, operand->name)))
        scope = scope->outer;
    if (!scope)
        operand->variable = g_hash_table_lookup(body->parser.module->variables, operand->name);
    if (scope && g_str_equal(operand->variable->space, "reg")) {
        operand->kind = PTX_REGISTER;
        operand->index = register_number(body, scope, operand->name);
    } else if (operand->variable) {
        operand->kind = PTX_VARIABLE;
    }
}

// A label may follow its uses, so they wait for the end of its scope.
static void resolve_labels(BodyParser *body, guint first) {
    for (guint i = first; i < body->instructions->len; i++) {
        const PtxInstruction *instruction = &g_array_index(body->instructions, PtxInstruction, i);
        for (int o = 0; o < instruction->count; o++) {
            PtxOperand *operand = &instruction->operands[o];
            if (operand->kind != PTX_NAME)
                continue;
            int target = GPOINTER_TO_INT(g_hash_table_lookup(body->scope->labels, operand->name));
            if (target) {
                operand->kind = PTX_LABEL;
                operand->index = target - 1;
            }
        }
    }
}

static void name_instruction(PtxModule *module, PtxInstruction *instruction, const char *mnemonic) {
    instruction->mnemonic = g_string_chunk_insert_const(module->strings, mnemonic);
    char **parts = g_hash_table_lookup(module->modifiers, instruction->mnemonic);
    if (!parts) {
        parts = g_strsplit(mnemonic, ".", -1);
        g_hash_table_insert(module->modifiers, (char *)instruction->mnemonic, parts);
    }
    instruction->opcode = parts[0];
    instruction->modifiers = (const char *const *)parts + 1;
}

static void add_instruction(BodyParser *body, PtxInstruction instruction, const char *mnemonic) {
    name_instruction(body->parser.module, &instruction, mnemonic);
    PtxOperand operands =
        parse_operands(&body->parser, PTX_LIST, ";", g_str_equal(instruction.opcode, "call"));
    resolve_variables(body, &operands);
    instruction.count = operands.count;
    instruction.operands = operands.items;
    instruction.location = body->location;
    g_array_append_val(body->instructions, instruction);
}

static void parse_instruction_or_label(BodyParser *body) {
    Parser *parser = &body->parser;
    Lexer *lexer = &parser->lexer;
    PtxInstruction instruction = {.text = lexer->start};
    if (lexer_accept(lexer, "@")) {
        instruction.guard = parser_keep(parser, g_new0(PtxOperand, 1));
        instruction.guard->kind = PTX_NAME;
        instruction.guard->negated = lexer_accept(lexer, "!");
        instruction.guard->name = parse_name(parser);
        resolve_variables(body, instruction.guard);
    }
    const char *name = parse_name(parser);
    if (lexer_accept(lexer, ":")) {
        g_hash_table_insert(body->scope->labels, (char *)name,
                            GINT_TO_POINTER((int)body->instructions->len + 1));
        return;
    }
    g_autoptr(GString) mnemonic = g_string_new(name);
    for (; lexer->kind == TOKEN_DIRECTIVE; lexer_next(lexer))
        g_string_append_len(mnemonic, lexer->start, (gssize)lexer->length);
    add_instruction(body, instruction, mnemonic->str);
}

static void parse_scope(BodyParser *body, const PtxFunction *function);

static void parse_statement(BodyParser *body) {
    Parser *parser = &body->parser;
    Lexer *lexer = &parser->lexer;
    const char *start = lexer->start;
    if (lexer->kind == TOKEN_NAME || lexer_is(lexer, "@"))
        parse_instruction_or_label(body);
    else if (lexer_accept(lexer, ".loc"))
        parse_location(body);
    else if (lexer_is(lexer, "{"))
        parse_scope(body, NULL);
    else if (parser_at_variable(parser))
        parse_variables(parser, false, body->scope->variables);
    else if (lexer_accept(lexer, ".branchtargets"))
        add_instruction(body, (PtxInstruction){.text = start}, "branchtargets");
    else if (lexer_accept(lexer, ".file"))
        parse_file(parser);
    else if (lexer->kind == TOKEN_DIRECTIVE || lexer_is(lexer, ";"))
        lexer_skip_past(lexer, ";");
    else
        lexer_fail(lexer, "an instruction");
}

static void declare(Scope *scope, PtxVariable *variables, int count) {
    for (int i = 0; i < count; i++)
        g_hash_table_insert(scope->variables, (char *)variables[i].name, &variables[i]);
}

// `function` is given for its outermost scope, which holds its parameters.
static void parse_scope(BodyParser *body, const PtxFunction *function) {
    Lexer *lexer = &body->parser.lexer;
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) registers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    Scope scope = {body->scope, variables, registers, labels};
    body->scope = &scope;
    if (function) {
        declare(&scope, function->results, function->result_count);
        declare(&scope, function->parameters, function->parameter_count);
    }
    guint first = body->instructions->len;
    parser_descend(&body->parser);
    lexer_expect(lexer, "{");
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, "}"))
        parse_statement(body);
    lexer_expect(lexer, "}");
    body->parser.depth--;
    resolve_labels(body, first);
    body->scope = scope.outer;
}

const PtxBody *ptx_body(PtxModule *module, PtxFunction *function, GError **error) {
    if (function->body)
        return function->body;
    if (!function->body_text)
        return null_input(error, "the PTX declares %s but does not define it", function->name);
    g_autoptr(GHashTable) locations = g_hash_table_new(hash_location, same_place);
    BodyParser reader = {.parser = parser_start(module, function->body_text),
                         .instructions = g_array_new(false, false, sizeof(PtxInstruction)),
                         .locations = locations};
    parse_scope(&reader, function);
    PtxBody *body = parser_keep(&reader.parser, g_new0(PtxBody, 1));
    body->instructions = parser_keep_array(&reader.parser, reader.instructions, &body->count);
    body->registers = reader.registers;
    if (lexer_finish(&reader.parser.lexer, error))
        function->body = body;
    return function->body;
}
