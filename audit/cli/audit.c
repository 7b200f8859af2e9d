// The default command: audits functions, an expression or code in a file.
#include "cli/command.h"
#include "cli/output.h"
#include "cli/request.h"
#include "measure/measure.h"
#include "plan/coverage.h"

// Only HTML draws the map. JSON holds it for `report`, unless the run is a large one.
static bool needs_map(const Options *options) {
    Format format = output_format(options);
    return !options_has(options, "inputs") &&
           (format == FORMAT_HTML || (format == FORMAT_JSON && !options_has(options, "all")));
}

static Document *run(const Options *options, Status *status, GError **error) {
    if (!machine_configure(options, error))
        return NULL;
    g_autoptr(Request) request = request_of_options(options, error);
    if (!request || !check_limits(options, request, error) || !check_ranges(request, error))
        return NULL;
    g_autoptr(Backend) backend = backend_of_options(options, error);
    if (!backend)
        return NULL;
    request->mapped = needs_map(options);
    ProgressBar bar;
    Document *document = audit_run(request, backend, progress_bar_start(&bar), error);
    progress_bar_finish(&bar);
    *status = document ? status_of_verdict(document->verdict) : STATUS_OK;
    return document;
}

const Command audit_command = {
    .name = "audit",
    .usage = "SUBJECT [OPTIONS]",
    .summary = "Shows what --use_fast_math does to CUDA math, and what it gains.",
    .examples = "  mathaudit --func powf --range -1:1\n"
                "  mathaudit --func sinf --range -pi:pi --variants precise,fast,ftz\n"
                "  mathaudit --func sinf --range -pi:pi --max-abs 1e-6\n"
                "  mathaudit --all --no-bench --output catalogue.json\n",
    .groups = GROUP_SUBJECT | GROUP_DOMAIN | GROUP_BUILDS | GROUP_MACHINE | GROUP_AUDIT |
              GROUP_LIMITS | GROUP_GATE | GROUP_SHARD,
    .is_gate = true,
    .run = run,
};
