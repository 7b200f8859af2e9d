#include "subject/words.h"

// Up to the first `end` that no backslash escapes, or that of the line.
static size_t escaped_length(const char *text, char end) {
    size_t length = 1;
    for (; text[length] && text[length] != end && text[length] != '\n'; length++)
        if (text[length] == '\\' && text[length + 1])
            length += g_str_has_prefix(text + length, "\\\r\n") ? 2 : 1;
    return length + (end != '\n' && text[length] == end);
}

static size_t skipped_length(const char *text) {
    if (g_str_has_prefix(text, "/*")) {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end + 2 - text) : strlen(text);
    }
    if (*text == '#' || g_str_has_prefix(text, "//"))
        return escaped_length(text, '\n');
    return g_ascii_isgraph(*text) ? 0 : 1;
}

static size_t word_length(const char *text) {
    if (*text == '"' || *text == '\'')
        return escaped_length(text, *text);
    return MAX(strspn(text, g_ascii_isdigit(*text) ? NAME_CHARACTERS "'." : NAME_CHARACTERS), 1);
}

GArray *words_of(const char *text) {
    GArray *words = g_array_new(TRUE, TRUE, sizeof(Word));
    for (int line = 1; *text;) {
        size_t length = skipped_length(text);
        if (length == 0) {
            length = word_length(text);
            g_array_append_vals(words, &(Word){text, (int)length, line}, 1);
        }
        for (; length > 0; length--)
            line += *text++ == '\n';
    }
    return words;
}

bool word_is(const Word *word, const char *text) {
    return word->length > 0 && strlen(text) == (size_t)word->length &&
           memcmp(word->start, text, (size_t)word->length) == 0;
}

bool word_is_name(const Word *word) {
    return word->length > 0 && (g_ascii_isalpha(*word->start) || *word->start == '_');
}

const Word *word_past_brackets(const Word *word) {
    char open = *word->start;
    int close = open == '(' ? ')' : open + 2; // [], {} and <> are two apart in ASCII
    for (int depth = 0; word->length > 0; word++) {
        depth += (*word->start == open) - (*word->start == close);
        if (depth == 0)
            return word + 1;
    }
    return word;
}

char *words_text(const Word *first, const Word *end) {
    GString *text = g_string_new(NULL);
    for (const Word *word = first; word < end; word++) {
        if (word > first && word[-1].start + word[-1].length < word->start)
            g_string_append_c(text, ' ');
        g_string_append_len(text, word->start, word->length);
    }
    return g_string_free(text, FALSE);
}
