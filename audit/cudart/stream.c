// Streams, events and host functions. Work is done when it is queued, so every wait is already
// over.
#include "cudart/runtime.h"

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

struct CUstream_st {
    unsigned flags;
    int priority;
    unsigned long long id;
};

struct CUevent_st {
    unsigned flags;
    int64_t recorded; // microseconds, or 0
};

static GHashTable *streams;
static GHashTable *events;

static void *new_handle(GHashTable **set, const void *contents, size_t size) {
    *set = *set ? *set : g_hash_table_new_full(NULL, NULL, g_free, NULL);
    void *handle = g_memdup2(contents, size);
    g_hash_table_add(*set, handle);
    return handle;
}

static bool is_default(cudaStream_t stream) {
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

bool stream_exists(cudaStream_t stream) {
    return is_default(stream) || (streams && g_hash_table_contains(streams, stream));
}

#define REQUIRE_EVENT(event)                                                                       \
    REQUIRE(events &&g_hash_table_contains(events, event), cudaErrorInvalidResourceHandle)

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority) {
    static unsigned long long made;
    ENTER();
    REQUIRE_VALID(pStream && flags <= cudaStreamNonBlocking);
    struct CUstream_st stream = {flags, CLAMP(priority, GREATEST_PRIORITY, LEAST_PRIORITY), ++made};
    runtime.has_streams = true;
    *pStream = new_handle(&streams, &stream, sizeof stream);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
    return cudaStreamCreateWithPriority(pStream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream) {
    return cudaStreamCreateWithFlags(pStream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    ENTER();
    REQUIRE(streams && g_hash_table_remove(streams, stream), cudaErrorInvalidResourceHandle);
    return cudaSuccess;
}

#define GIVE_OF_STREAM(stream, to, value)                                                          \
    ENTER();                                                                                       \
    REQUIRE_STREAM(stream);                                                                        \
    REQUIRE_VALID(to);                                                                             \
    *(to) = is_default(stream) ? 0 : (value);                                                      \
    return cudaSuccess

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned *flags) {
    GIVE_OF_STREAM(hStream, flags, hStream->flags);
}

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int *priority) {
    GIVE_OF_STREAM(hStream, priority, hStream->priority);
}

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long *streamId) {
    GIVE_OF_STREAM(hStream, streamId, hStream->id);
}

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int *device) {
    GIVE_OF_STREAM(hStream, device, 0);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                  enum cudaStreamCaptureStatus *pCaptureStatus) {
    GIVE_OF_STREAM(stream, pCaptureStatus, cudaStreamCaptureStatusNone);
}

// These only tune caches and scheduling.
cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaStreamAttrID attr G_GNUC_UNUSED,
                                   const cudaStreamAttrValue *value) {
    ON_STREAM(hStream, answer(value ? cudaSuccess : cudaErrorInvalidValue));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority) {
    if (leastPriority)
        *leastPriority = LEAST_PRIORITY;
    if (greatestPriority)
        *greatestPriority = GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_enter();
    REQUIRE_STREAM(stream);
    return runtime_synchronize();
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return cudaStreamSynchronize(stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    ENTER();
    REQUIRE_STREAM(stream);
    REQUIRE_EVENT(event);
    REQUIRE_VALID(flags <= cudaEventWaitExternal);
    return cudaSuccess;
}

// The function runs without the lock, since it may wait for another thread that calls CUDA.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData) {
    REQUIRE_VALID(fn);
    cudaError_t status = cudaStreamSynchronize(stream);
    if (!status)
        fn(userData);
    return status;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void *userData, unsigned flags) {
    REQUIRE_VALID(callback && !flags);
    cudaError_t status = cudaStreamSynchronize(stream);
    REQUIRE(status != cudaErrorInvalidResourceHandle, status);
    callback(stream, status, userData);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    ENTER();
    REQUIRE_VALID(event && flags < 2 * cudaEventInterprocess);
    REQUIRE_VALID(!(flags & cudaEventInterprocess) || flags & cudaEventDisableTiming);
    *event = new_handle(&events, &(struct CUevent_st){flags, 0}, sizeof(struct CUevent_st));
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    ENTER();
    REQUIRE_EVENT(event);
    g_hash_table_remove(events, event);
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    cudaError_t status = cudaStreamWaitEvent(stream, event, flags);
    if (!status)
        event->recorded = g_get_monotonic_time();
    return status;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    AND_WAIT(cudaStreamWaitEvent(NULL, event, 0));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return cudaEventSynchronize(event);
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    ENTER();
    REQUIRE_VALID(ms);
    REQUIRE_EVENT(start);
    REQUIRE_EVENT(end);
    REQUIRE(start->recorded && end->recorded &&
                !((start->flags | end->flags) & cudaEventDisableTiming),
            cudaErrorInvalidResourceHandle);
    *ms = (float)(end->recorded - start->recorded) / 1000;
    return cudaSuccess;
}
