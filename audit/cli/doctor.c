// The doctor command: what this machine can do, and whether it has any known fault.
#include "cli/command.h"
#include "compile/nvcc.h"
#include "compile/toolkit.h"
#include "config.h"
#include "core/number.h"
#include "gpu/sfu_check.h"
#include "result/document.h"
#include "run/run.h"

G_GNUC_PRINTF(4, 5)
static void add_check(Document *document, const char *name, const char *state, const char *format,
                      ...) {
    va_list arguments;
    va_start(arguments, format);
    APPEND(document->checks,
           RECORD(MachineCheck, name, state, text_take(g_strdup_vprintf(format, arguments))));
    va_end(arguments);
}

static bool check_gpu(Document *document, int index, Device *device) {
    g_autoptr(GError) error = NULL;
    if (!device_open(index, device, &error)) {
        add_check(document, "GPU", "missing",
                  "%s. Audits run on the emulator, and measure no throughput", error->message);
        return false;
    }
    add_check(document, "GPU", "ok",
              "%s, sm_%d, %d multiprocessors, %zu MiB; driver for CUDA %d.%d", device->name,
              device->arch, device->multiprocessors, device->memory_bytes >> 20,
              device->driver_version / 1000, device->driver_version % 1000 / 10);
    return true;
}

static void check_model(Document *document, const Device *device) {
    static const char name[] = "GPU matches the emulator";
    SfuComparison comparisons[SFU_OP_COUNT];
    g_autoptr(GError) error = NULL;
    if (!device || !sfu_check(device, sfu_run, SFU_SAMPLE, comparisons, &error)) {
        add_check(document, name, "not run", "%s; the emulator models Hopper (sm_%d)",
                  error ? error->message : "it needs a GPU", MODELLED_ARCHITECTURE);
        return;
    }
    g_autoptr(GString) differing = g_string_new(NULL);
    uint64_t inputs = 0;
    for (int op = 0; op < SFU_OP_COUNT; op++) {
        const SfuComparison *comparison = &comparisons[op];
        inputs += comparison->inputs;
        if (comparison->differs)
            g_string_append_printf(differing, "; %s of 0x%x is 0x%x, not 0x%x", sfu_name((SfuOp)op),
                                   comparison->input, comparison->gpu, comparison->model);
    }
    if (differing->len)
        add_check(document, name, "differs",
                  "--backend emu gives Hopper's bits, which are not this GPU's%s", differing->str);
    else
        add_check(document, name, "ok",
                  "its approximate instructions equal the model of sm_%d on a sample of %s inputs",
                  MODELLED_ARCHITECTURE, number_grouped(inputs).text);
}

static void check_nvcc(Document *document) {
    g_autoptr(GError) error = NULL;
    g_autofree char *path = nvcc_open(&error) ? toolkit_nvcc(NULL) : NULL;
    if (path)
        add_check(document, "nvcc", "ok", "%s at %s", nvcc_version(), path);
    else
        add_check(document, "nvcc", "missing", "%s", error->message);
}

static void check_cupti(Document *document) {
    g_autoptr(GError) error = NULL;
    g_autofree char *library = injected_library(&error);
    const char *path = library ? cupti_find(&error) : NULL;
    if (path)
        add_check(document, "CUPTI", "ok", "%s, for run and tune on a GPU", path);
    else
        add_check(document, "CUPTI", "missing", "%s. Until then run and tune use the emulator",
                  error->message);
}

static bool check_nvrtc(Document *document) {
    g_autoptr(GError) error = NULL;
    if (nvrtc_open(&error))
        add_check(document, "NVRTC", "ok", "%s at %s", nvrtc_version(), nvrtc_library_path());
    else
        add_check(document, "NVRTC", "missing", "%s", error->message);
    return !error;
}

// Compiles a source that no cache has seen, without and then with the flag.
static bool flag_is_ignored(__typeof__(nvrtc_compile) *compile, int arch, bool *ignored,
                            GError **error) {
    g_autofree char *source = g_strdup_printf(
        "__global__ void probe_%u(float *p) { p[0] = powf(p[1], p[2]); }", g_random_int());
    g_autofree char *target = g_strdup_printf("-arch=sm_%d", arch);
    g_auto(Compiled) precise = {0};
    g_auto(Compiled) fast = {0};
    bool compiled =
        compile(source, (const char *[]){target, NULL}, &precise, error) &&
        compile(source, (const char *[]){target, "--use_fast_math", NULL}, &fast, error);
    *ignored = compiled && g_bytes_equal(precise.cubin, fast.cubin);
    return compiled;
}

static void check_cache(Document *document, const Device *device) {
    static const char name[] = "NVRTC's cache";
    bool stale = false;
    bool still_stale = false;
    g_autoptr(GError) error = NULL;
    if (!device || !flag_is_ignored(nvrtc_compile_cached, device->arch, &stale, &error) ||
        !flag_is_ignored(nvrtc_compile, device->arch, &still_stale, &error))
        add_check(document, name, "not run", "%s",
                  error ? error->message : "its fault shows only with NVRTC and a driver");
    else if (still_stale)
        add_check(document, name, "fault",
                  "it returns precise code for --use_fast_math, even with --no-cache: use "
                  "--compiler nvcc");
    else if (stale)
        add_check(document, name, "worked around",
                  "it returns precise code for --use_fast_math. mathaudit passes --no-cache; your "
                  "own programs should too");
    else
        add_check(document, name, "ok", "it tells a build with --use_fast_math from one without");
}

static void check_environment(Document *document) {
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
    for (size_t v = 0; v < G_N_ELEMENTS(variables); v++)
        if (g_getenv(variables[v]))
            add_check(document, variables[v], "worked around",
                      "'%s' reaches your own builds; the variants ignore it",
                      g_getenv(variables[v]));
}

static Document *doctor_run(int device_index) {
    Document *document = RECORD(Document, .kind = DOCUMENT_DOCTOR);
    add_check(document, "mathaudit", "ok", "%s; its precise and fast units were built with CUDA %s",
              MATHAUDIT_VERSION, BUILD_CUDA_VERSION);
    Device device;
    bool has_gpu = check_gpu(document, device_index, &device);
    check_model(document, has_gpu ? &device : NULL);
    check_nvcc(document);
    check_cupti(document);
    bool has_nvrtc = check_nvrtc(document);
    check_cache(document, has_gpu && has_nvrtc ? &device : NULL);
    check_environment(document);
    return document;
}

static Document *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    uint64_t device = 0;
    bool sound = machine_configure(options, error) &&
                 options_count(options, "device", 0, INT_MAX, &device, error);
    return sound ? doctor_run((int)device) : NULL;
}

const Command doctor_command = {
    .name = "doctor",
    .usage = "doctor [OPTIONS]",
    .summary = "Checks this machine's GPU and toolkit, and tests them for known faults.",
    .examples = "  mathaudit doctor\n"
                "  mathaudit doctor --nvcc /usr/local/cuda-12.9/bin/nvcc\n",
    .groups = GROUP_DOCTOR,
    .run = run,
};
