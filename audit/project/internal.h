// What the readers of a build's commands share.
#pragma once

#include "project/project.h"

// Adds the units of one command, which may have launchers and NAME=VALUE words in front.
// Relative paths are seen from the first of the NULL-terminated `folders` that has the source.
void project_add_command(Project *project, const char *const *folders, const char *const *words);

// Adds the commands of a line of shell, following its `cd`s. False if its quotes do not close.
bool project_add_shell_line(Project *project, const char *const *folders, const char *line);

// The variables that nvcc takes flags from, as a pattern.
#define NVCC_VARIABLE "NVCC_(APPEND|PREPEND)_FLAGS"

// Stands in front of each `$` or backtick whose value is not known.
#define UNEXPANDED "\001"

// One simple command of a shell, with the `variables` (NAME=VALUE) put in. Every other expansion
// is marked, and quoted so that it stays in one word.
char *variables_expanded(const char *command, char **variables);

// If the command only sets, exports or unsets variables, follows it and returns true.
bool variables_follow(char ***variables, const char *const *words);

// The words after what a prompt, a trace, a time stamp or a Dockerfile puts before a command.
const char *const *after_prompt(const char *const *words);

// If the command is `source`, `eval`, `alias` or the like, follows it and returns true.
bool shell_follow(Project *project, const char *const *folders, const char *const *words);

// Why the flags of any nvcc command are no longer known, after such a command; or NULL.
const char *shell_doubt(char **variables);

// Adds what the command would be under the log's aliases. make and scripts do not expand those, so
// the plain command counts too.
void shell_add_aliased(Project *project, const char *const *folders, const char *const *words);

// The first of nvcc's `flags` that bears on device code and has an expansion left in it, or NULL.
char *first_unexpanded(const char *const *flags);

// Records a command of some other compiler.
void project_add_foreign(Project *project, Unit *unit);

bool project_add_database(Project *project, const char *path, const char *text, GError **error);
bool project_add_log(Project *project, const char *path, const char *text, GError **error);

// `flags` are already expanded.
Unit *unit_new(const char *folder, const char *file, const char *const *flags);
bool unit_equal(const Unit *a, const Unit *b);
