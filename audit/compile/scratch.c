// Private temporary folders, which are removed even if the program is interrupted.
#include "compile/nvcc.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <stdatomic.h>

static atomic_int open_folders;
static atomic_int deferred_signal;

// The handler runs once, so the signal is fatal the next time: raised here, or sent again.
static void defer(int number) {
    deferred_signal = number;
    if (open_folders == 0)
        (void)raise(number);
}

static gpointer catch_signals(gpointer unused G_GNUC_UNUSED) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction deferring = {.sa_handler = defer,
                                  .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &deferring, NULL);
    }
    return NULL;
}

static void leave(void) {
    if (--open_folders == 0 && deferred_signal)
        (void)raise(deferred_signal);
}

char *scratch_open(GError **error) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, catch_signals, NULL);
    open_folders++;
    g_autoptr(GError) failure = NULL;
    g_autofree char *made = deferred_signal ? NULL : g_dir_make_tmp("mathaudit-XXXXXX", &failure);
    if (made)
        return g_canonicalize_filename(made, NULL);
    leave();
    return null_measure(error, "%s: set TMPDIR to a folder that can be written",
                        failure ? failure->message : "interrupted");
}

bool scratch_is_interrupted(void) {
    return deferred_signal != 0;
}

void scratch_forget_interruption(void) {
    deferred_signal = 0;
}

static void remove_folder(const char *folder) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_remove(path) != 0)
            remove_folder(path);
    }
    g_rmdir(folder);
}

void scratch_close(char *folder) {
    remove_folder(folder);
    g_free(folder);
    leave();
}
