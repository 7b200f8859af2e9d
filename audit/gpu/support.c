#include "gpu/support.h"

#include "config.h"

#include <driver_types.h>

enum { OLDEST_OF_CUDA_13 = 75 };

const int built_architectures[] = BUILD_ARCHITECTURES;

// Machine code serves the later GPUs of its own major version, and PTX serves every later one.
GpuCodeKind gpu_code_kind(int arch, const int *built) {
    for (; *built; built++)
        if (*built / 10 == arch / 10 && *built <= arch)
            return GPU_CODE_MACHINE;
    return arch >= OLDEST_OF_CUDA_13 ? GPU_CODE_PTX : GPU_CODE_NONE;
}

// The catalogue's only PTX comes with its machine code for the modelled architecture.
bool gpu_has_catalogue(int arch, const int *built) {
    return gpu_code_kind(arch, built) == GPU_CODE_MACHINE ||
           (arch > MODELLED_ARCHITECTURE &&
            gpu_code_kind(MODELLED_ARCHITECTURE, built) == GPU_CODE_MACHINE);
}

bool check_gpu_supported(int arch, const int *built, int driver_version, int toolkit_version,
                         GError **error) {
    GpuCodeKind kind = gpu_code_kind(arch, built);
    int major = toolkit_version / 1000;
    int minor = toolkit_version % 1000 / 10;
    if (kind == GPU_CODE_NONE && major >= 13)
        return fail_measure(error, "the GPU is sm_%d, which is older than CUDA %d.%d supports",
                            arch, major, minor);
    if (kind == GPU_CODE_NONE)
        return fail_measure(error,
                            "the GPU is sm_%d, which this program has no code for: build it with "
                            "-DMATHAUDIT_ARCHITECTURES=%d",
                            arch, arch);
    return kind == GPU_CODE_MACHINE || driver_version >= toolkit_version ||
           fail_measure(error,
                        "on sm_%d the driver has to compile the PTX of CUDA %d.%d, and it is only "
                        "for CUDA %d.%d: update it, or build with -DMATHAUDIT_ARCHITECTURES=%d",
                        arch, major, minor, driver_version / 1000, driver_version % 1000 / 10,
                        arch);
}

const char *cuda_error_advice(int status) {
    switch (status) {
    case cudaErrorUnsupportedPtxVersion:
        return ". The driver has to compile this PTX, and is older than the toolkit that wrote it: "
               "update the driver, give --nvcc an older toolkit, or use --backend emu";
    case cudaErrorInsufficientDriver:
        return ". Update the driver to one for CUDA " BUILD_CUDA_VERSION;
    default:
        return "";
    }
}
