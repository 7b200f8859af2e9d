// `mathaudit report`: opens a saved result, for main() to render like a fresh one.
#include "cli/command.h"
#include "saved/saved.h"

static Document *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    const char **paths = options_files(options);
    if (list_length(paths) == 1)
        return saved_load(paths[0], error);
    return null_input(error, "report takes one saved result: mathaudit report RESULT");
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
