// `mathaudit report`: opens a saved result, for main() to render like a fresh one.
#include "cli/command.h"
#include "saved/saved.h"

static Document *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    g_auto(GStrv) paths = options_files(options);
    if (g_strv_length(paths) == 1)
        return saved_load(paths[0], error);
    fail_input(error, "report takes one saved result: mathaudit report RESULT");
    return NULL;
}

const Command report_command = {
    .name = "report",
    .usage = "report RESULT [OPTIONS]",
    .summary = "Renders a saved result in another format, and exits 0 whatever its verdict.",
    .examples = "  mathaudit report gates.json --format markdown\n"
                "  mathaudit report gates.json --output gates.sarif\n",
    .takes_operands = true,
    .makes_any_kind = true,
    .run = run,
};
