// Works back from each approximate instruction to the arguments of the call that it stands for.
#include "launch/edits.h"

#include "launch/probe.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Inventory *precise;
    MathSite **sites;
    const PtxBody *body;
    Flow *flow;
    const Origin *origins;
} EditFinder;

static const Origin *origin_at(const EditFinder *finder, const PtxInstruction *instruction) {
    return &finder->origins[instruction - finder->body->instructions];
}

static MathSite *site_at(EditFinder *finder, Place place, SiteCause cause, const char *operation) {
    MathSite wanted = {place.file, place.line, cause, operation};
    // Code comes line by line, so the latest is the likeliest.
    for (size_t i = list_length(finder->sites); i > 0; i--)
        if (math_sites_equal(finder->sites[i - 1], &wanted))
            return finder->sites[i - 1];
    return APPEND(finder->sites, record_copy(&wanted, sizeof wanted));
}

static bool is_power(const PtxInstruction *ex2, const void *context) {
    const EditFinder *finder = context;
    return inventory_may_have_power(finder->precise, origin_at(finder, ex2)->place);
}

// The constant that an instruction multiplies by, or 0. `other` gets the other factor's operand.
static float constant_factor(const Flow *flow, const PtxInstruction *instruction, int *other) {
    float factor = 0;
    for (int o = 2; o > 0 && ptx_has_form(instruction, "mul fma", 2); o--) {
        *other = 3 - o;
        if (flow_constant(flow, &instruction->operands[o], &factor))
            break;
    }
    return factor;
}

// What gave an operand its value, looking through negations, which flip `sign`.
static const PtxInstruction *source_of(const Flow *flow, const PtxInstruction *instruction,
                                       int operand, float *sign) {
    const PtxInstruction *source = flow_source(flow, &instruction->operands[operand]);
    if (!ptx_has_form(source, "neg", 1))
        return source;
    *sign = -*sign;
    return flow_source(flow, &source->operands[1]);
}

static bool find_power(const Flow *flow, MathEdit *edit) {
    float sign = 1;
    const PtxInstruction *source = source_of(flow, edit->instruction, 1, &sign);
    const PtxInstruction *lg2 = source;
    EditArgument exponent = {.factor = sign};
    for (int o = 1; o <= 2 && ptx_has_form(source, "mul add", 2) && !ptx_has_form(lg2, "lg2", 1);
         o++) {
        float inner = sign;
        lg2 = source_of(flow, source, o, &inner);
        exponent = ptx_opcode_in(source, "mul") ? (EditArgument){source, 3 - o, inner}
                                                : (EditArgument){.factor = 2 * inner};
    }
    edit->arguments[0] = (EditArgument){lg2, 1, 1};
    edit->arguments[1] = exponent;
    return ptx_has_form(lg2, "lg2", 1);
}

static bool find_arguments(const Flow *flow, const Operation *operation, MathEdit *edit) {
    const PtxInstruction *instruction = edit->instruction;
    if (operation->family == FAMILY_POW)
        return find_power(flow, edit);
    if (operation->family == FAMILY_EXP) {
        float sign = 1;
        int other = 0;
        const PtxInstruction *product = source_of(flow, instruction, 1, &sign);
        float factor = constant_factor(flow, product, &other);
        edit->arguments[0] = (EditArgument){product, other, copysignf(1, sign * factor)};
        return !operation->is_bare && factor != 0;
    }
    bool is_tangent = g_str_equal(operation->function, "tanf");
    edit->arguments[0] = (EditArgument){
        is_tangent ? flow_source(flow, &instruction->operands[1]) : instruction, 1, 1};
    if (g_str_equal(operation->function, "div"))
        edit->arguments[1] = (EditArgument){instruction, 2, 1};
    // The other logarithms are rewritten where they are scaled.
    return operation->family != FAMILY_LOG || g_str_equal(operation->function, "log2f");
}

static Operation scaled_logarithm(const Flow *flow, MathEdit *edit) {
    int other = 0;
    float factor = constant_factor(flow, edit->instruction, &other);
    if (fabsf(factor) != LN_2 && fabsf(factor) != LOG10_2)
        return (Operation){0};
    const PtxInstruction *lg2 = flow_source(flow, &edit->instruction->operands[other]);
    if (!ptx_has_form(lg2, "lg2", 1))
        return (Operation){0};
    edit->arguments[0] = (EditArgument){lg2, 1, 1};
    edit->logarithm = other;
    edit->scale = factor;
    return (Operation){.family = FAMILY_LOG, .function = fabsf(factor) == LN_2 ? "logf" : "log10f"};
}

// Shared, fused or hoisted code may bear a neighbour's line. The precise build says which is right.
static Place place_of(const EditFinder *finder, const MathEdit *edit, Family family) {
    const Origin *own = origin_at(finder, edit->instruction);
    const Origin *first = origin_at(finder, edit->arguments[0].instruction);
    bool is_fused = ptx_opcode_in(edit->instruction, "fma");
    // A division or a root is one instruction. The precise build may have merged those of two arms.
    if (!own->is_guess && (family == FAMILY_DIV || family == FAMILY_SQRT) &&
        ptx_opcode_in(edit->instruction, "div sqrt"))
        return own->place;
    // Powers of one base share its logarithm, and in the precise build most of their code.
    if (!own->is_guess && family == FAMILY_POW)
        return own->place;
    const Origin *candidates[] = {
        is_fused ? first : own, is_fused ? own : first,
        origin_of_use(finder->body, finder->flow, finder->origins, edit->instruction)};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates) && candidates[i]; i++) {
        const LineContents *line = inventory_line(finder->precise, candidates[i]->place);
        // A guess in that build is no reason to leave a line that the compiler gave in this one.
        if (line->stated & FAMILY_BIT(family) ||
            (own->is_guess && (line->precise[family] || line->approximate & FAMILY_BIT(family))))
            return candidates[i]->place;
    }
    return candidates[0]->place;
}

static void find_operation(EditFinder *finder, MathEdit *edit) {
    Operation operation = scaled_logarithm(finder->flow, edit);
    if (!operation.function) {
        operation = operation_of(&(Recogniser){finder->flow, is_power, finder}, edit->instruction);
        if (!operation.function || !find_arguments(finder->flow, &operation, edit))
            return;
    }
    Family family = operation.family;
    Place place = place_of(finder, edit, family);
    // The precise build has it too: the user's own intrinsic, or a step of a library function.
    const LineContents *line = inventory_line(finder->precise, place);
    if (line->approximate & FAMILY_BIT(family) && !line->precise[family])
        return;
    SiteCause cause = family == FAMILY_DIV    ? SITE_DIV
                      : family == FAMILY_SQRT ? SITE_SQRT
                                              : SITE_INTRINSICS;
    edit->site = site_at(finder, place, cause, operation.function);
    edit->measure = family == FAMILY_TRIG || family == FAMILY_LOG        ? PROBE_ABSOLUTE
                    : flow_is_truncated(finder->flow, edit->instruction) ? PROBE_TRUNCATED
                                                                         : PROBE_RELATIVE;
}

static void find_edit(EditFinder *finder, MathEdit *edit, bool unfused) {
    const PtxInstruction *instruction = edit->instruction;
    const Origin *origin = origin_at(finder, instruction);
    bool is_f32 = strstr(instruction->mnemonic, ".f32") != NULL;
    if (origin->in_assembly || instruction->count < 2)
        return;
    if (is_f32 && ptx_has_modifier(instruction, "ftz"))
        edit->mode_site = site_at(finder, origin->place, SITE_FTZ, NULL);
    else if (unfused && ptx_opcode_in(instruction, "mul add sub") &&
             ptx_has_modifier(instruction, "rn"))
        edit->mode_site = site_at(finder, origin->place, SITE_FMA, NULL);
    if (is_f32)
        find_operation(finder, edit);
}

// A line such as sinhf(x) / y divides approximately in the precise build too, and that step must
// stay so. Where both builds have as many divisions there, they are paired in order.
static void spare_approximate_divisions(const EditFinder *finder, GArray *edits) {
    g_autoptr(GHashTable) lines =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint e = 0; e < edits->len; e++) {
        MathEdit *edit = &g_array_index(edits, MathEdit, e);
        if (!edit->site || edit->site->cause != SITE_DIV)
            continue;
        const LineContents *line = inventory_line(
            finder->precise, (Place){.file = edit->site->file, .line = edit->site->line});
        if (!line->approximate_divisions || line->divisions > 64)
            continue;
        if (!g_hash_table_contains(lines, line))
            g_hash_table_insert(lines, (void *)line, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(lines, line), edit);
    }
    g_autoptr(GList) keys = g_hash_table_get_keys(lines);
    for (const GList *key = keys; key; key = key->next) {
        const LineContents *line = key->data;
        const GPtrArray *divisions = g_hash_table_lookup(lines, line);
        for (guint d = 0; d < divisions->len && (int)divisions->len == line->divisions; d++)
            if (line->approximate_divisions >> d & 1)
                ((MathEdit *)divisions->pdata[d])->site = NULL;
    }
}

static int by_position(const void *a, const void *b) {
    const char *first = ((const MathEdit *)a)->instruction->text;
    const char *second = ((const MathEdit *)b)->instruction->text;
    return (first > second) - (first < second);
}

GArray *edits_find(PtxModule *module, Locator *locator, const Inventory *precise, bool unfused,
                   GError **error) {
    g_autoptr(GPtrArray) functions = ptx_read_functions(module, NULL, error);
    if (!functions)
        return NULL;
    GArray *edits = g_array_new(false, false, sizeof(MathEdit));
    EditFinder finder = {.precise = precise};
    for (guint f = 0; f < functions->len; f++) {
        const PtxFunction *function = functions->pdata[f];
        finder.body = function->body;
        g_autoptr(Flow) flow = finder.flow = flow_new(function->body);
        g_autofree Origin *origins = locator_origins(locator, function, flow);
        finder.origins = origins;
        for (int i = 0; i < function->body->count; i++) {
            MathEdit edit = {.function = function, .instruction = &function->body->instructions[i]};
            find_edit(&finder, &edit, unfused);
            if (edit.site || edit.mode_site)
                g_array_append_val(edits, edit);
        }
    }
    spare_approximate_divisions(&finder, edits);
    g_array_sort(edits, by_position);
    return edits;
}
