#include "gate/diff.h"
#include "cli/command.h"
#include "gate/verdict.h"
#include "saved/saved.h"

static json_t *run(const Options *options, Status *status, GError **error) {
    g_auto(GStrv) paths = options_files(options);
    if (g_strv_length(paths) != 2) {
        fail_input(error, "diff takes two saved results: mathaudit diff OLD NEW");
        return NULL;
    }
    g_autoptr(json_t) old = saved_load_json(paths[0], error);
    g_autoptr(json_t) new = old ? saved_load_json(paths[1], error) : NULL;
    json_t *document = new ? diff_documents(old, new, error) : NULL;
    *status = verdict_status(document);
    return document;
}

const Command diff_command = {
    .name = "diff",
    .usage = "diff OLD NEW [OPTIONS]",
    .summary = "Compares two saved results, and fails on a regression.",
    .examples = "  mathaudit diff cuda-12.json cuda-13.json\n",
    .takes_operands = true,
    .run_json = run,
};
