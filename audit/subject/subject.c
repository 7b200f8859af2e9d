#include "subject/subject.h"

#include "core/embedded.h"
#include "core/types.h"

extern const Embedded abi_text;
extern const Embedded harness_text;

// Whether the name alone would choose a row of another type.
static bool needs_type(const CatalogueRow *row) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    catalogue_find(row->name, NULL, rows, NULL);
    return rows->pdata[0] != row;
}

Subject *subject_of_row(const CatalogueRow *row) {
    Subject *subject = g_new0(Subject, 1);
    subject->name = g_strdup(row->name);
    subject->selector =
        needs_type(row) ? g_strdup_printf("--func %s --type %s", row->name, type_name(row->type))
                        : g_strdup_printf("--func %s", row->name);
    subject->signature = (Signature){.arity = row->arity, .result = row->type};
    for (int a = 0; a < row->arity; a++) {
        subject->signature.arguments[a] = row->type;
        subject->argument_names[a] = g_strdup_printf("%c", "xyzw"[a]);
        subject->typical[a] = row->typical[a > 0];
    }
    subject->id = g_strdup(row->id);
    subject->prelude = g_strdup(row->type == TYPE_F16    ? "#include <cuda_fp16.h>"
                                : row->type == TYPE_BF16 ? "#include <cuda_bf16.h>"
                                                         : "");
    subject->definition = g_strdup_printf("MA_FUNCTION(%s, %s, %d, %s)", row->id,
                                          type_cuda_name(row->type), row->arity, row->expression);
    subject->row = row;
    subject->reference = reference_of_function(row->exact_function, &subject->signature);
    return subject;
}

void subject_free(Subject *subject) {
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        g_free(subject->argument_names[a]);
    g_free(subject->name);
    g_free(subject->selector);
    g_free(subject->id);
    g_free(subject->prelude);
    g_free(subject->definition);
    if (subject->reference)
        reference_free(subject->reference);
    g_free(subject);
}

char *subject_source(const Subject *subject) {
    return g_strjoin("\n", subject->prelude, "#line 1 \"mathaudit harness\"", abi_text.data,
                     harness_text.data, subject->definition, "", NULL);
}
