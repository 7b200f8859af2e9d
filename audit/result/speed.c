// The H100's rates are those of the CUDA programming guide's table of arithmetic throughput.
#include "result/speed.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define MULTIPROCESSORS 132
#define CLOCKS_PER_SECOND 1.98e9
#define BYTES_PER_SECOND 3.0e12
#define LOCAL_BYTES 64 // a warp's 128, at about twice that rate
#define LAUNCH_SECONDS 4e-6

// Warp instructions for each clock and multiprocessor.
static const double widths[PIPE_COUNT] = {4, 2, 2, 0.5, 1};

// What ptxas makes of an instruction, on its usual path. The first row that fits counts.
static const struct {
    const char *opcodes;  // or NULL for any
    const char *modifier; // or NULL for any
    double instructions[PIPE_COUNT];
} expansions[] = {
    {"mov abs neg cvta ret", NULL, {0}},
    {NULL, "param", {0}},
    {"ld", "const", {0.5}},
    {"ld st atom red tex shfl", NULL, {1, [PIPE_MEMORY] = 1}},
    {"call", NULL, {8}},
    {NULL, "approx", {1, [PIPE_SPECIAL] = 1}},
    {"div sqrt rcp", "f64", {20, [PIPE_DOUBLE] = 9, [PIPE_SPECIAL] = 1}},
    {"div", "full", {7, [PIPE_SPECIAL] = 1}},
    {"div", "f32", {16, [PIPE_SPECIAL] = 1}},
    {"div rem", NULL, {20, 10, [PIPE_SPECIAL] = 3}},
    {"sqrt rcp", NULL, {13, [PIPE_SPECIAL] = 1}},
    {"cvt", "f64", {1, [PIPE_SPECIAL] = 1}},
    {"cvt", "rn", {1, 1}},
    {"cvt", "sat", {1}},
    {"cvt", "f32", {1, [PIPE_SPECIAL] = 1}},
    {"popc clz brev bfind", NULL, {1, [PIPE_SPECIAL] = 1}},
    {"add sub mul fma setp", "f64", {1, [PIPE_DOUBLE] = 1}},
    {"setp set selp slct min max and or xor not shl shr shf prmt lop3 bfe bfi", NULL, {1, 1}},
    {NULL, NULL, {1}},
};

// Whether `list`, which is parted by `separator`, has the word.
static bool has_word(const char *list, char separator, const char *word, size_t length) {
    for (const char *at = list; (at = memmem(at, strlen(at), word, length)); at++)
        if ((at == list || at[-1] == separator) && (!at[length] || at[length] == separator))
            return true;
    return false;
}

static bool has_modifier(const char *mnemonic, const char *modifier) {
    return has_word(mnemonic, '.', modifier, strlen(modifier));
}

void gpu_load_add(GpuLoad *load, const char *mnemonic, double warps) {
    size_t row = 0;
    while ((expansions[row].opcodes &&
            !has_word(expansions[row].opcodes, ' ', mnemonic, strcspn(mnemonic, "."))) ||
           (expansions[row].modifier && !has_modifier(mnemonic, expansions[row].modifier)))
        row++;
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        load->instructions[pipe] += warps * expansions[row].instructions[pipe];
    // The local arrays of a full multiprocessor outgrow its own cache, and spill to the L2.
    if (has_modifier(mnemonic, "local") && expansions[row].instructions[PIPE_MEMORY] > 0)
        load->bytes += warps * LOCAL_BYTES;
    // Without .ftz, subnormals are scaled on the way in and out.
    if (has_modifier(mnemonic, "approx") && !has_modifier(mnemonic, "ftz"))
        load->instructions[PIPE_ISSUE] += 3 * warps;
}

double gpu_load_seconds(const GpuLoad *load) {
    double longest = load->bytes / BYTES_PER_SECOND;
    double sum = longest;
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++) {
        double seconds =
            load->instructions[pipe] / (widths[pipe] * MULTIPROCESSORS * CLOCKS_PER_SECOND);
        longest = fmax(longest, seconds);
        sum += seconds;
    }
    // The units work side by side, but never perfectly.
    return longest + (sum - longest) / 16;
}

double gpu_launch_seconds(const GpuLoad *load, double launches, double blocks) {
    double busy = MIN(blocks / launches / MULTIPROCESSORS, 1);
    return launches * LAUNCH_SECONDS + gpu_load_seconds(load) / busy;
}
