// `mathaudit diff`: says what changed between two saved results.
#include "diff/diff.h"
#include "cli/command.h"
#include "saved/saved.h"

static Document *run(const Options *options, Status *status, GError **error) {
    const char **paths = options_files(options);
    if (list_length(paths) != 2)
        return null_input(error, "diff takes two saved results: mathaudit diff OLD NEW");
    const Document *old = saved_load(paths[0], error);
    const Document *new = old ? saved_load(paths[1], error) : NULL;
    Document *document = new ? diff_documents(old, new, error) : NULL;
    *status = document ? status_of_verdict(document->verdict) : STATUS_OK;
    return document;
}

const Command diff_command = {
    .name = "diff",
    .usage = "diff OLD NEW [OPTIONS]",
    .summary = "Compares two saved results, and fails on a regression.",
    .examples = "  mathaudit diff cuda-12.json cuda-13.json\n",
    .takes_operands = true,
    .run = run,
};
