// Makes a variant drive the program. When the runtime looks up a kernel or a variable in an image
// that is one of the job's units, it is given that of the variant instead. Attributes, graphs and
// copies to symbols then all reach the variant with no more help.
#include "inject/inject.h"

#include "launch/names.h"
#include "run/binaries.h"

// Device code that the program has loaded.
typedef struct {
    const void *code; // or NULL if it came from a file
    CUlibrary library;
    CUmodule module;    // if it is no library
    char *stem;         // as for unit_with_keys()
    const char *binary; // that holds it, or NULL
    bool is_placed;
    bool is_matched;
    ProgramUnit *unit; // or NULL
} ProgramImage;

static GHashTable *images;  // by library, and by module
static GHashTable *kernels; // by name on the device
static GpuKernel **all_kernels;

static GpuKernel *add_kernel(const char *symbol, AuditedKernel audited) {
    GpuKernel *kernel = APPEND(all_kernels, RECORD(GpuKernel, .audited = audited));
    g_hash_table_insert(kernels, g_strdup(symbol), kernel);
    return kernel;
}

static GpuKernel *add_stranger(const char *symbol) {
    return add_kernel(symbol, (AuditedKernel){.key = text_format("-:%s", symbol),
                                              .name = text_take(symbol_demangled(symbol))});
}

GpuKernel *kernel_named(const char *symbol) {
    GpuKernel *kernel = symbol ? g_hash_table_lookup(kernels, symbol) : NULL;
    if (kernel || !symbol || g_str_has_prefix(symbol, "mathaudit_"))
        return kernel;
    kernel = add_stranger(symbol);
    g_autofree char *key = symbol_key(symbol);
    if (units_have(injection.auditor.units, key))
        injection_give_up(kernel->audited.name,
                          "the program did not look it up by name, so it ran as it was built");
    return kernel;
}

GpuKernel *kernel_of_handle(CUfunction function) {
    const char *symbol = NULL;
    if (cuFuncGetName(&symbol, function))
        cuKernelGetName(&symbol, (CUkernel)function);
    return kernel_named(symbol);
}

GpuKernel **kernels_known(void) {
    return all_kernels;
}

static const char **keys_of(const ProgramImage *image) {
    unsigned count = 0;
    if (image->library ? cuLibraryGetKernelCount(&count, image->library)
                       : cuModuleGetFunctionCount(&count, image->module))
        return NULL;
    g_autofree void **handles = g_new0(void *, count + 1);
    if (image->library ? cuLibraryEnumerateKernels((CUkernel *)handles, count, image->library)
                       : cuModuleEnumerateFunctions((CUfunction *)handles, count, image->module))
        return NULL;
    const char **keys = NULL;
    for (unsigned i = 0; i < count; i++) {
        const char *symbol = NULL;
        if (!(image->library ? cuKernelGetName(&symbol, handles[i])
                             : cuFuncGetName(&symbol, handles[i])) &&
            !symbol_is_device_runtime(symbol))
            APPEND(keys, text_take(symbol_key(symbol)));
    }
    return keys;
}

// Listing an image's kernels takes time, so it is done only where a unit has the name asked for.
static ProgramUnit *unit_of(void *handle, const char *key, GError **error) {
    LaunchAuditor *auditor = &injection.auditor;
    ProgramImage *image = g_hash_table_lookup(images, handle);
    if (!image)
        return NULL;
    if (!image->is_placed && image->code) {
        image->stem = source_stem_at(image->code, &image->binary);
        list_add_once(&auditor->writer.trace.binaries, image->binary);
    }
    image->is_placed = true;
    if (image->is_matched || !units_have(auditor->units, key))
        return image->unit;
    image->is_matched = true;
    const char **keys = keys_of(image);
    // Images are loaded as they are needed, so their order says nothing of the link's.
    return image->unit =
               keys ? unit_with_keys(auditor->units, keys, SIZE_MAX, image->stem, error) : NULL;
}

static GpuKernel *own_kernel(ProgramUnit *unit, const char *symbol, const char *key,
                             GError **error) {
    int driving = unit->job->driving;
    const char *name = unit_name(unit, driving, key, error);
    LoadedModule *module = name ? unit_module(unit, driving, error) : NULL;
    CUkernel handle = module ? module_kernel(module, name, error) : NULL;
    if (!handle)
        return NULL;
    g_autofree char *on_device = g_strconcat(module->prefix, name, NULL);
    GpuKernel *kernel = g_hash_table_lookup(kernels, on_device);
    if (!kernel)
        kernel =
            add_kernel(on_device, (AuditedKernel){unit, text_keep(key),
                                                  .name = text_take(symbol_demangled(symbol))});
    kernel->handle = handle;
    return kernel;
}

// Anyone's library may have the same kernel of CUB's as a source. Any other kernel that a source
// has, in an image that matches none, is the user's, and must not pass for one with no source.
static const char *mismatch_of(const ProgramImage *image, const char *name) {
    if (!image || (image->binary && binary_is_vendors(image->binary)) ||
        (g_regex_match_simple("^(void )?(cub|thrust)::", name, G_REGEX_RAW, 0) &&
         !FIND(unit, injection.auditor.units, unit_has_stem(unit, image->stem))))
        return NULL;
    return text_format("it ran as it was built, since %s has it beside kernels that its source "
                       "lacks: give the flags of that build, and all sources that -rdc links",
                       image->binary ? image->binary : "the program");
}

// NULL if the program keeps its own.
static CUkernel kernel_instead(void *image, const char *symbol) {
    g_autoptr(GError) error = NULL;
    g_autofree char *key = symbol_key(symbol);
    ProgramUnit *unit = symbol_is_device_runtime(symbol) ? NULL : unit_of(image, key, &error);
    GpuKernel *kernel = unit ? own_kernel(unit, symbol, key, &error) : NULL;
    if (kernel)
        return kernel->handle;
    kernel = g_hash_table_lookup(kernels, symbol);
    if (!kernel && units_have(injection.auditor.units, key))
        kernel = add_stranger(symbol);
    if (kernel && !kernel->mismatch && units_have(injection.auditor.units, key))
        kernel->mismatch = mismatch_of(g_hash_table_lookup(images, image), kernel->audited.name);
    if (error)
        injection_give_up(kernel ? kernel->audited.name : NULL, "%s", error->message);
    return NULL;
}

static void replace_variable(void *image, const char *symbol, CUdeviceptr *address) {
    g_autoptr(GError) error = NULL;
    g_autofree char *key = symbol_key(symbol);
    ProgramUnit *unit = symbol_is_device_runtime(symbol) ? NULL : unit_of(image, key, &error);
    const char *name = unit ? unit_name(unit, unit->job->driving, key, &error) : NULL;
    LoadedModule *module = name ? unit_module(unit, unit->job->driving, &error) : NULL;
    if (address && module && module_library(module, &error) &&
        !(*address = module_variable(module, name, NULL)))
        fail_measure(&error, "it is no variable of %s", unit->source->source);
    if (error)
        injection_give_up(NULL, "the variable %s: %s", text_take(symbol_demangled(symbol)),
                          error->message);
}

static void add_image(const void *code, CUlibrary library, CUmodule module) {
    g_hash_table_insert(images, library ? (void *)library : (void *)module,
                        RECORD(ProgramImage, code, library, .module = module));
}

static void note_cache_config(CUfunction function, CUfunc_cache config) {
    GpuKernel *kernel = kernel_of_handle(function);
    if (kernel)
        kernel->cache = config;
}

void lookups_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    if (!images) {
        images = g_hash_table_new(NULL, NULL);
        kernels = g_hash_table_new(g_str_hash, g_str_equal);
    }
    if (call->callbackSite != CUPTI_API_EXIT || *(CUresult *)call->functionReturnValue)
        return;
    CUkernel kernel = NULL;
    switch (id) {
    case CALL(cuLibraryLoadData):
        add_image(GIVEN(cuLibraryLoadData)->code, *GIVEN(cuLibraryLoadData)->library, NULL);
        break;
    case CALL(cuLibraryLoadFromFile):
        add_image(NULL, *GIVEN(cuLibraryLoadFromFile)->library, NULL);
        break;
    case CALL(cuModuleLoad):
        add_image(NULL, NULL, *GIVEN(cuModuleLoad)->module);
        break;
    case CALL(cuModuleLoadData):
    case CALL(cuModuleLoadDataEx):
    case CALL(cuModuleLoadFatBinary): // all three begin alike
        add_image(GIVEN(cuModuleLoadData)->image, NULL, *GIVEN(cuModuleLoadData)->module);
        break;
    case CALL(cuLibraryGetModule):
        g_hash_table_insert(images, *GIVEN(cuLibraryGetModule)->pMod,
                            g_hash_table_lookup(images, GIVEN(cuLibraryGetModule)->library));
        break;
    case CALL(cuLibraryGetKernel):
        kernel =
            kernel_instead(GIVEN(cuLibraryGetKernel)->library, GIVEN(cuLibraryGetKernel)->name);
        if (kernel)
            *GIVEN(cuLibraryGetKernel)->pKernel = kernel;
        break;
    case CALL(cuModuleGetFunction):
        kernel = kernel_instead(GIVEN(cuModuleGetFunction)->hmod, GIVEN(cuModuleGetFunction)->name);
        if (kernel && cuKernelGetFunction(GIVEN(cuModuleGetFunction)->hfunc, kernel))
            injection_give_up(NULL, "cannot load %s", GIVEN(cuModuleGetFunction)->name);
        break;
    case CALL(cuLibraryGetGlobal):
    case CALL(cuLibraryGetManaged): // these have the same parameters
        replace_variable(GIVEN(cuLibraryGetGlobal)->library, GIVEN(cuLibraryGetGlobal)->name,
                         GIVEN(cuLibraryGetGlobal)->dptr);
        break;
    case CALL(cuModuleGetGlobal_v2):
        replace_variable(GIVEN(cuModuleGetGlobal_v2)->hmod, GIVEN(cuModuleGetGlobal_v2)->name,
                         GIVEN(cuModuleGetGlobal_v2)->dptr);
        break;
    case CALL(cuFuncSetCacheConfig):
        note_cache_config(GIVEN(cuFuncSetCacheConfig)->hfunc, GIVEN(cuFuncSetCacheConfig)->config);
        break;
    case CALL(cuKernelSetCacheConfig):
        note_cache_config((CUfunction)GIVEN(cuKernelSetCacheConfig)->kernel,
                          GIVEN(cuKernelSetCacheConfig)->config);
        break;
    default:
        break;
    }
}
