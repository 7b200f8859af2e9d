// Changes the user's files, all or none: the new texts and the old ones are first written beside
// them, so that making the change, or taking it back, is only renaming.
#include "rewrite/patch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    const char *new_text, *old_text; // the files that hold them; no old one for a new file
} StagedFile;

// `like` gives the owner and the permissions, unless it is NULL.
static bool write_beside(const char *path, const char *text, size_t length, const struct stat *like,
                         const char **made, GError **error) {
    g_autofree char *name = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkstemp_full(name, O_WRONLY, 0666);
    *made = file < 0 ? NULL : text_keep(name);
    // Only root may give a file away, and to others it then falls, as with any editor.
    if (file >= 0 && like && fchown(file, like->st_uid, like->st_gid) != 0)
        errno = 0;
    bool is_written = file >= 0 && (!like || fchmod(file, like->st_mode & ALLPERMS) == 0) &&
                      write(file, text, length) == (ssize_t)length && fsync(file) == 0;
    int cause = errno ?: ENOSPC;
    if (file >= 0)
        close(file);
    return is_written || fail_input(error, "cannot write beside %s: %s", path, g_strerror(cause));
}

static bool stage(const FileChange *change, StagedFile *staged, GError **error) {
    const SourceFile *file = change->file;
    g_autofree char *now = NULL;
    gsize length = 0;
    struct stat about;
    bool exists = lstat(file->path, &about) == 0;
    if (exists && !g_file_get_contents(file->path, &now, &length, error))
        return false;
    if (length != file->length || (exists && (!length || memcmp(now, file->text, length) != 0)))
        return fail_input(error, "%s has changed since it was read", file->path);
    if (exists && (!(about.st_mode & S_IWUSR) || access(file->path, W_OK) != 0))
        return fail_input(error, "%s is read-only", file->path);
    g_autoptr(GString) text = changed_text(change);
    return write_beside(file->path, text->str, text->len, exists ? &about : NULL, &staged->new_text,
                        error) &&
           (!exists || write_beside(file->path, now, length, &about, &staged->old_text, error));
}

bool changes_apply(FileChange **changes, GError **error) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    StagedFile **files = NULL;
    bool is_sound = true;
    FOR_EACH (change, changes)
        is_sound =
            is_sound &&
            stage(change, APPEND(files, RECORD(StagedFile, .path = change->file->path)), error);
    size_t done = 0;
    for (; is_sound && done < list_length(files); done += is_sound)
        is_sound = g_rename(files[done]->new_text, files[done]->path) == 0 ||
                   fail_input(error, "cannot replace %s: %s", files[done]->path, g_strerror(errno));
    FOR_EACH (file, files) {
        bool must_undo = !is_sound && file_index < done;
        if (file_index >= done && file->new_text)
            g_remove(file->new_text);
        if (must_undo && file->old_text)
            g_rename(file->old_text, file->path);
        else if (must_undo || file->old_text)
            g_remove(must_undo ? file->path : file->old_text);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_sound;
}
