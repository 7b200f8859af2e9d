// A GPU as a LaunchMachine. A comparison comes before the program's own launch and leaves memory as
// it found it, so a launch that is not compared costs nothing here.
#include "inject/shadow.h"

#include "ptx/ptx.h"

#include <math.h>

static bool has_quiesced;
static bool is_saved;
static Stop loss; // what took the device, once it is lost

// Other processes may share the GPU, and guards and probes are slow.
static double seconds_allowed(void) {
    enum { SLOWDOWN = 200, SPARE_SECONDS = 5, WITH_NO_CLUE = 600 };
    double longest = longest_launch_seconds();
    return isfinite(longest) ? SLOWDOWN * longest + SPARE_SECONDS : WITH_NO_CLUE;
}

void pause_since(double start) {
    enum { NAP_MICROSECONDS = 200 };
    if (seconds_now() - start > 0.002)
        g_usleep(NAP_MICROSECONDS);
}

// The driver's own waits have no limit.
static CUresult wait_for(CUevent event, double most_seconds) {
    CUresult result;
    for (double start = seconds_now(); (result = cuEventQuery(event)) == CUDA_ERROR_NOT_READY &&
                                       seconds_now() - start < most_seconds;)
        pause_since(start);
    return result;
}

bool machine_quiesce(void) {
    enum { SLOWDOWN = 3, SPARE_SECONDS = 10 };
    // What is running may wait for the launch in hand. Having met that once, it is not waited out.
    static bool has_given_up;
    double longest = longest_launch_seconds();
    double patience =
        has_given_up ? 0.1 : SPARE_SECONDS + (isfinite(longest) ? SLOWDOWN * longest : 0);
    double start = seconds_now();
    while (injection_has_calls() && seconds_now() - start < patience)
        pause_since(start);
    CUcontext context = NULL;
    CUevent idle = NULL;
    if (injection.captures || cuCtxGetCurrent(&context) ||
        cuEventCreate(&idle, CU_EVENT_DISABLE_TIMING))
        return false;
    CUresult result =
        injection_has_calls() ? CUDA_ERROR_NOT_READY : cuCtxRecordEvent(context, idle);
    // A queue that moves is worth waiting for.
    for (uint32_t before = 0; !result; before = pending_first()) {
        result = wait_for(idle, patience);
        if (result != CUDA_ERROR_NOT_READY || before == pending_first())
            break;
        result = CUDA_SUCCESS;
    }
    cuEventDestroy(idle);
    has_given_up |= result == CUDA_ERROR_NOT_READY;
    if (result != CUDA_ERROR_NOT_READY)
        result = cuCtxSynchronize();
    if (driver_is_faulted(result))
        pending_note_fault(result);
    return !result;
}

static CUfunction function_like_programs(CUkernel handle, GError **error) {
    static const CUfunction_attribute settable[] = {
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE};
    const GpuKernel *kernel = (const GpuKernel *)injection.in_hand->kernel;
    CUfunction programs = NULL;
    CUfunction function = NULL;
    if (!driver_succeeds(cuKernelGetFunction(&programs, kernel->handle), "cannot load it", error) ||
        !driver_succeeds(cuKernelGetFunction(&function, handle), "cannot load it", error))
        return NULL;
    for (size_t i = 0; function != programs && i < G_N_ELEMENTS(settable); i++) {
        int wanted = 0;
        int has = 0;
        if (!cuFuncGetAttribute(&wanted, settable[i], programs) &&
            !cuFuncGetAttribute(&has, settable[i], function) && has != wanted)
            cuFuncSetAttribute(function, settable[i], wanted);
    }
    if (function != programs && kernel->cache)
        cuFuncSetCacheConfig(function, kernel->cache);
    return function;
}

static bool lose(CUresult result, GError **error) {
    const char *words = "a launch does not end";
    if (result != CUDA_ERROR_NOT_READY)
        cuGetErrorString(result, &words);
    loss = (Stop){result == CUDA_ERROR_NOT_READY ? STOP_HANG : STOP_FAULT, .text = words};
    gpu_machine()->is_lost = true;
    return fail_measure(error, "%s", words);
}

static bool run_function(CUfunction function, double *seconds, GError **error) {
    // It has guards or has passed them, and to give up on it is to give up on every later launch.
    enum { PATIENCE = 10 };
    const GpuLaunch *launch = injection.in_hand;
    g_autofree void **values = g_new(void *, list_length(launch->offsets) + 1);
    for (size_t i = 0; i < list_length(launch->offsets); i++)
        values[i] = (void *)(launch->parameters + launch->offsets[i]);
    CUevent events[2] = {NULL, NULL};
    CUresult result = cuEventCreate(&events[0], 0);
    result = result ?: cuEventCreate(&events[1], 0);
    if (seconds)
        hold_gpu();
    result = result ?: cuEventRecord(events[0], NULL);
    result = result ?: cuLaunchKernelEx(&launch->config, function, values, NULL);
    result = result ?: cuEventRecord(events[1], NULL);
    result = result ?: wait_for(events[1], PATIENCE * seconds_allowed());
    if (result == CUDA_ERROR_NOT_READY || driver_is_faulted(result))
        return lose(result, error);
    float milliseconds = 0;
    result = result ?: cuEventElapsedTime(&milliseconds, events[0], events[1]);
    for (int i = 0; i < 2 && events[i]; i++)
        cuEventDestroy(events[i]);
    if (seconds)
        *seconds = milliseconds * 1e-3;
    return driver_succeeds(result, "a replay cannot be launched", error);
}

bool machine_run(LoadedModule *module, const char *kernel, double *seconds, GError **error) {
    if (gpu_machine()->is_lost)
        return fail_measure(error, "%s", loss.text);
    module = module_for_replays(module);
    CUkernel handle = module_kernel(module, kernel, error);
    CUfunction function = handle ? function_like_programs(handle, error) : NULL;
    return function && module_prepare(module, error) && run_function(function, seconds, error);
}

void machine_check(const GpuKernel *kernel) {
    if (!gpu_machine()->is_lost)
        return;
    injection_give_up(kernel->audited.name, "a replay left the GPU unusable (%s)", loss.text);
    injection_exit();
}

static LoadedModule *load(LaunchMachine *machine G_GNUC_UNUSED, const char *ptx,
                          const JobImage *image, LoadedModule *owner, GError **error) {
    LoadedModule *module = module_load(ptx, image->fmad, owner, error);
    if (module)
        module->options = image->options;
    return module;
}

static void unload(LaunchMachine *machine, LoadedModule *module) {
    // After a hang the driver would wait for the kernel.
    if (!machine->is_lost)
        module_unload(module);
}

// On a stream of its own, since a kernel may be running that never ends.
static const void *read_variable(LaunchMachine *machine, LoadedModule *module, const char *name) {
    static void *bytes;
    size_t size = 0;
    module = shadow_stopped(module) ?: module;
    CUdeviceptr address = machine->is_lost ? 0 : module_variable(module, name, &size);
    CUstream stream = NULL;
    if (!address || cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING))
        return NULL;
    bytes = g_realloc(bytes, size);
    bool is_read = !cuMemcpyDtoHAsync(bytes, address, size, stream) && !cuStreamSynchronize(stream);
    cuStreamDestroy(stream);
    return is_read ? bytes : NULL;
}

static Stop *stop_of(const GError *error) {
    static Stop stop;
    g_free((char *)stop.text);
    stop = (Stop){STOP_UNSUPPORTED, .text = g_strdup(error->message)};
    return gpu_machine()->is_lost ? &loss : &stop;
}

static LaunchResult guard(LoadedModule *module, const char *name) {
    LaunchResult result = shadow_guard(module, name, seconds_allowed());
    if (gpu_machine()->is_lost)
        result.stop = &loss;
    result.longest = 0; // on a GPU the trace has nanoseconds there
    return result;
}

static LaunchResult launch(LaunchMachine *machine G_GNUC_UNUSED, const LaunchAttempt *attempt) {
    const CUlaunchConfig *size = &injection.in_hand->config;
    LoadedModule *module = attempt->is_replay && attempt->reordered
                               ? module_reordered(attempt->module)
                               : attempt->module;
    LaunchResult result = {0};
    g_autoptr(GError) error = NULL;
    // Precise's guarded run stands for any build of the same code, which spares seconds of ptxas.
    if (attempt->is_replay && (!attempt->is_like_precise || shadow_needs_guard()))
        result = guard(module, attempt->kernel);
    if (!attempt->counts)
        g_clear_pointer(&result.counts, g_array_unref);
    if (!result.stop && is_saved && !shadow_is_sliced() &&
        !(machine_run(module, attempt->kernel, NULL, &error) &&
          (!attempt->is_replay || shadow_verify(&error))))
        result.stop = stop_of(error);
    uint64_t blocks = (uint64_t)size->gridDimX * size->gridDimY * size->gridDimZ;
    result.work = (Workload){
        1, blocks, .threads = blocks * size->blockDimX * size->blockDimY * size->blockDimZ};
    return result;
}

// A pointer that the program has kept leads to precise's code, whichever variant follows it.
static bool calls_pointer(const LoadedModule *module, const char *name) {
    g_autoptr(PtxModule) ptx =
        strstr(module->ptx, ".callprototype") ? ptx_module_read(module->ptx, NULL) : NULL;
    g_autoptr(GPtrArray) functions = ptx ? ptx_read_functions(ptx, name, NULL) : NULL;
    for (guint f = 0; functions && f < functions->len; f++) {
        const PtxBody *body = ((const PtxFunction *)functions->pdata[f])->body;
        for (const PtxInstruction *at = body->instructions; at < body->instructions + body->count;
             at++)
            for (int i = 0; g_str_equal(at->opcode, "call") && i < at->count; i++)
                if (at->operands[i].kind == PTX_REGISTER)
                    return true;
    }
    return false;
}

static bool save(LaunchMachine *machine G_GNUC_UNUSED, GError **error) {
    const AuditedKernel *kernel = injection.in_hand->kernel;
    LoadedModule *module = unit_module(kernel->unit, 0, NULL);
    const char *name = unit_name(kernel->unit, 0, kernel->key, NULL);
    if (calls_pointer(module, name))
        return fail_measure(error, "it calls functions through pointers, which a replay in another "
                                   "build would follow into the wrong one");
    if (!(has_quiesced = machine_quiesce()))
        return fail_measure(error, injection.captures
                                       ? "it was launched while a stream was being captured"
                                       : "the GPU did not come to rest before it, as when kernels "
                                         "wait for each other or for the host");
    if (!shadow_save(error))
        return false;
    LaunchResult guarded = guard(module, name);
    g_clear_pointer(&guarded.counts, g_array_unref);
    return is_saved = !guarded.stop || fail_measure(error, "%s", guarded.stop->text);
}

static bool keep(LaunchMachine *machine G_GNUC_UNUSED, GError **error) {
    return shadow_keep(error);
}

static void restore(LaunchMachine *machine) {
    if (!machine->is_lost)
        shadow_restore();
}

static void resume(LaunchMachine *machine) {
    if (has_quiesced && !machine->is_lost) {
        shadow_resume();
        // The program's launch may be on a stream that does not wait for the default one.
        cuCtxSynchronize();
    }
    is_saved = has_quiesced = false;
}

static bool read_buffer(LaunchMachine *machine G_GNUC_UNUSED, size_t index, BufferPair *pair) {
    return shadow_read(index, pair);
}

LaunchMachine *gpu_machine(void) {
    static LaunchMachine machine = {
        load, unload,  read_variable, launch,      save,
        keep, restore, resume,        read_buffer, .time = time_replays};
    return &machine;
}
