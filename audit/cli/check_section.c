// Turns the keys of a gate file's section, with the file's defaults, into the options that the same
// command would take on a command line.
#include "cli/check_section.h"

#include "cli/output.h"
#include "core/number.h"
#include "core/strings.h"

// The keys that are no options.
static const char *const own_keys[] = {"command", "expect-failure", NULL};

// A gate file runs code, but where that is built and what is written stay with its caller.
static const char *const reserved_keys[] = {"nvcc", "output", "format", "shard", NULL};

static const char *const subject_keys[] = {"func", "all", "expr", "entry", "sources", NULL};

// In each list, a key of a section sets aside the others' defaults.
static const char *const *const alternatives[] = {
    (const char *const[]){"samples", "exhaustive", NULL},
    (const char *const[]){"truth", "reference", "against", "against-source", "against-git", NULL},
    subject_keys,
};

// The value that withdraws a default.
static const char none[] = "none";

static unsigned groups_of_gates(void) {
    unsigned groups = 0;
    for (const Command *const *command = commands; *command; command++)
        groups |= (*command)->is_gate ? (*command)->groups : 0;
    return groups;
}

static bool fail_unknown_key(const char *key, unsigned groups, GError **error) {
    const char **names = NULL;
    for (const Option *option = option_table; option->name; option++)
        if ((option->groups & groups) && !g_strv_contains(reserved_keys, option->name))
            APPEND(names, option->name);
    for (const char *const *own = own_keys; *own; own++)
        APPEND(names, *own);
    return fail_input(error, "unknown key '%s': did you mean %s?", key, nearest_name(key, names));
}

static bool read_switch(const Entry *entry, bool *on, GError **error) {
    g_autofree char *value = g_ascii_strdown(entry->value ? entry->value : "true", -1);
    *on = g_strv_contains((const char *const[]){"true", "yes", "on", "1", NULL}, value);
    return *on ||
           g_strv_contains((const char *const[]){"false", "no", "off", "0", none, NULL}, value) ||
           fail_input(error, "%s is true or false, not '%s'", entry->key, entry->value);
}

static char *path_from(const GateFile *file, const char *value) {
    g_autofree char *path = g_strdelimit(g_strdup(value), "\\", '/');
    g_autofree char *folder = g_path_get_dirname(file->path);
    if (g_path_is_absolute(path) || (g_str_equal(folder, ".") && *path != '-'))
        return g_steal_pointer(&path);
    return g_build_filename(folder, path, NULL);
}

// An option such as --texels takes numbers or a file.
static bool names_path(const Option *option, const char *value) {
    bool is_numbers = strchr(value, ',') || number_parse(value, TYPE_F64, &(uint64_t){0}, NULL);
    return option_takes_path(option) && !(strchr(option->value, '|') && is_numbers);
}

// A list with commas or on several lines, unless a folder has that very name.
static char **folders_from(const GateFile *file, const char *value) {
    g_autofree char *whole = path_from(file, value);
    bool is_one = g_file_test(whole, G_FILE_TEST_IS_DIR);
    char **folders = is_one ? g_strdupv((char *[]){(char *)value, NULL})
                            : g_regex_split_simple("\\s*[,\\n]\\s*", value, G_REGEX_RAW, 0);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *given = *folder;
        *folder = path_from(file, given);
    }
    return folders;
}

// One key may hold what takes several options on a command line.
static char **split_value(const GateFile *file, const Option *option, const char *value) {
    if (g_str_equal(option->name, "range")) // at blanks that are not beside a '=' or a ':'
        return g_regex_split_simple("(?<![=:\\s])[,;]?\\s++(?![=:])|[,;](?=\\w+\\s*=)", value, 0,
                                    0);
    if (g_str_equal(option->name, "arg")) // after each TYPE:NAME
        return g_regex_split_simple(":\\s*\\w+\\K[,\\s]+", value, 0, 0);
    if (g_str_equal(option->name, "I"))
        return folders_from(file, value);
    char **values = g_new0(char *, 2);
    bool is_path = names_path(option, value);
    values[0] = is_path ? path_from(file, value) : g_strdup(value);
    if (option->repeats && !is_path && !g_str_equal(option->name, "expr"))
        g_strdelimit(values[0], "\n", strchr(option->value, ',') ? ',' : ' ');
    return values;
}

static bool add_option(const GateFile *file, Options *options, const Option *option,
                       const Entry *entry, GError **error) {
    bool on = false;
    if (!option->value)
        return read_switch(entry, &on, error) && (!on || options_add(options, option, "", error));
    if (!entry->value || !*entry->value)
        return fail_input(error, "%s needs a value: %s = %s", entry->key, entry->key,
                          option->value);
    if (g_str_equal(entry->value, none) && section_find(file->defaults, entry->key))
        return true;
    g_auto(GStrv) values = split_value(file, option, entry->value);
    for (char **value = values; *value; value++)
        if (!options_add(options, option, *value, error))
            return false;
    return true;
}

static bool overrides(const Section *section, const char *key) {
    for (size_t r = 0; r < G_N_ELEMENTS(alternatives); r++)
        for (const char *const *other = alternatives[r];
             g_strv_contains(alternatives[r], key) && *other; other++)
            if (section_find(section, *other))
                return true;
    return section_find(section, key);
}

static bool is_limit(const Option *option) {
    return option && (option->groups & (GROUP_LIMITS | GROUP_GATE | GROUP_RUN_LIMITS));
}

static bool take_entry(const GateFile *file, Job *job, const Section *section, const Entry *entry,
                       const Options *command_line, GError **error) {
    bool is_default = section == file->defaults;
    unsigned groups = is_default ? groups_of_gates() : job->command->groups;
    const Option *option = option_find(entry->key, job->command->groups, NULL);
    option = option ? option : option_find(entry->key, groups, NULL);
    const Entry *first = section_find(section, entry->key);
    if (g_strv_contains(reserved_keys, entry->key))
        return fail_input(error, "a gate file cannot set %s: give --%s on the command line",
                          entry->key, entry->key);
    if (!option && !g_strv_contains(own_keys, entry->key))
        return option_find(entry->key, groups_of_gates(), NULL)
                   ? fail_input(error, "%s is no key of '%s': is the section's command = right?",
                                entry->key, job->command->name)
                   : fail_unknown_key(entry->key, groups, error);
    if (first != entry && !(option && option->repeats))
        return fail_input(error, "%s is repeated from line %d: keep one", entry->key, first->line);
    if (is_default && overrides(job->section, entry->key))
        return true;
    if (g_str_equal(entry->key, "expect-failure"))
        return read_switch(entry, &job->expects_failure, error);
    if (!option || !(option->groups & job->command->groups) ||
        options_has(command_line, option->name))
        return true;
    guint before = g_strv_length((char **)options_texts(job->options, option->name));
    if (!add_option(file, job->options, option, entry, error))
        return false;
    if (is_limit(option) &&
        g_strv_length((char **)options_texts(job->options, option->name)) > before)
        APPEND(job->limits, RECORD(LimitLine, entry->key, option->value ? entry->value : "true",
                                   entry->line, is_default));
    return true;
}

static bool take_section(const GateFile *file, Job *job, const Section *section,
                         const Options *command_line, GError **error) {
    FOR_EACH (entry, section->entries)
        if (!take_entry(file, job, section, entry, command_line, error))
            return fail_at_line(file, entry->line, error);
    return true;
}

// Without `command`, the first one that takes every key of the section.
static const Command *likely_command(const Section *section) {
    for (const Command *const *command = commands; *command; command++)
        if ((*command)->is_gate && !FIND(entry, section->entries,
                                         !option_find(entry->key, (*command)->groups, NULL) &&
                                             option_find(entry->key, groups_of_gates(), NULL)))
            return *command;
    return commands[0];
}

static const Command *command_of(const GateFile *file, const Section *section, GError **error) {
    const Entry *entry = section_find(section, "command");
    entry = entry ? entry : section_find(file->defaults, "command");
    if (!entry)
        return likely_command(section);
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Command *const *command = commands; *command; command++) {
        if ((*command)->is_gate && g_strcmp0(entry->value, (*command)->name) == 0)
            return *command;
        if ((*command)->is_gate)
            g_string_append_printf(names, "%s%s", names->len ? " or " : "", (*command)->name);
    }
    fail_input(error, "a gate's command is %s", names->str);
    fail_at_line(file, entry->line, error);
    return NULL;
}

bool check_defaults_name(const GateFile *file, GError **error) {
    const Section *defaults = file->defaults;
    if (!defaults->name || g_ascii_strcasecmp(defaults->name, "default") != 0)
        return true;
    bool has_limit = false;
    bool has_subject = false;
    bool is_inherited = false;
    FOR_EACH (entry, defaults->entries) {
        const char *key = entry->key;
        bool is_subject = g_strv_contains(subject_keys, key) || g_str_equal(key, "texel") ||
                          g_str_equal(key, "texels");
        has_limit |= is_limit(option_find(key, groups_of_gates(), NULL));
        has_subject |= is_subject;
        is_inherited |= is_subject && FIND(gate, file->gates, !overrides(gate, key));
    }
    if (!has_subject || (is_inherited && !has_limit))
        return true;
    fail_input(error,
               "[%s] reads like a gate, but that name holds the keys of every gate and never runs: "
               "give a gate another name, or write [defaults]",
               defaults->name);
    return fail_at_line(file, defaults->line, error);
}

Job *job_of_section(const GateFile *file, const Section *section, const Options *command_line,
                    GError **error) {
    const Command *command = command_of(file, section, error);
    if (!command)
        return NULL;
    Job *job = RECORD(Job, section, command, options_new(), EMPTY_LIST, false);
    for (const Option *option = option_table; option->name; option++)
        if ((option->groups & command->groups) && options_has(command_line, option->name))
            options_add(job->options, option, options_text(command_line, option->name), NULL);
    // A gate measures what only a chart needs just when the chart is drawn.
    options_add(job->options, option_find("format", GROUP_OUTPUT, NULL),
                output_format(command_line) == FORMAT_HTML ? "html" : "table", NULL);
    if (!take_section(file, job, file->defaults, command_line, error) ||
        !take_section(file, job, section, command_line, error))
        return NULL;
    const Option *directory = option_find("directory", command->groups, NULL);
    if (directory && !options_has(job->options, directory->name))
        options_add(job->options, directory, text_take(g_path_get_dirname(file->path)), NULL);
    return job;
}

static bool is_named_in(const Entry *entry, const char *message) {
    g_autofree char *start = g_strdup_printf("--%s", entry->key);
    g_autofree char *quoted = g_strdup_printf("'%s'", entry->value ? entry->value : start);
    return (g_str_has_prefix(message, start) && !g_ascii_isalnum(message[strlen(start)])) ||
           strstr(message, quoted) ||
           (g_str_equal(entry->key, "range") && strstr(message, "range '"));
}

int job_line_of_error(const GateFile *file, const Job *job, const char *message) {
    const Entry *entry = FIND(own, job->section->entries, is_named_in(own, message));
    entry = entry ? entry : FIND(shared, file->defaults->entries, is_named_in(shared, message));
    return entry ? entry->line : job->section->line;
}
