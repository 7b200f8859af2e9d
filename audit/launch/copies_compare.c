// Pairs the copies that two runs logged, and compares each pair.
#include "launch/copy_row.h"

#include <sys/mman.h>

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
    GArray *copies;       // of LoggedCopy, in order
    GHashTable *queues;   // by CopyRow, an array with a GQueue of LoggedCopy for each thread
    GHashTable *partners; // by a thread of the first run, this one's that gave its last partner
    bool is_concurrent;   // several threads or processes made copies, or may have
    bool has_launchers;   // several threads launched
    bool has_ends;        // it logged some READ_AT_END
    KnownDifference recent[RECENT_COPIES]; // by hash_row()
} LoggedRun;

static void logged_run_clear(LoggedRun *run) {
    g_clear_pointer(&run->queues, g_hash_table_unref);
    g_clear_pointer(&run->partners, g_hash_table_unref);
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

static void add_rows(LoggedRun *run, GMappedFile *rows, GMappedFile *bytes, ReadKind left_out) {
    const CopyRow *row = (const void *)g_mapped_file_get_contents(rows);
    for (size_t left = g_mapped_file_get_length(rows) / sizeof *row; left > 0; left--, row++) {
        run->has_launchers |= row->how == SECOND_LAUNCHER;
        run->has_ends |= row->how == READ_AT_END;
        LoggedCopy copy = {row, (uint8_t *)g_mapped_file_get_contents(bytes) + row->start};
        if (row->how != left_out && row->how != SECOND_LAUNCHER)
            g_array_append_val(run->copies, copy);
    }
}

static uint32_t thread_of(const GQueue *queue) {
    return ((const LoggedCopy *)queue->head->data)->row->source;
}

static GQueue *queue_of(const GPtrArray *threads, uint32_t thread) {
    for (guint t = threads->len; t-- > 0;)
        if (thread_of(threads->pdata[t]) == thread)
            return threads->pdata[t];
    return NULL;
}

static void enqueue(LoggedRun *run, const LoggedCopy *copy) {
    GPtrArray *threads = g_hash_table_lookup(run->queues, copy->row);
    if (!threads)
        g_hash_table_insert(run->queues, (void *)copy->row,
                            threads = g_ptr_array_new_with_free_func((GDestroyNotify)g_queue_free));
    GQueue *queue = queue_of(threads, copy->row->source);
    if (!queue)
        g_ptr_array_add(threads, queue = g_queue_new());
    g_queue_push_tail(queue, (void *)copy);
}

static bool logged_run_read(LoggedRun *run, const char *folder, ReadKind left_out, bool is_loose,
                            GError **error) {
    *run = (LoggedRun){.files = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref),
                       .copies = g_array_new(false, false, sizeof(LoggedCopy)),
                       .queues = g_hash_table_new_full(is_loose ? hash_row_loosely : hash_row,
                                                       is_loose ? rows_pair_loosely : rows_pair,
                                                       NULL, (GDestroyNotify)g_ptr_array_unref),
                       .partners = g_hash_table_new(NULL, NULL)};
    GMappedFile *rows = NULL;
    for (int process = 0; folder && (rows = map_part(run, folder, "copies", process, NULL));
         process++) {
        GMappedFile *bytes = map_part(run, folder, "bytes", process, error);
        if (!bytes)
            return false;
        add_rows(run, rows, bytes, left_out);
    }
    run->is_concurrent = run->has_launchers;
    const LoggedCopy *copies = (const void *)run->copies->data;
    for (guint i = 0; i < run->copies->len; i++) {
        enqueue(run, &copies[i]);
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

// The best partner so far of a copy.
typedef struct {
    LoggedRun *run;
    const LoggedCopy *copy;
    const Tolerance *tolerance;
    bool has_likeliest; // then only a close copy takes its place
    GQueue *queue;
    GList *link; // in it, or NULL
    Difference difference;
} PartnerSearch;

static bool is_better(const PartnerSearch *search, const LoggedCopy *other,
                      const Difference *found) {
    const Difference *best = &search->difference;
    if (!search->link)
        return true;
    if (found->verdict > RUN_CLOSE) {
        // A copy of integers would be "closer" than the true partner with its NaNs.
        uint32_t kinds = search->copy->row->kinds;
        bool is_alike = other->row->kinds == kinds;
        if (search->has_likeliest || best->verdict <= RUN_CLOSE)
            return false;
        if (is_alike != (((const LoggedCopy *)search->link->data)->row->kinds == kinds))
            return is_alike;
    }
    return found->verdict < best->verdict ||
           (found->verdict == best->verdict && found->difference < best->difference);
}

// Tries the first few copies that a thread has left.
static void consider(PartnerSearch *search, GQueue *queue, guint count) {
    const LoggedCopy *copy = search->copy;
    const Difference *best = &search->difference;
    for (GList *link = queue->head; link && count-- && !(search->link && best->verdict == RUN_SAME);
         link = link->next) {
        const LoggedCopy *other = link->data;
        KnownDifference *last = &search->run->recent[hash_row(copy->row) % RECENT_COPIES];
        if (last->precise != copy->bytes || last->other != other->bytes ||
            last->kinds != copy->row->kinds)
            *last = (KnownDifference){copy->bytes, other->bytes, copy->row->kinds,
                                      copies_differ(copy, other, search->tolerance)};
        const Difference *found = &last->difference;
        if (is_better(search, other, found))
            *search = (PartnerSearch){
                search->run, copy, search->tolerance, search->has_likeliest, queue, link, *found};
    }
}

static bool is_settled(const PartnerSearch *search) {
    return search->link && search->difference.verdict <= RUN_CLOSE;
}

// Compares a copy with its partner in `run`, and uses that up. Threads run at any pace, but most
// keep to their own work. So the partner is the next copy of the thread that gave the last, or if
// that is not close, the closest next one of any thread, or else a close one of their next few.
// The threads of a pool keep to nothing, and for those `takes_closest` takes the closest of all
// these.
static bool take_partner(LoggedRun *run, const LoggedCopy *copy, const Tolerance *tolerance,
                         bool takes_closest, Difference *difference) {
    enum { WINDOW = 64, LEAST_OF_A_THREAD = 16 };
    GPtrArray *threads = g_hash_table_lookup(run->queues, copy->row);
    if (!threads || !threads->len)
        return false;
    void *own = GUINT_TO_POINTER(copy->row->source);
    GQueue *usual = queue_of(threads, GPOINTER_TO_UINT(g_hash_table_lookup(run->partners, own)));
    PartnerSearch search = {run, copy, tolerance, .link = NULL};
    if (usual || !run->is_concurrent)
        consider(&search, usual ?: threads->pdata[0], 1);
    guint depths[] = {1, MAX(WINDOW / threads->len, LEAST_OF_A_THREAD)};
    for (size_t d = 0;
         run->is_concurrent && d < G_N_ELEMENTS(depths) && (takes_closest || !is_settled(&search));
         d++) {
        search.has_likeliest = search.link && !takes_closest;
        for (guint t = 0; t < MIN(threads->len, WINDOW); t++)
            consider(&search, threads->pdata[t], depths[d]);
    }
    *difference = search.difference;
    g_hash_table_insert(run->partners, own, GUINT_TO_POINTER(thread_of(search.queue)));
    g_queue_delete_link(search.queue, search.link);
    if (g_queue_is_empty(search.queue))
        g_ptr_array_remove(threads, search.queue);
    return true;
}

// The runs that are compared, and the way in which their copies are paired.
typedef struct {
    const char *precise;
    const char *other;
    const char *again;
    const Tolerance *tolerance;
    bool takes_ends;    // in place of the views at waits
    bool is_loose;      // see rows_pair_loosely()
    bool takes_closest; // see take_partner()
} Pairing;

typedef struct {
    EndToEnd found;
    bool has_racing_views; // threads share out the launches, and precise differs from itself
} PairedRuns;

static bool compare_logs(const Pairing *pairing, PairedRuns *paired, GError **error) {
    g_auto(LoggedRun) first = {0};
    g_auto(LoggedRun) second = {0};
    g_auto(LoggedRun) repeat = {0};
    ReadKind left_out = pairing->takes_ends ? READ_AT_WAIT : READ_AT_END;
    if (!logged_run_read(&first, pairing->precise, left_out, pairing->is_loose, error) ||
        !logged_run_read(&second, pairing->other, left_out, pairing->is_loose, error) ||
        !logged_run_read(&repeat, pairing->again, left_out, pairing->is_loose, error))
        return false;
    EndToEnd *result = &paired->found;
    *result = (EndToEnd){.is_threaded = first.is_concurrent || second.is_concurrent,
                         .skips_waits = pairing->takes_ends};
    enum { MOST_RESIDENT = 8 << 20 };
    uint64_t repeated = 0;
    uint64_t resident = 0;
    for (guint i = 0; i < first.copies->len; i++) {
        const LoggedCopy *copy = &g_array_index(first.copies, LoggedCopy, i);
        Difference noise = {0};
        Difference difference = {0};
        repeated += take_partner(&repeat, copy, pairing->tolerance, true, &noise);
        result->compared +=
            take_partner(&second, copy, pairing->tolerance, pairing->takes_closest, &difference);
        difference = difference_beside_noise(difference, &noise);
        // What a buffer holds at its end may depend on which thread took the last piece of work.
        if (copy->row->how == READ_AT_END && difference.verdict == RUN_DIFFERS)
            difference.verdict = RUN_NOISY;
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
    bool path_varies = pairing->again && first.copies->len + repeat.copies->len > 2 * repeated;
    if (result->unmatched)
        result->difference.verdict =
            MAX(result->difference.verdict,
                path_varies || pairing->takes_ends ? RUN_NOISY : RUN_DIFFERS);
    paired->has_racing_views = first.has_ends && (first.has_launchers || repeat.has_launchers) &&
                               (path_varies || result->noise.verdict >= RUN_DIFFERS);
    return true;
}

// Any pairing that matches every copy with a close one shows that the runs agree.
static bool compare_in_any_way(Pairing pairing, PairedRuns *best, GError **error) {
    if (!compare_logs(&pairing, best, error))
        return false;
    // Thrust and CUB size their scratch by a kernel's occupancy, which the flag may change, and
    // fetch their result from the start of it.
    PairedRuns next;
    if ((pairing.is_loose = best->found.unmatched)) {
        if (!compare_logs(&pairing, &next, error))
            return false;
        pairing.is_loose = !next.found.unmatched;
        *best = pairing.is_loose ? next : *best;
    }
    if ((pairing.takes_closest =
             best->found.is_threaded && best->found.difference.verdict > RUN_CLOSE)) {
        if (!compare_logs(&pairing, &next, error))
            return false;
        *best = next.found.difference.verdict <= RUN_CLOSE ? next : *best;
    }
    return true;
}

bool copies_compare(const char *precise, const char *other, const char *again,
                    const Tolerance *tolerance, EndToEnd *result, GError **error) {
    Pairing pairing = {precise, other, again, .tolerance = tolerance};
    PairedRuns at_waits;
    PairedRuns at_ends;
    if (!compare_in_any_way(pairing, &at_waits, error))
        return false;
    *result = at_waits.found;
    RunVerdict verdict = result->difference.verdict;
    if (verdict <= RUN_CLOSE || !at_waits.has_racing_views)
        return true;
    pairing.takes_ends = true;
    if (!compare_in_any_way(pairing, &at_ends, error))
        return false;
    // No order of the threads makes a new NaN.
    if (verdict != RUN_BREAKS || at_ends.found.difference.verdict == RUN_BREAKS)
        *result = at_ends.found;
    return true;
}
