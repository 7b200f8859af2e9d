// The cost of calling mathaudit::precise: each function inlined, then through its wrapper, in one
// unit with default flags that is linked with the library as a user's would be.
#include <mathaudit/precise.cuh>

#include "harness.cuh"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define FUNCTIONS(X) X(expf, 1, (x)) X(logf, 1, (x)) X(sinf, 1, (x)) X(powf, 2, (x, y))

#define DEFINE(name, arity, arguments)                                                             \
    MA_FUNCTION(direct_##name, float, arity, name arguments)                                       \
    MA_FUNCTION(wrapped_##name, float, arity, mathaudit::precise_##name arguments)
FUNCTIONS(DEFINE)

constexpr unsigned inputs = 1 << 14;
constexpr unsigned blocks = 4096;
constexpr unsigned rounds = 256;
constexpr int repetitions = 21;

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(3);
    }
}

// Evaluations a second, by the median repetition.
static double rate_of(void (*kernel)(ma_timing), const ma_timing &timing) {
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    std::vector<float> milliseconds(repetitions);
    for (float &elapsed : milliseconds) {
        check(cudaEventRecord(start));
        kernel<<<blocks, MA_BLOCK>>>(timing);
        check(cudaGetLastError());
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        check(cudaEventElapsedTime(&elapsed, start, stop));
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    std::sort(milliseconds.begin(), milliseconds.end());
    return 1e3 * blocks * MA_BLOCK * MA_PACK * rounds / milliseconds[repetitions / 2];
}

static void compare(const char *name, double inlined, double wrapped) {
    std::printf("%s  inlined %.0f G/s  wrapped %.0f G/s  %.2f times as long\n", name, inlined / 1e9,
                wrapped / 1e9, inlined / wrapped);
}

int main() {
    std::vector<float> values(2 * inputs);
    for (float &value : values)
        value = static_cast<float>(0.1 + 0.8 * drand48());
    float *arguments, *results;
    check(cudaMalloc(&arguments, values.size() * sizeof(float)));
    check(cudaMalloc(&results, sizeof(float) * blocks * MA_BLOCK * MA_PACK));
    check(cudaMemcpy(arguments, values.data(), values.size() * sizeof(float), cudaMemcpyDefault));
    constexpr unsigned mask = inputs / MA_PACK - 1;
    ma_timing timing = {{arguments, arguments + inputs}, {mask, mask}, results, rounds, 0};
#define COMPARE(name, ...)                                                                         \
    compare(#name, rate_of(ma_time_direct_##name, timing), rate_of(ma_time_wrapped_##name, timing));
    FUNCTIONS(COMPARE)
}
