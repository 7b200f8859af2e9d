// Assembles PTX with the toolkit's ptxas, as the user's build would, and loads it on the GPU.
#include "inject/shadow.h"

#include "launch/names.h"
#include "ptx/ptx.h"
#include "ptx/text.h"

#include <glib/gstdio.h>
#include <unistd.h>

// Strings and tables that the compiler makes are never written, and are numbered anew in each
// build.
static bool is_shared(const PtxVariable *variable) {
    return !variable->external && !strchr(variable->name, '$') &&
           !g_str_has_prefix(variable->name, "mathaudit_") &&
           !g_str_has_prefix(variable->name, "__cudart_") &&
           !g_str_has_prefix(variable->name, "__unnamed");
}

static const char *owners_name(const LoadedModule *owner, const char *name) {
    if (g_hash_table_contains(owner->variables, name))
        return name;
    g_autofree char *key = symbol_key(name);
    return g_hash_table_lookup(owner->variables, key);
}

static void list_variable(LoadedModule *module, const PtxVariable *variable) {
    bool is_global = g_str_equal(variable->space, "global");
    if (!is_shared(variable) || !(is_global || g_str_equal(variable->space, "const")))
        return;
    if (module->owner) {
        const char *original = is_global ? NULL : owners_name(module->owner, variable->name);
        if (original)
            g_hash_table_insert(module->constants, g_strdup(variable->name), g_strdup(original));
        return;
    }
    const char *name = text_keep(variable->name);
    g_hash_table_insert(module->variables, symbol_key(name), (void *)name);
    g_hash_table_insert(module->variables, g_strdup(name), (void *)name);
    if (is_global)
        APPEND(module->globals, name);
}

static void unload_library(void *library) {
    cuLibraryUnload(library);
}

LoadedModule *module_load(const char *ptx, bool fmad, LoadedModule *owner, GError **error) {
    g_autoptr(PtxModule) read = ptx_module_read(ptx, error);
    if (!read)
        return NULL;
    LoadedModule *module = g_new(LoadedModule, 1);
    *module = (LoadedModule){
        g_strdup(ptx),
        fmad,
        owner,
        .libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unload_library),
        .options = owner ? owner->options : NULL,
        .prefix = owner ? "mathaudit_replay_" : text_format("mathaudit_%08x_", g_str_hash(ptx)),
        .constants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GList) variables = ptx_variables(read);
    for (const GList *variable = variables; variable; variable = variable->next)
        list_variable(module, variable->data);
    list_sort(module->globals, (GCompareFunc)strcmp);
    return module;
}

void module_unload(LoadedModule *module) {
    shadow_forget(module);
    g_clear_pointer(&module->unprinted, module_unload);
    if (module->reordered && module->reordered != module)
        module_unload(module->reordered);
    if (!module->owner && module->library)
        cuLibraryUnload(module->library);
    g_hash_table_unref(module->libraries);
    g_hash_table_unref(module->constants);
    g_hash_table_unref(module->variables);
    g_free(module->ptx);
    g_free(module);
}

// Code for sm_90a runs only there, and has to be assembled for it.
static char *target_option(const char *ptx) {
    int arch = injection.auditor.job->arch;
    g_autofree char *special = g_strdup_printf(".target sm_%d", arch);
    const char *at = strstr(ptx, special);
    const char *suffix = at ? at + strlen(special) : "";
    return g_strdup_printf("-arch=sm_%d%.*s", arch, g_ascii_islower(*suffix) ? 1 : 0, suffix);
}

static bool run_ptxas(GPtrArray *words, const char *ptx, const char *cubin, GError **error) {
    g_autofree char *source = g_strdup_printf("%s.%d.ptx", cubin, getpid());
    g_autofree char *draft = g_strdup_printf("%s.%d", cubin, getpid());
    const char *files[] = {source, "-o", draft, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_ptr_array_add(words, (void *)files[i]);
    g_autofree char *said = NULL;
    // These flags let GLib do without fork(), which a process that fills memory cannot afford.
    bool has_run = g_file_set_contents_full(source, ptx, -1, 0, 0600, error) &&
                   g_spawn_sync(NULL, (char **)words->pdata, NULL,
                                G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                                NULL, NULL, &said, NULL, error);
    g_remove(source);
    // The program may have reaped the child, so the file tells whether it went well.
    if (!has_run || g_rename(draft, cubin) == 0)
        return has_run;
    const char *first = strstr(said, "error") ?: said;
    return fail_measure(error, "ptxas cannot assemble it: %.*s", (int)strcspn(first, "\n"), first);
}

// All runs of an audit share what has been assembled.
static CUlibrary assemble(const LoadedModule *module, const char *ptx, const char *kernel,
                          GError **error) {
    const RunJob *job = injection.auditor.job;
    if (!job->ptxas)
        return null_measure(error, "the toolkit has no ptxas: install it whole");
    if (strstr(ptx, "__cudaCDP2LaunchDevice"))
        return null_measure(error,
                            "its unit launches kernels from the device, which cannot be audited");
    g_autoptr(GString) text = g_string_new(ptx);
    g_autofree char *entry = g_strconcat(".entry ", module->prefix, NULL);
    g_string_replace(text, ".entry ", entry, 0);
    g_autofree char *target = target_option(ptx);
    g_autofree char *only = g_strconcat("--entry=", module->prefix, kernel, NULL);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    const char *own[] = {job->ptxas, target, module->fmad ? "--fmad=true" : "--fmad=false", only};
    for (size_t i = 0; i < G_N_ELEMENTS(own) - !kernel; i++)
        g_ptr_array_add(words, (void *)own[i]);
    FOR_EACH (option, module->options)
        g_ptr_array_add(words, (void *)option);

    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const guchar *)text->str, (gssize)text->len);
    PTR_ARRAY_FOR_EACH (const guchar, word, words)
        g_checksum_update(sum, word, -1);
    g_autofree char *path = g_strdup_printf("%s/%s.cubin", job->cache, g_checksum_get_string(sum));
    CUlibrary library = NULL;
    return (g_file_test(path, G_FILE_TEST_EXISTS) || run_ptxas(words, text->str, path, error)) &&
                   driver_succeeds(
                       cuLibraryLoadFromFile(&library, path, NULL, NULL, 0, NULL, NULL, 0),
                       "cannot load it", error)
               ? library
               : NULL;
}

CUlibrary module_library(LoadedModule *module, GError **error) {
    if (module->library)
        return module->library;
    g_autofree char *jittered =
        injection.auditor.job->reorders ? ptx_with_jitter(module->ptx) : NULL;
    module->library = assemble(module, jittered ? jittered : module->ptx, NULL, error);
    return module->library;
}

static uint64_t address_in_owner(const char *name, void *context) {
    const LoadedModule *owner = context;
    const char *original = owners_name(owner, name);
    return original ? module_variable(owner, original, NULL) : 0;
}

static bool is_looked_up(const char *name, void *module) {
    return g_str_has_prefix(name, "mathaudit_") ||
           g_hash_table_contains(((const LoadedModule *)module)->constants, name);
}

// The owner's variables have other addresses in each context.
static CUlibrary library_beside_owner(LoadedModule *module, const char *name, GError **error) {
    unsigned long long context = 0;
    cuCtxGetId(NULL, &context);
    g_autofree char *key = g_strdup_printf("%llu %s", context, name);
    if ((module->library = g_hash_table_lookup(module->libraries, key)))
        return module->library;
    g_autofree char *alone = ptx_cut_down(module->ptx, name, is_looked_up, module, error);
    g_autofree char *moved =
        alone && module->owner->globals
            ? ptx_with_variables_at(alone, name, address_in_owner, module->owner, error)
            : g_steal_pointer(&alone);
    g_autofree char *silent =
        moved && strstr(moved, "vprintf") ? ptx_without_printing(moved) : NULL;
    if (moved && (module->library = assemble(module, silent ? silent : moved, name, error)))
        g_hash_table_insert(module->libraries, g_steal_pointer(&key), module->library);
    return module->library;
}

CUkernel module_kernel(LoadedModule *module, const char *name, GError **error) {
    CUlibrary library =
        module->owner ? library_beside_owner(module, name, error) : module_library(module, error);
    g_autofree char *symbol = g_strconcat(module->prefix, name, NULL);
    CUkernel kernel = NULL;
    return library && driver_succeeds(cuLibraryGetKernel(&kernel, library, symbol),
                                      "cannot find it on the GPU", error)
               ? kernel
               : NULL;
}

CUdeviceptr module_variable(const LoadedModule *module, const char *name, size_t *size) {
    CUdeviceptr address = 0;
    if (module->library && cuLibraryGetGlobal(&address, size, module->library, name))
        cuLibraryGetManaged(&address, size, module->library, name);
    return address;
}

const char **module_globals(const LoadedModule *module) {
    return module->globals;
}

bool module_prepare(const LoadedModule *module, GError **error) {
    GHashTableIter constants;
    g_hash_table_iter_init(&constants, module->constants);
    for (void *name = NULL, *original = NULL;
         g_hash_table_iter_next(&constants, &name, &original);) {
        size_t size = 0;
        size_t room = 0;
        CUdeviceptr from = module_variable(module->owner, original, &size);
        CUdeviceptr to = module_variable(module, name, &room);
        if (from && to &&
            !driver_succeeds(cuMemcpyDtoDAsync(to, from, MIN(size, room), NULL),
                             "cannot copy its constants", error))
            return false;
    }
    return true;
}

LoadedModule *module_for_replays(LoadedModule *module) {
    if (!module->owner && !module->unprinted && strstr(module->ptx, "vprintf"))
        module->unprinted = module_load(module->ptx, module->fmad, module, NULL);
    return module->unprinted ? module->unprinted : module;
}

LoadedModule *module_reordered(LoadedModule *module) {
    g_autofree char *jittered = module->reordered ? NULL : ptx_with_jitter(module->ptx);
    if (jittered)
        module->reordered = module_load(jittered, module->fmad, module, NULL);
    return module->reordered = module->reordered ? module->reordered : module;
}
