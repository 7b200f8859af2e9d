// Process N of a program writes copies.N, a row for each copy, and bytes.N, which the rows point
// into.
#include "launch/copies.h"

#include "core/sha256.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    uint64_t buffer_size;
    uint64_t offset;
    uint64_t size;
    uint32_t is_view;
    uint8_t has_tags;
    uint8_t lacks_tags;
    uint16_t how;    // a ReadKind, or SECOND_LAUNCHER
    uint64_t start;  // of its bytes, which its tags follow
    uint32_t source; // the process and thread that made it
    uint32_t kinds;
    uint64_t pointers; // how many CopiedPointer follow its tags
} CopyRow;

enum { SECOND_LAUNCHER = READ_AT_END + 1, VIEW_BUDGET = 128 << 20 };

static guint hash_row(const void *key) {
    const CopyRow *row = key;
    return (guint)((row->buffer_size * 1000003 + row->offset) * 1000003 + row->size);
}

static gboolean rows_pair(const void *a, const void *b) {
    return memcmp(a, b, offsetof(CopyRow, has_tags)) == 0;
}

// These two overlook the size of the buffer.
static guint hash_row_loosely(const void *key) {
    const CopyRow *row = key;
    return (guint)(row->offset * 1000003 + row->size);
}

static gboolean rows_pair_loosely(const void *left, const void *right) {
    const CopyRow *a = left;
    const CopyRow *b = right;
    return a->offset == b->offset && a->size == b->size && a->is_view == b->is_view;
}

enum { RECENT_COPIES = 61 };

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

// A thread may be done with a buffer before a second one launches.
bool copy_log_wants(const CopyLog *log, ReadKind how, size_t size) {
    return log->folder && (how == READ_AT_END ? log->has_several_launchers || size <= VIEW_BUDGET
                                              : !log->has_several_launchers);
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

typedef struct {
    const CopyRow *row;
    const uint8_t *bytes;
} LoggedCopy;

typedef struct {
    const uint8_t *precise;
    const uint8_t *other;
    uint32_t kinds;
    Difference difference;
} KnownDifference;

// The copies of one run, in queues of those with the same place and size.
typedef struct {
    GPtrArray *files;
    GArray *copies;                        // of LoggedCopy, in order
    GHashTable *queues;                    // of LoggedCopy, by CopyRow
    bool is_concurrent;                    // several threads or processes made copies
    bool has_ends;                         // some READ_AT_END counts
    KnownDifference recent[RECENT_COPIES]; // by hash_row()
} LoggedRun;

static void logged_run_clear(LoggedRun *run) {
    g_clear_pointer(&run->queues, g_hash_table_unref);
    g_clear_pointer(&run->copies, g_array_unref);
    g_clear_pointer(&run->files, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoggedRun, logged_run_clear)

static GMappedFile *map_part(LoggedRun *run, const char *folder, const char *name, int process,
                             GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%s.%d", folder, name, process);
    GMappedFile *file = g_mapped_file_new(path, false, error);
    if (file)
        g_ptr_array_add(run->files, file);
    return file;
}

static void add_rows(LoggedRun *run, GMappedFile *rows, GMappedFile *bytes) {
    const CopyRow *row = (const void *)g_mapped_file_get_contents(rows);
    size_t count = g_mapped_file_get_length(rows) / sizeof *row;
    ReadKind left_out = READ_AT_END;
    for (size_t r = 0; r < count; r++)
        left_out = row[r].how == SECOND_LAUNCHER ? READ_AT_WAIT : left_out;
    for (size_t r = 0; r < count; r++) {
        if (row[r].how == left_out || row[r].how == SECOND_LAUNCHER)
            continue;
        LoggedCopy copy = {&row[r], (uint8_t *)g_mapped_file_get_contents(bytes) + row[r].start};
        g_array_append_val(run->copies, copy);
        run->has_ends |= row[r].how == READ_AT_END;
    }
}

static bool logged_run_read(LoggedRun *run, const char *folder, bool is_loose, GError **error) {
    *run = (LoggedRun){.files = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref),
                       .copies = g_array_new(false, false, sizeof(LoggedCopy)),
                       .queues = g_hash_table_new_full(is_loose ? hash_row_loosely : hash_row,
                                                       is_loose ? rows_pair_loosely : rows_pair,
                                                       NULL, (GDestroyNotify)g_queue_free)};
    GMappedFile *rows = NULL;
    for (int process = 0; folder && (rows = map_part(run, folder, "copies", process, NULL));
         process++) {
        GMappedFile *bytes = map_part(run, folder, "bytes", process, error);
        if (!bytes)
            return false;
        add_rows(run, rows, bytes);
    }
    run->is_concurrent = run->has_ends;
    const LoggedCopy *copies = (const void *)run->copies->data;
    for (guint i = 0; i < run->copies->len; i++) {
        GQueue *queue = g_hash_table_lookup(run->queues, copies[i].row);
        if (!queue)
            g_hash_table_insert(run->queues, (void *)copies[i].row, queue = g_queue_new());
        g_queue_push_tail(queue, (void *)&copies[i]);
        run->is_concurrent |= copies[i].row->source != copies[0].row->source;
    }
    return true;
}

// Pages of a mapped file count as memory once they have been read, and a log may be far larger.
static void logged_run_forget(const LoggedRun *run) {
    PTR_ARRAY_FOR_EACH (GMappedFile, file, run->files)
        if (g_mapped_file_get_length(file))
            madvise(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                    MADV_DONTNEED);
}

static CopiedPointer pointer_in(const LoggedCopy *copy, size_t index) {
    const CopyRow *row = copy->row;
    CopiedPointer pointer;
    size_t start = row->size + (row->has_tags ? tag_count(row->size) : 0);
    memcpy(&pointer, copy->bytes + start + index * sizeof pointer, sizeof pointer);
    return pointer;
}

static Difference copies_differ(const LoggedCopy *precise, const LoggedCopy *other,
                                const Tolerance *tolerance) {
    const CopyRow *row = precise->row;
    g_autofree uint8_t *moved = NULL; // the other's bytes, with precise's addresses
    for (size_t p = 0, o = 0; p < row->pointers && o < other->row->pointers;) {
        CopiedPointer a = pointer_in(precise, p);
        CopiedPointer b = pointer_in(other, o);
        if (a.place == b.place && a.target == b.target) {
            moved = moved ?: g_memdup2(other->bytes, row->size);
            memcpy(moved + a.place, precise->bytes + a.place, sizeof(void *));
        }
        p += a.place <= b.place;
        o += b.place <= a.place;
    }
    return buffers_compare(&(BufferPair){precise->bytes, moved ?: other->bytes,
                                         row->has_tags ? precise->bytes + row->size : NULL,
                                         row->size, .kinds = row->kinds,
                                         .lacks_tags = row->lacks_tags},
                           tolerance);
}

// Compares a copy with its partner in `run`, and uses that up. Threads come in any order, so
// among theirs the partner is the closest of the next few.
static bool take_partner(LoggedRun *run, const LoggedCopy *copy, const Tolerance *tolerance,
                         Difference *difference) {
    enum { WINDOW = 64 };
    GQueue *queue = g_hash_table_lookup(run->queues, copy->row);
    GList *best = NULL;
    int left = run->is_concurrent ? WINDOW : 1;
    for (GList *link = queue ? queue->head : NULL; link && left > 0; link = link->next, left--) {
        const LoggedCopy *other = link->data;
        KnownDifference *last = &run->recent[hash_row(copy->row) % RECENT_COPIES];
        if (last->precise != copy->bytes || last->other != other->bytes ||
            last->kinds != copy->row->kinds)
            *last = (KnownDifference){copy->bytes, other->bytes, copy->row->kinds,
                                      copies_differ(copy, other, tolerance)};
        Difference found = last->difference;
        // A copy of integers would be "closer" than the true partner with its NaNs.
        if (best && other->row->kinds != copy->row->kinds && found.verdict > RUN_CLOSE)
            continue;
        if (!best || found.verdict < difference->verdict ||
            (found.verdict == difference->verdict && found.difference < difference->difference)) {
            best = link;
            *difference = found;
        }
        if (found.verdict == RUN_SAME)
            break;
    }
    if (best)
        g_queue_delete_link(queue, best);
    return best != NULL;
}

static bool compare_logs(const char *precise, const char *other, const char *again, bool is_loose,
                         const Tolerance *tolerance, EndToEnd *result, GError **error) {
    g_auto(LoggedRun) first = {0};
    g_auto(LoggedRun) second = {0};
    g_auto(LoggedRun) repeat = {0};
    if (!logged_run_read(&first, precise, is_loose, error) ||
        !logged_run_read(&second, other, is_loose, error) ||
        !logged_run_read(&repeat, again, is_loose, error))
        return false;
    *result = (EndToEnd){.skips_waits = first.has_ends};
    enum { MOST_RESIDENT = 8 << 20 };
    uint64_t repeated = 0;
    uint64_t resident = 0;
    for (guint i = 0; i < first.copies->len; i++) {
        const LoggedCopy *copy = &g_array_index(first.copies, LoggedCopy, i);
        Difference noise = {0};
        Difference difference = {0};
        repeated += take_partner(&repeat, copy, tolerance, &noise);
        result->compared += take_partner(&second, copy, tolerance, &difference);
        difference = difference_beside_noise(difference, &noise);
        difference_add(&result->difference, &difference);
        difference_add(&result->noise, &noise);
        if ((resident += copy->row->size) > MOST_RESIDENT) {
            resident = 0;
            logged_run_forget(&first);
            logged_run_forget(&second);
            logged_run_forget(&repeat);
        }
    }
    result->unmatched = first.copies->len + second.copies->len - 2 * result->compared;
    bool path_varies = again && first.copies->len + repeat.copies->len > 2 * repeated;
    if (result->unmatched)
        result->difference.verdict =
            MAX(result->difference.verdict, path_varies ? RUN_NOISY : RUN_DIFFERS);
    return true;
}

// Thrust and CUB size their scratch by a kernel's occupancy, which the flag may change, and fetch
// their result from the start of it.
bool copies_compare(const char *precise, const char *other, const char *again,
                    const Tolerance *tolerance, EndToEnd *result, GError **error) {
    EndToEnd loose = {.unmatched = 1};
    if (!compare_logs(precise, other, again, false, tolerance, result, error) ||
        (result->unmatched && !compare_logs(precise, other, again, true, tolerance, &loose, error)))
        return false;
    *result = loose.unmatched ? *result : loose;
    return true;
}
