// One subject of an audit, on one screen.
#include "report/audit_page.h"

#include "result/compare.h"

// The table by magnitude starts a row at each of these, where the range reaches them.
static const double magnitude_edges[] = {0, 0x1p-16, 0x1p-4, 1, 16, 1024, 0x1p20, INFINITY};

// A range with no more bands than this shows each.
enum { MOST_MAGNITUDE_ROWS = G_N_ELEMENTS(magnitude_edges) - 1 };

static const char *cause_in_words(const json_t *result, const json_t *finding) {
    const char *cause = text_at(finding, "cause");
    if (text_is(result, "variant", "precise") || !*cause)
        return "";
    if (g_str_equal(cause, "differs"))
        return ", where the builds differ and either may be right";
    return g_str_equal(cause, "flag") ? ", the flag's doing" : ", not all the flag's doing";
}

Tone finding_tone(const json_t *finding) {
    const char *kind = text_at(finding, "kind");
    return g_str_equal(kind, "flushed") || g_str_equal(kind, "zero_sign") ? TONE_WARNING : TONE_BAD;
}

bool is_told_of_precise(const json_t *result, const json_t *finding) {
    return !text_is(result, "variant", "precise") && text_is(finding, "cause", "precise");
}

// The builds that have the very same finding as the precise one are named on its line.
char *sharers_of(const SubjectView *view, const json_t *result, const json_t *finding) {
    g_autofree char *own = build_label(view, result);
    GString *labels = g_string_new(own);
    for (guint r = 0; text_is(result, "variant", "precise") && r < view->shown->len; r++) {
        const json_t *other = view->shown->pdata[r];
        const json_t *twin = find_finding(other, "findings", text_at(finding, "kind"));
        if (is_told_of_precise(other, twin) &&
            text_is(other, "compiler", text_at(result, "compiler")))
            g_string_append_printf(labels, " and %s", text_at(other, "variant"));
    }
    return g_string_free(labels, FALSE);
}

static int add_findings_of(Page *page, const SubjectView *view, const json_t *result) {
    JSON_FOR_EACH (finding, result, "findings") {
        if (is_told_of_precise(result, finding))
            continue;
        g_autofree char *builds = sharers_of(view, result, finding);
        g_autofree char *witness = witness_in_words(result, finding);
        uint64_t count = count_at(finding, "count");
        page_add(page, BLOCK_ITEM, finding_tone(finding), "%s: %s at %s input%s%s: %s", builds,
                 text_at(finding, "kind"), number_grouped(count).text, count == 1 ? "" : "s",
                 cause_in_words(result, finding), text_at(finding, "where"));
        page_add(
            page, BLOCK_COMMAND, TONE_PLAIN, "%s   # %s%s", text_at(finding, "replay"), witness,
            flag_at(finding, "witness_may_be_shared") ? "; precise may be wrong there too" : "");
    }
    return (int)json_array_size(member_at(result, "findings"));
}

// Whether another build has the very same findings outside the ranges as a precise one.
static bool repeats_outside(const json_t *other, const json_t *precise) {
    JSON_FOR_EACH (finding, other, "outside")
        if (!is_told_of_precise(other, finding))
            return false;
    return text_is(precise, "variant", "precise") && same_member(other, precise, "compiler") &&
           json_array_size(member_at(other, "outside")) ==
               json_array_size(member_at(precise, "outside"));
}

static void add_outside(Page *page, const SubjectView *view, const json_t *result) {
    const json_t *worst = json_array_get(member_at(result, "outside"), 0);
    if (!worst)
        return;
    g_autofree char *own = build_label(view, result);
    g_autoptr(GString) builds = g_string_new(own);
    for (guint r = 0; r < view->shown->len; r++) {
        if (repeats_outside(result, view->shown->pdata[r]))
            return;
        if (repeats_outside(view->shown->pdata[r], result))
            g_string_append_printf(builds, " and %s", text_at(view->shown->pdata[r], "variant"));
    }
    g_autofree char *kinds = kinds_in_words(result, "outside");
    g_autofree char *witness = witness_in_words(result, worst);
    page_add(page, BLOCK_ITEM, TONE_FAINT, "%s, outside the ranges and counted nowhere: %s",
             builds->str, kinds);
    page_add(page, BLOCK_COMMAND, TONE_FAINT, "%s   # %s", text_at(worst, "replay"), witness);
}

static void add_outside_faults(Page *page, const json_t *result) {
    const json_t *faults = member_at(result, "outside_faults");
    const json_t *first = json_array_get(member_at(faults, "first"), 0);
    if (!first)
        return;
    uint64_t count = count_at(faults, "count");
    g_autofree char *call = call_in_words(result, member_at(first, "at"));
    page_add(page, BLOCK_ITEM, TONE_FAINT,
             "outside the ranges, the code did not return at %s input%s",
             number_grouped(count).text, count == 1 ? "" : "s");
    page_add(page, BLOCK_DETAIL, TONE_FAINT, "%s: %s", call, text_at(first, "detail"));
    if (count_at(faults, "untried") > 0)
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "%s more special inputs were then left untried",
                 number_grouped(count_at(faults, "untried")).text);
}

static void add_findings(Page *page, const SubjectView *view) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Findings");
    int count = 0;
    // The flag's findings lead, and the precise build's follow.
    for (int precise = 0; precise < 2; precise++)
        for (guint r = 0; r < view->shown->len; r++)
            if (text_is(view->shown->pdata[r], "variant", "precise") == precise)
                count += add_findings_of(page, view, view->shown->pdata[r]);
    if (count == 0)
        page_add(page, BLOCK_ITEM, TONE_GOOD, "no %s at any input judged",
                 gives_integer(view->first) ? "changed integer"
                                            : "wrong NaN, infinity, zero or sign");
    add_reservations(page, view, "");
    add_broken_bounds(page, view, "");
    for (guint r = 0; r < view->shown->len; r++)
        add_outside(page, view, view->shown->pdata[r]);
    add_outside_faults(page, view->first);
}

static void add_integer_changes(Page *page, const SubjectView *view) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Changed integers");
    Grid grid = grid_new("lrrl");
    grid_add_each(&grid, (const char *[]){"build", "inputs", "by at most", "most at", NULL});
    for (guint r = 0; r < view->shown->len; r++) {
        const json_t *result = view->shown->pdata[r];
        uint64_t count = count_at(find_finding(result, "findings", "integer_change"), "count");
        grid_add_taken(&grid, build_label(view, result));
        grid_add_each(&grid, (const char *[]){number_grouped(count).text,
                                              maximum_in_words(result, "max_abs").text, NULL});
        grid_add_taken(&grid,
                       count ? call_in_words(result, member_at(member_at(result, "max_abs"), "at"))
                             : g_strdup("-"));
    }
    page_add_grid(page, &grid);
}

static void add_accuracy(Page *page, const SubjectView *view) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Largest errors%s",
             flag_at(view->first, "exhaustive") && !count_at(view->first, "unsettled")
                 ? ""
                 : " found (lower bounds)");
    Grid grid = grid_new("lrrrll");
    grid_add_each(&grid, (const char *[]){"build", "ULP", "absolute", "relative", "most ULP at",
                                          bound_title(view->first), NULL});
    for (guint r = 0; r < view->shown->len; r++) {
        const json_t *result = view->shown->pdata[r];
        const json_t *at = member_at(member_at(result, "max_ulp"), "at");
        const json_t *documented = member_at(result, "documented");
        grid_add_taken(&grid, build_label(view, result));
        grid_add_each(
            &grid,
            (const char *[]){fair_maximum_in_words(view->document, result, "max_ulp").text,
                             maximum_in_words(result, "max_abs").text,
                             fair_maximum_in_words(view->document, result, "max_rel").text, NULL});
        grid_add_taken(&grid, at ? call_in_words(result, at) : g_strdup("-"));
        grid_add(&grid, "%s%s%s", documented_in_words(result), documented ? ": " : "",
                 text_at(documented, "bound"));
    }
    page_add_grid(page, &grid);
    for (guint r = 0; r < view->shown->len; r++) {
        const json_t *result = view->shown->pdata[r];
        g_autofree char *label = build_label(view, result);
        if (maximum_flatters(view->document, result, "max_ulp"))
            page_add(page, BLOCK_LINE, TONE_FAINT,
                     "An input with a finding has no error in ULP, and %s has more of them. Its "
                     "other results are within %s ULP.",
                     label, maximum_in_words(result, "max_ulp").text);
    }
}

double band_end(const json_t *band, const char *key) {
    return g_ascii_strtod(text_at(band, key), NULL);
}

static BandError sum_bands(const json_t *result, Metric metric, double from, double below) {
    BandError sum = {.error = NAN};
    JSON_FOR_EACH (band, result, "magnitudes") {
        if (band_end(band, "from") < from || band_end(band, "from") >= below)
            continue;
        sum.error = fmax(sum.error, figure_at(band, metric_key(metric)));
        sum.wrong += wrong_results(band);
    }
    return sum;
}

BandError band_error(const SubjectView *view, const json_t *result, Metric metric, double from,
                     double below) {
    BandError own = sum_bands(result, metric, from, below);
    for (guint r = 0; metric != METRIC_ABS && r < view->shown->len; r++) {
        BandError other = sum_bands(view->shown->pdata[r], metric, from, below);
        own.flatters |= own.wrong > other.wrong && own.error < other.error;
    }
    return own;
}

static void add_band_cells(Grid *grid, const SubjectView *view, const json_t *result, double from,
                           double below) {
    BandError ulps = band_error(view, result, METRIC_ULP, from, below);
    if (ulps.wrong == 0)
        grid_add(grid, "%s", error_in_words(ulps.error).text);
    else if (ulps.flatters || isnan(ulps.error))
        grid_add(grid, "%s", wrong_in_words(ulps.wrong).text);
    else
        grid_add(grid, "%s, else %s", wrong_in_words(ulps.wrong).text,
                 error_in_words(ulps.error).text);
    grid_add(grid, "%s", error_in_words(sum_bands(result, METRIC_ABS, from, below).error).text);
}

static bool ends_row(const json_t *bands, size_t index) {
    const json_t *next = json_array_get(bands, index + 1);
    bool crosses = !next || json_array_size(bands) <= MOST_MAGNITUDE_ROWS;
    for (size_t e = 0; !crosses && e < G_N_ELEMENTS(magnitude_edges); e++)
        crosses = band_end(json_array_get(bands, index), "from") < magnitude_edges[e] &&
                  magnitude_edges[e] <= band_end(next, "from");
    return crosses;
}

static void add_magnitudes(Page *page, const SubjectView *view) {
    const json_t *bands = member_at(view->first, "magnitudes");
    if (json_array_size(bands) < 2)
        return;
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Error by magnitude");
    g_autofree char *alignments = g_strnfill(1 + 2 * view->shown->len, 'r');
    alignments[0] = 'l';
    Grid grid = grid_new(alignments);
    grid_add(&grid, "|%s|", text_at(view->first, "lead"));
    for (guint r = 0; r < view->shown->len; r++) {
        g_autofree char *label = build_label(view, view->shown->pdata[r]);
        grid_add(&grid, "%s ULP", label);
        grid_add(&grid, "absolute");
    }
    for (size_t first = 0, last = 0; last < json_array_size(bands); last++) {
        if (!ends_row(bands, last))
            continue;
        double from = band_end(json_array_get(bands, first), "from");
        double below = band_end(json_array_get(bands, last), "below");
        grid_add(&grid, "[%s, %s)", number_rounded(from, from > 99 && from < 1e6 ? 6 : 3).text,
                 number_rounded(below, below > 99 && below < 1e6 ? 6 : 3).text);
        for (guint r = 0; r < view->shown->len; r++)
            add_band_cells(&grid, view, view->shown->pdata[r], from, below);
        first = last + 1;
    }
    page_add_grid(page, &grid);
}

static void add_rate(Grid *grid, const json_t *result, const char *mode) {
    Rate rate = rate_at(member_at(result, "throughput"), mode);
    grid_add(grid, "%s", rate_in_words(rate.per_second).text);
    grid_add_taken(grid, isnan(rate.spread) ? g_strdup("")
                                            : g_strdup_printf("+-%.1f%%", 100 * rate.spread));
    grid_add(grid, "%s", speedup_in_words(result, mode).text);
}

static void add_throughput(Page *page, const SubjectView *view) {
    const json_t *timed = timed_result(view);
    if (!timed) {
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Throughput was not measured: that needs a GPU, and no --no-bench.");
        return;
    }
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Evaluations a second (%s)",
             text_at(member_at(timed, "throughput"), "source"));
    Grid grid = grid_new("lrllrll");
    grid_add_each(&grid, (const char *[]){"build", "compute-bound", "spread", "gain",
                                          "memory-bound", "spread", "gain", NULL});
    for (guint r = 0; r < view->shown->len; r++) {
        grid_add_taken(&grid, build_label(view, view->shown->pdata[r]));
        add_rate(&grid, view->shown->pdata[r], "compute");
        add_rate(&grid, view->shown->pdata[r], "memory");
    }
    page_add_grid(page, &grid);
    add_throughput_source(page, timed);
}

static void add_digests(Page *page, const SubjectView *view) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Digests");
    for (guint r = 0; r < view->shown->len; r++) {
        g_autofree char *label = build_label(view, view->shown->pdata[r]);
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s  %s", text_at(view->shown->pdata[r], "digest"),
                 label);
    }
    add_reservations(page, view, "");
}

void add_subject_detail(Page *page, const SubjectView *view) {
    g_autofree char *coverage = coverage_in_words(view->first);
    page_add(page, BLOCK_LINE, TONE_PLAIN, "Swept %s", coverage);
    add_reference(page, view->first);
    if (view->has_two_compilers)
        page_add(page, BLOCK_LINE, view->compilers_differ ? TONE_BAD : TONE_PLAIN,
                 view->compilers_differ ? "nvcc and NVRTC give different bits"
                                        : "nvcc and NVRTC give the same bits");
    add_subject_charts(page, view);
    if (member_at(view->first, "reference") && gives_integer(view->first)) {
        add_findings(page, view);
        add_integer_changes(page, view);
    } else if (member_at(view->first, "reference")) {
        add_findings(page, view);
        add_accuracy(page, view);
        add_magnitudes(page, view);
    } else {
        add_digests(page, view);
    }
    add_throughput(page, view);
}
