// An audit's bar charts in SVG: the histogram of errors, and throughput with its spread.
#include "report/html/chart.h"

enum { HISTOGRAM_HEIGHT = 200, FEWEST_BINS = 4, BAR_PITCH = 38 };

static NumberText bin_in_words(size_t bin) {
    NumberText words;
    bool is_last = bin >= BIN_COUNT;
    g_snprintf(words.text, sizeof words.text, "%s%g", is_last ? ">" : "≤",
               ldexp(0.5, is_last ? BIN_COUNT - 1 : (int)bin));
    return words;
}

static void draw_bins(Page *page, const SubjectView *view, size_t build, size_t bins, Scale up) {
    const Result *result = view->shown[build];
    const char *label = build_label(view, result);
    double width = 80.0 / (double)bins / (double)list_length(view->shown);
    for (size_t bin = 0; bin < bins; bin++) {
        uint64_t count = ITEM_AT(result->histogram, bin);
        double left = (100 * (double)bin + 10) / (double)bins + width * (double)build;
        const char *tooltip = text_format("%s, %s ULP: %s results", label, bin_in_words(bin).text,
                                          number_grouped(count).text);
        if (count > 0)
            plot_box(page,
                     (Box){left, 100 - scale_place(up, log2((double)count)), left + width, 100},
                     series_class(build), tooltip);
    }
}

void draw_histogram(Page *page, const SubjectView *view) {
    size_t bins = FEWEST_BINS;
    Scale up = {-1, -1};
    FOR_EACH (result, view->shown) {
        for (size_t bin = 0; bin < list_length(result->histogram); bin++) {
            bins = CLAMP(bin + 1, bins, BIN_COUNT + 1);
            scale_include(&up, log2((double)result->histogram[bin]) + 1);
        }
    }
    if (up.high < 0)
        return;
    figure_begin(page, "histogram wide", "Results by error");
    add_series_legend(page, view, true);
    plot_begin(page, HISTOGRAM_HEIGHT, "Histogram of the errors in ULP");
    plot_y_axis(page, up);
    size_t stride = (bins + 5) / 6;
    for (size_t bin = 0; bin < bins; bin += stride)
        plot_x_tick(page, 100 * ((double)bin + 0.5) / (double)bins, bin_in_words(bin).text, false);
    FOR_EACH (result, view->shown)
        draw_bins(page, view, result_index, bins, up);
    plot_titles(page, "error in ULP", "results");
    plot_end(page);
    figure_end(page, "Each bin ends at twice the error of the one before. Results with a finding "
                     "are in no bin.");
}

static void draw_rate(Page *page, const SubjectView *view, size_t build, TimingMode mode,
                      double most) {
    const Result *result = view->shown[build];
    Rate rate = rate_of(result, mode);
    if (!(rate.per_second > 0))
        return;
    const char *label = build_label(view, result);
    NumberText gain = speedup_in_words(result, mode);
    double length = 100 * rate.per_second / most;
    html_add(page, "<svg class='lane' width='100%%' height='%d'><text class='label' y='13'>%s: %s",
             BAR_PITCH, label, result_rate_in_words(result, mode));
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

static void draw_rates(Page *page, const SubjectView *view, TimingMode mode) {
    const Throughput *timed = NULL;
    double most = 0;
    FOR_EACH (result, view->shown) {
        Rate rate = rate_of(result, mode);
        timed = rate.per_second > 0 ? result->throughput : timed;
        most = fmax(most, rate.per_second * (1 + fmax(rate.spread, 0)));
    }
    if (!timed)
        return;
    const char *title = text_format("Evaluations a second, %s-bound",
                                    mode == TIMING_COMPUTE ? "compute" : "memory");
    const char *note = text_format(
        "For an %s: %s.%s", timed->device ?: "", throughput_sources(view->audit),
        FIND(result, view->shown, rate_of(result, mode).spread >= 0)
            ? " Bars are medians, and whiskers are as long as the 10th to the 90th percentile."
            : "");
    figure_begin(page, "throughput", title);
    FOR_EACH (result, view->shown)
        draw_rate(page, view, result_index, mode, most);
    figure_end(page, note);
}

void draw_throughput(Page *page, const SubjectView *view) {
    draw_rates(page, view, TIMING_COMPUTE);
    draw_rates(page, view, TIMING_MEMORY);
}
