#include "compile/nvrtc.h"

#include "compile/toolkit.h"

#include <dlfcn.h>
#include <nvrtc.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcVersion)                                                                                \
    X(nvrtcGetErrorString)                                                                         \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcDestroyProgram)                                                                         \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetPTXSize)                                                                             \
    X(nvrtcGetPTX)                                                                                 \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetCUBIN)

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
    char *path;
    char *version;
    const char *include_dir;
    bool has_cache;
    GError *failure;
} library;

static void *open_library(void) {
    static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12"};
    library.path =
        toolkit_find((const char *[]){"lib64/libnvrtc.so.13", "lib/libnvrtc.so.13",
                                      "lib64/libnvrtc.so.12", "lib/libnvrtc.so.12", NULL});
    if (library.path)
        return dlopen(library.path, RTLD_NOW);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        void *handle = dlopen(names[i], RTLD_NOW);
        if (handle) {
            library.path = g_strdup(names[i]);
            return handle;
        }
    }
    return NULL;
}

static gpointer load(gpointer unused G_GNUC_UNUSED) {
    void *handle = open_library();
    bool complete = handle != NULL;
#define LOOK_UP(name) complete = complete && (*(void **)&library.name = dlsym(handle, #name));
    NVRTC_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    int major = 0;
    int minor = 0;
    if (!complete || library.nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
        return null_measure(
            &library.failure,
            "NVRTC could not be opened (%s): install the CUDA toolkit or set CUDA_HOME", dlerror());
    library.version = g_strdup_printf("%d.%d", major, minor);
    library.has_cache = major * 100 + minor >= 1209;
    library.include_dir = toolkit_include_dir();
    return NULL;
}

bool nvrtc_open(GError **error) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, load, NULL);
    return !library.failure || fail_measure(error, "%s", library.failure->message);
}

const char *nvrtc_version(void) {
    return library.version;
}

const char *nvrtc_library_path(void) {
    return library.path;
}

void compiled_clear(Compiled *compiled) {
    g_free(compiled->ptx);
    g_free(compiled->log);
    g_free(compiled->preprocessed);
    g_bytes_unref(compiled->cubin);
    *compiled = (Compiled){0};
}

static bool succeeded(nvrtcResult status, const char *call, GError **error) {
    return status == NVRTC_SUCCESS ||
           fail_measure(error, "%s failed with %s", call, library.nvrtcGetErrorString(status));
}
#define NVRTC_CALL(error, function, ...) succeeded(library.function(__VA_ARGS__), #function, error)

static bool report_log(nvrtcProgram program, GError **error) {
    size_t size = 0;
    if (!NVRTC_CALL(error, nvrtcGetProgramLogSize, program, &size))
        return false;
    g_autofree char *log = g_malloc0(size + 1);
    return NVRTC_CALL(error, nvrtcGetProgramLog, program, log) &&
           fail_input(error, "NVRTC could not compile it:\n%s", g_strchomp(log));
}

static bool collect(nvrtcProgram program, Compiled *compiled, GError **error) {
    size_t ptx_size = 0;
    size_t cubin_size = 0;
    if (!NVRTC_CALL(error, nvrtcGetPTXSize, program, &ptx_size) ||
        !NVRTC_CALL(error, nvrtcGetCUBINSize, program, &cubin_size))
        return false;
    g_autofree char *ptx = g_malloc0(ptx_size + 1);
    g_autofree char *cubin = g_malloc(cubin_size);
    if (!NVRTC_CALL(error, nvrtcGetPTX, program, ptx) ||
        (cubin && !NVRTC_CALL(error, nvrtcGetCUBIN, program, cubin)))
        return false;
    compiled->ptx = g_steal_pointer(&ptx);
    compiled->cubin = cubin ? g_bytes_new_take(g_steal_pointer(&cubin), cubin_size) : NULL;
    return true;
}

static bool compile(const char *source, const char *const *options, bool cached, Compiled *compiled,
                    GError **error) {
    if (!nvrtc_open(error))
        return false;
    const char **all = LIST_JOINED(options);
    if (library.include_dir) {
        APPEND(all, text_format("-I%s", library.include_dir));
        APPEND(all, text_format("-I%s/cccl", library.include_dir));
    }
    // The cache's key leaves out the fast-math flags, so it would hand back another build's code.
    if (library.has_cache && !cached)
        APPEND(all, "--no-cache");

    const char *names[PUBLIC_HEADER_COUNT];
    const char *texts[PUBLIC_HEADER_COUNT];
    for (int h = 0; h < PUBLIC_HEADER_COUNT; h++) {
        names[h] = public_headers[h].name;
        texts[h] = public_headers[h].text->data;
    }
    nvrtcProgram program = NULL;
    if (!NVRTC_CALL(error, nvrtcCreateProgram, &program, source, "mathaudit.cu",
                    PUBLIC_HEADER_COUNT, texts, names))
        return false;
    nvrtcResult status = library.nvrtcCompileProgram(program, (int)list_length(all), all);
    bool done =
        status == NVRTC_ERROR_COMPILATION || status == NVRTC_ERROR_INVALID_OPTION
            ? report_log(program, error)
            : succeeded(status, "nvrtcCompileProgram", error) && collect(program, compiled, error);
    library.nvrtcDestroyProgram(&program);
    return done;
}

bool nvrtc_compile(const char *source, const char *const *options, Compiled *compiled,
                   GError **error) {
    return compile(source, options, false, compiled, error);
}

bool nvrtc_compile_cached(const char *source, const char *const *options, Compiled *compiled,
                          GError **error) {
    return compile(source, options, true, compiled, error);
}
