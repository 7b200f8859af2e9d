// Writes the manual page in roff, from the tables of commands and options.
#include "cli/command.h"

#include "config.h"
#include "core/embedded.h"

extern const Embedded man_page_ending;

// Left alone, roff would set hyphens and quotes in a form that a shell does not take.
static void append_text(GString *page, const char *text) {
    static const char *const escapes[128] = {['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq",
                                             ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    for (; *text; text++) {
        if (*text == '.' && page->str[page->len - 1] == '\n')
            g_string_append(page, "\\&");
        if ((unsigned char)*text < G_N_ELEMENTS(escapes) && escapes[(unsigned char)*text])
            g_string_append(page, escapes[(unsigned char)*text]);
        else
            g_string_append_c(page, *text);
    }
}

static void append_lines(GString *page, const char *before, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!*g_strstrip(*line))
            continue;
        g_string_append(page, line == lines ? before : "");
        append_text(page, *line);
        g_string_append_c(page, '\n');
    }
}

static void append_option_name(GString *page, const Option *option) {
    g_string_append(page, option->name[1] ? "\\fB\\-\\-" : "\\fB\\-");
    append_text(page, option->name);
    g_string_append(page, "\\fR");
}

static void append_option(GString *page, const Option *option) {
    g_string_append(page, ".TP\n");
    append_option_name(page, option);
    g_string_append(page, " \\fI");
    append_text(page, option->value ? option->value : "");
    g_string_append(page, "\\fR\n");
    append_lines(page, "", option->help);
}

// An option is described under the first command that takes it, and only named under the others.
static void append_command(GString *page, const Command *command, unsigned described) {
    g_string_append_printf(page, ".SS %s\n", command->name);
    append_lines(page, "", command->summary);
    int named = 0;
    for (const Option *option = option_table; option->name; option++) {
        if (!(option->groups & command->groups) || !(option->groups & described))
            continue;
        g_string_append(page, named++ ? ",\n" : ".PP\nOptions described above:\n");
        append_option_name(page, option);
    }
    g_string_append(page, named ? ".\n" : "");
    for (const Option *option = option_table; option->name; option++)
        if ((option->groups & command->groups) && !(option->groups & described))
            append_option(page, option);
    g_string_append(page, ".PP\nExamples:\n.RS\n.EX\n");
    append_lines(page, "", command->examples);
    g_string_append(page, ".EE\n.RE\n");
}

char *man_page_text(void) {
    GString *page = g_string_new(".TH MATHAUDIT 1 \"\" \"mathaudit " MATHAUDIT_VERSION "\"\n"
                                 ".nr HY 0\n.nh\n.ad l\n.SH NAME\n");
    append_lines(page, "mathaudit \\- ", commands[0]->summary);
    g_string_append(page, ".SH SYNOPSIS\n.nf\n");
    for (const Command *const *command = commands; *command; command++)
        append_lines(page, "mathaudit ", (*command)->usage);
    g_string_append(page, ".fi\n.SH OPTIONS OF EVERY COMMAND\n");
    for (const Option *option = option_table; option->name; option++)
        if (option->groups & GROUP_OUTPUT)
            append_option(page, option);
    g_string_append(page, ".SH COMMANDS\n");
    unsigned described = 0;
    for (const Command *const *command = commands; *command; command++) {
        append_command(page, *command, described);
        described |= (*command)->groups;
    }
    return g_string_free(g_string_append(page, man_page_ending.data), FALSE);
}
