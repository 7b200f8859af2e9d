#include "sweep/gpu_guard.h"

#include "core/sampling.h"
#include "sweep/gpu_backend.h"
#include "sweep/gpu_guard_protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// How much of a rehearsal the child runs at once, and so within one timeout.
#define CHUNK (UINT64_C(1) << 24)

struct Guard {
    GMutex lock;
    int device_index;
    int standard_output;

    GPid child; // 0 until one is needed, and after each fault
    int channel;
    int log;            // the child's standard error, where CUDA describes a failed assertion
    GHashTable *loaded; // the serials of the runners that the child has
};

static const struct {
    const char *error;
    FaultKind kind;
    const char *detail;
} faults[] = {
    {"cudaErrorAssert", FAULT_ASSERT, "an assertion failed"},
    {"cudaErrorLaunchFailure", FAULT_TRAP, "a trap"},
    {"cudaErrorIllegalInstruction", FAULT_TRAP, "a trap"},
    {"cudaErrorInvalidPc", FAULT_TRAP, "a jump to no instruction"},
    {"cudaErrorIllegalAddress", FAULT_MEMORY, "an access to an illegal address"},
    {"cudaErrorInvalidAddressSpace", FAULT_MEMORY, "an access to the wrong address space"},
    {"cudaErrorMisalignedAddress", FAULT_MEMORY, "a misaligned access"},
    {"cudaErrorHardwareStackError", FAULT_MEMORY, "a stack overflow"},
    {"cudaErrorLaunchTimeout", FAULT_HANG, "the display's watchdog stopped it"},
};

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

Guard *guard_new(int device_index) {
    Guard *guard = g_new0(Guard, 1);
    g_mutex_init(&guard->lock);
    guard->device_index = device_index;
    guard->loaded = g_hash_table_new(NULL, NULL);
    (void)fflush(stdout);
    guard->standard_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
    return guard;
}

static void stop_child(Guard *guard) {
    if (!guard->child)
        return;
    kill(guard->child, SIGKILL);
    waitpid(guard->child, NULL, 0);
    close(guard->channel);
    close(guard->log);
    g_hash_table_remove_all(guard->loaded);
    guard->child = 0;
}

void guard_free(Guard *guard) {
    stop_child(guard);
    (void)fflush(stdout);
    dup2(guard->standard_output, STDOUT_FILENO);
    close(guard->standard_output);
    g_hash_table_unref(guard->loaded);
    g_mutex_clear(&guard->lock);
    g_free(guard);
}

static bool start_child(Guard *guard, GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_measure(error, "no child process could be started: %s", g_strerror(errno));
    guard->channel = ends[0];
    guard->log = memfd_create("log", MFD_CLOEXEC);
    g_autoptr(GError) failure = NULL;
    g_spawn_async_with_fds(NULL, (char *[]){"/proc/self/exe", GUARD_ARGUMENT, NULL}, NULL,
                           G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &guard->child, ends[1], -1,
                           guard->log, &failure);
    close(ends[1]);
    if (!failure)
        return true;
    close(guard->channel);
    close(guard->log);
    return fail_measure(error, "no child process could be started: %s", failure->message);
}

// CUDA writes "FILE:LINE: FUNCTION: block: [...], thread: [...] Assertion `TEXT` failed."
static void describe_assertion(const Guard *guard, Fault *fault) {
    char log[4096] = {0};
    g_autoptr(GRegex) form = g_regex_new("^(.*?:\\d+): .* Assertion (`.*`) failed",
                                         G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (pread(guard->log, log, sizeof log - 1, 0) <= 0 || !g_regex_match(form, log, 0, &match))
        return;
    g_autofree char *detail =
        g_match_info_expand_references(match, "assertion \\2 failed at \\1", NULL);
    g_strlcpy(fault->detail, detail, sizeof fault->detail);
}

static bool read_failure(const Guard *guard, const char *failure, Fault *fault, GError **error) {
    for (size_t f = 0; f < G_N_ELEMENTS(faults); f++) {
        if (!strstr(failure, faults[f].error))
            continue;
        fault->kind = faults[f].kind;
        g_strlcpy(fault->detail, faults[f].detail, sizeof fault->detail);
        if (fault->kind == FAULT_ASSERT)
            describe_assertion(guard, fault);
        return true;
    }
    return fail_measure(error, "in the child process that runs the code, %s", failure);
}

// Waits for ever if `seconds` is 0.
static bool await_answer(const Guard *guard, double seconds, Fault *fault, GError **error) {
    struct pollfd channel = {.fd = guard->channel, .events = POLLIN};
    int ready = 0;
    while ((ready = poll(&channel, 1, seconds > 0 ? (int)ceil(seconds * 1000) : -1)) < 0 &&
           errno == EINTR)
        continue;
    if (ready == 0) {
        fault->kind = FAULT_HANG;
        g_snprintf(fault->detail, sizeof fault->detail, "it had not ended after %g s", seconds);
        return true;
    }
    GuardReply answer;
    if (!channel_receive(guard->channel, &answer, sizeof answer))
        return fail_measure(error, "the child process that runs the code ended without a word");
    return !*answer.failure || read_failure(guard, answer.failure, fault, error);
}

// A failure to send shows in the answer.
static void send_request(Guard *guard, const Runner *runner, GuardRequest request,
                         const Domain *domain, const Batch *batch) {
    const Build *build = runner->build;
    request.device_index = guard->device_index;
    request.serial = ((const GpuCode *)runner->code)->serial;
    request.image_size =
        g_hash_table_add(guard->loaded, GINT_TO_POINTER(request.serial)) ? build->image_size : 0;
    g_strlcpy(request.id, build->subject->id, sizeof request.id);
    request.signature = build->subject->signature;
    channel_send(guard->channel, &request, sizeof request);
    channel_send(guard->channel, build->image, request.image_size);
    if (domain)
        channel_send(guard->channel, domain, sizeof *domain);
    for (int a = 0; batch && a < request.signature.arity; a++)
        channel_send(guard->channel, batch->columns[a],
                     batch->count * column_width(request.signature.arguments[a]));
}

// Runs a chunk of `domain`, or else `batch`. A fault's row is not set.
static bool run_in_child(Guard *guard, const Runner *runner, GuardRequest request,
                         const Domain *domain, const Batch *batch, void *results, Fault *fault,
                         GError **error) {
    *fault = (Fault){0};
    size_t size = batch ? batch->count * column_width(runner_result_type(runner)) : 0;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    if (!guard->child && !start_child(guard, error))
        return false;
    send_request(guard, runner, request, domain, batch);
    bool sound = await_answer(guard, 0, fault, error) &&
                 (fault->kind || await_answer(guard, runner->backend->timeout, fault, error)) &&
                 (fault->kind || channel_receive(guard->channel, results, size) ||
                  fail_measure(error, "the child process that runs the code sent no results"));
    if (!sound || fault->kind)
        stop_child(guard);
    return sound;
}

static bool run_rows(Guard *guard, const Runner *runner, const Batch *batch, void *results,
                     Fault *fault, GError **error) {
    return run_in_child(guard, runner, (GuardRequest){.count = batch->count}, NULL, batch, results,
                        fault, error);
}

// A batch that fails is run again row by row. If it was only slow, that gives its results.
bool guard_attempt(Guard *guard, const Runner *runner, const Batch *batch, void *results,
                   Fault *fault, GError **error) {
    const Signature *signature = &runner->build->subject->signature;
    if (!run_rows(guard, runner, batch, results, fault, error))
        return false;
    if (!fault->kind || batch->count == 1)
        return true;
    Fault whole = *fault;
    for (size_t row = 0; row < batch->count; row++) {
        Batch single = batch_part(signature, batch, row, 1);
        if (!run_rows(guard, runner, &single, column_from(signature->result, results, row), fault,
                      error))
            return false;
        fault->row = row;
        if (fault->kind)
            return true;
    }
    return whole.kind == FAULT_HANG ||
           fail_measure(error,
                        "%s on many inputs at once, but on none of them alone: the code is "
                        "not a function of its arguments",
                        whole.detail);
}

// Finds the input behind a chunk's fault, and fails with it, unless the chunk was only slow.
static bool locate(const Runner *runner, const Domain *domain, GuardRequest request,
                   const Fault *fault, GError **error) {
    size_t rows = runner->backend->batch_rows;
    Batch batch = batch_new(&domain->signature, rows);
    g_autofree uint64_t *results = g_new(uint64_t, rows);
    bool sound = true;
    for (uint64_t done = 0; sound && done < request.count; done += batch.count) {
        domain_fill(domain, request.first + done, MIN(rows, request.count - done), &batch);
        sound = runner_evaluate(runner, &batch, results, error);
    }
    batch_clear(&batch);
    return sound && (fault->kind == FAULT_HANG ||
                     fail_measure(error,
                                  "%s in a sweep, but not when its inputs were run again: the "
                                  "code is not a function of its arguments",
                                  fault->detail));
}

bool guard_rehearse(Guard *guard, const Sweep *sweep, GError **error) {
    for (int b = 0; b < sweep_runner_count(sweep); b++) {
        const Runner *runner = sweep_runner(sweep, b);
        for (uint64_t done = 0; done < sweep->count; done += CHUNK) {
            GuardRequest request = {.has_domain = true,
                                    .first = sweep->first + done,
                                    .count = MIN(CHUNK, sweep->count - done)};
            Fault fault;
            if (!run_in_child(guard, runner, request, sweep->domain, NULL, NULL, &fault, error) ||
                (fault.kind && !locate(runner, sweep->domain, request, &fault, error)))
                return false;
        }
    }
    return true;
}
