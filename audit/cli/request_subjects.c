// What to audit: --func, --all, --expr or --source.
#include "cli/request.h"

#include "core/number.h"
#include "subject/subject.h"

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

// --out-type, for a result of the type `computed`, which is also the default.
static bool read_stored_type(const Options *options, Type computed, Type *stored, GError **error) {
    *stored = computed;
    return read_float_type(options, "out-type", stored, error) &&
           check_stored_type(computed, *stored, error);
}

static bool read_functions(const Options *options, GPtrArray *subjects, GError **error) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    if (!find_rows(options, rows, error))
        return false;
    for (guint r = 0, first = 0; r < rows->len; r++) {
        const CatalogueRow *row = rows->pdata[r];
        Type stored = row->type;
        if (!read_stored_type(options, row->type, &stored, error))
            return false;
        if (!g_ptr_array_find(rows, row, &first) || first != r)
            continue;
        Subject *subject = subject_of_row_stored_as(row, stored);
        subject->is_optional = options_has(options, "all");
        g_ptr_array_add(subjects, subject);
    }
    return true;
}

static bool read_expression(const Options *options, GPtrArray *subjects, GError **error) {
    Type type = TYPE_F32;
    Type stored = TYPE_F32;
    if (!read_float_type(options, "type", &type, error) ||
        !read_stored_type(options, type, &stored, error))
        return false;
    Subject *subject = subject_of_expr(options_text(options, "expr"), type, stored, error);
    if (subject)
        g_ptr_array_add(subjects, subject);
    return subject != NULL;
}

static bool check_needs_source(const Options *options, GError **error) {
    static const char *const names[] = {"entry", "reference", "component", "build-flags",
                                        "I",     "D",         "set"};
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        if (options_has(options, names[n]))
            return fail_input(error, "%s%s needs --source FILE", option_dashes(names[n]), names[n]);
    return !options_has(options, "arg") ||
           fail_input(error, "--arg needs --source FILE. Without one, every argument has --type: "
                             "for an integer write (int)n, with --range n=int:LO:HI");
}

static bool read_formulas(const Options *options, const Request *request G_GNUC_UNUSED,
                          const UnitBuild *build G_GNUC_UNUSED, GPtrArray *subjects,
                          GError **error) {
    return (options_has(options, "expr") ? read_expression : read_functions)(options, subjects,
                                                                             error);
}

bool read_subjects(const Options *options, Request *request, GError **error) {
    bool has_source = options_has(options, "source");
    if (!has_source && !check_needs_source(options, error))
        return false;
    bool is_own = has_source || options_has(options, "expr");
    if (options_has(options, "func") + options_has(options, "all") + is_own != 1)
        return fail_input(error, "give one subject: --func NAME, --all, --expr TEXT or --source "
                                 "FILE. See mathaudit --help");
    return read_for_each_build(options, request, has_source ? read_source : read_formulas, error);
}
