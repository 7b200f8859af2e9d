#include "report/page.h"

void page_add(Page *page, Block block, Tone tone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    page->style->block(page, block, tone, text);
    page->last = block;
}

Grid grid_new(const char *alignments) {
    return (Grid){alignments, g_ptr_array_new_with_free_func(g_free)};
}

void grid_add(Grid *grid, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    grid_add_taken(grid, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void grid_add_taken(Grid *grid, char *text) {
    g_ptr_array_add(grid->cells, text);
}

Grid grid_add_texts(Grid *grid, const char *const *texts, size_t count) {
    for (size_t t = 0; t < count; t++)
        g_ptr_array_add(grid->cells, g_strdup(texts[t] ?: ""));
    return *grid;
}

void grid_add_each(Grid *grid, const char *const *texts) {
    for (; *texts; texts++)
        grid_add_taken(grid, g_strdup(*texts));
}

void page_add_grid(Page *page, Grid *grid) {
    page->style->grid(page, grid);
    page->last = BLOCK_LINE;
    g_clear_pointer(&grid->cells, g_ptr_array_unref);
}
