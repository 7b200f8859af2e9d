// The histogram of errors, and throughput with its spread.
#include "report/html/chart.h"

#include "result/compare.h"

enum { HISTOGRAM_HEIGHT = 200, FEWEST_BINS = 4, BAR_PITCH = 38 };

static uint64_t bin_count(const json_t *result, size_t bin) {
    return (uint64_t)json_integer_value(json_array_get(member_at(result, "histogram"), bin));
}

static NumberText bin_in_words(size_t bin) {
    NumberText words;
    bool is_last = bin >= BIN_COUNT;
    g_snprintf(words.text, sizeof words.text, "%s%g", is_last ? ">" : "≤",
               ldexp(0.5, is_last ? BIN_COUNT - 1 : (int)bin));
    return words;
}

static void draw_bins(Page *page, const SubjectView *view, guint build, size_t bins, Scale up) {
    const json_t *result = view->shown->pdata[build];
    g_autofree char *label = build_label(view, result);
    double width = 80.0 / (double)bins / view->shown->len;
    for (size_t bin = 0; bin < bins; bin++) {
        uint64_t count = bin_count(result, bin);
        double left = (100 * (double)bin + 10) / (double)bins + width * build;
        g_autofree char *tooltip = g_strdup_printf(
            "%s, %s ULP: %s results", label, bin_in_words(bin).text, number_grouped(count).text);
        if (count > 0)
            plot_box(page,
                     (Box){left, 100 - scale_place(up, log2((double)count)), left + width, 100},
                     series_class(build), tooltip);
    }
}

void draw_histogram(Page *page, const SubjectView *view) {
    size_t bins = FEWEST_BINS;
    Scale up = {-1, -1};
    for (guint r = 0; r < view->shown->len; r++) {
        JSON_FOR_EACH (count, view->shown->pdata[r], "histogram") {
            bins = CLAMP(count_index + 1, bins, BIN_COUNT + 1);
            scale_include(&up, log2(json_number_value(count)) + 1);
        }
    }
    if (up.high < 0)
        return;
    figure_begin(page, "histogram", "Results by error");
    add_series_legend(page, view, true);
    plot_begin(page, HISTOGRAM_HEIGHT, "Histogram of the errors in ULP");
    plot_y_axis(page, up);
    size_t stride = (bins + 5) / 6;
    for (size_t bin = 0; bin < bins; bin += stride)
        plot_x_tick(page, 100 * ((double)bin + 0.5) / (double)bins, bin_in_words(bin).text, false);
    for (guint r = 0; r < view->shown->len; r++)
        draw_bins(page, view, r, bins, up);
    plot_titles(page, "error in ULP", "results");
    plot_end(page);
    figure_end(page, "Each bin ends at twice the error of the one before. Results with a finding "
                     "are in no bin.");
}

static void draw_rate(Page *page, const SubjectView *view, guint build, const char *mode,
                      double most) {
    const json_t *result = view->shown->pdata[build];
    Rate rate = rate_at(member_at(result, "throughput"), mode);
    if (!(rate.per_second > 0))
        return;
    g_autofree char *label = build_label(view, result);
    NumberText gain = speedup_in_words(result, mode);
    double length = 100 * rate.per_second / most;
    html_add(page, "<svg class='lane' width='100%%' height='%d'><text class='label' y='13'>%s: %s",
             BAR_PITCH, label, rate_in_words(rate.per_second).text);
    if (rate.spread >= 0)
        html_add(page, " ±%.1f%%", 100 * rate.spread);
    html_add(page, "%s%s</text>", *gain.text ? ", " : "", gain.text);
    plot_box(page, (Box){0, 48, length, 88}, series_class(build), NULL);
    if (rate.spread >= 0)
        html_add(page,
                 "<line class='whisker' x1='%.2f%%' x2='%.2f%%' y1='68%%' y2='68%%'/>"
                 "<use href='#stop' x='%.2f%%' y='68%%'/><use href='#stop' x='%.2f%%' y='68%%'/>",
                 length * (1 - rate.spread), length * (1 + rate.spread), length * (1 - rate.spread),
                 length * (1 + rate.spread));
    html_add(page, "</svg>\n");
}

static void draw_rates(Page *page, const SubjectView *view, const char *mode) {
    const json_t *timed = NULL;
    double most = 0;
    for (guint r = 0; r < view->shown->len; r++) {
        const json_t *throughput = member_at(view->shown->pdata[r], "throughput");
        Rate rate = rate_at(throughput, mode);
        timed = rate.per_second > 0 ? throughput : timed;
        most = fmax(most, rate.per_second * (1 + fmax(rate.spread, 0)));
    }
    if (!timed)
        return;
    g_autofree char *title = g_strdup_printf("Evaluations a second, %s-bound", mode);
    g_autofree char *note =
        g_strdup_printf("Medians, %s on an %s. Whiskers are as long as the 10th to the 90th "
                        "percentile.",
                        text_at(timed, "source"), text_at(timed, "device"));
    figure_begin(page, "throughput", title);
    for (guint r = 0; r < view->shown->len; r++)
        draw_rate(page, view, r, mode, most);
    figure_end(page, note);
}

void draw_throughput(Page *page, const SubjectView *view) {
    draw_rates(page, view, "compute");
    draw_rates(page, view, "memory");
}
