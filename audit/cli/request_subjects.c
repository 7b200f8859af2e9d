// What to audit: --func, --all, --expr or --source.
#include "cli/request.h"

#include "core/number.h"
#include "subject/subject.h"

static bool find_rows(const Options *options, const CatalogueRow ***rows, GError **error) {
    Type type = TYPE_F32;
    if (!read_float_type(options, "type", &type, error))
        return false;
    size_t count = 0;
    const CatalogueRow *all = catalogue_rows(&count);
    for (size_t r = 0; options_has(options, "all") && r < count; r++)
        if (all[r].type == type)
            APPEND(*rows, &all[r]);
    const char **names = options_list(options, "func");
    FOR_EACH (name, names)
        if (!catalogue_find(name, options_has(options, "type") ? &type : NULL, rows, error))
            return false;
    return true;
}

static bool read_functions(const Options *options, Subject ***subjects, GError **error) {
    const CatalogueRow **rows = NULL;
    if (options_has(options, "in-type"))
        return fail_input(error, "--in-type is for your own code: write the call with --expr");
    if (!find_rows(options, &rows, error))
        return false;
    const CatalogueRow **taken = NULL;
    FOR_EACH (row, rows) {
        Type stored = row->type;
        if (!read_stored_type(options, &stored, error) ||
            !check_stored_type(row->type, stored, error))
            return false;
        if (FIND(other, taken, other == row))
            continue;
        Subject *subject = subject_of_row_stored_as(APPEND(taken, row), stored);
        subject->is_optional = options_has(options, "all");
        APPEND(*subjects, subject);
    }
    return true;
}

static bool read_expression(const Options *options, Subject ***subjects, GError **error) {
    Type type = TYPE_F32;
    if (!read_float_type(options, "type", &type, error))
        return false;
    ExprTypes types = {type, type, type};
    if (!read_float_type(options, "in-type", &types.loaded, error) ||
        !read_stored_type(options, &types.stored, error))
        return false;
    if (types.loaded != type && type_bits(types.loaded) >= type_bits(type))
        return fail_input(error,
                          "--in-type %s is no narrower than %s, which the expression is "
                          "computed in: drop it",
                          type_name(types.loaded), type_name(type));
    const char **texts = implementations_of(options);
    FOR_EACH (text, texts) {
        Subject *subject = subject_of_expr(text, types, error);
        if (!subject)
            return false;
        APPEND(*subjects, subject);
    }
    return true;
}

static bool check_needs_source(const Options *options, GError **error) {
    static const char *const names[] = {"entry", "edit", "reference",      "component",  "I",
                                        "D",     "set",  "against-source", "against-git"};
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        if (options_has(options, names[n]))
            return fail_input(error, "%s%s needs --source FILE", option_dashes(names[n]), names[n]);
    return !options_has(options, "arg") ||
           fail_input(error, "--arg needs --source FILE. Without one, every argument has --type: "
                             "for an integer write (int)n, with --range n=int:LO:HI");
}

static bool read_formulas(const Options *options, const Request *request G_GNUC_UNUSED,
                          const UnitBuild *build G_GNUC_UNUSED, Subject ***subjects,
                          GError **error) {
    return (options_has(options, "expr") ? read_expression : read_functions)(options, subjects,
                                                                             error);
}

static void note_widened(Request *request) {
    const char **names = NULL;
    FOR_EACH (subject, request->subjects)
        list_add_once(&names, subject->is_widened ? subject->name : NULL);
    bool is_all = list_length(names) == subjects_of_first_build(request);
    if (names)
        APPEND(request->notes,
               text_format("%s%sthe 16-bit arguments are widened, and the arithmetic "
                           "is in float",
                           is_all ? "" : text_format("for %s", text_join(" and ", names)),
                           is_all ? "" : " alone, "));
}

bool read_subjects(const Options *options, Request *request, GError **error) {
    bool has_source = options_has(options, "source");
    if (!has_source && !check_needs_source(options, error))
        return false;
    bool is_own = has_source || options_has(options, "expr");
    if (options_has(options, "func") + options_has(options, "all") + is_own != 1)
        return fail_input(error, "give one subject: --func NAME, --all, --expr TEXT or --source "
                                 "FILE. See mathaudit --help");
    if (!read_standard(options, request, error) ||
        !read_for_each_build(options, request, has_source ? read_source : read_formulas, error))
        return false;
    note_widened(request);
    return read_rivals(options, request, error);
}
