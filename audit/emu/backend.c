#include "sweep/backend.h"

#include "config.h"
#include "emu/machine.h"

static bool load(Runner *runner, GError **error) {
    const Build *build = runner->build;
    g_autofree char *name = build_symbol(build, "subject");
    runner->code = emu_function_load(build->ptx, name, &build->subject->signature,
                                     variant_mode(build->variant).fma, error);
    if (runner->code)
        runner->caveat = emu_function_caveat(runner->code);
    return runner->code != NULL;
}

static void unload(Runner *runner) {
    emu_function_free(runner->code);
}

static void *open_lane(const Runner *runner, size_t rows G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED) {
    return emu_worker_new(runner->code);
}

static bool evaluate(void *lane, const Batch *batch, void *results, GError **error) {
    Fault fault;
    return emu_worker_run(lane, batch, results, &fault) ||
           fail_measure(error, "the code did not return: %s", fault.detail);
}

static void close_lane(void *lane) {
    emu_worker_free(lane);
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
                         .load = load,
                         .unload = unload,
                         .open_lane = open_lane,
                         .evaluate = evaluate,
                         .close_lane = close_lane,
                         .free = free_backend};
    return backend;
}
