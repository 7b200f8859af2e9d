// An audit's chart of error against an argument, shaded where the findings lie.
#include "report/html/chart.h"

enum { PLOT_HEIGHT = 200, LANE_HEIGHT = 30 };

// The axis shows so many binades under 1, or under its largest input. Smaller inputs share a strip
// beside zero, of so many percent of a side.
enum { BINADES_SHOWN = 12, STRIP = 12 };

// The least width at which a region can be seen.
#define NARROWEST_REGION 0.8

static Type lead_type(const Result *result) {
    return result->arguments[result_lead(result)]->type;
}

// Zero has no place on the axis, so its band starts at the smallest subnormal.
static Scale band_span(const Result *result, const MagnitudeBand *band) {
    Type type = lead_type(result);
    type = type_is_float(type) ? type : TYPE_F32;
    return (Scale){fmax(log2(band_ends(band).from), log2(value_of(type, 1))),
                   fmin(log2(band_ends(band).below), type_max_exponent(type) + 1)};
}

// Among whole numbers the first band holds zero alone, and would take most of the axis.
static bool is_lone_zero(const Result *result, const MagnitudeBand *band) {
    const MagnitudeBand *next = ITEM_AT(result->magnitudes, 1);
    return band_ends(band).from == 0 && next && band_ends(next).from > band_ends(band).below;
}

static MagnitudeBand **bands_of(const Result *result) {
    return list_length(result->signed_magnitudes) ? result->signed_magnitudes : result->magnitudes;
}

// Magnitudes grow away from zero: leftwards for negative inputs, if the result keeps signs.
typedef struct {
    Scale whole, main; // `main` leaves out the strip
    bool has_signs;
    double zero, stretch; // the place of zero, and the width of a whole side over 100
} InputAxis;

static double distance_of(const InputAxis *axis, double magnitude) {
    if (axis->main.low == axis->whole.low)
        return scale_place(axis->main, magnitude);
    double depth = (axis->main.low - magnitude) / (axis->main.low - axis->whole.low);
    return depth > 0 ? STRIP * fmax(1 - depth, 0)
                     : STRIP + (100 - STRIP) * scale_place(axis->main, magnitude) / 100;
}

static double place_of(const InputAxis *axis, bool is_negative, double magnitude) {
    double distance = axis->stretch * distance_of(axis, magnitude);
    return CLAMP(axis->zero + (is_negative && axis->has_signs ? -distance : distance), 0, 100);
}

static InputAxis input_axis(const Result *result) {
    InputAxis axis = {SCALE_EMPTY, .has_signs = list_length(result->signed_magnitudes) > 0};
    Scale sides[] = {SCALE_EMPTY, SCALE_EMPTY};
    FOR_EACH (band, bands_of(result)) {
        if (is_lone_zero(result, band))
            continue;
        Scale span = band_span(result, band);
        scale_include(&axis.whole, span.low);
        scale_include(&axis.whole, span.high);
        scale_include(&sides[band->is_negative], span.high);
    }
    double least = fmin(axis.whole.high, 0) - BINADES_SHOWN;
    axis.main = (Scale){axis.whole.low < least - 1 ? least : axis.whole.low, axis.whole.high};
    double left = isfinite(sides[1].high) ? distance_of(&axis, sides[1].high) : 0;
    double right = isfinite(sides[0].high) ? distance_of(&axis, sides[0].high) : 0;
    axis.stretch = 100 / (left + right);
    axis.zero = left * axis.stretch;
    return axis;
}

static void draw_input_axis(Page *page, const InputAxis *axis) {
    double near = axis->stretch * distance_of(axis, axis->main.low);
    if (axis->zero > 0)
        plot_x_magnitudes(page, axis->main, axis->zero - near, axis->zero - 100 * axis->stretch);
    if (axis->zero < 99.99)
        plot_x_magnitudes(page, axis->main, axis->zero + near, axis->zero + 100 * axis->stretch);
    if (near > 0)
        plot_x_tick(page, axis->zero, "0", false);
}

static Scale error_scale(const SubjectView *view, Metric metric) {
    Scale scale = SCALE_EMPTY;
    FOR_EACH (result, view->shown)
        FOR_EACH (band, result->magnitudes)
            scale_include(&scale, log2(band_maximum(band, metric)));
    scale.low = fmax(scale.low, log2(value_of(view->first->type, 1)) - 1);
    if (metric == METRIC_ULP) // less than half an ULP is as good as none
        scale = (Scale){-2, fmax(scale.high, 1)};
    double margin = fmax((scale.high - scale.low) / 24, metric == METRIC_ULP ? 0.25 : 1);
    return (Scale){scale.low - (metric == METRIC_ULP ? 0 : margin), scale.high + margin};
}

// Whether another build has a larger error in the band only because it gets less wrong.
static bool is_flattering(const SubjectView *view, const MagnitudeBand *band, size_t index) {
    FOR_EACH (result, view->shown) {
        const MagnitudeBand *other = ITEM_AT(bands_of(result), index);
        if (other && band->findings > other->findings && band->max_ulp < other->max_ulp)
            return true;
    }
    return false;
}

static void draw_steps(Page *page, const SubjectView *view, size_t build, Metric metric,
                       const InputAxis *across, Scale up) {
    const Result *result = view->shown[build];
    g_autoptr(GString) path = g_string_new(NULL);
    double end = NAN;
    FOR_EACH (band, bands_of(result)) {
        double error = band_maximum(band, metric);
        Scale span = band_span(result, band);
        if (isnan(error) || is_lone_zero(result, band) ||
            (metric == METRIC_ULP && is_flattering(view, band, band_index)))
            continue;
        double start = place_of(across, band->is_negative, span.low);
        char move = start == end ? 'L' : 'M';
        end = place_of(across, band->is_negative, span.high);
        g_string_append_printf(path, "%c%.2f %.2fH%.2f", move, start,
                               100 - scale_place(up, log2(error)), end);
    }
    html_add(page,
             "<svg viewBox='0 0 100 100' preserveAspectRatio='none'><path class='%s' d='%s'/>"
             "</svg>\n",
             series_class(build), path->str);
}

// The part of a region whose lead has this sign, as magnitudes. It is empty if low > high.
static Scale region_part(const Result *result, const Finding *finding, const InputRegion *region,
                         int sign) {
    if (region_holds_only_nan(result, finding, region))
        return SCALE_EMPTY;
    Type type = lead_type(result);
    const char **ends = region_ends(region, result->lead);
    double low = value_of(type, value_from_text(type, ITEM_AT(ends, 0)));
    double high = value_of(type, value_from_text(type, ITEM_AT(ends, 1)));
    double near = sign > 0 ? fmax(low, -INFINITY) : -fmin(high, INFINITY);
    double far = sign > 0 ? fmin(high, INFINITY) : -fmax(low, -INFINITY);
    return signbit(far) ? SCALE_EMPTY : (Scale){log2(fmax(near, 0)), log2(far)};
}

// Shades from `top` to `bottom`, and says whether the finding has any region of this sign.
static bool shade_regions(Page *page, const Result *result, const Finding *finding, int sign,
                          Box box, const char *look) {
    InputAxis across = input_axis(result);
    bool any = false;
    box.right = -1;
    FOR_EACH (region, finding->regions) {
        Scale part = region_part(result, finding, region, sign);
        if (part.low > part.high)
            continue;
        double near = place_of(&across, sign < 0, part.low);
        double far = place_of(&across, sign < 0, part.high);
        double left = fmin(fmin(near, far), 100 - NARROWEST_REGION);
        double right = fmax(fmax(near, far), left + NARROWEST_REGION);
        if (any && (left > box.right || right < box.left))
            plot_box(page, box, look, NULL);
        bool joins = any && left <= box.right && right >= box.left;
        box.left = joins ? fmin(box.left, left) : left;
        box.right = joins ? fmax(box.right, right) : right;
        any = true;
    }
    if (any)
        plot_box(page, box, look, NULL);
    return any;
}

static void draw_lane(Page *page, const SubjectView *view, const Result *result,
                      const Finding *finding) {
    const char *builds = builds_with_finding(view, result, finding);
    const char *kind = kind_name(finding->kind);
    html_add(page, "<svg class='lane' width='100%%' height='%d' role='img' aria-label='%s: %s'>",
             LANE_HEIGHT, builds, finding->where);
    plot_box(page, (Box){0, 54, 100, 92}, "track", NULL);
    bool positive = shade_regions(page, result, finding, 1, (Box){0, 54, 0, 92}, kind_class(kind));
    bool negative = shade_regions(page, result, finding, -1, (Box){0, 54, 0, 92}, kind_class(kind));
    html_add(page, "<text class='label' y='12'>%s: %s, ", builds, kind_in_words(finding->kind));
    if (positive && negative)
        html_add(page, "either sign");
    else
        html_add(page, "%s %s", result->lead ?: "",
                 positive   ? "positive"
                 : negative ? "negative"
                            : "NaN");
    html_add(page, "</text><title>%s</title></svg>\n", finding->where);
}

// In lanes, or else as a backdrop. Returns how many there are.
static int draw_findings(Page *page, const SubjectView *view, bool in_lanes) {
    int count = 0;
    for (size_t r = list_length(view->shown); r-- > 0;) {
        const Result *result = view->shown[r];
        FOR_EACH (finding, result->findings) {
            if (is_shared_with_precise(result, finding))
                continue;
            if (in_lanes)
                draw_lane(page, view, result, finding);
            for (int sign = -1; !in_lanes && sign <= 1; sign += 2)
                shade_regions(page, result, finding, sign, (Box){0, 0, 0, 100},
                              kind_class(kind_name(finding->kind)));
            count++;
        }
    }
    return count;
}

// A region then spans inputs of which few have the finding, and as a backdrop it would mislead.
static bool has_second_free_argument(const Result *result) {
    int count = 0;
    FOR_EACH (argument, result->arguments)
        count += range_is_span(argument->range);
    return count > 1;
}

void draw_errors(Page *page, const SubjectView *view, Metric metric) {
    InputAxis across = input_axis(view->first);
    Scale up = error_scale(view, metric);
    if (!(across.whole.low < across.whole.high && isfinite(across.stretch) && up.low < up.high))
        return;
    bool is_ulp = metric == METRIC_ULP;
    // An older result has only magnitudes.
    const char *range = view->first->arguments[result_lead(view->first)]->range ?: "all";
    bool is_folded = !across.has_signs && g_regex_match_simple("^(int:)?-|all", range, 0, 0);
    const char *input = text_format(is_folded ? "|%s|" : "%s", view->first->lead ?: "");
    const char *title =
        text_format("Largest %s by %s", is_ulp ? "error in ULP" : "absolute error", input);
    figure_begin(page, "errors wide", title);
    add_series_legend(page, view, false);
    plot_begin(page, PLOT_HEIGHT, title);
    html_add(page, "<g class='backdrop'>");
    if (!has_second_free_argument(view->first))
        draw_findings(page, view, false);
    html_add(page, "</g>");
    draw_input_axis(page, &across);
    plot_y_axis(page, up);
    FOR_EACH (result, view->shown)
        draw_steps(page, view, result_index, metric, &across, up);
    plot_titles(page, input, is_ulp ? "ULP" : "absolute error");
    plot_end(page);
    int findings = 0;
    if (is_ulp) {
        html_add(page, "<div class='lanes'>");
        findings = draw_findings(page, view, true);
        html_add(page, "</div>");
    }
    const char *note = text_format(
        "Logarithmic axes%s.%s An error too small for the axis is drawn on its bottom edge.%s",
        scale_is_stretched(across.main) || scale_is_stretched(up) ? ", widened around 1" : "",
        across.main.low > across.whole.low
            ? text_format(" Inputs under %s share a narrow strip beside 0.",
                          number_rounded(exp2(across.main.low), 2).text)
            : "",
        findings ? " Shading spans the wrong results; not every input under it has one." : "");
    figure_end(page, note);
}
