// A stand-in for the shared CUDA runtime, which `mathaudit run` loads into a user's program. Every
// call is carried out at once under one lock, which is one of the orders that streams allow.
#pragma once

#include "launch/auditor.h"
#include "launch/copies.h"
#include "launch/kinds.h"

#include <cuda_runtime_api.h>

// As an H100 has them.
enum {
    DEVICE_SM_COUNT = 132,
    DEVICE_BLOCK_THREADS = 1024,
    DEVICE_SM_THREADS = 2048,
    DEVICE_SM_BLOCKS = 32,
    DEVICE_BLOCK_SHARED = 48 << 10,
    DEVICE_OPT_IN_SHARED = 227 << 10,
    DEVICE_SM_SHARED = 228 << 10,
    DEVICE_RESERVED_SHARED = 1 << 10,
    DEVICE_TEXTURE_ALIGNMENT = 512,
};
#define DEVICE_MEMORY_BYTES ((size_t)85017493504)

typedef struct {
    LaunchAuditor auditor;
    EmuMemory *memory;
    CopyLog *copies;
    GString *printed;   // by kernels, and held back until the host waits for them
    cudaError_t sticky; // of a fault, after which every call fails
    pid_t owner;        // the process that started the runtime
    size_t device_bytes;
    bool has_streams; // the program has made one
} Runtime;

extern Runtime runtime;

// state.c

GRecMutexLocker *runtime_lock(void);

// Makes an error the thread's last, and returns it.
cudaError_t answer(cudaError_t status);
void errors_reset(void);

// Saves the trace for the last time.
void runtime_finish(void);

// End the program, once the runtime is entered. The first also puts the reason in the trace, which
// makes the verdict `unknown`.
G_NORETURN void runtime_give_up(const char *kernel, const char *format, ...) G_GNUC_PRINTF(2, 3);
G_NORETURN void runtime_exit(void);

// With no trace to write to, only the program's standard error is left.
G_NORETURN void runtime_die(const GError *error);

// runtime.c

// Locks, and starts the runtime at the first call.
GRecMutexLocker *runtime_enter(void);

#define ENTER()                                                                                    \
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = runtime_enter();                             \
    REQUIRE(!runtime.sticky, runtime.sticky)

#define REQUIRE(condition, status)                                                                 \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return answer(status);                                                                 \
    } while (0)

#define REQUIRE_VALID(condition) REQUIRE(condition, cudaErrorInvalidValue)
#define REQUIRE_DEVICE(device) REQUIRE((device) == 0, cudaErrorInvalidDevice)
#define REQUIRE_STREAM(stream) REQUIRE(stream_exists(stream), cudaErrorInvalidResourceHandle)

// The host has waited for the device: it now sees what kernels printed and wrote in its memory.
cudaError_t runtime_synchronize(void);

// What a generated stub does for each function that is not modelled.
G_NORETURN void runtime_lacks(const char *function);

// buffer.c

static inline size_t rounded_up(size_t size, size_t step) {
    return (size + step - 1) / step * step;
}

typedef enum {
    BUFFER_DEVICE,
    BUFFER_VARIABLE,
    BUFFER_ARRAY,
    BUFFER_MANAGED,
    BUFFER_PINNED,
    BUFFER_REGISTERED,
} BufferKind;

typedef struct {
    EmuAllocation *allocation;
    BufferKind kind;
    unsigned flags;
    bool is_variable; // its module owns the bytes
    bool is_unseen;   // the device has written to it since the host last looked
    bool was_written; // by the device, if it is managed or mapped
    uint32_t kinds;   // as in BufferPair
} DeviceBuffer;

cudaError_t buffer_new(void **address, size_t size, BufferKind kind, unsigned flags);
cudaError_t buffer_free(void *address, BufferKind kind);
DeviceBuffer *buffer_add(EmuAllocation *allocation, BufferKind kind, unsigned flags);
DeviceBuffer *buffer_adopt(EmuAllocation *variable);

// The buffer that holds the address, or NULL.
DeviceBuffer *buffer_at(const void *address);

void buffer_note_written(DeviceBuffer *buffer);

// Logs the managed and mapped memory that the device has written, as the host may now read it.
void buffers_show(bool is_last);
void buffers_show_at_exit(void);
void buffers_reset(void);
void log_readback(const Readback *readback);
void log_launch(void);

// copy.c

// Rows of bytes, in slices.
typedef struct {
    const void *start;
    size_t pitch;
    size_t slice_pitch;
} ByteBox;

cudaError_t copy_box(ByteBox to, ByteBox from, struct cudaExtent extent, enum cudaMemcpyKind kind);

// stream.c

bool stream_exists(cudaStream_t stream);

// For a call that does not wait: the status of its work, unless the stream is no stream.
#define ON_STREAM(stream, work)                                                                    \
    ENTER();                                                                                       \
    REQUIRE_STREAM(stream);                                                                        \
    return work

// For one that does.
#define AND_WAIT(work)                                                                             \
    ENTER();                                                                                       \
    cudaError_t status = work;                                                                     \
    return status ? status : runtime_synchronize()

// module.c

typedef struct RegisteredModule RegisteredModule;

typedef struct {
    RegisteredModule *module;
    const char *symbol;
    AuditedKernel audited;
    const EmuKernelInfo *info;
    int max_dynamic_shared; // or -1 for the default
    int carveout;
    Pointee *pointees; // for each parameter, from its first launch on
} RegisteredKernel;

// By the address of its host stub or by its handle, ready to launch; NULL if it is neither.
RegisteredKernel *kernel_of(const void *function);

// By the address of its host shadow, or NULL.
EmuAllocation *variable_of(const void *symbol);
void variables_reset(void);

// kinds.c

// Before a launch, and after it with the counts of its instructions.
void kinds_declare(RegisteredKernel *kernel, const uint8_t *parameters);
void kinds_note(const GArray *counts);

// machine.c

LaunchMachine *emulator_machine(void);
EmuModule *module_emulated(const LoadedModule *module);
void module_reset_variables(const LoadedModule *module);

const EmuKernelInfo *machine_translate(AuditedKernel *kernel, GError **error);

// Runs the launch as the job asks. Returns the sticky error of a fault.
cudaError_t machine_run(AuditedKernel *kernel, const EmuLaunch *request);

// texture.c

void textures_prepare(void);
const char *texture_sample(const EmuFetch *fetch, uint32_t channels[4], void *context);

// array.c

struct cudaArray {
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent; // in elements, with 0 for a dimension that it lacks
    unsigned flags;
    void *bytes;
};

bool array_exists(cudaArray_const_t array);

// 0 if CUDA has no such format.
size_t format_bytes(const struct cudaChannelFormatDesc *format);
