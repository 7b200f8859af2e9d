#include "subject/expression.h"

#include "core/shell.h"
#include "core/types.h"
#include "subject/glue.h"

static char *selector_of(const char *text, Type type, Type stored) {
    g_autofree char *word = shell_word(text);
    GString *selector = g_string_new(NULL);
    g_string_append_printf(selector, "--expr %s", word);
    if (type != TYPE_F32)
        g_string_append_printf(selector, " --type %s", type_name(type));
    if (stored != type)
        g_string_append_printf(selector, " --out-type %s", type_name(stored));
    return g_string_free(selector, FALSE);
}

// Takes `expr`, which gives the arguments and the exact value.
static Subject *subject_new(Expr *expr, Type stored, const char *text) {
    Signature signature = expr_signature(expr);
    signature.result = stored;
    Subject *subject = subject_of_user(text, &signature, (const char *const *)expr->names);
    subject->selector = selector_of(text, expr->type, stored);
    subject->expr = expr;
    subject->reference = reference_of_expr(expr, &signature);
    return subject;
}

static void set_code(Subject *subject, const char *prelude, const char *source) {
    glue_attach_scalar((Glue){.prelude = prelude, .code = source, .origin = "--expr"},
                       subject->expr->type, subject);
}

Subject *subject_of_expr(const char *text, Type type, Type stored, GError **error) {
    g_autoptr(Expr) expr = expr_parse(text, type, error);
    if (!expr)
        return NULL;
    if (expr->arity == 0) {
        fail_input(error, "the expression has no argument, so the compiler would work it out and "
                          "hide what the GPU does. Put a name in place of a number, and give its "
                          "value with --range or --at");
        return NULL;
    }
    Subject *subject = subject_new(g_steal_pointer(&expr), stored, text);
    set_code(subject, subject->expr->prelude, subject->expr->source);
    return subject;
}

Subject *subject_rewritten(const Subject *original, const char *text) {
    Type type = original->expr->type;
    Subject *subject =
        subject_new(expr_parse(original->expr->text, type, NULL), original->signature.result, text);
    g_autoptr(Expr) parsed = expr_parse(text, type, NULL);
    set_code(subject, (parsed ? parsed : subject->expr)->prelude, parsed ? parsed->source : text);
    return subject;
}
