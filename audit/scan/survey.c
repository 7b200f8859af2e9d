// The two builds are compared by what each line holds. How much it holds says little, since the
// smaller fast code is inlined and unrolled more.
#include "scan/survey.h"

#include <string.h>

#define BIT(family) (1u << (family))

// What one build has on one line. The masks have a bit for each family.
typedef struct {
    Place place;
    int precise[RULE_HAND]; // instructions that mark a precise algorithm
    unsigned approximate;   // an approximate operation
    unsigned flushed;       // one with .ftz, which in a precise build only libdevice writes
    bool has_exp2f;
    bool flushes;
} Line;

typedef struct Build {
    const struct Build *precise; // NULL unless this is the fast one
    GHashTable *lines;
    GArray *operations;
    bool keeps_subnormals; // somewhere
    bool has_device_code;
    char *target;
} Build;

static void build_clear(Build *build) {
    g_clear_pointer(&build->lines, g_hash_table_unref);
    g_clear_pointer(&build->operations, g_array_unref);
    g_free(build->target);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

static const Line *line_of(const Build *build, Place place) {
    static const Line empty;
    const Line *line = build ? g_hash_table_lookup(build->lines, &place) : NULL;
    return line ? line : &empty;
}

static Line *line_to_fill(Build *build, Place place) {
    Line *line = g_hash_table_lookup(build->lines, &place);
    if (!line) {
        line = g_new(Line, 1);
        *line = (Line){.place = place};
        g_hash_table_add(build->lines, line);
    }
    return line;
}

typedef struct {
    const Build *build;
    const PtxBody *body;
    const Origin *origins;
} Function;

// Under the flag, exp2f(y * log2f(x)) and powf(x, y) are the same code.
static bool is_power(const PtxInstruction *ex2, const void *context) {
    const Function *function = context;
    Place place = function->origins[ex2 - function->body->instructions].place;
    const Line *line = line_of(function->build->precise, place);
    return !line->has_exp2f || line->precise[RULE_POW] || (line->approximate & BIT(RULE_POW));
}

static void note_operation(Build *build, Line *line, Operation operation) {
    operation.origin.function = g_intern_string(operation.origin.function); // outlives the module
    g_array_append_val(build->operations, operation);
    if (operation.origin.in_assembly)
        return;
    line->has_exp2f |= operation.is_bare && !operation.flushes;
    line->approximate |= operation.is_bare ? 0 : BIT(operation.family);
    line->flushed |= operation.flushes ? BIT(operation.family) : 0;
}

static void read_function(Build *build, Locator *locator, const PtxFunction *source) {
    g_autoptr(Flow) flow = flow_new(source->body);
    g_autofree Origin *origins = locator_origins(locator, source, flow);
    Function function = {build, source->body, origins};
    Recogniser recogniser = {flow, is_power, &function};
    for (int i = 0; i < source->body->count; i++) {
        const PtxInstruction *instruction = &source->body->instructions[i];
        if (!strstr(instruction->mnemonic, ".f32") && !opcode_in(instruction, "tanh"))
            continue;
        Line *line = line_to_fill(build, origins[i].place);
        Operation operation = operation_of(&recogniser, instruction);
        operation.origin = origins[i];
        if (operation.function)
            note_operation(build, line, operation);
        if (origins[i].in_assembly)
            continue;
        bool flushes = ptx_has_modifier(instruction, "ftz");
        RuleId family = 0;
        if (marks_precise_algorithm(instruction, &family))
            line->precise[family]++;
        line->flushes |= flushes && origins[i].place.file != origins[i].library;
        build->keeps_subnormals |= !flushes && opcode_in(instruction, "add sub mul fma");
    }
}

static bool read_build(Build *build, const Unit *unit, const char *text, bool is_ptx_file,
                       GError **error) {
    build->lines = g_hash_table_new_full(place_hash, place_equal, g_free, NULL);
    build->operations = g_array_new(false, false, sizeof(Operation));
    g_autoptr(PtxModule) module = ptx_module_read(text, error);
    if (!module)
        return false;
    build->target = g_strdup(ptx_target(module));
    g_autoptr(Locator) locator = locator_new(unit, module, text, is_ptx_file);
    for (int i = 0; i < ptx_function_count(module); i++) {
        PtxFunction *function = ptx_function_at(module, i);
        if (!function->body_text)
            continue;
        if (!ptx_body(module, function, error))
            return false;
        // Including CUB is enough to emit its EmptyKernel, which only returns.
        build->has_device_code |= function->body->count > 1;
        read_function(build, locator, function);
    }
    return true;
}

static bool is_brought_by_flag(const Build *fast, const Operation *operation) {
    const Line *before = line_of(fast->precise, operation->origin.place);
    const Line *after = line_of(fast, operation->origin.place);
    RuleId family = operation->family;
    return !operation->is_bare && !operation->origin.in_assembly &&
           (!(before->approximate & BIT(family)) ||
            before->precise[family] > after->precise[family]);
}

static bool is_written_by_hand(const Build *precise G_GNUC_UNUSED, const Operation *operation) {
    if (operation->origin.library)
        return false;
    // exp2f and rsqrtf are standard functions, within 2 ulp in either build.
    return operation->origin.in_assembly ||
           (!operation->flushes && !operation->is_bare && operation->family != RULE_SQRT);
}

// Where the generator keeps subnormals, a flushing reciprocal or logarithm is libdevice's own.
static bool is_approximate_in_ptx(const Build *build, const Operation *operation) {
    const unsigned refined = BIT(RULE_POW) | BIT(RULE_LOG) | BIT(RULE_DIV);
    const Line *line = line_of(build, operation->origin.place);
    if (operation->origin.in_assembly)
        return !operation->origin.library;
    if (operation->is_bare || strcmp(operation->function, "rsqrt") == 0)
        return false;
    if (operation->family == RULE_EXP)
        return !operation->flushes || !line->precise[RULE_EXP];
    return !build->keeps_subnormals || !(BIT(operation->family) & refined & line->flushed);
}

// Functions such as cbrtf, fmodf and tgammaf refine approximate instructions of their own, and
// each of them also has one with .ftz. None uses the sine, cosine or tanh instruction.
static bool may_be_libdevice(const Build *precise, const Operation *operation) {
    return !operation->origin.in_assembly && operation->family != RULE_TRIG &&
           operation->family != RULE_TANH && line_of(precise, operation->origin.place)->flushed;
}

static void collect(const Build *build, Cause cause,
                    bool (*belongs)(const Build *, const Operation *), GArray *sightings) {
    for (guint i = 0; i < build->operations->len; i++) {
        Sighting sighting = {g_array_index(build->operations, Operation, i), cause, false};
        sighting.doubtful = cause == CAUSE_HAND && may_be_libdevice(build, &sighting.operation);
        if (belongs(build, &sighting.operation))
            g_array_append_val(sightings, sighting);
    }
}

bool survey_unit(const Unit *unit, const char *precise, const char *fast, Survey *survey,
                 GError **error) {
    g_auto(Build) before = {0};
    g_auto(Build) after = {.precise = precise ? &before : NULL};
    if ((precise && !read_build(&before, unit, precise, false, error)) ||
        !read_build(&after, unit, fast, !precise, error))
        return false;
    *survey = (Survey){.sightings = g_array_new(false, false, sizeof(Sighting)),
                       .flushing = g_array_new(false, false, sizeof(Place)),
                       .has_device_code = after.has_device_code,
                       .target = g_steal_pointer(&after.target)};
    if (!precise) {
        collect(&after, CAUSE_PTX, is_approximate_in_ptx, survey->sightings);
        return true;
    }
    collect(&after, CAUSE_FLAG, is_brought_by_flag, survey->sightings);
    collect(&before, CAUSE_HAND, is_written_by_hand, survey->sightings);
    GHashTableIter lines;
    g_hash_table_iter_init(&lines, after.lines);
    for (gpointer line; g_hash_table_iter_next(&lines, &line, NULL);) {
        if (((Line *)line)->flushes)
            g_array_append_val(survey->flushing, ((Line *)line)->place);
    }
    return true;
}

static void add_callees(PtxModule *module, const PtxBody *body, GPtrArray *functions) {
    for (int i = 0; i < body->count; i++) {
        const PtxInstruction *instruction = &body->instructions[i];
        for (int o = 0; o < instruction->count; o++) {
            const PtxOperand *operand = &instruction->operands[o];
            PtxFunction *callee =
                operand->kind == PTX_NAME ? ptx_find_function(module, operand->name) : NULL;
            if (callee && !g_ptr_array_find(functions, callee, NULL))
                g_ptr_array_add(functions, callee);
        }
    }
}

GArray *survey_by_hand(const Unit *unit, const char *precise, const char *root) {
    GArray *sightings = g_array_new(false, false, sizeof(Sighting));
    g_autoptr(PtxModule) module = ptx_module_read(precise, NULL);
    if (!module || !ptx_find_function(module, root))
        return sightings;
    g_auto(Build) build = {.lines = g_hash_table_new_full(place_hash, place_equal, g_free, NULL),
                           .operations = g_array_new(false, false, sizeof(Operation))};
    g_autoptr(Locator) locator = locator_new(unit, module, precise, false);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_ptr_array_add(functions, ptx_find_function(module, root));
    for (guint f = 0; f < functions->len; f++) {
        PtxFunction *function = functions->pdata[f];
        if (!function->body_text || !ptx_body(module, function, NULL))
            continue;
        read_function(&build, locator, function);
        add_callees(module, function->body, functions);
    }
    collect(&build, CAUSE_HAND, is_written_by_hand, sightings);
    return sightings;
}

void survey_clear(Survey *survey) {
    g_clear_pointer(&survey->sightings, g_array_unref);
    g_clear_pointer(&survey->flushing, g_array_unref);
    g_clear_pointer(&survey->target, g_free);
}
