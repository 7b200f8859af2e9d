#include "scan/wording.h"

#include "core/number.h"
#include "core/shell.h"

#include <stdlib.h>
#include <string.h>

static bool is_named(const Operation *operation, const char *function) {
    return strcmp(operation->function, function) == 0;
}

// A negative number has no real power then, so the precise build gives NaN as well.
static bool has_fractional_exponent(const Operation *power) {
    return power->has_constant && power->constant != truncf(power->constant);
}

const ScanRule *sighting_rule(const Sighting *sighting) {
    return &scan_rules[sighting->cause == CAUSE_HAND ? RULE_HAND : sighting->operation.family];
}

Severity sighting_severity(const Sighting *sighting) {
    const Operation *operation = &sighting->operation;
    if (operation->never_negative)
        return SEVERITY_NOTE;
    if (operation->truncated)
        return SEVERITY_WARNING;
    if (operation->family == FAMILY_POW &&
        (sighting->cause == CAUSE_HAND || has_fractional_exponent(operation)))
        return SEVERITY_WARNING;
    return sighting_rule(sighting)->severity;
}

static char *literal_of(const Operation *operation) {
    if (!operation->has_constant || !isfinite(operation->constant))
        return g_strdup("y");
    NumberText number = number_decimal(TYPE_F32, float_bits(operation->constant));
    return g_strconcat(number.text, strpbrk(number.text, ".e") ? "f" : ".0f", NULL);
}

static char *expression_of(const Sighting *sighting) {
    const Operation *operation = &sighting->operation;
    bool by_hand = sighting->cause == CAUSE_HAND;
    g_autofree char *second = literal_of(operation);
    if (is_named(operation, "powf"))
        return g_strdup_printf("%spowf(x, %s)", by_hand ? "__" : "", second);
    if (is_named(operation, "div"))
        return g_strdup_printf(by_hand ? "__fdividef(x, %s)" : "x / %s", second);
    if (is_named(operation, "rcp"))
        return g_strdup(by_hand ? "__fdividef(1.0f, x)" : "1.0f / x");
    if (is_named(operation, "rsqrt"))
        return g_strdup(by_hand ? "rsqrtf(x)" : "1.0f / sqrtf(x)");
    bool has_intrinsic = !operation->is_bare && operation->family != FAMILY_SQRT;
    return g_strdup_printf("%s%s(x)", by_hand && has_intrinsic ? "__" : "", operation->function);
}

static const char *risk_of(const Operation *operation) {
    if (operation->never_negative)
        return "loses accuracy, and is NaN for 0 to the power 0; this base cannot be negative";
    if (operation->family == FAMILY_POW && has_fractional_exponent(operation))
        return "loses accuracy; with this exponent a negative base is NaN in any build";
    if (operation->truncated)
        return "is cut to an integer here, so an exact quotient can come out wrong by one";
    return scan_rules[operation->family].risk;
}

char *sighting_message(const Sighting *sighting) {
    static const char *const when[] = {[CAUSE_FLAG] = "under --use_fast_math",
                                       [CAUSE_HAND] = "with or without the flag",
                                       [CAUSE_PTX] = "in this PTX"};
    g_autofree char *expression = expression_of(sighting);
    const Origin *origin = &sighting->operation.origin;
    g_autofree char *header = origin->library ? g_filename_display_basename(origin->library) : NULL;
    g_autofree char *where = header ? g_strdup_printf(" in <%s>", header)
                                    : g_strdup(origin->in_assembly ? " in assembly" : "");
    return g_strdup_printf("%s%s is approximate %s: it %s", expression, where,
                           when[sighting->cause], risk_of(&sighting->operation));
}

char *sighting_remedy(const Sighting *sighting) {
    const Operation *operation = &sighting->operation;
    if (operation->family == FAMILY_POW && operation->has_constant) {
        if (operation->constant == 2)
            return g_strdup("write x * x");
        if (operation->constant == 3)
            return g_strdup("write x * x * x");
        if (operation->constant == 0.5f)
            return g_strdup("write sqrtf(x)");
    }
    if (operation->family == FAMILY_POW && sighting->cause != CAUSE_HAND &&
        (operation->never_negative || has_fractional_exponent(operation)))
        return g_strdup(
            "if the accuracy is not enough, call powf in a unit built without the flag");
    return g_strdup(sighting_rule(sighting)->remedy);
}

char *sighting_command(const Sighting *sighting) {
    g_autofree char *expression = expression_of(sighting);
    // Truncation goes wrong at exact quotients, which a sample of all floats hardly ever meets.
    bool truncated = sighting->operation.truncated;
    const char *range = truncated && !is_named(&sighting->operation, "rcp") ? "int:LO:HI" : "LO:HI";
    GString *command = g_string_new(NULL);
    g_string_printf(command, truncated ? "mathaudit --expr 'truncf(%s)'" : "mathaudit --expr '%s'",
                    expression);
    g_string_append_printf(command, " --range x=%s", range);
    if (strchr(expression, 'y'))
        g_string_append_printf(command, " --range y=%s", range);
    return g_string_free(command, false);
}

// Reads the Itanium mangling of a function at file scope whose parameters are all numbers. nvcc
// wraps a static one in a namespace of its own making.
static char *plain_function_name(const char *mangled, size_t *parameters) {
    if (!mangled || !g_str_has_prefix(mangled, "_Z"))
        return NULL;
    bool is_wrapped = mangled[2] == 'N';
    char *name = (char *)mangled + 2 + (is_wrapped || mangled[2] == 'L');
    size_t length = strtoul(name, &name, 10);
    if (is_wrapped && g_str_has_prefix(name, "_INTERNAL_") && length < strlen(name))
        length = strtoul(name + length, &name, 10);
    if (length == 0 || length >= strlen(name) || (is_wrapped && name[length] != 'E'))
        return NULL;
    const char *types = name + length + is_wrapped;
    *parameters = strlen(types);
    return *types && strspn(types, "fdij") == *parameters ? g_strndup(name, length) : NULL;
}

// With no build to take them from, the command repeats the unit's include paths and definitions.
static void append_unit_options(GString *command, const Unit *unit) {
    for (char **include = unit->includes; *include; include++) {
        if (g_str_has_prefix(*include, "-I"))
            shell_append_option(command, "-I", *include + strlen("-I"));
        else if (g_str_has_prefix(*include, "-isystem="))
            shell_append_option(command, "-I", *include + strlen("-isystem="));
    }
    for (char **definition = unit->definitions; *definition; definition++)
        if (g_str_has_prefix(*definition, "-D"))
            shell_append_option(command, "-D", *definition + strlen("-D"));
}

char *sighting_function_command(const Sighting *sighting, const char *file, const Unit *unit,
                                const char *build_path) {
    size_t parameters = 0;
    g_autofree char *name = plain_function_name(sighting->operation.origin.function, &parameters);
    if (!name || sighting->cause == CAUSE_PTX)
        return NULL;
    GString *command = g_string_new("mathaudit");
    shell_append_option(command, "--source", file);
    shell_append_option(command, "--entry", name);
    if (build_path)
        shell_append_option(command, "-p", build_path);
    else
        append_unit_options(command, unit);
    g_string_append_printf(command, " --range %sLO:HI", parameters > 1 ? "ARG=" : "");
    return g_string_free(command, false);
}
