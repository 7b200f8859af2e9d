// The options that choose the machine's parts: back end, GPU, threads and toolkit.
#include "cli/command.h"

#include "compile/toolkit.h"

#include <omp.h>

enum { MAX_THREADS = 1024, MAX_TIMEOUT = 86400 };

bool machine_configure(const Options *options, GError **error) {
    uint64_t threads = (uint64_t)omp_get_max_threads();
    if (!options_count(options, "threads", 1, MAX_THREADS, &threads, error))
        return false;
    omp_set_num_threads((int)threads);
    return !options_has(options, "nvcc") ||
           toolkit_prefer_nvcc(options_text(options, "nvcc"), error);
}

bool machine_choose(const Options *options, void *(*open_gpu)(int index, GError **error),
                    void **gpu, GError **error) {
    const char *name = options_has(options, "backend") ? options_text(options, "backend") : "auto";
    uint64_t device = 0;
    *gpu = NULL;
    if (!options_count(options, "device", 0, INT_MAX, &device, error))
        return false;
    if (g_str_equal(name, "emu"))
        return true;
    if (!g_str_equal(name, "auto") && !g_str_equal(name, "gpu"))
        return fail_input(error, "unknown back end '%s': use auto, gpu or emu", name);
    g_autoptr(GError) missing = NULL;
    if ((*gpu = open_gpu((int)device, &missing)))
        return true;
    if (g_str_equal(name, "auto") && !options_has(options, "device")) {
        static bool is_told; // every gate of a file comes here
        if (!is_told)
            say("no GPU (%s), so a Hopper GPU is emulated", missing->message);
        is_told = true;
        return true;
    }
    g_propagate_prefixed_error(error, g_steal_pointer(&missing),
                               "no GPU to use (--backend emu needs none): ");
    return false;
}

static void *open_gpu_backend(int index, GError **error) {
    return gpu_backend_new(index, error);
}

Backend *backend_of_options(const Options *options, GError **error) {
    const char *text = options_text(options, "timeout");
    char *end = NULL;
    double timeout = text ? g_ascii_strtod(text, &end) : DEFAULT_TIMEOUT;
    if (text && (*end || !(timeout >= 0.01 && timeout <= MAX_TIMEOUT)))
        return null_input(error, "--timeout '%s': give seconds, from 0.01 to %d", text,
                          MAX_TIMEOUT);
    void *gpu = NULL;
    if (!machine_choose(options, open_gpu_backend, &gpu, error))
        return NULL;
    Backend *backend = gpu ? gpu : emu_backend_new();
    backend->timeout = timeout;
    return backend;
}
