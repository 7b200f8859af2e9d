// The precise wrappers, for run-time code that calls them: a second unit with no fast-math flag.
#pragma once

#include "compile/build.h"

bool is_wrapper(const char *symbol);

// Whether PTX, or a compiler's complaint about it, names a wrapper that it does not define.
bool lacks_wrapper(const char *text);

char *wrappers_ptx(Compiler compiler, int arch, GError **error);

// Replaces `compiled` by PTX that holds the wrappers too.
bool link_wrappers(Compiled *compiled, Compiler compiler, int arch, GError **error);
