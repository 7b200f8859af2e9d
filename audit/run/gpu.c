// Finds what a program needs to be audited on a GPU. This process makes no context there, since
// that would take memory from the program, and in exclusive mode the whole GPU.
#include "run/run.h"

#include "compile/nvcc.h"
#include "compile/toolkit.h"
#include "config.h"

#include <dlfcn.h>

const char *cupti_find(GError **error) {
    const char *name = text_format("libcupti.so.%d", CUDART_VERSION / 1000);
    const char **places = NULL;
    const char **folders = TEXTS("lib64", "lib", "extras/CUPTI/lib64", "targets/x86_64-linux/lib",
                                 "targets/sbsa-linux/lib");
    FOR_EACH (folder, folders)
        APPEND(places, text_format("%s/%s", folder, name));
    char *path = toolkit_find(places);
    if (path)
        return text_take(path);
    void *library = dlopen(name, RTLD_LAZY);
    Dl_info about;
    if (library && dladdr(dlsym(library, "cuptiSubscribe"), &about))
        return text_keep(about.dli_fname);
    return null_measure(error,
                        "%s is neither in the CUDA toolkit nor on LD_LIBRARY_PATH: install CUPTI, "
                        "whose package is cuda-cupti",
                        name);
}

void *run_gpu_find(int index, GError **error) {
    RunGpu *gpu = RECORD(RunGpu, .index = index);
    g_autofree char *library =
        device_describe(index, &gpu->device, error) ? injected_library(error) : NULL;
    return library && (gpu->cupti = cupti_find(error)) ? gpu : NULL;
}

char **run_gpu_environment(const RunGpu *gpu, char **environment) {
    static const char variable[] = "CUDA_VISIBLE_DEVICES";
    if (!gpu || !gpu->is_named)
        return environment;
    const char *visible = g_environ_getenv(environment, variable);
    const char **names = visible ? list_take(g_strsplit(visible, ",", -1)) : NULL;
    return g_environ_setenv(environment, variable,
                            ITEM_AT(names, (size_t)gpu->index) ?: text_format("%d", gpu->index),
                            true);
}

Environment *run_environment(const RunGpu *gpu) {
    return RECORD(Environment, gpu ? "gpu" : "emu", gpu ? gpu->device.name : "Hopper, emulated",
                  text_format("sm_%d", gpu ? gpu->device.arch : MODELLED_ARCHITECTURE),
                  .cuda = nvcc_version(), .mathaudit = MATHAUDIT_VERSION);
}
