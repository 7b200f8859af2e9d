// Many subjects of an audit, a row for each build.
#include "report/audit_page.h"

#include "result/compare.h"

static char *findings_in_short(const json_t *result) {
    if (!member_at(result, "reference"))
        return g_strdup_printf("digest %s", text_at(result, "digest"));
    GString *text = g_string_new(NULL);
    JSON_FOR_EACH (finding, result, "findings")
        g_string_append_printf(text, "%s%s%s", finding_index ? ", " : "", text_at(finding, "kind"),
                               text_is(finding, "cause", "flag") ? "!" : "");
    return g_string_free(text, FALSE);
}

static void add_row(Grid *grid, const SubjectView *view, const json_t *result, bool is_named) {
    const json_t *throughput = member_at(result, "throughput");
    grid_add(grid, "%s", is_named ? subject_label(result) : "");
    grid_add_taken(grid, build_label(view, result));
    g_autofree char *bound = g_strconcat(documented_in_words(result),
                                         has_measured_bound(result) ? " (our own)" : "", NULL);
    grid_add_each(grid,
                  (const char *[]){flag_at(result, "exhaustive") ? "all"
                                   : member_at(result, "shard")  ? "shard"
                                                                 : "sample",
                                   fair_maximum_in_words(view->document, result, "max_ulp").text,
                                   maximum_in_words(result, "max_abs").text, bound,
                                   rate_in_words(figure_at(throughput, "compute")).text,
                                   speedup_in_words(result, "compute").text,
                                   speedup_in_words(result, "memory").text, NULL});
    grid_add_taken(grid, findings_in_short(result));
}

static void add_remarks(Page *page, const GArray *views) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Remarks");
    page_add(
        page, BLOCK_ITEM, TONE_PLAIN,
        "'!' marks a finding that is the flag's doing. Audit one function to see where it lies.");
    const json_t *sampled = NULL;
    for (guint v = 0; v < views->len; v++) {
        const SubjectView *view = &g_array_index(views, SubjectView, v);
        g_autofree char *prefix = g_strdup_printf("%s, ", subject_label(view->first));
        add_reservations(page, view, prefix);
        add_broken_bounds(page, view, prefix);
        sampled = flag_at(view->first, "exhaustive") ? sampled : view->first;
    }
    if (sampled)
        page_add(page, BLOCK_ITEM, TONE_PLAIN,
                 "A %s has %s inputs, and its errors are lower bounds.",
                 member_at(sampled, "shard") ? "shard" : "sample",
                 number_grouped(count_at(sampled, "inputs")).text);
}

// Without it, "all" in the table would read as every value of the type.
static void add_inputs(Page *page, const json_t *result) {
    if (member_at(result, "inputs_file")) {
        page_add(page, BLOCK_LINE, TONE_PLAIN, "The inputs are the rows of %s",
                 text_at(result, "inputs_file"));
        return;
    }
    JSON_FOR_EACH (argument, result, "arguments")
        if (!flag_at(argument, "default"))
            page_add(page, BLOCK_LINE, TONE_PLAIN, "The range of %s is %s",
                     text_at(argument, "name"), text_at(argument, "range"));
}

void add_overview(Page *page, const GArray *views) {
    add_reference(page, g_array_index(views, SubjectView, 0).first);
    add_inputs(page, g_array_index(views, SubjectView, 0).first);
    add_gain_chart(page, views);
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Accuracy and throughput");
    bool is_sortable = page->style == &html_style;
    Grid grid = grid_new("lllrrlrlll");
    grid_add_each(&grid, (const char *[]){"function", "build", "inputs", "ULP", "absolute",
                                          "NVIDIA's bound", "compute-bound", "gain",
                                          "memory-bound gain", "findings", NULL});
    const json_t *timed = NULL;
    for (guint v = 0; v < views->len; v++) {
        const SubjectView *view = &g_array_index(views, SubjectView, v);
        timed = timed ? timed : timed_result(view);
        for (guint r = 0; r < view->shown->len; r++)
            add_row(&grid, view, view->shown->pdata[r], r == 0 || is_sortable);
    }
    page_add_grid(page, &grid);
    add_throughput_source(page, timed);
    add_remarks(page, views);
}
