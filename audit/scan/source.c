#include "scan/source.h"

#include "project/project.h"

#include <string.h>

struct Sources {
    GHashTable *files; // of a GPtrArray of lines, by interned path
    GRegex *not_code;
    GRegex *acceptance;
    GRegex *spellings[FAMILY_COUNT][2]; // the standard one, and the intrinsic
};

Sources *sources_new(void) {
    static const char *const spellings[FAMILY_COUNT][2] = {
        [FAMILY_POW] = {"\\bpowf?\\b", "\\b__powf\\b"},
        [FAMILY_TRIG] = {"\\bh?(sin|cos|tan|sincos)f?\\b", "\\b__(sin|cos|tan|sincos)f\\b"},
        [FAMILY_LOG] = {"\\blog(2|10)?f?\\b", "\\b__log(2|10)?f\\b"},
        [FAMILY_EXP] = {"\\bexp(10)?f?\\b", "\\b__exp(10)?f\\b"},
        [FAMILY_TANH] = {"\\bh?tanhf?\\b", "\\b__tanhf\\b"},
        [FAMILY_DIV] = {"/|\\bfdividef\\b", "\\b__fdividef\\b"},
        [FAMILY_SQRT] = {"\\b(sqrt|hypot)f?\\b", "sqrt\\.approx"},
    };
    Sources *sources = RECORD(Sources, .files = g_hash_table_new(NULL, NULL));
    sources->not_code =
        g_regex_new("//.*|/\\*.*?(\\*/|$)|\"(\\\\.|[^\"\\\\])*\"|^\\s*#.*", 0, 0, NULL);
    sources->acceptance = g_regex_new("(?://|/\\*|#).*\\bmathaudit\\s*:?\\s*accept(?:ed)?\\b[\\s:]*"
                                      "([(\\[][^)\\]]*|(?:\\w+[-_][\\w-]+[\\s,]*)*)(.*)",
                                      G_REGEX_CASELESS, 0, NULL);
    for (int family = 0; family < FAMILY_COUNT; family++) {
        for (int i = 0; i < 2; i++)
            sources->spellings[family][i] = g_regex_new(spellings[family][i], 0, 0, NULL);
    }
    return sources;
}

static GPtrArray *read_lines(const char *path) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_build_text(path, NULL) : NULL;
    for (const char *line = text; line && *line;) {
        size_t length = strcspn(line, "\r\n");
        g_ptr_array_add(lines, g_strndup(line, length));
        line += length;
        line += *line == '\r';
        line += *line == '\n';
    }
    return lines;
}

const char *source_line(Sources *sources, Place place) {
    GPtrArray *lines = g_hash_table_lookup(sources->files, place.file);
    if (!lines) {
        lines = read_lines(place.file);
        g_hash_table_insert(sources->files, (char *)place.file, lines);
    }
    return place.line >= 1 && (guint)place.line <= lines->len ? lines->pdata[place.line - 1] : NULL;
}

enum { MAX_LINES_SEARCHED = 24 };

// The line without its comments and strings, or NULL.
static char *code_at(Sources *sources, Place place) {
    const char *line = source_line(sources, place);
    return line ? g_regex_replace_literal(sources->not_code, line, -1, 0, "", 0, NULL) : NULL;
}

// Whether the next line starts with an operator.
static bool continues(Sources *sources, Place place) {
    g_autofree char *next = code_at(sources, (Place){place.file, place.line + 1});
    return next && g_regex_match_simple("^\\s*[-+*/?:,)]", next, 0, 0);
}

static int find_in_statement(Sources *sources, const GRegex *spelling, Place start, Place *found) {
    int matches = 0;
    for (Place at = start; at.line - start.line < MAX_LINES_SEARCHED; at.line++) {
        g_autofree char *code = code_at(sources, at);
        if (code && g_regex_match(spelling, code, 0, NULL)) {
            *found = at;
            matches++;
        }
        // A closing bracket may end the head of an `if` or a macro call, which have no semicolon.
        if (!code || strpbrk(code, ";{}") ||
            (g_str_has_suffix(g_strchomp(code), ")") && !continues(sources, at)))
            break;
    }
    return matches;
}

static bool find_above(Sources *sources, const GRegex *spelling, Place start, Place *found) {
    for (*found = start; start.line - --found->line < MAX_LINES_SEARCHED;) {
        g_autofree char *code = code_at(sources, *found);
        if (!code || code[0] == '}')
            break;
        if (g_regex_match(spelling, code, 0, NULL))
            return true;
    }
    return false;
}

int source_find(Sources *sources, const Operation *operation, bool intrinsic, Place *place) {
    const GRegex *spelling = sources->spellings[operation->family][intrinsic];
    const Origin *origin = &operation->origin;
    int matches = find_in_statement(sources, spelling, origin->place, place);
    if (matches == 0 && origin->is_guess && !origin->library)
        matches = find_above(sources, spelling, origin->place, place);
    if (matches != 1)
        *place = origin->place;
    return matches;
}

bool source_spells(const Sources *sources, const char *code, Family family, bool intrinsic) {
    g_autofree char *text = g_utf8_make_valid(code, -1);
    return g_regex_match(sources->spellings[family][intrinsic], text, 0, NULL);
}

static bool names_a_rule(const char *text) {
    g_autofree char *lower = g_ascii_strdown(text, -1);
    for (const ScanRule *rule = scan_rules; rule < scan_rules + RULE_COUNT; rule++)
        if (strstr(lower, rule->name))
            return true;
    return false;
}

bool source_accepts(Sources *sources, Place place, const ScanRule *rule) {
    const char *line = source_line(sources, place);
    g_autoptr(GMatchInfo) match = NULL;
    if (!line || !g_regex_match(sources->acceptance, line, 0, &match))
        return false;
    g_autofree char *names = g_match_info_fetch(match, 1);
    g_autofree char *remark = g_match_info_fetch(match, 2);
    g_autofree char *pattern = g_strdup_printf("^$|\\b%s(?![\\w-])", rule->name);
    // "accept only exp-range" does not mean every rule.
    return g_regex_match_simple(pattern, !*names && names_a_rule(remark) ? remark : names,
                                G_REGEX_CASELESS, 0);
}
