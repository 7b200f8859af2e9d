#include "ptx/lexer.h"

#include <string.h>

static bool continues_name(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

// Returns `at` itself if no comment starts there.
static const char *after_comment(const char *at) {
    if (at[0] == '/' && at[1] == '/')
        return strchrnul(at, '\n');
    if (at[0] != '/' || at[1] != '*')
        return at;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

static const char *after_space(const char *at) {
    for (;;) {
        while (g_ascii_isspace(*at))
            at++;
        // The preprocessor's line marks and old DWARF lines carry nothing that we use.
        bool ignored = at[0] == '#' || (at[0] == '@' && at[1] == '@');
        const char *end = ignored ? strchrnul(at, '\n') : after_comment(at);
        if (end == at)
            return at;
        at = end;
    }
}

// Returns `quote` itself if the string does not end on its line.
static const char *after_string(const char *quote) {
    const char *at = quote + 1;
    for (; *at && *at != '"' && *at != '\n'; at++)
        if (at[0] == '\\' && at[1])
            at++;
    return *at == '"' ? at + 1 : quote;
}

static const char *after_number(const char *at) {
    bool decimal = at[0] != '0' || !g_ascii_isalpha(at[1]) || g_ascii_tolower(at[1]) == 'e';
    for (at++; g_ascii_isalnum(*at) || *at == '.'; at++)
        if (decimal && g_ascii_tolower(at[0]) == 'e' && (at[1] == '-' || at[1] == '+'))
            at++;
    return at;
}

static const char *after_directive(const char *at) {
    for (at++; continues_name(*at) || (at[0] == ':' && at[1] == ':'); at++)
        if (*at == ':')
            at++;
    return at;
}

static const char *after_sign(const char *at) {
    bool doubled = at[1] == at[0] && strchr("<>&|", at[0]);
    return at + (doubled || (at[1] == '=' && strchr("<>=!", at[0])) ? 2 : 1);
}

static void read_token(Lexer *lexer, const char *from) {
    const char *at = after_space(from);
    const char *end = at;
    if (!*at || lexer->error) {
        lexer->kind = TOKEN_END;
    } else if (g_ascii_isdigit(*at) || (at[0] == '.' && at != from && g_ascii_isdigit(at[1]))) {
        lexer->kind = TOKEN_NUMBER;
        end = after_number(at);
    } else if (continues_name(*at) || (at[0] == '%' && continues_name(at[1]))) {
        lexer->kind = TOKEN_NAME;
        for (end++; continues_name(*end);)
            end++;
    } else if (*at == '.') {
        lexer->kind = TOKEN_DIRECTIVE;
        end = after_directive(at);
    } else if (*at == '"' && after_string(at) != at) {
        lexer->kind = TOKEN_STRING;
        end = after_string(at);
    } else {
        lexer->kind = TOKEN_SIGN;
        end = after_sign(at);
    }
    lexer->attached = at == from;
    lexer->start = at;
    lexer->length = (size_t)(end - at);
}

Lexer lexer_start(const char *text, const char *at) {
    Lexer lexer = {.text = text};
    read_token(&lexer, at);
    return lexer;
}

void lexer_next(Lexer *lexer) {
    read_token(lexer, lexer->start + lexer->length);
}

bool lexer_is(const Lexer *lexer, const char *token) {
    return lexer->start[0] == token[0] && strncmp(lexer->start, token, lexer->length) == 0 &&
           !token[lexer->length];
}

bool lexer_accept(Lexer *lexer, const char *token) {
    if (!lexer_is(lexer, token))
        return false;
    lexer_next(lexer);
    return true;
}

void lexer_expect(Lexer *lexer, const char *token) {
    if (lexer_accept(lexer, token))
        return;
    g_autofree char *quoted = g_strdup_printf("'%s'", token);
    lexer_fail(lexer, quoted);
}

void lexer_fail(Lexer *lexer, const char *expected) {
    if (lexer->error)
        return;
    size_t line = 1;
    for (const char *at = lexer->text; at < lexer->start; at++)
        line += *at == '\n';
    g_autofree char *token = g_utf8_make_valid(lexer->start, (gssize)MIN(lexer->length, 60));
    if (lexer->kind == TOKEN_END)
        fail_input(&lexer->error, "PTX line %zu: expected %s, but the text ends", line, expected);
    else
        fail_input(&lexer->error, "PTX line %zu: expected %s, not '%s'", line, expected, token);
    lexer_next(lexer);
}

bool lexer_finish(Lexer *lexer, GError **error) {
    if (!lexer->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&lexer->error));
    return false;
}

void lexer_skip_braces(Lexer *lexer) {
    const char *at = lexer->start;
    size_t depth = 0;
    do {
        at += strcspn(at, "{}/\"");
        if (!*at)
            break;
        depth += (size_t)((*at == '{') - (*at == '}'));
        const char *end = *at == '"' ? after_string(at) : after_comment(at);
        at = end == at ? at + 1 : end;
    } while (depth);
    read_token(lexer, at);
    if (depth)
        lexer_fail(lexer, "'}'");
}

void lexer_skip_line(Lexer *lexer) {
    read_token(lexer, strchrnul(lexer->start, '\n'));
}

void lexer_skip_past(Lexer *lexer, const char *token) {
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, token))
        lexer_next(lexer);
    lexer_expect(lexer, token);
}
