// Knows which of the program's launches have not ended, without waiting for any: after each, its
// stream writes a number to the host's memory. So a fault or a hang is laid to the right kernel.
#include "inject/inject.h"

#include <math.h>

enum { RING = 1 << 14 }; // more than the driver queues

typedef struct {
    const GpuKernel *kernel;
    CUstream stream;
} PendingLaunch;

static PendingLaunch launches[RING];
static uint32_t *ended; // for each place in the ring, the number of the latest launch to end there
static CUdeviceptr ended_on_device;
static uint32_t first = 1; // every launch before it has ended
static uint32_t next = 1;
static uint32_t watched; // the oldest pending launch at the last look
static int64_t watched_since;

static const PendingLaunch *oldest(void) {
    while (first != next && (next - first > RING ||
                             __atomic_load_n(&ended[first % RING], __ATOMIC_RELAXED) == first))
        first++;
    return first == next ? NULL : &launches[first % RING];
}

uint32_t pending_first(void) {
    oldest();
    return first;
}

static bool start(void) {
    if (cuMemHostAlloc((void **)&ended, RING * sizeof *ended,
                       CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP))
        ended = NULL;
    if (!ended)
        return false;
    memset(ended, 0, RING * sizeof *ended);
    return !cuMemHostGetDevicePointer(&ended_on_device, ended, 0);
}

void pending_add(const GpuKernel *kernel, CUstream stream) {
    if ((ended || start()) &&
        !cuStreamWriteValue32(stream, ended_on_device + next % RING * sizeof *ended, next,
                              CU_STREAM_WRITE_VALUE_DEFAULT))
        launches[next++ % RING] = (PendingLaunch){kernel, stream};
}

// Streams may still write there, so the memory is left to go with its context.
void pending_forget(void) {
    ended = NULL;
    first = next;
}

double longest_launch_seconds(void) {
    const Trace *earlier = injection.auditor.earlier;
    uint64_t longest = 0;
    FOR_EACH (kernel, earlier ? earlier->kernels : NULL)
        longest = MAX(longest, kernel->longest);
    return earlier ? (double)longest * 1e-9 : INFINITY;
}

static void stop(StopKind kind, const char *text) {
    const PendingLaunch *launch = oldest();
    const GpuKernel *kernel = launch ? launch->kernel : NULL;
    for (uint32_t i = first; kind == STOP_FAULT && kernel && i != next; i++) {
        const PendingLaunch *other = &launches[i % RING];
        if (other->stream != launch->stream && other->kernel && other->kernel != kernel &&
            ended[i % RING] != i) {
            text = text_format("%s, in it or in %s on another stream", text,
                               other->kernel->audited.name);
            break;
        }
    }
    if (launch && !kernel)
        text = text_format("%s, in a CUDA graph", text);
    injection.auditor.writer.trace.stop =
        RECORD(Stop, kind, kernel ? kernel->audited.name : NULL, .text = text);
    trace_save(&injection.auditor.writer, true, NULL);
}

void pending_note_fault(CUresult fault) {
    const char *words = "a fault";
    cuGetErrorString(fault, &words);
    if (!injection.auditor.writer.trace.stop)
        stop(STOP_FAULT, words);
}

void pending_watch(void) {
    // Other processes may keep the GPU from this one for seconds.
    enum { SLOWDOWN = 30, PROBED_SLOWDOWN = 1000, SPARE_SECONDS = 4 };
    const RunJob *job = injection.auditor.job;
    Heartbeat *heartbeat = injection.auditor.writer.heartbeat;
    const PendingLaunch *launch = injection.auditor.writer.trace.stop ? NULL : oldest();
    int64_t now = g_get_monotonic_time();
    heartbeat->phase = launch ? PHASE_LAUNCH : PHASE_HOST;
    if (!launch)
        return;
    if (watched != first) {
        watched = first;
        watched_since = now;
    }
    double seconds = (double)(now - watched_since) / G_USEC_PER_SEC;
    if (launch->kernel)
        g_strlcpy(heartbeat->kernel, launch->kernel->audited.name, sizeof heartbeat->kernel);
    // Its stream may have waited for the host, and will do so again in a later run.
    KernelTrace *trace = ITEM_AT(injection.auditor.writer.trace.kernels, 0);
    trace = launch->kernel && launch->kernel->audited.trace ? launch->kernel->audited.trace : trace;
    if (trace)
        trace->longest = MAX(trace->longest, (uint64_t)(seconds * 1e9));

    double slowdown = list_length(job->probed_sites) ? PROBED_SLOWDOWN : SLOWDOWN;
    if (job->driving == 0 || seconds <= slowdown * longest_launch_seconds() + SPARE_SECONDS)
        return;
    stop(STOP_HANG, text_format("a launch does not end: it has taken %.1f s, and none under %s "
                                "took more than %.2g s",
                                seconds, job->variants[0], longest_launch_seconds()));
    injection_exit();
}
