// A stand-in for the driver, libcuda, that only refuses. cuBLAS and the other host libraries, a
// static runtime and a program that uses the driver API all end up here, and never pass unnoticed.
#include "config.h"
#include "launch/job.h"
#include "launch/trace.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

G_NORETURN void runtime_lacks(const char *function);

// The outermost function of one of NVIDIA's libraries that is on the stack, or NULL.
static const char *library_call(void) {
    void *frames[256];
    for (int i = backtrace(frames, G_N_ELEMENTS(frames)) - 1; i >= 0; i--) {
        Dl_info info;
        if (dladdr(frames[i], &info) &&
            g_regex_match_simple(
                "/lib(cu(blas|fft|rand|solver|sparse|dnn|tensor|dart)|npp|nccl|nv)[^/]*$",
                info.dli_fname, G_REGEX_RAW, 0))
            return info.dli_sname ? info.dli_sname : strrchr(info.dli_fname, '/') + 1;
    }
    return NULL;
}

static const char *refusal(const char *function) {
    const char *caller = library_call();
    if (caller && (g_str_has_prefix(caller, "cuda") || strstr(caller, "cudart") ||
                   g_str_has_prefix(caller, "__cuda")))
        return "the program loads the runtime of another major version of CUDA "
               "than " BUILD_CUDA_VERSION
               ", which mathaudit stands in for: build both with one toolkit";
    if (caller)
        return text_format("the program calls %s, and the emulator does not model that library",
                           caller);
    if (g_str_has_prefix(function, "cuGetProcAddress") ||
        g_str_equal(function, "cuDriverGetVersion"))
        return "the program has the static CUDA runtime, which only a GPU can serve: link it with "
               "`-cudart shared` (in CMake, set CMAKE_CUDA_RUNTIME_LIBRARY to Shared)";
    return text_format("the program calls %s, and the emulator does not model the driver API",
                       function);
}

void runtime_lacks(const char *function) {
    const char *text = refusal(function);
    TraceWriter writer;
    const RunJob *job = job_of_process(NULL);
    bool is_open = job && trace_open(&writer, job->folder, NULL);
    writer.trace.stop = RECORD(Stop, STOP_UNSUPPORTED, .text = text);
    if (!is_open || !trace_save(&writer, true, NULL))
        fprintf(stderr, "mathaudit: %s\n", text);
    fflush(NULL);
    _exit(STATUS_NOT_MEASURED);
}
