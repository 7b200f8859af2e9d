// A bar on standard error for work that takes long, shown only on a terminal.
#include "cli/command.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, QUIET_MICROSECONDS = 700000, REDRAW_MICROSECONDS = 100000 };

#define CLEAR_LINE "\r\033[K"

static void draw(void *context, double share, const char *subject) {
    ProgressBar *bar = context;
    gint64 now = g_get_monotonic_time();
    if (now - bar->started < QUIET_MICROSECONDS || now - bar->drawn < REDRAW_MICROSECONDS)
        return;
    bar->drawn = now;
    share = CLAMP(share, 0, 1);
    g_autofree char *filled = g_strnfill((gsize)(share * BAR_WIDTH), '#');
    fprintf(stderr, CLEAR_LINE "[%-*s] %3.0f%%  %.*s", BAR_WIDTH, filled, 100 * share,
            (int)MIN(strcspn(subject, "\r\n"), 36), subject);
}

Reporter progress_bar_start(ProgressBar *bar) {
    *bar = (ProgressBar){.started = g_get_monotonic_time()};
    bool shows = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (Reporter){shows ? draw : NULL, bar};
}

void progress_bar_finish(ProgressBar *bar) {
    if (bar->drawn)
        fputs(CLEAR_LINE, stderr);
}
