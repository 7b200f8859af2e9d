// The files of a git repository as they were at some commit, copied to a temporary folder. Only
// git's objects are read: the working tree, the index and the hooks take no part.
#pragma once

#include "core/error.h"

typedef struct {
    char *root;   // of the working tree
    char *folder; // what stands for it
    char *name;   // "HEAD~1 (3c86209)"
    GPid remover;
    int lifeline; // the folder is removed once this is closed
} Revision;

// `name` is a commit of the repository that holds `file`, as git takes it.
Revision *revision_open(const char *file, const char *name, GError **error);
void revision_free(Revision *revision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Revision, revision_free)

// Where a file or folder of the working tree lies in the copy. NULL if it is not there.
char *revision_path(const Revision *revision, const char *path);

// A compiler's options, with the include paths that the copy has moved into it. The present ones
// follow them all, for what git does not hold, such as generated headers.
const char **revision_options(const Revision *revision, const char *const *options);
