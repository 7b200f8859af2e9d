// Allocates device memory that the GPU compresses. The runtime cannot, so this asks the driver.
#include "gpu/device.h"

#include <cuda.h>

static void *driver_function(const char *name) {
    void *function = NULL;
    cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, NULL);
    return function;
}

static bool driver_succeeded(CUresult status, const char *call, GError **error) {
    return status == CUDA_SUCCESS || fail_measure(error, "%s failed with error %d", call, status);
}

#define DRIVER(function) ((__typeof__(function) *)driver_function(#function))
#define DRIVER_CALL(error, function, ...)                                                          \
    driver_succeeded(DRIVER(function)(__VA_ARGS__), #function, error)

static bool describe_allocation(CUmemAllocationProp *properties, GError **error) {
    int device = 0;
    int compresses = 0;
    bool known = CUDA_CALL(error, cudaGetDevice, &device) &&
                 DRIVER_CALL(error, cuDeviceGetAttribute, &compresses,
                             CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED, device);
    *properties = (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                        .location = {CU_MEM_LOCATION_TYPE_DEVICE, device},
                                        .allocFlags.compressionType =
                                            compresses ? CU_MEM_ALLOCATION_COMP_GENERIC
                                                       : CU_MEM_ALLOCATION_COMP_NONE};
    return known;
}

bool compressible_allocate(CompressibleMemory *memory, size_t size, GError **error) {
    CUmemAllocationProp properties;
    size_t page = 0;
    if (!describe_allocation(&properties, error) ||
        !DRIVER_CALL(error, cuMemGetAllocationGranularity, &page, &properties,
                     CU_MEM_ALLOC_GRANULARITY_MINIMUM))
        return false;
    size = (size + page - 1) / page * page;
    CUdeviceptr address = 0;
    CUmemGenericAllocationHandle pages = 0;
    if (!DRIVER_CALL(error, cuMemAddressReserve, &address, size, 0, 0, 0))
        return false;
    *memory = (CompressibleMemory){(char *)address, size};
    if (!DRIVER_CALL(error, cuMemCreate, &pages, size, &properties, 0))
        return false;
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    bool mapped = DRIVER_CALL(error, cuMemMap, address, size, 0, pages, 0) &&
                  DRIVER_CALL(error, cuMemSetAccess, address, size, &access, 1);
    DRIVER(cuMemRelease)(pages); // the mapping keeps them
    return mapped;
}

void compressible_clear(CompressibleMemory *memory) {
    if (!memory->bytes)
        return;
    DRIVER(cuMemUnmap)((CUdeviceptr)memory->bytes, memory->size);
    DRIVER(cuMemAddressFree)((CUdeviceptr)memory->bytes, memory->size);
    *memory = (CompressibleMemory){0};
}
