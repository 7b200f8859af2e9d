// The page of one audited subject: its findings, largest errors, error by magnitude and speed.
#include "core/integer_judge.h"
#include "report/audit_page.h"

// The table by magnitude starts a row at each of these, where the range reaches them.
static const double magnitude_edges[] = {0, 0x1p-16, 0x1p-4, 1, 16, 1024, 0x1p20, INFINITY};

// A range with no more bands than this shows each.
enum { MOST_MAGNITUDE_ROWS = G_N_ELEMENTS(magnitude_edges) - 1 };

static const char *cause_in_words(const Result *result, FindingCause cause) {
    if (is_precise(result) || cause == BLAME_UNKNOWN)
        return "";
    if (cause == BLAME_DIFFERS)
        return ", where the builds differ and either may be right";
    return cause == BLAME_FLAG ? ", where precise has none" : ", and precise has some too";
}

static void add_findings_of(Page *page, const SubjectView *view, const Result *result) {
    FOR_EACH (finding, result->findings) {
        if (is_shared_with_precise(result, finding))
            continue;
        page_add(page, BLOCK_ITEM, finding_tone(finding), "%s: %s at %s%s: %s",
                 builds_with_finding(view, result, finding), kind_name(finding->kind),
                 counted(finding->count, "input"), cause_in_words(result, finding->cause),
                 finding->where);
        add_replay(page, TONE_PLAIN, result, &finding->witness,
                   finding->witness_may_be_shared ? "; precise may be wrong there too" : "");
    }
}

// Whether another build has the very same findings outside the ranges as a precise one.
static bool repeats_outside(const Result *other, const Result *precise) {
    return is_precise(precise) && text_equal(other->compiler, precise->compiler) &&
           list_length(other->outside) == list_length(precise->outside) &&
           !FIND(finding, other->outside, !is_shared_with_precise(other, finding));
}

static void add_outside(Page *page, const SubjectView *view, const Result *result) {
    if (!list_length(result->outside) || FIND(other, view->shown, repeats_outside(result, other)))
        return;
    const char *builds = build_label(view, result);
    FOR_EACH (other, view->shown)
        if (repeats_outside(other, result))
            builds = text_format("%s and %s", builds, other->variant);
    page_add(page, BLOCK_ITEM, TONE_FAINT, "%s, outside your ranges, and in no figure here: %s",
             builds, kinds_in_words(result->outside));
    add_replay(page, TONE_FAINT, result, &result->outside[0]->witness, "");
}

void add_outside_faults(Page *page, const Result *result) {
    const OutsideFaults *faults = result->outside_faults;
    if (!faults)
        return;
    page_add(page, BLOCK_ITEM, TONE_FAINT, "outside the ranges, the code did not return at %s",
             counted(faults->count, "input"));
    page_add(page, BLOCK_DETAIL, TONE_FAINT, "%s: %s", call_in_words(result, faults->first[0]->at),
             faults->first[0]->detail);
    if (faults->untried > 0)
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "%s more special inputs were then left untried",
                 number_grouped(faults->untried).text);
}

void add_no_findings(Page *page, const SubjectView *view) {
    if (!FIND(result, view->shown,
              list_length(result->findings) || result->unsettled.value == result->inputs))
        page_add(page, BLOCK_ITEM, TONE_GOOD, "no %s at any input judged",
                 type_is_float(view->first->type) ? "wrong NaN, infinity, zero or sign"
                 : type_is_fp8(view->first->type) ? "changed code"
                                                  : "changed integer");
}

static void add_findings(Page *page, const SubjectView *view) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Findings");
    // The flag's findings lead, and the precise build's follow.
    for (int precise = 0; precise < 2; precise++)
        FOR_EACH (result, view->shown)
            if (is_precise(result) == precise)
                add_findings_of(page, view, result);
    add_no_findings(page, view);
    add_subject_warnings(page, view, "");
    FOR_EACH (result, view->shown)
        add_outside(page, view, result);
    add_outside_faults(page, view->first);
}

static const char *worst_call(const Result *result, Metric metric) {
    return result->max[metric] ? call_in_words(result, result->max[metric]->witness.at) : "-";
}

void add_integer_changes(Page *page, const SubjectView *view) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Changed %s",
             type_is_fp8(view->first->type) ? "codes" : "integers");
    Table table = TABLE("lrrl", "build", "inputs", "by at most", "most at");
    FOR_EACH (result, view->shown) {
        const Finding *changed = finding_of_kind(result->findings, KIND_INTEGER_CHANGE);
        TABLE_ADD(&table, build_label(view, result),
                  number_grouped(changed ? changed->count : 0).text,
                  maximum_in_words(result, METRIC_ABS).text,
                  changed ? worst_call(result, METRIC_ABS) : "-");
    }
    page_add_table(page, &table);
}

// Errors in ULP leave out the inputs with a finding, so a build can lower them by having more.
static const char *ordinary_ulps(const SubjectView *view, const Result *result) {
    double error = ordinary_error(result, METRIC_ULP);
    uint64_t wrong = result_wrong_count(result);
    bool flatters =
        list_length(ordinary_findings(result)) &&
        FIND(other, view->shown,
             wrong > result_wrong_count(other) && !(error >= ordinary_error(other, METRIC_ULP)));
    return flatters ? "some wrong" : text_keep(error_in_words(error).text);
}

static bool has_larger_errors_at_extremes(const Result *result) {
    return result->ordinary &&
           !(ordinary_error(result, METRIC_ULP) >= result_error(result, METRIC_ULP) &&
             ordinary_error(result, METRIC_ABS) >= result_error(result, METRIC_ABS));
}

static const char *call_at(const Result *result, const Maximum *maximum) {
    return maximum ? call_in_words(result, maximum->witness.at) : "-";
}

void add_ordinary_errors(Page *page, const SubjectView *view) {
    bool is_split = FIND(result, view->shown, has_larger_errors_at_extremes(result));
    Table table =
        TABLE("llrrl", "largest error found at", "build", "in ULP", "absolute", "most ULP at");
    FOR_EACH (result, view->shown)
        if (is_split && result->ordinary)
            TABLE_ADD(&table, "ordinary inputs", build_label(view, result),
                      ordinary_ulps(view, result),
                      error_in_words(ordinary_error(result, METRIC_ABS)).text,
                      call_at(result, result->ordinary->max[METRIC_ULP]));
    FOR_EACH (result, view->shown)
        TABLE_ADD(&table, is_split ? "any, extremes too" : "any input", build_label(view, result),
                  fair_maximum_in_words(view->audit, result, METRIC_ULP),
                  maximum_in_words(result, METRIC_ABS).text,
                  call_at(result, result->max[METRIC_ULP]));
    page_add_table(page, &table);
}

void add_ordinary_meaning(Page *page, const Result *result) {
    const char **limits = NULL;
    FOR_EACH (range, result->ordinary ? result->ordinary->ranges : NULL)
        if (range->from > 0 || !isnan(range->below))
            APPEND(limits,
                   text_format(
                       "%s|%s|%s",
                       range->from > 0 ? text_format("%s < ", number_rounded(range->from, 2).text)
                                       : "",
                       range->name,
                       isnan(range->below)
                           ? ""
                           : text_format(
                                 " < %s",
                                 number_rounded(range->below, range->below > 1e4 ? 2 : 4).text)));
    if (limits)
        page_add(page, BLOCK_LINE, TONE_FAINT, "Ordinary here means zero, or %s.",
                 text_join(" and ", limits));
}

static void add_accuracy(Page *page, const SubjectView *view) {
    bool is_complete = view->first->exhaustive && !view->first->unsettled.value;
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Largest errors%s",
             is_complete ? "" : " found (lower bounds)");
    Table table = TABLE("lrrrll", "build", "ULP", "absolute", "relative", "most ULP at",
                        bound_title(view->first));
    FOR_EACH (result, view->shown) {
        const char *kept = documented_in_words(result);
        TABLE_ADD(
            &table, build_label(view, result),
            fair_maximum_in_words(view->audit, result, METRIC_ULP),
            maximum_in_words(result, METRIC_ABS).text,
            fair_maximum_in_words(view->audit, result, METRIC_REL), worst_call(result, METRIC_ULP),
            result->documented ? text_format("%s: %s", kept, result->documented->bound) : kept);
    }
    page_add_table(page, &table);
    FOR_EACH (result, view->shown)
        if (maximum_is_flattering(view->audit, result, METRIC_ULP))
            page_add(page, BLOCK_LINE, TONE_FAINT,
                     "An input with a finding has no error in ULP, and %s has more of them. Its "
                     "other results are within %s ULP.",
                     build_label(view, result), maximum_in_words(result, METRIC_ULP).text);
}

static void add_band_cells(Table *table, const SubjectView *view, const Result *result,
                           BandEnds ends) {
    BandError ulps = band_error(view, result, METRIC_ULP, ends);
    if (ulps.wrong == 0)
        TABLE_ADD(table, error_in_words(ulps.error).text);
    else if (ulps.is_flattering || isnan(ulps.error))
        TABLE_ADD(table, wrong_in_words(ulps.wrong));
    else
        table_add(table, "%s, else %s", wrong_in_words(ulps.wrong),
                  error_in_words(ulps.error).text);
    TABLE_ADD(table, error_in_words(band_error(view, result, METRIC_ABS, ends).error).text);
}

static bool ends_row(MagnitudeBand **bands, size_t index) {
    bool crosses = !bands[index + 1] || list_length(bands) <= MOST_MAGNITUDE_ROWS;
    for (size_t e = 0; !crosses && e < G_N_ELEMENTS(magnitude_edges); e++)
        crosses = band_ends(bands[index]).from < magnitude_edges[e] &&
                  magnitude_edges[e] <= band_ends(bands[index + 1]).from;
    return crosses;
}

static NumberText magnitude_in_words(double value) {
    return number_rounded(value, value > 99 && value < 1e6 ? 6 : 3);
}

static void add_magnitudes(Page *page, const SubjectView *view) {
    MagnitudeBand **bands = view->first->magnitudes;
    if (list_length(bands) < 2)
        return;
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Error by magnitude");
    g_autofree char *alignments = g_strnfill(1 + 2 * list_length(view->shown), 'r');
    alignments[0] = 'l';
    Table table = TABLE(alignments, text_format("|%s|", view->first->lead ?: ""));
    FOR_EACH (result, view->shown)
        TABLE_ADD(&table, text_format("%s ULP", build_label(view, result)), "absolute");
    for (size_t first = 0, last = 0; bands[last]; last++) {
        if (!ends_row(bands, last))
            continue;
        BandEnds ends = {band_ends(bands[first]).from, band_ends(bands[last]).below};
        table_add(&table, "[%s, %s)", magnitude_in_words(ends.from).text,
                  magnitude_in_words(ends.below).text);
        FOR_EACH (result, view->shown)
            add_band_cells(&table, view, result, ends);
        first = last + 1;
    }
    page_add_table(page, &table);
}

static void add_throughput(Page *page, const SubjectView *view) {
    if (!any_throughput(view)) {
        page_add(page, BLOCK_LINE, TONE_FAINT, "Throughput was not measured.");
        return;
    }
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Evaluations a second (%s)",
             throughput_sources(view->audit));
    Table table = TABLE("lrllrll", "build", "compute-bound", "spread", "gain", "memory-bound",
                        "spread", "gain");
    FOR_EACH (result, view->shown) {
        TABLE_ADD(&table, build_label(view, result));
        for (TimingMode mode = TIMING_COMPUTE; mode <= TIMING_MEMORY; mode++) {
            Rate rate = rate_of(result, mode);
            TABLE_ADD(&table, result_rate_in_words(result, mode),
                      isnan(rate.spread) ? "" : text_format("+-%.1f%%", 100 * rate.spread),
                      speedup_in_words(result, mode).text);
        }
    }
    page_add_table(page, &table);
    add_throughput_source(page, view->audit);
}

static void add_digests(Page *page, const SubjectView *view) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Digests");
    FOR_EACH (result, view->shown)
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s  %s", result->digest, build_label(view, result));
    add_subject_warnings(page, view, "");
}

void add_compilers(Page *page, const SubjectView *view, bool also_if_equal) {
    if (view->compilers_differ || (view->has_two_compilers && also_if_equal))
        page_add(page, BLOCK_LINE, view->compilers_differ ? TONE_BAD : TONE_PLAIN,
                 "nvcc and NVRTC give %s bits", view->compilers_differ ? "different" : "the same");
}

void add_subject_detail(Page *page, const SubjectView *view) {
    page_add(page, BLOCK_LINE, TONE_PLAIN, "Tried %s", coverage_in_words(view->first));
    add_result_reference(page, view->first);
    add_compilers(page, view, true);
    add_subject_charts(page, view);
    if (!view->first->reference) {
        add_digests(page, view);
    } else if (type_is_float(view->first->type)) {
        add_findings(page, view);
        if (view->first->ordinary) {
            page_add(page, BLOCK_HEADING, TONE_PLAIN, "Errors at ordinary inputs");
            add_ordinary_errors(page, view);
            add_ordinary_meaning(page, view->first);
        }
        add_accuracy(page, view);
        add_magnitudes(page, view);
    } else {
        add_findings(page, view);
        add_integer_changes(page, view);
    }
    add_throughput(page, view);
}
