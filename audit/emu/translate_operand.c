// Registers as single-assignment values, and operands in the types that instructions ask for.
#include "emu/translate.h"

Node *refuse(Translator *t, const char *reason) {
    if (!t->error)
        linker_refuse(t->linker, t->function, t->instruction, reason, &t->error);
    return graph_constant(t->graph, working_type(t->type), 0);
}

bool has(const Translator *t, const char *modifier) {
    // Without clusters, shared::cta and shared::cluster are both plain shared memory.
    size_t length = strlen(modifier);
    for (const char *const *own = t->instruction->modifiers; *own; own++)
        if (strncmp(*own, modifier, length) == 0 && (!(*own)[length] || (*own)[length] == ':'))
            return true;
    return false;
}

void end_run(Translator *t) {
    t->graph->run = ++t->runs;
    t->graph->depth++;
}

static Node *read_in_block(Translator *t, BasicBlock *block, int variable, Type word);

static Node *new_phi(Translator *t, BasicBlock *block, int variable, Type word) {
    BasicBlock *current = t->graph->block;
    t->graph->block = block;
    Node *phi = graph_append(
        t->graph,
        (Node){.op = OP_PHI, .type = word, .wide = word == TYPE_U64, .bits = (uint64_t)variable});
    phi->depth = block->index < current->index ? block->last_depth : phi->depth;
    t->graph->block = current;
    return phi;
}

static void assign_on_every_edge(Translator *t, Node *phi) {
    PTR_ARRAY_FOR_EACH (BasicBlock, predecessor, phi->block->predecessors) {
        Node *value = read_in_block(t, predecessor, (int)phi->bits, phi->type);
        BasicBlock *current = t->graph->block;
        t->graph->block = predecessor;
        phi->next_assign = graph_append(t->graph, (Node){.op = OP_ASSIGN,
                                                         .type = phi->type,
                                                         .in = {value},
                                                         .phi = phi,
                                                         .next_assign = phi->next_assign});
        phi->next_assign->depth = predecessor->last_depth;
        t->graph->block = current;
    }
}

static bool heads_loop(const BasicBlock *block) {
    PTR_ARRAY_FOR_EACH (BasicBlock, predecessor, block->predecessors)
        if (predecessor->index >= block->index)
            return true;
    return false;
}

static Node *read_from_predecessors(Translator *t, BasicBlock *block, int variable, Type word) {
    if (heads_loop(block)) {
        Node *phi = new_phi(t, block, variable, word);
        g_ptr_array_add(t->open_phis, phi);
        return phi;
    }
    Node *value = NULL;
    PTR_ARRAY_FOR_EACH (BasicBlock, predecessor, block->predecessors) {
        Node *other = read_in_block(t, predecessor, variable, word);
        if (value && other != value) {
            value = new_phi(t, block, variable, word);
            assign_on_every_edge(t, value);
            break;
        }
        value = other;
    }
    return value ? value : graph_constant(t->graph, word, 0);
}

static Node *read_in_block(Translator *t, BasicBlock *block, int variable, Type word) {
    Node *value = g_hash_table_lookup(block->variables, GINT_TO_POINTER(variable));
    if (!value) {
        value = read_from_predecessors(t, block, variable, word);
        g_hash_table_insert(block->variables, GINT_TO_POINTER(variable), value);
    }
    return value;
}

Node *variable_read(Translator *t, int variable, Type word) {
    if (variable < t->carry && t->constants[variable])
        return t->constants[variable];
    return read_in_block(t, t->graph->block, variable, word);
}

void variable_write(Translator *t, int variable, Node *value) {
    if (t->guard)
        value =
            graph_select(t->graph, t->guard, value, variable_read(t, variable, node_word(value)));
    // Known at once inside loops, so that it is folded there as ptxas folds it.
    if (variable < t->carry && t->definitions[variable] == 1 && value->op == OP_CONSTANT)
        t->constants[variable] = value;
    g_hash_table_insert(t->graph->block->variables, GINT_TO_POINTER(variable), value);
}

void variables_close_loops(Translator *t) {
    while (t->open_phis->len)
        assign_on_every_edge(t, g_ptr_array_steal_index(t->open_phis, t->open_phis->len - 1));
}

Type working_type(Type type) {
    if (type_is_float(type) || type_bits(type) >= 32)
        return type;
    return type_is_signed_integer(type) ? TYPE_I32 : TYPE_U32;
}

Node *constant32(Translator *t, uint32_t bits) {
    return graph_constant(t->graph, TYPE_U32, bits);
}

static Node *keep_low_bits(Translator *t, Node *value, int bits) {
    return OPERATION(t->graph, OP_AND, TYPE_U32, value, constant32(t, (1u << bits) - 1));
}

Node *extend(Translator *t, Type type, Node *value) {
    int bits = type_bits(type);
    if (bits >= 32 || type == TYPE_BOOL)
        return value;
    if (!type_is_signed_integer(type))
        return keep_low_bits(t, value, bits);
    Node *spare = constant32(t, (uint32_t)(32 - bits));
    return OPERATION(t->graph, OP_SHIFT_RIGHT, TYPE_I32,
                     OPERATION(t->graph, OP_SHIFT_LEFT, TYPE_U32, value, spare), spare);
}

// 0 for a register that the machine has no row for.
static int register_bits(const PtxOperand *operand) {
    if (operand->kind != PTX_REGISTER || operand->suffix || operand->variable->vector != 1)
        return 0;
    int bits = ptx_type_bits(operand->variable->type);
    return bits <= 64 ? bits : 0;
}

static Node *read_register(Translator *t, const PtxOperand *operand, Type type) {
    int held = register_bits(operand);
    if (held < type_bits(type) || (held == 1) != (type == TYPE_BOOL) ||
        (operand->negated && held != 1)) {
        refuse(t, "a register does not have the instruction's type");
        return graph_constant(t->graph, type, 0);
    }
    Node *value = variable_read(t, operand->index, held == 64 ? TYPE_U64 : TYPE_U32);
    if (operand->negated)
        return OPERATION(t->graph, OP_NOT, TYPE_U32, value);
    if (held == 64 && type_bits(type) < 64)
        value = OPERATION(t->graph, OP_TO_U32, TYPE_U64, value);
    return held > type_bits(type) || type_is_signed_integer(type) ? extend(t, type, value) : value;
}

Node *local_address(Translator *t, const PtxVariable *variable) {
    size_t limit = t->linker->for_kernels ? 512 << 10 : 32 << 10;
    size_t offset = GPOINTER_TO_SIZE(g_hash_table_lookup(t->locals, variable));
    if (!offset) {
        offset = t->graph->local_bytes + 1;
        t->graph->local_bytes += (MIN(variable_bytes(variable), limit + 1) + 15) / 16 * 16;
        g_hash_table_insert(t->locals, (gpointer)variable, GSIZE_TO_POINTER(offset));
    }
    if (t->graph->local_bytes > limit)
        refuse(t, t->linker->for_kernels ? "the function has more than 512 KiB of local memory"
                                         : "the function has more than 32 KiB of local memory");
    return OPERATION(t->graph, OP_ADD, TYPE_U64, t->frame,
                     graph_constant(t->graph, TYPE_U64, offset - 1));
}

Node *read_special(Translator *t, Special special) {
    return graph_append(t->graph, (Node){.op = OP_SPECIAL, .type = TYPE_U32, .bits = special});
}

void append_service(Translator *t, Service service, Node *const *words, int count) {
    for (int w = 0; w < count; w++)
        graph_append(
            t->graph,
            (Node){.op = OP_SEND, .type = TYPE_U32, .in = {words[w]}, .bits = (uint64_t)w});
    graph_append(t->graph, (Node){.op = OP_SERVICE, .type = TYPE_U32, .bits = service});
}

Node *service_result(Translator *t, int word) {
    return graph_append(t->graph,
                        (Node){.op = OP_RESULT, .type = TYPE_U32, .bits = (uint64_t)word});
}

// Of 32 bits, or NULL if it is not modelled.
static Node *read_special_register(Translator *t, const PtxOperand *operand) {
    enum { H100_SMS = 132, GROUP_SCRATCH = 256 };
    static const struct {
        const char *name;
        Op op;
        uint32_t bits;
    } registers[] = {
        {"%tid", OP_SPECIAL, SPECIAL_TID},
        {"%ntid", OP_SPECIAL, SPECIAL_NTID},
        {"%ctaid", OP_SPECIAL, SPECIAL_CTAID},
        {"%nctaid", OP_SPECIAL, SPECIAL_NCTAID},
        {"%laneid", OP_SPECIAL, SPECIAL_LANE},
        {"%dynamic_smem_size", OP_SPECIAL, SPECIAL_DYNAMIC_BYTES},
        {"%envreg1", OP_SPECIAL, SPECIAL_WORKSPACE_HIGH},
        {"%envreg2", OP_SPECIAL, SPECIAL_WORKSPACE_LOW},
        {"%lanemask_eq", OP_SHIFT_LEFT, 1},
        {"%lanemask_ge", OP_SHIFT_LEFT, UINT32_MAX},
        {"%lanemask_gt", OP_SHIFT_LEFT, UINT32_MAX - 1},
        {"%lanemask_lt", OP_NOT, UINT32_MAX},
        {"%lanemask_le", OP_NOT, UINT32_MAX - 1},
        {"%clock", OP_SERVICE, SERVICE_CLOCK},
        {"%clock64", OP_SERVICE, SERVICE_CLOCK},
        {"%globaltimer", OP_SERVICE, SERVICE_CLOCK},
        {"%smid", OP_SERVICE, SERVICE_SM},
        {"%warpid", OP_SERVICE, SERVICE_WARP},
        {"%nsmid", OP_CONSTANT, H100_SMS},
        {"%nwarpid", OP_CONSTANT, 64},
        {"WARP_SZ", OP_CONSTANT, CHUNK_LANES},
        {"%reserved_smem_offset_1", OP_CONSTANT, GROUP_SCRATCH},
    };
    size_t r = 0;
    while (r < G_N_ELEMENTS(registers) && !g_str_equal(operand->name, registers[r].name))
        r++;
    uint32_t axis = operand->suffix ? (uint32_t)(operand->suffix[0] - 'x') : 0;
    if (r == G_N_ELEMENTS(registers) || axis > 2 || !operand->suffix != (r >= 4))
        return NULL;
    Node *constant = constant32(t, registers[r].bits);
    switch (registers[r].op) {
    case OP_SPECIAL:
        return read_special(t, registers[r].bits + axis);
    case OP_SERVICE:
        append_service(t, registers[r].bits, NULL, 0);
        return service_result(t, 0);
    case OP_CONSTANT:
        t->linker->uses_reserved_shared |= registers[r].bits == GROUP_SCRATCH;
        t->linker->uses_shared |= t->linker->uses_reserved_shared;
        return constant;
    default:
        constant =
            OPERATION(t->graph, OP_SHIFT_LEFT, TYPE_U32, constant, read_special(t, SPECIAL_LANE));
        return registers[r].op == OP_NOT ? OPERATION(t->graph, OP_NOT, TYPE_U32, constant)
                                         : constant;
    }
}

Node *variable_address(Translator *t, const PtxVariable *variable) {
    if (t->linker->for_kernels && g_str_equal(variable->space, "shared")) {
        t->linker->uses_shared = true;
        return variable->external ? read_special(t, SPECIAL_DYNAMIC_START)
                                  : constant32(t, linker_shared_offset(t->linker, variable));
    }
    size_t offset = t->function->is_kernel
                        ? GPOINTER_TO_SIZE(g_hash_table_lookup(t->linker->offsets, variable))
                        : 0;
    if (offset)
        return graph_constant(t->graph, TYPE_U64,
                              window_address(WINDOW_PARAMETERS, 0) + offset - 1);
    if (g_str_equal(variable->space, "local") || g_hash_table_contains(t->locals, variable))
        return local_address(t, variable);
    uint64_t address = 0;
    g_autoptr(GError) error = NULL;
    if (!linker_address(t->linker, variable, &address, &error))
        refuse(t, error->message);
    return graph_constant(t->graph, TYPE_U64, address);
}

Node *read_operand(Translator *t, const PtxOperand *operand, Type type) {
    if (operand->kind == PTX_REGISTER)
        return read_register(t, operand, type);
    if (operand->kind == PTX_INTEGER || operand->kind == PTX_F32 || operand->kind == PTX_F64)
        return extend(t, type, graph_constant(t->graph, type, immediate_bits(operand, type)));
    Node *value = operand->kind == PTX_VARIABLE ? variable_address(t, operand->variable) : NULL;
    if (operand->kind == PTX_NAME && t->linker->for_kernels) {
        const PtxFunction *function = ptx_find_function(t->linker->module, operand->name);
        value = function ? graph_constant(t->graph, TYPE_U64, function_address(function))
                         : read_special_register(t, operand);
    }
    if (value && !value->wide && type_bits(type) == 64)
        value = OPERATION(t->graph, OP_TO_U64, TYPE_U32, value);
    if (value && value->wide == (type_bits(type) == 64))
        return OPERATION(t->graph, OP_ADD, node_word(value), value,
                         graph_constant(t->graph, node_word(value), operand->bits));
    refuse(t, t->linker->for_kernels
                  ? "one of its operands is not modelled"
                  : "thread numbers, clocks and pointers to functions are not modelled");
    return graph_constant(t->graph, type, 0);
}

Node *input(Translator *t, int index) {
    if (!t->paired)
        return read_operand(t, &t->operands[index], t->source_type);
    Node *pair = read_operand(t, &t->operands[index], TYPE_U32);
    if (pair->paired && type_is_float(t->source_type))
        return pair->in[t->half];
    Node *half = t->half ? OPERATION(t->graph, OP_SHIFT_RIGHT, TYPE_U32, pair, constant32(t, 16))
                         : keep_low_bits(t, pair, 16);
    return t->source_type == TYPE_I16 ? extend(t, TYPE_I16, half) : half;
}

static bool is_sink(const PtxOperand *operand) {
    return operand->kind == PTX_NAME && g_str_equal(operand->name, "_");
}

void write_register(Translator *t, const PtxOperand *operand, Node *value) {
    if (is_sink(operand))
        return;
    if (!register_bits(operand) || (register_bits(operand) == 64) != value->wide)
        refuse(t, "its destination is not a register of the instruction's type");
    else
        variable_write(t, operand->index, value);
}

void write_operand(Translator *t, const PtxOperand *operand, Type type, Node *value) {
    int held = register_bits(operand);
    if (held > type_bits(type))
        value = extend(t, type, value);
    if (held == 64 && !value->wide)
        value = OPERATION(t->graph, OP_TO_U64, type_is_signed_integer(type) ? TYPE_I32 : TYPE_U32,
                          value);
    if (held > 1 && held < 32 && !value->wide && !type_is_float(type))
        value = keep_low_bits(t, value, held);
    write_register(t, operand, value);
}

static Node *shared_window(Translator *t) {
    return graph_constant(t->graph, TYPE_U64, window_address(WINDOW_SHARED, 0));
}

Node *generic_of_shared(Translator *t, Node *offset) {
    if (offset->wide)
        offset = OPERATION(t->graph, OP_TO_U32, TYPE_U64, offset);
    return OPERATION(t->graph, OP_ADD, TYPE_U64, shared_window(t),
                     OPERATION(t->graph, OP_TO_U64, TYPE_I32, offset));
}

Node *generic_base(Translator *t, const Node *address) {
    return address->access.scale ? generic_of_shared(t, address->in[1]) : address->in[0];
}

Node read_address(Translator *t, const PtxOperand *address, bool is_shared) {
    Node node = {.type = TYPE_U64, .in = {shared_window(t), constant32(t, 0)}};
    if (address->kind != PTX_ADDRESS || address->count != 1) {
        refuse(t, "its address is not a name plus an offset");
        return node;
    }
    PtxOperand place = address->items[0];
    node.bits = place.bits;
    place.bits = 0;
    if (is_shared || (place.kind == PTX_VARIABLE && g_str_equal(place.variable->space, "shared"))) {
        node.access.is_shared = true;
        if (register_bits(&place) == 64) {
            node.in[0] = OPERATION(t->graph, OP_ADD, TYPE_U64, read_operand(t, &place, TYPE_U64),
                                   node.in[0]);
            return node;
        }
        node.in[1] = read_operand(t, &place, TYPE_U32);
        node.access = (AccessPlan){.is_signed = true, .is_shared = true, .scale = 1};
    } else {
        node.in[0] = read_operand(t, &place, TYPE_U64);
    }
    return node;
}

Stored stored_of(Type type) {
    return type_is_float(type) ? STORED_F16 + (Stored)(type - TYPE_F16) : STORED_BITS;
}

Node *append_access(Translator *t, Node address, uint64_t offset, int bytes, Node *value) {
    address.op = value ? OP_STORE : OP_LOAD;
    address.wide = bytes == 8;
    address.in[2] = value;
    address.bits += offset;
    address.access.bytes = (uint8_t)bytes;
    if (offset || !address.access.alignment)
        address.access.alignment = (uint8_t)bytes;
    address.access.stored = (uint8_t)stored_of(t->type);
    return graph_append(t->graph, address);
}

void append_volatile(Translator *t, Node address, bool is_load) {
    address.op = OP_VOLATILE;
    address.bits = is_load;
    graph_append(t->graph, address);
}

Node *translate_as_nothing(Translator *t G_GNUC_UNUSED, Op op G_GNUC_UNUSED) {
    return NULL;
}
