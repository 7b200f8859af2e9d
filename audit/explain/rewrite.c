#include "explain/rewrite.h"

#include "core/number.h"

// safe_powif multiplies up to the first, and beyond the others a product is tedious to read.
enum { LARGEST_EXPONENT = 31, MOST_FACTORS = 4, LONGEST_FACTOR = 32 };

typedef struct {
    const char *precise;
    FunctionId function;
    bool is_replaced; // by the flag, with the same name after two underscores
    const char *safe;
} Names;

static const Names table[] = {
    {"cosf", FUNCTION_COS, true, "safe_cosf"},    {NULL, FUNCTION_DIV, false, "safe_divf"},
    {"expf", FUNCTION_EXP, true, NULL},           {"exp10f", FUNCTION_EXP10, true, NULL},
    {"logf", FUNCTION_LOG, true, "safe_logf"},    {"log10f", FUNCTION_LOG10, true, "safe_log10f"},
    {"log2f", FUNCTION_LOG2, true, "safe_log2f"}, {"powf", FUNCTION_POW, true, "safe_powf"},
    {"sinf", FUNCTION_SIN, true, "safe_sinf"},    {NULL, FUNCTION_SQRT, false, "safe_sqrtf"},
    {"tanf", FUNCTION_TAN, true, NULL},           {"tanhf", FUNCTION_TANH, true, NULL},
};

typedef struct {
    const Expr *expr;
    const GArray *sites;
    bool by_hand;
    GString *text;
} ExprWriter;

static bool computes(const ExprNode *node, FunctionId function) {
    return (node->kind == NODE_CALL || node->kind == NODE_OPERATOR) && node->type == TYPE_F32 &&
           node->callee.meaning == MEANING_FUNCTION && node->callee.function == function &&
           !node->callee.directed;
}

static const Names *names_of(const ExprNode *node) {
    for (size_t row = 0; row < G_N_ELEMENTS(table); row++)
        if (computes(node, table[row].function))
            return &table[row];
    return NULL;
}

static double constant_of(const ExprNode *node) {
    return node->kind == NODE_CONSTANT ? value_of(node->type, node->bits) : NAN;
}

// 0 unless the node is a power with a small constant integer exponent.
static int small_exponent(const ExprNode *node) {
    double exponent = computes(node, FUNCTION_POW) ? constant_of(node->operands[1]) : NAN;
    return fabs(exponent) <= LARGEST_EXPONENT && exponent == rint(exponent) ? (int)exponent : 0;
}

// The other operand of a sum or a difference with 1, or NULL.
static const ExprNode *beside_one(const ExprNode *node, FunctionId function) {
    for (int o = 0; computes(node, function) && o < 2; o++)
        if (constant_of(node->operands[o]) == 1)
            return node->operands[1 - o];
    return NULL;
}

// The `a` of exp(a) - 1, 1 - exp(a) or log(1 + a), or NULL.
static const ExprNode *cancelling_argument(const ExprNode *node) {
    if (computes(node, FUNCTION_LOG))
        return beside_one(node->operands[0], FUNCTION_ADD);
    const ExprNode *term = beside_one(node, FUNCTION_SUB);
    return term && computes(term, FUNCTION_EXP) ? term->operands[0] : NULL;
}

static unsigned forms_of(const ExprNode *node) {
    const Names *names = names_of(node);
    bool is_safe = node->callee.header != NULL;
    return 1U << FORM_KEPT | (small_exponent(node) ? 1U << FORM_PRODUCT : 0) |
           (names && names->safe && !is_safe ? 1U << FORM_SAFE : 0) |
           (names && names->precise ? 1U << FORM_PRECISE : 0) |
           (cancelling_argument(node) ? 1U << FORM_STABLE : 0);
}

static void collect(GArray *sites, const ExprNode *node) {
    for (int o = 0; o < node->count; o++)
        collect(sites, node->operands[o]);
    RewriteSite site = {node, forms_of(node), FORM_KEPT};
    if (site.forms != 1U << FORM_KEPT)
        g_array_append_val(sites, site);
}

GArray *rewrite_sites(const Expr *expr) {
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(RewriteSite));
    collect(sites, expr->root);
    return sites;
}

bool sites_have_form(const GArray *sites, RewriteForm form) {
    for (guint s = 0; s < sites->len; s++)
        if (g_array_index(sites, RewriteSite, s).form == form)
            return true;
    return false;
}

static RewriteForm form_at(const GArray *sites, const ExprNode *node) {
    for (guint s = 0; s < sites->len; s++)
        if (g_array_index(sites, RewriteSite, s).node == node)
            return g_array_index(sites, RewriteSite, s).form;
    return FORM_KEPT;
}

static bool is_product(const ExprNode *node) {
    const ExprNode *base = node->operands[0];
    int exponent = small_exponent(node);
    return base->type == TYPE_F32 && exponent > 0 && exponent <= MOST_FACTORS &&
           (base->kind == NODE_ARGUMENT || base->span.end - base->span.start <= LONGEST_FACTOR);
}

static bool is_library_call(const ExprNode *node) {
    return !node->callee.approximate && !node->callee.header;
}

// The function that takes the node's place, or NULL if it stays or becomes a product.
static char *new_name(const ExprNode *node, RewriteForm form, bool by_hand) {
    const Names *names = names_of(node);
    switch (form) {
    case FORM_PRODUCT:
        return is_product(node) ? NULL : g_strdup("mathaudit::safe_powif");
    case FORM_SAFE:
        return g_strconcat("mathaudit::", names->safe, NULL);
    case FORM_PRECISE:
        return is_library_call(node) ? NULL : g_strdup(names->precise);
    case FORM_STABLE:
        return g_strdup(computes(node, FUNCTION_LOG) ? "log1pf" : "expm1f");
    default:
        if (by_hand && names && names->is_replaced && is_library_call(node))
            return g_strconcat("__", names->precise, NULL);
        return NULL;
    }
}

static void copy(const ExprWriter *writer, size_t from, size_t to) {
    g_string_append_len(writer->text, writer->expr->text + from, (gssize)(to - from));
}

static void write_node(const ExprWriter *writer, const ExprNode *node);

static void write_call(const ExprWriter *writer, const ExprNode *node, RewriteForm form,
                       const char *name) {
    // -expm1f(a) would have the wrong zero.
    bool is_negated = form == FORM_STABLE && constant_of(node->operands[0]) == 1;
    g_string_append_printf(writer->text, "%s%s(", is_negated ? "(0.0f - " : "", name);
    write_node(writer, form == FORM_STABLE ? cancelling_argument(node) : node->operands[0]);
    if (form == FORM_PRODUCT) {
        g_string_append_printf(writer->text, ", %d", small_exponent(node));
    } else if (form != FORM_STABLE && node->count == 2) {
        g_string_append(writer->text, ", ");
        write_node(writer, node->operands[1]);
    }
    g_string_append(writer->text, is_negated ? "))" : ")");
}

static void write_factor(const ExprWriter *writer, const ExprNode *node) {
    bool is_bare = node->kind == NODE_OPERATOR &&
                   node->span.start == MIN(node->head.start, node->operands[0]->span.start);
    g_string_append(writer->text, is_bare ? "(" : "");
    write_node(writer, node);
    g_string_append(writer->text, is_bare ? ")" : "");
}

static void write_product(const ExprWriter *writer, const ExprNode *node) {
    bool is_whole = node == writer->expr->root;
    g_string_append(writer->text, is_whole ? "" : "(");
    for (int factor = 0; factor < small_exponent(node); factor++) {
        g_string_append(writer->text, factor > 0 ? "*" : "");
        write_factor(writer, node->operands[0]);
    }
    g_string_append(writer->text, is_whole ? "" : ")");
}

static void write_node(const ExprWriter *writer, const ExprNode *node) {
    RewriteForm form = form_at(writer->sites, node);
    g_autofree char *name = new_name(node, form, writer->by_hand);
    if (name) {
        write_call(writer, node, form, name);
    } else if (form == FORM_PRODUCT) {
        write_product(writer, node);
    } else {
        size_t done = node->span.start;
        for (int o = 0; o < node->count; o++) {
            copy(writer, done, node->operands[o]->span.start);
            write_node(writer, node->operands[o]);
            done = node->operands[o]->span.end;
        }
        copy(writer, done, node->span.end);
    }
}

char *rewritten_text(const Expr *expr, const GArray *sites, bool by_hand) {
    ExprWriter writer = {expr, sites, by_hand, g_string_new(NULL)};
    copy(&writer, 0, expr->root->span.start);
    write_node(&writer, expr->root);
    copy(&writer, expr->root->span.end, strlen(expr->text));
    return g_string_free(writer.text, FALSE);
}

char *rewrite_in_words(const Expr *expr, const GArray *sites, bool by_hand) {
    g_autoptr(GString) words = g_string_new(NULL);
    FOR_EACH_ELEMENT (const RewriteSite, site, sites) {
        g_autofree char *name = new_name(site->node, site->form, by_hand);
        if (!name && site->form != FORM_PRODUCT)
            continue;
        TextSpan span = site->node->kind == NODE_CALL ? site->node->head : site->node->span;
        g_autofree char *change =
            g_strdup_printf("%s for %.*s", name ? name : "a product", (int)(span.end - span.start),
                            expr->text + span.start);
        if (!strstr(words->str, change))
            g_string_append_printf(words, "%s%s", words->len ? ", " : "", change);
    }
    return words->len ? g_strdup(words->str) : NULL;
}
