// Loads, stores, calls and jumps. Parameters are kept as variables of 32 bits, not in memory.
#include "emu/translate.h"

static size_t word_count(const PtxVariable *parameter) {
    return (variable_bytes(parameter) + 3) / 4;
}

// The variable that holds the word at `offset`.
static int word_at(Translator *t, const PtxVariable *parameter, uint64_t offset) {
    if (!g_str_equal(parameter->space, "param") || word_count(parameter) > MAX_CALL_WORDS ||
        offset >= word_count(parameter) * 4) {
        refuse(t, "a parameter is larger than 4096 bytes, or is used outside its bounds");
        return t->carry;
    }
    int first = GPOINTER_TO_INT(g_hash_table_lookup(t->words, parameter));
    if (!first) {
        first = t->variable_count;
        t->variable_count += (int)word_count(parameter);
        g_hash_table_insert(t->words, (gpointer)parameter, GINT_TO_POINTER(first));
    }
    return first + (int)(offset / 4);
}

// Leaves other bytes of the word above a narrow value.
static Node *read_parameter(Translator *t, const PtxVariable *parameter, uint64_t offset,
                            Type type) {
    Node *word = variable_read(t, word_at(t, parameter, offset), TYPE_U32);
    if (type_bits(type) == 64)
        return OPERATION(t->graph, OP_JOIN_WORDS, TYPE_U32, word,
                         read_parameter(t, parameter, offset + 4, TYPE_U32));
    return OPERATION(t->graph, OP_SHIFT_RIGHT, TYPE_U32, word, constant32(t, offset % 4 * 8));
}

static void write_parameter(Translator *t, const PtxVariable *parameter, uint64_t offset, Type type,
                            Node *value) {
    Graph *g = t->graph;
    if (value->wide) {
        write_parameter(t, parameter, offset + 4, TYPE_U32,
                        OPERATION(g, OP_HIGH_WORD, TYPE_U64, value));
        value = OPERATION(g, OP_TO_U32, TYPE_U64, value);
    }
    int variable = word_at(t, parameter, offset);
    if (type_bits(type) < 32) {
        uint32_t shift = offset % 4 * 8;
        uint32_t mask = (uint32_t)type_mask(type) << shift;
        value = OPERATION(g, OP_SHIFT_LEFT, TYPE_U32, value, constant32(t, shift));
        value = OPERATION(g, OP_OR, TYPE_U32,
                          OPERATION(g, OP_AND, TYPE_U32, value, constant32(t, mask)),
                          OPERATION(g, OP_AND, TYPE_U32, variable_read(t, variable, TYPE_U32),
                                    constant32(t, ~mask)));
    }
    variable_write(t, variable, value);
}

// NULL for a parameter that is kept in variables.
static Node *base_address(Translator *t, PtxOperand place) {
    if (place.kind == PTX_VARIABLE && g_str_equal(place.variable->space, "param") &&
        !g_hash_table_contains(t->locals, place.variable))
        return NULL;
    place.bits = 0;
    return read_operand(t, &place, TYPE_U64);
}

static void access_parameter(Translator *t, Op op, const PtxVariable *parameter, uint64_t offset,
                             const PtxOperand *data) {
    if (op == OP_STORE)
        write_parameter(t, parameter, offset, t->type, read_operand(t, data, t->type));
    else
        write_operand(t, data, t->type,
                      extend(t, t->type, read_parameter(t, parameter, offset, t->type)));
}

static void access_memory(Translator *t, Op op, Node *base, uint64_t offset,
                          const PtxOperand *data) {
    Node *stored = op == OP_STORE ? read_operand(t, data, t->type) : NULL;
    Node *access =
        graph_append(t->graph, (Node){.op = op,
                                      .type = TYPE_U64,
                                      .wide = type_bits(t->type) == 64,
                                      .in_bank = has(t, "const") && base->op == OP_CONSTANT,
                                      .in = {base, stored},
                                      .bits = offset,
                                      .bytes = type_bits(t->type) / 8});
    if (op == OP_LOAD)
        write_operand(t, data, t->type, access);
}

static Node *load_or_store(Translator *t, Op op) {
    const PtxOperand *address = &t->operands[op == OP_LOAD];
    const PtxOperand *data = &t->operands[op == OP_STORE];
    if (address->kind != PTX_ADDRESS || address->count != 1 || t->paired)
        return refuse(t, "its address is not a name plus an offset");
    if (op == OP_STORE && has(t, "global"))
        return refuse(t, "a result must not depend on what other inputs wrote to global memory");
    t->guard = NULL; // a branch has dealt with it
    // It is read once, since an element of a vector may be loaded into the address's own register.
    Node *base = base_address(t, address->items[0]);
    bool is_vector = data->kind == PTX_VECTOR;
    for (int i = 0; i < (is_vector ? data->count : 1); i++) {
        const PtxOperand *element = is_vector ? &data->items[i] : data;
        uint64_t offset = address->items[0].bits + (uint64_t)(i * type_bits(t->type) / 8);
        if (base)
            access_memory(t, op, base, offset, element);
        else
            access_parameter(t, op, address->items[0].variable, offset, element);
    }
    return NULL;
}

// Sends a parameter's words or receives them, numbering them from `*word`.
static void transfer(Translator *t, Op op, const PtxVariable *parameter, uint64_t *word) {
    for (uint64_t w = 0; w < word_count(parameter) && !t->error; w++) {
        int variable = word_at(t, parameter, w * 4);
        Node node = {.op = op, .type = TYPE_U32, .bits = (*word)++};
        if (*word > MAX_CALL_WORDS)
            refuse(t, "its parameters take more than 4096 bytes");
        if (op == OP_SEND)
            node.in[0] = variable_read(t, variable, TYPE_U32);
        Node *added = graph_append(t->graph, node);
        if (op != OP_SEND)
            variable_write(t, variable, added);
    }
}

// `declared` is what the callee expects, which must be what it gets.
static void transfer_list(Translator *t, Op op, const PtxOperand *list, const PtxVariable *declared,
                          int count) {
    uint64_t word = 0;
    for (int i = 0; i < count; i++) {
        if (!list || list->count != count || list->items[i].kind != PTX_VARIABLE ||
            word_count(list->items[i].variable) != word_count(&declared[i]))
            refuse(t, "its arguments are not the parameters that the function declares");
        else
            transfer(t, op, list->items[i].variable, &word);
    }
}

static void call_assertion(Translator *t, const PtxOperand *arguments) {
    if (!arguments || !arguments->count || arguments->items[0].kind != PTX_VARIABLE) {
        refuse(t, "it has no message");
        return;
    }
    Node *message = read_parameter(t, arguments->items[0].variable, 0, TYPE_U64);
    graph_append(t->graph, (Node){.op = OP_ASSERT, .type = TYPE_U64, .in = {message}});
}

static Node *call(Translator *t, Op op) {
    const PtxOperand *results = t->operands[0].kind == PTX_LIST ? t->operands : NULL;
    int at = results && t->instruction->count > 1;
    const PtxOperand *arguments = at + 1 < t->instruction->count ? &t->operands[at + 1] : NULL;
    PtxFunction *callee = t->operands[at].kind == PTX_NAME
                              ? ptx_find_function(t->linker->module, t->operands[at].name)
                              : NULL;
    t->guard = NULL;
    end_run(t);
    if (!callee) {
        refuse(t, "calls through pointers are not modelled");
    } else if (g_str_equal(callee->name, "__assertfail")) {
        call_assertion(t, arguments);
    } else if (callee->body_text) {
        // Routine 0 takes a signature's arguments, so a call of that function needs another.
        guint routine = 1;
        while (routine < t->linker->functions->len &&
               t->linker->functions->pdata[routine] != callee)
            routine++;
        if (routine == t->linker->functions->len)
            g_ptr_array_add(t->linker->functions, callee);
        transfer_list(t, OP_SEND, arguments, callee->parameters, callee->parameter_count);
        graph_append(t->graph, (Node){.op = op, .type = TYPE_U32, .bits = routine});
        if (results)
            transfer_list(t, OP_RESULT, results, callee->results, callee->result_count);
    } else if (!g_str_equal(callee->name, "vprintf")) {
        refuse(t, "the function is not defined in this unit");
    }
    return NULL;
}

static bool address_is_taken(const PtxBody *body, const PtxVariable *parameter) {
    for (int i = 0; i < body->count; i++)
        if (body->instructions[i].count == 2 &&
            body->instructions[i].operands[1].variable == parameter)
            return true;
    return false;
}

static void copy_to_local_memory(Translator *t, const PtxVariable *parameter) {
    Node *address = local_address(t, parameter);
    for (uint64_t w = 0; w < word_count(parameter) && !t->error; w++)
        graph_append(t->graph,
                     (Node){.op = OP_STORE,
                            .type = TYPE_U64,
                            .in = {address, read_parameter(t, parameter, w * 4, TYPE_U32)},
                            .bits = w * 4,
                            .bytes = 4});
}

static void receive_typed(Translator *t, int index, Type type) {
    Node *value = graph_append(t->graph, (Node){.op = OP_ARGUMENT,
                                                .type = TYPE_U32,
                                                .wide = type_bits(type) == 64,
                                                .bits = (uint64_t)index});
    write_parameter(t, &t->function->parameters[index], 0, TYPE_U32,
                    type_is_signed_integer(type) ? extend(t, type, value) : value);
}

void receive_arguments(Translator *t, const PtxBody *body, const Signature *signature) {
    t->frame = graph_append(t->graph, (Node){.op = OP_FRAME, .type = TYPE_U64, .wide = true});
    uint64_t word = 0;
    for (int p = 0; p < t->function->parameter_count; p++) {
        const PtxVariable *parameter = &t->function->parameters[p];
        if (signature)
            receive_typed(t, p, signature->arguments[p]);
        else
            transfer(t, OP_ARGUMENT, parameter, &word);
        if (address_is_taken(body, parameter))
            copy_to_local_memory(t, parameter);
    }
}

void send_results(Translator *t, const Signature *signature) {
    uint64_t word = 0;
    for (int r = 0; r < t->function->result_count; r++)
        transfer(t, OP_SEND, &t->function->results[r], &word);
    if (!signature)
        return;
    Type type = signature->result;
    uint64_t offset = (uint64_t)(signature->component * type_bits(type) / 8);
    Node *value = extend(t, type, read_parameter(t, t->function->results, offset, type));
    graph_append(t->graph, (Node){.op = OP_SEND, .type = TYPE_U32, .in = {value}});
}

static Node *trap(Translator *t, Op op) {
    graph_append(t->graph, (Node){.op = op, .type = TYPE_U32});
    return NULL;
}

// The blocks already hold the jumps.
static Node *jump(Translator *t, Op op G_GNUC_UNUSED) {
    if (t->instruction->count && t->operands[t->instruction->count - 1].kind != PTX_LABEL)
        refuse(t, "its target is not a label");
    return NULL;
}

#define ACCESSES "param local global const v2 v4 volatile weak nc ca cg cs lu cv wb wt L1 L2 "

const Form memory_forms[] = {
    {"ld", TAKES_NUMBER, 2, 2, OP_LOAD, load_or_store, ACCESSES},
    {"ldu", TAKES_NUMBER, 2, 2, OP_LOAD, load_or_store, ACCESSES},
    {"st", TAKES_NUMBER, 2, 2, OP_STORE, load_or_store, ACCESSES},
    {"call", TAKES_NO_TYPE, 1, 4, OP_CALL, call, "uni "},
    {"trap", TAKES_NO_TYPE, 0, 0, OP_TRAP, trap, ""},
    {"bra", TAKES_NO_TYPE, 1, 1, OP_COPY, jump, "uni "},
    {"brx", TAKES_NO_TYPE, 2, 2, OP_COPY, jump, "idx uni "},
    {"branchtargets", TAKES_NO_TYPE, 1, G_MAXINT, OP_COPY, jump, ""},
    {"ret", TAKES_NO_TYPE, 0, 0, OP_COPY, jump, "uni "},
    {0},
};
