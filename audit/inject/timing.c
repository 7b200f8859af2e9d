// Times the launch in hand in two variants, from the same memory.
#include "inject/shadow.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const char HOLD_PTX[] = ".version 8.0\n.target sm_75\n.address_size 64\n"
                               ".visible .entry hold() {\n"
                               ".reg .b64 %now, %end; .reg .pred %is_early;\n"
                               "mov.u64 %end, %globaltimer; add.u64 %end, %end, 200000;\n"
                               "again: mov.u64 %now, %globaltimer;\n"
                               "setp.lt.u64 %is_early, %now, %end; @%is_early bra again;\n"
                               "ret; }\n";

void hold_gpu(void) {
    static LoadedModule *module;
    module = module ?: module_load(HOLD_PTX, false, NULL, NULL);
    CUkernel hold = module ? module_kernel(module, "hold", NULL) : NULL;
    if (hold)
        cuLaunchKernel((CUfunction)hold, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}

// Audits that share a GPU take turns at timing, as under ctest -j. Returns a file to close.
static int take_turn(void) {
    enum { PATIENCE_SECONDS = 3 };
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

// Sorts the times, and tells whether the second best confirms the best.
static bool has_settled(double *seconds, int count) {
    qsort(seconds, (size_t)count, sizeof *seconds, by_value);
    return count > 1 && seconds[1] < 1.02 * seconds[0] + 5e-7;
}

// Whatever else happens on a GPU only adds time, so the best round counts. The order alternates. A
// kernel's first launch gets more rounds than the later ones, whose errors average out.
void time_replays(LaunchMachine *machine, const LaunchAttempt attempts[2], Workload *totals[2]) {
    enum { FEWEST = 2, FEWEST_AT_FIRST = 5, MOST = 12 };
    if (shadow_is_sliced())
        return;
    bool is_first = totals[0]->launches <= 1;
    double seconds[2][MOST];
    int rounds = 0;
    int turn = take_turn();
    double start = seconds_now();
    bool has_run = true;
    for (bool is_done = false; has_run && !is_done;) {
        for (int i = 0; has_run && i < 2; i++) {
            int which = (rounds + i) % 2;
            machine->restore(machine);
            has_run = machine_run(attempts[which].module, attempts[which].kernel,
                                  &seconds[which][rounds], NULL);
        }
        rounds += has_run;
        int settled = has_settled(seconds[0], rounds) + has_settled(seconds[1], rounds);
        double budget = (is_first ? 0.3 : 0.03) * (settled == 2 ? 1 : 3);
        is_done = rounds == MOST || (rounds >= FEWEST && seconds_now() - start > budget) ||
                  (settled == 2 && (!is_first || rounds >= FEWEST_AT_FIRST));
    }
    if (turn >= 0)
        close(turn);
    for (int which = 0; has_run && which < 2; which++) {
        totals[which]->seconds += seconds[which][0];
        totals[which]->spread += seconds[which][1] - seconds[which][0];
    }
}
