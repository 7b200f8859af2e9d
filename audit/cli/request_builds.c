// Which builds to make: --variants, --flags, --against, --compiler and --arch.
#include "cli/request.h"

Variant **read_own_variants(const Options *options, GError **error) {
    Variant **own = EMPTY_LIST;
    FOR_EACH (text, options_texts(options, "flags")) {
        Variant *variant = variant_of_definition(text, error);
        if (!variant)
            return NULL;
        if (variant_among(own, variant->name))
            return null_input(error, "--flags defines %s twice", variant->name);
        APPEND(own, variant);
    }
    return own;
}

static Variant *find_variant(const Request *request, const char *name, GError **error) {
    if (!g_str_equal(name, "as-built"))
        return variant_named(name, error);
    // Each subject brings its own: see subject_variant().
    const Variant *first = request->subjects[0]->built.variant;
    if (!first)
        fail_input(error, "as-built stands for a project's own flags: give -p BUILD_DIR");
    return first ? variant_as_built(first->flags) : NULL;
}

// The user's own variants always run, after the named ones.
static bool read_variants(const Options *options, Request *request, GError **error) {
    Variant **own = read_own_variants(options, error);
    if (!own)
        return false;
    const char **names = options_has(options, "variants") ? options_list(options, "variants")
                                                          : default_variants(options, request);
    FOR_EACH (name, names)
        if (!variant_among(own, name) && !variant_among(request->variants, name) &&
            !APPEND(request->variants, find_variant(request, name, error)))
            return false;
    FOR_EACH (variant, own)
        APPEND(request->variants, variant);
    return true;
}

static bool read_against(const Options *options, Request *request, GError **error) {
    const char *name = options_text(options, "against");
    if (!name || g_str_equal(name, "exact"))
        return !name || request->subjects[0]->reference ||
               fail_input(error, "--against exact: the exact value of --source is not known");
    if (options_has(options, "within-documented"))
        return fail_input(error, "NVIDIA's bounds are from the exact value: drop --against");
    request->against = variant_among(request->variants, name);
    if (!request->against)
        request->against = find_variant(request, name, error);
    return request->against != NULL;
}

static bool read_compilers(const Options *options, Request *request, GError **error) {
    const char **names = options_list(options, "compiler");
    FOR_EACH (name, names) {
        int c = 0;
        while (c < COMPILER_COUNT && g_ascii_strcasecmp(name, compiler_name((Compiler)c)) != 0)
            c++;
        if (c == COMPILER_COUNT)
            return fail_input(error, "unknown compiler '%s': use nvcc, nvrtc or nvcc,nvrtc", name);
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
