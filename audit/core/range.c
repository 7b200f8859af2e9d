#include "core/range.h"

#include "core/number.h"

static int find_name(const RangeScope *scope, const char *name) {
    for (int a = 0; a < scope->arity; a++)
        if (g_str_equal(scope->names[a], name))
            return a;
    return -1;
}

static char *list_names(const RangeScope *scope) {
    GString *list = g_string_new(NULL);
    for (int a = 0; a < scope->arity; a++)
        g_string_append_printf(list, "%s%s", a ? ", " : "", scope->names[a]);
    return g_string_free(list, FALSE);
}

static bool parse_end(char *text, Type type, uint64_t *bits, GError **error) {
    if (!*g_strstrip(text))
        return fail_input(error, "an end is missing: write LO:HI, with inf for an open end");
    return number_parse(text, type, bits, error) &&
           (!bits_are_nan(type, *bits) ||
            fail_input(error, "NaN cannot be an end; the range 'all' holds it"));
}

static bool fail_reversed(const char *low, const char *high, GError **error) {
    return fail_input(error, "it is reversed, and so empty: write %s:%s", high, low);
}

static bool parse_span(char *low_text, char *high_text, Axis *axis, GError **error) {
    Type type = axis->type;
    uint64_t low = 0;
    uint64_t high = 0;
    if (!parse_end(low_text, type, &low, error) || !parse_end(high_text, type, &high, error))
        return false;
    if (type_is_float(type) && low_text != high_text) {
        low = bits_magnitude(type, low) ? low : type_sign_bit(type);
        high = bits_magnitude(type, high) ? high : 0;
    }
    if (ordinal_of(type, low) > ordinal_of(type, high))
        return fail_reversed(low_text, high_text, error);
    axis->first = ordinal_of(type, low);
    axis->last_position = ordinal_of(type, high) - axis->first;
    return true;
}

static bool parse_integers(char *low_text, char *high_text, Axis *axis, GError **error) {
    if (!type_is_float(axis->type))
        return parse_span(low_text, high_text, axis, error);
    uint64_t low = 0;
    uint64_t high = 0;
    if (!parse_end(low_text, TYPE_I64, &low, error) ||
        !parse_end(high_text, TYPE_I64, &high, error))
        return false;
    if ((int64_t)low > (int64_t)high)
        return fail_reversed(low_text, high_text, error);
    int64_t largest = INT64_C(1) << type_precision(axis->type);
    axis->kind = AXIS_INTEGERS;
    axis->first = low;
    axis->last_position = high - low;
    if ((int64_t)low >= -largest && (int64_t)high <= largest)
        return true;
    return fail_input(error, "%s cannot hold every integer beyond %s", type_cuda_name(axis->type),
                      number_grouped((uint64_t)largest).text);
}

static bool parse_spec(const char *spec, const RangeScope *scope, Axis *axis, GError **error) {
    if (!*spec)
        return fail_input(error, "it is empty: write LO:HI, one value, int:LO:HI or all");
    int other = find_name(scope, spec);
    if (other >= 0) {
        axis->kind = AXIS_TIED;
        axis->tied_to = other;
        axis->last_position = 0;
        return scope->types[other] == axis->type ||
               fail_input(error, "%s is of another type, %s", spec,
                          type_cuda_name(scope->types[other]));
    }
    if (g_str_equal(spec, "all"))
        return true;
    g_auto(GStrv) parts = g_strsplit(spec, ":", -1);
    guint count = g_strv_length(parts);
    bool integers = g_str_equal(parts[0], "int");
    if (integers && count == 3)
        return parse_integers(parts[1], parts[2], axis, error);
    if (!integers && count <= 2)
        return parse_span(parts[0], parts[count - 1], axis, error);
    return fail_input(error, "write LO:HI, one value, int:LO:HI, all or an argument's name");
}

static bool parse_range(const char *text, const RangeScope *scope, Axis *axes, GError **error) {
    g_auto(GStrv) sides = g_strsplit(*text ? text : " ", "=", 2);
    g_autofree char *names = list_names(scope);
    int argument = sides[1] ? find_name(scope, g_strstrip(sides[0])) : 0;
    if (argument < 0 || scope->arity == 0)
        return fail_input(error, "there is no argument '%s'; the arguments are %s", sides[0],
                          names);
    if (!sides[1] && scope->needs_names)
        return fail_input(error, "say which of %s it is for, as in %s=%s", names, scope->names[0],
                          text);
    if (axes[argument].given)
        return fail_input(error, "%s has a range already", scope->names[argument]);
    axes[argument].given = true;
    return parse_spec(g_strstrip(sides[1] ? sides[1] : sides[0]), scope, &axes[argument], error);
}

static bool resolve_ties(const RangeScope *scope, Axis *axes, GError **error) {
    for (int a = 0; a < scope->arity; a++) {
        for (int steps = 0; axes[a].kind == AXIS_TIED && axes[axes[a].tied_to].kind == AXIS_TIED;
             steps++) {
            if (steps == scope->arity)
                return fail_input(error,
                                  "the ranges name each other in a cycle through %s: give one of "
                                  "them numbers",
                                  scope->names[a]);
            axes[a].tied_to = axes[axes[a].tied_to].tied_to;
        }
    }
    return true;
}

bool ranges_parse(const char *const *texts, const RangeScope *scope, Axis *axes, GError **error) {
    for (int a = 0; a < scope->arity; a++)
        axes[a] = (Axis){.type = scope->types[a], .last_position = type_mask(scope->types[a])};
    for (; texts && *texts; texts++)
        if (!parse_range(*texts, scope, axes, error))
            return fail_within(error, "range '%s': ", *texts);
    return resolve_ties(scope, axes, error);
}

char *range_echo(const Axis *axis, const char *const *names) {
    if (axis->kind == AXIS_TIED)
        return g_strdup(names[axis->tied_to]);
    if (axis->last_position == type_mask(axis->type))
        return g_strdup("all");
    uint64_t low = axis_bits(axis, 0);
    uint64_t high = axis_bits(axis, axis->last_position);
    if (axis->kind == AXIS_INTEGERS)
        return g_strdup_printf("int:%.0f:%.0f", value_of(axis->type, low),
                               value_of(axis->type, high));
    if (low == high)
        return g_strdup(number_decimal(axis->type, low).text);
    if (type_is_float(axis->type) && bits_magnitude(axis->type, low) == 0)
        low = 0;
    return g_strdup_printf("%s:%s", number_decimal(axis->type, low).text,
                           number_decimal(axis->type, high).text);
}
