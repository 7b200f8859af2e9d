// The log of what a program gets from the device, and the comparison of runs by their logs.
#include "support/test.h"

#include "launch/copies.h"

#include <glib/gstdio.h>
#include <math.h>

#define FLOATS(...) ((float[]){__VA_ARGS__})

// A run that copied each of the values back, one at a time.
static const char *logged_run(const float *values, int count, size_t buffer_size) {
    const char *folder = text_take(g_dir_make_tmp("copies-XXXXXX", NULL));
    CopyLog *log = copy_log_open(folder, 0, NULL);
    for (int i = 0; i < count; i++)
        assert_true(copy_log_add(log,
                                 &(Readback){(const uint8_t *)&values[i],
                                             (uint8_t[]){STORED_F32, STORED_F32}, 4,
                                             .buffer_size = buffer_size},
                                 NULL));
    copy_log_free(log);
    return folder;
}

static void remove_runs(const char **runs, size_t count) {
    for (size_t r = 0; r < count; r++) {
        g_remove(text_format("%s/copies.0", runs[r]));
        g_remove(text_format("%s/bytes.0", runs[r]));
        g_remove(runs[r]);
    }
}

static void runs_compare_copy_by_copy(void **state G_GNUC_UNUSED) {
    const char *runs[] = {logged_run(FLOATS(1, 2), 2, 4), logged_run(FLOATS(1, 3), 2, 4),
                          logged_run(FLOATS(1, 2, 2), 3, 4), logged_run(FLOATS(1, 2), 2, 900),
                          logged_run(FLOATS(2, 1), 2, 900)};
    EndToEnd found;
    assert_true(copies_compare(runs[0], runs[1], runs[0], &DEFAULT_TOLERANCE, &found, NULL));
    assert_true(found.difference.verdict == RUN_DIFFERS && found.difference.difference == 0.5 &&
                found.compared == 2);
    assert_true(copies_compare(runs[0], runs[1], runs[1], &DEFAULT_TOLERANCE, &found, NULL));
    assert_true(found.difference.verdict == RUN_NOISY && found.noise.difference == 0.5);
    assert_true(copies_compare(runs[0], runs[2], NULL, &DEFAULT_TOLERANCE, &found, NULL));
    assert_true(found.difference.verdict == RUN_DIFFERS && found.unmatched == 1);
    // The size of a library's scratch is no result.
    assert_true(copies_compare(runs[0], runs[3], NULL, &DEFAULT_TOLERANCE, &found, NULL));
    assert_true(found.difference.verdict == RUN_SAME && found.compared == 2);
    assert_true(copies_compare(runs[0], runs[4], NULL, &DEFAULT_TOLERANCE, &found, NULL));
    assert_true(found.difference.verdict == RUN_DIFFERS && found.difference.difference == 1);
    remove_runs(runs, G_N_ELEMENTS(runs));
}

// Three threads each fetch a series that creeps by less than the variant's error.
enum { SERIES = 3, SERIES_STEPS = 300 };

typedef struct {
    CopyLog *log;
    float value;
    float error;
} Series;

static void *log_series(void *data) {
    const Series *series = data;
    for (int step = 0; step < SERIES_STEPS; step++) {
        float value = series->value * (1 + 1e-5f * (float)step + series->error);
        copy_log_add(series->log,
                     &(Readback){(const uint8_t *)&value, (uint8_t[]){STORED_F32, STORED_F32}, 4,
                                 .buffer_size = 4},
                     NULL);
    }
    return NULL;
}

static const char *logged_series(const float *starts, const float *errors) {
    const char *folder = text_take(g_dir_make_tmp("copies-XXXXXX", NULL));
    CopyLog *log = copy_log_open(folder, 0, NULL);
    for (int s = 0; s < SERIES; s++)
        g_thread_join(g_thread_new(NULL, log_series, &(Series){log, starts[s], errors[s]}));
    copy_log_free(log);
    return folder;
}

static void threads_are_paired_in_whatever_order_they_ran(void **state G_GNUC_UNUSED) {
    const char *runs[] = {logged_series(FLOATS(1, 2, 3), FLOATS(0, 0, 0)),
                          logged_series(FLOATS(3, 1, 2), FLOATS(-5e-5f, -5e-5f, -5e-5f)),
                          logged_series(FLOATS(2, 3, 1), FLOATS(0, 0.01f, 0))};
    EndToEnd found;
    assert_true(copies_compare(runs[0], runs[1], NULL, &DEFAULT_TOLERANCE, &found, NULL));
    assert_int_equal(found.difference.verdict, RUN_CLOSE);
    assert_true(fabs(found.difference.difference - 5e-5) < 1e-6);
    assert_true(copies_compare(runs[0], runs[2], NULL, &DEFAULT_TOLERANCE, &found, NULL));
    assert_int_equal(found.difference.verdict, RUN_DIFFERS);
    remove_runs(runs, G_N_ELEMENTS(runs));
}

static void the_hash_covers_copies_but_not_views(void **state G_GNUC_UNUSED) {
    CopyLog *log = copy_log_open(NULL, 0, NULL);
    copy_log_add(log, &(Readback){(const uint8_t *)"a", .size = 1}, NULL);
    copy_log_add(log, &(Readback){(const uint8_t *)"x", .size = 1, .how = READ_AT_WAIT}, NULL);
    copy_log_add(log, &(Readback){(const uint8_t *)"bc", .size = 2}, NULL);
    char hash[65];
    copy_log_sha256(log, hash);
    // FIPS 180's example, "abc".
    assert_string_equal(hash, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    copy_log_free(log);
}

static void the_hash_is_glibs_at_every_length(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static uint8_t bytes[40000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    CopyLog *log = copy_log_open(NULL, 0, NULL);
    for (size_t size = 0, end = 0; end + size <= sizeof bytes; end += size++) {
        copy_log_add(log, &(Readback){bytes + end, .size = size}, NULL);
        char hash[65];
        copy_log_sha256(log, hash);
        g_autofree char *wanted = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, end + size);
        assert_string_equal(hash, wanted);
    }
    copy_log_free(log);
}

// What one host thread does: it launches, and then reads each value from a buffer of its own.
typedef struct {
    const float *values;
    size_t count;
    ReadKind how;
    CopyLog *log;
} Reader;

#define READS(how, ...)                                                                            \
    { FLOATS(__VA_ARGS__), G_N_ELEMENTS(FLOATS(__VA_ARGS__)), how, NULL }

static void *log_reads(void *data) {
    const Reader *reader = data;
    copy_log_note_launch(reader->log, NULL);
    for (size_t i = 0; i < reader->count; i++)
        copy_log_add(reader->log,
                     &(Readback){(const uint8_t *)&reader->values[i],
                                 (uint8_t[]){STORED_F32, STORED_F32}, 4, .buffer_size = 4,
                                 .how = reader->how},
                     NULL);
    return NULL;
}

static const char *logged_readers(Reader *readers, size_t count) {
    const char *folder = text_take(g_dir_make_tmp("copies-XXXXXX", NULL));
    CopyLog *log = copy_log_open(folder, 0, NULL);
    copy_log_note_launch(log, NULL);
    for (size_t r = 0; r < count; r++) {
        readers[r].log = log;
        g_thread_join(g_thread_new(NULL, log_reads, &readers[r]));
    }
    copy_log_free(log);
    return folder;
}

#define RUN(...) logged_readers((Reader[]){__VA_ARGS__}, G_N_ELEMENTS(((Reader[]){__VA_ARGS__})))

// It removes the runs.
static RunVerdict verdict_of(const char *precise, const char *other, const char *again) {
    EndToEnd found;
    assert_true(copies_compare(precise, other, again, &DEFAULT_TOLERANCE, &found, NULL));
    remove_runs((const char *[]){precise, other, again}, 3);
    return found.difference.verdict;
}

static void order_counts_unless_precise_changes_it(void **state G_GNUC_UNUSED) {
    assert_int_equal(verdict_of(RUN(READS(READ_COPY, 1, 2, 3)), RUN(READS(READ_COPY, 1, 3, 2)),
                                RUN(READS(READ_COPY, 1, 2, 3))),
                     RUN_DIFFERS);
    assert_int_equal(verdict_of(RUN(READS(READ_COPY, 1, 2), READS(READ_COPY, 3, 4)),
                                RUN(READS(READ_COPY, 2, 1), READS(READ_COPY, 3, 4)),
                                RUN(READS(READ_COPY, 3, 4), READS(READ_COPY, 1, 2))),
                     RUN_DIFFERS);
    assert_int_equal(verdict_of(RUN(READS(READ_COPY, 2, 4), READS(READ_COPY, 1, 3)),
                                RUN(READS(READ_COPY, 1, 2), READS(READ_COPY, 3, 4)),
                                RUN(READS(READ_COPY, 2, 3), READS(READ_COPY, 1, 4))),
                     RUN_SAME);
    // In another run one thread of the pool may do everything.
    assert_int_equal(verdict_of(RUN(READS(READ_COPY, 2), READS(READ_COPY, 1, 3)),
                                logged_run(FLOATS(1, 2, 3), 3, 4),
                                logged_run(FLOATS(1, 2, 3), 3, 4)),
                     RUN_SAME);
}

// A GPU logs types only in the first run, so nothing marks the integers in the second.
static void a_copy_of_nans_is_not_exchanged_for_one_of_integers(void **state G_GNUC_UNUSED) {
    const char *runs[2];
    for (int is_fast = 0; is_fast < 2; is_fast++) {
        CopyLog *log = copy_log_open(
            runs[is_fast] = text_take(g_dir_make_tmp("copies-XXXXXX", NULL)), 0, NULL);
        for (int worker = 0; worker < 2; worker++)
            g_thread_join(g_thread_new(NULL, log_reads,
                                       &(Reader){FLOATS(is_fast ? NAN : 90), 1, READ_COPY, log}));
        copy_log_add(log,
                     &(Readback){(const uint8_t *)&(int){is_fast ? 0 : 9},
                                 is_fast ? NULL : (uint8_t[]){STORED_INTEGER, STORED_INTEGER}, 4,
                                 .buffer_size = 4},
                     NULL);
        copy_log_free(log);
    }
    EndToEnd found;
    assert_true(copies_compare(runs[0], runs[1], NULL, &DEFAULT_TOLERANCE, &found, NULL));
    assert_int_equal(found.difference.new_nan, 2);
    assert_int_equal(found.difference.integers_changed, 1);
    remove_runs(runs, G_N_ELEMENTS(runs));
}

static void a_large_pool_is_paired(void **state G_GNUC_UNUSED) {
    enum { WORKERS = 100 };
    float jobs[2 * WORKERS];
    Reader workers[WORKERS];
    for (int j = 0; j < 2 * WORKERS; j++)
        jobs[j] = (float)(j + 1);
    for (size_t w = 0; w < WORKERS; w++)
        workers[w] = (Reader){&jobs[2 * (WORKERS - 1 - w)], 2, .how = READ_COPY};
    assert_int_equal(verdict_of(RUN({jobs, G_N_ELEMENTS(jobs), .how = READ_COPY}),
                                logged_readers(workers, WORKERS), logged_readers(workers, WORKERS)),
                     RUN_SAME);
}

static void agreement_by_chance_is_no_proof_of_a_difference(void **state G_GNUC_UNUSED) {
    assert_int_equal(verdict_of(logged_run(FLOATS(50, 51), 2, 4), logged_run(FLOATS(49, 52), 2, 4),
                                logged_run(FLOATS(50, 50), 2, 4)),
                     RUN_NOISY);
    assert_int_equal(verdict_of(logged_run(FLOATS(50, 51), 2, 4), logged_run(FLOATS(5, 52), 2, 4),
                                logged_run(FLOATS(50, 50), 2, 4)),
                     RUN_DIFFERS);
}

static void racing_views_give_way_to_the_end(void **state G_GNUC_UNUSED) {
    // The host has marked with an infinity what no thread has filled in yet.
    assert_int_equal(verdict_of(RUN(READS(READ_AT_WAIT, 1, 1), READS(READ_AT_END, 1)),
                                RUN(READS(READ_AT_WAIT, INFINITY, INFINITY), READS(READ_AT_END, 1)),
                                RUN(READS(READ_AT_WAIT, INFINITY, 1), READS(READ_AT_END, 1))),
                     RUN_SAME);
    assert_int_equal(verdict_of(RUN(READS(READ_AT_WAIT, 1), READS(READ_AT_END, 3)),
                                RUN(READS(READ_AT_WAIT, NAN), READS(READ_AT_END, 3)),
                                RUN(READS(READ_AT_WAIT, 2), READS(READ_AT_END, 3))),
                     RUN_BREAKS);
    assert_int_equal(verdict_of(RUN(READS(READ_AT_WAIT, 1), READS(READ_AT_END, 3)),
                                RUN(READS(READ_AT_WAIT, 1.5f), READS(READ_AT_END, 3.1f)),
                                RUN(READS(READ_AT_WAIT, 2), READS(READ_AT_END, 3))),
                     RUN_DIFFERS);
    // Each worker's buffer ends with whichever job it took last.
    assert_int_equal(verdict_of(RUN(READS(READ_AT_WAIT, 1), READS(READ_AT_END, 3, 4)),
                                RUN(READS(READ_AT_WAIT, 1.5f), READS(READ_AT_END, 2, 4)),
                                RUN(READS(READ_AT_WAIT, 2), READS(READ_AT_END, 3, 4))),
                     RUN_NOISY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_compare_copy_by_copy),
        cmocka_unit_test(threads_are_paired_in_whatever_order_they_ran),
        cmocka_unit_test(the_hash_covers_copies_but_not_views),
        cmocka_unit_test(the_hash_is_glibs_at_every_length),
        cmocka_unit_test(order_counts_unless_precise_changes_it),
        cmocka_unit_test(a_copy_of_nans_is_not_exchanged_for_one_of_integers),
        cmocka_unit_test(a_large_pool_is_paired),
        cmocka_unit_test(agreement_by_chance_is_no_proof_of_a_difference),
        cmocka_unit_test(racing_views_give_way_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
