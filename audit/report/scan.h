// A scan's document, rendered.
#pragma once

#include <glib.h>
#include <jansson.h>

// In the form of a compiler's diagnostics.
void scan_render_text(const json_t *document, GString *out);
void scan_render_markdown(const json_t *document, GString *out);
void scan_render_sarif(const json_t *document, GString *out);
