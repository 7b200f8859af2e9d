// The child process in which a user's code first runs on the GPU, since it may trap or hang.
#include "sweep/gpu_guard.h"
#include "sweep/gpu_guard_protocol.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

// As much of a build as the back end reads. The child keeps each until it ends.
typedef struct {
    GuardRequest request;
    Subject subject;
    Variant variant;
    Build build;
    Runner runner;
} Loaded;

static bool take(void *bytes, size_t size, GError **error) {
    return channel_receive(STDIN_FILENO, bytes, size) || fail_measure(error, "the parent has gone");
}

static bool answer(const GError *failure) {
    GuardReply reply = {{0}};
    if (failure)
        g_strlcpy(reply.failure, failure->message, sizeof reply.failure);
    return channel_send(STDIN_FILENO, &reply, sizeof reply);
}

static bool load(const GuardRequest *request, Backend **backend, GHashTable *all, GError **error) {
    Loaded *loaded = g_malloc0(sizeof *loaded + request->image_size);
    g_hash_table_insert(all, GINT_TO_POINTER(request->serial), loaded);
    loaded->request = *request;
    loaded->subject =
        (Subject){.name = "the code", .id = loaded->request.id, .signature = request->signature};
    loaded->variant = (Variant){.name = "child's"};
    loaded->build =
        (Build){.subject = &loaded->subject, .variant = &loaded->variant, .image = loaded + 1};
    if (!take(loaded + 1, request->image_size, error))
        return false;
    if (!*backend)
        *backend = gpu_backend_new(request->device_index, error);
    return *backend && runner_load(&loaded->runner, *backend, &loaded->build, error);
}

static bool run_chunk(const GuardRequest *request, const Runner *runner, GError **error) {
    g_autofree Domain *domain = g_new(Domain, 1);
    if (!take(domain, sizeof *domain, error))
        return false;
    g_autofree Tally *tally = tally_new(&domain->signature, domain->lead);
    Sweep sweep = {.domain = domain,
                   .first = request->first,
                   .count = request->count,
                   .swept_count = 1,
                   .swept = {{runner, {.limits = LIMITS_NONE}, tally, NULL}}};
    return runner->backend->prepare(&sweep, error) && answer(NULL) &&
           runner->backend->sweep(&sweep, error) && answer(NULL);
}

static bool run_rows(const GuardRequest *request, const Runner *runner, GError **error) {
    const Signature *signature = &request->signature;
    Batch batch = batch_new(signature, request->count);
    uint64_t *results = g_new(uint64_t, batch.count);
    bool sound = true;
    for (int a = 0; sound && a < signature->arity; a++)
        sound = take(batch.columns[a], batch.count * column_width(signature->arguments[a]), error);
    sound = sound && answer(NULL) && runner_evaluate(runner, &batch, results, error) &&
            answer(NULL) &&
            channel_send(STDIN_FILENO, results, batch.count * column_width(signature->result));
    g_free(results);
    batch_clear(&batch);
    return sound;
}

// Otherwise a kernel that hangs would outlive a parent that was killed.
static gpointer end_with_parent(gpointer unused G_GNUC_UNUSED) {
    struct pollfd channel = {.fd = STDIN_FILENO, .events = POLLRDHUP};
    while (poll(&channel, 1, -1) < 0 && errno == EINTR)
        continue;
    _exit(0);
}

int guard_serve(void) {
    g_thread_unref(g_thread_new("watch", end_with_parent, NULL));
    g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GError) failure = NULL;
    Backend *backend = NULL;
    for (GuardRequest request; take(&request, sizeof request, &failure);) {
        if (request.image_size > 0 && !load(&request, &backend, all, &failure))
            break;
        const Loaded *loaded = g_hash_table_lookup(all, GINT_TO_POINTER(request.serial));
        if (!(request.has_domain ? run_chunk : run_rows)(&request, &loaded->runner, &failure))
            break;
    }
    answer(failure);
    return STATUS_NOT_MEASURED;
}
