// Reads just enough of C++ to find a call's arguments, a division's operands and the function
// around them. What it cannot be sure of is an obstacle.
#include "rewrite/uses.h"

#include <string.h>

enum { MACRO_DEPTH = 8 };

#define TYPE_WORDS "float double int unsigned signed long short char size_t const"
#define KEYWORDS "return else do case throw if while for switch constexpr"

bool source_set_add(SourceSet *set, const char *path, GError **error) {
    if (FIND(file, set->files, text_equal(file->path, path)))
        return true;
    const SourceFile *file = source_file_read(path, error);
    return file && APPEND(set->files, file);
}

// Runs over every definition of the macro that a token names.
#define FOR_EACH_DEFINITION(set, token)                                                            \
    FOR_EACH (home, (set)->files)                                                                  \
        FOR_EACH (macro, home->macros)                                                             \
            if (macro->name == (token)->text)

static bool stands_for(const SourceSet *set, const SourceToken *token, const char *words,
                       int depth) {
    FOR_EACH_DEFINITION (set, token)
        FOR_EACH_TOKEN (inner, macro->body)
            if (depth < MACRO_DEPTH && stands_for(set, inner, words, depth + 1))
                return true;
    return token_is(token, words);
}

// Runs back over what stands before an opening brace, but not into its brackets.
#define FOR_EACH_IN_HEADING(token, brace)                                                          \
    for (const SourceToken *(token) = (brace)->previous;                                           \
         *(token)->text && !token_is(token, "; { } ( [");                                          \
         (token) = ((token)->partner ?: (token))->previous)

static bool heading_has(const SourceSet *set, const SourceToken *brace, const char *words) {
    FOR_EACH_IN_HEADING (token, brace)
        if (stands_for(set, token, words, 0))
            return true;
    return false;
}

// Whether a macro makes it a device function for nvcc, and a plain one for other compilers.
static bool is_sometimes_plain(const SourceSet *set, const SourceToken *brace) {
    FOR_EACH_IN_HEADING (token, brace)
        FOR_EACH_DEFINITION (set, token) {
            const SourceToken *word = macro->body;
            while (*word->text && !stands_for(set, word, "__device__ __global__", 0))
                word = word->next;
            if (!*word->text && stands_for(set, token, "__device__ __global__", 0))
                return true;
        }
    return false;
}

static bool is_within(const SourceSet *set, const SourceToken *token, const char *words) {
    while ((token = token->parent))
        if (token_is(token, "{") && heading_has(set, token, words) &&
            !heading_has(set, token, "if"))
            return true;
    return false;
}

static bool is_for_host(const SourceSet *set, const SourceToken *token, int depth);

static bool is_used_for_host(const SourceSet *set, const SourceToken *chain, const char *name,
                             int depth) {
    FOR_EACH_TOKEN (token, chain)
        if (token->text == name && is_for_host(set, token, depth + 1))
            return true;
    return false;
}

static bool is_for_host(const SourceSet *set, const SourceToken *token, int depth) {
    if (token->is_for_device)
        return false;
    for (const SourceToken *open = token->parent; open; open = open->parent)
        if (token_is(open, "{") && heading_has(set, open, "__host__ __device__ __global__"))
            return heading_has(set, open, "__host__") || is_sometimes_plain(set, open);
    if (!token->macro || depth > MACRO_DEPTH)
        return true;
    FOR_EACH (file, set->files) {
        const char *name = token->macro->name;
        if (is_used_for_host(set, file->code, name, depth) ||
            FIND(macro, file->macros, is_used_for_host(set, macro->body, name, depth)))
            return true;
    }
    return false;
}

bool use_is_generic(const SourceSet *set, const MathUse *use) {
    for (const SourceToken *open = use->head->parent; open; open = open->parent) {
        FOR_EACH_IN_HEADING (token, open)
            if (token_is(token, ")") && token->partner)
                for (const SourceToken *word = token->partner; word != token; word = word->next)
                    if (token_is(word, "auto"))
                        return true;
    }
    return use->head->macro || is_within(set, use->head, "template");
}

const char **macros_leading_to(const SourceSet *set, const SourceMacro *macro) {
    const char **names = NULL;
    APPEND(names, macro->name);
    for (size_t n = 0; names[n]; n++)
        FOR_EACH (file, set->files)
            FOR_EACH (outer, file->macros)
                FOR_EACH_TOKEN (token, outer->body)
                    if (text_equal(token->text, names[n]))
                        list_add_once(&names, outer->name);
    return names;
}

static bool ends_operand(const SourceToken *token) {
    if (!token_is(token, ")") || !token->partner)
        return (token_is_name(token) && !token_is(token, KEYWORDS)) || token_is_number(token) ||
               token_is(token, "] ++ --");
    const SourceToken *before = token->partner->previous;
    bool is_cast = token_is(token->previous, TYPE_WORDS) &&
                   (!token_is_name(before) || token_is(before, KEYWORDS));
    return !is_cast && !token_is(before, "if while for switch constexpr");
}

// The other end of a template's arguments, from either, or NULL if it is an operator.
static const SourceToken *angle_partner(const SourceToken *angle) {
    bool goes_on = token_is(angle, "<");
    int depth = 0;
    for (const SourceToken *token = angle;; token = goes_on ? token->next : token->previous) {
        depth += token_is(token, "<") ? 1 : token_is(token, "> >>") ? -(int)strlen(token->text) : 0;
        if (!token_is_name(token) && !token_is_number(token) && !token_is(token, "< > >> :: , * &"))
            return NULL;
        if (!depth)
            return token_is_name((goes_on ? angle : token)->previous) &&
                           token_is((goes_on ? token : angle)->next, "( :: {")
                       ? token
                       : NULL;
    }
}

// Where the product that ends before `sign` starts, or NULL.
static const SourceToken *start_of_dividend(const SourceToken *sign) {
    const SourceToken *first = sign;
    for (const SourceToken *token = sign->previous;; token = (first = token)->previous) {
        if (token_is(token, ") ]") && token->partner &&
            !token_is(token->partner->previous, "if while for switch constexpr"))
            token = token->partner;
        else if (token_is(token, "> >>") && angle_partner(token))
            token = angle_partner(token);
        else if (token_is(token, "}") && token_is(first, "* / % . ("))
            return NULL;
        else if (token_is(token, "+ - &")
                     ? ends_operand(token->previous)
                     : token_is(token, ")") ||
                           (!ends_operand(token) && !token_is(token, ". -> :: * / % ! ~")))
            return first == sign ? NULL : first;
    }
}

// Where the cast or unary expression that starts after `sign` ends, or NULL.
static const SourceToken *end_of_divisor(const SourceToken *sign) {
    const SourceToken *token = sign->next;
    while (token_is(token, "+ - ! ~ * & ++ -- :: sizeof") ||
           (token_is(token, "(") && token->partner &&
            (!ends_operand(token->partner) || token_is_name(token_after(token)) ||
             token_is_number(token_after(token)))))
        token = token_after(token);
    if (!token_is_name(token) && !token_is_number(token) && !token_is(token, "("))
        return NULL;
    for (token = token_after(token);; token = token_after(token))
        if (token_is(token, ". -> :: ##"))
            token = token->next;
        else if (token_is(token, "<") && angle_partner(token))
            token = angle_partner(token);
        else if (!token_is(token, "( [ { ++ --"))
            return token->previous;
}

// The last token before the next comma or the end of the expression, or NULL if there is none.
static const SourceToken *end_of_argument(const SourceToken *first) {
    const SourceToken *token = first;
    for (; *token->text && !token_is(token, ", ; : ) ] }"); token = token_after(token))
        if (token_is(token, "<") && angle_partner(token))
            token = angle_partner(token);
        else if (token_is(token, "?") && end_of_argument(token->next))
            token = end_of_argument(token->next)->next;
    return token == first ? NULL : token->previous;
}

static bool is_bounded(const SourceToken *token) {
    return token_is(token->previous, "( [ ,") && token_is(token->next, ") ] ,");
}

// Whether what is around a macro, or in its arguments, could bind to a part of it.
static bool is_loose(const SourceSet *set, const SourceMacro *outer, int depth) {
    FOR_EACH_TOKEN (token, outer->body) {
        if ((token_is_parameter(token) && !is_bounded(token)) ||
            (!token->parent && token_is(token, "+ - * / % ? < > << >> & | ^") &&
             ends_operand(token->previous)))
            return true;
        FOR_EACH_DEFINITION (set, token)
            if (!token->parent && (depth > MACRO_DEPTH || is_loose(set, macro, depth + 1)))
                return true;
    }
    return false;
}

static bool names_loose_macro(const SourceSet *set, const SourceToken *token) {
    FOR_EACH_DEFINITION (set, token)
        if (is_loose(set, macro, 0))
            return true;
    return false;
}

// Putting a call around a division fixes its operands, which macros may have meant otherwise.
static bool macros_may_regroup(const SourceSet *set, const MathUse *use) {
    const SourceToken *parent = use->head->parent;
    for (const SourceToken *token = use->whole.first;
         token->start < use->whole.last->end && *token->text; token = token_after(token))
        if (token_is_parameter(token) || names_loose_macro(set, token))
            return true;
    return parent ? names_loose_macro(set, parent->previous)
                  : use->head->macro && is_loose(set, use->head->macro, 0);
}

// Whether it assigns or calls, itself or through a macro.
static bool may_have_effect(const SourceSet *set, const SourceToken *token, bool is_last,
                            int depth) {
    FOR_EACH_DEFINITION (set, token)
        FOR_EACH_TOKEN (inner, macro->body)
            if (depth >= MACRO_DEPTH || may_have_effect(set, inner, false, depth + 1))
                return true;
    return token_is(token, "++ -- = += -= *= /= %= &= |= ^= <<= >>= {") ||
           (!is_last && token_is(token->next, "(") && !token_is(token, TYPE_WORDS) &&
            (ends_operand(token) || token_is(token, ">")));
}

bool span_is_pure(const SourceSet *set, TokenSpan span) {
    for (const SourceToken *token = span.first; token != span.last->next; token = token->next)
        if (token_is_parameter(token) || may_have_effect(set, token, token == span.last, 0))
            return false;
    return true;
}

static void read_division(const SourceSet *set, MathUse *use) {
    const SourceToken *sign = use->head;
    bool assigns = token_is(sign, "/=");
    use->is_overloaded = true;
    use->whole = (TokenSpan){start_of_dividend(sign),
                             assigns ? end_of_argument(sign->next) : end_of_divisor(sign)};
    use->operands[0] = (TokenSpan){use->whole.first, sign->previous};
    use->operands[1] = (TokenSpan){sign->next, use->whole.last};
    if (!use->whole.first || !use->whole.last)
        use->obstacle = "where its operands end is not clear";
    else if (macros_may_regroup(set, use))
        use->obstacle = "a macro without parentheses decides what its operands are";
    else if (assigns && !span_is_pure(set, use->operands[0]))
        use->obstacle = "what it assigns to would be evaluated twice";
}

// As in #define SQRT sqrtf.
static bool is_alias(const SourceMacro *macro) {
    return !macro->parameters && token_is_name(macro->body) && !*macro->body->next->text;
}

// By its name for float, or by the overloaded one.
static bool names_function(const SourceToken *token, const char *function) {
    return g_str_has_prefix(function, token->text) && strlen(token->text) + 1 >= strlen(function);
}

static void read_call(const SourceSet *set, MathUse *use) {
    const SourceToken *name = use->head;
    const SourceToken *open = name->next;
    const SourceToken *first = token_is(name->previous, "::") ? name->previous : name;
    first = first != name && token_is(first->previous, "std") ? first->previous : first;
    use->is_overloaded = !text_equal(name->text, use->operation);
    use->whole = (TokenSpan){first, open->partner};
    const SourceToken *last = end_of_argument(open->next);
    use->operands[0] = (TokenSpan){open->next, last};
    if (last && token_is(last->next, ","))
        use->operands[1] =
            (TokenSpan){last->next->next, open->partner ? open->partner->previous : NULL};
    if (!last || !open->partner || token_is(first->previous, ". -> ::") ||
        (token_is(first, "::") && ends_operand(first->previous) && !token_is(first->previous, ")")))
        use->obstacle = "it is not CUDA's own function";
    for (const SourceToken *token = open; *token->text && token != open->partner;
         token = token->next)
        use->names_loose_macro |= names_loose_macro(set, token);
    FOR_EACH_DEFINITION (set, name)
        if (!is_alias(macro) || !names_function(macro->body, use->operation))
            use->obstacle = "the project has a macro of that name";
}

static bool has_directive(const MathUse *use) {
    for (const SourceToken *token = use->whole.first->previous; token != use->whole.last->next;
         token = token->next) {
        // One just outside still matters to a division, whose operands might go on beyond it.
        bool is_edge = token == use->whole.first->previous || token == use->whole.last;
        if (*token->text && *token->next->text &&
            !(is_edge && (token_is(token, "; { } )") || token_is(token->next, "; )"))) &&
            g_regex_match_simple("\\n\\s*#",
                                 text_format("%.*s", (int)(token->next->start - token->end),
                                             use->file->text + token->end),
                                 G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

static MathUse *use_of(SourceSet *set, const SourceFile *file, const SourceToken *head,
                       const char *operation) {
    MathUse *use = FIND(known, set->uses, known->head == head);
    if (use)
        return use;
    use = APPEND(set->uses, RECORD(MathUse, file, operation, head,
                                   .is_for_host_too = is_for_host(set, head, 0)));
    (text_equal(operation, "div") ? read_division : read_call)(set, use);
    if (use->obstacle)
        return use;
    size_t start = file->lines[use->whole.first->line - 1];
    if (has_directive(use))
        use->obstacle = "a preprocessor directive runs through it";
    else if (is_within(set, head, "constexpr consteval"))
        use->obstacle = "it is in a constexpr function";
    else if (!g_utf8_validate_len(file->text + start, file->lines[use->whole.last->line] - start,
                                  NULL))
        use->obstacle = "its line is not UTF-8, which a result cannot hold";
    return use;
}

// What the token would be a use of, if that is what compiles to `operation`.
static const char *operation_spelt(const SourceSet *set, const SourceToken *token,
                                   const char *operation) {
    bool is_rsqrt = text_equal(operation, "rsqrt");
    if (token_is(token, "/ /="))
        return (is_rsqrt || text_equal(operation, "div") || text_equal(operation, "rcp")) &&
                       !token_is(token->previous, "operator") &&
                       !(token_is_number(token->previous) && token_is_number(token->next) &&
                         start_of_dividend(token) == token->previous)
                   ? "div"
                   : NULL;
    const char *function = is_rsqrt ? "sqrtf" : operation;
    if (!token_is(token->next, "(") || !g_str_has_suffix(function, "f"))
        return NULL;
    if (token_is(token, "sincosf"))
        return text_equal(function, "sinf") || text_equal(function, "cosf") ? "sincosf" : NULL;
    FOR_EACH_DEFINITION (set, token)
        if (is_alias(macro) && names_function(macro->body, function))
            return function;
    return names_function(token, function) ? function : NULL;
}

static void collect(SourceSet *set, const SourceFile *file, const SourceToken *token,
                    const char *operation, int depth, MathUse ***uses) {
    const char *spelt = operation_spelt(set, token, operation);
    MathUse *use = spelt ? use_of(set, file, token, spelt) : NULL;
    if (use && !FIND(known, *uses, known == use))
        APPEND(*uses, use);
    FOR_EACH_DEFINITION (set, token)
        FOR_EACH_TOKEN (inner, macro->body)
            if (depth < MACRO_DEPTH && macro != token->macro)
                collect(set, home, inner, operation, depth + 1, uses);
}

MathUse **uses_at(SourceSet *set, const char *path, int line, const char *operation) {
    const SourceFile *file = FIND(known, set->files, text_equal(known->path, path));
    if (!file)
        return NULL;
    const SourceToken *token = file->code;
    while (*token->text && token->line < line)
        token = token->next;
    while (*token->previous->text && !token_is(token->previous, "; { }"))
        token = token->previous;
    MathUse **uses = NULL;
    for (; *token->text && (token->line <= line || !token_is(token->previous, "; { }"));
         token = token->next)
        collect(set, file, token, operation, 0, &uses);
    return uses;
}
