#include "subject/catalogue.h"

#include "core/number.h"
#include "core/strings.h"

// 2^-21.41
#define FAST_ABSOLUTE_BOUND 3.588787907149952e-07
#define FLOAT_PI 0x1.921fb6p+1

// clang-format off
#define TYPICAL(low, high) {{low, high}, {low, high}}
#define TYPICAL_PAIR(low, high, other_low, other_high) {{low, high}, {other_low, other_high}}
#define UNDER(part, bound) .changed_by = PART_##part, .changed_bound = bound

#define EVERYWHERE(...) {.low = -INFINITY, .high = INFINITY, .inside = {__VA_ARGS__}}
#define UNDOCUMENTED EVERYWHERE(RULE_NONE, 0, 0)
#define ULPS(n) EVERYWHERE(RULE_FLOATS, n, 0)
#define ULPS_OUTSIDE(n, from, to) {.low = (from), .high = (to), .outside = {RULE_FLOATS, n, 0}}
#define BESSEL(n, absolute) {.of_magnitude = true, .high = 8 - 0x1p-50, \
                             .inside = {RULE_FLOATS, n, 0}, .outside = {RULE_ABS, absolute, 0}}
#define LOGARITHM(absolute, n) {.low = 0.5, .high = 2, \
                                .inside = {RULE_ABS, absolute, 0}, .outside = {RULE_FLOATS, n, 0}}
#define FAST_DIV {.argument = 1, .of_magnitude = true, .low = 0x1p-126, .high = 0x1p126, \
                  .inside = {RULE_FLOATS, 2, 0}}
#define FAST_EXP EVERYWHERE(RULE_FLOATS, 2, 1.173)
#define FAST_EXP10 EVERYWHERE(RULE_FLOATS, 2, 2.97)
#define FAST_LOG LOGARITHM(FAST_ABSOLUTE_BOUND, 3)
#define FAST_LOG2 LOGARITHM(0x1p-22, 2)
#define FAST_LOG10 LOGARITHM(0x1p-24, 3)
#define FAST_TANH EVERYWHERE(RULE_REL, 0x1p-11, 0)
#define FAST_TRIG {.low = -FLOAT_PI, .high = FLOAT_PI, .inside = {RULE_ABS, FAST_ABSOLUTE_BOUND, 0}}

#define MEASURED .is_measured = true
#define SAFE_POW(reach, n) {.argument = 1, .of_magnitude = true, .high = (reach), \
                            .inside = {RULE_FLOATS, n, 0}, .outside = {RULE_FLOATS, 3300, 0}}
#define SAFE_TRIG {.of_magnitude = true, .high = 0x1p22, .inside = {RULE_ABS, 8e-7, 0}}

// As the table spells an arity.
enum { ARITY_1 = 1, ARITY_2, ARITY_3, ARITY_4, ARITY_WITH_INTEGER };

#define ROW(type, id, name, arity, expression, exact, range, ...) \
    {#type "_" #id, name, #expression, exact, TYPE_##type, \
     ARITY_##arity == ARITY_WITH_INTEGER ? 2 : ARITY_##arity, ARITY_##arity == ARITY_WITH_INTEGER, \
     range, .bound = __VA_ARGS__},
// clang-format on

static const CatalogueRow all_rows[] = {
#include "catalogue/rows.def"
};

const CatalogueRow *catalogue_rows(size_t *count) {
    *count = G_N_ELEMENTS(all_rows);
    return all_rows;
}

static bool is_called(const CatalogueRow *row, const char *name) {
    size_t length = strlen(name);
    return strncmp(row->name, name, length) == 0 &&
           (row->name[length] == '\0' || row->name[length] == '.');
}

static bool fail_unknown(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(all_rows) + 1] = {NULL};
    for (size_t r = 0; r < G_N_ELEMENTS(all_rows); r++)
        names[r] = all_rows[r].name;
    return fail_input(error,
                      "unknown function '%s': did you mean %s? 'mathaudit list' has them all", name,
                      nearest_name(name, names));
}

bool catalogue_find(const char *name, const Type *type, const CatalogueRow ***rows,
                    GError **error) {
    const CatalogueRow *first = NULL;
    size_t before = list_length(*rows);
    for (const CatalogueRow *row = all_rows; row < all_rows + G_N_ELEMENTS(all_rows); row++) {
        if (!is_called(row, name))
            continue;
        first = first ? first : row;
        if (row->type == (type ? *type : first->type))
            APPEND(*rows, row);
    }
    if (!first)
        return fail_unknown(name, error);
    return list_length(*rows) > before ||
           fail_input(error, "%s is a function of %s, which is not the type asked for: drop --type",
                      name, type_name(first->type));
}

const Bound *catalogue_bound(const CatalogueRow *row, FloatMode mode) {
    const bool is_on[] = {[PART_NONE] = false,
                          [PART_INTRINSICS] = mode.intrinsics,
                          [PART_APPROX_DIV] = mode.approx_div,
                          [PART_APPROX_SQRT] = mode.approx_sqrt};
    return is_on[row->changed_by] ? &row->changed_bound : &row->bound;
}

// As the #if of kernels/catalogue/f16.def has it.
int catalogue_least_arch(const CatalogueRow *row) {
    return row->type == TYPE_BF16 && g_str_equal(row->name, "__hfma") ? 80 : 0;
}
