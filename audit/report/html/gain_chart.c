// The chart of speed-up against error for an audit of many subjects, with a point for each build.
#include "report/html/chart.h"

enum { PLOT_HEIGHT = 420 };

// The room of a label, in percent of the narrowest plot that shows labels.
#define LETTER_WIDTH 0.85
#define LABEL_HEIGHT 3.0

typedef struct {
    const SubjectView *view;
    size_t subject;
    const Result *result;
    double gain; // logarithms
    double error;
} GainPoint;

static bool has_grave_finding(const Result *result) {
    return FIND(finding, result->findings,
                finding_tone(finding) == TONE_BAD && !is_shared_with_precise(result, finding));
}

static int by_falling_gain(gconstpointer a, gconstpointer b) {
    double difference = ((const GainPoint *)b)->gain - ((const GainPoint *)a)->gain;
    return (difference > 0) - (difference < 0);
}

static GainPoint **points_of(SubjectView **views) {
    GainPoint **points = NULL;
    FOR_EACH (view, views)
        FOR_EACH (result, view->shown) {
            double gain = log2(result_speedup(result));
            double error = log2(result_error(result, METRIC_ULP));
            if (isfinite(gain) && !isnan(error))
                APPEND(points, RECORD(GainPoint, view, view_index, result, gain, error));
        }
    list_sort((void *)points, by_falling_gain);
    return points;
}

static bool take_room(GArray *taken, Box box) {
    for (guint t = 0; t < taken->len; t++) {
        Box other = g_array_index(taken, Box, t);
        if (box.left < other.right && other.left < box.right && box.top < other.bottom &&
            other.top < box.bottom)
            return false;
    }
    if (box.left < 0 || box.right > 100 || box.top < 0 || box.bottom > 100 + LABEL_HEIGHT / 2)
        return false;
    g_array_append_val(taken, box);
    return true;
}

// On the first side of the point that is free, if any is. The tooltip names every point.
static void draw_label(Page *page, GArray *taken, double x, double y, const char *text) {
    static const struct {
        int right;
        int down;
        const char *anchor;
    } sides[] = {{1, 0, ""}, {-1, 0, " y"}, {0, -1, " x"}, {0, 1, " x"}};
    double half = LETTER_WIDTH * (double)strlen(text) / 2;
    for (size_t s = 0; s < G_N_ELEMENTS(sides); s++) {
        double across = x + sides[s].right * (half + 1);
        double down = y + sides[s].down * LABEL_HEIGHT;
        if (!take_room(taken, (Box){across - half, down - LABEL_HEIGHT / 2, across + half,
                                    down + LABEL_HEIGHT / 2}))
            continue;
        html_add(page, "<text class='label minor%s' x='%.2f%%' y='%.2f%%' dx='%d' dy='4'>%s</text>",
                 sides[s].anchor, x, down, 9 * sides[s].right, text);
        return;
    }
}

static void draw_points(Page *page, GainPoint **points, Scale across, Scale up) {
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(Box));
    FOR_EACH (point, points) {
        double x = scale_place(across, point->gain);
        double y = 100 - scale_place(up, point->error);
        g_array_append_vals(taken, &(Box){x - 0.6, y - 1, x + 0.6, y + 1}, 1);
    }
    FOR_EACH (point, points) {
        Box mark = g_array_index(taken, Box, point_index);
        double x = (mark.left + mark.right) / 2;
        double y = (mark.top + mark.bottom) / 2;
        const char *subject = result_name(point->result);
        const char *build = build_label(point->view, point->result);
        const char *label =
            list_length(point->view->shown) > 2 ? text_format("%s, %s", subject, build) : subject;
        html_add(page,
                 "<a href='#part%zu'><title>%s, %s: %.2fx, %s ULP</title>"
                 "<use href='#%s' x='%.2f%%' y='%.2f%%'/>",
                 page->folds + point->subject, subject, build, exp2(point->gain),
                 maximum_in_words(point->result, METRIC_ULP).text,
                 has_grave_finding(point->result) ? "grave" : "sound", x, y);
        draw_label(page, taken, x, y, label);
        html_add(page, "</a>\n");
    }
}

static void add_marker_legend(Page *page) {
    static const char *const markers[][2] = {
        {"grave", "a wrong NaN, infinity, zero or sign that precise does not share"},
        {"sound", "none, beyond flushing and the sign of zero"}};
    html_add(page, "<p class='legend'>");
    for (size_t m = 0; m < G_N_ELEMENTS(markers); m++)
        html_add(page,
                 "<span><svg width='14' height='12'><use href='#%s' x='7' y='7'/></svg>%s</span>",
                 markers[m][0], markers[m][1]);
    html_add(page, "</p>\n");
}

void add_gain_chart(Page *page, SubjectView **views) {
    if (page->style != &html_style)
        return;
    GainPoint **points = points_of(views);
    if (!points) {
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "There is no chart of speed-up against error: no build has both figures.");
        return;
    }
    Scale across = {-0.2, 1};
    Scale up = {-2, 2};
    FOR_EACH (point, points) {
        scale_include(&across, point->gain - 0.1);
        scale_include(&across, point->gain + 0.3);
        scale_include(&up, fmax(point->error, 0) * 1.15 + 1);
    }
    const char *title = "Speed-up against error";
    const Throughput *throughput = points[0]->result->throughput;
    const char *note =
        text_format("Log axes%s; smaller errors lie at the foot. Throughput is compute-bound, "
                    "for an %s: %s. A point links to its function.",
                    scale_is_stretched(up) ? ", stretched around 1 ULP" : "",
                    throughput->device ?: "", throughput_sources(views[0]->audit));
    figure_begin(page, "gains wide", title);
    add_marker_legend(page);
    plot_begin(page, PLOT_HEIGHT, title);
    plot_x_axis(page, across);
    plot_y_axis(page, up);
    plot_titles(page, "times as fast as precise", "largest error in ULP");
    draw_points(page, points, across, up);
    plot_end(page);
    figure_end(page, note);
}
