#include "compile/diagnostics.h"

// A message starts in the first column, and its source line and details are indented.
void diagnostics_trim(GError *failure) {
    g_autoptr(GRegex) noise =
        g_regex_new("^(?:\\S.*: (?:warning|note|remark)\\b|Remark: |\\d+ errors? detected)"
                    ".*\\n?(?:(?:[ \\t].*)?\\n|[ \\t].*)*+",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    char *trimmed = g_regex_replace_literal(noise, failure->message, -1, 0, "", 0, NULL);
    if (!trimmed)
        return;
    g_free(failure->message);
    failure->message = g_strchomp(trimmed);
}
