// Sets a page's headings, lines and tables as HTML, and ends it with its script.
#include "report/html/html.h"

#include "core/embedded.h"

extern const Embedded html_script;

enum { LONGEST_UNBROKEN = 24 };

void html_add(Page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page->out, markup);
}

const char *html_tone_class(Tone tone) {
    static const char *const classes[] = {[TONE_PLAIN] = "plain",
                                          [TONE_BAD] = "bad",
                                          [TONE_WARNING] = "warning",
                                          [TONE_GOOD] = "good",
                                          [TONE_FAINT] = "faint"};
    return classes[tone];
}

// The comment after a command is shown, but not copied: not every shell takes one at its prompt.
static void write_command(Page *page, const char *text) {
    static const char separator[] = "   # ";
    if (!g_str_has_prefix(text, "mathaudit ")) {
        html_add(page, "<pre><code>%s</code></pre>\n", text);
        return;
    }
    const char *comment = g_strrstr(text, separator);
    comment = comment && !strchr(comment, '\'') ? comment : text + strlen(text);
    g_autofree char *command = g_strndup(text, (size_t)(comment - text));
    html_add(page, "<pre class='command'><code>%s</code><span class='faint'>%s</span></pre>\n",
             command, comment);
}

static void end_answer(Page *page) {
    g_string_append(page->out, page->is_in_answer ? "</header>\n" : "");
    page->is_in_answer = false;
}

// Only the first is the heading of the whole page.
static void begin_answer(Page *page, Tone tone, const char *text) {
    const char *element = g_str_has_suffix(page->out->str, "<main>\n") ? "h1" : "h4";
    html_add(page, "<header class='%s'><%s>%s</%s>\n", html_tone_class(tone), element, text,
             element);
    page->is_in_answer = true;
}

static void write_block(Page *page, PageBlock block, Tone tone, const char *text) {
    static const char *const elements[][2] = {[BLOCK_TITLE] = {"h2", "title"},
                                              [BLOCK_HEADING] = {"h3", "heading"},
                                              [BLOCK_LINE] = {"p", "line"},
                                              [BLOCK_ITEM] = {"p", "item"},
                                              [BLOCK_DETAIL] = {"p", "detail"}};
    if (block <= BLOCK_ANSWER)
        end_answer(page);
    if (block == BLOCK_ANSWER)
        begin_answer(page, tone, text);
    else if (block == BLOCK_COMMAND)
        write_command(page, text);
    else
        html_add(page, "<%s class='%s %s'>%s</%s>\n", elements[block][0], elements[block][1],
                 html_tone_class(tone), text, elements[block][0]);
}

static void write_table(Page *page, const Table *table) {
    size_t columns = strlen(table->alignments);
    end_answer(page);
    html_add(page, "<div class='table'><table><thead>");
    for (size_t c = 0; columns > 0 && c < table->cells->len; c++) {
        const char *text = table->cells->pdata[c];
        const char *element = c < columns ? "th" : "td";
        g_string_append(page->out, c % columns ? "" : "<tr>");
        html_add(page, "<%s class='%c%s'>%s</%s>", element, table->alignments[c % columns],
                 strlen(text) > LONGEST_UNBROKEN ? " long" : "", text, element);
        g_string_append(page->out, (c + 1) % columns ? "" : "</tr>\n");
        g_string_append(page->out, c + 1 == columns ? "</thead><tbody>" : "");
    }
    html_add(page, "</tbody></table></div>\n");
}

const PageStyle html_style = {write_block, write_table};

void html_begin_fold(Page *page, const char *name, Tone tone, const char *summary) {
    html_add(page, "<details id='part%u'><summary><b>%s</b> <span class='%s'>%s</span></summary>\n",
             page->folds++, name, html_tone_class(tone), summary);
}

void html_end_fold(Page *page) {
    end_answer(page);
    html_add(page, "</details>\n");
}

void html_end(Page *page) {
    end_answer(page);
    g_string_append_printf(page->out, "</main>\n<script>\n%s</script>\n</body>\n</html>\n",
                           html_script.data);
}
