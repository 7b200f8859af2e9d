#include "compile/compiler.h"

#include "compile/nvcc.h"
#include "compile/nvcc_option.h"

const char *compiler_name(Compiler compiler) {
    return compiler == COMPILER_NVCC ? "nvcc" : "nvrtc";
}

// A user writes lists as for nvcc, but the compilers are given one item at a time.
static const char **flags_for(Compiler compiler, const Variant *variant) {
    const char **words = NULL;
    const char *const *flags = variant->flags;
    FOR_EACH_OPTION (option, flags) {
        if (option.kind == NVCC_FOR_HOST && compiler == COMPILER_NVRTC && !variant->is_users_own)
            continue;
        bool is_list = option.value && strchr(option.value, ',') &&
                       (option.kind == NVCC_DEFINITION || option.kind == NVCC_INCLUDE ||
                        option.kind == NVCC_FOR_HOST);
        const char **items = is_list ? nvcc_split_list(option.value) : NULL;
        FOR_EACH (item, items)
            APPEND(words, nvcc_word(option.name, item));
        for (int i = 0; !is_list && i < option.words; i++)
            APPEND(words, flags[i]);
    }
    return words;
}

bool compile_text(Compiler compiler, const char *text, const BuildTarget *target,
                  const char *const *options, const Variant *variant, Compiled *compiled,
                  GError **error) {
    g_autofree char *arch = g_strdup_printf("-arch=%s_%d%s", target->needs_cubin ? "sm" : "compute",
                                            target->arch, target->suffix);
    const char **all = LIST_JOINED(TEXTS(arch, "-lineinfo"), options,
                                   variant ? flags_for(compiler, variant) : NULL);
    if ((compiler == COMPILER_NVCC ? nvcc_compile : nvrtc_compile)(text, all, compiled, error))
        return true;
    if (error)
        diagnostics_trim(*error);
    return false;
}

bool check_nothing_dropped(const Compiled *compiled, const char *source, const char *const *options,
                           const char *const *flags, int arch, const char *root, GError **error) {
    const char **words = LIST_JOINED(options, flags, TEXTS("-G"));
    if (!diagnostics_suspect_dropped_code(compiled, words))
        return true;
    g_auto(Compiled) unoptimised = {0};
    return compile_text(COMPILER_NVCC, source, &(BuildTarget){.arch = arch}, words, NULL,
                        &unoptimised, error) &&
           diagnostics_check_dropped_code(&unoptimised, root, error);
}
