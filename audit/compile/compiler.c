#include "compile/compiler.h"

#include "compile/nvcc.h"
#include "compile/nvcc_option.h"

const char *compiler_name(Compiler compiler) {
    return compiler == COMPILER_NVCC ? "nvcc" : "nvrtc";
}

// A user writes lists as for nvcc, but the compilers are given one item at a time.
static void add_flags(GStrvBuilder *builder, Compiler compiler, const Variant *variant) {
    const char *const *flags = (const char *const *)variant->flags;
    for (NvccOption option; *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        if (option.kind == NVCC_FOR_HOST && compiler == COMPILER_NVRTC && !variant->is_users_own)
            continue;
        bool is_list = option.value && strchr(option.value, ',') &&
                       (option.kind == NVCC_DEFINITION || option.kind == NVCC_INCLUDE ||
                        option.kind == NVCC_FOR_HOST);
        g_auto(GStrv) items = is_list ? nvcc_split_list(option.value) : NULL;
        for (char **item = items; item && *item; item++) {
            g_autofree char *word =
                g_strconcat(option.name, option.name[2] ? "=" : "", *item, NULL);
            g_strv_builder_add(builder, word);
        }
        for (int i = 0; !is_list && i < option.words; i++)
            g_strv_builder_add(builder, flags[i]);
    }
}

bool compile_text(Compiler compiler, const char *text, const BuildTarget *target,
                  const char *const *options, const Variant *variant, Compiled *compiled,
                  GError **error) {
    g_autofree char *arch = g_strdup_printf("-arch=%s_%d%s", target->needs_cubin ? "sm" : "compute",
                                            target->arch, target->suffix);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, arch);
    g_strv_builder_add(builder, "-lineinfo");
    for (; options && *options; options++)
        g_strv_builder_add(builder, *options);
    if (variant)
        add_flags(builder, compiler, variant);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    if ((compiler == COMPILER_NVCC ? nvcc_compile : nvrtc_compile)(text, (const char *const *)all,
                                                                   compiled, error))
        return true;
    if (error)
        diagnostics_trim(*error);
    return false;
}

bool check_nothing_dropped(const Compiled *compiled, const char *source, char **options,
                           char **flags, int arch, const char *root, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; options && *options; options++)
        g_strv_builder_add(builder, *options);
    for (; flags && *flags; flags++)
        g_strv_builder_add(builder, *flags);
    g_strv_builder_add(builder, "-G");
    g_auto(GStrv) all = g_strv_builder_end(builder);
    const char *const *words = (const char *const *)all;
    if (!diagnostics_suspect_dropped_code(compiled, words))
        return true;
    Compiled unoptimised = {0};
    bool is_whole = compile_text(COMPILER_NVCC, source, &(BuildTarget){.arch = arch}, words, NULL,
                                 &unoptimised, error) &&
                    diagnostics_check_dropped_code(&unoptimised, root, error);
    compiled_clear(&unoptimised);
    return is_whole;
}
