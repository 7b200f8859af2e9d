// A keeper process stands between mathaudit and the command. Orphans fall to it, so it can end even
// those that left their process group, and it does so too if mathaudit is killed.
#include "run/process.h"

#include "compile/nvcc.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK = 1 << 16, LAST_BYTES = 600, NOT_ENDED = -1, TICK_MILLISECONDS = 50 };

#define ORPHANS_MAY_IDLE_SECONDS 2

// The keeper is a fork of a process with threads, so up to start_keeper() only system calls are
// safe.
static bool kill_children(void) {
    char list[4096];
    int file = open("/proc/thread-self/children", O_RDONLY);
    ssize_t length = read(file, list, sizeof list);
    close(file);
    pid_t child = 0;
    for (ssize_t i = 0; i < length; i++) {
        if (list[i] == ' ' && child > 0)
            kill(child, SIGKILL);
        child = list[i] == ' ' ? 0 : 10 * child + (list[i] - '0');
    }
    return length > 0;
}

G_NORETURN static void keep(pid_t command, const sigset_t *signals, atomic_int *status) {
    closefrom(0);
    while (sigwaitinfo(signals, NULL) != SIGTERM) {
        int ending = 0;
        pid_t child = 0;
        while ((child = waitpid(-1, &ending, WNOHANG)) > 0)
            if (child == command)
                *status = ending;
        if (child < 0)
            _exit(0);
    }
    kill(-command, SIGKILL);
    while (kill_children())
        wait(NULL);
    _exit(0);
}

static void start_keeper(void *status) {
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, &before);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t command = fork();
    if (command < 0)
        _exit(STATUS_NOT_MEASURED);
    setpgid(command, 0);
    if (command > 0)
        keep(command, &signals, status);
    sigprocmask(SIG_SETMASK, &before, NULL);
    // Results may hold the host's pointers, which would otherwise differ in every run.
    personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
}

// A pipe may never end, so it is read only as fast as a command takes it, and kept for the next.
static struct {
    GByteArray *bytes;
    bool has_ended;
    off_t start; // of a file, which is rewound instead; or -1
} input;

typedef struct {
    int feed[2]; // the command's standard input; this end holds both, so a write raises no SIGPIPE
    guint fed;
    int outputs[2]; // its standard output and error, or -1 once they have ended
    GString *tails[2];
    GChecksum *checksum;
} Streams;

static void close_stream(int *stream) {
    if (*stream >= 0)
        close(*stream);
    *stream = -1;
}

static void streams_clear(Streams *streams) {
    for (int i = 0; i < 2; i++) {
        close_stream(&streams->feed[i]);
        close_stream(&streams->outputs[i]);
        g_string_free(streams->tails[i], true);
    }
    g_checksum_free(streams->checksum);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Streams, streams_clear)

static bool open_input(Streams *streams, GError **error) {
    if (!input.bytes) {
        struct stat about;
        bool is_open = fstat(STDIN_FILENO, &about) == 0;
        input.bytes = g_byte_array_new();
        input.has_ended = !is_open || isatty(STDIN_FILENO);
        input.start = is_open && S_ISREG(about.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
    }
    if (input.start < 0)
        return g_unix_open_pipe(streams->feed, FD_CLOEXEC, error) &&
               g_unix_set_fd_nonblocking(streams->feed[1], true, error);
    lseek(STDIN_FILENO, input.start, SEEK_SET);
    streams->feed[0] = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return true;
}

static void take_output(Streams *streams, int which) {
    char chunk[CHUNK];
    ssize_t count = read(streams->outputs[which], chunk, sizeof chunk);
    if (count <= 0) {
        close_stream(&streams->outputs[which]);
        return;
    }
    if (which == 0)
        g_checksum_update(streams->checksum, (guchar *)chunk, count);
    GString *tail = g_string_append_len(streams->tails[which], chunk, count);
    g_string_erase(tail, 0, MAX((gssize)tail->len - LAST_BYTES, 0));
}

// Returns whether there was any output.
static bool pump(Streams *streams, int milliseconds) {
    bool is_fed = streams->fed == input.bytes->len;
    if (is_fed && input.has_ended)
        close_stream(&streams->feed[1]);
    struct pollfd waits[] = {{streams->outputs[0], POLLIN, 0},
                             {streams->outputs[1], POLLIN, 0},
                             {is_fed ? -1 : streams->feed[1], POLLOUT, 0},
                             {is_fed && streams->feed[1] >= 0 ? STDIN_FILENO : -1, POLLIN, 0}};
    poll(waits, G_N_ELEMENTS(waits), milliseconds);
    for (int i = 0; i < 2; i++)
        if (waits[i].revents)
            take_output(streams, i);
    if (waits[2].revents) {
        ssize_t count = write(streams->feed[1], input.bytes->data + streams->fed,
                              input.bytes->len - streams->fed);
        streams->fed += (guint)MAX(count, 0);
    }
    if (waits[3].revents) {
        guint8 chunk[CHUNK];
        ssize_t count = read(STDIN_FILENO, chunk, sizeof chunk);
        g_byte_array_append(input.bytes, chunk, (guint)MAX(count, 0));
        input.has_ended = count == 0 || (count < 0 && errno != EAGAIN);
    }
    return waits[0].revents || waits[1].revents;
}

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

// Returns once the keeper has ended, with the seconds that the command took.
static double follow(const ProcessRequest *request, GPid keeper, Streams *streams,
                     atomic_int *status) {
    gint64 start = g_get_monotonic_time();
    gint64 watched = start;
    gint64 worked = start;
    while (waitpid(keeper, NULL, WNOHANG) == 0) {
        bool is_ending = streams->outputs[0] < 0 && streams->outputs[1] < 0;
        pump(streams, is_ending ? 2 : TICK_MILLISECONDS);
        if (seconds_since(watched) * 1000 < TICK_MILLISECONDS)
            continue;
        watched = g_get_monotonic_time();
        if (request->watch(seconds_since(start), request->context) || *status == NOT_ENDED)
            worked = watched;
        if (seconds_since(start) > request->timeout || scratch_is_interrupted() ||
            seconds_since(worked) > ORPHANS_MAY_IDLE_SECONDS)
            kill(keeper, SIGTERM);
    }
    while (pump(streams, 0))
        continue;
    return seconds_since(start);
}

static const char *last_line_of(const Streams *streams) {
    const GString *tail = streams->tails[streams->tails[1]->len > 0];
    g_autofree char *text = g_strchomp(g_utf8_make_valid(tail->str, (gssize)tail->len));
    char *line = strrchr(text, '\n');
    return *text ? text_keep(g_strchug(line ? line : text)) : NULL;
}

bool process_run(const ProcessRequest *request, ProcessEnd *end, GError **error) {
    g_auto(Streams) streams = {.feed = {-1, -1},
                               .outputs = {-1, -1},
                               .tails = {g_string_new(NULL), g_string_new(NULL)},
                               .checksum = g_checksum_new(G_CHECKSUM_SHA256)};
    static atomic_int *status; // shared with the keeper
    if (!status || status == MAP_FAILED)
        status =
            mmap(NULL, sizeof *status, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (status == MAP_FAILED)
        return fail_measure(error, "cannot start the program: %s", g_strerror(errno));
    *status = NOT_ENDED;
    GPid keeper = 0;
    if (!open_input(&streams, error) ||
        !g_spawn_async_with_pipes_and_fds(
            NULL, request->command, (const char *const *)request->environment,
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, start_keeper,
            status, streams.feed[0], -1, -1, NULL, NULL, 0, &keeper, NULL, &streams.outputs[0],
            &streams.outputs[1], error))
        return false;
    *end = (ProcessEnd){.seconds = follow(request, keeper, &streams, status)};
    end->stdout_sha256 = text_keep(g_checksum_get_string(streams.checksum));
    end->last_words = last_line_of(&streams);
    int ending = *status;
    if (ending != NOT_ENDED) {
        end->signal = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
        end->exit = KNOWN_COUNT((uint64_t)(end->signal ? 128 + end->signal : WEXITSTATUS(ending)));
    }
    return !scratch_is_interrupted() || fail_measure(error, "interrupted");
}
