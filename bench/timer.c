#include "bench/timer.h"

#include "bench/shim.h"
#include "gpu/device.h"

#include <math.h>
#include <stdlib.h>

// Long enough to dwarf the events' resolution of about a microsecond.
#define REPETITION_SECONDS 1e-3

// An idle GPU needs a while under load to reach its clock.
#define WARM_UP_SECONDS 20e-3

typedef struct {
    cudaEvent_t start;
    cudaEvent_t stop;
    GError *failure;
} Stopwatch;

typedef struct {
    const GpuCase *work;
    Stopwatch *stopwatch;
    int launches;
} Repetition;

static double time_repetition(void *context) {
    const Repetition *repetition = context;
    const GpuCase *work = repetition->work;
    Stopwatch *stopwatch = repetition->stopwatch;
    GError **error = &stopwatch->failure;
    // An untimed launch keeps the GPU busy while the timed ones are queued behind it.
    bool sound = !*error && work->launch(work->context, error) &&
                 CUDA_CALL(error, cudaEventRecord, stopwatch->start, NULL);
    for (int n = 0; sound && n < repetition->launches; n++)
        sound = work->launch(work->context, error);
    float milliseconds = 0;
    sound =
        sound && CUDA_CALL(error, cudaEventRecord, stopwatch->stop, NULL) &&
        CUDA_CALL(error, cudaEventSynchronize, stopwatch->stop) &&
        CUDA_CALL(error, cudaEventElapsedTime, &milliseconds, stopwatch->start, stopwatch->stop);
    return sound ? milliseconds * 1e-3 : 1;
}

static int compare_seconds(const void *a, const void *b) {
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

static Rate rate_of(double *seconds, double evaluations) {
    qsort(seconds, TIMED_REPETITIONS, sizeof *seconds, compare_seconds);
    double median = seconds[TIMED_REPETITIONS / 2];
    int tail = TIMED_REPETITIONS / 10;
    return (Rate){evaluations / median,
                  (seconds[TIMED_REPETITIONS - 1 - tail] - seconds[tail]) / 2 / median};
}

static void time_cases(GpuCase *cases, size_t count, Stopwatch *stopwatch) {
    g_autofree Repetition *repetitions = g_new(Repetition, count);
    g_autofree TimedCase *timed = g_new0(TimedCase, count);
    for (size_t i = 0; i < count; i++) {
        repetitions[i] = (Repetition){&cases[i], stopwatch, 1};
        timed[i] = (TimedCase){.run = time_repetition, .context = &repetitions[i]};
        double launches = ceil(REPETITION_SECONDS / time_repetition(&repetitions[i]));
        repetitions[i].launches = (int)CLAMP(launches, 1, 256);
    }
    double warm = 0;
    for (size_t i = 0; count > 0 && warm < WARM_UP_SECONDS; i++)
        warm += time_repetition(&repetitions[i % count]);
    shim_time_cases(timed, count);
    for (size_t i = 0; i < count; i++)
        cases[i].rate = rate_of(timed[i].seconds, cases[i].evaluations * repetitions[i].launches);
}

bool time_on_gpu(GpuCase *cases, size_t count, GError **error) {
    Stopwatch stopwatch = {0};
    if (!CUDA_CALL(error, cudaEventCreate, &stopwatch.start))
        return false;
    if (CUDA_CALL(&stopwatch.failure, cudaEventCreate, &stopwatch.stop)) {
        time_cases(cases, count, &stopwatch);
        cudaEventDestroy(stopwatch.stop);
    }
    cudaEventDestroy(stopwatch.start);
    return errors_propagate_first(&stopwatch.failure, 1, error);
}
