// Writes the log of copies, inside the program.
#include "launch/copy_row.h"

#include "core/sha256.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { VIEW_BUDGET = 128 << 20 };

struct CopyLog {
    Sha256 hash;
    char *folder;
    int rows;
    int bytes;
    uint64_t written;
    pid_t launcher; // the first thread to launch
    bool has_several_launchers;
    CopyRow recent[RECENT_COPIES]; // by hash_row()
};

static int open_part(const char *folder, const char *name, int process) {
    g_autofree char *path = g_strdup_printf("%s/%s.%d", folder, name, process);
    return open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

static bool fail_to_write(const char *folder, GError **error) {
    return fail_measure(error,
                        "cannot keep the program's results in %s: %s; set TMPDIR to a folder with "
                        "more room, or give a smaller input",
                        folder, g_strerror(errno));
}

CopyLog *copy_log_open(const char *folder, int process, GError **error) {
    CopyLog *log = g_new(CopyLog, 1);
    *log = (CopyLog){.hash = sha256_start(),
                     .folder = g_strdup(folder),
                     .bytes = folder ? open_part(folder, "bytes", process) : -1,
                     .rows = folder ? open_part(folder, "copies", process) : -1};
    if (folder && (log->rows < 0 || log->bytes < 0)) {
        fail_to_write(folder, error);
        g_clear_pointer(&log, copy_log_free);
    }
    return log;
}

void copy_log_free(CopyLog *log) {
    if (log->rows >= 0)
        close(log->rows);
    if (log->bytes >= 0)
        close(log->bytes);
    sha256_clear(&log->hash);
    g_free(log->folder);
    g_free(log);
}

static bool write_all(int file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, (const char *)data + done, size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool file_holds(int file, uint64_t start, const uint8_t *bytes, size_t size) {
    uint8_t piece[1 << 14];
    for (size_t at = 0; at < size; at += sizeof piece) {
        size_t count = MIN(sizeof piece, size - at);
        if (pread(file, piece, count, (off_t)(start + at)) != (ssize_t)count ||
            memcmp(piece, bytes + at, count) != 0)
            return false;
    }
    return true;
}

bool views_are_due(ViewBudget *budget) {
    budget->waits++;
    return budget->logged <= VIEW_BUDGET || !(budget->waits & (budget->waits - 1));
}

bool copy_log_note_launch(CopyLog *log, GError **error) {
    if (!log->folder || log->has_several_launchers)
        return true;
    pid_t thread = gettid();
    log->launcher = log->launcher ?: thread;
    if (thread == log->launcher)
        return true;
    log->has_several_launchers = true;
    return write_all(log->rows, &(CopyRow){.how = SECOND_LAUNCHER}, sizeof(CopyRow)) ||
           fail_to_write(log->folder, error);
}

bool copy_log_add(CopyLog *log, const Readback *readback, GError **error) {
    if (readback->how == READ_COPY)
        sha256_add(&log->hash, readback->bytes, readback->size);
    if (!log->folder)
        return true;
    const uint8_t *bytes = readback->bytes;
    size_t pointers = readback->pointers ? readback->pointers->len : 0;
    CopyRow row = {readback->buffer_size,
                   readback->offset,
                   readback->size,
                   readback->how != READ_COPY,
                   readback->tags != NULL,
                   readback->lacks_tags,
                   (uint16_t)readback->how,
                   log->written,
                   (uint32_t)gettid(),
                   readback->kinds,
                   pointers};
    // Benchmarks fetch the same results again and again.
    CopyRow *last = &log->recent[hash_row(&row) % G_N_ELEMENTS(log->recent)];
    if (rows_pair(last, &row) && last->has_tags == row.has_tags && !pointers &&
        file_holds(log->bytes, last->start, bytes, row.size)) {
        row.start = last->start;
    } else {
        size_t tags = row.has_tags ? tag_count(row.size) : 0;
        if (!write_all(log->bytes, bytes, row.size) ||
            !write_all(log->bytes, readback->tags, tags) ||
            (pointers &&
             !write_all(log->bytes, readback->pointers->data, pointers * sizeof(CopiedPointer))))
            return fail_to_write(log->folder, error);
        log->written += row.size + tags + pointers * sizeof(CopiedPointer);
    }
    *last = row;
    return write_all(log->rows, &row, sizeof row) || fail_to_write(log->folder, error);
}

void copy_log_sha256(const CopyLog *log, char text[static 65]) {
    sha256_text(&log->hash, text);
}
