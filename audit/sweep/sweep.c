#include "sweep/sweep.h"

#include "core/sampling.h"
#include "sweep/assertion.h"

#include <omp.h>

// Threads take this many batches of a domain at a time.
enum { BATCHES_PER_TURN = 16 };

enum { MOST_UNREHEARSED = 1 << 20 };

typedef struct {
    const Sweep *sweep;
    Feed feed; // unset for a stretch of the domain
    size_t rows;
    uint64_t next_index;
    bool failed;
} Work;

// One thread's lanes and columns. The oracle's build, if any, comes after the swept builds.
typedef struct {
    int count;
    const Runner *runners[MAX_BUILDS + 1];
    void *lanes[MAX_BUILDS + 1];
    void *results[MAX_BUILDS + 1];
    Batch batch;
    HostJudge *judge;
    AssertionJudge *asserter;
} Worker;

void progress_advance(const Progress *progress, uint64_t inputs) {
    if (!progress->advance)
        return;
#pragma omp critical(progress)
    progress->advance(progress->context, inputs);
}

static bool worker_open(Worker *worker, const Work *work, GError **error) {
    const Sweep *sweep = work->sweep;
    worker->batch = batch_new(&sweep->domain->signature, work->rows);
    worker->judge = sweep->only_asserts ? NULL : host_judge_new(sweep);
    worker->asserter = sweep->assertion ? assertion_judge_new(sweep) : NULL;
    for (int b = 0; b < sweep_runner_count(sweep); b++) {
        const Runner *runner = sweep_runner(sweep, b);
        worker->lanes[b] = runner->backend->open_lane(runner, work->rows, error);
        if (!worker->lanes[b])
            return false;
        worker->runners[b] = runner;
        worker->results[b] = g_new(uint64_t, work->rows);
        worker->count++;
    }
    return true;
}

static void worker_close(Worker *worker) {
    for (int b = 0; b < worker->count; b++) {
        worker->runners[b]->backend->close_lane(worker->lanes[b]);
        g_free(worker->results[b]);
    }
#pragma omp critical(tallies)
    {
        g_clear_pointer(&worker->judge, host_judge_finish);
        g_clear_pointer(&worker->asserter, assertion_judge_finish);
    }
    batch_clear(&worker->batch);
}

static bool judge_batch(Worker *worker, bool is_run, GError **error) {
    for (int b = 0; b < worker->count; b++)
        if (!worker->runners[b]->backend->evaluate(worker->lanes[b], &worker->batch,
                                                   worker->results[b], error))
            return false;
    if (worker->judge)
        host_judge_batch(worker->judge, &worker->batch, worker->results, is_run);
    if (worker->asserter)
        assertion_judge_batch(worker->asserter, &worker->batch, worker->results, is_run);
    return true;
}

// Sets `taken` to the number of inputs that this turn judged: 0 when none are left.
static bool take_from_domain(Worker *worker, Work *work, uint64_t *taken, GError **error) {
    const Sweep *sweep = work->sweep;
    uint64_t turn = work->rows * BATCHES_PER_TURN;
    uint64_t start = __atomic_fetch_add(&work->next_index, turn, __ATOMIC_RELAXED);
    *taken = start < sweep->count ? MIN(turn, sweep->count - start) : 0;
    for (uint64_t done = 0; done < *taken; done += worker->batch.count) {
        domain_fill(sweep->domain, sweep->first + start + done, MIN(work->rows, *taken - done),
                    &worker->batch);
        if (!judge_batch(worker, domain_has_runs(sweep->domain), error))
            return false;
    }
    return true;
}

static bool take_from_feed(Worker *worker, Work *work, uint64_t *taken, GError **error) {
    bool read = false;
#pragma omp critical(feed)
    {
        // A feed that has failed is not asked again, so the error is that of the first bad line.
        worker->batch.count = 0;
        read = __atomic_load_n(&work->failed, __ATOMIC_RELAXED) ||
               work->feed.next(work->feed.context, work->rows, &worker->batch, error);
        __atomic_or_fetch((char *)&work->failed, !read, __ATOMIC_RELAXED);
    }
    *taken = worker->batch.count;
    return read && (*taken == 0 || judge_batch(worker, false, error));
}

static void work_until_done(Work *work, GError **error) {
    Worker worker = {0};
    bool sound = worker_open(&worker, work, error);
    for (uint64_t taken = 1; sound && taken && !__atomic_load_n(&work->failed, __ATOMIC_RELAXED);) {
        sound = (work->feed.next ? take_from_feed : take_from_domain)(&worker, work, &taken, error);
        progress_advance(&work->sweep->progress, taken);
    }
    if (!sound)
        __atomic_store_n(&work->failed, true, __ATOMIC_RELAXED);
    worker_close(&worker);
}

// Small jobs get small batches and few threads: each thread has tallies of its own to merge.
static bool share_work(Work *work, uint64_t inputs, GError **error) {
    enum { FEWEST_ROWS = 256 };
    uint64_t turns = work->feed.next ? 1 : BATCHES_PER_TURN;
    uint64_t threads =
        CLAMP(inputs / (FEWEST_ROWS * turns * 4), 1, (uint64_t)omp_get_max_threads());
    work->rows = CLAMP(inputs / (threads * turns * 4), FEWEST_ROWS,
                       work->sweep->swept[0].runner->backend->batch_rows);
    g_autofree GError **failures = g_new0(GError *, threads);
#pragma omp parallel num_threads((int)threads)
    work_until_done(work, &failures[omp_get_thread_num()]);
    return errors_propagate_first(failures, threads, error);
}

bool sweep_on_host(const Sweep *sweep, GError **error) {
    return share_work(&(Work){.sweep = sweep}, sweep->count, error);
}

bool sweep_feed(const Sweep *sweep, Feed feed, GError **error) {
    return share_work(&(Work){.sweep = sweep, .feed = feed}, feed.most_inputs, error);
}

typedef struct {
    const Signature *signature;
    const Input *inputs;
    size_t left;
} List;

static bool next_of_list(void *context, size_t rows, Batch *batch, GError **error G_GNUC_UNUSED) {
    List *list = context;
    batch->count = MIN(rows, list->left);
    list->left -= batch->count;
    for (size_t row = 0; row < batch->count; row++)
        batch_set(list->signature, batch, row, list->inputs++);
    return true;
}

bool sweep_list(const Sweep *sweep, const Input *inputs, size_t count, GError **error) {
    List list = {&sweep->domain->signature, inputs, count};
    return count == 0 || sweep_feed(sweep, (Feed){next_of_list, &list, count}, error);
}

// If the back end's judge cannot take the assertion, the host goes over the results again.
static bool sweep_on_backend(const Sweep *sweep, GError **error) {
    const Backend *backend = sweep->swept[0].runner->backend;
    if (!sweep->assertion || backend->can_assert(sweep))
        return backend->sweep(sweep, error);
    Sweep judged = *sweep;
    judged.assertion = NULL;
    judged.progress = (Progress){0};
    Sweep asserted = *sweep;
    asserted.only_asserts = true;
    return backend->sweep(&judged, error) && sweep_on_host(&asserted, error);
}

// Each batch of a user's code would otherwise pass through the process that guards it.
static bool is_worth_rehearsing(const Sweep *sweep) {
    return sweep->swept[0].runner->backend->rehearse && sweep->count > MOST_UNREHEARSED &&
           column_width(sweep->domain->signature.result) == sizeof(uint32_t);
}

Sweep sweep_rehearsed(const Sweep *sweep, Runner *runners) {
    Sweep rehearsed = *sweep;
    for (int b = 0; b < sweep_runner_count(sweep); b++) {
        runners[b] = *sweep_runner(sweep, b);
        runners[b].is_rehearsed = true;
        *(b < sweep->swept_count ? &rehearsed.swept[b].runner : &rehearsed.oracle.build) =
            &runners[b];
    }
    return rehearsed;
}

static bool sweep_rehearsed_on_host(const Sweep *sweep, GError **error) {
    Runner runners[MAX_BUILDS + 1];
    Sweep rehearsed = sweep_rehearsed(sweep, runners);
    return sweep_on_host(&rehearsed, error);
}

bool sweep_run(const Sweep *sweep, double *seconds, GError **error) {
    const Backend *backend = sweep->swept[0].runner->backend;
    bool own_judge = backend->can_judge && backend->can_judge(sweep);
    if (own_judge && !backend->prepare(sweep, error))
        return false;
    bool rehearses = !own_judge && is_worth_rehearsing(sweep);
    if (rehearses && !backend->rehearse(sweep, error))
        return false;
    double start = omp_get_wtime();
    bool done = sweep->count == 0 || (own_judge   ? sweep_on_backend
                                      : rehearses ? sweep_rehearsed_on_host
                                                  : sweep_on_host)(sweep, error);
    *seconds += omp_get_wtime() - start;
    return done;
}
