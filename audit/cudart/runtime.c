// The stand-in's start and end, and the host's waits for the device.
#include "cudart/runtime.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

// As on a GPU, a child that does not exec cannot use what its parent has started.
static void after_fork(void) {
    runtime.sticky = cudaErrorInitializationError;
}

GRecMutexLocker *runtime_enter(void) {
    GRecMutexLocker *locker = runtime_lock();
    if (runtime.owner)
        return locker;
    GError *error = NULL;
    runtime.memory = emu_memory_new();
    runtime.printed = g_string_new(NULL);
    const RunJob *job = job_of_process(&error);
    if (!job || !auditor_open(&runtime.auditor, job, emulator_machine(), &error))
        runtime_die(error);
    runtime.owner = getpid();
    pthread_atfork(NULL, NULL, after_fork);
    runtime.copies =
        copy_log_open(job->logs_copies ? job->folder : NULL, runtime.auditor.writer.number, &error);
    if (!runtime.copies)
        runtime_give_up(NULL, "%s", error->message);
    return locker;
}

// Unlike an atexit() handler, this runs after the program's own, which may still call CUDA.
__attribute__((destructor)) static void at_end(void) {
    if (runtime.owner != getpid())
        return;
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_lock();
    buffers_show_at_exit();
    runtime.auditor.writer.trace.finished = true;
    runtime_finish();
}

void runtime_lacks(const char *function) {
    runtime_enter();
    runtime_give_up(NULL, "the program calls %s, which the emulator does not model", function);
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

cudaError_t cudaDeviceSynchronize(void) {
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_enter();
    return runtime_synchronize();
}
