#include "ptx/operation.h"

#include "core/floats.h"

#include <string.h>

#define LOG2_E 0x1.715476p+0f
#define LOG2_10 0x1.a934fp+1f

static bool is_f32(const PtxInstruction *instruction) {
    return g_str_has_suffix(instruction->mnemonic, ".f32");
}

static bool is_approximate(const PtxInstruction *instruction, const char *opcodes) {
    return ptx_has_form(instruction, opcodes, 1) && is_f32(instruction) &&
           (ptx_has_modifier(instruction, "approx") || ptx_has_modifier(instruction, "full"));
}

// A product's constant factor, or 0.
static float factor_of(const Flow *flow, const PtxInstruction *instruction) {
    float factor = 0;
    if (ptx_has_form(instruction, "mul fma", 2) &&
        !flow_constant(flow, &instruction->operands[2], &factor))
        flow_constant(flow, &instruction->operands[1], &factor);
    return factor;
}

// A search back from an ex2 for the logarithms that were scaled to make its argument.
typedef struct {
    Flow *flow;
    const PtxInstruction *wanted; // one lg2 to look out for, or NULL
    bool has_wanted;
    const char *exponential; // set if a product is that of expf or exp10f
    Operation power;
} PowerSearch;

static void add_power(PowerSearch *search, const PtxInstruction *lg2, float exponent) {
    Operation *power = &search->power;
    bool first = !power->function;
    power->function = "powf";
    power->has_constant =
        !isnan(exponent) && (first || (power->has_constant && power->constant == exponent));
    power->constant = exponent;
    power->never_negative =
        (first || power->never_negative) && flow_never_negative(search->flow, &lg2->operands[1]);
    search->has_wanted |= lg2 == search->wanted;
}

// `scale` is NaN once it depends on a variable. One multiplication is allowed; the compiler writes
// those by 2 and -1 as an addition and a negation, and merges the branches of a condition.
static void search_back(PowerSearch *search, const PtxOperand *operand, float scale, bool scaled,
                        int steps) {
    for (const Link *w = flow_writers(search->flow, operand); w && steps > 0; w = w->next) {
        const PtxInstruction *writer = w->instruction;
        const PtxOperand *in = writer->operands + 1;
        float factor = factor_of(search->flow, writer);
        if (is_approximate(writer, "lg2")) {
            add_power(search, writer, scale);
        } else if (ptx_has_form(writer, "mov neg", 1)) {
            search_back(search, in, ptx_opcode_in(writer, "neg") ? -scale : scale, scaled,
                        steps - 1);
        } else if (ptx_has_form(writer, "selp", 2)) {
            search_back(search, in, scale, scaled, steps - 1);
            search_back(search, in + 1, scale, scaled, steps - 1);
        } else if (scaled || !ptx_has_form(writer, "mul add", 2)) {
            continue;
        } else if (fabsf(factor) == LOG2_E || fabsf(factor) == LOG2_10) {
            search->exponential = fabsf(factor) == LOG2_E ? "expf" : "exp10f";
        } else if (ptx_opcode_in(writer, "mul")) {
            search_back(search, in, factor != 0 ? scale * factor : NAN, true, steps - 1);
            search_back(search, in + 1, factor != 0 ? scale * factor : NAN, true, steps - 1);
        } else if (in[0].kind == in[1].kind && in[0].index == in[1].index) {
            search_back(search, in, 2 * scale, true, steps - 1);
        }
    }
}

enum { MAX_STEPS = 5 };

static PowerSearch search_from(const Recogniser *recogniser, const PtxInstruction *ex2,
                               const PtxInstruction *wanted) {
    PowerSearch search = {.flow = recogniser->flow, .wanted = wanted, .power.family = FAMILY_POW};
    search_back(&search, &ex2->operands[1], 1, false, MAX_STEPS);
    if (!recogniser->is_power(ex2, recogniser->context))
        return (PowerSearch){.exponential = search.exponential};
    return search;
}

static Operation exponential_of(const Recogniser *recogniser, const PtxInstruction *ex2) {
    PowerSearch search = search_from(recogniser, ex2, NULL);
    if (search.power.function)
        return search.power;
    return (Operation){.family = FAMILY_EXP,
                       .function = search.exponential ? search.exponential : "exp2f",
                       .is_bare = !search.exponential};
}

static bool feeds_power(const Recogniser *recogniser, const PtxInstruction *lg2,
                        const PtxInstruction *reader, int steps) {
    if (is_approximate(reader, "ex2"))
        return search_from(recogniser, reader, lg2).has_wanted;
    if (steps == 0 || !ptx_has_form(reader, "mov neg selp mul add", 1))
        return false;
    for (const Link *r = flow_readers(recogniser->flow, reader->operands); r; r = r->next) {
        if (feeds_power(recogniser, lg2, r->instruction, steps - 1))
            return true;
    }
    return false;
}

// The exponential whose underflow makes `operand` zero, or NULL.
static const char *exponential_in(const Recogniser *recogniser, const PtxOperand *operand,
                                  int steps) {
    const PtxInstruction *source = steps > 0 ? flow_source(recogniser->flow, operand) : NULL;
    if (is_approximate(source, "ex2")) {
        Operation operation = exponential_of(recogniser, source);
        return operation.family == FAMILY_EXP ? operation.function : NULL;
    }
    if (!ptx_has_form(source, "mul div add fma", 2))
        return NULL;
    const PtxOperand *in = source->operands + 1;
    const char *first = exponential_in(recogniser, in, steps - 1);
    const char *second = exponential_in(recogniser, in + 1, steps - 1);
    if (ptx_opcode_in(source, "div add"))
        return second || ptx_opcode_in(source, "div") ? first : NULL;
    if (ptx_has_form(source, "fma", 3) && !exponential_in(recogniser, in + 2, steps - 1))
        return NULL;
    return first ? first : second;
}

static Operation logarithm_of(const Recogniser *recogniser, const PtxInstruction *lg2) {
    Operation log = {.family = FAMILY_LOG,
                     .inner = exponential_in(recogniser, &lg2->operands[1], MAX_STEPS)};
    const Link *readers = flow_readers(recogniser->flow, lg2->operands);
    for (const Link *r = readers; r && !log.function; r = r->next) {
        float factor = fabsf(factor_of(recogniser->flow, r->instruction));
        if (!feeds_power(recogniser, lg2, r->instruction, MAX_STEPS))
            log.function = factor == LN_2 ? "logf" : factor == LOG10_2 ? "log10f" : "log2f";
    }
    return log;
}

static bool is_tangent(const Flow *flow, const PtxInstruction *instruction) {
    if (!is_approximate(instruction, "div") || instruction->count < 3)
        return false;
    const PtxInstruction *sine = flow_source(flow, &instruction->operands[1]);
    const PtxInstruction *cosine = flow_source(flow, &instruction->operands[2]);
    return is_approximate(sine, "sin") && is_approximate(cosine, "cos") &&
           sine->operands[1].index == cosine->operands[1].index;
}

static Operation circular_of(const Flow *flow, const PtxInstruction *instruction) {
    const Link *reader = flow_readers(flow, instruction->operands);
    if (reader && !reader->next && is_tangent(flow, reader->instruction))
        return (Operation){0};
    return (Operation){.family = FAMILY_TRIG,
                       .function = ptx_opcode_in(instruction, "sin") ? "sinf" : "cosf"};
}

static Operation quotient_of(const Flow *flow, const PtxInstruction *instruction) {
    if (is_tangent(flow, instruction))
        return (Operation){.family = FAMILY_TRIG, .function = "tanf"};
    Operation quotient = {.family = FAMILY_DIV,
                          .function = ptx_opcode_in(instruction, "rcp") ? "rcp" : "div",
                          .truncated = flow_is_truncated(flow, instruction)};
    quotient.has_constant = instruction->count > 2 &&
                            flow_constant(flow, &instruction->operands[2], &quotient.constant);
    // The reciprocal of a power of two is exact.
    int exponent = 0;
    if (quotient.has_constant && fabsf(frexpf(quotient.constant, &exponent)) == 0.5f &&
        exponent >= -125 && exponent <= 127)
        return (Operation){0};
    return quotient;
}

// ptxas replaces these by the correctly rounded value.
static bool is_folded(const Flow *flow, const PtxInstruction *instruction, int steps) {
    float value = 0;
    for (int i = 1; i < instruction->count; i++) {
        const PtxInstruction *source = flow_source(flow, &instruction->operands[i]);
        if (!flow_constant(flow, &instruction->operands[i], &value) &&
            !(steps > 0 && is_approximate(source, "sqrt div") &&
              is_folded(flow, source, steps - 1)))
            return false;
    }
    return !ptx_opcode_in(instruction, "tanh");
}

static Operation recognised(const Recogniser *recogniser, const PtxInstruction *instruction) {
    if (ptx_opcode_in(instruction, "ex2"))
        return exponential_of(recogniser, instruction);
    if (ptx_opcode_in(instruction, "lg2"))
        return logarithm_of(recogniser, instruction);
    if (ptx_opcode_in(instruction, "sin cos"))
        return circular_of(recogniser->flow, instruction);
    if (ptx_opcode_in(instruction, "div rcp"))
        return quotient_of(recogniser->flow, instruction);
    if (ptx_opcode_in(instruction, "tanh"))
        return (Operation){.family = FAMILY_TANH, .function = "tanhf"};
    return (Operation){.family = FAMILY_SQRT,
                       .function = ptx_opcode_in(instruction, "sqrt") ? "sqrtf" : "rsqrt"};
}

Operation operation_of(const Recogniser *recogniser, const PtxInstruction *instruction) {
    // htanh of half and bfloat16 is this instruction in its 16-bit forms.
    bool is_tanh = ptx_has_form(instruction, "tanh", 1);
    if ((!is_tanh && !is_approximate(instruction, "ex2 lg2 sin cos div rcp sqrt rsqrt")) ||
        is_folded(recogniser->flow, instruction, MAX_STEPS))
        return (Operation){0};
    Operation operation = recognised(recogniser, instruction);
    operation.flushes = ptx_has_modifier(instruction, "ftz");
    return operation;
}

Operation operation_in_other_type(const PtxInstruction *instruction) {
    if (!ptx_has_form(instruction, "rcp rsqrt ex2", 1) || is_f32(instruction) ||
        !ptx_has_modifier(instruction, "approx"))
        return (Operation){0};
    const char *mnemonic = g_intern_string(instruction->mnemonic);
    return (Operation){.family = ptx_opcode_in(instruction, "rcp")     ? FAMILY_DIV
                                 : ptx_opcode_in(instruction, "rsqrt") ? FAMILY_SQRT
                                                                       : FAMILY_EXP,
                       .function = mnemonic,
                       .mnemonic = mnemonic};
}

bool marks_precise_algorithm(const PtxInstruction *instruction, Family *family) {
    // One coefficient from each of libdevice's algorithms, as CUDA 13.0 has them. They only part a
    // standard function from an intrinsic on one line, so other coefficients would lose little.
    static const struct {
        uint32_t bits;
        Family family;
    } coefficients[] = {
        {0x3a2c32e4, FAMILY_POW}, {0x3f22f983, FAMILY_TRIG}, {0x3e1039f6, FAMILY_LOG},
        {0x3dc6b27f, FAMILY_LOG}, {0x3bbb989d, FAMILY_EXP},  {0x3c57fa62, FAMILY_EXP},
        {0x3102e308, FAMILY_EXP}, {0x3c80f082, FAMILY_TANH},
    };
    if (is_f32(instruction) && ptx_opcode_in(instruction, "div rcp sqrt")) {
        *family = ptx_opcode_in(instruction, "sqrt") ? FAMILY_SQRT : FAMILY_DIV;
        return ptx_has_modifier(instruction, "rn");
    }
    for (int i = 1; i < instruction->count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        for (size_t c = 0; operand->kind == PTX_F32 && c < G_N_ELEMENTS(coefficients); c++) {
            *family = coefficients[c].family;
            if ((operand->bits & INT32_MAX) == coefficients[c].bits)
                return true;
        }
    }
    return false;
}
