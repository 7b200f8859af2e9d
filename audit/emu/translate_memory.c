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

static bool is_kept_in_variables(const Translator *t, const PtxOperand *address) {
    const PtxOperand *place =
        address->kind == PTX_ADDRESS && address->count == 1 ? address->items : NULL;
    return place && place->kind == PTX_VARIABLE && g_str_equal(place->variable->space, "param") &&
           !g_hash_table_contains(t->locals, place->variable) &&
           !(t->function->is_kernel && g_hash_table_contains(t->linker->offsets, place->variable));
}

static void access_parameter(Translator *t, Op op, const PtxVariable *parameter, uint64_t offset,
                             const PtxOperand *data) {
    if (op == OP_STORE)
        write_parameter(t, parameter, offset, t->type, read_operand(t, data, t->type));
    else
        write_operand(t, data, t->type,
                      extend(t, t->type, read_parameter(t, parameter, offset, t->type)));
}

static bool is_volatile(const Translator *t) {
    return t->linker->for_kernels && !has(t, "local") &&
           (has(t, "volatile") || has(t, "relaxed") || has(t, "acquire") || has(t, "release") ||
            has(t, "cv"));
}

static Node *load_or_store(Translator *t, Op op) {
    const PtxOperand *place = &t->operands[op == OP_LOAD];
    const PtxOperand *data = &t->operands[op == OP_STORE];
    int count = data->kind == PTX_VECTOR ? data->count : 1;
    int bytes = type_bits(t->type) / 8;
    if (t->paired || count & (count - 1) || count > 8)
        return refuse(t, "no access has that type");
    if (!t->linker->for_kernels && has(t, "shared"))
        return refuse(t, "shared memory is not modelled");
    if (!t->linker->for_kernels && op == OP_STORE && has(t, "global"))
        return refuse(t, "a result must not depend on what other inputs wrote to global memory");
    // It is read once, since an element of a vector may be loaded into the address's own register.
    Node address =
        is_kept_in_variables(t, place) ? (Node){0} : read_address(t, place, has(t, "shared"));
    address.access.alignment = address.access.whole = (uint8_t)(count * bytes);
    address.in_bank =
        address.in[0] && address.in[0]->op == OP_CONSTANT && (has(t, "const") || has(t, "param"));
    if (address.in[0] && is_volatile(t))
        append_volatile(t, address, op == OP_LOAD);
    for (int i = 0; i < count; i++) {
        const PtxOperand *element = data->kind == PTX_VECTOR ? &data->items[i] : data;
        uint64_t offset = (uint64_t)i * (uint64_t)bytes;
        if (!address.in[0])
            access_parameter(t, op, place->items[0].variable, place->items[0].bits + offset,
                             element);
        else if (op == OP_STORE)
            append_access(t, address, offset, bytes, read_operand(t, element, t->type));
        else
            write_operand(t, element, t->type, append_access(t, address, offset, bytes, NULL));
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

static bool list_fits(const PtxOperand *list, const PtxVariable *declared, int count) {
    for (int i = 0; i < count; i++)
        if (!list || list->count != count || list->items[i].kind != PTX_VARIABLE ||
            word_count(list->items[i].variable) != word_count(&declared[i]))
            return false;
    return true;
}

static bool call_fits(const PtxFunction *callee, const PtxOperand *arguments,
                      const PtxOperand *results) {
    return list_fits(arguments, callee->parameters, callee->parameter_count) &&
           (!results || (list_fits(results, callee->results, callee->result_count) &&
                         results->count == callee->result_count));
}

static void transfer_list(Translator *t, Op op, const PtxOperand *list) {
    uint64_t word = 0;
    for (int i = 0; list && i < list->count; i++) {
        if (list->items[i].kind == PTX_VARIABLE)
            transfer(t, op, list->items[i].variable, &word);
        else
            refuse(t, "its arguments are not parameters");
    }
}

static void link_possible_callees(Translator *t, const PtxOperand *arguments,
                                  const PtxOperand *results) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) functions = linker_pointed_functions(t->linker, &error);
    if (!functions) {
        refuse(t, error->message);
        return;
    }
    PTR_ARRAY_FOR_EACH (PtxFunction, function, functions)
        if (call_fits(function, arguments, results))
            linker_routine(t->linker, function);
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
    static const char *const services[] = {
        [SERVICE_PRINTF] = "vprintf", [SERVICE_MALLOC] = "malloc", [SERVICE_FREE] = "free"};
    const PtxOperand *results = t->operands[0].kind == PTX_LIST ? t->operands : NULL;
    int at = results && t->instruction->count > 1;
    const PtxOperand *arguments =
        at + 1 < t->instruction->count && t->operands[at + 1].kind == PTX_LIST
            ? &t->operands[at + 1]
            : NULL;
    PtxFunction *callee = t->operands[at].kind == PTX_NAME
                              ? ptx_find_function(t->linker->module, t->operands[at].name)
                              : NULL;
    Node node = {.op = op, .type = TYPE_U32};
    end_run(t);
    if (pointer_called(t->instruction) && t->linker->for_kernels) {
        node.in[0] = read_operand(t, &t->operands[at], TYPE_U64);
        link_possible_callees(t, arguments, results);
    } else if (!callee) {
        return refuse(t, "calls through pointers are not modelled");
    } else if (g_str_equal(callee->name, "__assertfail")) {
        call_assertion(t, arguments);
        return NULL;
    } else if (!call_fits(callee, arguments, results)) {
        return refuse(t, "its arguments are not the parameters that the function declares");
    } else if (callee->body_text) {
        node.bits = linker_routine(t->linker, callee);
    } else {
        node.op = OP_SERVICE;
        while (node.bits < G_N_ELEMENTS(services) &&
               !g_str_equal(callee->name, services[node.bits]))
            node.bits++;
        if (!t->linker->for_kernels && node.bits == SERVICE_PRINTF)
            return NULL;
        if (!t->linker->for_kernels || node.bits == G_N_ELEMENTS(services) ||
            callee->parameter_count != 1 + (node.bits == SERVICE_PRINTF))
            return refuse(t, "the function is not defined in this unit");
    }
    transfer_list(t, OP_SEND, arguments);
    graph_append(t->graph, node);
    transfer_list(t, OP_RESULT, results);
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
    Node address = {.type = TYPE_U64, .in = {local_address(t, parameter), constant32(t, 0)}};
    for (uint64_t w = 0; w < word_count(parameter) && !t->error; w++)
        append_access(t, address, w * 4, 4, read_parameter(t, parameter, w * 4, TYPE_U32));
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
    for (int p = 0; p < t->function->parameter_count && !t->function->is_kernel; p++) {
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

#define ACCESSES                                                                                   \
    "param local global const shared v2 v4 volatile weak relaxed acquire release cta gpu sys nc "  \
    "ca cg cs lu cv wb wt L1 L2 "

const Form memory_forms[] = {
    {"ld", TAKES_NUMBER, 2, 3, OP_LOAD, load_or_store, ACCESSES},
    {"ldu", TAKES_NUMBER, 2, 2, OP_LOAD, load_or_store, ACCESSES},
    {"st", TAKES_NUMBER, 2, 3, OP_STORE, load_or_store, ACCESSES},
    {"call", TAKES_NO_TYPE, 1, 4, OP_CALL, call, "uni "},
    {"trap", TAKES_NO_TYPE, 0, 0, OP_TRAP, trap, ""},
    {"bra", TAKES_NO_TYPE, 1, 1, OP_COPY, jump, "uni "},
    {"brx", TAKES_NO_TYPE, 2, 2, OP_COPY, jump, "idx uni "},
    {"branchtargets", TAKES_NO_TYPE, 1, G_MAXINT, OP_COPY, jump, ""},
    {"ret", TAKES_NO_TYPE, 0, 0, OP_COPY, jump, "uni "},
    {0},
};
