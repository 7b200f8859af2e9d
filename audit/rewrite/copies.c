// Copies a unit and the user's headers that it reads, so that changes to them can be compiled while
// the originals stay as they are. Each keeps its whole path, so relative #includes still work.
#include "rewrite/patch.h"

#include <glib/gstdio.h>

static bool write_copy(const char *root, const char *path, const char *text, size_t length,
                       GError **error) {
    g_autofree char *copy = g_strconcat(root, path, NULL);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_autoptr(GError) failure = NULL;
    g_mkdir_with_parents(folder, 0700);
    // With no flags, GLib leaves the end of a longer file in place.
    g_remove(copy);
    return g_file_set_contents_full(copy, text, (gssize)length, 0, 0600, &failure) ||
           fail_measure(error, "%s: set TMPDIR to a folder with room", failure->message);
}

const UnitCopy *unit_copy(const char *file, const char **files, const char *const *options,
                          FileChange **changes, const char *root, GError **error) {
    UnitCopy *copy = RECORD(UnitCopy, text_format("%s%s", root, file), .options = EMPTY_LIST);
    FOR_EACH (path, files) {
        g_autofree char *text = NULL;
        gsize length = 0;
        // The list may name what is no file, through #line.
        if (g_file_get_contents(path, &text, &length, NULL) &&
            !write_copy(root, path, text, length, error))
            return NULL;
    }
    FOR_EACH (change, changes) {
        g_autoptr(GString) text = changed_text(change);
        if (!write_copy(root, APPEND(copy->replaced, change->file->path), text->str, text->len,
                        error))
            return NULL;
    }
    for (; *options; options++) {
        const char *forced =
            g_str_has_prefix(*options, "-include=") ? *options + strlen("-include=") : NULL;
        if (g_str_has_prefix(*options, "-I/")) {
            const char *folder = text_format("%s%s", root, *options + strlen("-I"));
            g_mkdir_with_parents(folder, 0700);
            APPEND(copy->options, text_format("-I%s", folder));
        }
        APPEND(copy->options, forced && FIND(path, files, text_equal(path, forced))
                                  ? text_format("-include=%s%s", root, forced)
                                  : text_keep(*options));
    }
    return copy;
}
