// Cuts an expression into tokens, and words errors that point into it.
#include "expr/parser.h"

#include "core/number.h"

#include <errno.h>

// How many characters an error shows on each side of the place.
enum { CONTEXT = 36 };

static const char *const long_signs[] = {"::", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>",
                                         "++", "--", "->", "**", "+=", "-=", "*=", "/=", NULL};

bool expr_fail(const Expr *expr, TextSpan span, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const char *place = expr->text + span.start;
    const char *first = place;
    int before = 0;
    for (; first > expr->text && first[-1] != '\n' && before < CONTEXT; before++)
        first = g_utf8_prev_char(first);
    g_autoptr(GString) line = g_string_new(first > expr->text && first[-1] != '\n' ? "..." : "");
    g_autoptr(GString) marks = g_string_new(NULL);
    g_string_printf(marks, "%*s^", before + (int)line->len, "");
    const char *at = first;
    for (int n = 0; *at && *at != '\n' && n < before + CONTEXT; n++, at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(line, g_unichar_isprint(character) ? character : ' ');
        if (at > place && at < expr->text + span.end)
            g_string_append_c(marks, '~');
    }
    return fail_input(error, "in the expression: %s\n  %s%s\n  %s", message, line->str,
                      *at && *at != '\n' ? "..." : "", marks->str);
}

void expr_blank(const Expr *expr, TextSpan span) {
    for (size_t at = span.start; at < span.end; at++)
        expr->source[at] = expr->source[at] == '\n' ? '\n' : ' ';
}

// The length of the space or comment at `at`: 0 if there is none, or the comment is not closed.
static size_t gap_length(const char *at) {
    gunichar character = g_utf8_get_char(at);
    // Text copied from a page or a file brings no-break and zero-width spaces and byte-order marks.
    if (g_unichar_isspace(character) || character == 0xfeff || character == 0x200b)
        return (size_t)(g_utf8_next_char(at) - at);
    if (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r'))
        return 1;
    if (g_str_has_prefix(at, "//"))
        return strcspn(at, "\n");
    const char *close = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    return close ? (size_t)(close - at) + 2 : 0;
}

static bool is_name_character(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

// As the preprocessor cuts it, valid or not.
static size_t number_length(const char *at) {
    size_t n = 1;
    while (is_name_character(at[n]) || at[n] == '.' ||
           (at[n] == '\'' && g_ascii_isxdigit(at[n + 1])) ||
           ((at[n] == '+' || at[n] == '-') && strchr("eEpP", at[n - 1])))
        n++;
    return n;
}

static size_t token_length(const char *at, ExprTokenKind *kind) {
    if (g_ascii_isdigit(at[0]) || (at[0] == '.' && g_ascii_isdigit(at[1]))) {
        *kind = TOKEN_NUMBER;
        return number_length(at);
    }
    size_t n = 0;
    while (is_name_character(at[n]))
        n++;
    *kind = n > 0 ? TOKEN_NAME : TOKEN_SIGN;
    if (n > 0)
        return n;
    char pair[] = {at[0], at[1], 0};
    return g_strv_contains(long_signs, pair) ? 2
                                             : strchr("+-*/%<>=!&|^~?:;,.()[]{}", at[0]) != NULL;
}

static void clear_token(void *token) {
    g_free(((Token *)token)->text);
}

static bool refuse_character(const Expr *expr, size_t at, GError **error) {
    gunichar character = g_utf8_get_char(expr->text + at);
    const char *advice = character == 0x2212 || character == 0x2013 ? "; type it as -"
                         : character == 0xd7 || character == 0xb7   ? "; type it as *"
                         : character == 0x3c0                       ? "; type it as M_PI"
                                                                    : "";
    return expr_fail(expr, (TextSpan){at, at + 1}, error,
                     "the character U+%04X has no place in a C expression%s", character, advice);
}

GArray *tokens_of(const Expr *expr, GError **error) {
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(Token));
    g_array_set_clear_func(tokens, clear_token);
    size_t end = 0;
    for (size_t at = 0, length = 0; expr->text[at]; at += length) {
        length = gap_length(expr->text + at);
        if (length > 0) {
            expr_blank(expr, (TextSpan){at, at + length});
            continue;
        }
        if (expr->text[at] == '/' && expr->text[at + 1] == '*') {
            expr_fail(expr, (TextSpan){at, at + 2}, error, "this comment is not closed with */");
            return NULL;
        }
        ExprTokenKind kind;
        length = token_length(expr->text + at, &kind);
        if (length == 0) {
            refuse_character(expr, at, error);
            return NULL;
        }
        end = at + length;
        Token token = {kind, {at, end}, g_strndup(expr->text + at, length)};
        g_array_append_val(tokens, token);
    }
    Token last = {TOKEN_END, {end, end}, g_strdup("")};
    g_array_append_val(tokens, last);
    return g_steal_pointer(&tokens);
}

// The first type that holds the value, of those that C allows for the base and the suffix.
static Type integer_type(uint64_t value, bool decimal, const char *suffix) {
    bool is_unsigned = strchr(suffix, 'u') != NULL;
    if (!strchr(suffix, 'l') && value <= (is_unsigned || !decimal ? UINT32_MAX : INT32_MAX))
        return is_unsigned || value > INT32_MAX ? TYPE_U32 : TYPE_I32;
    return is_unsigned || value > INT64_MAX ? TYPE_U64 : TYPE_I64;
}

// These two take the literal in lower case, and return what is wrong with it, or NULL.
static const char *integer_literal(const char *text, Type *type, uint64_t *bits) {
    static const char *const suffixes[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu", NULL};
    bool binary = text[0] == '0' && text[1] == 'b' && g_ascii_isdigit(text[2]);
    char *suffix = NULL;
    errno = 0;
    *bits = g_ascii_strtoull(text + (binary ? 2 : 0), &suffix, binary ? 2 : 0);
    if (errno != 0)
        return "is too large for any integer type; write it with a decimal point";
    if (strcmp(suffix, "f") == 0)
        return "is not C: a float needs a decimal point, as in 2.0f";
    if (!g_strv_contains(suffixes, suffix))
        return "is not a number; a product needs its *";
    *type = integer_type(*bits, text[0] != '0', suffix);
    return NULL;
}

static const char *floating_literal(const char *text, bool hexadecimal, Type *type,
                                    uint64_t *bits) {
    char *suffix = NULL;
    g_ascii_strtod(text, &suffix);
    if (strcmp(suffix, "l") == 0)
        return "is a long double, which device code lacks; drop the L";
    *type = *suffix == 'f' ? TYPE_F32 : TYPE_F64;
    if ((*suffix && strcmp(suffix, "f") != 0) || (hexadecimal && !strchr(text, 'p')))
        return "is not a number; a product needs its *";
    if (!number_parse(text, *type, bits, NULL) || isinf(value_of(*type, *bits)))
        return "is too large for its type; write INFINITY if you mean that";
    return NULL;
}

bool literal_parse(const Expr *expr, const Token *token, Type *type, uint64_t *bits,
                   GError **error) {
    g_autoptr(GString) text = g_string_ascii_down(g_string_new(token->text));
    g_string_replace(text, "'", "", 0);
    bool hexadecimal = g_str_has_prefix(text->str, "0x");
    const char *fault = strpbrk(text->str, hexadecimal ? ".p" : ".e")
                            ? floating_literal(text->str, hexadecimal, type, bits)
                            : integer_literal(text->str, type, bits);
    return !fault || expr_fail(expr, token->span, error, "%.40s %s", token->text, fault);
}
