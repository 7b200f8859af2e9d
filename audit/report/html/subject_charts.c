// Which charts a subject of an audit gets, and in what order.
#include "report/html/chart.h"

void add_subject_charts(Page *page, const SubjectView *view) {
    if (page->style != &html_style)
        return;
    html_add(page, "<div class='charts'>\n");
    draw_maps(page, view);
    if (type_is_float(view->first->type)) {
        draw_errors(page, view, METRIC_ULP);
        draw_errors(page, view, METRIC_ABS);
        draw_histogram(page, view);
    }
    draw_throughput(page, view);
    html_add(page, "</div>\n");
}
