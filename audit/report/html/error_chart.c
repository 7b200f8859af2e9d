// Error against the magnitude of the lead argument, with the regions of the findings shaded.
#include "report/html/chart.h"

#include "result/regions.h"

enum { PLOT_HEIGHT = 200, LANE_HEIGHT = 34 };

// The least width at which a region can be seen.
#define NARROWEST_REGION 0.8

static Type lead_type(const json_t *result) {
    Signature signature = signature_at(result);
    return signature.arguments[lead_at(result)];
}

// Zero has no place on the axis, so its band starts at the smallest subnormal.
static Scale band_span(const json_t *result, const json_t *band) {
    Type type = lead_type(result);
    type = type_is_float(type) ? type : TYPE_F32;
    return (Scale){fmax(log2(band_end(band, "from")), log2(value_of(type, 1))),
                   fmin(log2(band_end(band, "below")), type_max_exponent(type) + 1)};
}

// Among whole numbers the first band holds zero alone, and would take most of the axis.
static bool is_lone_zero(const json_t *result, const json_t *band) {
    const json_t *next = json_array_get(member_at(result, "magnitudes"), 1);
    return band_end(band, "from") == 0 && next && band_end(next, "from") > band_end(band, "below");
}

static Scale input_scale(const json_t *result) {
    Scale scale = SCALE_EMPTY;
    JSON_FOR_EACH (band, result, "magnitudes") {
        if (is_lone_zero(result, band))
            continue;
        scale_include(&scale, band_span(result, band).low);
        scale_include(&scale, band_span(result, band).high);
    }
    return scale;
}

static Scale error_scale(const SubjectView *view, Metric metric) {
    Scale scale = SCALE_EMPTY;
    for (guint r = 0; r < view->shown->len; r++)
        JSON_FOR_EACH (band, view->shown->pdata[r], "magnitudes")
            scale_include(&scale, log2(figure_at(band, metric_key(metric))));
    scale.low = fmax(scale.low, log2(value_of(signature_at(view->first).result, 1)) - 1);
    if (metric == METRIC_ULP) // less than half an ULP is as good as none
        scale = (Scale){-2, fmax(scale.high, 1)};
    double margin = fmax((scale.high - scale.low) / 24, metric == METRIC_ULP ? 0.25 : 1);
    return (Scale){scale.low - (metric == METRIC_ULP ? 0 : margin), scale.high + margin};
}

static void draw_steps(Page *page, const SubjectView *view, guint build, Metric metric,
                       Scale across, Scale up) {
    const json_t *result = view->shown->pdata[build];
    g_autoptr(GString) path = g_string_new(NULL);
    double end = NAN;
    JSON_FOR_EACH (band, result, "magnitudes") {
        double error = figure_at(band, metric_key(metric));
        Scale span = band_span(result, band);
        if (isnan(error) || is_lone_zero(result, band) ||
            band_error(view, result, metric, band_end(band, "from"), band_end(band, "below"))
                .flatters)
            continue;
        g_string_append_printf(path, "%c%.2f %.2fH%.2f", span.low == end ? 'L' : 'M',
                               scale_place(across, span.low), 100 - scale_place(up, log2(error)),
                               scale_place(across, span.high));
        end = span.high;
    }
    html_add(page,
             "<svg viewBox='0 0 100 100' preserveAspectRatio='none'><path class='%s' d='%s'/>"
             "</svg>\n",
             series_class(build), path->str);
}

// The part of a region whose lead has this sign, as magnitudes. It is empty if low > high.
static Scale region_part(const json_t *result, const json_t *finding, const json_t *region,
                         int sign) {
    if (region_is_nan_alone(result, finding, region))
        return SCALE_EMPTY;
    Type type = lead_type(result);
    const json_t *ends = member_at(region, text_at(result, "lead"));
    double low = value_of(type, number_of_value(type, json_array_get(ends, 0)));
    double high = value_of(type, number_of_value(type, json_array_get(ends, 1)));
    double near = sign > 0 ? fmax(low, -INFINITY) : -fmin(high, INFINITY);
    double far = sign > 0 ? fmin(high, INFINITY) : -fmax(low, -INFINITY);
    return signbit(far) ? SCALE_EMPTY : (Scale){log2(fmax(near, 0)), log2(far)};
}

// Shades from `top` to `bottom`, and says whether the finding has any region of this sign.
static bool shade_regions(Page *page, const json_t *result, const json_t *finding, int sign,
                          Box box, const char *look) {
    Scale across = input_scale(result);
    bool any = false;
    box.right = -1;
    JSON_FOR_EACH (region, finding, "regions") {
        Scale part = region_part(result, finding, region, sign);
        if (part.low > part.high)
            continue;
        double left = fmin(scale_place(across, part.low), 100 - NARROWEST_REGION);
        double right = fmax(scale_place(across, part.high), left + NARROWEST_REGION);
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

static void draw_lane(Page *page, const SubjectView *view, const json_t *result,
                      const json_t *finding) {
    g_autofree char *builds = sharers_of(view, result, finding);
    const char *kind = text_at(finding, "kind");
    html_add(page, "<svg class='lane' width='100%%' height='%d' role='img' aria-label='%s: %s'>",
             LANE_HEIGHT, builds, text_at(finding, "where"));
    plot_box(page, (Box){0, 48, 100, 96}, "track", NULL);
    bool positive = shade_regions(page, result, finding, 1, (Box){0, 48, 0, 72}, kind_class(kind));
    bool negative = shade_regions(page, result, finding, -1, (Box){0, 72, 0, 96}, kind_class(kind));
    html_add(page,
             "<text class='y' x='-6' y='23'>+</text><text class='y' x='-6' y='33'>&#8722;</text>"
             "<text class='label' y='12'>%s: %s, ",
             builds, kind);
    if (positive && negative)
        html_add(page, "either sign");
    else
        html_add(page, "%s %s", text_at(result, "lead"),
                 positive   ? "positive"
                 : negative ? "negative"
                            : "NaN");
    html_add(page, "</text><title>%s</title></svg>\n", text_at(finding, "where"));
}

// In lanes, or else as a backdrop. Returns how many there are.
static int draw_findings(Page *page, const SubjectView *view, bool in_lanes) {
    int count = 0;
    for (guint r = view->shown->len; r-- > 0;) {
        const json_t *result = view->shown->pdata[r];
        JSON_FOR_EACH (finding, result, "findings") {
            if (is_told_of_precise(result, finding))
                continue;
            if (in_lanes)
                draw_lane(page, view, result, finding);
            for (int sign = -1; !in_lanes && sign <= 1; sign += 2)
                shade_regions(page, result, finding, sign, (Box){0, 0, 0, 100},
                              kind_class(text_at(finding, "kind")));
            count++;
        }
    }
    return count;
}

// A region then spans inputs of which few have the finding, and as a backdrop it would mislead.
static bool has_second_free_argument(const json_t *result) {
    int count = 0;
    JSON_FOR_EACH (argument, result, "arguments")
        count += range_is_span(text_at(argument, "range"));
    return count > 1;
}

void draw_errors(Page *page, const SubjectView *view, Metric metric) {
    Scale across = input_scale(view->first);
    Scale up = error_scale(view, metric);
    if (!(across.low < across.high && up.low < up.high))
        return;
    bool is_ulp = metric == METRIC_ULP;
    g_autofree char *input = g_strdup_printf("|%s|", text_at(view->first, "lead"));
    g_autofree char *title =
        g_strdup_printf("Largest %s by %s", is_ulp ? "error in ULP" : "absolute error", input);
    figure_begin(page, is_ulp ? "errors wide" : "errors", title);
    add_series_legend(page, view, false);
    plot_begin(page, PLOT_HEIGHT, title);
    html_add(page, "<g class='backdrop'>");
    if (!has_second_free_argument(view->first))
        draw_findings(page, view, false);
    html_add(page, "</g>");
    plot_x_axis(page, across);
    plot_y_axis(page, up);
    for (guint r = 0; r < view->shown->len; r++)
        draw_steps(page, view, r, metric, across, up);
    plot_titles(page, input, is_ulp ? "ULP" : "absolute error");
    plot_end(page);
    int findings = 0;
    if (is_ulp) {
        html_add(page, "<div class='lanes'>");
        findings = draw_findings(page, view, true);
        html_add(page, "</div>");
    }
    g_autofree char *note = g_strconcat(
        scale_is_stretched(across) || scale_is_stretched(up) ? "Log axes, stretched around 1. "
                                                             : "Log axes. ",
        "A step covers both signs, and smaller errors lie at the foot.",
        findings ? " Shading spans the inputs with a finding, which have no error in "
                   "ULP; not every input under it has one."
                 : "",
        NULL);
    figure_end(page, note);
}
