// What the host, the checks inside a guarded kernel and the kernels over saved pages share in
// device memory. Compiled for host and device.
#pragma once

#include "launch/elements.h"

enum {
    PAGE_BYTES = 4096,
    PAGE_TAGS = PAGE_BYTES / STORED_UNIT,
    SEGMENT_SLOTS = 2048,
    PAGE_THREADS = 128, // of a block of pages.cu, in which each warp takes a page at a time
};

// A buffer, as the device sees it. Its pages are counted from its start.
typedef struct {
    uint8_t *start;
    uint64_t size;
    uint32_t first_page;   // in the pool's `slot_of`
    uint32_t kinds_stored; // a bit for each Stored that guarded kernels put there
    uint8_t declared;      // unless 0, the tag of a value that is stored with no type
    uint8_t was_read;
    uint8_t is_whole;  // every page is saved, or is about to be
    uint8_t is_summed; // a checksum covers it, in case a write goes past the guard
    uint8_t is_hosts;  // too, so its other threads may be writing beside the kernel
} WatchedRange;

typedef struct {
    uint8_t before[PAGE_BYTES];
    uint8_t kept[PAGE_BYTES]; // what the precise build left, if `is_kept`; else that is `before`
    uint8_t tags[PAGE_TAGS];
    uint32_t range;
    uint32_t page;
    uint32_t is_kept;
    uint32_t padding[29];
} PageSlot;

// An entry of `slot_of` is one of these, or FIRST_SLOT more than the number of the page's slot.
enum { PAGE_UNSAVED, PAGE_BEING_SAVED, PAGE_WITHOUT_ROOM, FIRST_SLOT };

typedef struct {
    WatchedRange *ranges; // by address
    uint32_t *slot_of;
    PageSlot **segments;
    uint32_t *used; // slots asked for, which may be more than there are
    uint32_t range_count;
    uint32_t page_count;
    uint32_t capacity;
} PagePool;

// The tags of a saved page.
typedef struct {
    uint64_t hash; // 0 if nothing was stored
    uint32_t range;
    uint32_t page;
} PageSummary;

// The parameter of each kernel of pages.cu.
typedef struct {
    PagePool pool;
    void *results;
    uint32_t first; // slot
    uint32_t end;
    Tolerance tolerance;
    bool restores_all; // and not only what is tagged, in ranges that are the host's too
} PageJob;

typedef enum {
    GUARD_PASSED,
    // These three are let through once the precise build has done the same.
    GUARD_STRAY_LOAD,
    GUARD_STRAY_STORE, // just outside a buffer, where the GPU does not mind
    GUARD_STRAY_INDEX, // into shared or local memory
    GUARD_WILD_STORE,
    GUARD_MISALIGNED,
    GUARD_TRAP,
    GUARD_ASSERT,
    GUARD_ENDLESS,
    GUARD_OUT_OF_TIME,
    GUARD_NO_ROOM,
} GuardEvent;

// An argument of printf(), as in EmuPrintedValue.
typedef struct {
    uint64_t thread;
    double real;
    uint64_t integer;
} PrintedArgument;

// The blocks of a grid that run, numbered along x, then y, then z. The others exit at once.
typedef struct {
    uint64_t first;
    uint64_t count; // 0 for all
} GridSlice;

typedef struct __attribute__((aligned(16))) {
    uint64_t check;  // its number plus 1, or 0 for no place
    uint64_t thread; // its number in its block, and above 10 bits the block's in the grid
} GuardPlace;

// A guarded kernel's variable GUARD_STATE. The host fills it before a launch and reads it after.
#define GUARD_STATE "mathaudit_guard"
typedef struct {
    GridSlice slice; // a sliced kernel has only this
    PagePool pool;
    PrintedArgument *printed;
    uint64_t nanoseconds_allowed;
    uint32_t printed_room;
    uint32_t turns_allowed; // of loops, in one thread's call of one function
    uint32_t tolerated;     // a bit for each GuardEvent
    uint32_t shared_end;
    uint32_t zero; // which ptxas cannot know

    uint32_t printed_count;
    uint32_t most_turns;
    uint32_t strays; // a bit for each tolerated event that came about
    uint32_t event;  // the first that was not
    uint64_t started;
    uint64_t address;
    uint64_t stray_store; // the address of one that was tolerated
    GuardPlace place;
    GuardPlace stray_index; // any one of them, whether tolerated or not
} GuardState;

// Its variable GUARD_CHECKS has one of these for each check, all zero before a launch.
#define GUARD_CHECKS "mathaudit_checks"
typedef struct __attribute__((aligned(16))) {
    // A load keeps the range that it met first, and tests that in line. A store keeps the range's
    // number plus 1 in `start`, and a basic block sets that once it has run.
    uint64_t start;
    uint64_t size;
} CheckMemo;

enum { TURNS_BETWEEN_CHECKS = 256 };
