// Sets a page's headings, lines and tables as text for a terminal, in colour if it is wanted.
#include "report/page.h"

#include <string.h>

#define BOLD "1"

// Control characters in a user's text would otherwise reach the terminal.
static void append_visible(GString *out, const char *text, bool keeps_lines) {
    for (; *text; text++) {
        bool is_layout = keeps_lines && (*text == '\n' || *text == '\t');
        g_string_append_c(out, g_ascii_iscntrl(*text) && !is_layout ? ' ' : *text);
    }
}

static void begin_colour(Page *page, const char *code) {
    if (page->has_colour && code)
        g_string_append_printf(page->out, "\033[%sm", code);
}

static void end_line(Page *page, const char *code) {
    while (page->out->len && page->out->str[page->out->len - 1] == ' ')
        g_string_truncate(page->out, page->out->len - 1);
    g_string_append(page->out, page->has_colour && code ? "\033[0m\n" : "\n");
}

static void write_block(Page *page, PageBlock block, Tone tone, const char *text) {
    static const char *const codes[] = {
        [TONE_BAD] = "31", [TONE_WARNING] = "33", [TONE_GOOD] = "32", [TONE_FAINT] = "2"};
    static const int indents[] = {[BLOCK_ITEM] = 2, [BLOCK_DETAIL] = 6, [BLOCK_COMMAND] = 6};
    bool is_heading = block == BLOCK_TITLE || block == BLOCK_HEADING || block == BLOCK_ANSWER;
    const char *code = is_heading && tone == TONE_PLAIN ? BOLD : codes[tone];
    if (is_heading && page->out->len > 0)
        g_string_append_c(page->out, '\n');
    // Several lines to copy, such as a patch, have to start in the first column.
    bool is_listing = block == BLOCK_COMMAND && strchr(text, '\n');
    g_string_append_printf(page->out, "%*s", is_listing ? 0 : indents[block], "");
    begin_colour(page, code);
    append_visible(page->out, text, block == BLOCK_COMMAND);
    end_line(page, code);
}

static void write_table(Page *page, const Table *table) {
    size_t columns = strlen(table->alignments);
    g_autofree glong *widths = g_new0(glong, columns);
    for (size_t c = 0; c < table->cells->len; c++)
        widths[c % columns] = MAX(widths[c % columns], g_utf8_strlen(table->cells->pdata[c], -1));
    for (size_t c = 0; c < table->cells->len; c++) {
        size_t column = c % columns;
        const char *code = c < columns ? "2" : NULL;
        int padding = (int)(widths[column] - g_utf8_strlen(table->cells->pdata[c], -1));
        bool right = table->alignments[column] == 'r';
        begin_colour(page, column == 0 ? code : NULL);
        g_string_append_printf(page->out, "  %*s", right ? padding : 0, "");
        append_visible(page->out, table->cells->pdata[c], false);
        g_string_append_printf(page->out, "%*s", right ? 0 : padding, "");
        if (column == columns - 1)
            end_line(page, code);
    }
}

const PageStyle text_style = {write_block, write_table};
