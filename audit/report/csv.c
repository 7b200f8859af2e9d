// Sets a page's tables as RFC 4180 CSV that is safe to open in a spreadsheet.
#include "report/page.h"

#include <string.h>

// A spreadsheet runs a cell that starts like a formula. Numbers, and ranges of them, are harmless.
static bool looks_like_formula(const char *text) {
    if (!*text || !strchr("=+-@\t\r", *text))
        return false;
    g_auto(GStrv) parts = g_strsplit_set(text, ": ", -1);
    for (char **part = parts; *part; part++) {
        char *end = NULL;
        g_ascii_strtod(*part, &end);
        if (*end || !**part)
            return true;
    }
    return false;
}

static void append_cell(GString *out, const char *text) {
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    g_autoptr(GString) doubled = g_string_new(text);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(out, "%s%s%s%s", quote, looks_like_formula(text) ? "'" : "",
                           doubled->str, quote);
}

static void skip_block(Page *page G_GNUC_UNUSED, PageBlock block G_GNUC_UNUSED,
                       Tone tone G_GNUC_UNUSED, const char *text G_GNUC_UNUSED) {}

static void write_table(Page *page, const Table *table) {
    size_t columns = strlen(table->alignments);
    for (size_t c = 0; c < table->cells->len; c++) {
        append_cell(page->out, table->cells->pdata[c]);
        g_string_append_c(page->out, (c + 1) % columns ? ',' : '\n');
    }
}

const PageStyle csv_style = {skip_block, write_table};
