#include "report/page.h"

void page_add(Page *page, PageBlock block, Tone tone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    page->style->block(page, block, tone, text);
    page->last = block;
}

Table table_new(const char *alignments) {
    return (Table){alignments, g_ptr_array_new_with_free_func(g_free)};
}

void table_add(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(table->cells, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

Table table_add_texts(Table *table, const char *const *texts, size_t count) {
    for (size_t t = 0; t < count; t++)
        g_ptr_array_add(table->cells, g_strdup(texts[t] ?: ""));
    return *table;
}

void page_add_table(Page *page, Table *table) {
    page->style->table(page, table);
    page->last = BLOCK_LINE;
    g_clear_pointer(&table->cells, g_ptr_array_unref);
}
