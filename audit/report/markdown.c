// Sets a page as GitHub's Markdown, for job summaries and docs.
#include "report/page.h"

#include <string.h>

// Inside a word an underscore is no emphasis, nor is a bracket before a space a tag.
static bool needs_escape(const char *at, const char *text) {
    if (*at == '_')
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    if (*at == '<')
        return at[1] != ' ' && at[1] != '=';
    if (at == text && strchr("#>+=", *at))
        return true;
    return strchr("\\`*[]|&~$", *at) != NULL;
}

static void append_escaped(GString *out, const char *text) {
    for (const char *at = text; *at; at++) {
        if (needs_escape(at, text))
            g_string_append_c(out, '\\');
        g_string_append_c(out, g_ascii_iscntrl(*at) ? ' ' : *at);
    }
}

// A fence is longer than any run of backticks inside it.
static void append_fenced(GString *out, const char *text, const char *indent) {
    g_autoptr(GString) fence = g_string_new("```");
    while (strstr(text, fence->str))
        g_string_append_c(fence, '`');
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    g_string_append_printf(out, "%s%s\n", indent, fence->str);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "%s%s\n", indent, *line);
    g_string_append_printf(out, "%s%s\n", indent, fence->str);
}

static void write_block(Page *page, PageBlock block, Tone tone G_GNUC_UNUSED, const char *text) {
    static const char *const prefixes[] = {
        [BLOCK_TITLE] = "## ", [BLOCK_HEADING] = "### ", [BLOCK_ANSWER] = "",
        [BLOCK_LINE] = "",     [BLOCK_ITEM] = "- ",      [BLOCK_DETAIL] = "  - "};
    bool in_list = block >= BLOCK_ITEM && page->last >= BLOCK_ITEM;
    if (page->out->len > 0 && !in_list)
        g_string_append_c(page->out, '\n');
    if (block == BLOCK_COMMAND) {
        append_fenced(page->out, text, in_list ? "  " : "");
        return;
    }
    g_string_append(page->out, prefixes[block]);
    g_string_append(page->out, block == BLOCK_ANSWER ? "**" : "");
    append_escaped(page->out, text);
    g_string_append(page->out, block == BLOCK_ANSWER ? "**\n" : "\n");
}

static void write_table(Page *page, const Table *table) {
    size_t columns = strlen(table->alignments);
    g_string_append(page->out, page->out->len > 0 ? "\n" : "");
    for (size_t c = 0; c < table->cells->len; c++) {
        g_string_append(page->out, "| ");
        append_escaped(page->out, table->cells->pdata[c]);
        g_string_append(page->out, (c + 1) % columns ? " " : " |\n");
        for (size_t column = 0; c + 1 == columns && column < columns; column++)
            g_string_append_printf(page->out, "| %s %s",
                                   table->alignments[column] == 'r' ? "--:" : "---",
                                   column + 1 < columns ? "" : "|\n");
    }
}

const PageStyle markdown_style = {write_block, write_table};
