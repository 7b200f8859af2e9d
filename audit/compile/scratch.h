// Private temporary folders, which are removed even if the program is interrupted.
#pragma once

#include "core/error.h"

// An absolute path. While any folder is open, SIGINT, SIGTERM and SIGHUP wait for the last to
// close.
char *scratch_open(GError **error);

// Whether such a signal is waiting, so that long work should give up.
bool scratch_is_interrupted(void);

// Removes the folder with all that it holds, and frees the path.
void scratch_close(char *folder);
