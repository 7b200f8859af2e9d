// A document as one HTML file that needs nothing else.
#pragma once

#include "report/audit_page.h"

// Appends markup. Every argument is escaped, so only the format can hold tags.
void html_add(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *html_tone_class(Tone tone);

// Opens a part of the page that stays closed until it is wanted. A table's row whose first cell is
// `name` links to it, and so does "#partN", where N is the page's `folds` before the call.
void html_begin_fold(Page *page, const char *name, Tone tone, const char *summary);
void html_end_fold(Page *page);

// What stands before and after the page of a document.
void html_begin(Page *page, const Document *document);
void html_end(Page *page);
