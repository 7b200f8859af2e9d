// An audit's heat map of error and findings over two arguments.
#include "report/html/chart.h"

enum { MAP_HEIGHT = 240 };

// A cell's digit is the place of its largest error in the histogram.
static const struct {
    char last_digit;
    const char *look;
    const char *label;
} shades[] = {{'0', "e0", "≤0.5"},
              {'2', "e1", "≤2"},
              {'5', "e2", "≤16"},
              {'b', "e3", "≤1024"},
              {'z', "e4", ">1024 ULP"}};

static const char *shade_of(const ErrorMap *map G_GNUC_UNUSED, char digit) {
    for (size_t s = 0; digit >= '0' && s < G_N_ELEMENTS(shades); s++)
        if (digit <= shades[s].last_digit)
            return shades[s].look;
    return NULL;
}

static const char *pattern_of(const ErrorMap *map, char digit) {
    const char *kind = ITEM_AT(map->kinds, digit - '0');
    return kind ? kind_class(kind) : NULL;
}

// Neighbours in a row that look alike are one box.
static void draw_layer(Page *page, const ErrorMap *map, const char **rows,
                       const char *(*look_of)(const ErrorMap *, char)) {
    double height = 100 / (double)list_length(rows);
    FOR_EACH (cells, rows) {
        double width = 100 / (double)strlen(cells);
        double bottom = 100 - height * (double)cells_index;
        for (int first = 0, next = 0; cells[first]; first = next) {
            const char *look = look_of(map, cells[first]);
            while (cells[next] && g_strcmp0(look_of(map, cells[next]), look) == 0)
                next++;
            if (look)
                plot_box(page, (Box){width * first, bottom - height, width * next, bottom}, look,
                         NULL);
        }
    }
}

// The ticks are counted from zero where that is an edge, so that both signs get the same ones.
static void draw_edges(Page *page, const MapAxis *axis, bool is_x) {
    const char **edges = axis->edges;
    size_t count = list_length(edges);
    size_t stride = count / (is_x ? 8 : 9) + 1;
    size_t zero = 0;
    for (size_t e = 0; e < count; e++)
        zero = g_ascii_strtod(edges[e], NULL) == 0 ? e : zero;
    for (size_t e = zero % stride; count > 1 && e < count; e += stride) {
        double place = 100 * (double)e / (double)(count - 1);
        double size = fabs(g_ascii_strtod(edges[e], NULL));
        NumberText label =
            number_rounded(g_ascii_strtod(edges[e], NULL), size >= 0.1 && size < 1e4 ? 4
                                                           : size < 1e-4             ? 1
                                                                                     : 2);
        if (is_x)
            plot_x_tick(page, place, label.text, (e / stride + zero / stride) % 2);
        else
            plot_y_tick(page, 100 - place, label.text);
    }
}

static void add_map_legend(Page *page) {
    static const char *const patterns[][2] = {
        {"nan", "wrong NaN"}, {"inf", "infinity"}, {"zero", "zero"}, {"sign", "sign"}};
    html_add(page, "<p class='legend'>");
    for (size_t s = 0; s < G_N_ELEMENTS(shades); s++)
        add_legend_swatch(page, shades[s].look, shades[s].label);
    html_add(page, "</p><p class='legend'>");
    for (size_t p = 0; p < G_N_ELEMENTS(patterns); p++)
        add_legend_swatch(page, patterns[p][0], patterns[p][1]);
    html_add(page, "</p>\n");
}

static void draw_map(Page *page, const SubjectView *view, const Result *result) {
    const ErrorMap *map = result->map;
    const MapAxis *columns = &map->columns;
    const MapAxis *rows = &map->rows;
    const char *label = build_label(view, result);
    const char *title = text_format("%s, over %s and %s", label, columns->name, rows->name);
    const char *note = text_format(
        "The worst of %s sampled inputs a cell (seed %s), which count in no figure. A blank cell "
        "had no finite result to measure.",
        number_grouped(map->samples).text, map->seed);
    figure_begin(page, "map", title);
    add_map_legend(page);
    plot_begin(page, MAP_HEIGHT, title);
    draw_layer(page, map, map->ulp, shade_of);
    draw_layer(page, map, map->findings, pattern_of);
    draw_edges(page, columns, true);
    draw_edges(page, rows, false);
    plot_titles(page, columns->name, rows->name);
    plot_end(page);
    figure_end(page, note);
}

void draw_maps(Page *page, const SubjectView *view) {
    FOR_EACH (result, view->shown)
        if (result->map)
            draw_map(page, view, result);
}
