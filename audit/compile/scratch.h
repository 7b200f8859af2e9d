// Private temporary folders, which are removed even if the program is interrupted.
#pragma once

#include "core/error.h"

// An absolute path. While any folder is open, SIGINT, SIGTERM and SIGHUP wait for the last to
// close.
char *scratch_open(GError **error);

// Removes the folder with all that it holds, and frees the path.
void scratch_close(char *folder);
