// Documents as JSON files.
#pragma once

#include "core/fields.h"
#include "result/document.h"

// Refuses a file that is truncated, malformed or of a newer format, and names the key at fault.
Document *saved_load(const char *path, GError **error);
Document *saved_parse(const char *path, const char *text, GError **error);

char *saved_text(const Document *document);

// Bridges, for code that still makes or reads JSON. The first takes `json`, and gives NULL for
// NULL.
Document *document_of_json(json_t *json, GError **error);
json_t *json_of_document(const Document *document); // never freed
