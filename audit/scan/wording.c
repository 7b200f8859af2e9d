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

static const char *literal_of(const Operation *operation) {
    if (!operation->has_constant || !isfinite(operation->constant))
        return "y";
    NumberText number = number_decimal(TYPE_F32, float_bits(operation->constant));
    return text_format("%s%s", number.text, strpbrk(number.text, ".e") ? "f" : ".0f");
}

static const char *expression_of(const Occurrence *occurrence) {
    const Operation *operation = &occurrence->operation;
    bool by_hand = occurrence->cause == CAUSE_HAND;
    const char *second = literal_of(operation);
    const char *prefix = by_hand ? "__" : "";
    if (operation->mnemonic)
        return operation->mnemonic;
    if (operation->inner)
        return text_format("%s%s(%s%s(x))", prefix, operation->function,
                           g_str_equal(operation->inner, "exp2f") ? "" : prefix, operation->inner);
    if (is_named(operation, "powf"))
        return text_format("%spowf(x, %s)", prefix, second);
    if (is_named(operation, "div"))
        return text_format(by_hand ? "__fdividef(x, %s)" : "x / %s", second);
    if (is_named(operation, "rcp"))
        return by_hand ? "__fdividef(1.0f, x)" : "1.0f / x";
    if (is_named(operation, "rsqrt"))
        return by_hand ? "rsqrtf(x)" : "1.0f / sqrtf(x)";
    bool has_intrinsic = !operation->is_bare && operation->family != FAMILY_SQRT;
    return text_format("%s%s(x)", has_intrinsic ? prefix : "", operation->function);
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

const char *occurrence_message(const Occurrence *occurrence) {
    static const char *const when[] = {[CAUSE_FLAG] = "under --use_fast_math",
                                       [CAUSE_HAND] = "with or without the flag",
                                       [CAUSE_PTX] = "in this PTX"};
    const char *expression = expression_of(occurrence);
    const Origin *origin = &occurrence->operation.origin;
    g_autofree char *header = origin->library ? g_filename_display_basename(origin->library) : NULL;
    const char *where = header                ? text_format(" in <%s>", header)
                        : origin->in_assembly ? " in assembly"
                                              : "";
    return text_format("%s%s is approximate %s: it %s", expression, where, when[occurrence->cause],
                       risk_of(&occurrence->operation));
}

const char *occurrence_remedy(const Occurrence *occurrence) {
    const Operation *operation = &occurrence->operation;
    if (operation->inner)
        return "stay with logarithms: logf(expf(x) * s) is x + logf(s)";
    if (strstr(operation->function, ".f64") && occurrence->cause == CAUSE_PTX)
        return "if that accuracy is not enough, use rcp.rn.f64 and sqrt.rn.f64";
    if (operation->family == FAMILY_POW && operation->has_constant) {
        if (operation->constant == 2)
            return "write x * x";
        if (operation->constant == 3)
            return "write x * x * x";
        if (operation->constant == 0.5f)
            return "write sqrtf(x)";
    }
    if (operation->family == FAMILY_POW && occurrence->cause != CAUSE_HAND &&
        (operation->never_negative || has_fractional_exponent(operation)))
        return "if the accuracy is not enough, call powf in a unit built without the flag";
    return occurrence_rule(occurrence)->remedy;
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

const char *occurrence_command(const Occurrence *occurrence) {
    const Operation *operation = &occurrence->operation;
    if (operation->mnemonic) // no expression stands for it
        return text_format("mathaudit rules %s", occurrence_rule(occurrence)->name);
    const char *expression = expression_of(occurrence);
    const char *range = telling_range(operation);
    const char *second = strchr(expression, 'y') ? text_format(" --range y=%s", range) : "";
    return text_format("mathaudit --expr '%s' --range x=%s%s",
                       operation->truncated ? text_format("truncf(%s)", expression) : expression,
                       range, second);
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

// Many sites ask for the same ones.
static Declaration **declarations_in(const char *file, const Unit *unit) {
    static GData *known;
    const char *key = text_format("%p %s", (const void *)unit, file);
    if (!g_datalist_get_data(&known, key))
        g_datalist_set_data(&known, key, declarations_of(file, unit->includes));
    return g_datalist_get_data(&known, key);
}

// A mangled name tells neither the result's type nor whether the name is overloaded.
static bool is_only_and_gives_number(const char *file, const Unit *unit, const char *name) {
    Declaration **all = declarations_in(file, unit);
    const char *pattern = text_format(
        "\\b(float|double|bool|int|unsigned|char|short|long|u?int\\d+_t)( __\\w+__)* %s ?\\(",
        name);
    int count = 0;
    bool gives_number = false;
    FOR_EACH (declaration, all) {
        if (!g_str_equal(declaration->name, name))
            continue;
        count++;
        gives_number = text_matches(pattern, declaration->head);
    }
    return count == 1 && gives_number;
}

// It names the unit and not the site's file, since a header need not compile by itself.
const char *occurrence_function_command(const Occurrence *occurrence, const ScannedUnit *scanned,
                                        const char *root, const ScanRequest *request) {
    const Origin *origin = &occurrence->operation.origin;
    size_t parameters = 0;
    g_autofree char *name = plain_function_name(origin->function, &parameters);
    if (!name || occurrence->cause == CAUSE_PTX || parameters > MAX_ARGUMENTS || scanned->failure ||
        !is_only_and_gives_number(origin->place.file, scanned->unit, name))
        return NULL;
    g_autofree char *file = path_shown(root, scanned->unit->file);
    const char *target = target_name(scanned->target);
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
    return text_take(g_string_free(command, false));
}
