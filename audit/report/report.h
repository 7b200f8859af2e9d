// Renders a document in a format. Renderers read the document and compute nothing.
#pragma once

#include "report/page.h"
#include "result/document.h"

typedef enum {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_JUNIT,
    FORMAT_SARIF,
    FORMAT_COUNT,
} Format;

// "table, json, ...": all the formats, or with a kind those that suit it.
char *format_names(const char *kind);

bool format_parse(const char *name, Format *format, GError **error);

// The format that a file's extension stands for, or FORMAT_TABLE.
Format format_of_path(const char *path);

// Whether documents of this kind can be rendered so. The error lists the formats that can.
bool report_supports(const char *kind, Format format, GError **error);

enum { IN_COLOUR = 1, IN_DETAIL = 2 };

// The format must be one that report_supports(). `manner` holds any of the above.
GString *report_render(const Document *document, Format format, unsigned manner);

// A renderer writes through the page's style, or for a format that has none, straight to its text.
typedef void Renderer(Page *page, const Document *document);

// A page as plain text, to be quoted in another.
static inline const char *page_quoted(Renderer *renderer, const Document *document) {
    Page page = {g_string_new(NULL), &text_style, false, BLOCK_TITLE, 0, false, false};
    renderer(&page, document);
    return text_take(g_string_free(page.out, FALSE));
}

Renderer check_page, check_csv, diff_page, diff_csv, outcome_junit, outcome_sarif;
Renderer audit_page, audit_csv, eval_page, eval_csv;
Renderer explain_page, list_page, doctor_page;
Renderer scan_text, scan_page, scan_sarif, rules_page;
Renderer audit_html, check_html;
Renderer run_page, run_csv, tune_page;
Renderer texture_page, texture_csv;

// One line on why a texture's result has its verdict.
const char *texture_verdict_in_words(const Document *document);
