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

// A plain space is not among them, since it may separate columns.
static const char *const SEPARATORS[] = {",", ".", "'", "\u2019", "\u00a0", "\u202f"};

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

// Where the first thousands separator would stand, or NULL if the number cannot have one.
static const char *after_leading_group(const char *number) {
    const char *digits = number + strcspn(number, DIGITS ".,");
    size_t lead = strspn(digits, DIGITS);
    return lead >= 1 && lead <= 3 && digits[0] != '0' ? digits + lead : NULL;
}

static bool may_be_thousands(const char *number) {
    const char *mark = after_leading_group(number);
    return mark && (*mark == '.' || *mark == ',') && strspn(mark + 1, DIGITS) == 3 &&
           mark[4] == '\0';
}

// Copies a number without its thousands separators, where it or an earlier one shows what they are.
static bool ungroup(const char *cell, DecimalMark *mark, char *number) {
    const char *rest = after_leading_group(cell);
    size_t s = 0;
    while (rest && s < G_N_ELEMENTS(SEPARATORS) && !g_str_has_prefix(rest, SEPARATORS[s]))
        s++;
    if (!rest || s == G_N_ELEMENTS(SEPARATORS) ||
        (may_be_thousands(cell) && *rest != mark->separator))
        return false;
    size_t size = strlen(SEPARATORS[s]);
    const char *first = rest;
    number = mempcpy(number, cell, (size_t)(rest - cell));
    for (; g_str_has_prefix(rest, SEPARATORS[s]) && strspn(rest + size, DIGITS) == 3;
         rest += size + 3)
        number = mempcpy(number, rest + size, 3);
    if (rest == first || *rest == *first || !strchr(".,", *rest))
        return false;
    g_stpcpy(number, rest);
    mark->separator = *first;
    return true;
}

static bool note_mark(const char *cell, size_t line, DecimalMark *mark, GError **error) {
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
    mark->certain = mark->certain || *found == mark->customary || !may_be_thousands(cell);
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
    return fail_input(
        error, "'%s' is not a number: write one like -1.5, 2e-3, 0x1p-4, inf or nan, with no unit",
        excerpt);
}

static bool parse(const char *cell, Type type, uint64_t *bits, GError **error) {
    char plain[MAX_NUMBER_BYTES];
    respell(cell, plain);
    uint64_t ignored = 0;
    if (number_parse(plain, type, bits, NULL))
        return true;
    return number_parse(plain, TYPE_F64, &ignored, NULL) ? number_parse(plain, type, bits, error)
                                                         : fail_cell(cell, error);
}

bool cell_parse(const char *cell, size_t line, DecimalMark *mark, Type type, uint64_t *bits,
                GError **error) {
    if (strlen(cell) >= MAX_NUMBER_BYTES)
        return fail_cell(cell, error);
    char ungrouped[MAX_NUMBER_BYTES];
    const char *number = ungroup(cell, mark, ungrouped) ? ungrouped : cell;
    if (mark->mark && mark->mark == mark->separator)
        return fail_input(error,
                          "the '%c' separates thousands, but was a decimal mark on line %zu: save "
                          "the numbers with no thousands separators",
                          mark->mark, mark->line);
    return parse(number, type, bits, error) && note_mark(number, line, mark, error);
}

bool cell_is_number(const char *cell) {
    uint64_t bits = 0;
    return cell_parse(cell, 0, &(DecimalMark){0}, TYPE_F64, &bits, NULL);
}
