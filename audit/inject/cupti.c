// Opens CUPTI, and adds up its records of how long each launch took. They cover kernels with no
// source and those inside graphs, and cost the program no wait.
#include "inject/inject.h"

#include <dlfcn.h>

// Later records only add members.
typedef CUpti_ActivityKernel9 KernelRecord;

typedef struct {
    uint64_t launches;
    uint64_t nanoseconds;
    uint64_t longest;
} KernelTimes;

static void *library;
static bool is_recording;
// CUPTI hands over records in a thread of its own, which must never wait for the library's lock.
static GMutex times_lock;
static GHashTable *times; // by name on the device, since they were last noted

#define CUPTI(function) ((__typeof__(function) *)dlsym(library, #function))

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    enum { BUFFER_BYTES = 1 << 20 };
    *buffer = g_malloc(*size = BUFFER_BYTES);
    *most_records = 0;
}

static void add_record(const KernelRecord *record) {
    KernelTimes *total = g_hash_table_lookup(times, record->name);
    if (!total)
        g_hash_table_insert(times, g_strdup(record->name), total = g_new0(KernelTimes, 1));
    // A launch that has not ended has no times.
    uint64_t took = record->start && record->end > record->start ? record->end - record->start : 0;
    total->launches++;
    total->nanoseconds += took;
    total->longest = MAX(total->longest, took);
}

static void CUPTIAPI take_buffer(CUcontext context G_GNUC_UNUSED, uint32_t stream G_GNUC_UNUSED,
                                 uint8_t *buffer, size_t size G_GNUC_UNUSED, size_t filled) {
    __typeof__(cuptiActivityGetNextRecord) *next = CUPTI(cuptiActivityGetNextRecord);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&times_lock);
    if (!times)
        times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (CUpti_Activity *record = NULL; !next(buffer, filled, &record);)
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && ((KernelRecord *)record)->name)
            add_record((KernelRecord *)record);
    g_free(buffer);
}

// Two copies of CUPTI cannot share a process, and PyTorch brings its own.
static void *open_library(const char *of_toolkit) {
    void *loaded = dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD);
    loaded = loaded ? loaded : dlopen("libcupti.so.12", RTLD_NOW | RTLD_NOLOAD);
    return loaded ? loaded : dlopen(of_toolkit ? of_toolkit : "libcupti.so", RTLD_NOW);
}

bool cupti_start(CUpti_CallbackFunc callback, GError **error) {
    if (!(library = open_library(injection.auditor.job->cupti)))
        return fail_measure(error,
                            "cannot load CUPTI (%s): install the toolkit's, or use --backend emu",
                            dlerror());
    CUpti_SubscriberHandle subscriber = NULL;
    CUptiResult result = CUPTI(cuptiSubscribe)(&subscriber, callback, NULL);
    if (!result)
        result = CUPTI(cuptiEnableDomain)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    is_recording = !injection.auditor.job->compares;
    if (!result && is_recording)
        result = CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, take_buffer);
    if (!result && is_recording)
        result = CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    const char *words = NULL;
    if (result)
        CUPTI(cuptiGetResultString)(result, &words);
    return !result ||
           fail_measure(error, "CUPTI does not start (%s): run the program with no other profiler",
                        words ? words : "an unknown error");
}

void cupti_flush(bool is_last) {
    if (is_recording)
        CUPTI(cuptiActivityFlushAll)(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

static void note_times(void *name, void *value, void *unused G_GNUC_UNUSED) {
    const KernelTimes *part = value;
    GpuKernel *kernel = kernel_named(name);
    if (!kernel)
        return;
    AuditedKernel *audited = &kernel->audited;
    if (audited->unit)
        auditor_meet(&injection.auditor, audited);
    else if (!audited->trace)
        audited->trace = APPEND(injection.auditor.writer.trace.kernels,
                                RECORD(KernelTrace, audited->name, .key = audited->key));
    kernel->recorded.launches += part->launches;
    audited->trace->work.launches = MAX(audited->trace->work.launches, kernel->recorded.launches);
    audited->trace->work.seconds += (double)part->nanoseconds * 1e-9;
    audited->trace->longest = MAX(audited->trace->longest, part->longest);
    if (kernel->mismatch)
        injection_give_up(audited->name, "%s", kernel->mismatch);
}

void cupti_note_times(void) {
    g_mutex_lock(&times_lock);
    g_autoptr(GHashTable) taken = g_steal_pointer(&times);
    g_mutex_unlock(&times_lock);
    if (taken)
        g_hash_table_foreach(taken, note_times, NULL);
}
