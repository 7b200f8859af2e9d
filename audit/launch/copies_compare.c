// Pairs the copies that two runs logged, and tells their differences from noise.
#include "launch/logged_run.h"

// The runs that are compared, and the way in which their copies are paired.
typedef struct {
    const char *precise;
    const char *other;
    const char *again;
    const Tolerance *tolerance;
    bool takes_ends; // in place of the views at waits
    bool is_loose;   // as in logged_run_read()
    PartnerChoice choice;
} Pairing;

typedef struct {
    EndToEnd found;
    bool has_racing_views; // threads share out the launches, and precise differs from itself
    bool is_pool;          // precise itself shares out or orders its work anew in each run
} PairedRuns;

// The copies of one size. Two runs may agree in any one of them by chance, as in a count or a mean
// of random samples, so the noise of each speaks for all.
typedef struct {
    Difference noise;
    Difference excess; // of those that differ and had no noise of their own
    uint64_t ends;     // how many are READ_AT_END
} AlikeCopies;

static AlikeCopies *copies_like(GHashTable *by_size, const CopyRow *row) {
    AlikeCopies *alike = g_hash_table_lookup(by_size, &row->size);
    if (!alike)
        g_hash_table_insert(by_size, (void *)&row->size, alike = g_new0(AlikeCopies, 1));
    return alike;
}

static bool is_like_noise(const Difference *found, const Difference *noise) {
    enum { SAME_ORDER = 10 };
    return noise->verdict >= RUN_DIFFERS && found->difference <= SAME_ORDER * noise->difference &&
           (!found->integers_changed || noise->integers_changed);
}

static void add_excesses(EndToEnd *result, GHashTable *by_size) {
    g_autoptr(GList) groups = g_hash_table_get_values(by_size);
    for (const GList *link = groups; link; link = link->next) {
        AlikeCopies *alike = link->data;
        // Where each worker has a buffer, its end shows which piece of work that one took last.
        if (alike->excess.verdict == RUN_DIFFERS &&
            (alike->ends > 1 || is_like_noise(&alike->excess, &alike->noise)))
            alike->excess.verdict = RUN_NOISY;
        difference_add(&result->difference, &alike->excess);
    }
}

static bool compare_logs(const Pairing *pairing, PairedRuns *paired, GError **error) {
    g_auto(LoggedRun) first = {0};
    g_auto(LoggedRun) second = {0};
    g_auto(LoggedRun) repeat = {0};
    ReadKind left_out = pairing->takes_ends ? READ_AT_WAIT : READ_AT_END;
    if (!logged_run_read(&first, pairing->precise, left_out, pairing->is_loose, error) ||
        !logged_run_read(&second, pairing->other, left_out, pairing->is_loose, error) ||
        !logged_run_read(&repeat, pairing->again, left_out, pairing->is_loose, error))
        return false;
    // One thread of a pool may get all the work.
    second.is_concurrent |= first.is_concurrent;
    repeat.is_concurrent |= first.is_concurrent;
    EndToEnd *result = &paired->found;
    *result = (EndToEnd){.is_threaded = second.is_concurrent, .skips_waits = pairing->takes_ends};
    g_autoptr(GHashTable) by_size =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    enum { MOST_RESIDENT = 8 << 20 };
    uint64_t repeated = 0;
    uint64_t resident = 0;
    for (guint i = 0; i < first.copies->len; i++) {
        const LoggedCopy *copy = &g_array_index(first.copies, LoggedCopy, i);
        Difference noise = {0};
        Difference difference = {0};
        repeated +=
            logged_run_take_partner(&repeat, copy, pairing->tolerance, PARTNER_CLOSEST, &noise);
        result->compared += logged_run_take_partner(&second, copy, pairing->tolerance,
                                                    pairing->choice, &difference);
        difference = difference_beside_noise(difference, &noise);
        AlikeCopies *alike = copies_like(by_size, copy->row);
        alike->ends += copy->row->how == READ_AT_END;
        difference_add(difference.verdict == RUN_DIFFERS ? &alike->excess : &result->difference,
                       &difference);
        difference_add(&alike->noise, &noise);
        difference_add(&result->noise, &noise);
        if ((resident += copy->row->size) > MOST_RESIDENT) {
            resident = 0;
            logged_run_forget(&first);
            logged_run_forget(&second);
            logged_run_forget(&repeat);
        }
    }
    add_excesses(result, by_size);
    result->unmatched = first.copies->len + second.copies->len - 2 * result->compared;
    bool path_varies = pairing->again && first.copies->len + repeat.copies->len > 2 * repeated;
    if (result->unmatched)
        result->difference.verdict =
            MAX(result->difference.verdict,
                path_varies || pairing->takes_ends ? RUN_NOISY : RUN_DIFFERS);
    paired->has_racing_views = first.has_ends && (first.has_launchers || repeat.has_launchers) &&
                               (path_varies || result->noise.verdict >= RUN_DIFFERS);
    paired->is_pool = repeat.has_strayed;
    return true;
}

// The order of a thread's copies is part of the result, unless precise itself does not keep it.
// Then any pairing that matches every copy with a close one shows that the runs agree.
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
    for (pairing.choice = PARTNER_AHEAD; pairing.choice <= PARTNER_CLOSEST && best->is_pool &&
                                         best->found.difference.verdict > RUN_CLOSE;
         pairing.choice++) {
        if (!compare_logs(&pairing, &next, error))
            return false;
        if (pairing.choice == PARTNER_AHEAD || next.found.difference.verdict <= RUN_CLOSE)
            *best = next;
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
    // The order of the threads makes no new NaN, unless the host marks with one what is yet to
    // come.
    const Difference *noise = &at_waits.found.noise;
    bool has_marks = noise->new_nan || noise->new_inf || noise->specials_lost;
    if (verdict != RUN_BREAKS || has_marks || at_ends.found.difference.verdict == RUN_BREAKS)
        *result = at_ends.found;
    return true;
}
