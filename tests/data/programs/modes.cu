// One program that behaves in several ways, chosen by its first argument, for tests of running it.
#include "harness.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

__global__ void divide(float *values, float by) {
    values[threadIdx.x] = values[threadIdx.x] / by; // line: divide
}

__global__ void turn(float *x, float *y, const float *angle) {
    float s = sinf(angle[threadIdx.x]); // line: turn
    x[threadIdx.x] -= s * y[threadIdx.x];
    y[threadIdx.x] += s * x[threadIdx.x];
}

__global__ void logistic(float *values, float scale) {
    float x = values[threadIdx.x];
    values[threadIdx.x] = (x - x * x) / scale;
}

__global__ void square(float *squares, const float *values, float sign, float power) {
    squares[threadIdx.x] += powf(sign * values[threadIdx.x], power); // line: square
}

__global__ void say(const float *values, float power) {
    printf("%f\n", powf(values[threadIdx.x] - blockIdx.x, power)); // line: say
}

__global__ void decay(float *tiny, uint16_t *halves) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tiny[i] = expf(-0.025f * i);
    __shared__ __align__(16) uint16_t staged[256];
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(staged[threadIdx.x]) : "f"(sinf(0.05f * i)));
    __syncthreads();
    if (threadIdx.x % 8 == 0)
        *(uint4 *)&halves[i] = *(uint4 *)&staged[threadIdx.x];
}

__global__ void move(uint4 *to, const uint4 *from) {
    to[threadIdx.x] = from[threadIdx.x];
}

// As a radix sort does to its keys.
__global__ void flip(int *keys) {
    int key = keys[threadIdx.x];
    keys[threadIdx.x] = key ^ (key >> 31 & 0x7fffffff);
}

// Under the flag 41 / 41 is not 1. Read as floats, the two choices are 2 ULP apart.
template <typename T>
__global__ void choose(T *to, const float *values, float by, T one, T other) {
    to[threadIdx.x] = values[threadIdx.x] / by == 1.0f ? one : other;
}

struct Boxed {
    int value;
};

__global__ void move_words(unsigned *to, const unsigned *from) {
    to[threadIdx.x] = from[threadIdx.x];
}

// sinhf divides approximately in either build.
__global__ void cancel(float *values) {
    float x = 1 + values[threadIdx.x];
    values[threadIdx.x] = coshf(x) / sinhf(x) - 1.0f / x; // line: cancel
}

__global__ void race(float *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] += values[(i + 30000) % (gridDim.x * blockDim.x)];
}

__global__ void spin(float *values) {
    for (int n = 0; values[n % 32] < 2; n++) // line: spin
        values[n % 32] = n % 3 * 0.5f;
}

int main(int, char **argv) {
    const char *mode = argv[1];
    float *values = ramp(32, 0.1f, 0.9f);
    if (!strcmp(mode, "read")) {
        float by = 0, more = 0;
        FILE *file = fopen(getenv("MODES_FILE"), "r");
        if (scanf("%f", &by) != 1 || fscanf(file, "%f", &more) != 1)
            return 9;
        divide<<<1, 32>>>(values, by + more);
    } else if (!strcmp(mode, "clock")) {
        timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        for (int i = 0; i < 3; i++, now.tv_nsec /= 1000) {
            values = ramp(32, 1, 2);
            divide<<<1, 32>>>(values, 1.0f + now.tv_nsec % 1000);
            report(values, 32);
        }
    } else if (!strcmp(mode, "drift")) {
        float *other = zeros<float>(32), *angle = ramp(32, 1e-4f, 1e-3f);
        cudaMemcpy(other, values, 32 * sizeof(float), cudaMemcpyDeviceToDevice);
        for (int step = 0; step < 2000; step++)
            turn<<<1, 32>>>(values, other, angle);
        divide<<<1, 32>>>(values, 3.0f);
    } else if (!strcmp(mode, "chaos")) {
        for (int step = 0; step < 200; step++)
            logistic<<<1, 32>>>(values, 0.2564f);
    } else if (!strcmp(mode, "wait")) {
        // Under the flag 41 / 41 is not 1, and then it waits for ever, beside a daemon.
        float one = 0;
        values = ramp(32, 41, 41);
        divide<<<1, 32>>>(values, 41.0f);
        cudaMemcpy(&one, values, sizeof one, cudaMemcpyDeviceToHost);
        if (one != 1.0f && fork() == 0)
            setsid();
        if (one != 1.0f) {
            FILE *pids = fopen("pids", "a");
            fprintf(pids, "%d\n", getpid());
            fclose(pids);
            pause();
        }
    } else if (!strcmp(mode, "abort")) {
        float one = 0;
        values = ramp(32, 41, 41);
        divide<<<1, 32>>>(values, 41.0f);
        cudaMemcpy(&one, values, sizeof one, cudaMemcpyDeviceToHost);
        if (one != 1.0f)
            raise(SIGKILL);
        return 0;
    } else if (!strcmp(mode, "rare")) {
        float *squares = zeros<float>(32);
        for (int step = 0; step < 500; step++)
            square<<<1, 32>>>(squares, values, step == 77 ? -1.0f : 1.0f, 2.0f);
        report(squares, 32);
        say<<<2, 32>>>(values, 2.0f);
    } else if (!strcmp(mode, "move")) {
        float *tiny = zeros<float>(4096), *moved = zeros<float>(4096);
        uint16_t *halves = zeros<uint16_t>(4096), *moved_halves = zeros<uint16_t>(4096);
        decay<<<16, 256>>>(tiny, halves);
        move<<<1, 1024>>>((uint4 *)moved, (uint4 *)tiny);
        move<<<1, 512>>>((uint4 *)moved_halves, (uint4 *)halves);
        report(moved, 4096);
        flip<<<1, 1024>>>((int *)moved);
        report(moved, 4096);
        report(moved_halves, 4096);
        float *words = zeros<float>(1024);
        move_words<<<1, 1024>>>((unsigned *)words, (unsigned *)tiny);
        report(words, 1024);
        say<<<1, 32>>>(values, 1.5f);
    } else if (!strcmp(mode, "choose")) {
        int *chosen = zeros<int>(32), *moved = zeros<int>(32), *words = zeros<int>(32);
        choose<<<1, 32>>>(chosen, ramp(32, 41, 41), 41.0f, 1000000007, 1000000009);
        move<<<1, 8>>>((uint4 *)moved, (uint4 *)chosen);
        move_words<<<1, 32>>>((unsigned *)words, (unsigned *)moved);
        return report(chosen, 32) || report(moved, 32) || report(words, 32);
    } else if (!strcmp(mode, "guess")) {
        Boxed *boxes = zeros<Boxed>(32);
        values = ramp(32, 41, 41);
        choose<<<1, 32>>>(boxes, values, 41.0f, Boxed{1000000007}, Boxed{1000000009});
        report(&boxes->value, 32);
        choose<<<1, 32>>>(values, values, 41.0f, 1.0f, 1.000001f);
    } else if (!strcmp(mode, "cancel")) {
        cancel<<<1, 1024>>>(ramp(1024, 0, 1));
    } else if (!strcmp(mode, "race")) {
        float *many = ramp(1 << 17, 0, 1);
        for (int step = 0; step < 8; step++)
            race<<<512, 256>>>(many);
        report(many, 1 << 17);
    } else if (!strcmp(mode, "graph")) {
        cudaGraph_t graph;
        cudaGraphCreate(&graph, 0); // line: graph
    } else if (!strcmp(mode, "spin")) {
        spin<<<1, 1>>>(values);
    } else if (!strcmp(mode, "fail")) {
        divide<<<1, 32>>>(values, 3.0f);
        fprintf(stderr, "no such mesh\n");
        return 7;
    }
    return report(values, 32);
}
