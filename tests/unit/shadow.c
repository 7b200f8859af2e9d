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

int main(void) {
    memory = emu_memory_new();
    ShadowDevice device = {allocate, release, room, copy, clear, run};
    return shadow_suite_run(&(SuiteMachine){&device, load, variable, launch});
}
