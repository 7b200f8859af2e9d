#include "gate/merge.h"
#include "cli/command.h"
#include "gate/verdict.h"
#include "saved/saved.h"

static json_t *run(const Options *options, Status *status, GError **error) {
    g_auto(GStrv) paths = options_files(options);
    guint count = g_strv_length(paths);
    if (count == 0) {
        fail_input(error, "merge takes the saved result of every shard: mathaudit merge PART...");
        return NULL;
    }
    g_autoptr(json_t) documents = json_array();
    g_autofree Part *parts = g_new(Part, count);
    for (guint p = 0; p < count; p++) {
        json_t *document = saved_load_json(paths[p], error);
        if (!document)
            return NULL;
        json_array_append_new(documents, document);
        parts[p] = (Part){paths[p], document};
    }
    json_t *merged = merge_parts(parts, count, error);
    *status = verdict_status(merged);
    return merged;
}

const Command merge_command = {
    .name = "merge",
    .usage = "merge PART... [OPTIONS]",
    .summary = "Joins the saved shards of a sweep into the result of the whole.",
    .examples = "  mathaudit --func sinf --exhaustive --shard 0/2 --output part0.json\n"
                "  mathaudit --func sinf --exhaustive --shard 1/2 --output part1.json\n"
                "  mathaudit merge part0.json part1.json\n",
    .takes_operands = true,
    .makes_any_kind = true,
    .run_json = run,
};
