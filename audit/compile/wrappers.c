#include "compile/wrappers.h"

#include "compile/nvcc.h"
#include "core/embedded.h"

#define WRAPPER "_ZN9mathaudit[0-9]+precise_"
#define DECLARATION " \\.func\\s+\\([^)]*\\)\\s+" WRAPPER

extern const Embedded wrappers_text;

bool lacks_wrapper(const char *text) {
    return g_regex_match_simple("(\\.extern" DECLARATION "|extern function '" WRAPPER ")", text,
                                G_REGEX_RAW, 0);
}

static char *replaced(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

bool link_wrappers(Compiled *compiled, Compiler compiler, int arch, GError **error) {
    g_autofree char *target = g_strdup_printf("-arch=compute_%d", arch);
    Compiled wrappers = {0};
    if (!(compiler == COMPILER_NVCC ? nvcc_compile : nvrtc_compile)(
            wrappers_text.data, (const char *[]){target, "-rdc=true", NULL}, &wrappers, error))
        return false;
    g_autofree char *headless = replaced(wrappers.ptx, "\\A.*?\\.address_size 64", "");
    // Both units may hold the math library's tables and helpers.
    g_autofree char *renamed = replaced(headless, "\\b__(cudart|internal)_", "__wrappers_\\1_");
    g_autofree char *caller = replaced(compiled->ptx, "\\.extern(" DECLARATION ")", ".visible\\1");
    compiled_clear(&wrappers);
    compiled_clear(compiled);
    compiled->ptx = g_strconcat(caller, renamed, NULL);
    return true;
}
