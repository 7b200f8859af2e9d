// What all of the stand-in shares: its lock, the errors that calls leave behind, and the ways to
// end the program.
#include "cudart/runtime.h"

#include <stdio.h>
#include <unistd.h>

Runtime runtime;

static GRecMutex lock;
static _Thread_local cudaError_t last_error;

void runtime_die(const GError *error) {
    fprintf(stderr, "mathaudit: %s\n", error->message);
    fflush(NULL);
    _exit(STATUS_NOT_MEASURED);
}

GRecMutexLocker *runtime_lock(void) {
    return g_rec_mutex_locker_new(&lock);
}

void runtime_finish(void) {
    GError *error = NULL;
    if (runtime.owner == getpid() && !auditor_finish(&runtime.auditor, &error))
        runtime_die(error);
}

void runtime_exit(void) {
    runtime_finish();
    fflush(NULL);
    _exit(STATUS_NOT_MEASURED);
}

void runtime_give_up(const char *kernel, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_take(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    // A fault came first, and says more.
    Trace *trace = &runtime.auditor.writer.trace;
    if (!trace->stop)
        trace->stop = RECORD(Stop, STOP_UNSUPPORTED, kernel, .text = text);
    runtime_exit();
}

cudaError_t answer(cudaError_t status) {
    if (status != cudaSuccess && status != cudaErrorNotReady)
        last_error = status;
    return status;
}

// A launch is asynchronous, so its fault shows here only after another call has met it.
cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t status = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return status;
}

void errors_reset(void) {
    runtime.sticky = last_error = cudaSuccess;
}

const char *cudaGetErrorName(cudaError_t error) {
#define ERROR_NAME(name)                                                                           \
    if (error == (name))                                                                           \
        return #name;
#include "stand_in_errors.h"
    return "unrecognized error code";
}

// The errors that the stand-in gives have the runtime's words. Any other has its name.
const char *cudaGetErrorString(cudaError_t error) {
    static const struct {
        cudaError_t error;
        const char *text;
    } texts[] = {
        {cudaSuccess, "no error"},
        {cudaErrorInvalidValue, "invalid argument"},
        {cudaErrorMemoryAllocation, "out of memory"},
        {cudaErrorInitializationError, "initialization error"},
        {cudaErrorInvalidConfiguration, "invalid configuration argument"},
        {cudaErrorInvalidPitchValue, "invalid pitch argument"},
        {cudaErrorInvalidSymbol, "invalid device symbol"},
        {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
        {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
        {cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type"},
        {cudaErrorInvalidNormSetting, "read as normalized float not supported for data type"},
        {cudaErrorMissingConfiguration, "__global__ function call is not configured"},
        {cudaErrorInvalidDeviceFunction, "invalid device function"},
        {cudaErrorInvalidDevice, "invalid device ordinal"},
        {cudaErrorUnsupportedLimit, "limit is not supported on this architecture"},
        {cudaErrorInvalidResourceHandle, "invalid resource handle"},
        {cudaErrorNotReady, "device not ready"},
        {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
        {cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"},
        {cudaErrorPeerAccessUnsupported, "peer access is not supported between these two devices"},
        {cudaErrorAssert, "device-side assert triggered"},
        {cudaErrorHostMemoryAlreadyRegistered,
         "part or all of the requested memory range is already mapped"},
        {cudaErrorHostMemoryNotRegistered,
         "pointer does not correspond to a registered memory region"},
        {cudaErrorMisalignedAddress, "misaligned address"},
        {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
        {cudaErrorLaunchFailure, "unspecified launch failure"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i].error == error)
            return texts[i].text;
    return cudaGetErrorName(error);
}
