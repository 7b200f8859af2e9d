#include "gpu/guard.h"
#include "gpu/guard_protocol.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

bool channel_send(int channel, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

bool channel_receive(int channel, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t received = recv(channel, (char *)bytes + done, size - done, MSG_WAITALL);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(received, 0);
    }
    return true;
}

// As much of a build as the back end reads. The child keeps each until it ends.
typedef struct {
    Order order;
    Subject subject;
    Variant variant;
    Build build;
    Runner runner;
} Loaded;

static bool take(void *bytes, size_t size, GError **error) {
    return channel_receive(STDIN_FILENO, bytes, size) || fail_measure(error, "the parent has gone");
}

static bool answer(const GError *failure) {
    Answer reply = {{0}};
    if (failure)
        g_strlcpy(reply.failure, failure->message, sizeof reply.failure);
    return channel_send(STDIN_FILENO, &reply, sizeof reply);
}

static bool load(const Order *order, Backend **backend, GHashTable *all, GError **error) {
    Loaded *loaded = g_malloc0(sizeof *loaded + order->image_size);
    g_hash_table_insert(all, GINT_TO_POINTER(order->serial), loaded);
    loaded->order = *order;
    loaded->subject =
        (Subject){.name = "the code", .id = loaded->order.id, .signature = order->signature};
    loaded->variant = (Variant){.name = "child's"};
    loaded->build =
        (Build){.subject = &loaded->subject, .variant = &loaded->variant, .image = loaded + 1};
    if (!take(loaded + 1, order->image_size, error))
        return false;
    if (!*backend)
        *backend = gpu_backend_new(order->device_index, error);
    return *backend && runner_load(&loaded->runner, *backend, &loaded->build, error);
}

static bool run_stretch(const Order *order, const Runner *runner, GError **error) {
    g_autofree Domain *domain = g_new(Domain, 1);
    if (!take(domain, sizeof *domain, error))
        return false;
    g_autofree Tally *tally = tally_new(&domain->signature, domain->lead);
    Sweep sweep = {.domain = domain,
                   .first = order->first,
                   .count = order->count,
                   .swept_count = 1,
                   .swept = {{runner, {.limits = LIMITS_NONE}, tally, NULL}}};
    return runner->backend->prepare(&sweep, error) && answer(NULL) &&
           runner->backend->sweep(&sweep, error) && answer(NULL);
}

static bool run_rows(const Order *order, const Runner *runner, GError **error) {
    const Signature *signature = &order->signature;
    Batch batch = batch_new(signature, order->count);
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
    for (Order order; take(&order, sizeof order, &failure);) {
        if (order.image_size > 0 && !load(&order, &backend, all, &failure))
            break;
        const Loaded *loaded = g_hash_table_lookup(all, GINT_TO_POINTER(order.serial));
        if (!(order.has_domain ? run_stretch : run_rows)(&order, &loaded->runner, &failure))
            break;
    }
    answer(failure);
    return STATUS_NOT_MEASURED;
}
