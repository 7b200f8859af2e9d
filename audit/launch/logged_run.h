// The copies that one run logged, and the search among them for the partner of another run's.
#pragma once

#include "launch/copy_row.h"

typedef struct {
    const CopyRow *row;
    const uint8_t *bytes;
    guint rank; // of its thread among those that made copies, from the oldest
} LoggedCopy;

typedef struct {
    const uint8_t *precise;
    const uint8_t *other;
    uint32_t kinds;
    Difference difference;
} KnownDifference;

// The copies stand in queues of those with the same place and size.
typedef struct {
    GPtrArray *files;
    GArray *copies;       // of LoggedCopy, in order
    GHashTable *queues;   // by CopyRow, an array with a GQueue of LoggedCopy for each thread
    GHashTable *partners; // by a thread of the first run, this one's that gave its last partner
    bool is_concurrent;   // several threads or processes made copies, or may have
    bool has_launchers;   // several threads launched
    bool has_ends;        // it logged some READ_AT_END
    bool has_strayed;     // some partner came from another thread than the last, or out of turn
    uint64_t searched;    // bytes, beyond the next few copies of each thread
    KnownDifference recent[RECENT_COPIES]; // by hash_row()
} LoggedRun;

// A NULL folder gives an empty run. With `is_loose`, copies pair whatever their buffers' sizes.
bool logged_run_read(LoggedRun *run, const char *folder, ReadKind left_out, bool is_loose,
                     GError **error);
void logged_run_clear(LoggedRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoggedRun, logged_run_clear)

// Pages of a mapped file count as memory once they have been read, and a log may be far larger.
void logged_run_forget(const LoggedRun *run);

// Threads run at any pace, but most keep to their own work. Those of a pool keep to nothing.
typedef enum {
    PARTNER_IN_TURN, // next of the thread that gave the last or, if that is not close, of any
    PARTNER_AHEAD,   // or else a close one that comes later
    PARTNER_CLOSEST, // of all those
} PartnerChoice;

// Compares a copy with its partner in `run`, and uses that up. Returns false if there is none.
bool logged_run_take_partner(LoggedRun *run, const LoggedCopy *copy, const Tolerance *tolerance,
                             PartnerChoice choice, Difference *difference);
