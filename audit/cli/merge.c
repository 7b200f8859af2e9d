// `mathaudit merge`: joins the saved shards of a sweep.
#include "cli/command.h"
#include "saved/saved.h"
#include "shard/shard.h"

static Document *run(const Options *options, Status *status, GError **error) {
    const char **paths = options_files(options);
    if (!*paths)
        return null_input(error,
                          "merge takes the saved result of every shard: mathaudit merge PART...");
    ShardFile **parts = NULL;
    for (const char **path = paths; *path; path++)
        if (!APPEND(parts, RECORD(ShardFile, text_keep(*path), saved_load(*path, error)))->document)
            return NULL;
    Document *merged = merge_shards(parts, error);
    *status = merged ? status_of_verdict(merged->verdict) : STATUS_OK;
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
    .run = run,
};
