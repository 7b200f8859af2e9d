// Takes each launch of the program's, in any of the driver's spellings, to the auditor.
#include "inject/shadow.h"

CUstream stream_of_call(const CUpti_CallbackData *call, CUstream stream) {
    return !stream && g_str_has_suffix(call->functionName, "_ptsz") ? CU_STREAM_PER_THREAD : stream;
}

bool stream_is_captured(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return injection.captures && (cuStreamIsCapturing(stream, &status) || status);
}

// The driver is about to refuse any other, and the program may well expect that.
static bool is_valid(const GpuKernel *kernel, const CUlaunchConfig *config) {
    enum { MOST_IN_Y_AND_Z = 65535, MOST_THREADS_IN_Z = 64 };
    CUdevice device = 0;
    int most_threads = 0;
    int most_shared = 0;
    uint64_t threads = (uint64_t)config->blockDimX * config->blockDimY * config->blockDimZ;
    CUfunction function = NULL;
    if (cuCtxGetDevice(&device) || cuKernelGetFunction(&function, kernel->handle) ||
        cuFuncGetAttribute(&most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function) ||
        cuFuncGetAttribute(&most_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function))
        return true;
    return threads && threads <= (uint64_t)most_threads && config->blockDimZ <= MOST_THREADS_IN_Z &&
           config->gridDimX - 1 < INT_MAX && config->gridDimY - 1 < MOST_IN_Y_AND_Z &&
           config->gridDimZ - 1 < MOST_IN_Y_AND_Z &&
           config->sharedMemBytes <= (unsigned)most_shared;
}

static void pack_parameters(GpuKernel *kernel, void **values, void **extra, GByteArray *packed) {
    size_t offset = 0;
    size_t size = 0;
    if (!kernel->offsets) {
        kernel->offsets = EMPTY_LIST;
        while (
            !cuKernelGetParamInfo(kernel->handle, list_length(kernel->offsets), &offset, &size)) {
            APPEND(kernel->offsets, offset);
            APPEND(kernel->sizes, size);
            kernel->parameter_bytes = offset + size;
        }
    }
    g_byte_array_set_size(packed, (guint)kernel->parameter_bytes + 1);
    memset(packed->data, 0, packed->len);
    for (size_t i = 0; values && i < list_length(kernel->offsets); i++)
        memcpy(packed->data + kernel->offsets[i], values[i], kernel->sizes[i]);
    const void *buffer = NULL;
    for (size = 0; !values && extra && *extra != CU_LAUNCH_PARAM_END; extra += 2)
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = *(const size_t *)extra[1];
    if (buffer)
        memcpy(packed->data, buffer, MIN(size, kernel->parameter_bytes));
}

// The others order the launch among the program's work, which a replay has no part in.
static bool shapes_launch(CUlaunchAttributeID id) {
    return id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE || id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
           id == CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE ||
           id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW ||
           id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
}

void launch_begin(GpuKernel *kernel, const CUlaunchConfig *config, void **values, void **extra) {
    AuditedKernel *audited = &kernel->audited;
    if (!audited->unit) {
        injection.auditor.writer.heartbeat->launches++;
        shadow_on_launch(NULL, NULL);
        return;
    }
    if (!is_valid(kernel, config))
        return;
    // A launch that never ends may be met first by the run that learns its types.
    Heartbeat *heartbeat = injection.auditor.writer.heartbeat;
    g_strlcpy(heartbeat->kernel, audited->name, sizeof heartbeat->kernel);
    heartbeat->phase = PHASE_LAUNCH;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    pack_parameters(kernel, values, extra, packed);
    g_autofree CUlaunchAttribute *attributes = g_new(CUlaunchAttribute, config->numAttrs + 1);
    GpuLaunch launch = {audited, *config, packed->data, kernel->parameter_bytes, kernel->offsets};
    launch.config.hStream = NULL;
    launch.config.attrs = attributes;
    launch.config.numAttrs = 0;
    for (unsigned i = 0; i < config->numAttrs; i++)
        if (shapes_launch(config->attrs[i].id))
            attributes[launch.config.numAttrs++] = config->attrs[i];

    int driving = injection.auditor.job->driving;
    injection.in_hand = &launch;
    shadow_on_launch(unit_module(audited->unit, driving, NULL),
                     unit_name(audited->unit, driving, audited->key, NULL));
    machine_check(kernel);
    auditor_launch(&injection.auditor, audited);
    machine_check(kernel);
    injection.in_hand = NULL;
}

bool launches_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    bool is_cooperative =
        id == CALL(cuLaunchCooperativeKernel) || id == CALL(cuLaunchCooperativeKernel_ptsz);
    CUlaunchAttribute cooperates = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    cuLaunchKernelEx_params asked;
    CUlaunchConfig config;
    if (id == CALL(cuLaunchKernelEx) || id == CALL(cuLaunchKernelEx_ptsz)) {
        asked = *GIVEN(cuLaunchKernelEx);
        if (!asked.config)
            return true;
        config = *asked.config;
    } else if (is_cooperative || id == CALL(cuLaunchKernel) || id == CALL(cuLaunchKernel_ptsz)) {
        // A cooperative launch has the same parameters, but for the last.
        const cuLaunchKernel_params *plain = GIVEN(cuLaunchKernel);
        config = (CUlaunchConfig){plain->gridDimX,       plain->gridDimY,  plain->gridDimZ,
                                  plain->blockDimX,      plain->blockDimY, plain->blockDimZ,
                                  plain->sharedMemBytes, plain->hStream,   &cooperates,
                                  is_cooperative};
        asked = (cuLaunchKernelEx_params){NULL, plain->f, plain->kernelParams,
                                          is_cooperative ? NULL : plain->extra};
    } else {
        return false;
    }
    static _Thread_local const GpuKernel *begun;
    CUstream stream = stream_of_call(call, config.hStream);
    if (call->callbackSite == CUPTI_API_EXIT) {
        if (begun && !*(CUresult *)call->functionReturnValue)
            pending_add(begun, stream);
        return true;
    }
    GpuKernel *kernel = call->symbolName ? kernel_named(call->symbolName)
                        : asked.f        ? kernel_of_handle(asked.f)
                                         : NULL;
    bool is_captured = kernel && stream_is_captured(stream);
    begun = is_captured ? NULL : kernel;
    if (is_captured)
        kernel->is_in_graph = true;
    else if (kernel)
        launch_begin(kernel, &config, asked.kernelParams, asked.extra);
    return true;
}
