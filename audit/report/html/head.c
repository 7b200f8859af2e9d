// What an HTML page opens with: its title, its style sheet, and the verdict on a whole program.
#include "core/embedded.h"
#include "report/html/html.h"
#include "report/report.h"
#include "report/run_page.h"

extern const Embedded html_css;
extern const Embedded html_symbols;

static const char *topic_of(const Document *document) {
    const Audit *audit = document->audit;
    if (audit && list_length(audit->results) && audit_has_one_subject(audit))
        return audit->results[0]->subject;
    return document->check         ? document->check->file
           : document->eval        ? document->eval->subject
           : document->explanation ? document->explanation->accused.subject
                                   : "";
}

void html_begin(Page *page, const Document *document) {
    html_add(page,
             "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
             "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
             "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
             "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
             "<title>mathaudit %s %s</title>\n",
             document_kind_names[document->kind], topic_of(document));
    g_string_append_printf(page->out, "<style>\n%s</style>\n</head>\n<body>\n%s<main>\n",
                           html_css.data, html_symbols.data);
    if (document->kind == DOCUMENT_RUN)
        html_add(page, "<header class='%s'><h1>%s</h1>\n</header>\n",
                 html_tone_class(run_tone(document->run->verdict)), run_summary(document->run));
}
