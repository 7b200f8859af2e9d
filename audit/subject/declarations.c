#include "subject/declarations.h"

#include "core/strings.h"
#include "subject/shape.h"
#include "subject/words.h"

enum { MOST_FILES = 256, MOST_SCOPES = 64 };

static const Word *find_word(const Word *first, const Word *end, const char *text) {
    for (; first < end; first++)
        if (word_is(first, text))
            return first;
    return NULL;
}

// The last name before a list in parentheses, which passes over attributes and macros.
static const Word *function_name_in(const Word *first, const Word *end) {
    static const char *const others[] = {"noexcept", "decltype", "requires", "alignas",
                                         "operator", "sizeof",   NULL};
    const Word *found = NULL;
    for (const Word *word = first; word < end;) {
        g_autofree char *text = words_text(word, word + 1);
        if (word_is_name(word) && word_is(word + 1, "(") && !g_strv_contains(others, text) &&
            !g_str_has_suffix(text, "__"))
            found = word;
        word = word_is(word, "(") ? word_past_brackets(word) : word + 1;
    }
    return found;
}

// Projects often spell __device__ through a macro, such as HOST_DEVICE or C10_DEVICE_INLINE.
static bool may_be_for_device(const Word *first, const Word *name) {
    g_autofree char *text = words_text(first, name);
    return text_matches("__device__|__global__|\\b_*[A-Z][A-Z0-9_]+ \\w", text);
}

// What the braces after these words add to the names within them, or NULL if they are no scope.
static char *scope_opened_by(const Word *first, const Word *brace) {
    const Word *space = find_word(first, brace, "namespace");
    if (space) {
        g_autofree char *name = words_text(space + 1, brace);
        return g_strconcat(name, *name ? "::" : "", NULL);
    }
    if (word_is(first, "extern") && brace == first + 2)
        return g_strdup("");
    if (word_is(first, "template") && word_is(first + 1, "<"))
        first = word_past_brackets(first + 1);
    bool is_class = first + 1 < brace && (word_is(first, "struct") || word_is(first, "class"));
    while (is_class && first + 2 < brace &&
           word_is(first + 2, "(")) // an attribute, such as alignas(16)
        first = word_past_brackets(first + 2) - 1;
    return is_class && first + 1 < brace && word_is_name(first + 1)
               ? g_strdup_printf("%.*s::", first[1].length, first[1].start)
               : NULL;
}

static void read_definitions(const char *text, Declaration ***found) {
    g_autoptr(GArray) words = words_of(text);
    g_autoptr(GString) scope = g_string_new(NULL);
    gsize lengths[MOST_SCOPES];
    int depth = 0;
    for (const Word *first = (const Word *)words->data, *word = first; word->length > 0;) {
        if (!strchr("{};", *word->start)) {
            word = word_is(word, "(") ? word_past_brackets(word) : word + 1;
            continue;
        }
        bool opens = word_is(word, "{");
        const Word *name = opens ? function_name_in(first, word) : NULL;
        g_autofree char *inner = opens && depth < MOST_SCOPES ? scope_opened_by(first, word) : NULL;
        if (inner) {
            lengths[depth++] = scope->len;
            g_string_append(scope, inner);
        } else if (name && may_be_for_device(first, name)) {
            APPEND(*found,
                   RECORD(Declaration, text_format("%s%.*s", scope->str, name->length, name->start),
                          text_take(words_text(first, word)),
                          find_word(first, name, "__global__") != NULL));
        } else if (word_is(word, "}") && depth > 0) {
            g_string_truncate(scope, lengths[--depth]);
        }
        first = word = opens && !inner ? word_past_brackets(word) : word + 1;
    }
}

static char *find_include(const char *name, const char *includer, const char *const *options) {
    g_autofree char *folder = g_path_get_dirname(includer);
    char *path = g_canonicalize_filename(name, folder);
    for (; *options && !g_file_test(path, G_FILE_TEST_IS_REGULAR); options++) {
        if (!g_str_has_prefix(*options, "-I/"))
            continue;
        g_free(path);
        path = g_canonicalize_filename(name, *options + 2);
    }
    return path;
}

static void add_includes(const char *text, const char *includer, const char *const *options,
                         const char ***paths) {
    g_autoptr(GRegex) inclusion = g_regex_new("^[ \\t]*#[ \\t]*include[ \\t]*\"([^\"\\n]+)\"",
                                              G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(inclusion, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *path = find_include(name, includer, options);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            list_add_once(paths, text_keep(path));
    }
}

Declaration **declarations_of(const char *path, const char *const *options) {
    Declaration **found = NULL;
    const char **paths = NULL;
    APPEND(paths, text_take(g_canonicalize_filename(path, NULL)));
    for (int p = 0; paths[p] && p < MOST_FILES; p++) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(paths[p], &text, NULL, NULL))
            continue;
        read_definitions(text, &found);
        add_includes(text, paths[p], options, &paths);
    }
    return found;
}

static bool has_any(const Word *first, const Word *end, const char *const *texts) {
    for (; *texts; texts++)
        if (find_word(first, end, *texts))
            return true;
    return false;
}

// The first word of the statement, if `name` is outside parentheses in one that defines variables
// on the device. The preprocessor turns __device__ into __attribute__((device)).
static const Word *device_definition_of(const Word *start, const Word *name) {
    static const char *const spaces[] = {"__device__", "__constant__", "__managed__", "device",
                                         "constant",   "managed",      NULL};
    const Word *first = name;
    int depth = 0;
    // Braces before a comma are the initialiser of an earlier name.
    for (int braces = 0; first > start; first--) {
        braces += word_is(first - 1, "}") && (braces > 0 || word_is(first, ","));
        if (braces == 0 && strchr(";{}", *first[-1].start))
            break;
        braces -= word_is(first - 1, "{");
        depth += word_is(first - 1, "(") - word_is(first - 1, ")");
    }
    bool is_declared = first < name && (word_is_name(name - 1) || strchr("*,>)", *name[-1].start));
    return depth == 0 && is_declared && has_any(first, name, spaces) &&
                   !find_word(first, name, "extern")
               ? first
               : NULL;
}

Initialisation initialisation_of(const char *source, const char *name) {
    g_autofree char *wanted = simple_name(name);
    g_autoptr(GArray) words = words_of(source);
    const Word *start = (const Word *)words->data;
    int least = INT_MAX;
    for (const Word *word = start; word->length > 0; word++) {
        const Word *first = word_is(word, wanted) ? device_definition_of(start, word) : NULL;
        const Word *after = word + 1;
        while (first && word_is(after, "["))
            after = word_past_brackets(after);
        if (!first || word_is(after, "("))
            continue;
        bool is_constant = has_any(first, word, (const char *[]){"const", "constexpr", NULL}) &&
                           !find_word(first, word, "*");
        Initialisation own = !word_is(after, "=") && !word_is(after, "{") ? UNINITIALISED
                             : is_constant                                ? INITIALISED_CONSTANT
                                                                          : INITIALISED;
        least = MIN(least, (int)own);
    }
    return least == INT_MAX ? UNINITIALISED : (Initialisation)least;
}

// Looks at the call that `word` may start: the symbol comes first in a copy, and last otherwise.
static bool call_writes(const Word *word, const char *name) {
    bool copies = g_str_has_prefix(word->start, "cudaMemcpyToSymbol");
    if (!(copies || word_is(word, "cudaGetSymbolAddress")) || !word_is(word + 1, "("))
        return false;
    const Word *end = word_past_brackets(word + 1);
    const Word *comma = find_word(word, end, ",");
    return comma && (copies ? find_word(word, comma, name) : find_word(comma, end, name));
}

static bool starts_assignment(const Word *name) {
    const Word *after = name + 1;
    while (word_is(after, "[") || (word_is(after, ".") && word_is_name(after + 1)))
        after = word_is(after, "[") ? word_past_brackets(after) : after + 2;
    return (strchr(";{}):", *name[-1].start) || word_is(name - 1, "else")) && word_is(after, "=") &&
           !word_is(after + 1, "=");
}

// Only what follows the definition counts, and only until a local variable takes the name.
bool is_written_at_run_time(const char *source, const char *name) {
    g_autofree char *wanted = simple_name(name);
    g_autoptr(GArray) words = words_of(source);
    const Word *start = (const Word *)words->data;
    bool is_defined = false;
    bool is_assignable = false;
    int depth = 0;
    int hidden_from = INT_MAX; // the depth of a local variable with that name
    for (const Word *word = start; word->length > 0; word++) {
        depth += word_is(word, "{") - word_is(word, "}");
        hidden_from = word_is(word, "}") && depth < hidden_from ? INT_MAX : hidden_from;
        if (is_defined && call_writes(word, wanted))
            return true;
        if (word == start || !word_is(word, wanted))
            continue;
        const Word *first = is_defined ? NULL : device_definition_of(start, word);
        if (first) {
            is_defined = true;
            is_assignable =
                !has_any(first, word, (const char *[]){"__constant__", "constant", NULL});
        } else if (is_assignable && hidden_from == INT_MAX && starts_assignment(word)) {
            return true;
        } else if (word_is_name(word - 1) && !word_is(word - 1, "return") &&
                   !word_is(word - 1, "else")) {
            hidden_from = MIN(hidden_from, MAX(depth, 1));
        }
    }
    return false;
}

char *simple_name(const char *name) {
    g_autoptr(GArray) words = words_of(name);
    const Word *last = NULL;
    for (const Word *word = (const Word *)words->data; word->length > 0;) {
        last = word_is_name(word) ? word : last;
        word = word_is(word, "<") ? word_past_brackets(word) : word + 1;
    }
    return last ? words_text(last, last + 1) : g_strdup(name);
}

// The last word of a parameter is its name, unless that is all there is of its type.
static char *name_of_parameter(const Word *first, const Word *end) {
    const Word *equals = find_word(first, end, "=");
    const Word *last = (equals ? equals : end) - 1;
    first += word_is(first, "const");
    if (last <= first || !word_is_name(last) || word_is(last - 1, ":") || word_is(last, "const"))
        return g_strdup("");
    g_autofree char *name = words_text(last, last + 1);
    const Shape *shape = shape_named(name);
    return g_strdup(shape && g_str_equal(shape->spelling, name) ? "" : name);
}

static const char **names_in_list(const Word *open) {
    const Word *close = word_past_brackets(open) - 1;
    const char **names = EMPTY_LIST;
    for (const Word *first = open + 1, *word = first; first < close && word <= close;) {
        if (word == close || word_is(word, ",")) {
            APPEND(names, text_take(name_of_parameter(first, word)));
            first = word + 1;
        }
        word = strchr("({[<", *word->start) ? word_past_brackets(word) : word + 1;
    }
    return names;
}

const char **parameter_names(const char *path, int line, const char *function) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_autofree char *name = simple_name(function);
    g_autoptr(GArray) words = words_of(text);
    for (const Word *word = (const Word *)words->data; word->length > 0; word++) {
        if (word->line != line || !word_is(word, name))
            continue;
        const Word *open = word_is(word + 1, "<") ? word_past_brackets(word + 1) : word + 1;
        if (word_is(open, "("))
            return names_in_list(open);
    }
    return NULL;
}
