#include "launch/logged_run.h"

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

void logged_run_clear(LoggedRun *run) {
    g_clear_pointer(&run->queues, g_hash_table_unref);
    g_clear_pointer(&run->partners, g_hash_table_unref);
    g_clear_pointer(&run->copies, g_array_unref);
    g_clear_pointer(&run->files, g_ptr_array_unref);
}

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
        LoggedCopy copy = {row, .bytes = (uint8_t *)g_mapped_file_get_contents(bytes) + row->start};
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

static int by_number(const void *a, const void *b) {
    return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

// Linux numbers threads and processes as they start. Returns how many made copies.
static guint rank_threads(GArray *copies) {
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    LoggedCopy *all = (void *)copies->data;
    for (guint i = 0; i < copies->len; i++)
        g_hash_table_add(ranks, GUINT_TO_POINTER(all[i].row->source));
    g_autoptr(GList) threads = g_list_sort(g_hash_table_get_keys(ranks), by_number);
    guint count = 0;
    for (const GList *thread = threads; thread; thread = thread->next)
        g_hash_table_insert(ranks, thread->data, GUINT_TO_POINTER(count++));
    for (guint i = 0; i < copies->len; i++)
        all[i].rank =
            GPOINTER_TO_UINT(g_hash_table_lookup(ranks, GUINT_TO_POINTER(all[i].row->source)));
    return count;
}

bool logged_run_read(LoggedRun *run, const char *folder, ReadKind left_out, bool is_loose,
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
    run->is_concurrent = rank_threads(run->copies) > 1 || run->has_launchers;
    for (guint i = 0; i < run->copies->len; i++)
        enqueue(run, &g_array_index(run->copies, LoggedCopy, i));
    return true;
}

void logged_run_forget(const LoggedRun *run) {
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

static bool is_near(const Difference *found) {
    return found->verdict == RUN_DIFFERS && found->difference < 0.1 && !found->integers_changed;
}

// Far from a copy, distance says nothing: another thread's integers would be closer than the true
// partner with its NaNs. But threads are mostly started in the same order.
static int likelihood(const LoggedCopy *copy, const LoggedCopy *other, const Difference *found) {
    return found->verdict <= RUN_CLOSE ? 3 : is_near(found) ? 2 : other->rank == copy->rank;
}

static bool is_better(const PartnerSearch *search, const LoggedCopy *other,
                      const Difference *found) {
    const Difference *best = &search->difference;
    if (!search->link)
        return true;
    if (found->verdict > RUN_CLOSE && search->has_likeliest)
        return false;
    int lead =
        likelihood(search->copy, other, found) - likelihood(search->copy, search->link->data, best);
    return lead ? lead > 0
                : found->verdict < best->verdict ||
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

// A thread of a pool may be held up for any time. To search everything for every copy would take
// too long where the runs do differ, so a run has a budget for it.
static void consider_all(PartnerSearch *search, const GPtrArray *threads) {
    enum { BUDGET = 1 << 28, COST_OF_A_COPY = 256 };
    LoggedRun *run = search->run;
    for (guint t = 0; t < threads->len; t++) {
        GQueue *queue = threads->pdata[t];
        uint64_t cost = queue->length * (search->copy->row->size + COST_OF_A_COPY);
        if (run->searched + cost > BUDGET)
            return;
        run->searched += cost;
        consider(search, queue, queue->length);
    }
}

bool logged_run_take_partner(LoggedRun *run, const LoggedCopy *copy, const Tolerance *tolerance,
                             PartnerChoice choice, Difference *difference) {
    enum { WINDOW = 64, LEAST_OF_A_THREAD = 16 };
    GPtrArray *threads = g_hash_table_lookup(run->queues, copy->row);
    if (!threads || !threads->len)
        return false;
    void *own = GUINT_TO_POINTER(copy->row->source);
    uint32_t last = GPOINTER_TO_UINT(g_hash_table_lookup(run->partners, own));
    GQueue *usual = queue_of(threads, last);
    PartnerSearch search = {run, copy, tolerance, .link = NULL};
    if (usual || !run->is_concurrent)
        consider(&search, usual ?: threads->pdata[0], 1);
    guint depths[] = {1, MAX(WINDOW / threads->len, LEAST_OF_A_THREAD)};
    size_t passes = !run->is_concurrent ? 0 : choice == PARTNER_IN_TURN ? 1 : G_N_ELEMENTS(depths);
    for (size_t d = 0; d < passes && (choice == PARTNER_CLOSEST || !is_settled(&search)); d++) {
        search.has_likeliest = search.link && choice != PARTNER_CLOSEST;
        for (guint t = 0; t < MIN(threads->len, WINDOW); t++)
            consider(&search, threads->pdata[t], depths[d]);
    }
    if (passes > 1 && !is_settled(&search)) {
        search.has_likeliest = true;
        consider_all(&search, threads);
    }
    *difference = search.difference;
    run->has_strayed |=
        search.link != search.queue->head || (last && last != thread_of(search.queue));
    g_hash_table_insert(run->partners, own, GUINT_TO_POINTER(thread_of(search.queue)));
    g_queue_delete_link(search.queue, search.link);
    if (g_queue_is_empty(search.queue))
        g_ptr_array_remove(threads, search.queue);
    return true;
}
