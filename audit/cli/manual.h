// The man page and the completion script, made from the tables of commands and options.
#pragma once

#include "cli/command.h"

char *man_page_text(void);
char *completion_text(void);
