// The emulator as a LaunchMachine: it loads modules, runs launches, and saves and restores memory.
#include "cudart/runtime.h"

#include "launch/names.h"

#include <fenv.h>
#include <stdio.h>

#define OWN_THREAD "mathaudit-emu"
#define NO_ROOM "there is not enough memory to save what the launch may change"

// What a LoadedModule is here.
typedef struct StandInModule {
    EmuModule *emulated;
    const struct StandInModule *owner;
    GHashTable *variables; // of an owner: their names, by key
    GHashTable *initial;   // of an owner: what each EmuAllocation held at first
} StandInModule;

typedef struct {
    EmuAllocation *allocation;
    uint8_t *before;
    uint8_t *kept; // or NULL if precise did not write to it
    bool is_dirty; // it may differ from `before`
} SavedBuffer;

static const EmuLaunch *in_hand;
static GArray *saved; // of SavedBuffer, during a comparison
static bool has_kept;
static EmuStatus driving_status;

// What a kernel passes to printf() is compared as one more buffer, since it may be its only result.
static GArray *printed_kept; // of EmuPrintedValue, by the variant that drives; or NULL
static GArray *printed_now;  // by the latest replay

// Pages that are equal already are not written, so memory that was never touched stays so.
static void copy_changed(uint8_t *to, const uint8_t *from, size_t size) {
    enum { PAGE = 4096 };
    for (size_t at = 0; at < size; at += PAGE)
        if (memcmp(to + at, from + at, MIN(PAGE, size - at)) != 0)
            memcpy(to + at, from + at, MIN(PAGE, size - at));
}

static uint8_t *copy_of(const EmuAllocation *allocation) {
    uint8_t *copy = g_try_malloc0(allocation->size + 1);
    if (copy)
        copy_changed(copy, allocation->bytes, allocation->size);
    return copy;
}

static void *bind(const char *name, size_t size, void *context) {
    const StandInModule *module = context;
    if (g_str_has_prefix(name, "mathaudit_"))
        return NULL;
    if (!module->owner) {
        g_hash_table_insert(module->variables, symbol_key(name), g_strdup(name));
        return NULL;
    }
    const EmuAllocation *shared = emu_module_variable(module->owner->emulated, name);
    g_autofree char *key = shared ? NULL : symbol_key(name);
    const char *alias = key ? g_hash_table_lookup(module->owner->variables, key) : NULL;
    shared = alias ? emu_module_variable(module->owner->emulated, alias) : shared;
    return shared && shared->size == size ? shared->bytes : NULL;
}

static void unload(LaunchMachine *machine G_GNUC_UNUSED, LoadedModule *loaded) {
    StandInModule *module = (StandInModule *)loaded;
    g_clear_pointer(&module->emulated, emu_module_free);
    g_hash_table_unref(module->variables);
    g_hash_table_unref(module->initial);
    g_free(module);
}

static LoadedModule *load(LaunchMachine *machine, const char *ptx, const JobImage *image,
                          LoadedModule *owner, GError **error) {
    StandInModule *module = g_new(StandInModule, 1);
    *module = (StandInModule){NULL, (StandInModule *)owner,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    module->emulated = emu_module_load(ptx, runtime.memory, (EmuOptions){.fmad = image->fmad}, bind,
                                       module, error);
    if (!module->emulated) {
        unload(machine, (LoadedModule *)module);
        return NULL;
    }
    g_autoptr(GList) names = g_hash_table_get_values(module->variables);
    for (const GList *name = names; name; name = name->next) {
        EmuAllocation *variable = emu_module_variable(module->emulated, name->data);
        if (variable)
            g_hash_table_insert(module->initial, buffer_adopt(variable)->allocation,
                                copy_of(variable));
    }
    return (LoadedModule *)module;
}

EmuModule *module_emulated(const LoadedModule *module) {
    return ((const StandInModule *)module)->emulated;
}

static void reset_variable(void *variable, void *initial, void *unused G_GNUC_UNUSED) {
    if (initial)
        copy_changed(((EmuAllocation *)variable)->bytes, initial,
                     ((EmuAllocation *)variable)->size);
}

void module_reset_variables(const LoadedModule *module) {
    g_hash_table_foreach(((const StandInModule *)module)->initial, reset_variable, NULL);
}

static const void *read_variable(LaunchMachine *machine G_GNUC_UNUSED, LoadedModule *module,
                                 const char *name) {
    return emu_module_variable(module_emulated(module), name)->bytes;
}

static SavedBuffer *saved_at(size_t index) {
    return saved && index < saved->len ? &g_array_index(saved, SavedBuffer, index) : NULL;
}

static bool save(LaunchMachine *machine G_GNUC_UNUSED, GError **error) {
    const GPtrArray *all = emu_memory_allocations(runtime.memory);
    saved = g_array_new(false, false, sizeof(SavedBuffer));
    for (guint i = 0; i < all->len; i++) {
        EmuAllocation *allocation = all->pdata[i];
        const DeviceBuffer *known = buffer_at(allocation->bytes);
        if (allocation->is_constant || (known && known->kind == BUFFER_ARRAY))
            continue;
        SavedBuffer buffer = {allocation, copy_of(allocation), NULL, false};
        if (!buffer.before)
            return fail_measure(error, NO_ROOM);
        g_array_append_val(saved, buffer);
        for (size_t t = 0; allocation->stored && t < tag_count(allocation->size); t++)
            if (allocation->stored[t] && allocation->stored[t] < TAG_OLD)
                allocation->stored[t] |= TAG_OLD;
    }
    return true;
}

static bool keep(LaunchMachine *machine G_GNUC_UNUSED, GError **error) {
    SavedBuffer *buffer = NULL;
    for (size_t i = 0; (buffer = saved_at(i)); i++)
        if (buffer->is_dirty && !(buffer->kept = copy_of(buffer->allocation)))
            return fail_measure(error, NO_ROOM);
    return has_kept = true;
}

static void restore(LaunchMachine *machine G_GNUC_UNUSED) {
    SavedBuffer *buffer = NULL;
    for (size_t i = 0; (buffer = saved_at(i)); i++) {
        if (buffer->is_dirty)
            copy_changed(buffer->allocation->bytes, buffer->before, buffer->allocation->size);
        buffer->is_dirty = false;
    }
}

static void resume(LaunchMachine *machine G_GNUC_UNUSED) {
    SavedBuffer *buffer = NULL;
    for (size_t i = 0; (buffer = saved_at(i)); i++) {
        if (has_kept && (buffer->kept || buffer->is_dirty))
            copy_changed(buffer->allocation->bytes, buffer->kept ? buffer->kept : buffer->before,
                         buffer->allocation->size);
        g_free(buffer->before);
        g_free(buffer->kept);
    }
    g_clear_pointer(&saved, g_array_unref);
    has_kept = false;
}

static void note_printed(GArray *values, bool is_replay) {
    GArray **latest = is_replay ? &printed_now : &printed_kept;
    g_clear_pointer(latest, g_array_unref);
    *latest = g_array_ref(values);
    size_t size = values->len * sizeof(EmuPrintedValue);
    if (size && !is_replay)
        log_readback(
            &(Readback){(uint8_t *)values->data, tags_of_printed(size), size, .how = READ_PRINTED});
}

static bool read_buffer(LaunchMachine *machine G_GNUC_UNUSED, size_t index, BufferPair *pair) {
    const SavedBuffer *buffer = saved_at(index);
    if (buffer) {
        const EmuAllocation *now = buffer->allocation;
        *pair = (BufferPair){buffer->kept ? buffer->kept : buffer->before, now->bytes, now->stored,
                             buffer->kept || buffer->is_dirty ? now->size : 0,
                             .only_new = now->stored != NULL};
    } else if (index == saved->len) {
        *pair = printed_pair(printed_kept, printed_now);
    }
    return index <= saved->len;
}

static void note_traffic(Workload *work, bool is_replay) {
    const GPtrArray *all = emu_memory_allocations(runtime.memory);
    for (guint i = 0; i < all->len; i++) {
        const EmuAllocation *allocation = all->pdata[i];
        // What a launch touches twice is in a cache the second time.
        work->bytes_read += MIN(allocation->bytes_read, allocation->size);
        work->bytes_written += MIN(allocation->bytes_written, allocation->size);
        work->extra_lines += allocation->extra_lines;
        if (allocation->bytes_written && !is_replay)
            buffer_note_written(buffer_at(allocation->bytes));
    }
    SavedBuffer *buffer = NULL;
    for (size_t i = 0; (buffer = saved_at(i)); i++)
        buffer->is_dirty |= buffer->allocation->bytes_written > 0;
}

// Takes the text, and keeps it until the next call.
static Stop *stop_saying(StopKind kind, const char *text) {
    static Stop stop;
    g_free((char *)stop.text);
    stop = (Stop){kind, .text = text};
    return &stop;
}

// The emulator's own threads inherit the name of its first.
static bool program_has_threads(void) {
    int count = 0;
    g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
    for (const char *task; tasks && (task = g_dir_read_name(tasks));) {
        g_autofree char *path = g_build_filename("/proc/self/task", task, "comm", NULL);
        g_autofree char *name = NULL;
        count +=
            g_file_get_contents(path, &name, NULL, NULL) && !g_str_equal(name, OWN_THREAD "\n");
    }
    return count > 1;
}

// Whether something outside the launch might have ended its polling on a GPU. Where the first
// variant has ended without the host's later calls, only another thread of the host's is left.
static bool may_wait_for_others(bool is_first) {
    bool sees_host = false;
    const GPtrArray *all = emu_memory_allocations(runtime.memory);
    for (guint i = 0; i < all->len; i++) {
        const EmuAllocation *allocation = all->pdata[i];
        const DeviceBuffer *buffer = buffer_at(allocation->bytes);
        sees_host |= buffer && buffer->kind >= BUFFER_MANAGED &&
                     (allocation->bytes_read || allocation->bytes_written);
    }
    return is_first ? sees_host || runtime.has_streams || program_has_threads()
                    : sees_host && program_has_threads();
}

static Stop *stop_of(const EmuOutcome *outcome, const EmuKernel *kernel, bool is_first) {
    if (outcome->status == LAUNCH_ENDLESS && emu_kernel_info(kernel)->polls &&
        may_wait_for_others(is_first))
        return stop_saying(STOP_UNSUPPORTED,
                           g_strdup_printf("it may wait for the host or another stream, which the "
                                           "emulator does not run beside a kernel (%s)",
                                           outcome->message));
    const EmuDim *block = &outcome->block;
    const EmuDim *thread = &outcome->thread;
    return outcome->status == LAUNCH_NOT_MODELLED
               ? stop_saying(STOP_UNSUPPORTED, g_strdup(outcome->message))
               : stop_saying(outcome->status == LAUNCH_OUT_OF_TIME ? STOP_TIMEOUT
                             : outcome->status == LAUNCH_ENDLESS   ? STOP_HANG
                                                                   : STOP_FAULT,
                             g_strdup_printf("%s, in thread (%u, %u, %u) of block (%u, %u, %u)",
                                             outcome->message, thread->x, thread->y, thread->z,
                                             block->x, block->y, block->z));
}

static void show_progress(double share, void *context G_GNUC_UNUSED) {
    runtime.auditor.writer.heartbeat->share_done = share;
}

static uint64_t volume(EmuDim size) {
    return (uint64_t)size.x * size.y * size.z;
}

static LaunchResult launch(LaunchMachine *machine G_GNUC_UNUSED, const LaunchAttempt *attempt) {
    g_autoptr(GError) error = NULL;
    EmuKernel *kernel =
        emu_module_kernel(module_emulated(attempt->module), attempt->kernel, &error);
    if (!kernel)
        return (LaunchResult){.stop = stop_saying(STOP_UNSUPPORTED, g_strdup(error->message))};
    EmuLaunch request = *in_hand;
    request.threads = runtime.auditor.job->threads;
    request.reversed = attempt->reordered;
    request.counts = attempt->counts;
    request.max_work = attempt->max_steps;
    double deadline = runtime.auditor.job->deadline;
    if (deadline > 0)
        request.max_seconds =
            fmax(deadline - (double)g_get_monotonic_time() / G_USEC_PER_SEC, 1e-6);
    request.progress = show_progress;
    show_progress(0, NULL);
    int64_t start = g_get_monotonic_time();
    EmuOutcome outcome = emu_launch(kernel, &request);
    bool is_first = !runtime.auditor.job->driving && !attempt->is_replay;
    LaunchResult result = {
        .stop = outcome.status ? stop_of(&outcome, kernel, is_first) : NULL,
        .instruction = outcome.status ? outcome.instruction : NULL,
        .function = outcome.function,
        .ptx = emu_module_ptx(module_emulated(attempt->module)),
        .order_matters = outcome.order_matters,
        .longest = outcome.work,
        .work = {1, volume(request.grid), volume(request.grid) * volume(request.block),
                 .seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC},
        .counts = attempt->counts ? emu_kernel_take_counts(kernel) : NULL};
    note_traffic(&result.work, attempt->is_replay);
    // Only the user's own builds are counted, and the caveats of a mix are of no interest.
    for (guint i = 0; attempt->counts && outcome.caveats && i < outcome.caveats->len; i++)
        trace_add_caveat(&runtime.auditor.writer.trace, outcome.caveats->pdata[i]);
    note_printed(outcome.printed_values, attempt->is_replay);
    if (!attempt->is_replay) {
        kinds_note(result.counts);
        driving_status = outcome.status;
        if (outcome.printed)
            g_string_append_len(runtime.printed, outcome.printed->str,
                                (gssize)outcome.printed->len);
    }
    emu_outcome_clear(&outcome);
    return result;
}

LaunchMachine *emulator_machine(void) {
    static LaunchMachine machine = {load,    unload, read_variable,      launch, save, keep,
                                    restore, resume, .read = read_buffer};
    return &machine;
}

typedef struct {
    const void *(*work)(AuditedKernel *kernel, GError **error);
    AuditedKernel *kernel;
    GError **error;
    const void *result;
} Errand;

static GAsyncQueue *asked;
static GAsyncQueue *done;

G_NORETURN static void *serve(void *unused G_GNUC_UNUSED) {
    fesetenv(FE_DFL_ENV);
    for (;;) {
        Errand *errand = g_async_queue_pop(asked);
        errand->result = errand->work(errand->kernel, errand->error);
        g_async_queue_push(done, errand);
    }
}

// The emulator has a thread of its own, so that the program's rounding mode, its flushing of
// subnormals (a host -ffast-math), its small stacks and its OpenMP teams do not reach it.
static const void *in_own_thread(Errand errand) {
    if (!asked) {
        asked = g_async_queue_new();
        done = g_async_queue_new();
        g_thread_unref(g_thread_new(OWN_THREAD, serve, NULL));
    }
    g_async_queue_push(asked, &errand);
    g_async_queue_pop(done);
    return errand.result;
}

static const void *translate(AuditedKernel *kernel, GError **error) {
    int driving = runtime.auditor.job->driving;
    const char *name = unit_name(kernel->unit, driving, kernel->key, error);
    const LoadedModule *module = name ? unit_module(kernel->unit, driving, error) : NULL;
    const EmuKernel *code = module ? emu_module_kernel(module_emulated(module), name, error) : NULL;
    return code ? emu_kernel_info(code) : NULL;
}

const EmuKernelInfo *machine_translate(AuditedKernel *kernel, GError **error) {
    return in_own_thread((Errand){translate, kernel, error, NULL});
}

static const void *audit(AuditedKernel *kernel, GError **error G_GNUC_UNUSED) {
    return auditor_launch(&runtime.auditor, kernel);
}

cudaError_t machine_run(AuditedKernel *kernel, const EmuLaunch *request) {
    log_launch();
    in_hand = request;
    const Stop *stop = in_own_thread((Errand){.work = audit, .kernel = kernel});
    if (!stop)
        return cudaSuccess;
    if (stop->kind != STOP_FAULT)
        runtime_exit();
    if (driving_status == LAUNCH_ASSERT)
        fprintf(stderr, "%s: %s\n", stop->kernel, stop->text);
    return driving_status == LAUNCH_OUT_OF_BOUNDS ? cudaErrorIllegalAddress
           : driving_status == LAUNCH_MISALIGNED  ? cudaErrorMisalignedAddress
           : driving_status == LAUNCH_ASSERT      ? cudaErrorAssert
                                                  : cudaErrorLaunchFailure;
}
