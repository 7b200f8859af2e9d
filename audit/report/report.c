#include "report/report.h"

#include "report/html/html.h"
#include "saved/saved.h"

#include <stdlib.h>

static const struct {
    const char *name;
    const char *extension;
    const PageStyle *style;
} formats[FORMAT_COUNT] = {
    [FORMAT_TABLE] = {"table", ".txt", &text_style},
    [FORMAT_JSON] = {"json", ".json", NULL},
    [FORMAT_CSV] = {"csv", ".csv", &csv_style},
    [FORMAT_MARKDOWN] = {"markdown", ".md", &markdown_style},
    [FORMAT_HTML] = {"html", ".html", &html_style},
    [FORMAT_JUNIT] = {"junit", ".xml", NULL},
    [FORMAT_SARIF] = {"sarif", ".sarif", NULL},
};

#define AS_TEXT(renderer) [FORMAT_TABLE] = (renderer), [FORMAT_MARKDOWN] = (renderer)
#define AS_PAGE(renderer) AS_TEXT(renderer), [FORMAT_HTML] = (renderer)
#define AS_OUTCOME [FORMAT_JUNIT] = outcome_junit, [FORMAT_SARIF] = outcome_sarif

// Every kind is also JSON.
static const struct {
    const char *kind;
    Renderer *renderers[FORMAT_COUNT];
} kinds[] = {
    {"audit",
     {AS_TEXT(audit_page), [FORMAT_HTML] = audit_html, AS_OUTCOME, [FORMAT_CSV] = audit_csv}},
    {"check",
     {AS_TEXT(check_page), [FORMAT_HTML] = check_html, AS_OUTCOME, [FORMAT_CSV] = check_csv}},
    {"diff", {AS_PAGE(diff_page), AS_OUTCOME, [FORMAT_CSV] = diff_csv}},
    {"explain", {AS_PAGE(explain_page)}},
    {"eval", {AS_PAGE(eval_page), [FORMAT_CSV] = eval_csv}},
    {"scan",
     {[FORMAT_TABLE] = scan_text,
      [FORMAT_MARKDOWN] = scan_page,
      [FORMAT_HTML] = scan_page,
      [FORMAT_SARIF] = scan_sarif}},
    {"run", {AS_PAGE(run_page), AS_OUTCOME, [FORMAT_CSV] = run_csv}},
    {"tune", {AS_PAGE(tune_page)}},
    {"rules", {AS_TEXT(rules_page)}},
    {"list", {AS_PAGE(list_page), [FORMAT_CSV] = list_page}},
    {"texture", {AS_PAGE(texture_page), AS_OUTCOME, [FORMAT_CSV] = texture_csv}},
    {"doctor", {AS_PAGE(doctor_page)}},
};

static void render_saved(Page *page, const Document *document) {
    char *text = saved_text(document);
    g_string_append_printf(page->out, "%s\n", text);
    free(text);
}

static Renderer *renderer_for(const char *kind, Format format) {
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        if (g_str_equal(kind, kinds[k].kind))
            return format == FORMAT_JSON ? render_saved : kinds[k].renderers[format];
    return NULL;
}

char *format_names(const char *kind) {
    GString *names = g_string_new(NULL);
    for (int f = 0; f < FORMAT_COUNT; f++)
        if (!kind || renderer_for(kind, (Format)f))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", formats[f].name);
    return g_string_free(names, FALSE);
}

bool format_parse(const char *name, Format *format, GError **error) {
    for (*format = 0; *format < FORMAT_COUNT; (*format)++)
        if (g_str_equal(name, formats[*format].name))
            return true;
    g_autofree char *names = format_names(NULL);
    return fail_input(error, "unknown format '%s': use one of %s", name, names);
}

Format format_of_path(const char *path) {
    for (int f = 0; f < FORMAT_COUNT; f++)
        if (g_str_has_suffix(path, formats[f].extension))
            return (Format)f;
    return FORMAT_TABLE;
}

bool report_supports(const char *kind, Format format, GError **error) {
    g_autofree char *names = format_names(kind);
    if (!*names)
        return fail_input(error, "a result of '%s' is unknown to this mathaudit: upgrade it", kind);
    return renderer_for(kind, format) ||
           fail_input(error, "the result of '%s' has no %s format: use one of %s", kind,
                      formats[format].name, names);
}

GString *report_render(const Document *document, Format format, unsigned manner) {
    Page page = {g_string_new(NULL),
                 formats[format].style,
                 manner & IN_COLOUR,
                 BLOCK_TITLE,
                 0,
                 (manner & IN_DETAIL) || (format == FORMAT_HTML && !document->run),
                 false};
    if (format == FORMAT_HTML)
        html_begin(&page, document);
    renderer_for(document_kind_names[document->kind], format)(&page, document);
    if (format == FORMAT_HTML)
        html_end(&page);
    return page.out;
}
