#include "emu/ptxas_flags.h"

#include "compile/nvcc_option.h"

#define WORD_START "(^|[, ])"

static bool changes_optimisation(NvccOption option) {
    static const char lower_level[] = WORD_START "(-O ?|--opt-level[=, ]+)[012]|" WORD_START
                                                 "(-g|--device-debug)($|[, ])|-Ofc|-Ofast-compile";
    if (option.kind == NVCC_FOR_PTXAS)
        return option.value && g_regex_match_simple(lower_level, option.value, 0, 0);
    return g_strv_contains((const char *[]){"-G", "--device-debug", NULL}, option.name) ||
           (g_str_equal(option.name, "-Ofc") && g_strcmp0(option.value, "0") != 0);
}

bool check_ptxas_level(const char *const *flags, GError **error) {
    for (NvccOption option; *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        if (changes_optimisation(option))
            return fail_measure(
                error,
                "the emulator models ptxas only at its default level of optimisation, which %s%s%s "
                "changes. Drop that, or use --backend gpu",
                option.name, option.value ? " " : "", option.value ? option.value : "");
    }
    return true;
}
