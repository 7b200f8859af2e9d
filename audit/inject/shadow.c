// Puts shadow/ to work on the launch in hand: it keeps the guarded builds, and the state of one
// comparison.
#include "inject/buffers.h"

#include "launch/kinds.h"
#include "shadow/slices.h"

typedef struct {
    GuardedKernel *kernel;
    LoadedModule *original;
    LoadedModule *module;
    LoadedModule *sliced; // or NULL
    GError *error;        // why there is none
    const char *name;
} GuardedBuild;

static Snapshot *snapshot; // from shadow_save() to shadow_resume()
static Rehearsals rehearsals;
static LaunchKinds launch_kinds;
static GArray *tallies;   // of BufferTally: of the latest replay, once they have been asked for
static GridSlices slices; // all zero unless the launch in hand is compared in slices
static GuardedBuild *precise_build;
static const LoadedModule *stopped; // by the latest guard, or NULL
static LoadedModule *stopped_copy;
static GHashTable *pointees; // by AuditedKernel

bool shadow_open(GError **error) {
    program_buffers = memory_table_new();
    pointees = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tallies = g_array_new(false, true, sizeof(BufferTally));
    return copies_open(error);
}

void shadow_close(void) {
    copies_catch_up();
    views_show_last(NULL);
}

void shadow_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    copies_catch_up();
    buffers_on_call(id, call);
    copies_on_call(id, call);
}

GArray *pointer_arguments(void) {
    const GpuLaunch *launch = injection.in_hand;
    size_t count = list_length(launch->offsets);
    Pointee *declared = g_hash_table_lookup(pointees, launch->kernel);
    if (!declared)
        g_hash_table_insert(pointees, launch->kernel,
                            declared = kernel_pointees(launch->kernel->name, count));
    GArray *arguments = g_array_new(false, false, sizeof(PointerArgument));
    for (size_t p = 0; p < count; p++) {
        size_t end = p + 1 < count ? launch->offsets[p + 1] : launch->parameter_bytes;
        for (size_t at = launch->offsets[p]; at % 8 == 0 && at + 8 <= end; at += 8) {
            ShadowBuffer *buffer =
                memory_table_find(program_buffers, POINTER(bits_at(launch->parameters, at, 8)));
            if (buffer)
                g_array_append_vals(
                    arguments, &((PointerArgument){declared[p], buffer->kinds, &buffer->declared}),
                    1);
        }
    }
    return arguments;
}

static bool save(size_t most_bytes) {
    buffers_add_variables(NULL);
    PTR_ARRAY_FOR_EACH (ShadowBuffer, buffer, program_buffers->buffers)
        buffer->declared = 0;
    g_autoptr(GArray) arguments = pointer_arguments();
    launch_kinds = kinds_of_arguments(injection.in_hand->kernel->name, arguments);
    snapshot = device_snapshot();
    snapshot->most_bytes = most_bytes;
    return snapshot_save(snapshot, program_buffers, current_context());
}

static bool holds(bool is_done, GError **error) {
    return is_done || fail_measure(error, "%s", snapshot->error->message);
}

bool shadow_save(GError **error) {
    return holds(save(SIZE_MAX), error);
}

bool shadow_verify(GError **error) {
    return holds(snapshot_verify(snapshot), error);
}

bool shadow_keep(GError **error) {
    return slices.blocks || holds(snapshot_verify(snapshot) && snapshot_keep(snapshot), error);
}

void shadow_restore(void) {
    g_array_set_size(tallies, 0);
    g_clear_pointer(&rehearsals.printed_now, g_array_unref);
    snapshot_restore(snapshot);
}

void shadow_resume(void) {
    g_array_set_size(tallies, 0);
    slices = (GridSlices){0};
    rehearsals_clear(&rehearsals);
    g_clear_pointer(&snapshot, snapshot_end);
}

bool shadow_read(size_t index, BufferPair *pair) {
    static Difference found;
    const Tolerance *tolerance = &injection.auditor.job->tolerance;
    if (!tallies->len)
        snapshot_compare(snapshot, tolerance, tallies);
    found = (Difference){.verdict = snapshot->error ? RUN_UNKNOWN : RUN_SAME};
    if (index < tallies->len && !snapshot->error)
        found = tally_concluded(&g_array_index(tallies, BufferTally, index), tolerance);
    *pair = index == tallies->len && rehearsals.printed_kept && rehearsals.printed_now
                ? printed_pair(rehearsals.printed_kept, rehearsals.printed_now)
                : (BufferPair){.judged = &found};
    return index <= tallies->len;
}

static void free_build(void *data) {
    GuardedBuild *build = data;
    g_clear_pointer(&build->module, module_unload);
    g_clear_pointer(&build->sliced, module_unload);
    g_clear_pointer(&build->kernel, guarded_kernel_free);
    g_clear_error(&build->error);
    g_free(build);
}

void shadow_forget(LoadedModule *module) {
    stopped = module == stopped ? NULL : stopped;
    g_clear_pointer((GHashTable **)&module->guarded, g_hash_table_unref);
}

static int kernel_attribute(CUkernel kernel, CUfunction_attribute attribute) {
    CUdevice device = 0;
    int value = 0;
    if (kernel && !cuCtxGetDevice(&device))
        cuKernelGetAttribute(&value, attribute, kernel, device);
    return value;
}

static bool launch_has(CUlaunchAttributeID id) {
    const CUlaunchConfig *config = &injection.in_hand->config;
    for (unsigned a = 0; a < config->numAttrs; a++)
        if (config->attrs[a].id == id &&
            (id != CU_LAUNCH_ATTRIBUTE_COOPERATIVE || config->attrs[a].value.cooperative))
            return true;
    return false;
}

// All the blocks of a cooperative launch must fit on the GPU at once, as the original's do.
static int registers_allowed(void) {
    enum { IN_LARGEST_BLOCK = 64, AT_FULL_OCCUPANCY = 32 };
    CUkernel original = ((const GpuKernel *)injection.in_hand->kernel)->handle;
    return launch_has(CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
               ? CLAMP(kernel_attribute(original, CU_FUNC_ATTRIBUTE_NUM_REGS), AT_FULL_OCCUPANCY,
                       IN_LARGEST_BLOCK)
               : IN_LARGEST_BLOCK;
}

static GuardedBuild *guarded_build(LoadedModule *module, const char *name) {
    module->guarded =
        module->guarded ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_build);
    GuardedBuild *build = g_hash_table_lookup(module->guarded, name);
    if (build)
        return build;
    build = g_new0(GuardedBuild, 1);
    build->original = module;
    build->name = g_strdup(name);
    g_hash_table_insert(module->guarded, (char *)build->name, build);
    build->kernel = guard_kernel(module->ptx, name, registers_allowed(), &build->error);
    if (build->kernel)
        build->module =
            module_load(build->kernel->text, module->fmad, module->owner ?: module, &build->error);
    // The user's limit on registers is of no use here, and with less optimisation ptxas needs
    // fewer.
    static const char *plainly[] = {"-O0", NULL};
    for (int tries = 0; build->module && tries < 2; tries++) {
        g_clear_error(&build->error);
        build->module->options = tries ? plainly : NULL;
        if (module_kernel(build->module, name, &build->error))
            break;
    }
    return build;
}

LoadedModule *shadow_stopped(const LoadedModule *module) {
    return module == stopped ? stopped_copy : NULL;
}

static bool launch_guarded(void *context, GError **error) {
    const GuardedBuild *build = context;
    return machine_run(build->module, build->name, NULL, error);
}

static Rehearsal rehearsal_of(GuardedBuild *build, double seconds_allowed) {
    const CUlaunchConfig *size = &injection.in_hand->config;
    int shared = kernel_attribute(module_kernel(build->module, build->name, NULL),
                                  CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    return (Rehearsal){build->kernel,
                       POINTER(module_variable(build->module, GUARD_STATE, NULL)),
                       POINTER(module_variable(build->module, GUARD_CHECKS, NULL)),
                       {size->gridDimX, size->gridDimY, size->gridDimZ},
                       {size->blockDimX, size->blockDimY, size->blockDimZ},
                       (size_t)shared + size->sharedMemBytes,
                       seconds_allowed,
                       launch_guarded,
                       .context = build};
}

static LaunchResult guard(GuardedBuild *build, double seconds_allowed) {
    if (build->error)
        return rehearsal_refused(&rehearsals, build->error->message);
    Rehearsal rehearsal = rehearsal_of(build, seconds_allowed);
    return rehearse(&rehearsals, &rehearsal, snapshot);
}

static bool launch_slice(void *context, GridSlice slice, GError **error) {
    GuardedBuild *build = context;
    LoadedModule *original = build->original;
    g_autofree char *text = build->sliced ? NULL : slice_kernel(original->ptx, build->name, error);
    if (text)
        build->sliced = module_load(text, original->fmad, original->owner ?: original, error);
    return build->sliced && module_kernel(build->sliced, build->name, error) &&
           SHADOW_DEVICE.copy(POINTER(module_variable(build->sliced, GUARD_STATE, NULL)), &slice,
                              sizeof slice, error) &&
           machine_run(build->sliced, build->name, NULL, error);
}

static bool has_independent_blocks(const GuardedBuild *build) {
    return !build->kernel->has_tickets && !launch_has(CU_LAUNCH_ATTRIBUTE_COOPERATIVE) &&
           !launch_has(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) &&
           !ptx_find_function(build->kernel->module, build->name)->in_clusters;
}

bool shadow_needs_guard(void) {
    return slices.blocks || (rehearsals.printed_kept && rehearsals.printed_kept->len);
}

bool shadow_is_sliced(void) {
    return slices.blocks;
}

LaunchResult shadow_guard(LoadedModule *module, const char *name, double seconds_allowed) {
    GuardedBuild *build = guarded_build(module, name);
    bool is_first = !slices.blocks && !rehearsals.has_begun;
    // A launch that differs only in what it prints has no worst slice.
    slices.only_worst = injection.auditor.writer.heartbeat->phase == PHASE_BLAME && !build->error &&
                        !build->kernel->prints;
    precise_build = is_first ? build : precise_build;
    LaunchResult result =
        slices.blocks && !build->error
            ? replay_in_slices(&slices,
                               (Rehearsal[]){rehearsal_of(precise_build, seconds_allowed),
                                             rehearsal_of(build, seconds_allowed)},
                               &rehearsals, snapshot, tallies)
            : guard(build, seconds_allowed);
    // Each later launch would take as long to say the same.
    if (is_first && rehearsals.event == GUARD_OUT_OF_TIME)
        error_set(&build->error, STATUS_NOT_MEASURED, "%s", result.stop->text);
    if (is_first && rehearsals.event == GUARD_NO_ROOM && has_independent_blocks(build)) {
        const CUlaunchConfig *size = &injection.in_hand->config;
        slices = (GridSlices){(uint64_t)size->gridDimX * size->gridDimY * size->gridDimZ,
                              &injection.auditor.job->tolerance, .launch = launch_slice};
        injection.in_hand->kernel->is_costly = true;
        result.stop = NULL;
    }
    stopped = result.stop || slices.blocks ? module : NULL;
    stopped_copy = build->module;
    return result;
}

static void end_own_run(void) {
    shadow_resume();
    // The program's launch may be on a stream that does not wait for this one.
    cuStreamSynchronize(NULL);
}

bool shadow_can_guard(LoadedModule *module, const char *name) {
    return !guarded_build(module, name)->error;
}

bool shadow_run_for_types(LoadedModule *module, const char *name) {
    GuardedBuild *build = guarded_build(module, name);
    enum { SECONDS_ALLOWED = 5, MOST_BYTES = 1 << 30 };
    LaunchResult result = save(MOST_BYTES) ? guard(build, SECONDS_ALLOWED) : (LaunchResult){0};
    g_autoptr(GArray) counts = result.counts;
    bool has_types = counts && snapshot_hand_over_tags(snapshot, program_buffers);
    kinds_note_run(&launch_kinds, counts);
    const WatchedRange *ranges = (const void *)snapshot->ranges->data;
    ShadowBuffer **buffers = (ShadowBuffer **)snapshot->buffers->pdata;
    for (guint i = 0; has_types && i < snapshot->buffers->len; i++)
        if (ranges[i].was_read)
            kinds_note_read(&launch_kinds, buffers[i]->kinds);
    for (guint i = 0; has_types && i < snapshot->buffers->len; i++)
        if (ranges[i].kinds_stored)
            buffers[i]->kinds |=
                kinds_gained(&launch_kinds, ranges[i].kinds_stored, ranges[i].declared);
    has_types &= !result.stop;
    end_own_run();
    return has_types;
}

GArray *shadow_run_for_printing(LoadedModule *module, const char *name) {
    enum { SECONDS_ALLOWED = 5 };
    LaunchResult result =
        save(SIZE_MAX) ? guard(guarded_build(module, name), SECONDS_ALLOWED) : (LaunchResult){0};
    g_autoptr(GArray) counts = result.counts;
    GArray *printed = counts && !result.stop ? g_steal_pointer(&rehearsals.printed_kept) : NULL;
    end_own_run();
    return printed;
}
