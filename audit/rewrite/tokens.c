// Splits a C++ file into tokens without preprocessing it, so that each keeps its place.
#include "rewrite/tokens.h"

#include <string.h>

typedef struct {
    SourceToken *last;
    SourceToken *open; // the innermost bracket
} TokenChain;

// An #if that has not ended.
typedef struct {
    SourceToken *open;
    bool was_for_device;
} Conditional;

typedef struct {
    SourceFile *file;
    size_t at;
    int line;
    GArray *conditionals;
    bool is_for_device;
    int include_depth;
} SourceReader;

bool token_is(const SourceToken *token, const char *words) {
    size_t length = strlen(token->text);
    for (const char *at = words; length && (at = strstr(at, token->text)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static bool is_name_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static bool starts_number(const char *text) {
    return g_ascii_isdigit(text[*text == '.']);
}

bool token_is_number(const SourceToken *token) {
    return starts_number(token->text);
}

bool token_is_name(const SourceToken *token) {
    return is_name_byte(*token->text) && !token_is_number(token) && !strchr(token->text, '"');
}

bool token_is_parameter(const SourceToken *token) {
    return token->macro && (token_is(token, "__VA_ARGS__") ||
                            FIND(name, token->macro->parameters, text_equal(name, token->text)));
}

const SourceToken *token_after(const SourceToken *token) {
    return token_is(token, "( [ {") && token->partner ? token->partner->next : token->next;
}

static size_t continuation_length(const char *text) {
    return !strncmp(text, "\\\n", 2) ? 2 : !strncmp(text, "\\\r\n", 3) ? 3 : 0;
}

// Passes blanks and comments. In a directive it stops at the end of the line.
static void skip_space(SourceReader *reader, bool in_directive) {
    for (const char *text = reader->file->text + reader->at;;
         reader->at = (size_t)(text - reader->file->text)) {
        if (*text == '\\' && continuation_length(text)) {
            text += continuation_length(text);
        } else if (*text == '/' && text[1] == '*') {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : strchr(text, '\0');
        } else if (*text == '/' && text[1] == '/') {
            while (*text && *text != '\n')
                text += *text == '\\' ? MAX(continuation_length(text), 1) : 1;
        } else if ((g_ascii_isspace(*text) || *text == '\v') && !(in_directive && *text == '\n')) {
            text++;
        } else {
            return;
        }
    }
}

static const char *end_of_token(const char *text) {
    static const char *const signs[] = {
        "<<<", "<<=", ">>=", "...", "::", "->", "++", "--", "+=", "-=", "*=", "/=", "%=",
        "&=",  "|=",  "^=",  "==",  "!=", "<=", ">=", "&&", "||", "<<", ">>", "##"};
    const char *end = text + 1;
    if (starts_number(text)) {
        while (is_name_byte(*end) || *end == '.' || (*end == '\'' && g_ascii_isalnum(end[1])) ||
               ((*end == '+' || *end == '-') && strchr("eEpP", end[-1])))
            end++;
    } else if (is_name_byte(*text)) {
        while (is_name_byte(*end))
            end++;
        if (*end == '"' && end[-1] == 'R') {
            g_autofree char *close =
                g_strdup_printf(")%.*s\"", (int)strcspn(end + 1, "("), end + 1);
            end = strstr(end, close) ? strstr(end, close) + strlen(close) : end;
        }
    } else if (*text == '"' || *text == '\'') {
        while (*end && *end != *text && *end != '\n')
            end += *end == '\\' && end[1] ? MAX(continuation_length(end), 2) : 1;
        end += *end == *text;
    } else {
        for (size_t s = 0; s < G_N_ELEMENTS(signs); s++)
            if (!strncmp(text, signs[s], strlen(signs[s])))
                return text + strlen(signs[s]);
    }
    return end;
}

// An empty token at the end of the file, or of a directive.
static SourceToken *read_token(SourceReader *reader, bool in_directive) {
    const SourceFile *file = reader->file;
    skip_space(reader, in_directive);
    const char *text = file->text + reader->at;
    size_t start = reader->at;
    if (*text && *text != '\n')
        reader->at = (size_t)(end_of_token(text) - file->text);
    while (file->lines[reader->line] <= start && file->lines[reader->line] < file->length)
        reader->line++;
    g_autofree char *spelling = g_strndup(text, reader->at - start);
    return RECORD(SourceToken, g_intern_string(spelling), start, reader->at, reader->line,
                  .is_for_device = reader->is_for_device);
}

static TokenChain chain_new(void) {
    SourceToken *edge = RECORD(SourceToken, .text = "");
    edge->previous = edge;
    return (TokenChain){.last = edge};
}

static void chain_add(TokenChain *chain, SourceToken *token) {
    token->previous = chain->last;
    token->next = token;
    chain->last->next = token;
    chain->last = token;
    if (token_is(token, ") ] }") && chain->open) {
        token->partner = chain->open;
        chain->open->partner = token;
        chain->open = (SourceToken *)chain->open->parent;
    }
    token->parent = chain->open;
    if (token_is(token, "( [ {"))
        chain->open = token;
}

static void read_macro(SourceReader *reader) {
    SourceMacro *macro = RECORD(SourceMacro, .name = read_token(reader, true)->text);
    if (reader->file->text[reader->at] == '(')
        for (const SourceToken *token;
             *(token = read_token(reader, true))->text && !token_is(token, ")");)
            if (token_is_name(token))
                APPEND(macro->parameters, token->text);
    TokenChain chain = chain_new();
    const SourceToken *edge = chain.last;
    do {
        chain_add(&chain, read_token(reader, true));
        chain.last->macro = macro;
    } while (*chain.last->text);
    macro->body = edge->next;
    APPEND(reader->file->macros, macro);
}

// Each branch of an #if starts with the brackets that were open before it.
static void read_directive(SourceReader *reader, TokenChain *code) {
    const SourceToken *word = read_token(reader, true);
    if (token_is(word, "define")) {
        read_macro(reader);
        return;
    }
    g_autoptr(GString) rest = g_string_new(NULL);
    const SourceToken *last = word;
    while (*(last = read_token(reader, true))->text)
        g_string_append(rest, last->text);
    GArray *open = reader->conditionals;
    if (token_is(word, "if ifdef ifndef"))
        g_array_append_val(open, ((Conditional){code->open, reader->is_for_device}));
    if (token_is(word, "else elif endif") && open->len) {
        const Conditional *inner = &g_array_index(open, Conditional, open->len - 1);
        reader->is_for_device = inner->was_for_device;
        if (token_is(word, "endif"))
            g_array_set_size(open, open->len - 1);
        else
            code->open = inner->open;
    }
    reader->is_for_device |=
        token_is(word, "if ifdef elif") &&
        g_regex_match_simple("^(defined\\(?)?__CUDA_ARCH__\\)?(>=?\\d+|&&[^|?]*)?$", rest->str,
                             G_REGEX_RAW, 0);
    bool is_before_code = !*code->last->text;
    if (is_before_code && (token_is(word, "include") || (int)open->len < reader->include_depth)) {
        reader->file->include_line = last->line + 1;
        reader->include_depth = (int)open->len;
    }
}

const SourceFile *source_file_read(const char *path, GError **error) {
    char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return NULL;
    SourceFile *file =
        RECORD(SourceFile, text_keep(path), record_copy(text, length + 1), .length = length);
    g_free(text);
    size_t start = g_str_has_prefix(file->text, "\xef\xbb\xbf") ? 3 : 0;
    for (size_t at = start; at < length; at++)
        if (at == start || file->text[at - 1] == '\n')
            APPEND(file->lines, at);
    APPEND(file->lines, length);

    g_autoptr(GArray) conditionals = g_array_new(false, false, sizeof(Conditional));
    SourceReader reader = {file, start, .conditionals = conditionals};
    TokenChain code = chain_new();
    const SourceToken *edge = code.last;
    for (bool has_ended = false; !has_ended;) {
        SourceToken *token = read_token(&reader, false);
        if (token_is(token, "#"))
            read_directive(&reader, &code);
        else
            chain_add(&code, token);
        has_ended = !*token->text;
    }
    file->code = edge->next;
    file->include_line = file->include_line ?: file->code->line;
    return file;
}
