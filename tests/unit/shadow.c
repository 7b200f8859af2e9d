// Guarded kernels and saved pages, with the emulator in a GPU's place; and the table of buffers.
#include "compile/nvcc.h"
#include "shadow/guard.h"
#include "support/shadow_suite.h"

static EmuMemory *memory;

static void *allocate(size_t size) {
    void *bytes = aligned_alloc(256, (size / 256 + 2) * 256);
    emu_memory_add(memory, bytes, size, "a buffer");
    return bytes;
}

static void release(void *address) {
    emu_memory_remove(memory, emu_memory_find(memory, address));
    free(address);
}

static size_t room(void) {
    return 256 << 20;
}

static bool copy(void *to, const void *from, size_t size, GError **error G_GNUC_UNUSED) {
    memcpy(to, from, size);
    return true;
}

static bool clear(void *address, size_t size, GError **error G_GNUC_UNUSED) {
    memset(address, 0, size);
    return true;
}

static void *load(const char *ptx) {
    static EmuModule **modules;
    GError *error = NULL;
    EmuModule *module =
        emu_module_load(ptx, memory, (EmuOptions){.fmad = true}, NULL, NULL, &error);
    assert_no_error(error);
    return APPEND(modules, module);
}

static void *variable(void *module, const char *name) {
    return emu_module_variable(module, name)->bytes;
}

static bool launch_on(EmuModule *module, const char *name, unsigned blocks, const void *parameters,
                      GError **error) {
    G_STATIC_ASSERT((int)PAGE_THREADS == (int)SUITE_THREADS);
    EmuKernel *kernel = emu_module_kernel(module, name, error);
    if (!kernel)
        return false;
    EmuLaunch request = {{blocks, 1, 1}, {PAGE_THREADS, 1, 1}, .parameters = parameters, 1};
    EmuOutcome outcome = emu_launch(kernel, &request);
    bool ended = !outcome.status || fail_measure(error, "%s: %s", name, outcome.message);
    emu_outcome_clear(&outcome);
    return ended;
}

static bool run(const char *ptx, const char *name, unsigned blocks, const PageJob *job,
                GError **error) {
    static EmuModule *module;
    module = module ?: load(ptx);
    return launch_on(module, name, blocks, job, error);
}

static bool launch(void *module, const char *name, SuiteArguments *arguments, GError **error) {
    return launch_on(module, name, SUITE_BLOCKS, arguments, error);
}

static void guarded_kernels_assemble(void **state G_GNUC_UNUSED) {
    const char **kernels = TEXTS("unusual", "generic", "prints", "asserts");
    FOR_EACH (kernel, kernels) {
        GError *error = NULL;
        g_autoptr(GuardedKernel) guarded = guard_kernel(shadow_suite_ptx(true), kernel, 32, &error);
        assert_no_error(error);
        assert_int_equal(guarded->has_unchecked_stores, kernel_index == 0);
        g_autoptr(GBytes) cubin =
            nvcc_assemble(guarded->text, TEXTS(text_format("-Xptxas=--entry=%s", kernel)), &error);
        assert_no_error(error);
        assert_non_null(cubin);
    }
}

// The table never touches the memory.
static uint8_t space[16 * PAGE_BYTES];

static void a_buffer_that_is_partly_unmapped_keeps_the_rest(void **state G_GNUC_UNUSED) {
    g_autoptr(MemoryTable) table = memory_table_new();
    memory_table_add(table, space + 100, 100, MEMORY_DEVICE, NULL);
    memory_table_add(table, space, 100, MEMORY_PINNED, NULL);
    memory_table_remove(table, space + 90, 30);
    assert_int_equal(memory_table_find(table, space + 89)->size, 90);
    assert_null(memory_table_find(table, space + 90));
    assert_null(memory_table_find(table, space + 119));
    assert_ptr_equal(memory_table_find(table, space + 199)->start, space + 120);
    assert_null(memory_table_find(table, space + 200));
}

static void tags_move_with_copies_at_any_offset(void **state G_GNUC_UNUSED) {
    enum { SIZE = sizeof space / 2, TAGS = SIZE / STORED_UNIT };
    g_autoptr(MemoryTable) table = memory_table_new();
    ShadowBuffer *buffers[] = {memory_table_add(table, space, SIZE, MEMORY_DEVICE, NULL),
                               memory_table_add(table, space + SIZE, SIZE, MEMORY_DEVICE, NULL)};
    static uint8_t model[2][TAGS];
    static uint8_t read[TAGS];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int step = 0; step < 300; step++) {
        int to = step % 2;
        size_t page = g_rand_int(random) % (SIZE / PAGE_BYTES);
        TagPage stored = {0};
        for (size_t t = 0; t < PAGE_TAGS; t += step % 3 + 1)
            model[to][page * PAGE_TAGS + t] = stored.tags[t] = (uint8_t)(STORED_F16 + step % 4);
        buffer_add_tags(table, buffers[to], page, tag_page_kept(table, &stored));
        size_t at = g_rand_int(random) % TAGS;
        size_t origin = step % 5 ? g_rand_int(random) % TAGS : at % PAGE_TAGS;
        size_t count = g_rand_int(random) % (TAGS - MAX(at, origin));
        memcpy(model[to] + at, model[!to] + origin, count);
        memory_table_copy_tags(table, buffers[to]->start + at * STORED_UNIT,
                               buffers[!to]->start + origin * STORED_UNIT, count * STORED_UNIT);
        buffer_read_tags(buffers[to], 0, SIZE, read);
        assert_memory_equal(read, model[to], TAGS);
    }
}

// In the second run the buffer lies elsewhere, and one word is an integer that only looks like an
// address in the first.
static void pointers_compare_equal_wherever_their_buffers_lie(void **state G_GNUC_UNUSED) {
    char *folders[3];
    for (size_t run = 0; run < 3; run++) {
        g_autoptr(MemoryTable) table = memory_table_new();
        uint8_t *start = memory_table_add(table, space + 512 * run, 64, MEMORY_DEVICE, NULL)->start;
        const void *words[] = {start + 8, start + 64, NULL, space, start + 16 + run / 2};
        uint8_t tags[sizeof words / STORED_UNIT];
        memset(tags, STORED_INT64, sizeof tags);
        Readback readback = {(const void *)words, tags, .size = sizeof words};
        g_autoptr(GArray) pointers = memory_table_pointers(table, readback.bytes, sizeof words);
        readback.pointers = pointers;
        CopyLog *log = copy_log_open(folders[run] = scratch_open(NULL), 0, NULL);
        assert_true(copy_log_add(log, &readback, NULL));
        copy_log_free(log);
    }
    EndToEnd found;
    for (size_t run = 1; run < 3; run++) {
        assert_true(
            copies_compare(folders[0], folders[run], NULL, &DEFAULT_TOLERANCE, &found, NULL));
        assert_int_equal(found.difference.verdict, run == 1 ? RUN_SAME : RUN_DIFFERS);
    }
    for (size_t run = 0; run < 3; run++)
        scratch_close(folders[run]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guarded_kernels_assemble),
        cmocka_unit_test(a_buffer_that_is_partly_unmapped_keeps_the_rest),
        cmocka_unit_test(tags_move_with_copies_at_any_offset),
        cmocka_unit_test(pointers_compare_equal_wherever_their_buffers_lie),
    };
    memory = emu_memory_new();
    ShadowDevice device = {allocate, release, room, copy, clear, .run = run};
    return cmocka_run_group_tests(tests, NULL, NULL) +
           shadow_suite_run(&(SuiteMachine){&device, load, variable, launch});
}
