#include "report/html/chart.h"

#include <float.h>

enum { LONGEST_EVEN_SCALE = 48, STRETCHED_BINADES = 8, LONGEST_BINARY_SCALE = 8 };

void scale_include(Scale *scale, double value) {
    if (isfinite(value))
        *scale = (Scale){fmin(scale->low, value), fmax(scale->high, value)};
}

bool scale_is_stretched(Scale scale) {
    return scale.high - scale.low > LONGEST_EVEN_SCALE;
}

static double warp(Scale scale, double value) {
    return scale_is_stretched(scale) ? asinh(value / STRETCHED_BINADES) : value;
}

double scale_place(Scale scale, double value) {
    double share = (warp(scale, value) - warp(scale, scale.low)) /
                   (warp(scale, scale.high) - warp(scale, scale.low));
    return 100 * fmin(fmax(share, 0), 1);
}

void figure_begin(Page *page, const char *look, const char *title) {
    html_add(page, "<figure class='%s'><figcaption>%s</figcaption>\n", look, title);
}

void figure_end(Page *page, const char *note) {
    html_add(page, "<p class='note'>%s</p></figure>\n", note);
}

void plot_begin(Page *page, int height, const char *description) {
    html_add(page, "<div class='plot'><svg width='100%%' height='%d' role='img' aria-label='%s'>\n",
             height, description);
}

void plot_end(Page *page) {
    html_add(page, "</svg></div>\n");
}

void plot_x_tick(Page *page, double x, const char *label, bool is_minor) {
    html_add(page,
             "<line class='grid' x1='%.2f%%' x2='%.2f%%' y2='100%%'/>"
             "<text class='x%s' x='%.2f%%' y='100%%' dy='16'>%s</text>\n",
             x, x, is_minor ? " minor" : "", x, label);
}

void plot_y_tick(Page *page, double y, const char *label) {
    html_add(page,
             "<line class='grid' y1='%.2f%%' y2='%.2f%%' x2='100%%'/>"
             "<text class='y' x='-6' y='%.2f%%' dy='4'>%s</text>\n",
             y, y, y, label);
}

// Ticks stand at every `stride`th power of `base`.
typedef struct {
    double base;
    int stride;
} TickSpacing;

static TickSpacing spacing_of(Scale scale, double gap) {
    static const int strides[] = {1, 2, 3, 5, 10};
    double length = scale.high - scale.low;
    size_t s = 0;
    while (!scale_is_stretched(scale) && s + 1 < G_N_ELEMENTS(strides) &&
           100 * strides[s] * log2(10) / length < gap)
        s++;
    return (TickSpacing){length <= LONGEST_BINARY_SCALE ? 2 : 10, strides[s]};
}

static bool is_round(int power) {
    return power % (power <= 4 ? 1 : power <= 12 ? 2 : power <= 60 ? 10 : 100) == 0;
}

// Walks from 1 to either end, and leaves `gap` between ticks.
static void add_ticks(Page *page, Scale scale, double gap, bool is_x, double near, double far) {
    TickSpacing spacing = spacing_of(scale, gap);
    for (int sign = 1; sign >= -1; sign -= 2) {
        double last = NAN;
        int count = 0;
        for (int power = 0; power <= DBL_MAX_EXP + DBL_MANT_DIG; power += spacing.stride) {
            double value = sign * power * log2(spacing.base);
            double place = scale_place(scale, value);
            if (!(value >= scale.low && value <= scale.high) || fabs(place - last) < gap ||
                (scale_is_stretched(scale) && !is_round(power)))
                continue;
            NumberText label = number_rounded(pow(spacing.base, sign * power), 3);
            bool is_drawn = sign < 0 && power == 0;
            double at = near + (far - near) * place / 100;
            if (!is_drawn && !is_x)
                plot_y_tick(page, at, label.text);
            else if (!is_drawn && at > -0.01 && at < 100.01)
                plot_x_tick(page, fabs(at), text_format("%s%s", far < near ? "-" : "", label.text),
                            count % 2);
            last = place;
            count++;
        }
    }
}

void plot_x_axis(Page *page, Scale scale) {
    plot_x_magnitudes(page, scale, 0, 100);
}

void plot_x_magnitudes(Page *page, Scale scale, double near, double far) {
    add_ticks(page, scale, 750 / fabs(far - near), true, near, far);
}

void plot_y_axis(Page *page, Scale scale) {
    add_ticks(page, scale, 11, false, 100, 0);
}

void plot_titles(Page *page, const char *x_title, const char *y_title) {
    html_add(
        page,
        "<rect class='frame' width='100%%' height='100%%'/>"
        "<text class='x title' x='50%%' y='100%%' dy='34'>%s</text>"
        "<svg x='-54' y='50%%'><text class='x title' transform='rotate(-90)'>%s</text></svg>\n",
        x_title, y_title);
}

void plot_box(Page *page, Box box, const char *look, const char *tooltip) {
    g_string_append_printf(
        page->out, "<rect class='%s' x='%.2f%%' y='%.2f%%' width='%.2f%%' height='%.2f%%'", look,
        box.left, box.top, fmax(box.right - box.left, 0), fmax(box.bottom - box.top, 0));
    if (tooltip)
        html_add(page, "><title>%s</title></rect>\n", tooltip);
    else
        g_string_append(page->out, "/>\n");
}

const char *series_class(size_t build) {
    static const char *const classes[] = {"series s0", "series s1", "series s2", "series s3",
                                          "series s4", "series s5", "series s6", "series s7"};
    return classes[build % G_N_ELEMENTS(classes)];
}

void add_legend_swatch(Page *page, const char *look, const char *label) {
    html_add(page,
             "<span><svg width='18' height='12'><rect class='%s' width='18' height='12'/>"
             "<rect class='frame' width='18' height='12'/></svg>%s</span>\n",
             look, label);
}

void add_series_legend(Page *page, const SubjectView *view, bool as_bars) {
    html_add(page, "<p class='legend'>");
    FOR_EACH (result, view->shown) {
        const char *label = build_label(view, result);
        if (as_bars)
            add_legend_swatch(page, series_class(result_index), label);
        else
            html_add(page,
                     "<span><svg width='32' height='12'><path class='%s' d='M0 6H32'/></svg>"
                     "%s</span>\n",
                     series_class(result_index), label);
    }
    html_add(page, "</p>\n");
}

const char *kind_class(const char *kind) {
    return g_str_has_suffix(kind, "_nan")    ? "nan"
           : g_str_has_suffix(kind, "_inf")  ? "inf"
           : g_str_has_suffix(kind, "_sign") ? "sign"
                                             : "zero";
}
