// The rule, message, remedy and commands for one approximate operation that a scan found.
#include "scan/sites.h"

#include "config.h"
#include "core/number.h"
#include "core/strings.h"
#include "subject/declarations.h"

#include <stdlib.h>
#include <string.h>

static bool is_named(const Operation *operation, const char *function) {
    return strcmp(operation->function, function) == 0;
}

// A negative number has no real power then, so the precise build gives NaN as well.
static bool has_fractional_exponent(const Operation *power) {
    return power->has_constant && power->constant != truncf(power->constant);
}

const ScanRule *occurrence_rule(const Occurrence *occurrence) {
    return &scan_rules[occurrence->cause == CAUSE_HAND ? RULE_HAND : occurrence->operation.family];
}

Severity occurrence_severity(const Occurrence *occurrence) {
    const Operation *operation = &occurrence->operation;
    if (operation->never_negative)
        return SEVERITY_NOTE;
    if (operation->truncated)
        return SEVERITY_WARNING;
    if (operation->family == FAMILY_POW &&
        (occurrence->cause == CAUSE_HAND || has_fractional_exponent(operation)))
        return SEVERITY_WARNING;
    return occurrence_rule(occurrence)->severity;
}

static char *literal_of(const Operation *operation) {
    if (!operation->has_constant || !isfinite(operation->constant))
        return g_strdup("y");
    NumberText number = number_decimal(TYPE_F32, float_bits(operation->constant));
    return g_strconcat(number.text, strpbrk(number.text, ".e") ? "f" : ".0f", NULL);
}

static char *expression_of(const Occurrence *occurrence) {
    const Operation *operation = &occurrence->operation;
    bool by_hand = occurrence->cause == CAUSE_HAND;
    g_autofree char *second = literal_of(operation);
    const char *prefix = by_hand ? "__" : "";
    if (operation->mnemonic)
        return g_strdup(operation->mnemonic);
    if (operation->inner)
        return g_strdup_printf("%s%s(%s%s(x))", prefix, operation->function,
                               g_str_equal(operation->inner, "exp2f") ? "" : prefix,
                               operation->inner);
    if (is_named(operation, "powf"))
        return g_strdup_printf("%spowf(x, %s)", prefix, second);
    if (is_named(operation, "div"))
        return g_strdup_printf(by_hand ? "__fdividef(x, %s)" : "x / %s", second);
    if (is_named(operation, "rcp"))
        return g_strdup(by_hand ? "__fdividef(1.0f, x)" : "1.0f / x");
    if (is_named(operation, "rsqrt"))
        return g_strdup(by_hand ? "rsqrtf(x)" : "1.0f / sqrtf(x)");
    bool has_intrinsic = !operation->is_bare && operation->family != FAMILY_SQRT;
    return g_strdup_printf("%s%s(x)", has_intrinsic ? prefix : "", operation->function);
}

static const char *risk_of(const Operation *operation) {
    if (operation->mnemonic)
        return "is not correctly rounded, and may have far fewer good bits than its type";
    if (g_strcmp0(operation->inner, "expf") == 0)
        return "is infinite where expf gives 0, which under the flag is below -87.3";
    if (g_strcmp0(operation->inner, "exp10f") == 0)
        return "is infinite where exp10f gives 0, which under the flag is below -37.9";
    if (operation->inner)
        return "is infinite where exp2f gives 0, which under the flag is below -126";
    if (operation->never_negative)
        return "loses accuracy, and is NaN for 0 to the power 0; this base cannot be negative";
    if (operation->family == FAMILY_POW && has_fractional_exponent(operation))
        return "loses accuracy; with this exponent a negative base is NaN in any build";
    if (operation->truncated)
        return "is cut to an integer here, so an exact quotient can come out wrong by one";
    return scan_rules[operation->family].risk;
}

char *occurrence_message(const Occurrence *occurrence) {
    static const char *const when[] = {[CAUSE_FLAG] = "under --use_fast_math",
                                       [CAUSE_HAND] = "with or without the flag",
                                       [CAUSE_PTX] = "in this PTX"};
    g_autofree char *expression = expression_of(occurrence);
    const Origin *origin = &occurrence->operation.origin;
    g_autofree char *header = origin->library ? g_filename_display_basename(origin->library) : NULL;
    g_autofree char *where = header ? g_strdup_printf(" in <%s>", header)
                                    : g_strdup(origin->in_assembly ? " in assembly" : "");
    return g_strdup_printf("%s%s is approximate %s: it %s", expression, where,
                           when[occurrence->cause], risk_of(&occurrence->operation));
}

char *occurrence_remedy(const Occurrence *occurrence) {
    const Operation *operation = &occurrence->operation;
    if (operation->inner)
        return g_strdup("stay with logarithms: logf(expf(x) * s) is x + logf(s)");
    if (strstr(operation->function, ".f64") && occurrence->cause == CAUSE_PTX)
        return g_strdup("if that accuracy is not enough, use rcp.rn.f64 and sqrt.rn.f64");
    if (operation->family == FAMILY_POW && operation->has_constant) {
        if (operation->constant == 2)
            return g_strdup("write x * x");
        if (operation->constant == 3)
            return g_strdup("write x * x * x");
        if (operation->constant == 0.5f)
            return g_strdup("write sqrtf(x)");
    }
    if (operation->family == FAMILY_POW && occurrence->cause != CAUSE_HAND &&
        (operation->never_negative || has_fractional_exponent(operation)))
        return g_strdup(
            "if the accuracy is not enough, call powf in a unit built without the flag");
    return g_strdup(occurrence_rule(occurrence)->remedy);
}

// A range that shows the operation's risk.
static const char *telling_range(const Operation *operation) {
    static const char *const ranges[FAMILY_COUNT] = {
        [FAMILY_POW] = "-4:4",    [FAMILY_TRIG] = "-1000:1000", [FAMILY_LOG] = "0.5:2",
        [FAMILY_EXP] = "-100:80", [FAMILY_TANH] = "-10:10",     [FAMILY_DIV] = "1:1000",
        [FAMILY_SQRT] = "1:1000"};
    if (operation->inner)
        return "-150:0";
    if (operation->family == FAMILY_POW &&
        (operation->never_negative || has_fractional_exponent(operation)))
        return "0:4";
    // Truncation goes wrong at exact quotients, which a sample of all floats hardly ever meets.
    if (operation->truncated)
        return is_named(operation, "rcp") ? "0.001:1" : "int:1:1000";
    return ranges[operation->family];
}

char *occurrence_command(const Occurrence *occurrence) {
    const Operation *operation = &occurrence->operation;
    if (operation->mnemonic) // no expression stands for it
        return g_strconcat("mathaudit rules ", occurrence_rule(occurrence)->name, NULL);
    g_autofree char *expression = expression_of(occurrence);
    const char *range = telling_range(operation);
    GString *command = g_string_new(NULL);
    g_string_printf(
        command, operation->truncated ? "mathaudit --expr 'truncf(%s)'" : "mathaudit --expr '%s'",
        expression);
    g_string_append_printf(command, " --range x=%s", range);
    if (strchr(expression, 'y'))
        g_string_append_printf(command, " --range y=%s", range);
    return g_string_free(command, false);
}

char *target_name(Architecture target) {
    return g_strdup_printf("sm_%d%s", target.number, target.suffix);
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

// A mangled name tells neither the result's type nor whether the name is overloaded.
static bool is_only_and_gives_number(const char *file, const Unit *unit, const char *name) {
    g_autoptr(GPtrArray) all = declarations_of(file, (const char *const *)unit->includes);
    g_autofree char *pattern = g_strdup_printf(
        "\\b(float|double|bool|int|unsigned|char|short|long|u?int\\d+_t)( __\\w+__)* %s ?\\(",
        name);
    int count = 0;
    bool gives_number = false;
    for (guint d = 0; d < all->len; d++) {
        const Declaration *declaration = all->pdata[d];
        if (!g_str_equal(declaration->name, name))
            continue;
        count++;
        gives_number = g_regex_match_simple(pattern, declaration->head, G_REGEX_RAW, 0);
    }
    return count == 1 && gives_number;
}

// It names the unit and not the site's file, since a header need not compile by itself.
char *occurrence_function_command(const Occurrence *occurrence, const ScannedUnit *scanned,
                                  const char *root, const ScanRequest *request) {
    const Origin *origin = &occurrence->operation.origin;
    size_t parameters = 0;
    g_autofree char *name = plain_function_name(origin->function, &parameters);
    if (!name || occurrence->cause == CAUSE_PTX || parameters > MAX_ARGUMENTS || scanned->failure ||
        !is_only_and_gives_number(origin->place.file, scanned->unit, name))
        return NULL;
    g_autofree char *file = path_shown(root, scanned->unit->file);
    g_autofree char *target = target_name(scanned->target);
    GString *command = g_string_new("mathaudit");
    shell_append_option(command, "--source", file);
    shell_append_option(command, "--entry", name);
    gsize bare = command->len;
    bool has_build = request->build_path && !g_str_equal(request->build_path, "-");
    if (has_build)
        shell_append_option(command, "-p", request->build_path);
    else
        append_build_flags(command, scanned->unit, NULL);
    if (has_build ? request->arch != NULL
                  : request->build_path || command->len > bare ||
                        scanned->target.number != MODELLED_ARCHITECTURE)
        shell_append_option(command, "--arch", target);
    return g_string_free(command, false);
}
