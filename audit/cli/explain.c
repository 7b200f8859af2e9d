// The command `explain`: checks its options, and picks the build that is to be explained.
#include "explain/explain.h"
#include "cli/command.h"
#include "cli/request.h"
#include "core/strings.h"
#include "plan/coverage.h"

static bool check_request(const Options *options, const Request *request, GError **error) {
    const Subject *first = request->subjects[0];
    if (subjects_of_first_build(request) > 1 &&
        (options_has(options, "func") || options_has(options, "all")))
        return fail_input(error, "explain takes one function at a time, such as --func %s",
                          first->name);
    if (request->has_rivals)
        return fail_input(error, "explain takes one implementation at a time, such as %s",
                          first->selector);
    if (options_has(options, "min-speedup"))
        return fail_input(error, "explain ranks remedies by their speed: drop --min-speedup");
    if (request->digest_only)
        return fail_input(error, "--digest-only judges nothing, so there is nothing to explain");
    return !request->compilers[COMPILER_NVCC] || !request->compilers[COMPILER_NVRTC] ||
           fail_input(error, "explain uses one compiler: give --compiler nvcc or nvrtc");
}

// A build that the limits bind is worth more than one that they do not, and a standard of
// comparison least: it would be explained against itself.
static int interest_of(const Request *request, const Variant *variant) {
    bool is_standard = g_str_equal(variant->name, "precise") ||
                       (request->against && g_str_equal(variant->name, request->against->name));
    return 2 * gate_binds(&request->gate, variant->name) + !is_standard;
}

// The last among equals: by default, `fast`, or under limits the project's own flags.
static const Variant *accused_of(const Options *options, const Request *request) {
    size_t count = list_length(request->variants);
    count -= count > 2 && !options_has(options, "variants") &&
             !gate_is_set(&request->gate, &request->limits) &&
             g_str_equal(request->variants[count - 1]->name, "as-built");
    const Variant *accused = request->variants[0];
    for (size_t v = 1; v < count; v++)
        if (interest_of(request, request->variants[v]) >= interest_of(request, accused))
            accused = request->variants[v];
    return accused;
}

// A function's first range needs no name, but that of the expression that replaces it may.
static void name_ranges(Request *request) {
    const Subject *subject = request->subjects[0];
    for (const char **range = request->ranges; subject->signature.arity > 1 && *range; range++)
        if (!strchr(*range, '='))
            *range = text_format("%s=%s", subject->argument_names[0], *range);
}

static bool is_repeated(const Request *request, const Option *option, const char *value) {
    static const char *const also[] = {"against", "compiler",      "arch", "nvcc",
                                       "search",  "search-inputs", NULL};
    // A remedy has flags of its own, but the build that it is judged against needs its definition.
    if (g_str_equal(option->name, "flags")) {
        g_auto(GStrv) sides = g_strsplit(value, "=", 2);
        return request->against && g_str_equal(sides[0], request->against->name);
    }
    return !g_str_equal(option->name, "gate") &&
           ((option->groups & (GROUP_DOMAIN | GROUP_LIMITS | GROUP_GATE)) ||
            g_strv_contains(also, option->name));
}

static char *repeated_options(const Options *options, const Request *request) {
    GString *text = g_string_new(NULL);
    for (const Option *option = option_table; option->name; option++) {
        const char *const *values = g_str_equal(option->name, "range")
                                        ? request->ranges
                                        : options_texts(options, option->name);
        for (; *values; values++) {
            g_autofree char *word = shell_word(*values);
            if (is_repeated(request, option, *values))
                g_string_append_printf(text, " --%s%s%s", option->name, option->value ? " " : "",
                                       option->value ? word : "");
        }
    }
    return g_string_free(text, FALSE);
}

static Document *run(const Options *options, Status *status, GError **error) {
    if (!machine_configure(options, error))
        return NULL;
    g_autoptr(Request) request = request_of_options(options, error);
    if (!request || !check_request(options, request, error) ||
        !check_limits(options, request, error) || !check_ranges(request, error))
        return NULL;
    g_autoptr(Backend) backend = backend_of_options(options, error);
    if (!backend)
        return NULL;
    name_ranges(request);
    g_autofree char *repeated = repeated_options(options, request);
    ProgressBar bar;
    Reporter reporter = progress_bar_start(&bar);
    const Variant *accused = accused_of(options, request);
    Document *document = explain_choose_build(request, accused, backend, reporter, error)
                             ? explain_run(request, accused, repeated, backend, reporter, error)
                             : NULL;
    progress_bar_finish(&bar);
    if (document && document->explanation->fault && document->explanation->has_limits)
        *status = STATUS_LIMIT_BROKEN;
    return document;
}

const Command explain_command = {
    .name = "explain",
    .usage = "explain SUBJECT [OPTIONS]",
    .summary = "Names the part of the flag that is at fault, and finds tested remedies.",
    .examples = "  mathaudit explain --expr 'powf(x,2.0f)' --range -10:10\n"
                "  mathaudit explain --func sinf --range -1e5:1e5 --max-abs 1e-6\n",
    .groups = GROUP_SUBJECT | GROUP_DOMAIN | GROUP_BUILDS | GROUP_MACHINE | GROUP_AUDIT |
              GROUP_LIMITS | GROUP_GATE,
    .run = run,
};
