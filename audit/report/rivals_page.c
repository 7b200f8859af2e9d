// The page of an audit that compares implementations: one table of every build's accuracy and
// speed, with the best marked.
#include "report/audit_page.h"

// A long expression would push the figures out of the table, so it gets a letter.
static const char *short_name(SubjectView **views, size_t index) {
    enum { LONGEST_NAME = 24, LETTERS = 26 };
    if (!FIND(view, views, strlen(result_name(view->first)) > LONGEST_NAME))
        return result_name(views[index]->first);
    return index < LETTERS ? text_format("%c", (int)('A' + index)) : text_format("#%zu", index + 1);
}

static RivalRow **rival_rows(SubjectView **views) {
    RivalRow **rows = NULL;
    FOR_EACH (view, views)
        FOR_EACH (result, view->shown)
            APPEND(rows, RECORD(RivalRow, short_name(views, view_index), build_label(view, result),
                                result, result->rival ? *result->rival : (Standing){0}));
    return rows;
}

static const char *faults_in_words(const Result *result) {
    uint64_t count = result_wrong_count(result);
    return type_is_float(result->type) ? wrong_in_words(count)
                                       : text_format("%s changed", number_grouped(count).text);
}

// "B fast (2.07 T/s, but 642 wrong), and 1 more as good"
static const char *winner_in_words(RivalRow **winners, const char *(*figure)(const Result *)) {
    const RivalRow *first = winners[0];
    FOR_EACH (row, winners)
        first = result_wrong_count(row->result) < result_wrong_count(first->result) ? row : first;
    size_t others = list_length(winners) - 1;
    return text_format("%s, %s (%s%s)%s", first->name, first->build, figure(first->result),
                       result_wrong_count(first->result)
                           ? text_format(", but %s", faults_in_words(first->result))
                           : "",
                       others ? text_format(", tied with %zu more", others) : "");
}

static const char *absolute_error(const Result *result) {
    return text_format("off by up to %s", maximum_in_words(result, METRIC_ABS).text);
}

static const char *rate(const Result *result) {
    return text_format("%s, %s", rate_in_words(rate_of(result, TIMING_COMPUTE).per_second).text,
                       result->throughput ? result->throughput->source : "");
}

static void add_answer(Page *page, RivalRow **rows) {
    RivalRow **closest = NULL;
    RivalRow **fastest = NULL;
    FOR_EACH (row, rows) {
        if (row->standing.best_abs)
            APPEND(closest, row);
        if (row->standing.fastest)
            APPEND(fastest, row);
    }
    const Result *first = rows[0]->result;
    bool is_own = text_equal(first->reference, "exact") && !first->truth;
    PageBlock block = first->gate ? BLOCK_HEADING : BLOCK_ANSWER;
    if (closest)
        page_add(page, block, TONE_PLAIN, "%s: %s",
                 is_own ? "Closest to its own formula" : "Smallest absolute error",
                 winner_in_words(closest, absolute_error));
    else
        page_add(page, block, TONE_WARNING, "Accuracy is not ranked: %s",
                 reference_is_build(first->reference)
                     ? "each is judged against a build of itself. Give --truth or --reference"
                     : "not every input was judged");
    if (fastest)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Fastest: %s", winner_in_words(fastest, rate));
    else
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Speed is not ranked: not every build has a rate");
    if (is_own)
        page_add(
            page, BLOCK_LINE, TONE_WARNING,
            "Each is judged against its own exact value. --truth TEXT holds all to one formula");
    else
        add_result_reference(page, first);
}

static const char *marked(const char *figure, bool is_best) {
    return text_format("%s%s", is_best ? "* " : "", figure);
}

static void add_table(Page *page, const Audit *audit, RivalRow **rows) {
    const Result *first = rows[0]->result;
    bool is_float = type_is_float(first->type);
    bool is_gate = first->gate != NULL;
    Table table = table_new(text_format("llrr%sr%s", is_float ? "r" : "", is_gate ? "l" : ""));
    TABLE_ADD(&table, "implementation", "build", is_float ? "wrong" : "changed", "max abs error");
    if (is_float)
        TABLE_ADD(&table, "max ULP");
    TABLE_ADD(&table, "speed");
    if (is_gate)
        TABLE_ADD(&table, "limits");
    FOR_EACH (row, rows) {
        const Result *result = row->result;
        const char *wrong =
            result->reference ? text_keep(number_grouped(result_wrong_count(result)).text) : "-";
        TABLE_ADD(&table, row->name, row->build, marked(wrong, row->standing.fewest_wrong),
                  marked(maximum_in_words(result, METRIC_ABS).text, row->standing.best_abs));
        if (is_float)
            TABLE_ADD(&table, maximum_is_flattering(audit, result, METRIC_ULP)
                                  ? "n/a"
                                  : marked(maximum_in_words(result, METRIC_ULP).text,
                                           row->standing.best_ulp));
        TABLE_ADD(&table,
                  marked(result_rate_in_words(result, TIMING_COMPUTE), row->standing.fastest));
        if (is_gate)
            TABLE_ADD(&table,
                      verdict_in_words(result->gate ? result->gate->verdict : VERDICT_NONE));
    }
    page_add_table(page, &table);
    page_add(page, BLOCK_LINE, TONE_FAINT,
             "* is the best. Speed is compute-bound, in evaluations a second.%s",
             is_float ? " Wrong: a NaN, infinity, zero or sign." : "");
    if (FIND(row, rows, maximum_is_flattering(audit, row->result, METRIC_ULP)))
        page_add(
            page, BLOCK_LINE, TONE_FAINT,
            "n/a: ULP leaves out the wrong results, so it would flatter a build that has more.");
}

// The gravest of each implementation. Of builds that share it, the first.
static void add_witnesses(Page *page, SubjectView **views) {
    FOR_EACH (view, views) {
        const Result *worst = NULL;
        FOR_EACH (result, view->shown)
            if (list_length(result->findings) &&
                (!worst || result->findings[0]->kind < worst->findings[0]->kind))
                worst = result;
        const char *name = short_name(views, view_index);
        if (worst)
            page_add(page, BLOCK_ITEM, finding_tone(worst->findings[0]), "%s, %s: %s", name,
                     build_label(view, worst),
                     witness_in_words(worst, &worst->findings[0]->witness));
        add_subject_warnings(page, view, text_format("%s, ", name));
    }
}

void rivals_page(Page *page, const Document *document) {
    const Audit *audit = document->audit;
    SubjectView **views = subject_views(audit);
    RivalRow **rows = rival_rows(views);
    const Result *first = rows[0]->result;
    if (first->gate)
        add_audit_answer(page, document);
    add_answer(page, rows);
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Side by side (%s): %s", type_name(first->type),
             ranges_in_words(first));
    FOR_EACH (view, views)
        if (!g_str_equal(short_name(views, view_index), result_name(view->first)))
            page_add(page, BLOCK_LINE, TONE_PLAIN, "%s = %s", short_name(views, view_index),
                     result_name(view->first));
    add_table(page, audit, rows);
    add_rivals_chart(page, rows);
    add_witnesses(page, views);
    page_add(page, BLOCK_LINE, TONE_FAINT, "Each took %s", coverage_in_words(first));
    add_throughput_source(page, views[0]->audit);
    add_environment(page, audit->environment);
    add_other_gpus(page, audit->environment);
    FOR_EACH (view, views) {
        if (page->style == &html_style || (!page->shows_details && first->reference))
            break; // HTML folds these away
        page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s", result_name(view->first));
        add_subject_detail(page, view);
    }
}
