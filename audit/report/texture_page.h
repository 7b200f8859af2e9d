// A texture's document in words.
#pragma once

#include "result/document.h"

// One line on why the document has its verdict.
char *texture_verdict_in_words(const json_t *document);
