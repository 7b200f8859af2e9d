#include "explain/cost.h"

#include "ptx/ptx.h"

// A multiprocessor issues 128 operations a clock, of which 16 may be special functions.
enum { SLOTS_PER_SPECIAL = 8, LOOP_SLOTS = 2, DEEPEST_CALL = 8 };

typedef struct {
    double slots;
    double specials;
} Cost;

// What ptxas expands an instruction to, on its usual path. The first row that fits counts.
static const struct {
    const char *opcode;   // or NULL for any
    const char *modifier; // or NULL for any
    Cost cost;
} expansions[] = {
    {"mov", NULL, {0, 0}},    {"abs", NULL, {0, 0}},   {"neg", NULL, {0, 0}},
    {"ret", NULL, {0, 0}},    {NULL, "param", {0, 0}}, {"div", "f64", {40, 1}},
    {"sqrt", "f64", {40, 1}}, {"div", "full", {7, 1}}, {NULL, "approx", {1, 1}},
    {"div", NULL, {16, 1}},   {"sqrt", NULL, {13, 1}}, {"rcp", NULL, {13, 1}},
    {"cvt", "rn", {1, 0}},    {"cvt", NULL, {1, 1}},   {"call", NULL, {8, 0}},
    {NULL, "f64", {2, 0}},    {NULL, NULL, {1, 0}},
};

static Cost cost_of_instruction(const PtxInstruction *instruction) {
    size_t row = 0;
    while ((expansions[row].opcode && !g_str_equal(expansions[row].opcode, instruction->opcode)) ||
           (expansions[row].modifier && !ptx_has_modifier(instruction, expansions[row].modifier)))
        row++;
    Cost cost = expansions[row].cost;
    // Without .ftz, subnormals are scaled on the way in and out.
    if (ptx_has_modifier(instruction, "approx") && !ptx_has_modifier(instruction, "ftz"))
        cost.slots += 3;
    return cost;
}

static PtxFunction *callee_of(const PtxModule *module, const PtxInstruction *instruction) {
    for (int o = 0; g_str_equal(instruction->opcode, "call") && o < instruction->count; o++)
        if (instruction->operands[o].kind == PTX_NAME)
            return ptx_find_function(module, instruction->operands[o].name);
    return NULL;
}

// Passes on the chance of reaching an instruction. A forward branch is taken half of the time, and
// a loop runs once.
static void pass_on(double *chances, const PtxInstruction *instruction, int index) {
    double leaving = 0;
    if (g_str_equal(instruction->opcode, "bra") && instruction->operands[0].index > index) {
        leaving = instruction->guard ? chances[index] / 2 : chances[index];
        chances[instruction->operands[0].index] += leaving;
    } else if (g_str_equal(instruction->opcode, "ret") && !instruction->guard) {
        leaving = chances[index];
    }
    chances[index + 1] += chances[index] - leaving;
}

static bool add_function(Cost *total, PtxModule *module, PtxFunction *function, double chance,
                         int depth, GError **error) {
    if (!function || !function->body_text || depth > DEEPEST_CALL)
        return true;
    const PtxBody *body = ptx_body(module, function, error);
    if (!body)
        return false;
    g_autofree double *chances = g_new0(double, (size_t)body->count + 1);
    chances[0] = chance;
    for (int i = 0; i < body->count; i++) {
        const PtxInstruction *instruction = &body->instructions[i];
        Cost cost = cost_of_instruction(instruction);
        total->slots += chances[i] * cost.slots;
        total->specials += chances[i] * cost.specials;
        if (!add_function(total, module, callee_of(module, instruction), chances[i], depth + 1,
                          error))
            return false;
        pass_on(chances, instruction, i);
    }
    return true;
}

bool cost_estimate(const Build *build, double *slots, GError **error) {
    g_autoptr(PtxModule) module = ptx_module_read(build->ptx, error);
    g_autofree char *name = build_symbol(build, "subject");
    Cost cost = {LOOP_SLOTS, 0};
    if (!module || !add_function(&cost, module, ptx_find_function(module, name), 1, 0, error))
        return false;
    // The two overlap, but never perfectly.
    double waiting = cost.specials * SLOTS_PER_SPECIAL;
    *slots = MAX(cost.slots, waiting) + MIN(cost.slots, waiting) / 16;
    return true;
}
