// Compares launches as the injected library does, and checks the outcome against plain copies of
// memory that the host compares.
#include "support/shadow_suite.h"

#include "compile/nvcc.h"
#include "shadow/slices.h"

// The output ends within a page and within a word.
enum { INPUTS = 64, OUTPUTS = 5 * 1024 + 7, OUT_BYTES = OUTPUTS * sizeof(float) };

#define SOURCE "data/shadow/kernels.cu"

static const SuiteMachine *machine;
static SuiteArguments arguments;
static float initial[OUTPUTS];

const char *shadow_suite_ptx(bool is_changed) {
    static Compiled builds[2];
    GError *error = NULL;
    if (!builds[is_changed].ptx)
        nvcc_compile_file(SOURCE,
                          TEXTS("-arch=compute_90", "-lineinfo", is_changed ? "-DCHANGED" : NULL),
                          &builds[is_changed], &error);
    assert_no_error(error);
    return builds[is_changed].ptx;
}

static void copy(void *to, const void *from, size_t size) {
    assert_true(machine->device->copy(to, from, size, NULL));
}

typedef struct {
    const char *kernel;
    MemoryTable *table;
    Snapshot *snapshot;
    Rehearsals rehearsals;
    const char *ptx;
    GuardedKernel *guarded;
    void *module;
} Trial;

static void trial_clear(Trial *trial) {
    snapshot_end(trial->snapshot);
    snapshot_free(trial->snapshot);
    memory_table_free(trial->table);
    rehearsals_clear(&trial->rehearsals);
    g_clear_pointer(&trial->guarded, guarded_kernel_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

// Unless `is_whole`, nothing is saved but what the guard sees written.
static Trial trial_of(const char *kernel, bool is_whole) {
    Trial trial = {kernel, memory_table_new(), .snapshot = snapshot_new(machine->device)};
    memory_table_add(trial.table, (void *)arguments.in, INPUTS * sizeof(float), MEMORY_DEVICE,
                     NULL);
    memory_table_add(trial.table, arguments.out, OUT_BYTES, MEMORY_DEVICE, NULL);
    copy(arguments.out, initial, OUT_BYTES);
    trial.snapshot->whole_bytes *= is_whole;
    assert_true(snapshot_save(trial.snapshot, trial.table, NULL));
    return trial;
}

static bool launch_guarded(void *context, GError **error) {
    const Trial *trial = context;
    return machine->launch(trial->module, trial->kernel, &arguments, error);
}

static void assert_restored(void) {
    static float now[OUTPUTS];
    copy(now, arguments.out, OUT_BYTES);
    assert_memory_equal(now, initial, OUT_BYTES);
}

static Rehearsal rehearsal_of(Trial *trial, bool is_changed) {
    GError *error = NULL;
    g_clear_pointer(&trial->guarded, guarded_kernel_free);
    trial->ptx = shadow_suite_ptx(is_changed);
    trial->guarded = guard_kernel(trial->ptx, trial->kernel, 64, &error);
    assert_no_error(error);
    trial->module = machine->load(trial->guarded->text);
    return (Rehearsal){trial->guarded,
                       machine->variable(trial->module, GUARD_STATE),
                       machine->variable(trial->module, GUARD_CHECKS),
                       {SUITE_BLOCKS, 1, 1},
                       {SUITE_THREADS, 1, 1},
                       SUITE_THREADS * sizeof(float),
                       INFINITY,
                       launch_guarded,
                       .context = trial};
}

static LaunchResult guard(Trial *trial, bool is_changed) {
    Rehearsal rehearsal = rehearsal_of(trial, is_changed);
    LaunchResult result = rehearse(&trial->rehearsals, &rehearsal, trial->snapshot);
    g_clear_pointer(&result.counts, g_array_unref);
    assert_no_error(trial->snapshot->error);
    assert_restored();
    return result;
}

static void assert_passes(Trial *trial, bool is_changed) {
    const Stop *stop = guard(trial, is_changed).stop;
    if (stop)
        fail_msg("%s: %s", trial->kernel, stop->text);
}

static void run(const char *kernel, bool is_changed, void *results) {
    static void *modules[2];
    GError *error = NULL;
    modules[is_changed] = modules[is_changed] ?: machine->load(shadow_suite_ptx(is_changed));
    machine->launch(modules[is_changed], kernel, &arguments, &error);
    assert_no_error(error);
    copy(results, arguments.out, OUT_BYTES);
}

// The tags that the emulator gives to the same two launches.
static uint8_t *emulated_tags(const char *kernel) {
    static _Alignas(16) float in[INPUTS];
    static _Alignas(16) float out[OUTPUTS];
    EmuMemory *memory = emu_memory_new();
    copy(in, arguments.in, sizeof in);
    emu_memory_add(memory, in, sizeof in, "in");
    uint8_t *tags = g_malloc0(tag_count(OUT_BYTES));
    emu_memory_add(memory, out, OUT_BYTES, "out")->stored = tags;
    for (int is_changed = 0; is_changed < 2; is_changed++) {
        EmuModule *module = emu_module_load(shadow_suite_ptx(is_changed), memory,
                                            (EmuOptions){.fmad = true}, NULL, NULL, NULL);
        EmuOutcome outcome =
            emu_launch(emu_module_kernel(module, kernel, NULL),
                       &(EmuLaunch){{SUITE_BLOCKS, 1, 1},
                                    {SUITE_THREADS, 1, 1},
                                    .parameters = &(SuiteArguments){in, out, OUTPUTS}});
        assert_int_equal(outcome.status, LAUNCH_OK);
        emu_outcome_clear(&outcome);
        emu_module_free(module);
    }
    emu_memory_free(memory);
    return tags;
}

static Difference total_of(const GArray *tallies, const Tolerance *tolerance) {
    Difference total = {0};
    FOR_EACH_ELEMENT (BufferTally, tally, tallies) {
        Difference part = tally_concluded(tally, tolerance);
        difference_add(&total, &part);
    }
    return total;
}

static Difference compared(const Trial *trial, const Tolerance *tolerance) {
    g_autoptr(GArray) tallies = g_array_new(false, true, sizeof(BufferTally));
    assert_true(snapshot_verify(trial->snapshot));
    assert_true(snapshot_compare(trial->snapshot, tolerance, tallies));
    return total_of(tallies, tolerance);
}

static void assert_judged_as_on_the_host(const char *kernel, bool is_whole, RunVerdict verdict) {
    static uint8_t precise[OUT_BYTES];
    static uint8_t other[OUT_BYTES];
    static uint8_t tags[OUT_BYTES / STORED_UNIT];
    g_auto(Trial) trial = trial_of(kernel, is_whole);
    assert_passes(&trial, false);
    run(kernel, false, precise);
    assert_true(snapshot_keep(trial.snapshot));
    snapshot_restore(trial.snapshot);
    assert_passes(&trial, true);
    run(kernel, true, other);

    assert_true(snapshot_hand_over_tags(trial.snapshot, trial.table));
    buffer_read_tags(memory_table_find(trial.table, arguments.out), 0, OUT_BYTES, tags);
    g_autofree uint8_t *wanted_tags = emulated_tags(kernel);
    assert_memory_equal(tags, wanted_tags, sizeof tags);

    Tolerance limits[] = {DEFAULT_TOLERANCE, {NAN, 4, NAN, NAN, true}};
    for (size_t l = 0; l < G_N_ELEMENTS(limits); l++) {
        Difference got = compared(&trial, &limits[l]);
        Difference want = buffers_compare(
            &(BufferPair){precise, other, wanted_tags, OUT_BYTES, .only_new = true}, &limits[l]);
        assert_int_equal(got.verdict, want.verdict);
        assert_memory_equal(&got.difference, &want.difference,
                            sizeof got - offsetof(Difference, difference));
        assert_true(l || got.verdict == verdict);
    }
    snapshot_end(trial.snapshot);
    assert_restored();
}

static void the_device_judges_as_the_host_does(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *kernel;
        RunVerdict verdict;
    } cases[] = {{"in_place", RUN_CLOSE},      {"unchanged", RUN_SAME},  {"one_nan", RUN_BREAKS},
                 {"structs", RUN_DIFFERS},     {"vectors", RUN_DIFFERS}, {"scatters", RUN_DIFFERS},
                 {"writes_more", RUN_DIFFERS}, {"generic", RUN_CLOSE}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        for (int is_whole = 0; is_whole < 2; is_whole++)
            assert_judged_as_on_the_host(cases[c].kernel, is_whole, cases[c].verdict);
}

static bool launch_slice(void *context, GridSlice slice, GError **error) {
    const Trial *trial = context;
    g_autofree char *text = slice_kernel(trial->ptx, trial->kernel, NULL);
    void *module = machine->load(text);
    copy(machine->variable(module, GUARD_STATE), &slice, sizeof slice);
    return machine->launch(module, trial->kernel, &arguments, error);
}

// There is room for three pages, and each of the three blocks writes two.
static void slices_add_up_to_the_whole(void **state G_GNUC_UNUSED) {
    static uint8_t precise[OUT_BYTES];
    static uint8_t other[OUT_BYTES];
    g_auto(Trial) changed = trial_of("by_blocks", false);
    run(changed.kernel, false, precise);
    copy(arguments.out, initial, OUT_BYTES);
    run(changed.kernel, true, other);
    g_autofree uint8_t *tags = emulated_tags(changed.kernel);
    Difference want = buffers_compare(
        &(BufferPair){precise, other, tags, OUT_BYTES, .only_new = true}, &DEFAULT_TOLERANCE);

    g_auto(Trial) trial = trial_of(changed.kernel, false);
    assert_true(snapshot_grow(trial.snapshot));
    trial.snapshot->most_bytes = 0;
    trial.snapshot->pool.capacity = 3;
    assert_non_null(guard(&trial, false).stop);
    assert_int_equal(trial.rehearsals.event, GUARD_NO_ROOM);
    GridSlices slices = {SUITE_BLOCKS, &DEFAULT_TOLERANCE, .launch = launch_slice};
    Rehearsal builds[] = {rehearsal_of(&trial, false), rehearsal_of(&changed, true)};
    g_autoptr(GArray) tallies = g_array_new(false, true, sizeof(BufferTally));
    LaunchResult result =
        replay_in_slices(&slices, builds, &trial.rehearsals, trial.snapshot, tallies);
    g_array_unref(result.counts);
    assert_null(result.stop);
    Difference got = total_of(tallies, &DEFAULT_TOLERANCE);
    assert_true(got.verdict == RUN_CLOSE && got.difference == want.difference);
    assert_int_equal(got.changed, want.changed);
    assert_restored();
}

// The line that ends in a comment with the kernel's name.
static int marked_line(const char *kernel) {
    g_autofree char *source = NULL;
    g_autofree char *mark = g_strdup_printf("// %s\n", kernel);
    assert_true(g_file_get_contents(SOURCE, &source, NULL, NULL));
    int line = 1;
    for (const char *c = strstr(source, mark); c > source; c--)
        line += c[-1] == '\n';
    return line;
}

static void faults_and_hangs_are_results(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *kernel;
        StopKind kind;
        const char *text;
    } cases[] = {
        {"wild_load", STOP_FAULT, "a load out of bounds"},
        {"just_past", STOP_FAULT,
         "a store out of bounds, at byte 20508 of a buffer of 20508 bytes, in thread (2, 0, 0) of "
         "block (1, 0, 0)"},
        {"misaligned", STOP_FAULT, "misaligned"},
        {"shared_index", STOP_FAULT, "shared or local"},
        {"local_index", STOP_FAULT, "shared or local"},
        {"asserts", STOP_FAULT, "assertion"},
        {"endless", STOP_HANG, "in thread (5, 0, 0) of block (0, 0, 0)"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_auto(Trial) trial = trial_of(cases[c].kernel, false);
        assert_passes(&trial, false);
        LaunchResult result = guard(&trial, true);
        if (!result.stop || result.stop->kind != cases[c].kind ||
            !strstr(result.stop->text, cases[c].text))
            fail_msg("%s: %s", trial.kernel, result.stop ? result.stop->text : "it passed");
        assert_int_equal(ptx_outermost(result.instruction->location)->line,
                         marked_line(trial.kernel));
    }
}

static void what_precise_does_too_is_no_fault(void **state G_GNUC_UNUSED) {
    g_auto(Trial) trial = trial_of("always_strays", false);
    assert_passes(&trial, false);
    assert_int_equal(trial.rehearsals.strays, 1 << GUARD_STRAY_LOAD);
    assert_passes(&trial, true);
}

// Here the guarded run and the real one are of different kernels.
static void a_write_past_the_guard_is_never_same(void **state G_GNUC_UNUSED) {
    static uint8_t results[OUT_BYTES];
    for (int is_whole = 0; is_whole < 2; is_whole++) {
        g_auto(Trial) trial = trial_of("writes_more", is_whole);
        assert_passes(&trial, false);
        run("writes_more", false, results);
        assert_true(snapshot_keep(trial.snapshot));
        run("writes_more", true, results);
        assert_int_equal(snapshot_verify(trial.snapshot), is_whole);
        if (is_whole)
            assert_int_equal(compared(&trial, &DEFAULT_TOLERANCE).verdict, RUN_DIFFERS);
        else
            assert_error(&trial.snapshot->error, STATUS_NOT_MEASURED, "other places");
    }
}

static void the_hosts_own_writes_to_shared_memory_stay(void **state G_GNUC_UNUSED) {
    static float now[OUTPUTS];
    g_auto(Trial) trial = trial_of("writes_more", true);
    memory_table_find(trial.table, arguments.out)->kind = MEMORY_MANAGED;
    assert_true(snapshot_save(trial.snapshot, trial.table, NULL));
    assert_passes(&trial, false);
    run(trial.kernel, false, now);
    copy(arguments.out + 101, &(float){-1}, sizeof(float));
    snapshot_restore(trial.snapshot);
    copy(now, arguments.out, OUT_BYTES);
    assert_true(now[101] == -1);
    assert_memory_equal(now, initial, 101 * sizeof(float));
}

static void printed_values_are_compared(void **state G_GNUC_UNUSED) {
    g_auto(Trial) trial = trial_of("prints", false);
    assert_passes(&trial, false);
    assert_passes(&trial, true);
    GArray *printed = trial.rehearsals.printed_kept;
    assert_int_equal(printed->len, 4 * 5);
    assert_int_equal(g_array_index(printed, EmuPrintedValue, 5 + 2).integer, 100);
    assert_true(g_array_index(printed, EmuPrintedValue, 5 + 4).real == 100 % INPUTS + 1);
    BufferPair pair = printed_pair(printed, trial.rehearsals.printed_now);
    Difference found = buffers_compare(&pair, &DEFAULT_TOLERANCE);
    assert_true(found.changed == 4 && found.difference == 0.5);
}

static void what_cannot_be_undone_is_refused(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    assert_null(guard_kernel(shadow_suite_ptx(false), "allocates", 64, &error));
    assert_error(&error, STATUS_NOT_MEASURED, "calls malloc()");
}

int shadow_suite_run(const SuiteMachine *given) {
    machine = given;
    float in[INPUTS + 1];
    for (int i = 0; i < OUTPUTS; i++)
        initial[i] = (float)i / 7;
    for (int i = 0; i <= INPUTS; i++)
        in[i] = (float)i + 1;
    // One more input than the table knows of, for a load to stray into.
    arguments = (SuiteArguments){machine->device->allocate(sizeof in),
                                 machine->device->allocate(OUT_BYTES), OUTPUTS};
    if (!machine->device->copy((void *)arguments.in, in, sizeof in, NULL))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_judges_as_the_host_does),
        cmocka_unit_test(slices_add_up_to_the_whole),
        cmocka_unit_test(faults_and_hangs_are_results),
        cmocka_unit_test(what_precise_does_too_is_no_fault),
        cmocka_unit_test(a_write_past_the_guard_is_never_same),
        cmocka_unit_test(the_hosts_own_writes_to_shared_memory_stay),
        cmocka_unit_test(printed_values_are_compared),
        cmocka_unit_test(what_cannot_be_undone_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
