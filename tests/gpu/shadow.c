// Guarded kernels and saved pages on a GPU.
#include "compile/nvcc.h"
#include "support/shadow_suite.h"

static void *allocate(size_t size) {
    void *address = NULL;
    return cudaMalloc(&address, size) ? NULL : address;
}

static void release(void *address) {
    cudaFree(address);
}

static size_t room(void) {
    return 1 << 30;
}

static bool finishes(cudaError_t status, GError **error) {
    return cuda_succeeded(status ?: cudaDeviceSynchronize(), "the device", error);
}

static bool copy(void *to, const void *from, size_t size, GError **error) {
    return finishes(cudaMemcpy(to, from, size, cudaMemcpyDefault), error);
}

static bool clear(void *address, size_t size, GError **error) {
    return finishes(cudaMemset(address, 0, size), error);
}

static void *load(const char *ptx) {
    GError *error = NULL;
    cudaLibrary_t module = NULL;
    device_load(text_keep(ptx), &module, &error);
    assert_no_error(error);
    return module;
}

static void *variable(void *module, const char *name) {
    void *address = NULL;
    assert_int_equal(cudaLibraryGetGlobal(&address, NULL, module, name), cudaSuccess);
    return address;
}

static bool run(const char *ptx, const char *name, unsigned blocks, const PageJob *job,
                GError **error) {
    static void *module;
    cudaKernel_t kernel = NULL;
    module = module ?: load(ptx);
    return device_kernel(module, name, &kernel, error) &&
           device_launch(kernel, blocks, PAGE_THREADS, job, NULL, error) &&
           finishes(cudaSuccess, error);
}

static bool launch(void *module, const char *name, SuiteArguments *arguments, GError **error) {
    void *values[] = {(void *)&arguments->in, (void *)&arguments->out, &arguments->count};
    cudaKernel_t kernel = NULL;
    return device_kernel(module, name, &kernel, error) &&
           finishes(cudaLaunchKernel(kernel, (dim3){SUITE_BLOCKS, 1, 1},
                                     (dim3){SUITE_THREADS, 1, 1}, values, 0, NULL),
                    error);
}

int main(void) {
    require_modelled_gpu();
    ShadowDevice device = {allocate, release, room, copy, clear, .run = run};
    return shadow_suite_run(&(SuiteMachine){&device, load, variable, launch});
}
