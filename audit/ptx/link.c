// Joins the PTX of several units into one module, which the emulator, ptxas and the driver all
// take.
#include "ptx/text.h"

#include "ptx/lexer.h"
#include "ptx/outline.h"

#include <stdlib.h>

// Each module's .file numbers start at a multiple of this.
enum { FILES_PER_MODULE = 10000 };

// A symbol that the result holds.
typedef struct {
    const PtxSymbol *symbol;
    guint module;
    char *name;
    bool is_referenced;
    bool is_written;
} Kept;

typedef struct {
    GPtrArray *outlines;
    GPtrArray *kept;       // in the order in which they were reached
    GHashTable *by_symbol; // to Kept
    GString *text;
} Joiner;

static void kept_free(gpointer kept) {
    g_free(((Kept *)kept)->name);
    g_free(kept);
}

static const PtxSymbol *symbol_in(const Joiner *joiner, guint module, const char *name) {
    return g_hash_table_lookup(((PtxOutline *)joiner->outlines->pdata[module])->by_name, name);
}

// Lower is better: a definition, a weak one, a declaration.
static int preference(const PtxSymbol *symbol) {
    return !symbol || symbol->linkage == PTX_LOCAL ? INT_MAX
           : !symbol->is_defined                   ? 2
                                                   : symbol->linkage == PTX_WEAK;
}

// What a name means in a module, or NULL if it is no symbol there.
static Kept *keep(Joiner *joiner, guint module, const char *name) {
    const PtxSymbol *symbol = symbol_in(joiner, module, name);
    if (!symbol)
        return NULL;
    bool is_own = symbol->linkage == PTX_LOCAL || (symbol->is_function && symbol->is_defined);
    for (guint m = joiner->outlines->len; !is_own && m-- > 0;) {
        if (preference(symbol_in(joiner, m, name)) <= preference(symbol)) {
            symbol = symbol_in(joiner, m, name);
            module = m;
        }
    }
    Kept *kept = g_hash_table_lookup(joiner->by_symbol, symbol);
    if (!kept) {
        kept = g_memdup2(&(Kept){.symbol = symbol, .module = module}, sizeof *kept);
        g_ptr_array_add(joiner->kept, kept);
        g_hash_table_insert(joiner->by_symbol, (gpointer)symbol, kept);
    }
    return kept;
}

// A name before a dot is an opcode.
static Kept *named_by(Joiner *joiner, guint module, const Lexer *lexer) {
    if (lexer->kind != TOKEN_NAME || *lexer->start == '%' || lexer->start[lexer->length] == '.')
        return NULL;
    g_autofree char *name = g_strndup(lexer->start, lexer->length);
    return keep(joiner, module, name);
}

static GPtrArray *references_of(Joiner *joiner, const Kept *kept) {
    GPtrArray *references = g_ptr_array_new();
    const PtxSymbol *symbol = kept->symbol;
    for (Lexer lexer = lexer_start(symbol->head_end, symbol->head_end);
         lexer.start < symbol->span.end; lexer_next(&lexer)) {
        Kept *other = named_by(joiner, kept->module, &lexer);
        if (other)
            g_ptr_array_add(references, other);
    }
    return references;
}

static void keep_reachable(Joiner *joiner, const char *const *roots) {
    for (const char *const *root = roots; root && *root; root++)
        keep(joiner, 0, *root);
    for (guint m = 0; !roots && m < joiner->outlines->len; m++) {
        const GPtrArray *symbols = ((PtxOutline *)joiner->outlines->pdata[m])->symbols;
        for (guint s = 0; s < symbols->len; s++)
            keep(joiner, m, ((PtxSymbol *)symbols->pdata[s])->name);
    }
    for (guint k = 0; k < joiner->kept->len; k++) {
        g_autoptr(GPtrArray) references = references_of(joiner, joiner->kept->pdata[k]);
        for (guint r = 0; r < references->len; r++)
            ((Kept *)references->pdata[r])->is_referenced = true;
    }
}

// What others may look up by name has the first claim to it.
static void choose_names(Joiner *joiner) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (int is_local = 0; is_local < 2; is_local++) {
        PTR_ARRAY_FOR_EACH (Kept, kept, joiner->kept) {
            char *name = kept->symbol->name;
            if ((kept->symbol->linkage == PTX_LOCAL) == is_local)
                kept->name = g_hash_table_add(taken, name)
                                 ? g_strdup(name)
                                 : g_strdup_printf("%s$unit%u", name, kept->module);
        }
    }
}

static void write_span(Joiner *joiner, guint module, PtxSpan span) {
    GString *text = joiner->text;
    const char *copied = span.start;
    bool is_file_number = false;
    for (Lexer lexer = lexer_start(span.start, span.start); lexer.start < span.end;
         lexer_next(&lexer)) {
        g_string_append_len(text, copied, lexer.start - copied);
        copied = lexer.start + lexer.length;
        const Kept *kept = named_by(joiner, module, &lexer);
        if (is_file_number)
            g_string_append_printf(
                text, "%lu", strtoul(lexer.start, NULL, 10) + (size_t)module * FILES_PER_MODULE);
        else if (kept)
            g_string_append(text, kept->name);
        else
            g_string_append_len(text, lexer.start, (gssize)lexer.length);
        if (module > 0 && g_str_has_prefix(lexer.start, "$L__info_string"))
            g_string_append_printf(text, "$unit%u", module);
        is_file_number =
            lexer_is(&lexer, ".loc") || lexer_is(&lexer, ".file") || lexer_is(&lexer, "inlined_at");
    }
    g_string_append_c(text, '\n');
}

// An initializer may only name what has been declared.
static void write_variable(Joiner *joiner, Kept *kept) {
    if (kept->symbol->is_function || kept->is_written)
        return;
    kept->is_written = true;
    g_autoptr(GPtrArray) references = references_of(joiner, kept);
    for (guint r = 0; r < references->len; r++)
        write_variable(joiner, references->pdata[r]);
    write_span(joiner, kept->module, kept->symbol->span);
}

static void write_symbols(Joiner *joiner) {
    Kept **first = (Kept **)joiner->kept->pdata;
    guint count = joiner->kept->len;
    for (guint k = 0; k < count; k++) {
        const PtxSymbol *symbol = first[k]->symbol;
        if (symbol->is_function && first[k]->is_referenced) {
            write_span(joiner, first[k]->module, (PtxSpan){symbol->span.start, symbol->head_end});
            g_string_append(joiner->text, ";\n");
        }
    }
    for (guint k = 0; k < count; k++)
        write_variable(joiner, first[k]);
    for (guint k = 0; k < count; k++)
        if (first[k]->symbol->is_function && first[k]->symbol->is_defined)
            write_span(joiner, first[k]->module, first[k]->symbol->span);
}

static void write_line_information(Joiner *joiner) {
    PtxOutline **outlines = (PtxOutline **)joiner->outlines->pdata;
    bool has_strings = false;
    for (guint m = 0; m < joiner->outlines->len; m++) {
        for (guint f = 0; f < outlines[m]->files->len; f++)
            write_span(joiner, m, g_array_index(outlines[m]->files, PtxSpan, f));
        has_strings |= outlines[m]->debug_strings.start != NULL;
    }
    if (!has_strings)
        return;
    g_string_append(joiner->text, ".section .debug_str\n{\n");
    for (guint m = 0; m < joiner->outlines->len; m++)
        if (outlines[m]->debug_strings.start)
            write_span(joiner, m, outlines[m]->debug_strings);
    g_string_append(joiner->text, "}\n");
}

static void list_missing(const Joiner *joiner, const char ***missing) {
    static const char *const of_driver[] = {"vprintf", "malloc", "free", "__assertfail", NULL};
    for (guint k = 0; k < joiner->kept->len; k++) {
        const PtxSymbol *symbol = ((Kept *)joiner->kept->pdata[k])->symbol;
        if (!symbol->is_defined && (symbol->is_function || symbol->is_in_memory) &&
            !g_strv_contains(of_driver, symbol->name) &&
            !g_str_has_prefix(symbol->name, "__cuda_syscall"))
            APPEND(*missing, text_keep(symbol->name));
    }
}

char *ptx_link(const char *const *modules, const char *const *roots, const char ***missing,
               GError **error) {
    g_autoptr(GPtrArray) outlines =
        g_ptr_array_new_with_free_func((GDestroyNotify)ptx_outline_free);
    for (; *modules; modules++) {
        PtxOutline *outline = ptx_outline_read(*modules, error);
        if (!outline)
            return NULL;
        g_ptr_array_add(outlines, outline);
    }
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(kept_free);
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    PtxSpan header = ((PtxOutline *)outlines->pdata[0])->header;
    Joiner joiner = {outlines, kept, by_symbol,
                     g_string_new_len(header.start, header.end - header.start)};
    g_string_append_c(joiner.text, '\n');
    keep_reachable(&joiner, roots);
    choose_names(&joiner);
    if (missing)
        list_missing(&joiner, missing);
    write_symbols(&joiner);
    write_line_information(&joiner);
    return g_string_free(joiner.text, FALSE);
}

char *ptx_cut_down(const char *ptx, const char *root,
                   bool (*is_wanted)(const char *name, void *context), void *context,
                   GError **error) {
    g_autoptr(PtxOutline) outline = ptx_outline_read(ptx, error);
    if (!outline)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    PTR_ARRAY_FOR_EACH (PtxSymbol, symbol, outline->symbols)
        if (!symbol->is_function && is_wanted(symbol->name, context))
            g_strv_builder_add(builder, symbol->name);
    g_strv_builder_add(builder, root);
    g_auto(GStrv) roots = g_strv_builder_end(builder);
    return ptx_link(TEXTS(ptx), (const char *const *)roots, NULL, error);
}
