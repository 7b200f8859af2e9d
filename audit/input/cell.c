#include "input/cell.h"

#include "core/number.h"
#include "input/record.h"

#define DIGITS "0123456789"

// The exact decimal form of a double has up to 1,077 characters.
enum { MAX_NUMBER_BYTES = 2048 };

static const struct {
    const char *written;
    const char *meant;
} SPELLINGS[] = {{"\u2212", "-"}, {"\u221e", "inf"}, {",", "."}};

DecimalMark decimal_mark_for(char delimiter) {
    return (DecimalMark){.customary = delimiter == ';' ? ',' : '.'};
}

// No spelling grows, so `plain` needs no more room than the cell.
static void respell(const char *cell, char *plain) {
    while (*cell) {
        size_t s = 0;
        while (s < G_N_ELEMENTS(SPELLINGS) &&
               (*cell != *SPELLINGS[s].written || !g_str_has_prefix(cell, SPELLINGS[s].written)))
            s++;
        if (s == G_N_ELEMENTS(SPELLINGS)) {
            *plain++ = g_ascii_tolower(*cell++);
        } else {
            plain = g_stpcpy(plain, SPELLINGS[s].meant);
            cell += strlen(SPELLINGS[s].written);
        }
    }
    *plain = '\0';
}

static bool may_be_thousands(const char *plain) {
    const char *digits = plain + (*plain == '-' || *plain == '+');
    size_t lead = strspn(digits, DIGITS);
    return lead >= 1 && lead <= 3 && digits[0] != '0' && digits[lead] == '.' &&
           strspn(digits + lead + 1, DIGITS) == 3 && digits[lead + 4] == '\0';
}

static bool note_mark(const char *cell, const char *plain, size_t line, DecimalMark *mark,
                      GError **error) {
    const char *found = strpbrk(cell, ".,");
    if (!found)
        return true;
    if (!mark->mark) {
        mark->mark = *found;
        mark->line = line;
        g_strlcpy(mark->example, cell, sizeof mark->example);
    }
    if (*found != mark->mark)
        return fail_input(error,
                          "'%s' has a '%c' where line %zu has a '%c': use one decimal mark, and no "
                          "thousands separators",
                          cell, *found, mark->line, mark->mark);
    mark->certain = mark->certain || *found == mark->customary || !may_be_thousands(plain);
    return true;
}

bool decimal_mark_check(const DecimalMark *mark, GError **error) {
    return !mark->mark || mark->certain ||
           fail_input(error,
                      "line %zu: the '%c' in '%s' may be a decimal mark or separate thousands: "
                      "write decimals with '%c', and no thousands separators",
                      mark->line, mark->mark, mark->example, mark->customary);
}

static bool fail_cell(const char *cell, GError **error) {
    if (*cell == '\0')
        return fail_input(error, "the cell is empty: fill it in, write nan, or remove the row");
    g_autofree char *excerpt = text_excerpt(cell, strlen(cell));
    return fail_input(error,
                      "'%s' is not a number: write one like -1.5, 2e-3, 0x1p-4, inf or nan, with "
                      "no unit or thousands separator",
                      excerpt);
}

static bool parse(const char *cell, char *plain, Type type, uint64_t *bits, GError **error) {
    respell(strlen(cell) < MAX_NUMBER_BYTES ? cell : "", plain);
    uint64_t ignored = 0;
    if (number_parse(plain, type, bits, NULL))
        return true;
    return number_parse(plain, TYPE_F64, &ignored, NULL) ? number_parse(plain, type, bits, error)
                                                         : fail_cell(cell, error);
}

bool cell_parse(const char *cell, size_t line, DecimalMark *mark, Type type, uint64_t *bits,
                GError **error) {
    char plain[MAX_NUMBER_BYTES];
    return parse(cell, plain, type, bits, error) && note_mark(cell, plain, line, mark, error);
}

bool cell_is_number(const char *cell) {
    char plain[MAX_NUMBER_BYTES];
    uint64_t bits = 0;
    return parse(cell, plain, TYPE_F64, &bits, NULL);
}
