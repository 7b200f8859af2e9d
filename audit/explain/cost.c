// Estimates a build's speed without a GPU, from the instructions that it executes.
#include "explain/explain.h"

#include "emu/machine.h"
#include "sweep/backend.h"

// A multiprocessor issues 128 operations a clock, of which 16 may be special functions.
enum { SLOTS_PER_SPECIAL = 8, LOOP_SLOTS = 2, WARP_THREADS = 32, MOST_INPUTS = 1024 };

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

double cost_estimate(const Build *build, const Batch *inputs) {
    g_autoptr(Backend) emulator = emu_backend_new();
    Runner runner;
    Batch sample = *inputs;
    sample.count = MIN(sample.count, MOST_INPUTS);
    g_autoptr(GArray) counts = runner_load(&runner, emulator, build, NULL)
                                   ? emu_function_count(runner.code, &sample)
                                   : NULL;
    double warps = ceil((double)sample.count / WARP_THREADS);
    Cost cost = {LOOP_SLOTS, 0};
    for (guint c = 0; counts && c < counts->len; c++) {
        const EmuCount *count = &g_array_index(counts, EmuCount, c);
        Cost each = cost_of_instruction(count->instruction);
        cost.slots += each.slots * (double)count->warps / warps;
        cost.specials += each.specials * (double)count->warps / warps;
    }
    runner_clear(&runner);
    // The two overlap, but never perfectly.
    double waiting = cost.specials * SLOTS_PER_SPECIAL;
    return counts ? MAX(cost.slots, waiting) + MIN(cost.slots, waiting) / 16 : NAN;
}
