#include "cli/command.h"
#include "cli/request.h"
#include "core/types.h"

static json_t *bound_value(const CatalogueRow *row, const char *const *flags) {
    static const char *const names[] = {"x", "y"};
    const Bound *bound = catalogue_bound(row, float_mode_of(flags));
    if (!bound_is_set(bound))
        return json_null();
    g_autofree char *text = bound_describe(bound, names[bound->argument]);
    return text_taken(g_strconcat(row->is_measured ? "measured by mathaudit: " : "", text, NULL));
}

static json_t *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    Type type = TYPE_COUNT;
    if (!read_float_type(options, "type", &type, error))
        return NULL;
    json_t *document = document_new("list");
    json_t *functions = put_array(document, "functions");
    size_t count = 0;
    const CatalogueRow *rows = catalogue_rows(&count);
    for (const CatalogueRow *row = rows; row < rows + count; row++)
        if (type == TYPE_COUNT || row->type == type)
            json_array_append_new(
                functions,
                json_pack("{s:s, s:s, s:i, s:s, s:o, s:o}", "name", row->name, "type",
                          type_name(row->type), "arity", row->arity, "expression", row->expression,
                          "documented", bound_value(row, (const char *[]){NULL}), "documented_fast",
                          bound_value(row, (const char *[]){"--use_fast_math", NULL})));
    return document;
}

const Command list_command = {
    .name = "list",
    .usage = "list [OPTIONS]",
    .summary = "Lists the catalogue, with NVIDIA's documented bounds.",
    .examples = "  mathaudit list\n"
                "  mathaudit list --type bf16\n",
    .groups = GROUP_LIST,
    .run_json = run,
};
