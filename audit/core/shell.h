// Words as a shell needs them.
#pragma once

// `word`, quoted only if a shell would otherwise change it.
char *shell_word(const char *word);
