// What the readers of a build's commands share.
#pragma once

#include "project/project.h"

// Adds the units of one command, which may have launchers and NAME=VALUE words in front.
// Relative paths are seen from the first of the NULL-terminated `folders` that has the source.
void project_add_command(Project *project, const char *const *folders, const char *const *words);

// Adds the commands of a line of shell, following its `cd`s. False if its quotes do not close.
bool project_add_shell_line(Project *project, const char *const *folders, const char *line);

bool project_add_database(Project *project, const char *path, const char *text, GError **error);
bool project_add_log(Project *project, const char *path, const char *text, GError **error);

// nvcc's `arguments` with the environment's flags and the response files put in. Flags that could
// not be read are left out, and the first such failure is in `error`.
char **expanded_arguments(const char *folder, const char *const *arguments,
                          const char *const *assignments, GError **error);

// `flags` are already expanded.
Unit *unit_new(const char *folder, const char *file, const char *const *flags);
bool unit_equal(const Unit *a, const Unit *b);
void unit_free(Unit *unit);
