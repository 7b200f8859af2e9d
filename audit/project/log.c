// What `make -n`, `ninja -t commands` or a verbose build prints.
#include "project/internal.h"

#include <string.h>

// Keeps `entered` as the stack of folders that make and ninja announce.
static bool follow_folder(GPtrArray *entered, const GRegex *announcement, const char *line) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(announcement, line, 0, &match))
        return false;
    g_autofree char *verb = g_match_info_fetch(match, 1);
    g_autofree char *folder = g_match_info_fetch(match, 2);
    if (verb[0] == 'E') {
        g_ptr_array_add(entered, g_steal_pointer(&folder));
        return true;
    }
    // A parallel make leaves folders in any order.
    for (guint i = entered->len; i-- > 0;) {
        if (strcmp(entered->pdata[i], folder) == 0) {
            g_ptr_array_remove_index(entered, i);
            break;
        }
    }
    return true;
}

// A log need not say where it ran: the folders entered come first, then its own, then ours.
static char **likely_folders(const GPtrArray *entered, const char *path) {
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autofree char *own = g_path_get_dirname(path);
    for (guint i = entered->len; i-- > 0;) {
        g_ptr_array_add(folders, resolved_path(own, entered->pdata[i]));
        g_ptr_array_add(folders, resolved_path(".", entered->pdata[i]));
    }
    g_ptr_array_add(folders, resolved_path(".", own));
    g_ptr_array_add(folders, resolved_path(".", "."));
    g_ptr_array_add(folders, NULL);
    return (char **)g_ptr_array_steal(folders, NULL);
}

bool project_add_log(Project *project, const char *path, const char *text, GError **error) {
    // Colours, and the step and time that `docker build` prints, which would start a comment.
    g_autofree char *uncoloured =
        text_replaced(text, "\\e\\[[0-9;?]*[A-Za-z]|(?<!\\S)#\\d+ \\d+\\.\\d+ ", "");
    g_autofree char *unix_text = text_replaced(uncoloured, "[ \\t]*(\\r*\\n|\\r)", "\n");
    g_auto(GStrv) lines = g_strsplit(unix_text, "\n", -1);
    g_autoptr(GRegex) announcement = g_regex_new(
        ": (Entering|Leaving) directory (?:[`']|\\xe2\\x80\\x98)(.*)(?:'|\\xe2\\x80\\x99)$",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) of_interest = g_regex_new(
        "nvcc|NVCC|\\.cu\\b|-x ?cu|--cuda-|^[+\\s]*\\w+\\+?=|"
        "(^|[\\s;&('\"])(export|declare|unset|(un)?setenv|(un)?alias|eval|source|\\.)\\s",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) entered = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; lines[i]; i++) {
        int number = i + 1;
        g_autoptr(GString) line = g_string_new(lines[i]);
        while (g_str_has_suffix(line->str, "\\") && lines[i + 1])
            g_string_append(g_string_truncate(line, line->len - 1), lines[++i]);
        if (follow_folder(entered, announcement, line->str) ||
            !g_regex_match(of_interest, line->str, 0, NULL))
            continue;
        if (text_matches("nvcc\\S*\\s.*\\xc2\\xa0|nvcc\\xc2\\xa0", line->str))
            return fail_input(error, "%s:%d: the command has a no-break space; use a plain one",
                              path, number);
        g_auto(GStrv) folders = likely_folders(entered, path);
        // Prose has apostrophes, so an open quote matters only in what looks like a command.
        if (!project_add_shell_line(project, (const char *const *)folders, line->str) &&
            text_matches("^[^'\"`]*nvcc\\s+-", line->str))
            return fail_input(error, "%s:%d: the command has an unclosed quote; is the log cut?",
                              path, number);
    }
    return true;
}
