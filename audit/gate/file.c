// Reads a gate file: INI, with the line of every section and key kept for messages. GKeyFile keeps
// no lines, and merges repeated sections silently.
#include "gate/check.h"

#include "input/stream.h"

#define MOST_BYTES ((size_t)1 << 20)
#define KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_"

typedef struct {
    GateFile *file;
    GHashTable *sections; // by name
    Section *section;
    Entry *entry; // the one that a line indented further would continue
    size_t indent;
    int line;
} IniReader;

const Entry *section_find(const Section *section, const char *key) {
    return FIND(entry, section->entries, text_equal(entry->key, key));
}

bool fail_at_line(const GateFile *file, int line, GError **error) {
    return fail_within(error, "%s:%d: ", file->path, line);
}

// A semicolon ends a statement in a body such as { float t = x ; return t; }, so it starts a
// comment only outside braces.
static void strip_comment(char *text, int braces) {
    char quote = 0;
    for (char *at = text; *at; at++) {
        bool starts_word = at == text || g_ascii_isspace(at[-1]);
        if (quote) {
            quote = *at == quote ? 0 : quote;
        } else if ((*at == '"' || *at == '\'') && strchr(at + 1, *at)) {
            quote = *at;
        } else if (starts_word && (*at == '#' || (*at == ';' && braces <= 0))) {
            *at = '\0';
            return;
        }
        braces += (*at == '{') - (*at == '}');
    }
}

static int open_braces(const Entry *entry) {
    int braces = 0;
    for (const char *at = entry && entry->value ? entry->value : ""; *at; at++)
        braces += (*at == '{') - (*at == '}');
    return braces;
}

static bool start_section(IniReader *reader, char *text, GError **error) {
    if (!g_str_has_suffix(text, "]"))
        return fail_input(error, "a section's name stands alone between [ and ]");
    text[strlen(text) - 1] = '\0';
    const char *name = g_strstrip(text + 1);
    bool is_defaults =
        !g_ascii_strcasecmp(name, "defaults") || !g_ascii_strcasecmp(name, "default");
    const Section *earlier =
        is_defaults ? reader->file->defaults : g_hash_table_lookup(reader->sections, name);
    if (!*name)
        return fail_input(error, "the section has no name: write it as [NAME]");
    if (earlier && earlier->name)
        return fail_input(error, "the section [%s] is repeated from line %d: rename or join them",
                          name, earlier->line);
    Section *section = RECORD(Section, text_keep(name), reader->line, NULL);
    g_hash_table_insert(reader->sections, (char *)section->name, section);
    if (is_defaults)
        reader->file->defaults = section;
    else
        APPEND(reader->file->gates, section);
    reader->section = section;
    reader->entry = NULL;
    return true;
}

static char *unquoted(const char *value) {
    size_t length = strlen(value);
    bool is_quoted =
        length >= 2 && strchr("\"'", *value) && strchr(value + 1, *value) == value + length - 1;
    return is_quoted ? g_strndup(value + 1, length - 2) : g_strdup(value);
}

// What follows the key on a line that starts with one, or NULL.
static const char *after_key(const char *text) {
    const char *rest = text + strspn(text, KEY_CHARACTERS);
    const char *sign = rest + strspn(rest, " \t");
    return rest > text && (!*sign || *sign == '=' || *sign == ':') ? sign : NULL;
}

static bool add_entry(IniReader *reader, const char *text, GError **error) {
    text += g_str_has_prefix(text, "--") ? 2 : 0;
    const char *sign = after_key(text);
    if (!sign)
        return fail_input(error, "'%.60s' is neither KEY = VALUE, a [section] nor a # comment",
                          text);
    if (!reader->section)
        return fail_input(error, "'%.60s' is in no section: put [NAME] or [defaults] above it",
                          text);
    Entry *entry =
        RECORD(Entry, g_ascii_strdown(text, (gssize)strspn(text, KEY_CHARACTERS)),
               *sign ? unquoted(sign + 1 + strspn(sign + 1, " \t")) : NULL, reader->line);
    g_strdelimit(entry->key, "_", '-');
    if (g_str_equal(entry->key, "i") || g_str_equal(entry->key, "d"))
        entry->key[0] = g_ascii_toupper(entry->key[0]);
    reader->entry = APPEND(reader->section->entries, entry);
    return true;
}

// Keys are often indented unevenly, so a line that looks like one continues only a body in braces
// or a list of ranges, and there only as the `y=2` that no key is written as.
static bool continues(const IniReader *reader, const char *text, size_t indent) {
    const Entry *entry = reader->entry;
    if (indent <= reader->indent)
        return open_braces(entry) > 0 && *text == '}';
    const char *sign = after_key(text);
    return !sign || !*entry->value || open_braces(entry) > 0 || (!*sign && strlen(text) == 1) ||
           (g_str_equal(entry->key, "range") && *sign == '=' && sign[-1] != ' ');
}

static bool read_line(IniReader *reader, char *line, GError **error) {
    size_t indent = strspn(line, " \t");
    strip_comment(line, open_braces(reader->entry));
    char *text = g_strstrip(line);
    if (!*text)
        return true;
    if (*text == '[')
        return start_section(reader, text, error);
    if (!reader->entry || !reader->entry->value || !continues(reader, text, indent)) {
        reader->indent = indent;
        return add_entry(reader, text, error);
    }
    g_autofree char *start = reader->entry->value;
    reader->entry->value = g_strconcat(start, *start ? "\n" : "", text, NULL);
    return true;
}

GateFile *gate_file_read(const char *path, GError **error) {
    g_autofree char *text = text_file_read(path, MOST_BYTES, error);
    if (!text)
        return NULL;
    GateFile *file = RECORD(GateFile, text_keep(path), RECORD(Section, 0), NULL);
    g_autoptr(GHashTable) sections = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\r\n", "\n", 0);
    g_string_replace(plain, "\xc2\xa0", " ", 0); // a no-break space, pasted from a web page
    g_auto(GStrv) lines = g_strsplit_set(g_strchomp(plain->str), "\r\n", -1);
    IniReader reader = {.file = file, .sections = sections};
    bool sound = true;
    for (char **line = lines; sound && *line; line++) {
        reader.line++;
        sound = read_line(&reader, *line, error);
    }
    if (sound && !file->gates)
        sound = fail_input(error, "the file ends without a gate: add a section such as [softmax], "
                                  "with a subject and a limit");
    return sound || fail_at_line(file, MAX(reader.line, 1), error) ? file : NULL;
}
