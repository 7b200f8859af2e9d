// Compiles the precise wrappers, and links them to run-time code that calls them.
#include "compile/compiler.h"

#include "compile/nvcc.h"
#include "core/embedded.h"
#include "core/strings.h"
#include "ptx/text.h"

#define WRAPPER "_ZN9mathaudit[0-9]+precise_"
#define DECLARATION " \\.func\\s+\\([^)]*\\)\\s+" WRAPPER

extern const Embedded wrappers_text;

bool lacks_wrapper(const char *text) {
    return text_matches("(\\.extern" DECLARATION "|extern function '" WRAPPER ")", text);
}

bool is_wrapper(const char *symbol) {
    return text_matches("^" WRAPPER, symbol);
}

char *wrappers_ptx(Compiler compiler, int arch, GError **error) {
    g_autofree char *target = g_strdup_printf("-arch=compute_%d", arch);
    g_auto(Compiled) wrappers = {0};
    (compiler == COMPILER_NVCC ? nvcc_compile : nvrtc_compile)(
        wrappers_text.data, (const char *[]){target, "-rdc=true", NULL}, &wrappers, error);
    return g_steal_pointer(&wrappers.ptx);
}

bool link_wrappers(Compiled *compiled, Compiler compiler, int arch, GError **error) {
    g_autofree char *wrappers = wrappers_ptx(compiler, arch, error);
    char *ptx = wrappers
                    ? ptx_link((const char *[]){compiled->ptx, wrappers, NULL}, NULL, NULL, error)
                    : NULL;
    compiled_clear(compiled);
    compiled->ptx = ptx;
    return ptx != NULL;
}
