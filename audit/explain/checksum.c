#include "explain/checksum.h"

#include "ptx/ptx.h"

static void add_text(GChecksum *checksum, const char *text) {
    g_checksum_update(checksum, (const guchar *)text, -1);
}

static char *finished(GChecksum *checksum, const Build *build) {
    // The PTX of 16-bit arithmetic does not say whether ptxas may fuse it.
    bool has_16_bits = strstr(build->ptx, ".f16") || strstr(build->ptx, ".bf16");
    bool fuses_unseen = has_16_bits && variant_mode(build->variant).fma;
    return g_strdup_printf("%s %d", g_checksum_get_string(checksum), fuses_unseen);
}

char *checksum_of_unit(const Build *build) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    g_auto(GStrv) lines = g_strsplit(build->ptx, "\n", -1);
    for (char **line = lines; *line && !g_str_has_prefix(g_strchug(*line), ".section"); line++)
        if (!g_str_has_prefix(*line, "//") && !g_str_has_prefix(*line, ".loc\t") &&
            !g_str_has_prefix(*line, ".file"))
            add_text(checksum, *line);
    return finished(checksum, build);
}

// Without names, since those of labels and variables are numbered through the whole file.
static void add_instruction(GChecksum *checksum, const PtxInstruction *instruction) {
    add_text(checksum, instruction->mnemonic);
    for (int o = 0; o < instruction->count; o++) {
        const uint64_t words[] = {instruction->operands[o].bits,
                                  (uint64_t)instruction->operands[o].index};
        g_checksum_update(checksum, (const guchar *)words, sizeof words);
    }
}

char *checksum_of_subject(const Build *build, GError **error) {
    if (strstr(build->ptx, ".callprototype")) // a call through a pointer may reach anything
        return checksum_of_unit(build);
    g_autoptr(PtxModule) module = ptx_module_read(build->ptx, error);
    g_autofree char *name = build_symbol(build, "subject");
    g_autoptr(GPtrArray) functions = module ? ptx_read_functions(module, name, error) : NULL;
    if (!functions)
        return NULL;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    for (guint f = 0; f < functions->len; f++) {
        const PtxBody *body = ((const PtxFunction *)functions->pdata[f])->body;
        for (int i = 0; i < body->count; i++)
            add_instruction(checksum, &body->instructions[i]);
    }
    return finished(checksum, build);
}
