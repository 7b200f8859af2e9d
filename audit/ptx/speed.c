// A model of an H100's speed. The widths of its units are those in the CUDA programming guide.
#include "ptx/speed.h"

#include <math.h>
#include <string.h>

#define CLOCKS_PER_SECOND 1.98e9
#define BYTES_PER_SECOND 3.0e12
#define LOCAL_BYTES 64 // a warp's 128, at about twice that rate

// Fitted to the rates in results/ of the functions that the flag leaves within 10%.
#define BRANCH_SLOTS 4 // with the instructions that bring the warp together again
#define OVERLAP 3.0

// Warp instructions for each clock and multiprocessor.
static const double widths[PIPE_COUNT] = {4, 2, 2, 0.5, 1};

// What ptxas makes of an instruction on its usual path, as nvdisasm shows it for sm_90. The first
// row that fits counts. The columns are those of Pipe.
static const struct {
    const char *opcodes;      // or NULL for any
    const char *modifiers[2]; // all that it must have
    double instructions[PIPE_COUNT];
} expansions[] = {
    {"mov", {"constant"}, {2}}, // no instruction has room for a double
    {"mov abs neg cvta ret", {NULL}, {0}},
    {NULL, {"param"}, {0}},
    {"ld", {"const"}, {1}},
    {"ld st atom red tex shfl", {NULL}, {1, 0, 0, 0, 1}},
    {"call", {NULL}, {8}},
    {"bra", {"guarded"}, {BRANCH_SLOTS}},
    {"bra", {NULL}, {0}},

    // Without .ftz, subnormals are scaled on the way in and out.
    {"div", {"approx", "constant"}, {1}},
    {"div", {"full", "constant"}, {1}},
    {"div", {"approx", "ftz"}, {2, 0, 0, 1}},
    {"div", {"approx"}, {5, 1, 0, 1}},
    {"div", {"full", "ftz"}, {5, 1, 0, 1}},
    {"div", {"full"}, {8, 2, 0, 1}},
    {"sin cos", {NULL}, {2, 0, 0, 1}},
    {"tanh", {NULL}, {1, 0, 0, 1}},
    {NULL, {"approx", "ftz"}, {1, 0, 0, 1}},
    {"rsqrt", {"f64"}, {14, 2, 5, 1}},
    {"rcp", {"approx"}, {7, 4, 0, 1}},
    {NULL, {"approx"}, {4, 1, 0, 1}},

    // Newton's steps, and a branch around the slow path. Float division tests for that in the
    // special-function unit, and takes it always under directed rounding.
    {"div", {"f64"}, {17, 2, 8, 1}},
    {"sqrt", {"f64"}, {18, 3, 8, 1}},
    {"rcp", {"f64"}, {11, 2, 5, 1}},
    {"div", {"rn", "constant"}, {10, 0, 0, 1}},
    {"div", {"rn"}, {10, 0, 0, 2}},
    {"div", {"f32"}, {40, 20, 0, 1}},
    {"sqrt", {NULL}, {10, 2, 0, 1}},
    {"rcp", {NULL}, {10, 3, 0, 1}},
    {"div rem", {"constant"}, {4, 2}},
    {"div rem", {NULL}, {20, 10, 0, 3}},

    {"cvt", {"f64"}, {1, 0, 0, 1}},
    {"cvt", {"rn", "bf16"}, {1, 0, 0, 1}},
    {"cvt", {"rn"}, {1, 1}},
    {"cvt", {"rni"}, {1, 0, 0, 1}},
    {"cvt", {"rzi"}, {1, 0, 0, 1}},
    {"cvt", {"rmi"}, {1, 0, 0, 1}},
    {"cvt", {"rpi"}, {1, 0, 0, 1}},
    {"cvt", {"f32"}, {1}},
    {"cvt", {NULL}, {0}},
    {"popc clz brev bfind", {NULL}, {1, 0, 0, 1}},

    {"min max", {"f64"}, {5, 3, 1}},
    {"add sub mul fma setp", {"f64"}, {1, 0, 1}},
    {"selp", {"f64"}, {2, 2}},
    {"selp and or xor shl shr", {"b64"}, {2, 2}},
    {"add sub", {"s64"}, {2, 1}},
    {"and or xor not", {"pred"}, {0}}, // part of a comparison
    {"setp set selp slct min max copysign", {NULL}, {1, 1}},
    {"and or xor not shl shr shf prmt lop3 bfe bfi", {NULL}, {1, 1}},
    {NULL, {NULL}, {1}},
};

// Whether `list`, which is parted by `separator`, has the word.
static bool has_word(const char *list, char separator, const char *word, size_t length) {
    for (const char *at = list; (at = memmem(at, strlen(at), word, length)); at++)
        if ((at == list || at[-1] == separator) && (!at[length] || at[length] == separator))
            return true;
    return false;
}

static bool has_modifier(const char *kind, const char *modifier) {
    return !modifier || has_word(kind, '.', modifier, strlen(modifier));
}

static bool fits(const char *kind, size_t row) {
    return (!expansions[row].opcodes ||
            has_word(expansions[row].opcodes, ' ', kind, strcspn(kind, "."))) &&
           has_modifier(kind, expansions[row].modifiers[0]) &&
           has_modifier(kind, expansions[row].modifiers[1]);
}

static bool is_literal(const PtxOperand *operand) {
    return operand->kind == PTX_INTEGER || operand->kind == PTX_F32 || operand->kind == PTX_F64;
}

// The divisor may be a register that one instruction sets to a literal.
static bool divides_by_constant(const PtxBody *body, const PtxInstruction *division) {
    const PtxOperand *divisor = &division->operands[2];
    const PtxInstruction *writer = NULL;
    for (int i = 0; divisor->kind == PTX_REGISTER && i < body->count; i++) {
        const PtxInstruction *at = &body->instructions[i];
        if (!at->count || at->operands[0].kind != PTX_REGISTER ||
            at->operands[0].index != divisor->index)
            continue;
        if (writer)
            return false;
        writer = at;
    }
    return is_literal(writer && ptx_has_form(writer, "mov", 1) ? &writer->operands[1] : divisor);
}

const char *instruction_kind(const PtxFunction *function, const PtxInstruction *instruction) {
    if (instruction->guard && ptx_opcode_in(instruction, "bra"))
        return "bra.guarded";
    if (ptx_has_form(instruction, "mov", 1) && instruction->operands[1].kind == PTX_F64)
        return "mov.f64.constant";
    if (!ptx_has_form(instruction, "div rem", 2) ||
        !divides_by_constant(function->body, instruction))
        return instruction->mnemonic;
    g_autofree char *kind = g_strconcat(instruction->mnemonic, ".constant", NULL);
    return g_intern_string(kind);
}

void gpu_load_add(GpuLoad *load, const char *kind, double warps) {
    size_t row = 0;
    while (!fits(kind, row))
        row++;
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        load->instructions[pipe] += warps * expansions[row].instructions[pipe];
    // The local arrays of a full multiprocessor outgrow its own cache, and spill to the L2.
    if (has_modifier(kind, "local") && expansions[row].instructions[PIPE_MEMORY] > 0)
        load->bytes += warps * LOCAL_BYTES;
}

// The units work side by side, but never perfectly: a norm lies between their longest and their
// sum.
double gpu_load_seconds(const GpuLoad *load) {
    double sum = pow(load->bytes / BYTES_PER_SECOND, OVERLAP);
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        sum += pow(load->instructions[pipe] /
                       (widths[pipe] * H100_MULTIPROCESSORS * CLOCKS_PER_SECOND),
                   OVERLAP);
    return pow(sum, 1 / OVERLAP);
}

double gpu_launch_seconds(const GpuLoad *load, double launches, double blocks) {
    double busy = MIN(blocks / launches / H100_MULTIPROCESSORS, 1);
    return launches * H100_LAUNCH_SECONDS + gpu_load_seconds(load) / busy;
}
