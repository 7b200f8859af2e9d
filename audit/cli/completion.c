// Writes the script that completes commands and options in bash.
#include "cli/command.h"

#include "compile/variant.h"
#include "core/embedded.h"
#include "core/integer_judge.h"
#include "core/number.h"
#include "report/report.h"
#include "scan/rules.h"
#include "subject/catalogue.h"

extern const Embedded completion_script;

static void append_functions(GString *words) {
    size_t count = 0;
    const CatalogueRow *rows = catalogue_rows(&count);
    for (const CatalogueRow *row = rows; row < rows + count; row++)
        g_string_append_printf(words, " %s", row->name);
}

static void append_variants(GString *words) {
    for (size_t v = 0; variant_name_at(v); v++)
        g_string_append_printf(words, " %s", variant_name_at(v));
    g_string_append(words, " as-built");
}

static void append_kinds(GString *words) {
    for (int kind = 0; kind < NAMED_KIND_COUNT; kind++)
        g_string_append_printf(words, " %s", kind_name((Mark)kind));
}

static void append_exemptions(GString *words) {
    append_kinds(words);
    g_string_append(words, " subnormal_input");
}

static void append_types(GString *words) {
    for (Type type = 0; type_is_float(type); type++)
        g_string_append_printf(words, " %s", type_name(type));
}

static void append_stored_types(GString *words) {
    for (Type type = 0; type < TYPE_COUNT; type++)
        if (type != TYPE_BOOL && type_bits(type) < 64)
            g_string_append_printf(words, " %s", type_name(type));
}

static void append_severities(GString *words) {
    for (int severity = 0; severity < SEVERITY_COUNT; severity++)
        g_string_append_printf(words, " %s", severity_names[severity]);
}

// The words that an option takes, or @files, @folders or nothing, as completion.bash reads them.
static void append_values(GString *words, const Command *command, const Option *option) {
    static const struct {
        const char *option;
        void (*append)(GString *words);
    } lists[] = {{"func", append_functions},     {"skip", append_functions},
                 {"variants", append_variants},  {"against", append_variants},
                 {"gate", append_variants},      {"deny", append_kinds},
                 {"allow", append_exemptions},   {"type", append_types},
                 {"fail-on", append_severities}, {"out-type", append_stored_types}};
    for (size_t l = 0; l < G_N_ELEMENTS(lists); l++)
        if (g_str_equal(option->name, lists[l].option))
            lists[l].append(words);
    g_autofree char *choices = NULL;
    if (g_str_equal(option->name, "format"))
        choices = format_names(command->makes_any_kind ? NULL : command->name);
    else if (g_regex_match_simple("^[a-z][a-z0-9|,]*$", option->value, 0, 0))
        choices = g_strdup(option->value);
    else if (g_str_equal(option->value, "DIR"))
        choices = g_strdup("@folders");
    else if (g_regex_match_simple("(FILE|DIR|PATH)$", option->value, 0, 0))
        choices = g_strdup("@files");
    g_string_append(words, choices ? g_strdelimit(choices, "|,", ' ') : "");
}

static void append_command(GString *script, const Command *command) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Option *option = option_table; option->name; option++) {
        if (!(option->groups & (command->groups | GROUP_OUTPUT)))
            continue;
        const char *dashes = option_dashes(option->name);
        g_string_append_printf(names, " %s%s", dashes, option->name);
        if (!option->value)
            continue;
        g_string_append_printf(script, "    '%s %s%s') echo '", command->name, dashes,
                               option->name);
        append_values(script, command, option);
        g_string_append(script, "' ;;\n");
    }
    g_string_append_printf(script, "    '%s options') echo '%s' ;;\n    '%s operands') echo '",
                           command->name, names->str, command->name);
    for (int rule = 0; command == &rules_command && rule < RULE_COUNT; rule++)
        g_string_append_printf(script, " %s", scan_rules[rule].name);
    g_string_append_printf(script, "%s' ;;\n",
                           command->takes_operands && command != &rules_command ? "@files" : "");
}

char *completion_text(void) {
    GString *script = g_string_new(completion_script.data);
    g_string_append(script, "\n_mathaudit_words() {\n    case \"$*\" in\n    commands) echo '");
    for (const Command *const *command = commands; *command; command++)
        g_string_append_printf(script, " %s", (*command)->name);
    g_string_append(script, "' ;;\n");
    for (const Command *const *command = commands; *command; command++)
        append_command(script, *command);
    g_string_append(script, "    *) return 1 ;;\n    esac\n}\n");
    return g_string_free(script, FALSE);
}
