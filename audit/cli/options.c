#include "cli/options.h"

#include "core/number.h"
#include "core/strings.h"

#include <getopt.h>
#include <inttypes.h>

Options *options_new(void) {
    return RECORD(Options, g_hash_table_new(g_str_hash, g_str_equal), EMPTY_LIST, EMPTY_LIST);
}

const char *option_dashes(const char *name) {
    return strlen(name) == 1 ? "-" : "--";
}

bool option_takes_path(const Option *option) {
    return option->value && g_regex_match_simple("(FILE|DIR|PATH)$", option->value, 0, 0);
}

const Option *option_find(const char *name, unsigned groups, GError **error) {
    const char **names = EMPTY_LIST;
    bool exists = false;
    for (const Option *option = option_table; option->name; option++) {
        exists |= g_str_equal(name, option->name);
        if (!(option->groups & groups))
            continue;
        if (g_str_equal(name, option->name))
            return option;
        APPEND(names, option->name);
    }
    const char *nearest = nearest_name(name, names);
    if (exists)
        fail_input(error, "%s%s does not apply here", option_dashes(name), name);
    else
        fail_input(error, "unknown option %s%s: did you mean %s%s?", option_dashes(name), name,
                   option_dashes(nearest), nearest);
    return NULL;
}

bool options_add(Options *options, const Option *option, const char *value, GError **error) {
    const char **values = g_hash_table_lookup(options->values, option->name);
    if (values && !option->repeats && !g_str_equal(values[0], value))
        return fail_input(error, "%s%s is given twice, as '%s' and as '%s'",
                          option_dashes(option->name), option->name, values[0], value);
    APPEND(values, text_keep(value));
    g_hash_table_insert(options->values, (gpointer)option->name, values);
    return true;
}

// The name is read from the word itself, since getopt would also take any abbreviation, and a
// later option could then change what a script's command means.
static bool take_option(Options *options, const char *word, int code, unsigned groups,
                        GError **error) {
    bool is_long = g_str_has_prefix(word, "--");
    g_autofree char *name =
        is_long ? g_strndup(word + 2, strcspn(word + 2, "=")) : g_strndup(word + 1, 1);
    if (!is_long && code == '?' && strlen(word) > 2)
        return fail_input(error, "'%s' is no option, and no option before it takes it", word);
    const Option *option = option_find(code == 'h' ? "help" : name, groups, error);
    if (!option)
        return false;
    if (code == ':')
        return fail_input(error, "%s needs a value: %s", word, option->value);
    if (code == '?' && is_long)
        return fail_input(error, "--%s takes no value", name);
    return options_add(options, option, option->value ? optarg : "", error);
}

bool options_parse(Options *options, int argc, char **argv, unsigned groups, GError **error) {
    g_autoptr(GArray) longs = g_array_new(TRUE, TRUE, sizeof(struct option));
    g_autoptr(GString) shorts = g_string_new("-:h");
    for (const Option *option = option_table; option->name; option++) {
        struct option entry = {option->name, option->value != NULL, NULL, 0};
        if ((option->groups & groups) && option->name[1])
            g_array_append_val(longs, entry);
        else if (option->groups & groups)
            g_string_append_printf(shorts, "%s%s", option->name, option->value ? ":" : "");
    }
    for (;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, shorts->str, (struct option *)longs->data, NULL);
        if (code == -1)
            break;
        if (code == 1)
            APPEND(options->operands, word);
        else if (!take_option(options, word, code, groups, error))
            return false;
    }
    for (int rest = optind; rest < argc; rest++)
        APPEND(options->passthrough, argv[rest]);
    return true;
}

const char *const *options_texts(const Options *options, const char *name) {
    static const char *const none[] = {NULL};
    const char **values = g_hash_table_lookup(options->values, name);
    return values ? values : none;
}

const char *options_text(const Options *options, const char *name) {
    return options_texts(options, name)[0];
}

bool options_has(const Options *options, const char *name) {
    return options_text(options, name) != NULL;
}

const char **options_list(const Options *options, const char *name) {
    g_autofree char *joined = g_strjoinv(",", (char **)options_texts(options, name));
    char **items = g_strsplit(*joined || !options_has(options, name) ? joined : " ", ",", -1);
    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return list_take(items);
}

const char **options_files(const Options *options) {
    return LIST_JOINED(options->operands, options->passthrough);
}

bool options_count(const Options *options, const char *name, uint64_t least, uint64_t most,
                   uint64_t *value, GError **error) {
    const char *text = options_text(options, name);
    if (!text)
        return true;
    g_autofree char *number =
        g_str_has_prefix(text, "2^") ? g_strconcat("0x1p", text + 2, NULL) : g_strdup(text);
    return (number_parse(number, TYPE_U64, value, NULL) && *value >= least && *value <= most) ||
           fail_input(error, "--%s '%s': give a whole number from %" PRIu64 " to %" PRIu64, name,
                      text, least, most);
}
