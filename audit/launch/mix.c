// Edits PTX as text: each changed instruction becomes a scope with registers of its own.
#include "launch/mix.h"

#include "core/embedded.h"
#include "core/number.h"
#include "launch/probe.h"

#include <string.h>

extern const Embedded precise_routines_ptx;

struct Mixer {
    const char *text;
    PtxModule *module;
    GArray *edits;
};

Mixer *mixer_new(const char *precise, const char *variant, const Provenance *provenance,
                 bool unfused, GError **error) {
    g_autoptr(Inventory) inventory = inventory_read(precise, provenance, NULL, NULL, error);
    g_autoptr(PtxModule) module = inventory ? ptx_module_read(variant, error) : NULL;
    g_autoptr(Locator) locator = module ? locator_new(provenance, module, variant) : NULL;
    GArray *edits = module ? edits_find(module, locator, inventory, unfused, error) : NULL;
    return edits ? g_memdup2(&(Mixer){variant, g_steal_pointer(&module), edits}, sizeof(Mixer))
                 : NULL;
}

void mixer_free(Mixer *mixer) {
    g_array_unref(mixer->edits);
    ptx_module_free(mixer->module);
    g_free(mixer);
}

static const MathEdit *edit_numbered(const Mixer *mixer, guint number) {
    return &g_array_index(mixer->edits, MathEdit, number);
}

MathSite **mixer_sites(const Mixer *mixer, const char *kernel) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    MathSite **sites = NULL;
    for (guint e = 0; e < mixer->edits->len; e++) {
        const MathEdit *edit = edit_numbered(mixer, e);
        if (edit->function->is_kernel && !g_str_equal(edit->function->name, kernel))
            continue;
        if (edit->site && g_hash_table_add(seen, edit->site))
            APPEND(sites, edit->site);
        if (edit->mode_site && g_hash_table_add(seen, edit->mode_site))
            APPEND(sites, edit->mode_site);
    }
    return sites;
}

static int by_text(const void *text, const void *edit) {
    const char *start = ((const MathEdit *)edit)->instruction->text;
    return ((const char *)text > start) - ((const char *)text < start);
}

const MathEdit *mixer_edit_at(const Mixer *mixer, const char *function, int instruction) {
    const PtxFunction *found = ptx_find_function(mixer->module, function);
    if (!found || !found->body || instruction >= found->body->count || !mixer->edits->len)
        return NULL;
    return bsearch(found->body->instructions[instruction].text, mixer->edits->data,
                   mixer->edits->len, sizeof(MathEdit), by_text);
}

// Text that goes in at `at`, in place of `length` bytes.
typedef struct {
    const char *at;
    size_t length;
    GString *text;
} Splice;

typedef struct {
    GArray *splices;
    GString *out; // of the instruction in hand
    const MathEdit *edit;
    guint number;
} Rewriter;

#define EMIT(rewriter, ...) g_string_append_printf((rewriter)->out, __VA_ARGS__)

static GString *splice(Rewriter *rewriter, const char *at, size_t length) {
    Splice added = {at, length, g_string_new(NULL)};
    g_array_append_val(rewriter->splices, added);
    return added.text;
}

// The operands as they are written, the result first. None of ours has a comma within it.
static char **operand_texts(const PtxInstruction *instruction) {
    const char *start =
        strstr(instruction->text, instruction->mnemonic) + strlen(instruction->mnemonic);
    g_autofree char *all = g_strndup(start, strcspn(start, ";"));
    return g_strsplit(all, ",", -1);
}

static void emit_mnemonic(Rewriter *rewriter, const char *without) {
    EMIT(rewriter, "%s", rewriter->edit->instruction->opcode);
    for (const char *const *m = rewriter->edit->instruction->modifiers; *m; m++)
        if (!text_equal(*m, without))
            EMIT(rewriter, ".%s", *m);
}

// The instruction again, less a modifier and perhaps with another result.
static void emit_again(Rewriter *rewriter, const char *without, const char *result) {
    g_auto(GStrv) operands = operand_texts(rewriter->edit->instruction);
    g_autofree char *sources = g_strjoinv(",", operands + 1);
    emit_mnemonic(rewriter, without);
    EMIT(rewriter, " %s,%s;\n", result ? result : operands[0], sources);
}

// A register may change between the steps of an operation, so it is copied where it is first read.
static void emit_argument(Rewriter *rewriter, int index, const char *to) {
    const EditArgument *argument = &rewriter->edit->arguments[index];
    if (!argument->instruction) {
        EMIT(rewriter, "mov.f32 %s, 0f%08X;\n", to, float_bits(argument->factor));
        return;
    }
    g_auto(GStrv) operands = operand_texts(argument->instruction);
    g_autofree char *kept = g_strdup_printf("%%mathaudit_%u_%d_", rewriter->number, index);
    bool is_earlier = argument->instruction != rewriter->edit->instruction;
    if (is_earlier) {
        g_string_printf(splice(rewriter, rewriter->edit->function->body_text + 1, 0),
                        "\n.reg .f32 %s;", kept);
        g_string_printf(splice(rewriter, argument->instruction->text, 0), "mov.f32 %s,%s;\n", kept,
                        operands[argument->operand]);
    }
    EMIT(rewriter, "%s.f32 %s, %s;\n", argument->factor < 0 ? "neg" : "mov", to,
         is_earlier ? kept : operands[argument->operand]);
}

// Sets %m_want from %m_x and %m_y.
static void emit_precise(Rewriter *rewriter, const char *ftz) {
    const MathSite *site = rewriter->edit->site;
    if (site->cause == SITE_INTRINSICS)
        EMIT(rewriter,
             "{ .param .b32 m_a; .param .b32 m_b; .param .b32 m_result;\n"
             "st.param.f32 [m_a], %%m_x; st.param.f32 [m_b], %%m_y;\n"
             "call (m_result), mathaudit_%s, (m_a, m_b);\nld.param.f32 %%m_want, [m_result]; }\n",
             site->operation);
    else if (g_str_equal(site->operation, "div"))
        EMIT(rewriter, "div.rn%s.f32 %%m_want, %%m_x, %%m_y;\n", ftz);
    else
        EMIT(rewriter, "%s.rn%s.f32 %%m_want, %%m_x;\n", site->cause == SITE_SQRT ? "sqrt" : "rcp",
             ftz);
    if (g_str_equal(site->operation, "rsqrt"))
        EMIT(rewriter, "rcp.rn%s.f32 %%m_want, %%m_want;\n", ftz);
}

// Puts %m_want where the instruction would put its result.
static void emit_result(Rewriter *rewriter, const char *ftz) {
    const MathEdit *edit = rewriter->edit;
    g_auto(GStrv) operands = operand_texts(edit->instruction);
    if (edit->scale < 0)
        EMIT(rewriter, "neg.f32 %%m_want, %%m_want;\n");
    if (ptx_has_form(edit->instruction, "fma", 3))
        EMIT(rewriter, "add.rn%s.f32 %s, %%m_want,%s;\n", ftz, operands[0], operands[3]);
    else
        EMIT(rewriter, "mov.f32 %s, %%m_want;\n", operands[0]);
}

static void emit_probe(Rewriter *rewriter, int row, int measure) {
    EMIT(rewriter,
         "{ .reg .b64 %%m_row; .param .b64 m_row; .param .b32 m_edit; .param .b32 m_measure;\n"
         ".param .b32 m_x; .param .b32 m_y; .param .b32 m_z; .param .b32 m_got; .param .b32 "
         "m_want;\n"
         "mov.u64 %%m_row, " PROBE_TABLE "; cvta.global.u64 %%m_row, %%m_row;\n"
         "add.s64 %%m_row, %%m_row, %zu; st.param.b64 [m_row], %%m_row;\n"
         "st.param.b32 [m_edit], %u; st.param.b32 [m_measure], %d;\n"
         "st.param.f32 [m_x], %%m_x; st.param.f32 [m_y], %%m_y; st.param.f32 [m_z], %%m_z;\n"
         "st.param.f32 [m_got], %%m_got; st.param.f32 [m_want], %%m_want;\n"
         "call mathaudit_probe, (m_row, m_edit, m_measure, m_x, m_y, m_z, m_got, m_want); }\n",
         (size_t)row * sizeof(ProbeRow), rewriter->number, measure);
}

static bool gives_f32(const PtxInstruction *instruction) {
    if (!ptx_opcode_in(instruction, "cvt"))
        return !ptx_opcode_in(instruction, "setp set slct");
    return strstr(instruction->mnemonic, ".f32.") != NULL;
}

static bool names_operation(const MathEdit *edit) {
    return edit->site && !edit->logarithm;
}

static int operand_count(const MathEdit *edit, const MathSite *site) {
    if (site->cause != SITE_FTZ || names_operation(edit))
        return edit->arguments[1].factor != 0 ? 2 : 1;
    return gives_f32(edit->instruction) ? MIN(edit->instruction->count - 1, PROBE_OPERANDS) : 1;
}

// A comparison or a conversion gives no float, so there the probe shows an operand being flushed.
static void emit_flush_probe(Rewriter *rewriter, int row) {
    const PtxInstruction *instruction = rewriter->edit->instruction;
    g_auto(GStrv) operands = operand_texts(instruction);
    if (!gives_f32(instruction)) {
        int first = ptx_opcode_in(instruction, "slct") ? 3 : 1;
        for (int o = first; o < instruction->count && o <= MAX(first, 2); o++) {
            EMIT(rewriter,
                 "mov.f32 %%m_x,%s; mov.f32 %%m_want, %%m_x; mul.rn.ftz.f32 %%m_got, %%m_x, "
                 "0f3F800000;\n",
                 operands[o]);
            emit_probe(rewriter, row, PROBE_RELATIVE);
        }
        return;
    }
    emit_again(rewriter, NULL, "%m_got");
    emit_again(rewriter, "ftz", "%m_want");
    bool reads_f32 = g_str_has_suffix(instruction->mnemonic, ".f32");
    for (int o = 0; !names_operation(rewriter->edit) &&
                    o < operand_count(rewriter->edit, rewriter->edit->mode_site);
         o++)
        EMIT(rewriter, "mov.f32 %%m_%c, %s;\n", "xyz"[o], reads_f32 ? operands[o + 1] : "%m_want");
    emit_probe(rewriter, row, PROBE_RELATIVE);
}

static void emit_operation_probe(Rewriter *rewriter, int row, const char *without) {
    const MathEdit *edit = rewriter->edit;
    g_auto(GStrv) operands = operand_texts(edit->instruction);
    if (edit->logarithm)
        EMIT(rewriter, "mul.rn.f32 %%m_got,%s, 0f%08X;\n", operands[edit->logarithm],
             float_bits(fabsf(edit->scale)));
    else
        emit_again(rewriter, without, "%m_got");
    emit_probe(rewriter, row, edit->measure);
}

static int index_in(MathSite **sites, const MathSite *site) {
    FOR_EACH (other, sites)
        if (site && math_sites_equal(other, site))
            return (int)other_index;
    return -1;
}

static void rewrite(Rewriter *rewriter, MathSite **precise, MathSite **probed) {
    const MathEdit *edit = rewriter->edit;
    const PtxInstruction *instruction = edit->instruction;
    bool is_precise = index_in(precise, edit->site) >= 0;
    const char *without = index_in(precise, edit->mode_site) < 0 ? NULL
                          : edit->mode_site->cause == SITE_FTZ   ? "ftz"
                                                                 : "rn";
    bool flushes = ptx_has_modifier(instruction, "ftz");
    int row = index_in(probed, edit->site);
    int flush_row = flushes ? index_in(probed, edit->mode_site) : -1;
    if (!is_precise && !without && row < 0 && flush_row < 0)
        return;
    rewriter->out = splice(rewriter, instruction->text, strcspn(instruction->text, ";") + 1);
    EMIT(rewriter, "{ .reg .f32 %%m_x, %%m_y, %%m_z, %%m_got, %%m_want;\n");
    if (instruction->guard)
        EMIT(rewriter, "@%s%s bra mathaudit_skip_%u;\n", instruction->guard->negated ? "" : "!",
             instruction->guard->name, rewriter->number);
    if (row >= 0 || flush_row >= 0)
        EMIT(rewriter, "mov.f32 %%m_y, 0f00000000; mov.f32 %%m_z, 0f00000000;\n");
    // The probe of a flush may take the registers, so it comes first where it does.
    if (flush_row >= 0 && !names_operation(edit))
        emit_flush_probe(rewriter, flush_row);
    if (is_precise || row >= 0 || (flush_row >= 0 && names_operation(edit))) {
        emit_argument(rewriter, 0, "%m_x");
        emit_argument(rewriter, 1, "%m_y");
    }
    if (flush_row >= 0 && names_operation(edit))
        emit_flush_probe(rewriter, flush_row);
    const char *ftz = flushes && !without ? ".ftz" : "";
    if (is_precise || row >= 0)
        emit_precise(rewriter, ftz);
    if (row >= 0)
        emit_operation_probe(rewriter, row, flushes ? without : NULL);
    if (is_precise)
        emit_result(rewriter, ftz);
    else
        emit_again(rewriter, without, NULL);
    if (instruction->guard)
        EMIT(rewriter, "mathaudit_skip_%u:\n", rewriter->number);
    EMIT(rewriter, "}");
}

static const char *after_header(const char *ptx) {
    const char *last = strstr(ptx, "\n.address_size");
    return last ? strchrnul(last + 1, '\n') : ptx;
}

static int by_place(const void *left, const void *right) {
    const Splice *a = left;
    const Splice *b = right;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : (a->length > 0) - (b->length > 0);
}

char *mixer_text(const Mixer *mixer, MathSite **precise, MathSite **probed) {
    g_autoptr(GArray) splices = g_array_new(false, false, sizeof(Splice));
    Rewriter rewriter = {.splices = splices};
    GString *prelude = splice(&rewriter, after_header(mixer->text), 0);
    // The variant may have libdevice's tables too.
    g_string_assign(prelude, after_header(precise_routines_ptx.data));
    g_string_replace(prelude, "__cudart_", "mathaudit_cudart_", 0);
    if (list_length(probed))
        g_string_append_printf(prelude, ".global .align 8 .b8 " PROBE_TABLE "[%zu];\n",
                               list_length(probed) * sizeof(ProbeRow));
    for (; rewriter.number < mixer->edits->len; rewriter.number++) {
        rewriter.edit = edit_numbered(mixer, rewriter.number);
        rewrite(&rewriter, precise, probed);
    }
    g_array_sort(splices, by_place);
    GString *text = g_string_new(NULL);
    const char *done = mixer->text;
    for (guint s = 0; s < splices->len; s++) {
        const Splice *next = &g_array_index(splices, Splice, s);
        g_string_append(g_string_append_len(text, done, next->at - done), next->text->str);
        done = next->at + next->length;
        g_string_free(next->text, true);
    }
    return g_string_free(g_string_append(text, done), false);
}

static const char *hex_of(uint64_t bits) {
    return text_keep(number_hex(TYPE_F32, bits).text);
}

static const char *operation_name(const MathEdit *edit, const MathSite *site) {
    static const char *const names[][2] = {{"lg2", "log2f"},    {"ex2", "exp2f"},  {"sin", "sinf"},
                                           {"cos", "cosf"},     {"sqrt", "sqrtf"}, {"fma", "fmaf"},
                                           {"setp", "compare"}, {"cvt", "convert"}};
    if (site->cause != SITE_FTZ || names_operation(edit))
        return edit->site->operation;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (ptx_opcode_in(edit->instruction, names[i][0]))
            return names[i][1];
    return text_keep(edit->instruction->opcode);
}

static SiteSighting *sighting_of(const Mixer *mixer, MathSite *site, const ProbeRow *row) {
    SiteSighting *sighting = RECORD(SiteSighting, .site = site, .executed = MAX(row->executed, 1),
                                    .operation = site->operation);
    const ProbeWitness *best = row->candidates;
    for (int c = 1; c < PROBE_CANDIDATES; c++)
        best = row->candidates[c].rank > best->rank ? &row->candidates[c] : best;
    int count = text_equal(site->operation, "div") || text_equal(site->operation, "powf") ? 2 : 1;
    // The operations of a flushing line have no operands in common.
    for (int o = 0; site->operation && o < count && row->high[0] && row->high[count - 1]; o++) {
        APPEND(sighting->low, hex_of(bits_at_ordinal(TYPE_F32, ~row->low[o])));
        APPEND(sighting->high, hex_of(bits_at_ordinal(TYPE_F32, row->high[o])));
    }
    if (!best->rank || best->edit >= mixer->edits->len)
        return sighting;
    const MathEdit *edit = edit_numbered(mixer, best->edit);
    sighting->operation = operation_name(edit, site);
    for (int o = 0; o < operand_count(edit, site); o++)
        APPEND(sighting->at, hex_of(best->at[o]));
    sighting->got = hex_of(best->got);
    sighting->want = hex_of(best->want);
    return sighting;
}

SiteSighting **mixer_sightings(const Mixer *mixer, MathSite **probed, const void *table) {
    const ProbeRow *rows = table;
    SiteSighting **sightings = NULL;
    FOR_EACH (site, probed)
        if (rows[site_index].has_run)
            APPEND(sightings, sighting_of(mixer, site, &rows[site_index]));
    return sightings;
}
