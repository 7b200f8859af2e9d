// Loads a function, and those that it calls.
#include "emu/routine.h"

static bool matches(const PtxFunction *function, const Signature *signature) {
    size_t result_bytes = (size_t)((signature->component + 1) * type_bits(signature->result) / 8);
    if (function->is_kernel || function->parameter_count != signature->arity ||
        function->result_count != 1 || variable_bytes(function->results) < result_bytes)
        return false;
    for (int a = 0; a < signature->arity; a++)
        if ((variable_bytes(&function->parameters[a]) + 3) / 4 * 4 !=
            column_width(signature->arguments[a]))
            return false;
    return true;
}

static PtxFunction *find_entry(const PtxModule *module, const char *name,
                               const Signature *signature, GError **error) {
    PtxFunction *function = ptx_find_function(module, name);
    if (!mode_is_available())
        fail_measure(error, "the emulator needs an x86-64 processor; use --backend gpu");
    else if (!function || !function->body_text)
        fail_measure(error, "the PTX does not define the function %s", name);
    else if (!matches(function, signature))
        fail_measure(error, "the parameters of %s in the PTX are not those of its signature", name);
    else
        return function;
    return NULL;
}

EmuFunction *emu_function_load(const char *ptx, const char *name, const Signature *signature,
                               EmuOptions options, GError **error) {
    EmuFunction *loaded = g_new(EmuFunction, 1);
    *loaded = (EmuFunction){.signature = *signature,
                            .text = g_strdup(ptx),
                            .tables = g_ptr_array_new_with_free_func(table_free)};
    loaded->module = ptx_module_read(loaded->text, error);
    PtxFunction *entry = loaded->module ? find_entry(loaded->module, name, signature, error) : NULL;
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    Linker linker = {loaded->module, options, .tables = loaded->tables, .addresses = addresses};
    loaded->routines = entry ? routines_compile(&linker, entry, signature, error) : NULL;
    loaded->caveat = linker.caveat;
    if (!loaded->routines)
        g_clear_pointer(&loaded, emu_function_free);
    return loaded;
}

void emu_function_free(EmuFunction *function) {
    if (!function)
        return;
    g_clear_pointer(&function->routines, g_ptr_array_unref);
    ptx_module_free(function->module);
    g_free(function->text);
    g_ptr_array_unref(function->tables);
    g_free(function->caveat);
    g_free(function);
}

const char *emu_function_caveat(const EmuFunction *function) {
    return function->caveat;
}
