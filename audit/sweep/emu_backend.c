// The emulator as a back end for sweeps.
#include "sweep/backend.h"

#include "compile/nvcc_option.h"
#include "config.h"
#include "sweep/fault.h"

// The timeout is counted in operations, so that a busy machine gives the same verdict.
enum { OPERATIONS_PER_SECOND = 1 << 23 };

typedef struct {
    const Runner *runner;
    EmuWorker *worker;
} Lane;

// A column holds a narrow integer with zeros above it, whatever its sign, and a bool is a byte.
static Type returned_as(Type result) {
    return result == TYPE_BOOL || result == TYPE_I8 ? TYPE_U8
           : result == TYPE_I16                     ? TYPE_U16
                                                    : result;
}

#define WORD_START "(^|[, ])"

static bool changes_optimisation(NvccOption option) {
    static const char lower_level[] = WORD_START "(-O ?|--opt-level[=, ]+)[012]|" WORD_START
                                                 "(-g|--device-debug)($|[, ])|-Ofc|-Ofast-compile";
    if (option.kind == NVCC_FOR_PTXAS)
        return option.value && g_regex_match_simple(lower_level, option.value, 0, 0);
    return g_strv_contains((const char *[]){"-G", "--device-debug", NULL}, option.name) ||
           (g_str_equal(option.name, "-Ofc") && g_strcmp0(option.value, "0") != 0);
}

// The emulator repeats ptxas's work at one level of optimisation only.
static bool check_ptxas_level(const char *const *flags, GError **error) {
    for (NvccOption option; *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        if (changes_optimisation(option))
            return fail_measure(
                error,
                "the emulator models ptxas only at its default level of optimisation, which %s%s%s "
                "changes. Drop that, or use --backend gpu",
                option.name, option.value ? " " : "", option.value ? option.value : "");
    }
    return true;
}

static bool load(Runner *runner, GError **error) {
    const Build *build = runner->build;
    const char *name = build_symbol(build, "subject");
    const char *const *flags = build->variant->flags;
    if (!check_ptxas_level(flags, error))
        return false;
    Signature signature = build->subject->signature;
    signature.result = returned_as(signature.result);
    int caveats = 0;
    runner->code = emu_function_load(build->ptx, name, &signature,
                                     (EmuOptions){.fmad = ptxas_may_fuse(flags),
                                                  .reading = runner->reading,
                                                  .caveat_count = &caveats},
                                     error);
    if (runner->code)
        runner->caveat = emu_function_caveat(runner->code);
    runner->other_readings = (1 << MIN(caveats, READING_BITS)) - 1;
    return runner->code != NULL;
}

static void unload(Runner *runner) {
    emu_function_free(runner->code);
}

static EmuWorker *worker_of(const Runner *runner) {
    EmuWorker *worker = emu_worker_new(runner->code);
    emu_worker_allow(worker, (int64_t)(runner->backend->timeout * OPERATIONS_PER_SECOND));
    return worker;
}

static void *open_lane(const Runner *runner, size_t rows G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED) {
    Lane *lane = g_new(Lane, 1);
    *lane = (Lane){runner, worker_of(runner)};
    return lane;
}

static bool evaluate(void *opened, const Batch *batch, void *results, GError **error) {
    const Lane *lane = opened;
    Fault fault;
    return emu_worker_run(lane->worker, batch, results, &fault) ||
           fail_fault(lane->runner, batch, &fault, error);
}

static void close_lane(void *lane) {
    emu_worker_free(((Lane *)lane)->worker);
    g_free(lane);
}

static bool attempt(const Runner *runner, const Batch *batch, void *results, Fault *fault,
                    GError **error G_GNUC_UNUSED) {
    EmuWorker *worker = worker_of(runner);
    emu_worker_run(worker, batch, results, fault);
    emu_worker_free(worker);
    return true;
}

static void free_backend(Backend *backend) {
    g_free(backend);
}

Backend *emu_backend_new(void) {
    Backend *backend = g_new(Backend, 1);
    *backend = (Backend){.name = "emu",
                         .device = "model of NVIDIA Hopper",
                         .arch = MODELLED_ARCHITECTURE,
                         .batch_rows = 2048,
                         .timeout = DEFAULT_TIMEOUT,
                         .load = load,
                         .unload = unload,
                         .open_lane = open_lane,
                         .evaluate = evaluate,
                         .close_lane = close_lane,
                         .attempt = attempt,
                         .free = free_backend};
    return backend;
}
