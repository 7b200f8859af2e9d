// Splits the C preprocessor's output at its line markers, to tell which file each part came from.
#include "compile/nvcc.h"

#include "core/strings.h"

#include <stdlib.h>
#include <string.h>

static const char *file_named(GHashTable *known, const char *folder, char *spelling) {
    const char *file = g_hash_table_lookup(known, spelling);
    if (!file) {
        g_autofree char *name = g_strcompress(spelling);
        g_autofree char *path = resolved_path(folder, name);
        file = g_intern_string(path);
    }
    g_hash_table_insert(known, spelling, (char *)file);
    return file;
}

// A marker is `# LINE "FILE" FLAGS`, where the flag 1 enters a file and 3 stands for a system
// header. "3 4" alone only says where a macro came from.
GArray *passages_of(const char *text, const char *folder) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) quiet = g_hash_table_new(NULL, NULL);
    GArray *passages = g_array_new(false, false, sizeof(Passage));
    for (const char *next = text; *text; text = next) {
        size_t length = strcspn(text, "\n");
        next = text + length + (text[length] == '\n');
        bool is_marker = g_str_has_prefix(text, "# ") && g_ascii_isdigit(text[2]);
        const char *open = is_marker ? memchr(text, '"', length) : NULL;
        const char *close = open ? g_strrstr_len(open + 1, next - open - 1, "\"") : NULL;
        if (close) {
            Passage passage = {
                .file = file_named(known, folder, g_strndup(open + 1, (gsize)(close - open - 1))),
                .line = (int)strtol(text + 2, NULL, 10),
                .text = next};
            if (g_str_has_prefix(close, "\" 1 3") || g_str_has_prefix(close, "\" 3\n"))
                g_hash_table_add(quiet, (gpointer)passage.file);
            passage.is_quiet = g_hash_table_contains(quiet, passage.file);
            g_array_append_val(passages, passage);
        } else if (passages->len) {
            g_array_index(passages, Passage, passages->len - 1).length += (size_t)(next - text);
        }
    }
    return passages;
}
