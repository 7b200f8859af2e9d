#include "ptx/flow.h"

#include "core/floats.h"

#include <string.h>

struct Flow {
    const PtxBody *body;
    const Link **writers;
    const Link **readers;
    Link *links;
    size_t link_count;
    bool *may_be_negative; // by register; NULL until it is asked for
};

// Only counts the links while `flow->links` is NULL.
static void link_registers(Flow *flow, const Link **lists, const PtxInstruction *instruction,
                           const PtxOperand *operand) {
    if (operand->kind == PTX_REGISTER && flow->links) {
        flow->links[flow->link_count] = (Link){instruction, lists[operand->index]};
        lists[operand->index] = &flow->links[flow->link_count];
    }
    flow->link_count += operand->kind == PTX_REGISTER;
    for (int i = 0; i < operand->count && operand->kind != PTX_ADDRESS; i++)
        link_registers(flow, lists, instruction, &operand->items[i]);
}

static void link_all(Flow *flow) {
    flow->link_count = 0;
    for (int i = 0; i < flow->body->count; i++) {
        const PtxInstruction *instruction = &flow->body->instructions[i];
        for (int k = 0; k < instruction->count; k++)
            link_registers(flow, k ? flow->readers : flow->writers, instruction,
                           &instruction->operands[k]);
    }
}

Flow *flow_new(const PtxBody *body) {
    Flow *flow = g_new0(Flow, 1);
    flow->body = body;
    flow->writers = g_new0(const Link *, (gsize)body->registers + 1);
    flow->readers = g_new0(const Link *, (gsize)body->registers + 1);
    link_all(flow);
    flow->links = g_new(Link, flow->link_count + 1);
    link_all(flow);
    return flow;
}

void flow_free(Flow *flow) {
    g_free(flow->writers);
    g_free(flow->readers);
    g_free(flow->links);
    g_free(flow->may_be_negative);
    g_free(flow);
}

const Link *flow_writers(const Flow *flow, const PtxOperand *operand) {
    return operand->kind == PTX_REGISTER ? flow->writers[operand->index] : NULL;
}

const Link *flow_readers(const Flow *flow, const PtxOperand *operand) {
    return operand->kind == PTX_REGISTER ? flow->readers[operand->index] : NULL;
}

static bool is_copy(const PtxInstruction *instruction) {
    return ptx_has_form(instruction, "mov", 1) && instruction->operands[0].kind == PTX_REGISTER;
}

const PtxInstruction *flow_source(const Flow *flow, const PtxOperand *operand) {
    enum { MAX_COPIES = 16 };
    const PtxInstruction *source = NULL;
    for (int i = 0; i < MAX_COPIES; i++) {
        const Link *writer = flow_writers(flow, operand);
        if (!writer || writer->next)
            break;
        source = writer->instruction;
        if (!is_copy(source))
            break;
        operand = &source->operands[1];
    }
    return source;
}

bool flow_constant(const Flow *flow, const PtxOperand *operand, float *value) {
    const PtxInstruction *source = flow_source(flow, operand);
    if (is_copy(source))
        operand = &source->operands[1];
    if (operand->kind == PTX_F64)
        *value = (float)double_of_bits(operand->bits);
    else if (operand->kind == PTX_F32 || operand->kind == PTX_INTEGER)
        *value = float_of_bits((uint32_t)operand->bits);
    else
        return false;
    return true;
}

static bool is_safe(const Flow *flow, const PtxOperand *operand) {
    float value = 0;
    if (operand->kind == PTX_REGISTER)
        return flow->writers[operand->index] && !flow->may_be_negative[operand->index];
    if (operand->kind == PTX_INTEGER)
        return operand->bits <= INT32_MAX;
    if (operand->kind == PTX_NAME)
        return g_str_has_suffix(operand->name, "tid") || g_str_has_suffix(operand->name, "ctaid");
    return flow_constant(flow, operand, &value) && value >= 0;
}

static bool same_register(const PtxOperand *a, const PtxOperand *b) {
    return a->kind == PTX_REGISTER && b->kind == PTX_REGISTER && a->index == b->index;
}

// In `x > 0 ? x : 0` and its mirror images, whether `operands[arm]` is chosen only if it is safe.
static bool is_guarded(const Flow *flow, const PtxInstruction *select, int arm) {
    const PtxInstruction *test = flow_source(flow, &select->operands[3]);
    if (!ptx_has_form(test, "setp", 2) || test->count != 3 ||
        test->operands[0].kind != PTX_REGISTER || !test->modifiers[0] ||
        !strchr("gl", test->modifiers[0][0]) || !strstr(test->mnemonic, ".f"))
        return false;
    int larger = (test->modifiers[0][0] == 'g') == (arm == 1) ? 1 : 2;
    const Link *writer = flow_writers(flow, &select->operands[arm]);
    return writer && !writer->next &&
           same_register(&test->operands[larger], &select->operands[arm]) &&
           is_safe(flow, &test->operands[3 - larger]);
}

static bool gives_safe_result(const Flow *flow, const PtxInstruction *instruction) {
    if (instruction->count < 2 || instruction->operands[0].kind != PTX_REGISTER)
        return false;
    const PtxOperand *in = instruction->operands + 1;
    const char *type = strrchr(instruction->mnemonic, '.');
    bool is_float = type && (strcmp(type, ".f32") == 0 || strcmp(type, ".f64") == 0);
    bool to_float = strstr(instruction->mnemonic, ".f32") || strstr(instruction->mnemonic, ".f64");
    if (ptx_opcode_in(instruction, "mov"))
        return is_safe(flow, in);
    if (ptx_opcode_in(instruction, "cvt"))
        return type && to_float &&
               (type[1] == 'u' || ptx_has_modifier(instruction, "sat") ||
                (is_safe(flow, in) && ptx_type_bits(type + 1) >= 32));
    if (ptx_has_form(instruction, "selp", 3))
        return (is_safe(flow, in) || is_guarded(flow, instruction, 1)) &&
               (is_safe(flow, in + 1) || is_guarded(flow, instruction, 2));
    if (!is_float && !(type && type[1] == 's' && ptx_opcode_in(instruction, "abs max")))
        return false;
    if (ptx_opcode_in(instruction, "abs ex2 sqrt rsqrt") || ptx_has_modifier(instruction, "sat"))
        return true;
    if (ptx_opcode_in(instruction, "rcp tanh copysign")) // copysign takes its sign from the first
        return is_safe(flow, in);
    if (instruction->count < 3)
        return false;
    bool both = is_safe(flow, in) && is_safe(flow, in + 1);
    bool product = both || same_register(in, in + 1);
    if (ptx_opcode_in(instruction, "max"))
        return is_safe(flow, in) || is_safe(flow, in + 1);
    if (ptx_has_form(instruction, "fma mad", 3))
        return product && is_safe(flow, in + 2);
    return ptx_opcode_in(instruction, "mul") ? product
                                             : both && ptx_opcode_in(instruction, "add div min");
}

// Every register starts as safe and is struck off until nothing changes, so that a sum of squares
// stays safe although it depends on itself.
static void find_signs(Flow *flow) {
    flow->may_be_negative = g_new0(bool, (gsize)flow->body->registers + 1);
    for (bool changed = true; changed;) {
        changed = false;
        for (int r = 0; r < flow->body->registers; r++) {
            for (const Link *w = flow->writers[r]; w && !flow->may_be_negative[r]; w = w->next) {
                if (!gives_safe_result(flow, w->instruction))
                    changed = flow->may_be_negative[r] = true;
            }
        }
    }
}

bool flow_never_negative(Flow *flow, const PtxOperand *operand) {
    if (!flow->may_be_negative)
        find_signs(flow);
    return is_safe(flow, operand);
}

// Adding a half is how code rounds to nearest, and an error in the last place does not upset that.
static bool keeps_integers(const Flow *flow, const PtxInstruction *instruction) {
    float addend = 0;
    if (ptx_has_form(instruction, "add sub fma", 2))
        return flow_constant(flow, &instruction->operands[instruction->count - 1], &addend) &&
               addend == truncf(addend);
    return ptx_has_form(instruction, "mov neg abs min max selp mul cvt", 1) &&
           !ptx_has_modifier(instruction, "rni");
}

static bool is_truncated(const Flow *flow, const PtxInstruction *instruction, int steps) {
    for (const Link *r = flow_readers(flow, instruction->operands); r; r = r->next) {
        const PtxInstruction *reader = r->instruction;
        if (ptx_has_modifier(reader, "rzi") || ptx_has_modifier(reader, "rmi") ||
            ptx_has_modifier(reader, "rpi"))
            return true;
        if (steps > 0 && keeps_integers(flow, reader) && is_truncated(flow, reader, steps - 1))
            return true;
    }
    return false;
}

bool flow_is_truncated(const Flow *flow, const PtxInstruction *instruction) {
    enum { MAX_STEPS = 4 };
    return is_truncated(flow, instruction, MAX_STEPS);
}
