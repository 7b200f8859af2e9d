#include "gpu/device.h"

#include "gpu/support.h"

bool cuda_succeeded(cudaError_t status, const char *call, GError **error) {
    return status == cudaSuccess ||
           fail_measure(error, "%s failed with %s: %s%s", call, cudaGetErrorName(status),
                        cudaGetErrorString(status), cuda_error_advice((int)status));
}

static bool count_devices(int *count, int *driver_version, GError **error) {
    if (!CUDA_CALL(error, cudaDriverGetVersion, driver_version))
        return false;
    if (*driver_version == 0)
        return fail_measure(error, "no NVIDIA driver is installed");
    return CUDA_CALL(error, cudaGetDeviceCount, count);
}

bool device_describe(int index, Device *device, GError **error) {
    int count = 0;
    if (!count_devices(&count, &device->driver_version, error))
        return false;
    if (index >= count)
        return fail_input(error, "there is no GPU %d: this machine has %d, counted from 0", index,
                          count);
    struct cudaDeviceProp properties;
    if (!CUDA_CALL(error, cudaGetDeviceProperties, &properties, index))
        return false;
    g_strlcpy(device->name, properties.name, sizeof device->name);
    device->arch = properties.major * 10 + properties.minor;
    device->multiprocessors = properties.multiProcessorCount;
    device->memory_bytes = properties.totalGlobalMem;
    device->l2_bytes = (size_t)properties.l2CacheSize;
    return check_gpu_supported(device->arch, built_architectures, device->driver_version,
                               CUDART_VERSION, error);
}

bool device_open(int index, Device *device, GError **error) {
    return device_describe(index, device, error) && CUDA_CALL(error, cudaSetDevice, index);
}

bool device_load(const void *image, cudaLibrary_t *module, GError **error) {
    return CUDA_CALL(error, cudaLibraryLoadData, module, image, NULL, NULL, 0, NULL, NULL, 0);
}

bool device_kernel(cudaLibrary_t module, const char *name, cudaKernel_t *kernel, GError **error) {
    return CUDA_CALL(error, cudaLibraryGetKernel, kernel, module, name);
}

bool device_launch(cudaKernel_t kernel, unsigned blocks, unsigned threads, const void *parameters,
                   cudaStream_t stream, GError **error) {
    void *arguments[] = {(void *)parameters};
    return CUDA_CALL(error, cudaLaunchKernel, kernel, (dim3){blocks, 1, 1}, (dim3){threads, 1, 1},
                     arguments, 0, stream);
}

bool device_prepare(cudaKernel_t kernel, GError **error) {
    struct cudaFuncAttributes attributes;
    return CUDA_CALL(error, cudaFuncGetAttributes, &attributes, kernel);
}
