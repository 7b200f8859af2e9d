// The memory that running code can reach. Global memory lies at host addresses, and each other kind
// in a window above them, so one address serves every space and each access is checked.
#pragma once

#include "emu/lanes.h"
#include "emu/launch.h"

enum { MAX_CALL_DEPTH = 1000, MAX_CALL_WORDS = 1024 }; // of parameters, at 32 bits each

typedef enum {
    WINDOW_GLOBAL,
    WINDOW_LOCAL, // with a part for each depth of calls
    WINDOW_SHARED,
    WINDOW_PARAMETERS,
    WINDOW_CODE,
    WINDOW_TABLES, // with a part for each variable of a swept function
} Window;

enum { WINDOW_SHIFT = 56, PART_SHIFT = 40 };

// It lies in the middle of its part, so that an index of 32 bits, however wild, reaches no other.
PORTABLE uint64_t window_address(Window window, uint64_t part) {
    return (uint64_t)window << WINDOW_SHIFT | (2 * part + 1) << (PART_SHIFT - 1);
}

typedef struct {
    EmuAllocation allocation;
    uint64_t start;    // its address on the device
    size_t number;     // its place among all, during a launch
    const void *owner; // the module whose variable it is, or NULL
    void *owned;       // or NULL
} Region;

struct EmuMemory {
    GPtrArray *regions; // by address
    Region *heap;       // or NULL
};

// Adds zeroed bytes that the memory owns, at their own address if `start` is 0. NULL if the host
// has no room.
Region *region_new(EmuMemory *device, size_t size, const char *name, uint64_t start);

// The last region that starts at or below the address, or NULL.
Region *region_below(const EmuMemory *device, uint64_t address);

// Word w of lane l is words[w * lanes + l], so that one address in all lanes is a row.
typedef struct {
    uint32_t *words;
    size_t size;
    size_t capacity;
} Locals;

// What one host thread did to a region.
typedef struct {
    uint64_t read;
    uint64_t written;
    uint64_t extra_lines;
    bool has_deferred; // atomics on it have yet to be applied
} Traffic;

// How the addresses of an access lie, in bytes from that of the lowest lane.
typedef struct {
    bool is_known;
    bool is_dense; // each lane is `pitch` after the one before, and there are no distances
    bool is_near;  // all fit in `distances`
    int32_t low, high;
    uint32_t bits;    // that any distance has
    int32_t pitch;    // from a lane to the next, in the chunks of `regular`
    uint32_t regular; // a bit for each chunk
    uint32_t same;    // chunks with one address
    size_t count;     // lanes, with those of such a chunk taken as one
    _Alignas(CACHE_LINE) int32_t distances[TILE_LANES]; // 0 for idle lanes
} Spread;

enum { SPREADS = 4 };

typedef struct {
    const EmuMemory *device;
    Region shared;
    Region parameters;
    size_t lanes;
    bool reversed;    // of lanes that write one address, the lowest wins
    Traffic *traffic; // by region; NULL outside a launch
    void (*apply_deferred)(void *context);
    void *context;
    uint64_t stores; // how many there have been
    bool has_raced;  // lanes wrote different values to one address
    size_t bad_lane; // after a failure
    size_t depth;
    size_t deepest;
    Locals stack[MAX_CALL_DEPTH];
    Spread spreads[SPREADS];
} Memory;

// All of an access that is known before it runs. Its address is base + index * scale + offset.
typedef struct {
    uint8_t bytes;
    uint8_t alignment; // of the vector that it starts
    uint8_t whole;     // the bytes of the vector that it is part of
    uint8_t stored;    // a Stored
    uint8_t spread;    // which of the memory's it uses
    bool repeats;      // the last access to use that had the same index, or else the same base
    bool is_signed;    // the index
    bool is_shared;    // the instruction says so
    int32_t scale;     // 0 for no index
} AccessPlan;

typedef struct {
    const Row *base;
    const Row *index;
    uint64_t offset;
    AccessPlan plan;
} Access;

typedef enum { LOAD_FAILED, LOAD_UNIFORM, LOAD_ROW } LoadResult;

// Both fail on a bad address in any running lane. A load leaves a value that every lane shares in
// the chunk `shared`, and any others in the row `out`.
LoadResult memory_load(Memory *memory, const Access *access, const Lanes *lanes, void *out,
                       void *shared);
bool memory_store(Memory *memory, const Access *access, const Lanes *lanes, const Row *values);

// Why the last access failed.
char *memory_explain(const Memory *memory, const Access *access, bool is_store, EmuStatus *status);

// The bytes that an atomic of one lane changes, or NULL if it may not. `region` keeps the last one.
uint8_t *memory_reach(Memory *memory, const Access *access, size_t lane, const Region **region);

// Copies between regions. False if either part is out of bounds, or not aligned to 16 bytes.
bool memory_copy(Memory *memory, uint64_t to, uint64_t from, size_t bytes);

// One lane's view of memory. A bad address reads as 0, and text ends at one.
uint64_t memory_peek(const Memory *memory, uint64_t address, size_t lane, size_t bytes);
char *memory_string(const Memory *memory, uint64_t address, size_t lane);
