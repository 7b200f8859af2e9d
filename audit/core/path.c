// Paths of files, in a form that can be compared.
#include "core/strings.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

char *resolved_path(const char *folder, const char *path) {
    g_autofree char *joined =
        g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
    char *real = realpath(joined, NULL);
    return real ? real : g_canonicalize_filename(joined, NULL);
}

bool path_is_within(const char *path, const char *folder) {
    return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

char *path_shown(const char *root, const char *path) {
    g_autofree char *parent = g_path_get_dirname(root);
    if (path_is_within(path, root))
        return g_strdup(path + strlen(root) + 1);
    return path_is_within(path, parent) ? g_strconcat("..", path + strlen(parent), NULL)
                                        : g_strdup(path);
}
