// The modules, kernels and variables that a program registers before main(). Its own device code is
// not read: each module is matched by its names to a unit of the job, when it is first used.
#include "cudart/runtime.h"
#include "cudart/stubs.h"

#include "launch/names.h"

typedef struct {
    RegisteredModule *module;
    const char *symbol;
    void **managed; // where the host looks for the address of a __managed__ variable, or NULL
} RegisteredVariable;

struct RegisteredModule {
    const void *image;
    const char **symbols;
    const char **keys; // made when first needed
    RegisteredVariable **managed;
    ProgramUnit *unit;
};

static RegisteredModule **modules;
static GHashTable *kernels;   // by stub, and by themselves
static GHashTable *variables; // by shadow

void **__cudaRegisterFatBinary(void *image) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_lock();
    if (!modules) {
        kernels = g_hash_table_new(NULL, NULL);
        variables = g_hash_table_new(NULL, NULL);
    }
    return (void **)APPEND(modules, RECORD(RegisteredModule, .image = image));
}

void __cudaRegisterFatBinaryEnd(void **handle G_GNUC_UNUSED) {}

// A library that is loaded later at the same addresses registers over what this one left.
void __cudaUnregisterFatBinary(void **handle G_GNUC_UNUSED) {}

void __cudaRegisterFunction(void **handle, const char *stub, char *unused G_GNUC_UNUSED,
                            const char *name) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_lock();
    RegisteredModule *module = (RegisteredModule *)handle;
    RegisteredKernel *kernel =
        RECORD(RegisteredKernel, module, APPEND(module->symbols, text_keep(name)),
               .max_dynamic_shared = -1, .carveout = -1);
    g_hash_table_insert(kernels, (void *)stub, kernel);
    g_hash_table_add(kernels, kernel);
}

static RegisteredVariable *add_variable(void **handle, const void *shadow, const char *name) {
    RegisteredModule *module = (RegisteredModule *)handle;
    RegisteredVariable *variable = RECORD(RegisteredVariable, module, text_keep(name), NULL);
    g_hash_table_insert(variables, (void *)shadow, variable);
    return variable;
}

void __cudaRegisterVar(void **handle, char *shadow, char *unused G_GNUC_UNUSED, const char *name) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_lock();
    RegisteredVariable *variable = add_variable(handle, shadow, name);
    APPEND(variable->module->symbols, variable->symbol);
}

void __cudaRegisterManagedVar(void **handle, void **pointer, char *unused, const char *name) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_lock();
    __cudaRegisterVar(handle, (char *)pointer, unused, name);
    RegisteredVariable *variable = g_hash_table_lookup(variables, pointer);
    APPEND(variable->module->managed, variable)->managed = pointer;
}

static const char **keys_of(RegisteredModule *module) {
    if (!module->keys) {
        module->keys = EMPTY_LIST;
        FOR_EACH (symbol, module->symbols)
            if (!symbol_is_device_runtime(symbol))
                APPEND(module->keys, text_take(symbol_key(symbol)));
        list_sort(module->keys, (GCompareFunc)strcmp);
    }
    return module->keys;
}

static EmuAllocation *storage_of(const RegisteredVariable *variable, GError **error) {
    ProgramUnit *unit = variable->module->unit;
    g_autofree char *key = symbol_key(variable->symbol);
    const char *name = unit_name(unit, unit->job->driving, key, error);
    EmuAllocation *storage =
        name ? emu_module_variable(module_emulated(unit_module(unit, unit->job->driving, NULL)),
                                   name)
             : NULL;
    if (name && !storage)
        fail_measure(error, "it is no variable of %s", unit->source->source);
    return storage;
}

static bool load(RegisteredModule *module, GError **error) {
    if (module->unit)
        return true;
    size_t twins = 0;
    for (RegisteredModule **other = modules; *other != module; other++)
        twins += list_length((*other)->symbols) == list_length(module->symbols) &&
                 g_strv_equal(keys_of(*other), keys_of(module));
    const char *binary = NULL;
    g_autofree char *stem = source_stem_at(module->image, &binary);
    list_add_once(&runtime.auditor.writer.trace.binaries, binary);
    module->unit = unit_with_keys(runtime.auditor.units, keys_of(module), twins, stem, error);
    if (!module->unit && !*error)
        return fail_measure(error, "none of the sources that were compiled has it: it comes from a "
                                   "prebuilt library, or the program is older than its sources");
    if (!module->unit || !unit_module(module->unit, module->unit->job->driving, error))
        return false;
    FOR_EACH (variable, module->managed) {
        const EmuAllocation *storage = storage_of(variable, error);
        if (!storage)
            return false;
        buffer_at(storage->bytes)->kind = BUFFER_MANAGED;
        *variable->managed = storage->bytes;
        g_hash_table_insert(variables, storage->bytes, variable);
    }
    return true;
}

RegisteredKernel *kernel_of(const void *function) {
    RegisteredKernel *kernel = kernels ? g_hash_table_lookup(kernels, function) : NULL;
    if (!kernel || kernel->audited.unit)
        return kernel;
    GError *error = NULL;
    kernel->audited.name = text_take(symbol_demangled(kernel->symbol));
    kernel->audited.key = text_take(symbol_key(kernel->symbol));
    kernel->audited.unit = load(kernel->module, &error) ? kernel->module->unit : NULL;
    kernel->info = kernel->audited.unit ? machine_translate(&kernel->audited, &error) : NULL;
    if (!kernel->info)
        runtime_give_up(kernel->audited.name, "%s", error->message);
    return kernel;
}

EmuAllocation *variable_of(const void *symbol) {
    const RegisteredVariable *variable = variables ? g_hash_table_lookup(variables, symbol) : NULL;
    if (!variable)
        return NULL;
    GError *error = NULL;
    EmuAllocation *storage = load(variable->module, &error) ? storage_of(variable, &error) : NULL;
    if (!storage)
        runtime_give_up(NULL, "the variable %s: %s", text_take(symbol_demangled(variable->symbol)),
                        error->message);
    return storage;
}

void variables_reset(void) {
    FOR_EACH (module, modules)
        if (module->unit)
            module_reset_variables(unit_module(module->unit, module->unit->job->driving, NULL));
}

// The host calls this before it first touches a __managed__ variable, which may be another unit's.
char __cudaInitModule(void **handle G_GNUC_UNUSED) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_enter();
    FOR_EACH (module, modules)
        if (module->managed)
            variable_of(module->managed[0]->managed);
    return 1;
}

cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol) {
    ENTER();
    REQUIRE_VALID(devPtr);
    REQUIRE(variable_of(symbol), cudaErrorInvalidSymbol);
    *devPtr = variable_of(symbol)->bytes;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    ENTER();
    REQUIRE_VALID(size);
    REQUIRE(variable_of(symbol), cudaErrorInvalidSymbol);
    *size = variable_of(symbol)->size;
    return cudaSuccess;
}
