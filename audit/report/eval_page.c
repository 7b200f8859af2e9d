#include "report/phrases.h"
#include "report/report.h"
#include "result/compare.h"

static json_t *variants_of(const json_t *document) {
    return member_at(json_array_get(member_at(document, "points"), 0), "values");
}

static const char *string_or_empty(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static void add_point(Page *page, const json_t *document, const json_t *point) {
    g_autofree char *call = call_in_words(document, member_at(point, "at"));
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "%s", call);
    Grid grid = grid_new("llll");
    grid_add_each(&grid, (const char *[]){"build", "value", "in hexadecimal", "error", NULL});
    grid_add_each(&grid, (const char *[]){is_judged_by_build(document) ? "yardstick" : "should be",
                                          value_in_decimal(document, member_at(point, "want")).text,
                                          text_at(point, "want"), "", NULL});
    const char *variant = NULL;
    json_t *value = NULL;
    json_object_foreach (member_at(point, "values"), variant, value) {
        if (json_is_null(value)) {
            grid_add_each(&grid,
                          (const char *[]){variant, "does not return", "",
                                           text_at(member_at(point, "faults"), variant), NULL});
            continue;
        }
        double ulps = figure_at(member_at(point, "ulp"), variant);
        grid_add_each(&grid, (const char *[]){variant, value_in_decimal(document, value).text,
                                              string_or_empty(value), NULL});
        if (isnan(ulps))
            grid_add(&grid, "%s", text_at(member_at(point, "findings"), variant));
        else
            grid_add(&grid, "%s ULP", error_in_words(ulps).text);
    }
    page_add_grid(page, &grid);
}

void eval_page(Page *page, const json_t *document) {
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s (%s), compiled by %s", text_at(document, "subject"),
             text_at(document, "type"), text_at(document, "compiler"));
    add_environment(page, document);
    add_reference(page, document);
    const char *variant = NULL;
    json_t *caveat = NULL;
    json_object_foreach (member_at(document, "caveats"), variant, caveat)
        page_add(page, BLOCK_LINE, TONE_WARNING, "%s: a GPU's bits may differ: %s", variant,
                 string_or_empty(caveat));
    JSON_FOR_EACH (point, document, "points")
        add_point(page, document, point);
}

void eval_csv(Page *page, const json_t *document) {
    size_t arity = json_array_size(member_at(document, "arguments"));
    g_autofree char *alignments =
        g_strnfill(arity + 1 + json_object_size(variants_of(document)), 'l');
    Grid grid = grid_new(alignments);
    const char *variant = NULL;
    json_t *value = NULL;
    JSON_FOR_EACH (argument, document, "arguments")
        grid_add(&grid, "%s", text_at(argument, "name"));
    grid_add(&grid, "want");
    json_object_foreach (variants_of(document), variant, value)
        grid_add(&grid, "%s", variant);
    JSON_FOR_EACH (point, document, "points") {
        for (size_t a = 0; a < arity; a++)
            grid_add(&grid, "%s", string_or_empty(json_array_get(member_at(point, "at"), a)));
        grid_add(&grid, "%s", text_at(point, "want"));
        json_object_foreach (variants_of(document), variant, value)
            grid_add(&grid, "%s", text_at(member_at(point, "values"), variant));
    }
    page_add_grid(page, &grid);
}
