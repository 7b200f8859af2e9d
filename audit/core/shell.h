// Words as a shell needs them.
#pragma once

#include <glib.h>

// `word`, quoted only if a shell would otherwise change it.
char *shell_word(const char *word);

void shell_append_option(GString *command, const char *option, const char *value);
