#include "report/report.h"

void list_page(Page *page, const json_t *document) {
    static const char *const keys[] = {
        "name", "type", "expression", "documented", "documented_fast", NULL};
    Grid grid = grid_new("lllll");
    grid_add_each(&grid, (const char *[]){"name", "type", "computes", "NVIDIA's bound",
                                          "under the flag", NULL});
    JSON_FOR_EACH (function, document, "functions") {
        bool unchanged = json_equal(json_object_get(function, "documented"),
                                    json_object_get(function, "documented_fast"));
        for (const char *const *key = keys; *key; key++)
            grid_add(&grid, "%s",
                     unchanged && !key[1]        ? ""
                     : member_at(function, *key) ? text_at(function, *key)
                                                 : "none");
    }
    page_add_grid(page, &grid);
}
