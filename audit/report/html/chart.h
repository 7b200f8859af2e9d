// The parts of a chart in inline SVG. Places are percentages of the plot, from its top left, so a
// chart takes any width while its text keeps its size.
#pragma once

#include "core/criteria.h"
#include "report/html/html.h"

// A logarithmic axis. Its ends, and the values placed on it, are base-2 logarithms.
typedef struct {
    double low;
    double high;
} Scale;

// Holds nothing yet.
#define SCALE_EMPTY ((Scale){INFINITY, -INFINITY})

// Takes in a value, unless that is not finite.
void scale_include(Scale *scale, double value);

// A long axis gives the magnitudes near 1, where most inputs and errors lie, more of its room.
bool scale_is_stretched(Scale scale);

// From 0 to 100. What lies beyond an end is placed at that end.
double scale_place(Scale scale, double value);

// `look` holds CSS classes: "wide" for a figure that takes a whole row.
void figure_begin(Page *page, const char *look, const char *title);
void figure_end(Page *page, const char *note);

// `description` is for those who cannot see it.
void plot_begin(Page *page, int height, const char *description);
void plot_end(Page *page);

// A minor tick loses its label where the plot is narrow.
void plot_x_tick(Page *page, double x, const char *label, bool is_minor);
void plot_y_tick(Page *page, double y, const char *label);
void plot_x_axis(Page *page, Scale scale);
// Ticks for magnitudes that lie from `near` to `far` across the plot: negative ones, if `far` is
// the lesser. Those beyond the plot's edges are left out.
void plot_x_magnitudes(Page *page, Scale scale, double near, double far);
void plot_y_axis(Page *page, Scale scale);
void plot_titles(Page *page, const char *x_title, const char *y_title);

typedef struct {
    double left;
    double top;
    double right;
    double bottom;
} Box;

void plot_box(Page *page, Box box, const char *look, const char *tooltip);

// The CSS class of a subject's nth build. Builds differ in dashes and fill as well as in colour.
const char *series_class(size_t build);

// A key to the builds, as lines or as bars.
void add_series_legend(Page *page, const SubjectView *view, bool as_bars);
void add_legend_swatch(Page *page, const char *look, const char *label);

// The CSS class of the pattern that shades a kind of finding.
const char *kind_class(const char *kind);

// The figures of one subject. Each draws nothing where the results lack its data.
void draw_errors(Page *page, const SubjectView *view, Metric metric);
void draw_maps(Page *page, const SubjectView *view);
void draw_histogram(Page *page, const SubjectView *view);
void draw_throughput(Page *page, const SubjectView *view);
