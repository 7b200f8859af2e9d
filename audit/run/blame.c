// Names the user's lines: those that are guilty, with a command that shows why, and those that the
// run never reached.
#include "run/run.h"

#include "compile/toolkit.h"
#include "core/number.h"
#include "core/strings.h"
#include "launch/edits.h"
#include "scan/source.h"

enum { MOST_TRIALS = 60 };

typedef struct {
    RunSession *session;
    ProgramBuild *build;
    int trials;
    GError *error;
} BlameSearch;

static bool cures_program(MathSite **precise, void *context) {
    BlameSearch *search = context;
    const RunSession *session = search->session;
    if (search->error || ++search->trials > MOST_TRIALS)
        return false;
    const Execution *trial = run_build(session, search->build, precise, NULL, &search->error);
    RunComparison comparison;
    if (!trial ||
        !executions_compare(session->precise, trial, session->again,
                            &session->request->limits.tolerance, &comparison, &search->error))
        return false;
    execution_drop_copies(trial);
    return comparison.verdict < RUN_UNKNOWN;
}

static SiteSighting **probe(BlameSearch *search, MathSite **precise, MathSite **probed) {
    const Execution *run =
        search->error ? NULL
                      : run_build(search->session, search->build, precise, probed, &search->error);
    return run ? run->trace->sightings : NULL;
}

bool blame_end_to_end(RunSession *session, ProgramBuild *build, const Execution *failed,
                      MathSite **known, SiteSighting ***blame, const char **note, GError **error) {
    BlameSearch search = {session, .build = build};
    if (list_length(known) && cures_program(known, &search))
        return true;
    MathSite **sites = NULL;
    FOR_EACH (kernel, failed->trace->kernels)
        FOR_EACH (site, kernel->sites)
            if (kernel_has_source(session, kernel))
                APPEND(sites, site);
    MathSite **cure = smallest_cure(sites, known, cures_program, &search);
    if (search.trials > MOST_TRIALS) {
        *note = text_format("%d runs did not single out the lines behind the end-to-end difference",
                            MOST_TRIALS);
    } else if (!cure) {
        *note = "the end-to-end difference stays when every line that ran is made precise";
    } else {
        SiteSighting **as_built = probe(&search, known, cure);
        bool all_seen =
            list_length(as_built) >= list_length(cure) && !FIND(seen, as_built, !seen->got);
        *blame = blame_of_cure(cure, as_built, all_seen ? NULL : probe(&search, cure, cure));
    }
    return errors_propagate_first(&search.error, 1, error);
}

static RunSite *run_site(const MathSite *site) {
    g_autofree char *here = resolved_path(".", ".");
    g_autofree char *path =
        path_is_within(site->file, here) ? path_shown(here, site->file) : g_strdup(site->file);
    return RECORD(RunSite, text_take(g_utf8_make_valid(path, -1)), site->line, site->cause,
                  .operation = site->operation);
}

// An operation with no expression of its own flushes an operand, which a sum shows as well.
static const char *expression_of(const char *operation, size_t operands) {
    static const char *const spelt[][2] = {
        {"div", "x / y"},          {"rcp", "1.0f / x"},    {"rsqrt", "1.0f / sqrtf(x)"},
        {"mul", "x * y"},          {"add", "x + y"},       {"sub", "x - y"},
        {"min", "fminf(x, y)"},    {"max", "fmaxf(x, y)"}, {"abs", "fabsf(x)"},
        {"fmaf", "fmaf(x, y, z)"}, {"powf", "powf(x, y)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spelt); i++)
        if (g_str_equal(operation, spelt[i][0]))
            return spelt[i][1];
    return operands > 1                       ? NULL
           : g_str_has_suffix(operation, "f") ? text_format("%s(x)", operation)
                                              : "x + x";
}

static const char *eval_command(const SiteSighting *sighting, const Variant *variant) {
    size_t operands = list_length(sighting->at);
    const char *expression = operands && sighting->site->cause != SITE_FMA
                                 ? expression_of(sighting->operation, operands)
                                 : NULL;
    if (!expression)
        return NULL;
    g_autoptr(GString) at = g_string_new(NULL);
    FOR_EACH (operand, sighting->at) {
        uint64_t bits = 0;
        number_parse(operand, TYPE_F32, &bits, NULL);
        g_string_append_printf(at, "%s%s", at->len ? "," : "", number_decimal(TYPE_F32, bits).text);
    }
    GString *command = g_string_new("mathaudit eval");
    shell_append_option(command, "--expr", expression);
    shell_append_option(command, "--at", at->str);
    const char *flags = variant_flags_text(variant);
    if (variant->is_users_own)
        shell_append_option(command, "--flags", text_format("%s=%s", variant->name, flags));
    else if (!g_str_equal(variant->name, "fast") && !g_str_equal(variant->name, "as-built"))
        shell_append_option(command, "--variants", text_format("precise,%s", variant->name));
    return text_take(g_string_free(command, false));
}

RunSite *guilty_site(const SiteSighting *sighting, const Variant *variant) {
    RunSite *site = run_site(sighting->site);
    Sources *sources = sources_new();
    g_autofree char *line =
        g_strdup(source_line(sources, (Place){g_intern_string(sighting->site->file), site->line}));
    site->source = line ? text_keep(g_strstrip(line)) : NULL;
    site->operation = sighting->operation;
    site->at = list_length(sighting->at) ? sighting->at : NULL;
    site->got = sighting->got;
    site->want = sighting->want;
    site->command = eval_command(sighting, variant);
    return site;
}

// They are found as the program finds them, so that both name the same lines.
static void add_sites(MathSite ***sites, const Unit *unit, const char *precise_path,
                      const char *path) {
    const char *toolkit = toolkit_include_dir();
    Provenance provenance = {unit->folder, unit->file, unit->includes, toolkit, false};
    g_autofree char *precise = NULL;
    g_autofree char *text = NULL;
    if (!g_file_get_contents(precise_path, &precise, NULL, NULL) ||
        !g_file_get_contents(path, &text, NULL, NULL) || g_str_equal(precise, text))
        return;
    g_autoptr(Inventory) inventory = inventory_read(precise, &provenance, NULL, NULL, NULL);
    g_autoptr(PtxModule) module = inventory ? ptx_module_read(text, NULL) : NULL;
    g_autoptr(Locator) locator = module ? locator_new(&provenance, module, text) : NULL;
    g_autoptr(GArray) edits = module ? edits_find(module, locator, inventory, false, NULL) : NULL;
    for (guint e = 0; edits && e < edits->len; e++) {
        MathSite *site = g_array_index(edits, MathEdit, e).site;
        if (site && !math_sites_have(*sites, site))
            APPEND(*sites, site);
    }
}

static MathSite **changed_sites(const RunSession *session, const ProgramBuild *build,
                                KernelTrace **kernels) {
    MathSite **sites = NULL;
    FOR_EACH (module, session->program->modules) {
        const ProgramSource *first = ITEM_AT(module->sources, 0);
        if (!first)
            continue;
        if (!session->program->is_prebuilt || first->binary ||
            FIND(kernel, kernels, module_of_kernel(kernel) == module_index))
            add_sites(&sites, first->build->unit, session->builds[0]->images[module_index]->ptx,
                      build->images[module_index]->ptx);
    }
    return sites;
}

void sort_sites(const RunSession *session, const ProgramBuild *build, KernelTrace **kernels,
                ProgramRow *row) {
    MathSite **sites = changed_sites(session, build, kernels);
    FOR_EACH (site, sites)
        if (FIND(kernel, kernels, math_sites_have(kernel->sites, site)))
            APPEND(row->reached, run_site(site));
        else
            APPEND(row->unreached, run_site(site));
}

static bool has_site(KernelTrace **kernels, const MathSite *site) {
    return FIND(kernel, kernels, math_sites_have(kernel->sites, site)) != NULL;
}

// The compared launches show most lines to run. Probes settle the rest, in one more run. A kernel
// that was never compared would need them on its busiest lines, so those are in neither list.
bool find_unreached(const RunSession *session, ProgramBuild *build, const Execution *whole,
                    ProgramRow *row, GError **error) {
    KernelTrace **launched = whole->trace->kernels;
    if (!session->program->gpu || session->is_trial) {
        sort_sites(session, build, launched, row);
        return true;
    }
    KernelTrace **replayed = session->replays ? session->replays->trace->kernels : NULL;
    KernelTrace **uncompared = NULL;
    FOR_EACH (kernel, launched)
        if (!FIND(other, replayed, other->compared && text_equal(other->key, kernel->key)))
            APPEND(uncompared, kernel);
    MathSite **sites = changed_sites(session, build, launched);
    MathSite **doubtful = NULL;
    FOR_EACH (site, sites)
        if (has_site(launched, site) && !has_site(replayed, site) && !has_site(uncompared, site))
            APPEND(doubtful, site);
    const Execution *probed = doubtful ? run_build(session, build, NULL, doubtful, error) : NULL;
    if (doubtful && !probed)
        return false;
    // Probes are read as a process exits, so after _exit() their silence proves nothing.
    SiteSighting **sightings = probed ? probed->trace->sightings : NULL;
    FOR_EACH (site, sites)
        if (has_site(replayed, site) || FIND(seen, sightings, math_sites_equal(seen->site, site)))
            APPEND(row->reached, run_site(site));
        else if (!has_site(launched, site) ||
                 (probed && math_sites_have(doubtful, site) && !execution_failure(probed) &&
                  probed->trace->finished))
            APPEND(row->unreached, run_site(site));
    return true;
}
