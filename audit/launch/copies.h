// A log of what a program got back from the device, and the comparison of two runs by their logs.
#pragma once

#include "launch/compare.h"

typedef struct {
    Difference difference; // its verdict takes noise and `unmatched` into account
    Difference noise;
    uint64_t compared;  // copies, and looks at managed or mapped memory
    uint64_t unmatched; // those that only one of the runs made: the program took another path
    bool is_threaded;   // so each run has an order of its own
    bool skips_waits;   // the views at waits were noise, and those at the buffers' ends counted
} EndToEnd;

// Compares the run in the folder `other` with that in `precise`. `again` holds a second run of
// precise, or is NULL; where that differs too, a difference is only noise.
bool copies_compare(const char *precise, const char *other, const char *again,
                    const Tolerance *tolerance, EndToEnd *result, GError **error);

// The side of the program.
typedef struct CopyLog CopyLog;

// A word of a copy that may be an address. A GPU's differ from run to run, so two such words with
// the same target compare equal.
typedef struct {
    uint64_t place; // in the copy
    uint64_t target;
} CopiedPointer;

// What the host gets other than by a copy is a view, and is in no hash. Once several threads
// launch, what a buffer holds at one's wait may depend on how far the others have got. So managed
// and mapped memory is logged in two ways, of which a comparison takes one.
typedef enum {
    READ_COPY,
    READ_PRINTED,
    READ_AT_WAIT,
    READ_AT_END, // of the buffer's life; counts where threads are seen to make noise of the others
} ReadKind;

typedef struct {
    const uint8_t *bytes;
    const uint8_t *tags; // or NULL
    size_t size;
    size_t buffer_size; // with `offset`, what pairs it with the same copy of another run
    size_t offset;
    ReadKind how;
    uint32_t kinds;         // as in BufferPair
    bool lacks_tags;        // likewise
    const GArray *pointers; // of CopiedPointer, by place; or NULL
} Readback;

// A program that waits after each of many launches would fill the disk with views. Past a budget,
// only ever rarer waits are logged.
typedef struct {
    size_t logged;
    uint64_t waits;
} ViewBudget;

// Counts a wait.
bool views_are_due(ViewBudget *budget);

// With no folder it only keeps the hash.
CopyLog *copy_log_open(const char *folder, int process, GError **error);
bool copy_log_add(CopyLog *log, const Readback *readback, GError **error);

// Called by the program's thread that launches.
bool copy_log_note_launch(CopyLog *log, GError **error);

// Of every byte copied so far.
void copy_log_sha256(const CopyLog *log, char text[static 65]);
void copy_log_free(CopyLog *log);
