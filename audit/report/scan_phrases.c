#include "report/scan_phrases.h"

#include "report/phrases.h"

// A unit is listed once for each target that has code of its own.
static size_t count_units(const Scan *scan, UnitStatus status) {
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (unit, scan->units)
        if (unit->status == status)
            g_hash_table_add(files, (char *)unit->file);
    return g_hash_table_size(files);
}

static void add_count(GString *text, const char *before, size_t count, const char *noun) {
    if (count || *before != ';')
        g_string_append_printf(text, "%s%zu %s%s", before, count, noun, count == 1 ? "" : "s");
}

const char *scan_summary(const Scan *scan) {
    size_t sites[SEVERITY_COUNT] = {0};
    FOR_EACH (site, scan->sites)
        sites[site->severity]++;
    g_autoptr(GString) text = g_string_new(NULL);
    add_count(text, "", sites[SEVERITY_ERROR], "error");
    add_count(text, ", ", sites[SEVERITY_WARNING], "warning");
    add_count(text, " and ", sites[SEVERITY_NOTE], "note");
    add_count(text, " in ", count_units(scan, UNIT_SCANNED), "unit");
    // A clause after a semicolon is left out where its count is 0.
    add_count(text, "; ", list_length(scan->accepted), "accepted site");
    add_count(text, "; no device code in ", count_units(scan, UNIT_WITHOUT_DEVICE_CODE), "unit");
    add_count(text, "; did not scan ", list_length(scan->unseen), "unused function");
    add_count(text, "; could not scan ", count_units(scan, UNIT_FAILED), "unit");
    return text_format("%s.", text->str);
}

static int gravity_of(const ScanSite *site) {
    return (int)site->on_run * SEVERITY_COUNT + (int)site->severity;
}

static gint gravest_first(gconstpointer a, gconstpointer b) {
    return gravity_of(b) - gravity_of(a);
}

static const char *title_of(const ScanSite *site) {
    enum { MOST_NAMED = 3 };
    const char **names = NULL;
    size_t count = list_length(site->kernels);
    for (size_t k = 0; k < MIN(count, MOST_NAMED); k++)
        APPEND(names, text_format("%s()", site->kernels[k]));
    if (count > MOST_NAMED)
        return text_format("In %s and %zu more", text_join(", ", names), count - MOST_NAMED);
    return text_format("In %s", names ? text_join(", ", names) : site->place.file);
}

SiteGroup **scan_groups(const Scan *scan) {
    const ScanSite **sites = NULL;
    FOR_EACH (site, scan->sites)
        APPEND(sites, site);
    if (sites)
        list_sort(sites, gravest_first);
    SiteGroup **groups = NULL;
    FOR_EACH (site, sites) {
        const char *title = title_of(site);
        SiteGroup *group = FIND(known, groups, g_str_equal(known->title, title));
        if (!group)
            group = APPEND(groups, RECORD(SiteGroup, title, NULL));
        APPEND(group->sites, site);
    }
    return groups;
}

bool scan_site_stands_out(const ScanSite *site) {
    return site->on_run == ON_RUN_GUILTY ||
           (site->severity > SEVERITY_NOTE && site->on_run != ON_RUN_HARMLESS);
}

const char *scan_message(const ScanSite *site) {
    return site->on_run
               ? text_format("(%s on that run) %s", on_run_names[site->on_run], site->message)
               : site->message;
}

static const char *verdict_by_run(const Scan *scan, const ScanSite *worst, Tone *tone) {
    size_t counts[ON_RUN_COUNT] = {0};
    FOR_EACH (site, scan->sites)
        counts[site->on_run]++;
    const char **parts = NULL;
    for (SiteOnRun mark = ON_RUN_GUILTY; mark > ON_RUN_UNTRIED; mark--)
        if (counts[mark])
            APPEND(parts, text_format("%s %s",
                                      parts ? number_grouped(counts[mark]).text
                                            : counted(counts[mark], "site"),
                                      on_run_names[mark]));
    const char *verdict = scan->run->verdict;
    bool is_bad = text_equal(verdict, "breaks") || text_equal(verdict, "differs");
    bool is_good = text_equal(verdict, "same") || text_equal(verdict, "close");
    *tone = is_bad                                                      ? TONE_BAD
            : is_good && !scan_gap(scan) && !counts[ON_RUN_NOT_REACHED] ? TONE_GOOD
                                                                        : TONE_WARNING;
    return text_format("%s on the run in %s: %s.%s",
                       is_bad    ? "Not safe"
                       : is_good ? "Safe"
                                 : "Undecided",
                       scan->run->file, parts ? text_join(", ", parts) : "no site",
                       counts[ON_RUN_GUILTY]
                           ? text_format(" Fix %s:%d first.", worst->place.file, worst->place.line)
                       : is_bad ? " The cause is at no site listed here: that result names it."
                                : "");
}

static const char *verdict_of(const Scan *scan, Tone *tone) {
    static const char *const risks[] = {
        [SEVERITY_NOTE] = "Low risk: math is only slightly approximate at",
        [SEVERITY_WARNING] = "At risk: fast math may give inaccurate or wrong results at",
        [SEVERITY_ERROR] = "At risk: fast math may give NaN at"};
    SiteGroup **groups = scan_groups(scan);
    const ScanSite *worst = groups ? groups[0]->sites[0] : NULL;
    const char *gap = scan_gap(scan);
    const char *rest = gap ? text_format(" The scan is incomplete: %s.", gap) : "";
    if (scan->run)
        return text_format("%s%s", verdict_by_run(scan, worst, tone), rest);
    *tone = worst && worst->severity ? scan_tone(worst) : gap ? TONE_WARNING : TONE_PLAIN;
    if (!worst && gap)
        return text_format("Undecided: %s.", gap);
    if (!worst)
        return text_format("No risky site%s%s.",
                           list_length(scan->accepted) ? " but those accepted"
                           : list_length(scan->unseen) ? " in the code that kernels use"
                                                       : "",
                           list_length(scan->flush_to_zero)
                               ? ", though --use_fast_math flushes subnormals to zero"
                               : "");
    size_t count = 0;
    FOR_EACH (site, scan->sites)
        count += site->severity == worst->severity;
    return text_format("%s %s, %s %s line %d.%s", risks[worst->severity], counted(count, "site"),
                       count > 1 ? "first in" : "in", worst->place.file, worst->place.line, rest);
}

void scan_add_answer(Page *page, const Scan *scan) {
    Tone tone = TONE_PLAIN;
    const char *verdict = verdict_of(scan, &tone);
    if (scan->gate && scan->gate->sites)
        page_add(page, BLOCK_ANSWER, TONE_BAD, "FAIL. %s", verdict);
    else
        page_add(page, BLOCK_ANSWER, tone, "%s", verdict);
}

static void add_next_step(Page *page, const Scan *scan) {
    if (scan->run) {
        page_add(page, BLOCK_LINE, TONE_PLAIN, "That run was of %s. Other inputs may differ.",
                 scan->run->subject);
        FOR_EACH (caveat, scan->run->caveats)
            page_add(page, BLOCK_LINE, TONE_WARNING, "A GPU's bits may differ: %s", caveat);
        return;
    }
    page_add(page, BLOCK_LINE, TONE_PLAIN,
             "Sites are risks, not proven faults. To settle them, run your program both ways:");
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", scan->run_command ?: "mathaudit run --help");
    page_add(
        page, BLOCK_LINE, TONE_PLAIN,
        "Then scan with --run run.json, which marks each site harmless, guilty or not reached.");
}

void scan_add_conclusion(Page *page, const Scan *scan) {
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s", scan_summary(scan));
    if (list_length(scan->sites)) {
        add_next_step(page, scan);
        page_add(page, BLOCK_LINE, TONE_FAINT, "%sTo read about a rule: mathaudit rules %s",
                 page->shows_details ? "" : "--details shows more. ", scan->sites[0]->rule);
    }
    Tone tone = TONE_PLAIN;
    const char *verdict = verdict_of(scan, &tone);
    if (!scan->gate) {
        if (page->style == &text_style && list_length(scan->sites))
            page_add(page, BLOCK_LINE, tone, "%s", verdict);
        return;
    }
    const char *severity = severity_names[scan->gate->fail_on];
    if (scan->gate->sites)
        page_add(page, BLOCK_LINE, TONE_BAD, "FAILED --fail-on %s: %d %s that severe or worse.",
                 severity, scan->gate->sites, scan->gate->sites == 1 ? "site is" : "sites are");
    else if (scan_gap(scan))
        page_add(page, BLOCK_LINE, TONE_WARNING, "UNDECIDED --fail-on %s: %s.", severity,
                 scan_gap(scan));
    else
        page_add(page, BLOCK_LINE, TONE_GOOD, "PASSED --fail-on %s.", severity);
}

static const char *clause(const char *before, const char **list, const char *between) {
    return list_length(list) ? text_format("%s%s", before, text_join(between, list)) : "";
}

const char *scan_unit_flags(const UnitOutcome *unit) {
    const FloatMode *mode = unit->in_effect;
    if (!mode)
        return "unknown flags";
    const char **effects = NULL;
    list_add_once(&effects, mode->intrinsics ? "fast intrinsics" : NULL);
    list_add_once(&effects, mode->ftz ? "flush-to-zero" : NULL);
    list_add_once(&effects, mode->approx_div ? "approximate division" : NULL);
    list_add_once(&effects, mode->approx_sqrt ? "approximate square root" : NULL);
    list_add_once(&effects, mode->fma ? "fused multiply-add" : NULL);
    return text_format("%s (%s)%s",
                       list_length(unit->flags) ? text_join(" ", unit->flags)
                                                : "no floating-point flags",
                       effects ? text_join(", ", effects) : "every operation rounded by itself",
                       clause("; ", unit->overrides, "; "));
}

const char *scan_unit_coverage(const UnitOutcome *unit) {
    if (!unit->arch || unit->error)
        return unit->arch ? text_format("not scanned for %s", unit->arch) : "not scanned";
    return text_format("scanned for %s%s%s", unit->arch,
                       clause(", whose source is the same for ", unit->same_archs, ", "),
                       clause(" but not ", unit->other_archs, ", "));
}

const char *scan_flushing(const FlushedFile *file) {
    return text_format("under --use_fast_math, %d %s subnormal floats as zero", file->lines,
                       file->lines == 1 ? "line takes" : "lines take");
}

const char *scan_unseen(const ScanSite *function) {
    return text_format("no kernel uses %s, so it was not scanned; it may hold a site of %s (%s)",
                       function->function, function->rule, severity_names[function->severity]);
}

void scan_add_unseen(Page *page, const Scan *scan, PageBlock block) {
    enum { MOST_SHOWN = 10 };
    int others = 0;
    FOR_EACH (function, scan->unseen)
        if (function->blocks_gate || ++others <= MOST_SHOWN)
            page_add(page, block, function->blocks_gate ? TONE_WARNING : TONE_PLAIN, "%s:%d: %s",
                     function->place.file, function->place.line, scan_unseen(function));
    if (others > MOST_SHOWN)
        page_add(page, block, TONE_PLAIN, "and %d more, which --format json lists",
                 others - MOST_SHOWN);
}

Tone scan_tone(const ScanSite *site) {
    if (site->on_run == ON_RUN_GUILTY || site->on_run == ON_RUN_HARMLESS)
        return site->on_run == ON_RUN_GUILTY ? TONE_BAD : TONE_GOOD;
    return (Tone[]){TONE_PLAIN, TONE_WARNING, TONE_BAD}[site->severity];
}
