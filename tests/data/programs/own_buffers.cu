// Host threads add up squares of the argument, each in its own managed buffer and in its part of a
// shared one. They pause at random, so no two runs interleave alike. With the argument `turns`, they
// come one after the other, and each overwrites a result that has drifted.
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4, COUNT = 32, STEPS = 10 };

static float base, *shared;

__global__ void add_square(float *sums, float x) {
    sums[threadIdx.x] += powf(x, 2.0f);
}

static void pause_at_random() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    usleep(now.tv_nsec / 10 % 2000);
}

static void *work(void *number) {
    float *own;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocManaged(&own, COUNT * sizeof *own);
    for (int i = 0; i < COUNT; i++)
        own[i] = 100.0f * (size_t)number;
    for (int step = 0; step < STEPS; step++) {
        add_square<<<1, COUNT, 0, stream>>>(own, base + 0.1f * step);
        pause_at_random();
        add_square<<<1, COUNT, 0, stream>>>(shared + COUNT * (size_t)number, base);
        cudaStreamSynchronize(stream);
        own[step] += 1;
    }
    cudaFree(own);
    return nullptr;
}

__global__ void grow(float *values, float angle) {
    values[threadIdx.x] *= 1 + 10 * sinf(angle);
}

static void *drift(void *) {
    float *values;
    cudaMallocManaged(&values, sizeof *values);
    *values = 1;
    for (int step = 0; step < 500; step++)
        grow<<<1, 1>>>(values, 1e-4f);
    cudaDeviceSynchronize();
    *values = 0;
    cudaFree(values);
    return nullptr;
}

int main(int, char **arguments) {
    pthread_t threads[THREADS];
    if (*arguments[1] == 't')
        return pthread_create(threads, nullptr, drift, nullptr) || pthread_join(*threads, nullptr) ||
               drift(nullptr);
    base = atof(arguments[1]);
    cudaMallocManaged(&shared, THREADS * COUNT * sizeof *shared);
    cudaMemset(shared, 0, THREADS * COUNT * sizeof *shared);
    for (size_t t = 0; t < THREADS; t++)
        pthread_create(&threads[t], nullptr, work, (void *)t);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    return cudaDeviceSynchronize();
}
