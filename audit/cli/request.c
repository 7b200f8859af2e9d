#include "cli/request.h"

#include "core/sampling.h"

static bool read_domain(const Options *options, Request *request, GError **error) {
    request->ranges = list_of_texts(options_texts(options, "range"));
    request->exhaustive = options_has(options, "exhaustive");
    request->inputs = options_text(options, "inputs");
    if (request->inputs && options_has(options, "samples"))
        return fail_input(error, "--inputs sweeps every row of the file: drop --samples");
    if (request->exhaustive && options_has(options, "samples"))
        return fail_input(error, "--exhaustive and --samples contradict each other: give one");
    return options_count(options, "samples", 1, MAX_SWEEP_INPUTS, &request->samples, error) &&
           options_count(options, "seed", 0, UINT64_MAX, &request->seed, error);
}

static bool read_search(const Options *options, Request *request, GError **error) {
    enum { FEWEST_SEARCH_INPUTS = 1 << 10 };
    request->searches = options_has(options, "search") || options_has(options, "search-inputs");
    if (request->searches && (request->inputs || request->is_shard || request->digest_only))
        return fail_input(error, "--search chooses inputs by the errors so far, so it does not go "
                                 "with --inputs, --shard or --digest-only");
    return options_count(options, "search-inputs", FEWEST_SEARCH_INPUTS, MAX_SWEEP_INPUTS,
                         &request->search_inputs, error);
}

Request *request_of_options(const Options *options, GError **error) {
    g_autoptr(Request) request = request_new();
    request->digest_only = options_has(options, "digest-only");
    request->timed = !options_has(options, "no-bench") && !request->digest_only;
    bool sound = read_subjects(options, request, error) && read_builds(options, request, error) &&
                 read_domain(options, request, error) && read_shard(options, request, error) &&
                 read_search(options, request, error) && read_skipped(options, request, error) &&
                 read_limits(options, request, error);
    return sound ? g_steal_pointer(&request) : NULL;
}
