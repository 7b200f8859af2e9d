// One program that behaves in several ways, chosen by its first argument, for tests of running it.
#include "harness.h"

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
    } else if (!strcmp(mode, "fail")) {
        divide<<<1, 32>>>(values, 3.0f);
        fprintf(stderr, "no such mesh\n");
        return 7;
    }
    return report(values, 32);
}
