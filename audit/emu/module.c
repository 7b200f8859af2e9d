// Loads a PTX module for launches: places its variables, and compiles each kernel on first use.
#include "emu/block.h"
#include "emu/translate.h"

#include <fenv.h>

enum { HEAP_BYTES = 16 << 20, MAX_PARAMETER_BYTES = 32764 };

struct EmuModule {
    char *text;
    Linker linker;       // what all its kernels start from
    GHashTable *kernels; // by function
};

static void free_kernel(gpointer data) {
    EmuKernel *kernel = data;
    g_ptr_array_unref(kernel->spare);
    g_clear_pointer(&kernel->program.routines, g_ptr_array_unref);
    g_free(kernel->visits);
    g_free((gpointer)kernel->info.parameters);
    g_free((gpointer)kernel->info.caveat);
    g_mutex_clear(&kernel->lock);
    g_free(kernel);
}

EmuModule *emu_module_load(const char *ptx, EmuMemory *memory, EmuOptions options, EmuBinder bind,
                           void *context, GError **error) {
    g_autofree char *text = g_strdup(ptx);
    if (!mode_is_available()) {
        fail_measure(error, "the emulator needs an x86-64 processor; use --backend gpu");
        return NULL;
    }
    PtxModule *read = ptx_module_read(text, error);
    if (!read)
        return NULL;
    EmuModule *module = g_new(EmuModule, 1);
    *module =
        (EmuModule){g_steal_pointer(&text),
                    {read, options, .device = memory, .addresses = g_hash_table_new(NULL, NULL),
                     .bind = bind, .context = context, .for_kernels = true},
                    g_hash_table_new_full(NULL, NULL, NULL, free_kernel)};
    // A variable that cannot be placed stops only the code that uses it.
    g_autoptr(GList) variables = ptx_variables(read);
    uint64_t address;
    for (GList *variable = variables; variable; variable = variable->next)
        linker_address(&module->linker, variable->data, &address, NULL);
    module->linker.bind = NULL;
    if (!memory->heap && (ptx_find_function(read, "malloc") || ptx_find_function(read, "free")))
        memory->heap = region_new(memory, HEAP_BYTES, "the heap", 0);
    return module;
}

void emu_module_free(EmuModule *module) {
    if (!module)
        return;
    GPtrArray *regions = module->linker.device->regions;
    for (guint r = regions->len; r-- > 0;)
        if (((Region *)regions->pdata[r])->owner == module->linker.module)
            g_ptr_array_remove_index(regions, r);
    g_hash_table_unref(module->kernels);
    g_hash_table_unref(module->linker.addresses);
    ptx_module_free(module->linker.module);
    g_free(module->text);
    g_free(module);
}

PtxModule *emu_module_ptx(const EmuModule *module) {
    return module->linker.module;
}

EmuAllocation *emu_module_variable(const EmuModule *module, const char *name) {
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, module->linker.addresses);
    for (gpointer variable, address; g_hash_table_iter_next(&entries, &variable, &address);)
        if (g_str_equal(((const PtxVariable *)variable)->name, name))
            return emu_memory_find(module->linker.device, address);
    return NULL;
}

// Whether the step could be how a block learns that another has done something. A compare-and-swap
// with a changing value is an atomic of the user's own.
static bool watches_memory(const Routine *routine, const RoutineStep *step) {
    if (step->op == OP_VOLATILE)
        return step->bits && !step->access.is_shared;
    return step->op == OP_ATOMIC && step->is_wanted && !step->access.is_shared &&
           !type_is_float(step->type) &&
           g_array_index(routine->slots, SlotPlan, step->in[2]).constant;
}

static void study(EmuKernel *kernel, const Routine *routine) {
    int loop_start = routine->number ? 0 : G_MAXINT; // a caller may have the loop
    for (int b = (int)routine->blocks->len - 1; b >= 0; b--) {
        const CodeBlock *block = &g_array_index(routine->blocks, CodeBlock, b);
        if (block->loop)
            loop_start = MIN(loop_start, block->successors[0]);
        for (uint32_t s = block->first; s < block->end; s++) {
            const RoutineStep *step = &g_array_index(routine->steps, RoutineStep, s);
            kernel->may_wait |= b >= loop_start && watches_memory(routine, step);
            kernel->needs_own_tile |=
                step->op == OP_BARRIER || (step->op == OP_SERVICE && step->bits == SERVICE_PRINTF);
        }
    }
}

static bool compile(EmuKernel *kernel, Linker linker, PtxFunction *function, GError **error) {
    g_autoptr(GHashTable) offsets = linker.offsets = g_hash_table_new(NULL, NULL);
    EmuParameter *parameters = g_new(EmuParameter, (size_t)function->parameter_count);
    EmuKernelInfo *info = &kernel->info;
    *info = (EmuKernelInfo){function->parameter_count, parameters,
                            .max_threads = function->max_threads
                                               ? (unsigned)MIN(function->max_threads, TILE_LANES)
                                               : TILE_LANES};
    for (int p = 0; p < function->parameter_count; p++) {
        const PtxVariable *parameter = &function->parameters[p];
        parameters[p] = (EmuParameter){variable_place(parameter, &info->parameter_bytes),
                                       variable_bytes(parameter)};
        g_hash_table_insert(offsets, (gpointer)parameter,
                            GSIZE_TO_POINTER(parameters[p].offset + 1));
    }
    if (function->in_clusters || info->parameter_bytes > MAX_PARAMETER_BYTES)
        return linker_refuse(&linker, function, NULL,
                             function->in_clusters ? "clusters of blocks are not modelled"
                                                   : "its parameters take more than 32 KiB",
                             error);
    bool compiled = program_compile(&kernel->program, &linker, function, NULL, error);
    info->caveat = linker.caveat;
    if (!compiled)
        return false;
    info->shared_bytes = linker.shared_bytes;
    info->local_bytes = ((const Routine *)kernel->program.routines->pdata[0])->local_bytes;
    kernel->visits = g_new0(Visits, kernel->program.blocks);
    kernel->uses_shared = linker.uses_shared;
    kernel->uses_reserved_shared = linker.uses_reserved_shared;
    PTR_ARRAY_FOR_EACH (Routine, routine, kernel->program.routines)
        study(kernel, routine);
    kernel->needs_own_tile |= kernel->uses_shared || kernel->may_wait;
    kernel->info.polls = kernel->may_wait;
    return true;
}

EmuKernel *emu_module_kernel(EmuModule *module, const char *name, GError **error) {
    PtxFunction *function = ptx_find_function(module->linker.module, name);
    if (!function || !function->is_kernel || !function->body_text) {
        fail_measure(error, "the PTX does not define the kernel %s", name);
        return NULL;
    }
    EmuKernel *kernel = g_hash_table_lookup(module->kernels, function);
    if (kernel)
        return kernel;
    kernel = g_new0(EmuKernel, 1);
    kernel->spare = g_ptr_array_new_with_free_func(block_free);
    g_mutex_init(&kernel->lock);
    // The caller may be a user's program, with a floating-point mode of its own.
    fenv_t environment;
    fegetenv(&environment);
    mode_set(MODE_NEAREST);
    if (compile(kernel, module->linker, function, error))
        g_hash_table_insert(module->kernels, function, kernel);
    else
        g_clear_pointer(&kernel, free_kernel);
    fesetenv(&environment);
    return kernel;
}

const EmuKernelInfo *emu_kernel_info(const EmuKernel *kernel) {
    return &kernel->info;
}

GArray *emu_kernel_take_counts(EmuKernel *kernel) {
    GArray *counts = program_counts(&kernel->program, kernel->visits);
    memset(kernel->visits, 0, kernel->program.blocks * sizeof *kernel->visits);
    return counts;
}

static void *bind_anywhere(const char *name G_GNUC_UNUSED, size_t size G_GNUC_UNUSED, void *place) {
    return place;
}

void emu_type_stores(PtxModule *module, PtxFunction *function, EmuStoreNote note, void *context) {
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    Linker linker = {module,        {.fmad = true}, functions, emu_memory_new(),  addresses,
                     bind_anywhere, module,         true,      .offsets = offsets};
    g_ptr_array_add(functions, function);
    size_t end = 0;
    for (int p = 0; function->is_kernel && p < function->parameter_count; p++)
        g_hash_table_insert(offsets, &function->parameters[p],
                            GSIZE_TO_POINTER(variable_place(&function->parameters[p], &end) + 1));
    g_autoptr(Graph) graph = translate_function(&linker, function, NULL, NULL);
    if (graph) {
        graph_drop_unreachable(graph);
        graph_type_stores(graph);
        PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
            PTR_ARRAY_FOR_EACH (Node, node, block->nodes) {
                const PtxOperand *place = node->op == OP_STORE ? node->source->operands : NULL;
                if (place || node->op == OP_ATOMIC)
                    note(node->source, place && place->count ? node->bits - place->items->bits : 0,
                         node->access.bytes, node->access.stored, context);
            }
    }
    emu_memory_free(linker.device);
}
