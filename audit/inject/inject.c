// The injected library's start and end, and its share of the program's calls to the driver.
#include "inject/shadow.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Injection injection;

static GRecMutex lock;
static atomic_bool is_closed;
static atomic_int calls; // of the program's that have begun and not ended
static _Thread_local int own_calls;
static _Thread_local bool is_inside;
static CUcontext unread; // the latest context to launch, until its probes are read
static GThread *tickers[2];
static GAsyncQueue *tickers_end;

bool driver_succeeds(CUresult result, const char *doing, GError **error) {
    const char *words = NULL;
    if (result)
        cuGetErrorString(result, &words);
    return !result || fail_measure(error, "%s: %s", doing, words ? words : "an unknown error");
}

bool driver_is_faulted(CUresult result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

G_NORETURN static void die(const GError *error) {
    fprintf(stderr, "mathaudit: %s\n", error->message);
    _exit(STATUS_NOT_MEASURED);
}

static void save_trace(bool is_urgent) {
    GError *error = NULL;
    cupti_note_times();
    if (!trace_save(&injection.auditor.writer, is_urgent, &error))
        die(error);
}

void injection_give_up(const char *kernel, const char *format, ...) {
    Trace *trace = &injection.auditor.writer.trace;
    if (trace->stop)
        return;
    va_list arguments;
    va_start(arguments, format);
    trace->stop = RECORD(Stop, STOP_UNSUPPORTED, kernel,
                         .text = text_take(g_strdup_vprintf(format, arguments)));
    va_end(arguments);
    save_trace(true);
}

// Probes have to be read while their context lasts.
static void read_probes(bool waits) {
    if (unread && list_length(injection.auditor.job->probed_sites) && !cuCtxPushCurrent(unread)) {
        if (waits)
            machine_quiesce();
        auditor_finish(&injection.auditor, NULL);
        cuCtxPopCurrent(NULL);
    }
    unread = NULL;
}

void injection_exit(void) {
    save_trace(true);
    read_probes(false);
    _exit(STATUS_NOT_MEASURED);
}

bool injection_has_calls(void) {
    return calls > own_calls;
}

static bool ends_context(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    return call->callbackSite == CUPTI_API_ENTER &&
           (id == CALL(cuDevicePrimaryCtxReset) || id == CALL(cuDevicePrimaryCtxReset_v2) ||
            id == CALL(cuDevicePrimaryCtxRelease) || id == CALL(cuDevicePrimaryCtxRelease_v2) ||
            id == CALL(cuCtxDestroy) || id == CALL(cuCtxDestroy_v2));
}

static void serve(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    if (call->callbackSite == CUPTI_API_EXIT &&
        driver_is_faulted(*(CUresult *)call->functionReturnValue))
        pending_note_fault(*(CUresult *)call->functionReturnValue);
    if (ends_context(id, call)) {
        read_probes(true);
        pending_forget();
        if (!strstr(call->functionName, "Release"))
            graphs_forget(call->context);
        cupti_flush(false);
    }
    if (launches_on_call(id, call)) {
        unread = call->context;
        return;
    }
    if (id == CALL(cuGraphLaunch) || id == CALL(cuGraphLaunch_ptsz))
        unread = call->context;
    lookups_on_call(id, call);
    graphs_on_call(id, call);
    shadow_on_call(id, call);
}

// The program's rounding mode and its flushing of subnormals must not reach a comparison, and a
// capture in one of its threads must not forbid mathaudit's calls.
static void CUPTIAPI on_call(void *unused G_GNUC_UNUSED, CUpti_CallbackDomain domain G_GNUC_UNUSED,
                             CUpti_CallbackId id, const void *data) {
    const CUpti_CallbackData *call = data;
    if (is_inside || is_closed || id == CALL(cuThreadExchangeStreamCaptureMode) ||
        (call->callbackSite == CUPTI_API_EXIT && !own_calls))
        return;
    if (call->callbackSite == CUPTI_API_EXIT) {
        own_calls--;
        calls--;
    }
    is_inside = true;
    fenv_t programs;
    fegetenv(&programs);
    fesetenv(FE_DFL_ENV);
    g_rec_mutex_lock(&lock);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool is_relaxed = injection.captures && !cuThreadExchangeStreamCaptureMode(&mode);
    if (!is_closed)
        serve(id, call);
    if (is_relaxed)
        cuThreadExchangeStreamCaptureMode(&mode);
    if (call->callbackSite == CUPTI_API_ENTER) {
        own_calls++;
        calls++;
    }
    g_rec_mutex_unlock(&lock);
    fesetenv(&programs);
    is_inside = false;
}

enum { TICK_MICROSECONDS = 50000, TICKS_PER_SAVE = 5 };

// It calls no driver, which a launch that hangs may block. A process may be killed or call
// _exit(), so times are saved as it goes.
static void watch(bool saves) {
    if (!g_rec_mutex_trylock(&lock))
        return;
    pending_watch();
    if (saves)
        save_trace(false);
    g_rec_mutex_unlock(&lock);
}

static void fetch_records(bool saves) {
    if (saves)
        cupti_flush(false);
}

static void *tick(void *is_watcher) {
    is_inside = true;
    fesetenv(FE_DFL_ENV);
    for (unsigned count = 1; !g_async_queue_timeout_pop(tickers_end, TICK_MICROSECONDS); count++)
        (is_watcher ? watch : fetch_records)(count % TICKS_PER_SAVE == 0);
    return NULL;
}

static void at_exit(void) {
    if (is_closed)
        return;
    is_inside = true;
    for (size_t i = 0; i < G_N_ELEMENTS(tickers); i++)
        g_async_queue_push(tickers_end, tickers);
    for (size_t i = 0; i < G_N_ELEMENTS(tickers); i++)
        g_thread_join(tickers[i]);
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    // A program that checks no error may not have been told of a fault.
    if (unread && !cuCtxPushCurrent(unread)) {
        CUresult state = injection.captures ? CUDA_SUCCESS : cuStreamQuery(NULL);
        if (driver_is_faulted(state))
            pending_note_fault(state);
        cuCtxPopCurrent(NULL);
    }
    read_probes(true);
    shadow_close();
    cupti_flush(true);
    injection.auditor.writer.trace.finished = true;
    save_trace(true);
    is_closed = true;
}

// A child that does not exec cannot use what its parent has started.
static void after_fork(void) {
    is_closed = true;
}

// The driver calls this once, as the program starts it.
int InitializeInjection(void);
int InitializeInjection(void) {
    GError *error = NULL;
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    const RunJob *job = job_of_process(&error);
    if (!job || !auditor_open(&injection.auditor, job, gpu_machine(), &error))
        die(error);
    if (!shadow_open(&error) || !cupti_start(on_call, &error)) {
        injection_give_up(NULL, "%s", error->message);
        injection_exit();
    }
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t programs;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);
    tickers_end = g_async_queue_new();
    for (size_t i = 0; i < G_N_ELEMENTS(tickers); i++)
        tickers[i] = g_thread_new("mathaudit", tick, GSIZE_TO_POINTER(i));
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
    pthread_atfork(NULL, NULL, after_fork);
    atexit(at_exit);
    return 1;
}
