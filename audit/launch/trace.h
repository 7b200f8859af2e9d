// What one run of a user's program did on the device. The library inside the program saves it as it
// goes, so a crash or a kill loses no finding.
#pragma once

#include "launch/compare.h"
#include "launch/site.h"

typedef enum {
    STOP_FAULT,       // out of bounds, a failed assertion, a trap, a barrier that some threads miss
    STOP_HANG,        // a launch that does not end
    STOP_UNSUPPORTED, // a call or an instruction that is not modelled, or a kernel with no PTX
    STOP_TIMEOUT,     // the job's deadline came, in a launch that may or may not have ended
} StopKind;

typedef struct {
    StopKind kind;
    const char *kernel; // demangled; NULL for a call of the host's
    const char *file;   // NULL if it has no line
    int line;
    const char *text; // whole but for the kernel: what happened, in which thread, and where
} Stop;

typedef struct {
    const char *mnemonic; // "fma.rn.ftz.f32", from instruction_kind()
    uint64_t threads;
    uint64_t warps; // with at least one thread active
} InstructionCount;

// What some launches executed, for estimates of speed.
typedef struct {
    uint64_t launches;
    uint64_t blocks;
    uint64_t threads;
    InstructionCount **instructions;
    uint64_t bytes_read; // of global memory, and at most its size for each buffer and launch
    uint64_t bytes_written;
    uint64_t extra_lines; // as in EmuAllocation
    double seconds;       // on the back end
    double spread;        // how uncertain `seconds` is, where replays were timed
} Workload;

// A kernel in one variant, over the compared launches.
typedef struct {
    const char *variant;
    Difference difference; // its verdict takes noise and `stop` into account
    uint64_t first_launch; // that had this verdict, counted from 1
    Stop *stop;            // of the first replay that did not end
    Workload work;         // of the replays that ended
    Workload precise_work; // of the same launches in the first variant
    MathSite **cure;       // what has to be precise for the compared launches to pass
    SiteSighting **blame;  // the guilty part of the cure
    bool is_incurable;     // some launch fails even with every site precise
} VariantTrace;

typedef struct {
    const char *name; // demangled
    const char *key;  // the same in every run of the program, and for no other kernel
    Workload work;    // every launch, in the variant that drove
    uint64_t longest; // the steps of its longest block
    MathSite **sites; // that ran, if a variant but the first drove with nothing made precise
    uint64_t compared;
    Difference noise;
    bool has_race;           // it has noise that no atomic accounts for
    VariantTrace **variants; // each but the first, once a launch has been compared
} KernelTrace;

typedef struct {
    KernelTrace **kernels; // in the order of their first launches
    // What ended the variant that drove. After a fault the program goes on with CUDA's sticky
    // error. Otherwise it exits with status 3.
    Stop *stop;
    const char **caveats;
    const char **binaries;    // the executables and libraries whose kernels it asked for
    SiteSighting **sightings; // of the job's probed sites, once for each unit in which they ran
    const char *copies_sha256;
    int processes; // that used CUDA: 0 if the stand-in was never called
    bool finished; // each of them reached exit()
} Trace;

// Joins the traces of the program's processes.
const Trace *trace_read(const char *folder, GError **error);

typedef enum { PHASE_HOST, PHASE_LAUNCH, PHASE_REPLAY, PHASE_BLAME } LaunchPhase;

// Where a process is now. It lies in a mapped file, so it is current even after a kill.
typedef struct {
    LaunchPhase phase;
    int variant; // that is running
    uint64_t launches;
    double share_done; // of the present launch, about once a second
    char kernel[1024]; // the latest to be launched
    char copies_sha256[72];
} Heartbeat;

// That of the first process that is in a launch, or else of the last. False if there is none yet.
bool heartbeat_read(const char *folder, Heartbeat *heartbeat);

// The side of the program. Each of its processes has one.
typedef struct {
    Trace trace;
    Heartbeat *heartbeat;
    int number; // in the order in which the processes first used CUDA
    char *path;
    uint64_t saves;
    int64_t next_save;
} TraceWriter;

bool trace_open(TraceWriter *writer, const char *folder, GError **error);

// Unless it is `urgent`, a long run saves only so often that it costs little of its time.
bool trace_save(TraceWriter *writer, bool urgent, GError **error);

void trace_add_caveat(Trace *trace, const char *caveat);
InstructionCount *workload_count(Workload *work, const char *mnemonic);
void workload_add(Workload *total, const Workload *part);
