#include "sweep/backend.h"

void backend_free(Backend *backend) {
    backend->free(backend);
}

bool runner_load(Runner *runner, Backend *backend, const Build *build, GError **error) {
    *runner = (Runner){.backend = backend, .build = build};
    if (backend->load(runner, error))
        return true;
    return fail_within(error, "%s, %s build: ", build->subject->name, build->variant->name);
}

bool runner_load_reading(Runner *runner, const Runner *like, int reading, GError **error) {
    *runner = (Runner){.backend = like->backend, .build = like->build, .reading = reading};
    return like->backend->load(runner, error);
}

void runner_clear(Runner *runner) {
    if (runner->code)
        runner->backend->unload(runner);
    *runner = (Runner){0};
}

bool runner_evaluate(const Runner *runner, const Batch *batch, void *results, GError **error) {
    if (batch->count == 0)
        return true;
    void *lane = runner->backend->open_lane(runner, batch->count, error);
    if (!lane)
        return false;
    bool done = runner->backend->evaluate(lane, batch, results, error);
    runner->backend->close_lane(lane);
    return done;
}

bool runner_attempt(const Runner *runner, const Batch *batch, void *results, Fault *fault,
                    GError **error) {
    return runner->backend->attempt(runner, batch, results, fault, error);
}
