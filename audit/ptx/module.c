// Parses the top level of a PTX module: functions, variables, files and debug strings.
#include "ptx/parser.h"

#include <string.h>

static PtxVariable *parse_parameters(Parser *parser, int *count) {
    Lexer *lexer = &parser->lexer;
    GArray *parameters = g_array_new(false, false, sizeof(PtxVariable));
    if (lexer_accept(lexer, "(") && !lexer_accept(lexer, ")")) {
        do {
            PtxVariable parameter = parse_declarator(parser, parse_variable_type(parser));
            g_array_append_val(parameters, parameter);
        } while (lexer_accept(lexer, ","));
        lexer_expect(lexer, ")");
    }
    return parser_keep_array(parser, parameters, count);
}

static void add_function(Parser *parser, const PtxFunction *function) {
    PtxModule *module = parser->module;
    PtxFunction *known = ptx_find_function(module, function->name);
    if (!known) {
        known = parser_keep(parser, g_new0(PtxFunction, 1));
        g_ptr_array_add(module->functions, known);
        g_hash_table_insert(module->functions_by_name, (char *)function->name, known);
    }
    if (!known->body_text)
        *known = *function;
}

static void parse_function(Parser *parser, bool is_kernel) {
    Lexer *lexer = &parser->lexer;
    PtxFunction function = {.is_kernel = is_kernel};
    if (lexer_accept(lexer, ".attribute")) {
        lexer_skip_past(lexer, ")");
        lexer_accept(lexer, ")");
    }
    function.results = parse_parameters(parser, &function.result_count);
    function.name = parse_name(parser);
    function.parameters = parse_parameters(parser, &function.parameter_count);
    // Tuning directives, such as .maxntid 256, 1, 1
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, "{") && !lexer_is(lexer, ";")) {
        function.in_clusters |= lexer_is(lexer, ".reqnctapercluster");
        if (lexer_is(lexer, ".pragma")) {
            lexer_skip_past(lexer, ";");
        } else if (lexer_accept(lexer, ".maxntid") || lexer_accept(lexer, ".reqntid")) {
            function.max_threads = parse_count(parser);
            while (lexer_accept(lexer, ","))
                function.max_threads *= parse_count(parser);
        } else {
            lexer_next(lexer);
        }
    }
    if (lexer_is(lexer, "{")) {
        function.body_text = lexer->start;
        lexer_skip_braces(lexer);
    } else {
        lexer_expect(lexer, ";");
    }
    add_function(parser, &function);
}

static void parse_section(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    bool holds_strings = lexer_is(lexer, ".debug_str");
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, "{"))
        lexer_next(lexer);
    if (holds_strings)
        parser->module->debug_text = lexer->start;
    lexer_skip_braces(lexer);
}

static void parse_alias(Parser *parser) {
    const char *alias = parse_name(parser);
    lexer_expect(&parser->lexer, ",");
    PtxFunction *function = ptx_find_function(parser->module, parse_name(parser));
    if (function)
        g_hash_table_insert(parser->module->functions_by_name, (char *)alias, function);
}

static void parse_top_statement(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    bool external = lexer_accept(lexer, ".extern");
    if (lexer_accept(lexer, ".visible") || lexer_accept(lexer, ".weak") ||
        lexer_accept(lexer, ".common") || lexer_accept(lexer, ";"))
        return;
    if (lexer_accept(lexer, ".func")) {
        parse_function(parser, false);
    } else if (lexer_accept(lexer, ".entry")) {
        parse_function(parser, true);
    } else if (parser_at_variable(parser)) {
        parse_variables(parser, external, parser->module->variables);
    } else if (lexer_accept(lexer, ".file")) {
        parse_file(parser);
    } else if (lexer_accept(lexer, ".section")) {
        parse_section(parser);
    } else if (lexer_accept(lexer, ".alias")) {
        parse_alias(parser);
    } else if (lexer_accept(lexer, ".target")) {
        do {
            const char *name = parse_name(parser);
            if (!parser->module->target)
                parser->module->target = name;
        } while (lexer_accept(lexer, ","));
    } else if (lexer_accept(lexer, ".version") || lexer_accept(lexer, ".address_size")) {
        lexer_next(lexer);
    } else if (lexer->kind == TOKEN_DIRECTIVE) {
        lexer_skip_line(lexer);
    } else {
        lexer_fail(lexer, "a directive");
    }
}

PtxModule *ptx_module_read(const char *text, GError **error) {
    g_autoptr(PtxModule) module = g_new(PtxModule, 1);
    *module = (PtxModule){
        .text = text,
        .strings = g_string_chunk_new(1 << 16),
        .allocations = g_ptr_array_new_with_free_func(g_free),
        .functions = g_ptr_array_new(),
        .functions_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .variables = g_hash_table_new(g_str_hash, g_str_equal),
        .files = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .modifiers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev),
    };
    bool has_byte_order_mark = strncmp(text, "\xef\xbb\xbf", 3) == 0;
    Parser parser = parser_start(module, has_byte_order_mark ? text + 3 : text);
    if (!lexer_is(&parser.lexer, ".version"))
        lexer_fail(&parser.lexer, "the '.version' that PTX starts with");
    while (parser.lexer.kind != TOKEN_END)
        parse_top_statement(&parser);
    return lexer_finish(&parser.lexer, error) ? g_steal_pointer(&module) : NULL;
}

void ptx_module_free(PtxModule *module) {
    if (!module)
        return;
    g_string_chunk_free(module->strings);
    g_ptr_array_unref(module->allocations);
    g_ptr_array_unref(module->functions);
    g_hash_table_unref(module->functions_by_name);
    g_hash_table_unref(module->variables);
    g_hash_table_unref(module->files);
    g_hash_table_unref(module->modifiers);
    g_clear_pointer(&module->debug_strings, g_hash_table_unref);
    g_free(module);
}

const char *ptx_target(const PtxModule *module) {
    return module->target;
}

PtxFunction *ptx_find_function(const PtxModule *module, const char *name) {
    return g_hash_table_lookup(module->functions_by_name, name);
}

const GPtrArray *ptx_functions(const PtxModule *module) {
    return module->functions;
}

static gint compare_names(gconstpointer a, gconstpointer b) {
    return strcmp(((const PtxVariable *)a)->name, ((const PtxVariable *)b)->name);
}

GList *ptx_variables(const PtxModule *module) {
    return g_list_sort(g_hash_table_get_values(module->variables), compare_names);
}

const char *ptx_file_name(const PtxModule *module, int file) {
    return g_hash_table_lookup(module->files, GINT_TO_POINTER(file));
}

static void flatten(const PtxModule *module, PtxOperand value, GArray *flat) {
    for (int i = 0; i < value.count; i++)
        flatten(module, value.items[i], flat);
    if (value.kind == PTX_NAME &&
        (value.variable = g_hash_table_lookup(module->variables, value.name)))
        value.kind = PTX_VARIABLE;
    if (value.kind != PTX_VECTOR)
        g_array_append_val(flat, value);
}

bool ptx_initializer(PtxModule *module, const PtxVariable *variable, PtxOperand *values,
                     GError **error) {
    *values = (PtxOperand){.kind = PTX_VECTOR};
    if (!variable->initializer)
        return true;
    Parser parser = parser_start(module, variable->initializer);
    GArray *flat = g_array_new(false, false, sizeof(PtxOperand));
    flatten(module, parse_operand(&parser, false), flat);
    values->items = parser_keep_array(&parser, flat, &values->count);
    return lexer_finish(&parser.lexer, error);
}

static void free_string(gpointer string) {
    g_string_free(string, true);
}

// The section is labels, each followed by bytes. Its own name labels the bytes before the first.
static GHashTable *read_debug_strings(PtxModule *module) {
    GHashTable *strings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_string);
    GString *current = g_string_new(NULL);
    g_hash_table_insert(strings, "debug_str", current);
    Parser parser = parser_start(module, module->debug_text);
    while (parser.lexer.kind != TOKEN_END && !lexer_is(&parser.lexer, "}")) {
        if (parser.lexer.kind == TOKEN_NAME) {
            current = g_string_new(NULL);
            g_hash_table_insert(strings, (char *)parse_name(&parser), current);
        } else if (parser.lexer.kind == TOKEN_NUMBER) {
            g_string_append_c(current, (char)parse_count(&parser));
        } else {
            lexer_next(&parser.lexer);
        }
    }
    lexer_finish(&parser.lexer, NULL);
    return strings;
}

const char *ptx_inlined_name(PtxModule *module, const PtxLocation *location) {
    if (!location->function_name || !module->debug_text)
        return NULL;
    if (!module->debug_strings)
        module->debug_strings = read_debug_strings(module);
    const GString *bytes = g_hash_table_lookup(module->debug_strings, location->function_name);
    size_t offset = (size_t)location->function_name_offset;
    return bytes && offset < bytes->len ? bytes->str + offset : NULL;
}
