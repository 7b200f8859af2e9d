// Times the launch in hand in two variants, from the same memory.
#include "inject/shadow.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define ABSENCE "mathaudit_absence"

// Spins for some nanoseconds, and adds up the gaps of over 50 us in which it did not run.
static const char HOLD_PTX[] = ".version 8.0\n.target sm_75\n.address_size 64\n"
                               ".global .u64 " ABSENCE ";\n"
                               ".visible .entry hold(.param .u64 span) {\n"
                               ".reg .b64 %then, %now, %end, %gap, %sum; .reg .pred %is;\n"
                               "mov.u64 %then, %globaltimer; mov.u64 %sum, 0;\n"
                               "ld.param.u64 %end, [span]; add.u64 %end, %end, %then;\n"
                               "again: mov.u64 %now, %globaltimer;\n"
                               "sub.u64 %gap, %now, %then; mov.u64 %then, %now;\n"
                               "setp.gt.u64 %is, %gap, 50000; @%is add.u64 %sum, %sum, %gap;\n"
                               "setp.lt.u64 %is, %now, %end; @%is bra again;\n"
                               "st.global.u64 [" ABSENCE "], %sum; ret; }\n";

static LoadedModule *holder;

static bool hold(uint64_t nanoseconds) {
    holder = holder ?: module_load(HOLD_PTX, false, NULL, NULL);
    CUkernel kernel = holder ? module_kernel(holder, "hold", NULL) : NULL;
    return kernel && !cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, NULL,
                                     (void *[]){&nanoseconds}, NULL);
}

void hold_gpu(void) {
    hold(200000);
}

// A GPU gives busy processes about 2 ms each in turn, so this spins for longer than that.
static bool has_gpu_alone(void) {
    enum { SPAN = 5000000 };
    uint64_t absence = 0;
    if (hold(SPAN))
        cuMemcpyDtoH(&absence, module_variable(holder, ABSENCE, NULL), sizeof absence);
    return absence < SPAN / 20;
}

// Audits that share a GPU take turns at timing, as under ctest -j. Returns a file to close.
static int take_turn(void) {
    enum { PATIENCE_SECONDS = 1 };
    CUdevice device = 0;
    char bus[32] = "";
    if (cuCtxGetDevice(&device) || cuDeviceGetPCIBusId(bus, sizeof bus, device))
        return -1;
    g_autofree char *path = g_strdup_printf("%s/mathaudit-%s.lock", g_get_tmp_dir(), bus);
    int file = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644);
    for (double start = seconds_now();
         file >= 0 && flock(file, LOCK_EX | LOCK_NB) && seconds_now() - start < PATIENCE_SECONDS;)
        pause_since(start);
    return file;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Sorts the times, and tells whether the second best confirms the best. A kernel whose time depends
// on where its blocks land has several, and while they scatter the best may be still to come.
static bool has_settled(double *seconds, int count) {
    qsort(seconds, (size_t)count, sizeof *seconds, by_value);
    return count > 1 && seconds[1] < 1.02 * seconds[0] + 5e-7 &&
           seconds[count * 3 / 4] < 1.05 * seconds[0] + 2e-6;
}

enum { FEWEST_ROUNDS = 2, FEWEST_AT_FIRST = 5, MOST_LATER = 12, MOST_ROUNDS = 64 };

typedef struct {
    double seconds[2][MOST_ROUNDS]; // for each variant, from the best
    int count;
} TimedRounds;

// Returns whether both variants have settled.
static bool add_round(TimedRounds *rounds, const double seconds[2]) {
    int settled = 0;
    for (int which = 0; which < 2; which++) {
        rounds->seconds[which][rounds->count] = seconds[which];
        settled += has_settled(rounds->seconds[which], rounds->count + 1);
    }
    rounds->count++;
    return settled == 2;
}

// Times taken beside other processes stand only until there are better ones, with a spread that
// covers the whole gain.
static void add_times(Workload *totals[2], const TimedRounds *quiet, const TimedRounds *crowded) {
    bool has_none_good = totals[0]->spread >= totals[0]->seconds;
    bool is_good = quiet->count >= FEWEST_ROUNDS;
    const TimedRounds *rounds = is_good || !crowded->count ? quiet : crowded;
    if (!is_good)
        trace_add_caveat(&injection.auditor.writer.trace,
                         "other processes were using the GPU, so gains and shares of time may be "
                         "far off: run again when it is idle");
    for (int which = 0; which < 2 && (is_good || has_none_good); which++) {
        const double *seconds = rounds->seconds[which];
        if (is_good && has_none_good)
            totals[which]->seconds = totals[which]->spread = 0;
        totals[which]->seconds += seconds[0];
        totals[which]->spread +=
            is_good ? seconds[1] - seconds[0] : MAX(rounds->seconds[0][0], rounds->seconds[1][0]);
    }
}

// Whatever else happens on a GPU only adds time, so the best round counts. That is not enough for a
// kernel that outlasts a process's turn, so its rounds count only if the GPU is idle around them. A
// kernel's first launch gets more rounds than the later ones, whose errors average out.
void time_replays(LaunchMachine *machine, const LaunchAttempt attempts[2], Workload *totals[2]) {
    bool is_first = totals[0]->launches <= 1;
    TimedRounds quiet = {0};
    TimedRounds crowded = {0};
    int turn = -1;
    double start = seconds_now();
    bool has_run = !shadow_is_sliced();
    bool was_alone = true;
    for (int round = 0; has_run && round < (is_first ? MOST_ROUNDS : MOST_LATER); round++) {
        double seconds[2] = {0, 0};
        for (int i = 0; has_run && i < 2; i++) {
            int which = (round + i) % 2;
            machine->restore(machine);
            has_run =
                machine_run(attempts[which].module, attempts[which].kernel, &seconds[which], NULL);
        }
        if (!has_run)
            break;
        bool is_long = MAX(seconds[0], seconds[1]) > 0.5e-3;
        bool is_alone = !is_long || has_gpu_alone();
        bool is_quiet = !is_long || (was_alone && is_alone);
        bool is_settled = add_round(is_quiet ? &quiet : &crowded, seconds) && is_quiet;
        was_alone = is_alone;
        if (is_long && !round) {
            turn = take_turn();
            start = seconds_now();
        }
        double budget = (is_first ? 0.3 : 0.03) * (is_settled ? 1 : 3);
        if ((is_settled && (!is_first || quiet.count >= FEWEST_AT_FIRST)) ||
            (round + 1 >= FEWEST_ROUNDS && seconds_now() - start > budget))
            break;
    }
    if (turn >= 0)
        close(turn);
    if (has_run)
        add_times(totals, &quiet, &crowded);
}
