// Changes to the user's files: as a patch, as copies to compile, and made for good.
#pragma once

#include "rewrite/forms.h"

// The whole file after the change.
GString *changed_text(const FileChange *change);

// A unified diff for `patch -p1` in `folder`, which holds all the files.
const char *patch_of(FileChange **changes, const char *folder);

// A unit with the changes, under a folder of its own.
typedef struct {
    const char *file;
    const char **options;  // the unit's, with the copies first on the include path
    const char **replaced; // the files of which it must now read only the copies
} UnitCopy;

// `files` are the user's own that the unit reads, and `root` is a new folder. Give `options` as
// Unit has them, one to a word.
const UnitCopy *unit_copy(const char *file, const char **files, const char *const *options,
                          FileChange **changes, const char *root, GError **error);

// Compiles such a copy to set `has_floats` of the uses in it. That stays unknown for code that is
// not compiled, and a no from any unit stands.
bool ask_types(MathUse **uses, const char *file, const char **files, const char *const *options,
               GError **error);

// Changes every file, or on any failure none. Fails if one has changed since it was read.
bool changes_apply(FileChange **changes, GError **error);
