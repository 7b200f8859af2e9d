// The page of an audit of many subjects: a table with a row for each build, and remarks.
#include "report/audit_page.h"

static const char *findings_in_short(const Result *result) {
    const char **kinds = NULL;
    FOR_EACH (finding, result->findings)
        APPEND(kinds, text_format("%s%s", kind_name(finding->kind),
                                  finding->cause == BLAME_FLAG ? "!" : ""));
    return result->reference ? text_join(", ", kinds) : text_format("digest %s", result->digest);
}

static const char *part_swept(const Result *result) {
    return result->exhaustive ? "all" : result->shard ? "shard" : "sample";
}

static void add_row(Table *table, const SubjectView *view, const Result *result, bool is_named) {
    TABLE_ADD(table, is_named ? result_name(result) : "", build_label(view, result),
              part_swept(result), fair_maximum_in_words(view->audit, result, METRIC_ULP),
              maximum_in_words(result, METRIC_ABS).text,
              text_format("%s%s", documented_in_words(result),
                          has_measured_bound(result) ? " (our own)" : ""),
              result_rate_in_words(result, TIMING_COMPUTE),
              speedup_in_words(result, TIMING_COMPUTE).text,
              speedup_in_words(result, TIMING_MEMORY).text, findings_in_short(result));
}

static void add_remarks(Page *page, SubjectView **views) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Remarks");
    page_add(page, BLOCK_ITEM, TONE_PLAIN,
             "'!' marks a kind of finding that precise does not have. Audit one function to see "
             "where it lies.");
    const Result *sampled = NULL;
    FOR_EACH (view, views) {
        add_subject_warnings(page, view, text_format("%s, ", result_name(view->first)));
        sampled = view->first->exhaustive ? sampled : view->first;
    }
    if (sampled)
        page_add(page, BLOCK_ITEM, TONE_PLAIN,
                 "A %s has %s inputs, and its errors are lower bounds.", part_swept(sampled),
                 number_grouped(sampled->inputs).text);
}

// Without it, "all" in the table would read as every value of the type.
static void add_inputs(Page *page, const Result *result) {
    if (result->inputs_file)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "The inputs are the rows of %s",
                 result->inputs_file);
    FOR_EACH (argument, result->arguments)
        if (!result->inputs_file && argument->is_default != ANSWER_YES)
            page_add(page, BLOCK_LINE, TONE_PLAIN, "The range of %s is %s", argument->name,
                     argument->range);
}

void add_overview(Page *page, SubjectView **views) {
    add_result_reference(page, views[0]->first);
    add_inputs(page, views[0]->first);
    add_gain_chart(page, views);
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Accuracy and throughput");
    bool is_sortable = page->style == &html_style;
    Table table = TABLE("lllrrlrlll", "function", "build", "inputs", "ULP", "absolute",
                        "NVIDIA's bound", "compute-bound", "gain", "memory-bound gain", "findings");
    FOR_EACH (view, views) {
        FOR_EACH (result, view->shown)
            add_row(&table, view, result, result_index == 0 || is_sortable);
    }
    page_add_table(page, &table);
    add_throughput_source(page, views[0]->audit);
    add_remarks(page, views);
}
