// An instruction is known in the other build by its shape: what it does and, to some depth, what
// gave it its operands. What leaves a loop does not depend on the loop, so it has one shape in
// both.
#include "ptx/hoisted.h"

#include <string.h>

enum { DEPTHS = 8, LEAST_TELLING_DEPTH = 2 };

// A function, with a hash of each instruction's shape to each depth.
typedef struct {
    const PtxBody *body;
    Flow *flow;
    Origin *origins;
    uint64_t (*shapes)[DEPTHS];
    GHashTable *places; // a GArray of the Place of each float instruction, by shape
} Shapes;

static void shapes_clear(Shapes *shapes) {
    flow_free(shapes->flow);
    g_free(shapes->origins);
    g_free(shapes->shapes);
    g_hash_table_unref(shapes->places);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shapes, shapes_clear)

static uint64_t mixed(uint64_t hash, uint64_t value) {
    hash = (hash ^ hash >> 29 ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static bool is_float(const PtxInstruction *instruction) {
    return strstr(instruction->mnemonic, ".f32") && instruction->count > 1 &&
           !ptx_opcode_in(instruction, "ld ldu st mov selp");
}

// A register that a loop or a branch sets has no shape.
static uint64_t shape_of_operand(const Shapes *shapes, const PtxOperand *operand, int depth) {
    operand = operand->kind == PTX_ADDRESS && operand->count ? operand->items : operand;
    const PtxInstruction *source = flow_source(shapes->flow, operand);
    if (source)
        return mixed(operand->bits, shapes->shapes[source - shapes->body->instructions][depth]);
    // A parameter has its function's name, which may hold a hash of the flags.
    const char *name = operand->kind == PTX_REGISTER || !operand->name
                           ? ""
                           : g_strrstr(operand->name, "_param_") ?: operand->name;
    return mixed(operand->bits, g_str_hash(name));
}

// Of a sum or a product, whose operands may come in any order.
static uint64_t shape_of_pair(const char *kind, uint64_t a, uint64_t b, int depth) {
    return mixed(g_str_hash(kind), depth ? a + b : 0);
}

static uint64_t shape_of(const Shapes *shapes, const PtxInstruction *instruction, int depth) {
#define OPERAND(number, below)                                                                     \
    (depth < (below) ? 0                                                                           \
                     : shape_of_operand(shapes, &instruction->operands[number], depth - (below)))
    bool is_arithmetic = is_float(instruction);
    if (is_arithmetic && ptx_has_form(instruction, "fma", 3))
        return shape_of_pair(
            "sum", shape_of_pair("product", OPERAND(1, 2), OPERAND(2, 2), MAX(depth - 1, 0)),
            OPERAND(3, 1), depth);
    if (is_arithmetic && ptx_has_form(instruction, "mul add sub", 2))
        return shape_of_pair(ptx_opcode_in(instruction, "mul") ? "product" : "sum", OPERAND(1, 1),
                             OPERAND(2, 1), depth);
    uint64_t shape = g_str_hash(instruction->mnemonic);
    for (int o = 1; depth && o < instruction->count; o++)
        shape = mixed(shape, OPERAND(o, 1));
    return shape;
}

static const GArray *places_of(const Shapes *shapes, uint64_t shape, int depth) {
    return g_hash_table_lookup(shapes->places, GSIZE_TO_POINTER(mixed(shape, (uint64_t)depth)));
}

static bool has_place(const GArray *places, Place wanted) {
    FOR_EACH_ELEMENT (const Place, place, places)
        if (place_equal(place, &wanted))
            return true;
    return false;
}

static void add_place(Shapes *shapes, uint64_t shape, int depth, Place place) {
    GArray *places = (GArray *)places_of(shapes, shape, depth);
    if (!places)
        g_hash_table_insert(shapes->places, GSIZE_TO_POINTER(mixed(shape, (uint64_t)depth)),
                            places = g_array_new(false, false, sizeof(Place)));
    if (!has_place(places, place))
        g_array_append_val(places, place);
}

static Shapes shapes_of(Locator *locator, const PtxFunction *function) {
    const PtxBody *body = function->body;
    Shapes shapes = {body, flow_new(body),
                     .shapes = g_malloc_n((gsize)body->count, sizeof *shapes.shapes),
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    shapes.origins = locator_origins(locator, function, shapes.flow);
    for (int depth = 0; depth < DEPTHS; depth++)
        for (int i = 0; i < body->count; i++) {
            shapes.shapes[i][depth] = shape_of(&shapes, &body->instructions[i], depth);
            if (is_float(&body->instructions[i]) && !shapes.origins[i].is_guess)
                add_place(&shapes, shapes.shapes[i][depth], depth, shapes.origins[i].place);
        }
    return shapes;
}

// Whether the line that an instruction bears has such an instruction in truth.
static bool is_plausible(const Shapes *moved, const Shapes *unmoved, int index) {
    const Origin *own = &moved->origins[index];
    bool is_fused = ptx_opcode_in(&moved->body->instructions[index], "fma");
    return !own->is_guess &&
           (has_place(places_of(unmoved, moved->shapes[index][0], 0), own->place) ||
            (is_fused &&
             has_place(places_of(unmoved, shape_of_pair("product", 0, 0, 0), 0), own->place)));
}

// NULL if its own is right, or nothing tells. The builds unroll differently, so a likeness alone
// takes no instruction from a plausible line: the other must also have lost its own.
static const Place *true_place(const Shapes *moved, const Shapes *unmoved, int index) {
    const uint64_t *shape = moved->shapes[index];
    int depth = DEPTHS - 1;
    while (depth && !places_of(unmoved, shape[depth], depth))
        depth--;
    const GArray *alike = places_of(unmoved, shape[depth], depth);
    bool is_likely = is_plausible(moved, unmoved, index);
    if (!alike ||
        (has_place(alike, moved->origins[index].place) && !moved->origins[index].is_guess) ||
        (is_likely && depth < LEAST_TELLING_DEPTH))
        return NULL;
    const Place *bereft = NULL;
    int bereft_count = 0;
    FOR_EACH_ELEMENT (const Place, place, alike)
        if (!has_place(places_of(moved, shape[0], 0), *place) && !bereft_count++)
            bereft = place;
    if (bereft && (bereft_count == 1 || depth >= LEAST_TELLING_DEPTH))
        return bereft;
    return !is_likely && (alike->len == 1 || depth == DEPTHS - 1)
               ? (const Place *)(void *)alike->data
               : NULL;
}

typedef struct {
    GString *out;
    const char *copied; // the original is in `out` up to here
    GPtrArray *files;   // those that get new numbers
    guint first_file;
    GArray *doubted;
} LineWriter;

// The directive that was in force is repeated after the instruction.
static void write_line(LineWriter *writer, const PtxFunction *function, const char *at,
                       Place place) {
    guint file = 0;
    if (!g_ptr_array_find(writer->files, place.file, &file)) {
        file = writer->files->len;
        g_ptr_array_add(writer->files, (void *)place.file);
    }
    const char *end = strchr(at, ';') + 1;
    const char *before =
        g_strrstr_len(function->body_text, at - function->body_text, ".loc\t") ?: "";
    g_string_append_len(writer->out, writer->copied, at - writer->copied);
    g_string_append_printf(writer->out, ".loc\t%u %d 0\n%.*s\n%.*s\n", writer->first_file + file,
                           place.line, (int)(end - at), at, (int)strcspn(before, "\n"), before);
    writer->copied = end;
}

static void correct_function(LineWriter *writer, const PtxFunction *function, const Shapes *moved,
                             const Shapes *unmoved) {
    for (int i = 0; i < moved->body->count; i++) {
        const PtxInstruction *instruction = &moved->body->instructions[i];
        const Origin *own = &moved->origins[i];
        const Place *place =
            is_float(instruction) && !own->in_assembly ? true_place(moved, unmoved, i) : NULL;
        if (place ? place_equal(place, &own->place) : !own->is_guess || !is_float(instruction))
            continue;
        if (place)
            write_line(writer, function, instruction->text, *place);
        FalsePlace was = {own->place,
                          ptx_opcode_in(instruction, "div rcp sqrt rsqrt lg2 ex2 sin cos tanh"),
                          place != NULL};
        g_array_append_val(writer->doubted, was);
    }
}

char *ptx_with_true_lines(const char *ptx, const char *unmoved, const Provenance *provenance,
                          GArray *doubted) {
    g_autoptr(PtxModule) module = ptx_module_read(ptx, NULL);
    g_autoptr(PtxModule) other = ptx_module_read(unmoved, NULL);
    g_autoptr(GPtrArray) functions = module ? ptx_read_functions(module, NULL, NULL) : NULL;
    g_autoptr(GPtrArray) others = other ? ptx_read_functions(other, NULL, NULL) : NULL;
    if (!functions || !others)
        return NULL;
    ptx_sort_by_position(functions);
    ptx_sort_by_position(others);
    g_autoptr(Locator) locator = locator_new(provenance, module, ptx);
    g_autoptr(Locator) other_locator = locator_new(provenance, other, unmoved);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    LineWriter writer = {out, ptx, files, 1, doubted};
    while (ptx_file_name(module, (int)writer.first_file))
        writer.first_file++;
    for (guint f = 0; f < functions->len; f++) {
        const PtxFunction *function = functions->pdata[f];
        const PtxFunction *twin = ptx_find_function(other, function->name);
        twin = !twin && others->len == functions->len ? others->pdata[f] : twin;
        if (!twin || !twin->body)
            continue;
        g_auto(Shapes) moved = shapes_of(locator, function);
        g_auto(Shapes) in_place = shapes_of(other_locator, twin);
        correct_function(&writer, function, &moved, &in_place);
    }
    g_string_append(out, writer.copied);
    for (guint f = 0; f < files->len; f++) {
        g_autofree char *name = g_strescape(files->pdata[f], NULL);
        g_string_append_printf(out, "\n.file\t%u \"%s\"\n", writer.first_file + f, name);
    }
    return files->len ? g_string_free(g_steal_pointer(&out), false) : NULL;
}
