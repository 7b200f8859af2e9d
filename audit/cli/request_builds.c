// Which builds to make: --variants, --flags, --against, --compiler and --arch.
#include "cli/request.h"

static bool read_own_variants(const Options *options, Request *request, GError **error) {
    for (const char *const *text = options_texts(options, "flags"); *text; text++) {
        Variant *variant = variant_of_definition(*text, error);
        bool repeats = variant && request_has_variant(request, variant->name);
        if (variant)
            g_ptr_array_add(request->variants, variant);
        if (!variant || repeats)
            return variant && fail_input(error, "--flags defines %s twice", variant->name);
    }
    return true;
}

static Variant *find_variant(const Request *request, const char *name, GError **error) {
    if (!g_str_equal(name, "as-built"))
        return variant_named(name, error);
    // Each subject brings its own: see subject_variant().
    const Variant *first = ((const Subject *)request->subjects->pdata[0])->built.variant;
    if (!first)
        fail_input(error, "as-built stands for a project's own flags: give -p BUILD_DIR");
    return first ? variant_copy(first) : NULL;
}

// The user's own variants always run, after the named ones.
static bool read_variants(const Options *options, Request *request, GError **error) {
    if (!read_own_variants(options, request, error))
        return false;
    g_auto(GStrv) names = options_has(options, "variants") ? options_list(options, "variants")
                                                           : default_variants(options, request);
    gint place = 0;
    for (char **name = names; *name; name++) {
        if (request_has_variant(request, *name))
            continue;
        Variant *variant = find_variant(request, *name, error);
        if (!variant)
            return false;
        g_ptr_array_insert(request->variants, place++, variant);
    }
    return true;
}

static bool read_against(const Options *options, Request *request, GError **error) {
    const char *name = options_text(options, "against");
    if (!name || g_str_equal(name, "exact"))
        return !name || ((const Subject *)request->subjects->pdata[0])->reference ||
               fail_input(error, "--against exact: the exact value of --source is not known");
    if (options_has(options, "within-documented"))
        return fail_input(error, "NVIDIA's bounds are from the exact value: drop --against");
    for (guint v = 0; v < request->variants->len; v++)
        if (g_str_equal(((const Variant *)request->variants->pdata[v])->name, name))
            request->against = variant_copy(request->variants->pdata[v]);
    if (!request->against)
        request->against = find_variant(request, name, error);
    return request->against != NULL;
}

static bool read_compilers(const Options *options, Request *request, GError **error) {
    g_auto(GStrv) names = options_list(options, "compiler");
    for (char **name = names; *name; name++) {
        int c = 0;
        while (c < COMPILER_COUNT && g_ascii_strcasecmp(*name, compiler_name((Compiler)c)) != 0)
            c++;
        if (c == COMPILER_COUNT)
            return fail_input(error, "unknown compiler '%s': use nvcc, nvrtc or nvcc,nvrtc", *name);
        request->compilers[c] = true;
    }
    return true;
}

static bool read_arch(const Options *options, Request *request, GError **error) {
    const char *text = options_text(options, "arch");
    guint64 arch = 0;
    if (text && !(g_str_has_prefix(text, "sm_") &&
                  g_ascii_string_to_unsigned(text + 3, 10, 50, 999, &arch, NULL)))
        return fail_input(error, "--arch '%s': write it as sm_NN, such as sm_90", text);
    request->arch = (int)arch;
    return true;
}

bool read_toolchain(const Options *options, Request *request, GError **error) {
    request->names_nvcc = options_has(options, "nvcc");
    return read_compilers(options, request, error) && read_arch(options, request, error);
}

bool read_builds(const Options *options, Request *request, GError **error) {
    return read_variants(options, request, error) && read_against(options, request, error);
}
