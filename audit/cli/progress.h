// A bar on standard error for work that takes long, shown only on a terminal.
#pragma once

#include "measure/measure.h"

typedef struct {
    gint64 started;
    gint64 drawn; // 0 until it first shows
} ProgressBar;

Reporter progress_bar_start(ProgressBar *bar);
void progress_bar_finish(ProgressBar *bar);
