// Searches in texts: for a pattern, and for the name that a misspelled one stands for.
#include "core/strings.h"

#include <glib.h>
#include <string.h>

char *text_replaced(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

// Longer names are compared by their start.
enum { LONGEST = 40 };

// Insertions, deletions, replacements and swaps of neighbours, whatever the letter case.
static int edit_distance(const char *a, const char *b) {
    int rows = (int)strnlen(a, LONGEST);
    int columns = (int)strnlen(b, LONGEST);
    int cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int replace = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + replace);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *nearest_name(const char *name, const char *const *names) {
    const char *nearest = names[0];
    for (; *names; names++)
        if (edit_distance(name, *names) < edit_distance(name, nearest))
            nearest = *names;
    return nearest;
}
