// Runs whole CUDA kernels on the CPU, with the bits that a Hopper GPU gives. A device address is a
// host address, so pointers inside buffers need no translation. Call it from one thread at a time.
#pragma once

#include "core/stored.h"
#include "emu/machine.h"

typedef struct {
    char *name; // for messages
    uint8_t *bytes;
    size_t size;
    bool is_constant; // kernels may not write it

    // Of the latest launch. Threads of a block that read one address together count once.
    uint64_t bytes_read;
    uint64_t bytes_written;
    uint64_t extra_lines; // cache lines past the first that warps' accesses touched, by a sample

    // NULL, or the caller's array of a Stored for every STORED_UNIT bytes, rounded up. Each store
    // sets its entries, and nothing clears them.
    uint8_t *stored;
    _Atomic uint32_t kinds_stored; // a bit for each Stored that the latest launch put there
    uint8_t declared;              // unless 0, what `stored` gets in place of STORED_BITS
} EmuAllocation;

// The memory that kernels may touch. Any other access is a fault.
typedef struct EmuMemory EmuMemory;

EmuMemory *emu_memory_new(void);
void emu_memory_free(EmuMemory *memory);

// The bytes stay the caller's. Leave gaps between allocations, or an overrun lands in a neighbour.
EmuAllocation *emu_memory_add(EmuMemory *memory, void *bytes, size_t size, const char *name);
void emu_memory_remove(EmuMemory *memory, EmuAllocation *allocation);

// The allocation that holds the address, or NULL.
EmuAllocation *emu_memory_find(const EmuMemory *memory, const void *address);

// Of EmuAllocation, by address. Modules' variables and the heap of malloc() are among them, so
// saving and restoring these saves and restores all that a launch can change.
const GPtrArray *emu_memory_allocations(const EmuMemory *memory);

typedef struct EmuModule EmuModule;
typedef struct EmuKernel EmuKernel;

// Gives a variable storage that is already in the memory, or returns NULL for storage of its own.
typedef void *(*EmuBinder)(const char *name, size_t size, void *context);

// Copies `ptx`, and adds its __device__, __constant__ and __managed__ variables to `memory`, which
// must outlive the module. `bind` may be NULL. What it binds keeps its contents, which is how two
// builds of one unit share their variables. It is not asked about the compiler's strings and
// tables. The address of a function depends on its name alone, so it holds in every module.
EmuModule *emu_module_load(const char *ptx, EmuMemory *memory, EmuOptions options, EmuBinder bind,
                           void *context, GError **error);
void emu_module_free(EmuModule *module);

// For the names of kernels, and the source lines of instructions.
PtxModule *emu_module_ptx(const EmuModule *module);

// By its name in the PTX; NULL if there is none.
EmuAllocation *emu_module_variable(const EmuModule *module, const char *name);

// Translates it on first use. It belongs to the module. An instruction that is not modelled is no
// error here: it stops a launch that reaches it.
EmuKernel *emu_module_kernel(EmuModule *module, const char *name, GError **error);

typedef struct {
    size_t offset;
    size_t size;
} EmuParameter;

typedef struct {
    int parameter_count;
    const EmuParameter *parameters;
    size_t parameter_bytes;
    size_t shared_bytes; // static
    size_t local_bytes;
    unsigned max_threads; // of a block: 1024, or less by __launch_bounds__
    const char *caveat;   // as from emu_function_caveat()
    bool polls;           // a loop reads global memory by `volatile` or an atomic
} EmuKernelInfo;

const EmuKernelInfo *emu_kernel_info(const EmuKernel *kernel);

// An EmuCount for each instruction of the kernel and of what it may call, summed over the launches
// with `counts` since the last call. Free the array.
GArray *emu_kernel_take_counts(EmuKernel *kernel);

// The type that a launch would give to each value that a function stores. For each instruction that
// it knows, `note` is called with the place and size of each value within the access.
typedef void (*EmuStoreNote)(const PtxInstruction *store, size_t offset, size_t bytes, Stored kind,
                             void *context);
void emu_type_stores(PtxModule *module, PtxFunction *function, EmuStoreNote note, void *context);

typedef struct {
    unsigned x, y, z;
} EmuDim;

// One thread's `tex` instruction.
typedef struct {
    uint64_t texture; // the cudaTextureObject_t
    int dimensions;
    bool by_index;           // the coordinates are integers, as in tex1Dfetch()
    uint32_t coordinates[3]; // their bits
    bool is_layered;         // the layer's number follows them
} EmuFetch;

// Fills four channels and returns NULL, or says what is not modelled. Any thread may call it.
typedef const char *(*EmuSampler)(const EmuFetch *fetch, uint32_t channels[4], void *context);

typedef struct {
    EmuDim grid; // the caller has checked these three against the device's limits
    EmuDim block;
    size_t shared_bytes;    // dynamic
    const void *parameters; // laid out as EmuKernelInfo says
    int threads;            // of the host; 0 for all cores
    bool reversed;          // runs blocks and warps in another order, to measure noise
    bool counts;            // for emu_kernel_take_counts()
    uint64_t max_work;      // of one block, in the unit of EmuOutcome; 0 for 2^30
    double max_seconds;     // of the launch; 0 for no limit
    void *workspace;        // for a cooperative launch: an allocation of 8 zeroed bytes; else NULL
    EmuSampler sample;      // or NULL
    void *context;
    // Called about once a second on the calling thread, with the share of blocks done; or NULL.
    void (*progress)(double share, void *context);
} EmuLaunch;

typedef enum {
    LAUNCH_OK,
    LAUNCH_OUT_OF_BOUNDS, // a stack overflow too
    LAUNCH_MISALIGNED,
    LAUNCH_TRAP,
    LAUNCH_ASSERT,
    LAUNCH_BARRIER, // not all threads reach it
    LAUNCH_ENDLESS, // a block passed `max_work`, or came back to the same state
    LAUNCH_OUT_OF_TIME,
    LAUNCH_NOT_MODELLED,
} EmuStatus;

// An argument of printf(), in the member that suits it. A hash of the format comes before them.
typedef struct {
    double real;
    uint64_t integer;
} EmuPrintedValue;

typedef struct {
    EmuStatus status;

    // Unless it is LAUNCH_OK: the first block in order that stopped, and where.
    EmuDim block;
    EmuDim thread;
    const PtxFunction *function;
    const PtxInstruction *instruction; // or NULL
    char *message; // what happened, with the source line; without the kernel, block and thread

    GString *printed;       // by printf(), block after block
    GArray *printed_values; // of EmuPrintedValue, thread after thread whatever order they ran in
    GPtrArray *caveats;     // of strings: the kernel's own, and those that this launch gave rise to
    bool order_matters;     // it ran atomics whose results depend on their order
    uint64_t work;          // the most operations that a block took
} EmuOutcome;

// Unless blocks race without atomics or `volatile`, nothing depends on `launch->threads`.
EmuOutcome emu_launch(EmuKernel *kernel, const EmuLaunch *launch);
void emu_outcome_clear(EmuOutcome *outcome);
