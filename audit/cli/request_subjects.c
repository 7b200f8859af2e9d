#include "cli/request.h"

#include "core/types.h"

bool read_float_type(const Options *options, const char *name, Type *type, GError **error) {
    const char *text = options_text(options, name);
    return !text || (type_parse(text, type, NULL) && type_is_float(*type)) ||
           fail_input(error, "--%s '%s': use f32, f64, f16 or bf16", name, text);
}

static bool find_rows(const Options *options, GPtrArray *rows, GError **error) {
    Type type = TYPE_F32;
    if (!read_float_type(options, "type", &type, error))
        return false;
    size_t count = 0;
    const CatalogueRow *all = catalogue_rows(&count);
    for (size_t r = 0; options_has(options, "all") && r < count; r++)
        if (all[r].type == type)
            g_ptr_array_add(rows, (gpointer)&all[r]);
    g_auto(GStrv) names = options_list(options, "func");
    for (char **name = names; *name; name++)
        if (!catalogue_find(*name, options_has(options, "type") ? &type : NULL, rows, error))
            return false;
    return true;
}

bool read_subjects(const Options *options, Request *request, GError **error) {
    int ways = options_has(options, "func") + options_has(options, "all");
    if (ways != 1)
        return fail_input(error, "give one subject: --func NAME or --all. See mathaudit --help");
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    if (!find_rows(options, rows, error))
        return false;
    for (guint r = 0, first = 0; r < rows->len; r++)
        if (g_ptr_array_find(rows, rows->pdata[r], &first) && first == r)
            g_ptr_array_add(request->subjects, subject_of_row(rows->pdata[r]));
    return true;
}
