// Marks the sites of a scan by what a saved result of `run` showed of them.
#include "core/strings.h"
#include "result/run.h"
#include "saved/saved.h"
#include "scan/rules.h"
#include "scan/scan.h"

// Where one of the run's files lies now: here if this is another checkout, or else where it was.
static const char *path_of(const Scan *scan, const RunResult *run, const char *file) {
    const char *here = text_take(resolved_path(scan->root, file));
    const char *there = text_take(resolved_path(run->root, file));
    bool was_scanned =
        FIND(unit, scan->units, FIND(source, run->sources, text_equal(source->file, unit->file)));
    return was_scanned || !g_file_test(there, G_FILE_TEST_EXISTS) ? here : there;
}

static bool is_same_file(const Scan *scan, const RunResult *run, const char *file,
                         const ScanSite *site) {
    g_autofree char *path = resolved_path(scan->root, site->place.file);
    return g_str_equal(path, path_of(scan, run, file));
}

static bool check_sources(const Scan *scan, const RunResult *run, const char *saved,
                          GError **error) {
    if (!run->root || !list_length(run->sources))
        return fail_input(error, "--run %s does not say which sources it ran: run it again", saved);
    FOR_EACH (source, run->sources) {
        const RunSource *now = run_source_read(path_of(scan, run, source->file), scan->root);
        if (!now || !text_equal(now->sha256, source->sha256))
            return fail_input(error, "--run %s is out of date: %s %s since. Run the program again",
                              saved, source->file, now ? "has changed" : "is gone");
    }
    return true;
}

// The start of the name of the rule that would report the site, or NULL.
static const char *rule_of(const RunSite *site) {
    static const NamedText starts[] = {{"pow", "pow"},   {"sin", "trig"}, {"cos", "trig"},
                                       {"tanh", "tanh"}, {"tan", "trig"}, {"log", "log"},
                                       {"exp", "exp"}};
    if (site->cause != SITE_INTRINSICS)
        return site->cause == SITE_DIV    ? "approx-div"
               : site->cause == SITE_SQRT ? "approx-sqrt"
                                          : NULL;
    for (size_t s = 0; site->operation && s < G_N_ELEMENTS(starts); s++)
        if (g_str_has_prefix(site->operation, starts[s].name))
            return starts[s].text;
    return NULL;
}

// A site of the run that names no rule, such as a flush, stands for its whole line.
static const RunSite *twin_among(const Scan *scan, const RunResult *run, RunSite **sites,
                                 const ScanSite *site, bool takes_whole_line) {
    return FIND(
        other, sites,
        other->line == site->place.line &&
            (rule_of(other) ? g_str_has_prefix(site->rule, rule_of(other)) : takes_whole_line) &&
            is_same_file(scan, run, other->file, site));
}

// Gives the blamed lines, and whether they account for all that went wrong.
static RunSite **blame_of(const RunResult *run, const ProgramRow *program, bool *is_whole) {
    RunSite **blame = NULL;
    KernelRow **rows = run_rows(run);
    *is_whole = !run_gap(run);
    FOR_EACH (row, rows) {
        const RunComparison *comparison = &row->comparison;
        if (!text_equal(row->variant, program->variant))
            continue;
        *is_whole &= comparison->verdict <= RUN_CLOSE ||
                     (comparison->verdict >= RUN_DIFFERS && list_length(comparison->blame));
        FOR_EACH (site, comparison->blame)
            if (!FIND(known, blame, run_sites_equal(known, site)))
                APPEND(blame, site);
    }
    return blame;
}

bool scan_settle(Scan *scan, const char *saved, GError **error) {
    const Document *document = saved_load(saved, error);
    if (!document)
        return false;
    const RunResult *run = document->run;
    const ProgramRow *program =
        FIND(row, run ? run->programs : NULL,
             text_equal(row->variant, "fast") && row->comparison.verdict != RUN_NOT_COMPARED);
    if (!program)
        return fail_input(error,
                          "--run %s is not a result of run that compares fast with precise: save "
                          "one with run's --output",
                          saved);
    if (!check_sources(scan, run, saved, error))
        return false;
    bool is_whole = false;
    RunSite **blame = blame_of(run, program, &is_whole);
    scan->run = RECORD(ScanRun, text_valid(saved), run->subject,
                       run_verdict_name(run_verdict_of(run, program)), run->caveats);
    FOR_EACH (site, scan->sites) {
        bool was_built = FIND(source, run->sources, is_same_file(scan, run, source->file, site));
        bool is_compared = !g_str_equal(site->rule, scan_rules[RULE_HAND].name);
        if (is_compared && twin_among(scan, run, blame, site, true))
            site->on_run = ON_RUN_GUILTY;
        else if (is_compared && twin_among(scan, run, program->reached, site, false))
            site->on_run = is_whole ? ON_RUN_HARMLESS : ON_RUN_UNDECIDED;
        else if ((!was_built && is_whole) ||
                 (is_compared && twin_among(scan, run, program->unreached, site, false)))
            site->on_run = ON_RUN_NOT_REACHED;
        else
            site->on_run = ON_RUN_UNDECIDED;
    }
    return true;
}
