#include "compile/toolkit.h"

#include "config.h"

#include <stdlib.h>

static char *preferred_nvcc;

bool toolkit_prefer_nvcc(const char *path, GError **error) {
    g_free(preferred_nvcc);
    preferred_nvcc = g_find_program_in_path(path);
    return preferred_nvcc || fail_input(error, "--nvcc %s: there is no such program", path);
}

static char *root_of_nvcc(const char *nvcc) {
    g_autofree char *real = nvcc ? realpath(nvcc, NULL) : NULL;
    return real ? g_canonicalize_filename("../..", real) : NULL;
}

char *toolkit_find(const char *const *relative_paths) {
    g_autofree char *nvcc_on_path = g_find_program_in_path("nvcc");
    g_autofree char *preferred_root = root_of_nvcc(preferred_nvcc);
    g_autofree char *path_root = root_of_nvcc(nvcc_on_path);
    const char *roots[] = {preferred_root, g_getenv("CUDA_HOME"), g_getenv("CUDA_PATH"),
                           path_root,      BUILD_CUDA_ROOT,       "/usr/local/cuda"};
    for (size_t r = 0; r < G_N_ELEMENTS(roots); r++) {
        if (!roots[r] || !*roots[r]) // an empty variable would stand for the working folder
            continue;
        for (const char *const *relative = relative_paths; *relative; relative++) {
            g_autofree char *path = g_build_filename(roots[r], *relative, NULL);
            if (g_file_test(path, G_FILE_TEST_EXISTS))
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}

char *toolkit_nvcc(GError **error) {
    g_autofree char *nvcc = preferred_nvcc ? g_strdup(preferred_nvcc)
                                           : toolkit_find((const char *[]){"bin/nvcc", NULL});
    if (!nvcc)
        fail_measure(error, "nvcc was not found: put it on PATH, set CUDA_HOME or give --nvcc");
    return nvcc ? g_canonicalize_filename(nvcc, NULL) : NULL;
}

const char *toolkit_include_dir(void) {
    g_autofree char *header = toolkit_find(
        (const char *[]){"include/cuda_fp16.h", "targets/x86_64-linux/include/cuda_fp16.h",
                         "targets/sbsa-linux/include/cuda_fp16.h", NULL});
    // Some installations link each header into /usr/local/include, among headers of other origins.
    g_autofree char *real = header ? realpath(header, NULL) : NULL;
    return real ? text_take(g_path_get_dirname(real)) : NULL;
}
