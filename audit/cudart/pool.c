// Stream-ordered allocation. A pool holds nothing back, so it is only its settings.
#include "cudart/runtime.h"

struct CUmemPoolHandle_st {
    uint64_t settings[cudaMemPoolAttrReleaseThreshold + 1];
};

#define NEW_POOL                                                                                   \
    {                                                                                              \
        { 0, 1, 1, 1, 0 }                                                                          \
    }

static struct CUmemPoolHandle_st default_pool = NEW_POOL;
static cudaMemPool_t current_pool = &default_pool;
static GSList *pools;

#define REQUIRE_POOL(pool) REQUIRE_VALID((pool) == &default_pool || g_slist_find(pools, pool))

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream) {
    ON_STREAM(hStream, buffer_new(devPtr, size, BUFFER_DEVICE, 0));
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream) {
    ON_STREAM(hStream, buffer_free(devPtr, BUFFER_DEVICE));
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream) {
    ENTER();
    REQUIRE_POOL(memPool);
    return cudaMallocAsync(ptr, size, stream);
}

static cudaError_t give_pool(cudaMemPool_t *to, cudaMemPool_t pool, int device) {
    REQUIRE_VALID(to);
    REQUIRE_DEVICE(device);
    *to = pool;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device) {
    ENTER();
    return give_pool(memPool, &default_pool, device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device) {
    ENTER();
    return give_pool(memPool, current_pool, device);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool) {
    ENTER();
    REQUIRE_POOL(memPool);
    return give_pool(&current_pool, memPool, device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps) {
    ENTER();
    REQUIRE_VALID(memPool && poolProps);
    if (poolProps->location.type != cudaMemLocationTypeDevice)
        runtime_lacks("cudaMemPoolCreate for memory that is not the device's");
    REQUIRE_DEVICE(poolProps->location.id);
    *memPool = g_memdup2(&(struct CUmemPoolHandle_st)NEW_POOL, sizeof default_pool);
    pools = g_slist_prepend(pools, *memPool);
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool) {
    ENTER();
    REQUIRE_VALID(g_slist_find(pools, memPool));
    pools = g_slist_remove(pools, memPool);
    current_pool = current_pool == memPool ? &default_pool : current_pool;
    g_free(memPool);
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep G_GNUC_UNUSED) {
    ENTER();
    REQUIRE_POOL(memPool);
    return cudaSuccess;
}

static size_t setting_bytes(enum cudaMemPoolAttr attribute, const char *call) {
    if (attribute > cudaMemPoolAttrReleaseThreshold)
        runtime_lacks(text_format("%s for a pool's usage", call));
    return attribute == cudaMemPoolAttrReleaseThreshold ? sizeof(uint64_t) : sizeof(int);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value) {
    ENTER();
    REQUIRE_POOL(memPool);
    REQUIRE_VALID(value && attr > 0 && attr <= cudaMemPoolAttrUsedMemHigh);
    size_t size = setting_bytes(attr, __func__);
    memcpy(&memPool->settings[attr], value, size);
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value) {
    ENTER();
    REQUIRE_POOL(memPool);
    REQUIRE_VALID(value && attr > 0 && attr <= cudaMemPoolAttrUsedMemHigh);
    size_t size = setting_bytes(attr, __func__);
    memcpy(value, &memPool->settings[attr], size);
    return cudaSuccess;
}
