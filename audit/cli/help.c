// Writes --help, from the tables of commands and options.
#include "cli/command.h"

enum { OPTION_WIDTH = 26, LINE_WIDTH = 100 };

static void append_wrapped(GString *text, const char *sentence, int column) {
    g_auto(GStrv) words = g_strsplit(sentence, " ", -1);
    for (char **word = words; *word; word++) {
        int length = (int)strlen(*word) + 1;
        if (column + length > LINE_WIDTH) {
            g_string_append_printf(text, "\n%*s", OPTION_WIDTH, "");
            column = OPTION_WIDTH;
        }
        g_string_append_printf(text, " %s", *word);
        column += length;
    }
    g_string_append_c(text, '\n');
}

static void append_entry(GString *text, const char *term, const char *meaning) {
    g_string_append_printf(text, "  %-*s", OPTION_WIDTH - 2, term);
    append_wrapped(text, meaning, MAX(OPTION_WIDTH, (int)strlen(term) + 2));
}

static void append_options(GString *text, unsigned groups) {
    g_string_append(text, "\nOptions:\n");
    for (const Option *option = option_table; option->name; option++) {
        g_autofree char *term = g_strdup_printf("%s%s %s", option_dashes(option->name),
                                                option->name, option->value ? option->value : "");
        if (option->groups & (groups | GROUP_OUTPUT))
            append_entry(text, term, option->help);
    }
}

char *help_text(const Command *command) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "Usage: mathaudit %s\n\n%s\n", command->usage, command->summary);
    if (command == commands[0]) {
        g_string_append(text, "\nOther commands, each with its own --help:\n");
        for (const Command *const *other = commands + 1; *other; other++)
            append_entry(text, (*other)->name, (*other)->summary);
    }
    append_options(text, command->groups);
    g_string_append_printf(text,
                           "\nExamples:\n%s\nExit status: 0 done; 1 a limit is broken; 2 wrong "
                           "usage or input; 3 could not measure.\n",
                           command->examples);
    return g_string_free(text, FALSE);
}
