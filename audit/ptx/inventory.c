#include "ptx/inventory.h"

#include <string.h>

const LineContents *inventory_line(const Inventory *inventory, Place place) {
    static const LineContents empty;
    const LineContents *line = g_hash_table_lookup(inventory->lines, &place);
    return line ? line : &empty;
}

static LineContents *line_to_fill(Inventory *inventory, Place place) {
    LineContents *line = g_hash_table_lookup(inventory->lines, &place);
    if (!line) {
        line = g_new(LineContents, 1);
        *line = (LineContents){.place = place};
        g_hash_table_add(inventory->lines, line);
    }
    return line;
}

typedef struct {
    const Inventory *precise;
    const PtxBody *body;
    const Origin *origins;
} PowerContext;

bool inventory_may_have_power(const Inventory *precise, Place place) {
    const LineContents *line = inventory_line(precise, place);
    return !line->has_exp2f || line->precise[FAMILY_POW] ||
           (line->approximate & FAMILY_BIT(FAMILY_POW));
}

static bool is_power(const PtxInstruction *ex2, const void *data) {
    const PowerContext *context = data;
    if (!context->precise)
        return true;
    Place place = context->origins[ex2 - context->body->instructions].place;
    return inventory_may_have_power(context->precise, place);
}

static void note_operation(Inventory *inventory, LineContents *line, Operation operation) {
    // These outlive the module.
    operation.origin.function = g_intern_string(operation.origin.function);
    operation.other_origin.function = g_intern_string(operation.other_origin.function);
    g_array_append_val(inventory->operations, operation);
    if (operation.origin.in_assembly)
        return;
    line->has_exp2f |= operation.is_bare && !operation.flushes;
    line->stated |=
        operation.is_bare || operation.origin.is_guess ? 0 : FAMILY_BIT(operation.family);
    line->approximate |= operation.is_bare ? 0 : FAMILY_BIT(operation.family);
    if (operation.family == FAMILY_DIV && line->divisions++ < 64)
        line->approximate_divisions |= (uint64_t)1 << (line->divisions - 1);
    line->flushed |= operation.flushes ? FAMILY_BIT(operation.family) : 0;
}

static void set_origins(Operation *operation, const Origin *own, const Origin *use) {
    operation->origin = *own;
    if (use && !own->in_assembly)
        operation->other_origin =
            (Origin){.place = use->place, .caller = use->caller, .function = use->function};
}

// Looks at the operations from `first` on, which are one function's.
static void drop_taken_origins(GArray *operations, guint first) {
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        g_autoptr(GHashTable) taken = g_hash_table_new(place_hash, place_equal);
        for (guint o = first; o < operations->len; o++) {
            Operation *operation = &g_array_index(operations, Operation, o);
            if (operation->family == family)
                g_hash_table_add(taken, &operation->origin.place);
        }
        for (guint o = first; o < operations->len; o++) {
            Operation *operation = &g_array_index(operations, Operation, o);
            if (operation->family == family &&
                g_hash_table_contains(taken, &operation->other_origin.place))
                operation->other_origin = (Origin){0};
        }
    }
}

// libdevice refines its estimates in double: Newton's step reads one twice, once in an fma, and
// some routines first take it apart.
static bool is_bare_estimate(const Flow *flow, const PtxInstruction *instruction) {
    if (!ptx_has_form(instruction, "rcp rsqrt", 1) || !ptx_has_modifier(instruction, "approx"))
        return false;
    const Link *readers = flow_readers(flow, instruction->operands);
    for (const Link *reader = readers; reader; reader = reader->next)
        if (readers->next ? ptx_opcode_in(reader->instruction, "fma")
                          : ptx_opcode_in(reader->instruction, "mov") &&
                                reader->instruction->operands->count > 0)
            return false;
    return true;
}

static void read_function(Inventory *inventory, Locator *locator, const PtxFunction *function,
                          const Inventory *precise, bool is_ptx_file) {
    const PtxBody *body = function->body;
    // Including CUB is enough to emit its EmptyKernel, which only returns.
    inventory->has_device_code |= body->count > 1;
    g_autoptr(Flow) flow = flow_new(body);
    g_autofree Origin *origins = locator_origins(locator, function, flow);
    Recogniser recogniser = {flow, is_power, &(PowerContext){precise, body, origins}};
    for (int i = 0; i < body->count; i++) {
        const PtxInstruction *instruction = &body->instructions[i];
        LineContents *line = line_to_fill(inventory, origins[i].place);
        if (!line->is_listed)
            g_array_append_val(inventory->places, line->place);
        line->is_listed = true;
        bool is_float = strstr(instruction->mnemonic, ".f32") || ptx_opcode_in(instruction, "tanh");
        bool is_by_hand =
            origins[i].in_assembly || (is_ptx_file && is_bare_estimate(flow, instruction));
        if (!is_float && (!is_by_hand || origins[i].library))
            continue;
        Operation operation = is_float ? operation_of(&recogniser, instruction)
                                       : operation_in_other_type(instruction);
        if (operation.function) {
            set_origins(&operation, &origins[i], origin_of_use(body, flow, origins, instruction));
            operation.host = g_intern_string(function->name);
            note_operation(inventory, line, operation);
        }
        if (origins[i].in_assembly)
            continue;
        bool flushes = ptx_has_modifier(instruction, "ftz");
        Family family = 0;
        if (marks_precise_algorithm(instruction, &family)) {
            line->precise[family]++;
            line->stated |= origins[i].is_guess ? 0 : FAMILY_BIT(family);
            line->divisions += family == FAMILY_DIV;
        }
        line->flushes |= flushes && origins[i].place.file != origins[i].library;
        inventory->keeps_subnormals |= !flushes && ptx_opcode_in(instruction, "add sub mul fma");
    }
}

Inventory *inventory_read(const char *ptx, const Provenance *provenance, const char *root,
                          const Inventory *precise, GError **error) {
    g_autoptr(PtxModule) module = ptx_module_read(ptx, error);
    g_autoptr(GPtrArray) functions = module ? ptx_read_functions(module, root, error) : NULL;
    if (!functions)
        return NULL;
    Inventory *inventory = g_new(Inventory, 1);
    *inventory = (Inventory){.operations = g_array_new(false, false, sizeof(Operation)),
                             .lines = g_hash_table_new_full(place_hash, place_equal, g_free, NULL),
                             .places = g_array_new(false, false, sizeof(Place)),
                             .target = g_strdup(ptx_target(module))};
    g_autoptr(Locator) locator = locator_new(provenance, module, ptx);
    for (guint f = 0; f < functions->len; f++) {
        guint first = inventory->operations->len;
        read_function(inventory, locator, functions->pdata[f], precise, provenance->is_ptx_file);
        drop_taken_origins(inventory->operations, first);
    }
    return inventory;
}

void inventory_free(Inventory *inventory) {
    g_array_unref(inventory->operations);
    g_array_unref(inventory->places);
    g_hash_table_unref(inventory->lines);
    g_free(inventory->target);
    g_free(inventory);
}

bool is_written_by_hand(const Operation *operation) {
    if (operation->origin.library)
        return false;
    // exp2f and rsqrtf are standard functions, within 2 ulp in either build.
    return operation->origin.in_assembly ||
           (!operation->flushes && !operation->is_bare && operation->family != FAMILY_SQRT);
}

// Functions such as cbrtf, fmodf and tgammaf refine approximate instructions of their own, and
// each of them also has one with .ftz. None uses the sine, cosine or tanh instruction.
bool may_be_libdevice(const Inventory *precise, const Operation *operation) {
    return !operation->origin.in_assembly && operation->family != FAMILY_TRIG &&
           operation->family != FAMILY_TANH &&
           inventory_line(precise, operation->origin.place)->flushed;
}
