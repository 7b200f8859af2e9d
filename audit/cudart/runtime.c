// The stand-in's start and end, and the errors that calls leave behind.
#include "cudart/runtime.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

Runtime runtime;

static GRecMutex lock;
static pid_t owner; // the process that started the runtime
static _Thread_local cudaError_t last_error;
static bool fault_is_known;

// With no trace to write to, only the program's standard error is left.
G_NORETURN static void die(const GError *error) {
    fprintf(stderr, "mathaudit: %s\n", error->message);
    fflush(NULL);
    _exit(STATUS_NOT_MEASURED);
}

// As on a GPU, a child that does not exec cannot use what its parent has started.
static void after_fork(void) {
    runtime.sticky = cudaErrorInitializationError;
}

GRecMutexLocker *runtime_lock(void) {
    return g_rec_mutex_locker_new(&lock);
}

GRecMutexLocker *runtime_enter(void) {
    GRecMutexLocker *locker = runtime_lock();
    if (owner)
        return locker;
    GError *error = NULL;
    runtime.memory = emu_memory_new();
    runtime.printed = g_string_new(NULL);
    const RunJob *job = job_of_process(&error);
    if (!job || !auditor_open(&runtime.auditor, job, emulator_machine(), &error))
        die(error);
    owner = getpid();
    pthread_atfork(NULL, NULL, after_fork);
    runtime.copies =
        copy_log_open(job->logs_copies ? job->folder : NULL, runtime.auditor.writer.number, &error);
    if (!runtime.copies)
        runtime_give_up(NULL, "%s", error->message);
    return locker;
}

static void finish(void) {
    GError *error = NULL;
    if (owner == getpid() && !auditor_finish(&runtime.auditor, &error))
        die(error);
}

// Unlike an atexit() handler, this runs after the program's own, which may still call CUDA.
__attribute__((destructor)) static void at_end(void) {
    if (owner != getpid())
        return;
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_lock();
    buffers_show(true);
    runtime.auditor.writer.trace.finished = true;
    finish();
}

void runtime_exit(void) {
    finish();
    fflush(NULL);
    _exit(STATUS_NOT_MEASURED);
}

void runtime_give_up(const char *kernel, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_take(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    runtime_enter();
    // A fault came first, and says more.
    Trace *trace = &runtime.auditor.writer.trace;
    if (!trace->stop)
        trace->stop = RECORD(Stop, STOP_UNSUPPORTED, kernel, .text = text);
    runtime_exit();
}

void runtime_lacks(const char *function) {
    runtime_give_up(NULL, "the program calls %s, which the emulator does not model", function);
}

cudaError_t answer(cudaError_t status) {
    if (status != cudaSuccess && status != cudaErrorNotReady)
        last_error = status;
    fault_is_known |= status != cudaSuccess && status == runtime.sticky;
    return status;
}

cudaError_t runtime_synchronize(void) {
    REQUIRE(runtime.sticky != cudaErrorInitializationError, runtime.sticky);
    if (runtime.printed->len) {
        fwrite(runtime.printed->str, 1, runtime.printed->len, stdout);
        g_string_truncate(runtime.printed, 0);
    }
    buffers_show(false);
    return answer(runtime.sticky);
}

// A launch is asynchronous, so its fault shows here only once some other call has met it.
cudaError_t cudaPeekAtLastError(void) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_lock();
    return fault_is_known ? runtime.sticky : last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t status = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return status;
}

cudaError_t cudaDeviceSynchronize(void) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_enter();
    return runtime_synchronize();
}

cudaError_t cudaDeviceReset(void) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_enter();
    runtime_synchronize();
    buffers_reset();
    variables_reset();
    runtime.sticky = last_error = cudaSuccess;
    fault_is_known = false;
    return cudaSuccess;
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
