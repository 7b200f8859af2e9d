#include "ptx/outline.h"

#include "core/strings.h"
#include "ptx/lexer.h"

#include <stdlib.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's own name
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static void symbol_free(gpointer symbol) {
    g_free(((PtxSymbol *)symbol)->name);
    g_free(symbol);
}

static bool at_any(const Lexer *lexer, const char *signs) {
    return lexer->kind == TOKEN_END || (lexer->kind == TOKEN_SIGN && strchr(signs, *lexer->start));
}

// The name is the first outside parentheses, which hold results, parameters and attributes.
static void read_head(Lexer *lexer, PtxSymbol *symbol) {
    for (int depth = 0; !at_any(lexer, "{=;"); lexer_next(lexer)) {
        depth += lexer_is(lexer, "(") - lexer_is(lexer, ")");
        if (lexer_is(lexer, ".pragma"))
            while (!at_any(lexer, ";"))
                lexer_next(lexer);
        if (depth > 0 || symbol->name)
            continue;
        symbol->is_function |= lexer_is(lexer, ".func") || lexer_is(lexer, ".entry");
        symbol->is_in_memory |= lexer_is(lexer, ".global") || lexer_is(lexer, ".const");
        if (lexer->kind == TOKEN_NAME)
            symbol->name = g_strndup(lexer->start, lexer->length);
    }
    symbol->head_end = lexer->start;
}

static void read_symbol(Lexer *lexer, PtxOutline *outline) {
    PtxSymbol symbol = {.span.start = lexer->start};
    symbol.linkage = lexer_is(lexer, ".extern")                               ? PTX_EXTERN
                     : lexer_is(lexer, ".visible")                            ? PTX_VISIBLE
                     : lexer_is(lexer, ".weak") || lexer_is(lexer, ".common") ? PTX_WEAK
                                                                              : PTX_LOCAL;
    read_head(lexer, &symbol);
    bool has_body = lexer_is(lexer, "{");
    symbol.is_defined = symbol.is_function ? has_body : symbol.linkage != PTX_EXTERN;
    if (has_body)
        lexer_skip_braces(lexer);
    else
        lexer_skip_past(lexer, ";");
    symbol.span.end = lexer->start;
    PtxSymbol *known = symbol.name ? g_hash_table_lookup(outline->by_name, symbol.name) : NULL;
    if (symbol.name && !known) {
        known = g_memdup2(&symbol, sizeof symbol);
        g_ptr_array_add(outline->symbols, known);
        g_hash_table_insert(outline->by_name, known->name, known);
        return;
    }
    g_free(symbol.name);
    if (known && symbol.is_defined) {
        symbol.name = known->name;
        *known = symbol;
    }
}

static void read_section(Lexer *lexer, PtxOutline *outline) {
    bool holds_strings = lexer_is(lexer, ".debug_str");
    while (!at_any(lexer, "{"))
        lexer_next(lexer);
    const char *brace = lexer->start;
    lexer_skip_braces(lexer);
    if (holds_strings && !lexer->error)
        outline->debug_strings = (PtxSpan){brace + 1, strchr(brace, '}')};
}

PtxOutline *ptx_outline_read(const char *text, GError **error) {
    g_autoptr(PtxOutline) outline = g_new(PtxOutline, 1);
    *outline = (PtxOutline){.text = text,
                            .header = {text, text},
                            .files = g_array_new(false, false, sizeof(PtxSpan)),
                            .symbols = g_ptr_array_new_with_free_func(symbol_free),
                            .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    Lexer lexer = lexer_start(text, text);
    while (lexer.kind != TOKEN_END) {
        PtxSpan line = {lexer.start, strchrnul(lexer.start, '\n')};
        if (lexer_is(&lexer, ".version") || lexer_is(&lexer, ".target") ||
            lexer_is(&lexer, ".address_size")) {
            outline->header.end = line.end;
            lexer_skip_line(&lexer);
        } else if (lexer_is(&lexer, ".file")) {
            g_array_append_val(outline->files, line);
            lexer_skip_line(&lexer);
        } else if (lexer_is(&lexer, ".alias") || lexer_is(&lexer, ".pragma")) {
            lexer_skip_past(&lexer, ";");
        } else if (lexer_accept(&lexer, ".section")) {
            read_section(&lexer, outline);
        } else {
            read_symbol(&lexer, outline);
        }
    }
    return lexer_finish(&lexer, error) ? g_steal_pointer(&outline) : NULL;
}

void ptx_outline_free(PtxOutline *outline) {
    g_array_unref(outline->files);
    g_hash_table_unref(outline->by_name);
    g_ptr_array_unref(outline->symbols);
    g_free(outline);
}

char *ptx_source_name(const char *symbol) {
    // Under -rdc a static variable's name follows __nv_static_N_, N characters and an underscore.
    if (g_str_has_prefix(symbol, "__nv_static_")) {
        char *rest = NULL;
        size_t length = strtoul(symbol + strlen("__nv_static_"), &rest, 10);
        symbol = strlen(rest) > length + 2 ? rest + length + 2 : symbol;
    }
    const char *suffix = g_strrstr(symbol, "$unit");
    g_autofree char *plain = g_strndup(symbol, suffix ? (size_t)(suffix - symbol) : strlen(symbol));
    g_autofree char *demangled =
        g_str_has_prefix(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, NULL) : NULL;
    return text_replaced(demangled ? demangled : plain,
                         "(_INTERNAL_\\w+|\\(anonymous namespace\\))::", "");
}
