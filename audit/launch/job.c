// Hands a job to a program, through a file and the environment.
#include "launch/job.h"

#include <dlfcn.h>

// See cmake/StandIn.cmake.
#define STAND_IN_LIBRARY "libmathaudit-cudart.so"
#define INJECTED_LIBRARY "libmathaudit-inject.so"
#define INSTALLED_FROM_PROGRAM "../lib/mathaudit"
#define JOB_VARIABLE "MATHAUDIT_JOB"

DESCRIBE(JobImage, FIELD(ptx, REQUIRED), FIELD(fmad, REQUIRED), FIELD(options, OMITTED))
DESCRIBE(JobUnit, FIELD(source, REQUIRED), FIELD(folder, REQUIRED), FIELD(includes, 0),
         NESTED(images, JobImage, FILLED))
DESCRIBE(RunJob, FIELD(folder, REQUIRED), FIELD(variants, FILLED), FIELD(toolkit, OMITTED),
         NESTED(units, JobUnit, 0), FIELD(units_in_link_order, OMITTED), FIELD(threads, OMITTED),
         FIELD(deadline, OMITTED), FIELD(arch, OMITTED), FIELD(cupti, OMITTED),
         FIELD(ptxas, OMITTED), FIELD(cache, OMITTED), FIELD(driving, OMITTED),
         FIELD(reorders, OMITTED), NESTED(precise_sites, MathSite, 0),
         NESTED(probed_sites, MathSite, 0), FIELD(logs_copies, OMITTED), FIELD(compares, OMITTED),
         FIELD(launches, OMITTED | SIGNED), FIELD(kernel_globs, 0),
         NESTED(tolerance, Tolerance, INLINED), FIELD(earlier, OMITTED))

static char *own_library(const char *folder, const char *name, GError **error) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(program ? program : ".");
    const char *places[] = {".", "..", INSTALLED_FROM_PROGRAM};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i], folder, name, NULL);
        g_autofree char *library = g_canonicalize_filename(path, beside);
        if (g_file_test(library, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&library);
    }
    fail_measure(error, "%s/%s/%s/%s is missing: install mathaudit again, with its lib folder",
                 beside, INSTALLED_FROM_PROGRAM, folder, name);
    return NULL;
}

char *injected_library(GError **error) {
    return own_library("inject", INJECTED_LIBRARY, error);
}

static char **with_first(char **environment, const char *variable, const char *item) {
    const char *rest = g_environ_getenv(environment, variable);
    g_autofree char *value = g_strjoin(":", item, rest && *rest ? rest : NULL, NULL);
    return g_environ_setenv(environment, variable, value, true);
}

char **job_environment(const RunJob *job, char **environment, GError **error) {
    g_autofree char *path = g_build_filename(job->folder, "job.json", NULL);
    g_autofree char *line = fields_to_line(SCHEMA_OF(RunJob)(), job);
    g_autofree char *library =
        job->arch ? injected_library(error) : own_library("stand-in", STAND_IN_LIBRARY, error);
    if (!library || !g_file_set_contents_full(path, line, -1, 0, 0600, error)) {
        g_strfreev(environment);
        return NULL;
    }
    if (job->arch) {
        environment = g_environ_setenv(environment, "CUDA_INJECTION64_PATH", library, true);
    } else {
        // A program's RPATH outranks the search path, but not a library that is loaded already. It
        // is preloaded under a name that no toolkit has, since LD_PRELOAD cannot hold a path with a
        // space. Its folder holds nothing but the stand-ins.
        g_autofree char *folder = g_path_get_dirname(library);
        environment = with_first(environment, "LD_LIBRARY_PATH", folder);
        environment = with_first(environment, "LD_PRELOAD", STAND_IN_LIBRARY);
    }
#ifdef __SANITIZE_ADDRESS__
    // The library is sanitized too, and the sanitizer has to come first. Leaks are the program's.
    Dl_info sanitizer;
    if (dladdr(dlsym(RTLD_DEFAULT, "__asan_init"), &sanitizer))
        environment = with_first(environment, "LD_PRELOAD", sanitizer.dli_fname);
    environment = g_environ_setenv(environment, "ASAN_OPTIONS", "detect_leaks=0", true);
#endif
    return g_environ_setenv(environment, JOB_VARIABLE, path, true);
}

const RunJob *job_of_process(GError **error) {
    const char *path = g_getenv(JOB_VARIABLE);
    if (!path) {
        fail_measure(error, "this CUDA runtime is mathaudit's stand-in, and " JOB_VARIABLE
                            " is not set: start the program with `mathaudit run`");
        return NULL;
    }
    g_autofree char *line = NULL;
    RunJob *job = record_copy(NULL, sizeof *job);
    return g_file_get_contents(path, &line, NULL, error) &&
                   fields_from_line(SCHEMA_OF(RunJob)(), line, job, error)
               ? job
               : NULL;
}

bool launch_is_chosen(uint64_t number, int wanted, uint64_t total) {
    uint64_t count = wanted == LAUNCHES_DEFAULT ? DEFAULT_LAUNCH_COUNT : (uint64_t)wanted;
    uint64_t early = (count + 1) / 2;
    if (wanted == LAUNCHES_ALL || number <= early || (number <= total && total <= count))
        return true;
    if (number <= total) {
        uint64_t step = number - early;
        return step * (count - early) / (total - early) >
               (step - 1) * (count - early) / (total - early);
    }
    uint64_t times = number / early;
    bool has_doubled = number % early == 0 && (times & (times - 1)) == 0;
    return has_doubled &&
           (wanted == LAUNCHES_DEFAULT || (!total && g_bit_storage(times) - 1 <= count - early));
}
