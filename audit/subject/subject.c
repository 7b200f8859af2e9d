#include "subject/subject.h"

#include "compile/linkage.h"
#include "core/embedded.h"
#include "core/number.h"
#include "core/strings.h"
#include "subject/glue.h"

extern const Embedded abi_text;
extern const Embedded harness_text;

// Whether the name alone would choose a row of another type.
static bool needs_type(const CatalogueRow *row) {
    const CatalogueRow **rows = NULL;
    catalogue_find(row->name, NULL, &rows, NULL);
    return rows[0] != row;
}

static Subject *subject_of_row(const CatalogueRow *row) {
    Subject *subject = RECORD(Subject, NULL);
    subject->name = row->name;
    subject->selector = needs_type(row)
                            ? text_format("--func %s --type %s", row->name, type_name(row->type))
                            : text_format("--func %s", row->name);
    subject->signature = (Signature){.arity = row->arity, .result = row->type};
    for (int a = 0; a < row->arity; a++) {
        subject->signature.arguments[a] = row->type;
        subject->argument_names[a] = text_format("%c", "xyzw"[a]);
        subject->typical[a] = row->typical[a > 0];
    }
    if (row->takes_integer)
        subject->signature.arguments[row->arity - 1] = TYPE_I32;
    subject->id = row->id;
    subject->prelude = row->type == TYPE_F16    ? "#include <cuda_fp16.h>\n"
                       : row->type == TYPE_BF16 ? "#include <cuda_bf16.h>\n"
                       : row->is_measured       ? "#include <mathaudit/safe.cuh>\n"
                                                : "";
    const char *arity = row->takes_integer ? "WITH_INTEGER" : text_format("%d", row->arity);
    subject->definition = text_format("MA_FUNCTION(%s, %s, %s, %s)", row->id,
                                      type_cuda_name(row->type), arity, row->expression);
    subject->row = row;
    subject->least_arch = catalogue_least_arch(row);
    subject->reference = reference_of_function(row->exact_function, &subject->signature);
    return subject;
}

Subject *subject_of_row_stored_as(const CatalogueRow *row, Type stored) {
    Subject *subject = subject_of_row(row);
    if (stored == row->type)
        return subject;
    subject->row = NULL;
    subject->signature.result = stored;
    subject->reference = reference_of_function(row->exact_function, &subject->signature);

    subject->selector = text_format("%s --out-type %s", subject->selector, type_name(stored));
    const char *body = text_format("{ %s first, second; int quotient; return %s; }",
                                   type_cuda_name(row->type), row->expression);
    glue_attach_scalar((Glue){.prelude = subject->prelude, .code = body, .origin = "--func"},
                       row->type, subject);
    return subject;
}

Subject *subject_of_user(const char *text, const Signature *signature, const char *const *names) {
    Subject *subject = RECORD(Subject, NULL);
    subject->name = text_take(g_strstrip(text_replaced(text, "[ \\t\\n\\f\\r]+", " ")));
    subject->signature = *signature;
    subject->id = "user";
    subject->is_users_own = true;
    for (int a = 0; a < signature->arity; a++) {
        subject->argument_names[a] = text_keep(names[a]);
        // Positive and moderate, so that no function of them takes its path for special values.
        subject->typical[a] =
            type_is_float(signature->arguments[a]) ? (Interval){0.125, 8} : (Interval){1, 64};
    }
    return subject;
}

bool check_stored_type(Type computed, Type stored, GError **error) {
    if (stored != computed && type_is_fp8(computed))
        return fail_input(error, "the result is %s already: drop --out-type", type_name(computed));
    return stored == computed || type_bits(stored) < type_bits(computed) ||
           (type_is_float(computed) && !type_is_float(stored)) ||
           fail_input(error, "--out-type %s is no narrower than the result, which is %s: drop it",
                      type_name(stored), type_name(computed));
}

const Variant *subject_variant(const Subject *subject, const Variant *variant) {
    const Variant *own = subject->built.variant;
    return own && g_str_equal(variant->name, own->name) ? own : variant;
}

// The user's macros end, and a namespace starts, where the harness does.
char *subject_source(const Subject *subject) {
    g_autofree char *harness =
        g_strjoin("\n", abi_text.data, harness_text.data, subject->definition, NULL);
    GString *source = g_string_new(subject->prelude);
    g_string_append_c(source, '\n');
    glue_add_undefinitions(source, harness);
    g_string_append_printf(
        source, "namespace mathaudit_harness {\n#line 1 \"mathaudit harness\"\n%s\n}\n", harness);
    return g_string_free(source, FALSE);
}
