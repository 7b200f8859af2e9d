// A C expression of the user's, as a subject.
#include "subject/subject.h"

#include "core/number.h"
#include "core/record.h"
#include "core/strings.h"
#include "subject/glue.h"

static const char *selector_of(const char *text, ExprTypes types) {
    GString *selector = g_string_new(NULL);
    shell_append_option(selector, "--expr", text);
    if (types.computed != TYPE_F32)
        shell_append_option(selector, "--type", type_name(types.computed));
    if (types.loaded != types.computed)
        shell_append_option(selector, "--in-type", type_name(types.loaded));
    if (types.stored != types.computed)
        shell_append_option(selector, "--out-type", type_name(types.stored));
    return text_take(g_strchug(g_string_free(selector, FALSE)));
}

// `expr` gives the arguments and the exact value.
static Subject *subject_new(Expr *expr, ExprTypes types, const char *text) {
    Signature signature = {.arity = expr->arity, .result = types.stored};
    for (int a = 0; a < signature.arity; a++)
        signature.arguments[a] = types.loaded;
    Subject *subject = subject_of_user(text, &signature, (const char *const *)expr->names);
    subject->selector = selector_of(text, types);
    subject->expr = expr;
    subject->reference = reference_of_expr(expr, &signature);
    return subject;
}

static void set_code(Subject *subject, const char *prelude, const char *source) {
    Type value = subject->expr->root->type;
    Type stored = subject->signature.result;
    bool stays_whole = !type_is_float(value) && !type_is_float(stored) && !type_is_fp8(stored);
    glue_attach_scalar((Glue){.prelude = prelude, .code = source, .origin = "--expr"},
                       stays_whole ? value : subject->expr->type, subject);
}

Subject *subject_of_expr(const char *text, ExprTypes types, GError **error) {
    Expr *expr = expr_parse(text, types.computed, error);
    bool widens = expr && type_is_narrow_float(types.computed) && expr->mixes_16_bits;
    if (widens) {
        types.computed = TYPE_F32;
        expr = expr_parse(text, types.computed, error);
    }
    if (!expr)
        return NULL;
    if (expr->arity == 0)
        return null_input(error,
                          "the expression has no argument, so the compiler would work it out and "
                          "hide what the GPU does. Put a name in place of a number, and give its "
                          "value with --range or --at");
    if (!check_stored_type(types.computed, types.stored, error))
        return NULL;
    Subject *subject = subject_new(expr, types, text);
    subject->is_widened = widens;
    set_code(subject, subject->expr->prelude, subject->expr->source);
    return subject;
}

Subject *subject_rewritten(const Subject *original, const char *text) {
    const Signature *signature = &original->signature;
    ExprTypes types = {signature->arguments[0], original->expr->type, signature->result};
    Subject *subject =
        subject_new(expr_parse(original->expr->text, types.computed, NULL), types, text);
    Expr *parsed = expr_parse(text, types.computed, NULL);
    set_code(subject, (parsed ? parsed : subject->expr)->prelude, parsed ? parsed->source : text);
    if (original->truth)
        subject_set_truth(subject, original->truth, NULL);
    return subject;
}

bool subject_set_truth(Subject *subject, const char *text, GError **error) {
    const Signature *signature = &subject->signature;
    Expr *truth = expr_parse(text, TYPE_F64, error);
    if (!truth)
        return fail_within(error, "--truth: ");
    if (!type_is_float(signature->result) &&
        (type_bits(signature->result) == 64 || signature->result == TYPE_BOOL))
        return fail_input(error, "--truth cannot judge the %s of %s: give --reference",
                          type_cuda_name(signature->result), subject->name);
    FOR_EACH (node, truth->nodes) {
        if (node->kind != NODE_ARGUMENT)
            continue;
        const char *name = truth->names[node->argument];
        int a = 0;
        while (a < signature->arity && !g_str_equal(subject->argument_names[a], name))
            a++;
        if (a == signature->arity)
            return fail_input(error, "--truth: %s is no argument of %s, which takes %s", name,
                              subject->name, text_join(", ", subject->argument_names));
        node->argument = a;
    }
    subject->reference = reference_of_expr(truth, signature);
    subject->truth = text_keep(text);
    subject->selector = text_format("%s --truth %s", subject->selector, shell_words(TEXTS(text)));
    return true;
}

// The name that the catalogue would have for a node, or NULL.
static char *row_name_of(const Expr *expr, const ExprNode *node, int *first_operand) {
    if (node->kind == NODE_CALL) {
        g_autofree char *head =
            g_strndup(expr->text + node->head.start, node->head.end - node->head.start);
        const char *qualifier = strrchr(head, ':');
        return g_strstrip(g_strdup(qualifier ? qualifier + 1 : head));
    }
    if (node->kind != NODE_OPERATOR || node->callee.meaning != MEANING_FUNCTION ||
        node->callee.function != FUNCTION_DIV)
        return NULL;
    const ExprNode *dividend = node->operands[0];
    *first_operand =
        dividend->kind == NODE_CONSTANT && value_of(dividend->type, dividend->bits) == 1;
    return g_strdup(*first_operand ? "rcp" : "div");
}

// Sets `arguments` to the expression's argument for each of the row's.
static const CatalogueRow *row_of_expr(const Expr *expr, int *arguments) {
    const ExprNode *root = expr->root;
    int first = 0;
    g_autofree char *name = row_name_of(expr, root, &first);
    if (!name || root->type != expr->type)
        return NULL;
    for (int o = first; o < root->count; o++) {
        if (root->operands[o]->kind != NODE_ARGUMENT)
            return NULL;
        arguments[o - first] = root->operands[o]->argument;
    }
    g_autofree char *overload = g_strconcat(name, "f", NULL); // exp(x) of a float is expf(x)
    const CatalogueRow **rows = NULL;
    if (!catalogue_find(name, &expr->type, &rows, NULL) &&
        !catalogue_find(overload, &expr->type, &rows, NULL))
        return NULL;
    const CatalogueRow *row = rows[0];
    return !rows[1] && row->arity == root->count - first && !row->takes_integer ? row : NULL;
}

const CatalogueRow *subject_documented_row(const Subject *subject, FloatMode mode, Bound *bound) {
    int arguments[NODE_MAX_OPERANDS] = {0, 1, 2, 3};
    const CatalogueRow *row = subject->row;
    if (subject->truth)
        return NULL;
    if (!row && subject->expr && !subject->path && subject->signature.result == subject->expr->type)
        row = row_of_expr(subject->expr, arguments);
    if (row) {
        *bound = *catalogue_bound(row, mode);
        bound->argument = arguments[bound->argument];
    }
    return row;
}
