// How long the emulator takes over three kernels, beside the same loops in plain C at -O2.
// Times are CPU times, except behind the gain of two threads, which needs an idle machine.
#include "compile/nvrtc.h"
#include "emu/launch.h"

#include <stdio.h>
#include <time.h>

enum { BLOCK = 256, BODIES = 8192, ITEMS = 1 << 24, REPEATS = 15 };

static const char source[] =
    "#define KERNEL(name) extern \"C\" __global__ void name(const float *in, float *out, int n)\n"
    "#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)\n"
    "KERNEL(nbody) { __shared__ float4 tile[256]; const float4 *bodies = (const float4 *)in;"
    "  float4 p = bodies[INDEX]; float x = 0, y = 0, z = 0;"
    "  for (int first = 0; first < n; first += 256) {"
    "    tile[threadIdx.x] = bodies[first + threadIdx.x]; __syncthreads();"
    "    for (int j = 0; j < 256; j++) { float4 q = tile[j];"
    "      float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;"
    "      float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), s = q.w * r * r * r;"
    "      x += dx * s; y += dy * s; z += dz * s; }"
    "    __syncthreads(); }"
    "  ((float4 *)out)[INDEX] = {x, y, z, 0}; }"
    "KERNEL(stream) { int i = INDEX; if (i < n) out[i] += 3 * in[i]; }"
    "KERNEL(reduce) { __shared__ float s[256]; int t = threadIdx.x; s[t] = in[INDEX]; "
    "__syncthreads();"
    "  for (int half = 128; half; half /= 2) { if (t < half) s[t] += s[t + half]; __syncthreads(); "
    "}"
    "  if (!t) atomicAdd(out, s[0]); }";

static void nbody(const float *in, float *out, int n) {
    for (const float *p = in; p < in + 4 * (size_t)n; p += 4, out += 4) {
        float sum[4] = {0};
        for (const float *q = in; q < in + 4 * (size_t)n; q += 4) {
            float dx = q[0] - p[0];
            float dy = q[1] - p[1];
            float dz = q[2] - p[2];
            float r = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
            float s = q[3] * r * r * r;
            sum[0] += dx * s;
            sum[1] += dy * s;
            sum[2] += dz * s;
        }
        memcpy(out, sum, sizeof sum);
    }
}

static void stream(const float *in, float *out, int n) {
    for (int i = 0; i < n; i++)
        out[i] += 3 * in[i];
}

static void reduce(const float *in, float *out, int n) {
    for (int first = 0; first < n; first += BLOCK) {
        float s[BLOCK];
        memcpy(s, in + first, sizeof s);
        for (int half = BLOCK / 2; half; half /= 2)
            for (int t = 0; t < half; t++)
                s[t] += s[t + half];
        *out += s[0];
    }
}

typedef struct {
    const char *name;
    void (*plain)(const float *in, float *out, int n);
    int count;
} Benchmark;

typedef struct {
    float *in;
    float *out;
    int count;
} KernelArguments;

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// The best of a few runs, of plain C if there is no kernel.
static double seconds(const Benchmark *benchmark, EmuKernel *kernel, KernelArguments arguments,
                      int threads, clockid_t clock) {
    EmuLaunch launch = {{(unsigned)arguments.count / BLOCK, 1, 1},
                        {BLOCK, 1, 1},
                        .parameters = &arguments,
                        .threads = threads};
    double best = INFINITY;
    for (int r = 0; r < REPEATS; r++) {
        arguments.out[0] = 0;
        double start = now(clock);
        EmuOutcome outcome = kernel ? emu_launch(kernel, &launch) : (EmuOutcome){0};
        if (!kernel)
            benchmark->plain(arguments.in, arguments.out, arguments.count);
        best = fmin(best, now(clock) - start);
        emu_outcome_clear(&outcome);
    }
    return best;
}

static bool compare(EmuModule *module, const char *build, const Benchmark *benchmark,
                    KernelArguments arguments, GError **error) {
    EmuKernel *kernel = emu_module_kernel(module, benchmark->name, error);
    if (!kernel)
        return false;
    arguments.count = benchmark->count;
    double plain = seconds(benchmark, NULL, arguments, 1, CLOCK_PROCESS_CPUTIME_ID);
    float wanted = arguments.out[0];
    double one = seconds(benchmark, kernel, arguments, 1, CLOCK_PROCESS_CPUTIME_ID);
    double two = seconds(benchmark, kernel, arguments, 2, CLOCK_MONOTONIC);
    double both = seconds(benchmark, kernel, arguments, 2, CLOCK_PROCESS_CPUTIME_ID);
    printf("%-7s %-8s %8.1f %12.1f %6.2f %18.2f %13.1f\n", benchmark->name, build, 1e3 * plain,
           1e3 * one, one / plain, one / two, 1e3 * both);
    return fabsf(arguments.out[0] - wanted) <= 1e-3F * fabsf(wanted) ||
           fail_measure(error, "%s gave %g, and plain C %g", benchmark->name, arguments.out[0],
                        wanted);
}

int main(void) {
    static const Benchmark benchmarks[] = {
        {"nbody", nbody, BODIES}, {"stream", stream, ITEMS}, {"reduce", reduce, ITEMS}};
    g_autofree float *in = g_new(float, ITEMS);
    g_autofree float *out = g_new0(float, ITEMS);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < ITEMS; i++)
        in[i] = (float)g_rand_double(random);
    EmuMemory *memory = emu_memory_new();
    emu_memory_add(memory, in, ITEMS * sizeof *in, "in");
    emu_memory_add(memory, out, ITEMS * sizeof *out, "out");
    g_autoptr(GError) error = NULL;
    printf("kernel  build     C in ms  emulator ms  ratio  gain of 2 threads  their CPU ms\n");
    for (int fast = 0; fast < 2 && !error; fast++) {
        Compiled compiled = {0};
        const char *options[] = {"-arch=compute_90", fast ? "--use_fast_math" : NULL, NULL};
        EmuModule *module = nvrtc_compile(source, options, &compiled, &error)
                                ? emu_module_load(compiled.ptx, memory, (EmuOptions){.fmad = true},
                                                  NULL, NULL, &error)
                                : NULL;
        for (size_t b = 0; b < G_N_ELEMENTS(benchmarks) && !error; b++)
            compare(module, fast ? "fast" : "precise", &benchmarks[b],
                    (KernelArguments){in, out, 0}, &error);
        emu_module_free(module);
        compiled_clear(&compiled);
    }
    emu_memory_free(memory);
    if (error)
        g_printerr("%s\n", error->message);
    return error != NULL;
}
