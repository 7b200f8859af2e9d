// The chart of implementations side by side: for each build, a bar of error beside a bar of speed.
#include "report/html/chart.h"

enum { LANE_HEIGHT = 56 };

// In percent of the chart.
#define BAR_ROOM 47.0
#define SPEED_START 52.0

static void draw_bar(Page *page, double left, double share, const char *words, bool is_best,
                     const char *look) {
    html_add(page, "<text class='label' x='%.0f%%' y='48'>%s%s</text>", left, words,
             is_best ? " ★ best" : "");
    if (share > 0)
        plot_box(page, (Box){left, 34, left + BAR_ROOM * share, 58}, look, words);
}

void add_rivals_chart(Page *page, RivalRow **rows) {
    if (page->style != &html_style)
        return;
    Scale errors = SCALE_EMPTY;
    double most = 0;
    FOR_EACH (row, rows) {
        scale_include(&errors, log2(result_error(row->result, METRIC_ABS)));
        most = fmax(most, rate_of(row->result, TIMING_COMPUTE).per_second);
    }
    errors.low -= 3; // so that the least error has a bar too
    figure_begin(page, "rivals wide", "Largest absolute error, beside speed");
    size_t series = 0;
    FOR_EACH (row, rows) {
        const Result *result = row->result;
        uint64_t wrong = result_wrong_count(result);
        double speed = rate_of(result, TIMING_COMPUTE).per_second;
        series += row_index > 0 && !results_share_subject(result, rows[row_index - 1]->result);
        html_add(page,
                 "<svg class='lane' width='100%%' height='%d'><text class='label' y='13'>%s, "
                 "%s%s</text>",
                 LANE_HEIGHT, row->name, row->build,
                 wrong ? text_format(": %s", wrong_in_words(wrong)) : "");
        draw_bar(page, 0,
                 (log2(result_error(result, METRIC_ABS)) - errors.low) / (errors.high - errors.low),
                 text_format("error %s", maximum_in_words(result, METRIC_ABS).text),
                 row->standing.best_abs, series_class(series));
        draw_bar(page, SPEED_START, speed / most,
                 speed > 0 ? result_rate_in_words(result, TIMING_COMPUTE) : "no rate",
                 row->standing.fastest, series_class(series));
        html_add(page, "</svg>\n");
    }
    figure_end(page, "Left: error, on a log scale; shorter is better. Right: evaluations a second; "
                     "longer is better.");
}
