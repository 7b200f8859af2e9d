// Walks a function's blocks, and finds each instruction's form.
#include "emu/translate.h"

// 0 if no form can take them.
static Takes kind_of_types(Type type, Type source_type) {
    if (type != source_type)
        return type == TYPE_BOOL || source_type == TYPE_BOOL ? 0 : TAKES_TWO_NUMBERS;
    if (type == TYPE_BOOL)
        return TAKES_PREDICATE;
    if (type_is_float(type))
        return type == TYPE_F32 ? TAKES_F32 : type == TYPE_F64 ? TAKES_F64 : TAKES_HALF;
    return type_bits(type) == 32 ? TAKES_WORD : TAKES_OTHER_INTEGER;
}

// Reads the types and the rounding, and says which kind of form can take the instruction.
static Takes decode(Translator *t) {
    static const char *const roundings[] = {"rn", "rm", "rp", "rz", "rni", "rmi", "rpi", "rzi"};
    int types = 0;
    t->type = t->source_type = TYPE_U32;
    t->paired = t->rounding_given = false;
    t->half = 0;
    t->mode = has(t, "ftz") ? MODE_FLUSH : MODE_NEAREST;
    for (const char *const *modifier = t->instruction->modifiers; *modifier; modifier++) {
        if (type_named(*modifier, &t->source_type, &t->paired) && types++ == 0)
            t->type = t->source_type;
        for (unsigned r = 0; r < G_N_ELEMENTS(roundings); r++) {
            if (g_str_equal(*modifier, roundings[r])) {
                t->mode |= r & MODE_ROUNDING;
                t->rounding_given = true;
            }
        }
    }
    if (t->type == TYPE_F64 && t->source_type == TYPE_F64)
        t->mode &= MODE_ROUNDING;
    return types ? kind_of_types(t->type, t->source_type) : TAKES_NO_TYPE;
}

static bool lists(const char *list, const char *modifier) {
    // Cache hints, such as L1::evict_last, are listed by what comes before the colons.
    size_t length = strcspn(modifier, ":");
    for (const char *at = list; *at; at = strchr(at, ' ') + 1) {
        at += *at == '!';
        if (strncmp(at, modifier, length) == 0 && at[length] == ' ')
            return true;
    }
    return false;
}

static bool fits(const Translator *t, const Form *form) {
    if (t->instruction->count < form->min_operands || t->instruction->count > form->max_operands)
        return false;
    if (form->modifiers[0] == '!') {
        g_autofree char *needed = g_strndup(form->modifiers + 1, strcspn(form->modifiers + 1, " "));
        if (!has(t, needed))
            return false;
    }
    for (const char *const *modifier = t->instruction->modifiers; *modifier; modifier++) {
        Type type;
        bool paired = false;
        if (!type_named(*modifier, &type, &paired) && !lists(form->modifiers, *modifier))
            return false;
    }
    return true;
}

static const Form *find_form(const Translator *t, Takes takes) {
    const Form *const families[] = {thread_forms, async_forms,   float_forms,   integer_forms,
                                    memory_forms, compare_forms, convert_forms, approximate_forms};
    for (size_t f = t->linker->for_kernels ? 0 : 2; f < G_N_ELEMENTS(families); f++)
        for (const Form *form = families[f]; form->opcode; form++)
            if (form->takes & takes && g_str_equal(form->opcode, t->instruction->opcode) &&
                fits(t, form))
                return form;
    return NULL;
}

static void take_in_hand(Translator *t, const PtxInstruction *instruction) {
    t->instruction = t->graph->source = instruction;
    t->operands = instruction->operands;
    t->guard = NULL;
}

static void translate_instruction(Translator *t, const PtxInstruction *instruction) {
    take_in_hand(t, instruction);
    const Form *form = find_form(t, decode(t));
    if (!form) {
        refuse(t, t->linker->for_kernels
                      ? "that instruction is not modelled"
                      : "only scalar arithmetic, tables and local memory are modelled");
        return;
    }
    if (instruction->guard && !branches_on_guard(instruction))
        t->guard = read_operand(t, instruction->guard, TYPE_BOOL);
    Node *value = form->translate(t, form->op);
    if (t->error)
        return;
    if (value && t->paired) {
        t->half = 1;
        Node pair = {.op = OP_JOIN_HALVES, .type = TYPE_U32, .paired = true};
        pair.in[0] = type_is_float(t->type) ? value : extend(t, TYPE_U16, value);
        pair.in[1] = form->translate(t, form->op);
        write_operand(t, &t->operands[0], TYPE_U32, graph_add(t->graph, pair));
    } else if (value) {
        write_operand(t, &t->operands[0], t->type, value);
    }
}

// A kernel is stopped by what is not modelled only if a thread gets there.
static void translate_or_defer(Translator *t, const PtxInstruction *instruction) {
    GPtrArray *nodes = t->graph->block->nodes;
    guint before = nodes->len;
    translate_instruction(t, instruction);
    if (!t->error || !t->linker->for_kernels)
        return;
    graph_append(t->graph, (Node){.op = OP_UNMODELLED,
                                  .type = TYPE_U32,
                                  .bits = g_quark_from_string(t->error->message)});
    g_ptr_array_insert(nodes, (gint)before, g_ptr_array_steal_index(nodes, nodes->len - 1));
    g_clear_error(&t->error);
}

static void cut_edge(BasicBlock *block, int side) {
    g_ptr_array_remove(block->successors[side]->predecessors, block);
    block->successors[side] = NULL;
}

static void translate_branch(Translator *t, BasicBlock *block) {
    take_in_hand(t, block->branch);
    if (block->table_entry == TEST_SAME_CALLEE) {
        Node *pointer = read_operand(t, pointer_called(block->branch), TYPE_U64);
        Node first = {.op = OP_FIRST, .type = TYPE_U64, .wide = true, .in = {pointer}};
        block->condition =
            OPERATION(t->graph, OP_EQUAL, TYPE_U64, pointer, graph_add(t->graph, first));
        variable_write(t, t->has_called, block->condition);
    } else if (block->table_entry == TEST_HAS_CALLED) {
        block->condition = variable_read(t, t->has_called, TYPE_U32);
    } else if (block->table_entry == TEST_GUARD) {
        block->condition = read_operand(t, block->branch->guard, TYPE_BOOL);
    } else {
        Node *entry = constant32(t, (uint32_t)block->table_entry);
        block->condition = OPERATION(t->graph, OP_EQUAL, TYPE_U32,
                                     read_operand(t, &t->operands[0], TYPE_U32), entry);
    }
    if (block->condition->op == OP_NOT || node_is_constant(block->condition, 0)) {
        BasicBlock *taken = block->successors[0];
        block->condition = OPERATION(t->graph, OP_NOT, TYPE_U32, block->condition);
        block->successors[0] = block->successors[1];
        block->successors[1] = taken;
    }
    // ptxas drops a branch that always goes one way, and then fuses across it.
    if (block->condition->op == OP_CONSTANT) {
        cut_edge(block, 1);
        block->condition = NULL;
        block->branch = NULL;
    }
}

// A loop that is never entered keeps its own edge, and stays until the first pass.
static bool drop_if_unreachable(BasicBlock *block) {
    if (block->index == 0 || block->predecessors->len || !block->successors[0])
        return false;
    for (int s = 0; s < 2 && block->successors[s]; s++)
        cut_edge(block, s);
    return true;
}

static void enter_block(Translator *t, BasicBlock *block) {
    t->graph->block = block;
    const BasicBlock *before = block->predecessors->len == 1 ? block->predecessors->pdata[0] : NULL;
    t->graph->run = before && !before->branch ? before->last_run : ++t->runs;
    t->graph->depth = 0;
    PTR_ARRAY_FOR_EACH (BasicBlock, predecessor, block->predecessors)
        t->graph->depth =
            MAX(t->graph->depth, predecessor->last_depth + (predecessor->branch != NULL));
}

// Counts every mention as a first operand, which is never fewer than the writes.
static void count_definitions(Translator *t, const PtxOperand *operand) {
    if (operand->kind == PTX_REGISTER)
        t->definitions[operand->index]++;
    for (int i = 0; i < operand->count; i++)
        count_definitions(t, &operand->items[i]);
}

static void translate_body(Translator *t, const PtxBody *body, const Signature *signature) {
    for (int i = 0; i < body->count; i++)
        if (body->instructions[i].count)
            count_definitions(t, &body->instructions[i].operands[0]);
    PTR_ARRAY_FOR_EACH (BasicBlock, block, t->graph->blocks) {
        if (drop_if_unreachable(block))
            continue;
        enter_block(t, block);
        if (block->index == 0)
            receive_arguments(t, body, signature);
        for (int i = block->first; i < block->end && !t->error; i++)
            translate_or_defer(t, &body->instructions[i]);
        if (t->error)
            return;
        if (block->branch)
            translate_branch(t, block);
        block->last_run = t->graph->run;
        block->last_depth = t->graph->depth;
        block->last_instruction = t->instruction;
    }
    t->instruction = NULL;
    t->guard = NULL;
    send_results(t, signature);
    variables_close_loops(t);
}

Graph *translate_function(Linker *linker, PtxFunction *function, const Signature *signature,
                          GError **error) {
    const PtxBody *body = ptx_body(linker->module, function, error);
    if (!body)
        return NULL;
    g_autoptr(Graph) graph = graph_new();
    g_autofree int *definitions = g_new0(int, (size_t)body->registers);
    g_autofree Node **constants = g_new0(Node *, (size_t)body->registers);
    g_autoptr(GPtrArray) open_phis = g_ptr_array_new();
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
    Translator t = {.linker = linker,
                    .function = function,
                    .graph = graph,
                    .carry = body->registers,
                    .has_called = body->registers + 1,
                    .variable_count = body->registers + 2,
                    .definitions = definitions,
                    .constants = constants,
                    .open_phis = open_phis,
                    .words = words,
                    .locals = locals};
    if (graph_lay_out(graph, body))
        translate_body(&t, body, signature);
    else
        refuse(&t, "it has more than about 4000 branches");
    graph->has_one_result = signature != NULL;
    if (!t.error)
        return g_steal_pointer(&graph);
    g_propagate_error(error, t.error);
    return NULL;
}
