// `mathaudit list`: lists the catalogue of functions.
#include "cli/command.h"
#include "cli/request.h"
#include "core/number.h"

static const char *bound_text(const CatalogueRow *row, const char *const *flags) {
    static const char *const names[] = {"x", "y"};
    const Bound *bound = catalogue_bound(row, float_mode_of(flags));
    if (!bound_is_set(bound))
        return NULL;
    g_autofree char *text = bound_describe(bound, names[bound->argument]);
    return text_format("%s%s", row->is_measured ? "measured by mathaudit: " : "", text);
}

static Document *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    Type type = TYPE_COUNT;
    if (!read_float_type(options, "type", &type, error))
        return NULL;
    Document *document = RECORD(Document, .kind = DOCUMENT_LIST);
    size_t count = 0;
    const CatalogueRow *rows = catalogue_rows(&count);
    for (const CatalogueRow *row = rows; row < rows + count; row++)
        if (type == TYPE_COUNT || row->type == type)
            APPEND(document->functions,
                   RECORD(ListedFunction, row->name, type_name(row->type), row->arity,
                          row->expression, bound_text(row, (const char *[]){NULL}),
                          bound_text(row, (const char *[]){"--use_fast_math", NULL})));
    return document;
}

const Command list_command = {
    .name = "list",
    .usage = "list [OPTIONS]",
    .summary = "Lists the catalogue, with NVIDIA's documented bounds.",
    .examples = "  mathaudit list\n"
                "  mathaudit list --type bf16\n",
    .groups = GROUP_LIST,
    .run = run,
};
