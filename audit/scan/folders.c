// Finds the CUDA files under the folders that `scan` is given.
#include "scan/scan.h"

#include "core/strings.h"
#include "project/project.h"

#include <string.h>

#define HEADER_SUFFIXES "cuh|h|hh|hpp|hxx|inl|inc|ipp|tpp|tcc"

bool is_header_name(const char *path) {
    return text_matches("\\.(" HEADER_SUFFIXES ")$", path);
}

// A C++ file counts if it speaks of device code, as many do through a macro.
static bool is_cuda_file(const char *path) {
    if (g_regex_match_simple("\\.cuh?(\\.(cc|cpp|h))?$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return true;
    if (!text_matches("\\.(c|cc|cpp|cxx|" HEADER_SUFFIXES ")$", path))
        return false;
    g_autofree char *text = read_build_text(path, NULL);
    return !text || text_matches("__device__|__global__|HOST_?DEVICE|DEVICE_(INLINE|FUNC)", text);
}

static bool add_folder(const char ***files, GHashTable *visited, const char *folder,
                       bool (*is_wanted)(const char *path), GError **error) {
    if (!g_hash_table_add(visited, resolved_path(".", folder)))
        return true;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] == '.' || g_str_equal(name, "CMakeFiles"))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
            !add_folder(files, visited, path, is_wanted, error))
            return false;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && is_wanted(path))
            APPEND(*files, text_keep(path));
    }
    return true;
}

bool add_files_under(const char ***files, const char *folder, bool (*is_wanted)(const char *path),
                     GError **error) {
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return add_folder(files, visited, folder, is_wanted, error);
}

const char **cuda_files_of(const char *const *paths, GError **error) {
    const char **all = EMPTY_LIST;
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *paths; paths++) {
        const char **files = NULL;
        if (!g_file_test(*paths, G_FILE_TEST_IS_DIR))
            APPEND(files, *paths);
        else if (!add_files_under(&files, *paths, is_cuda_file, error))
            return NULL;
        if (!files)
            return null_input(
                error, "%s: this folder has no CUDA source or header; give a build folder to -p",
                *paths);
        list_sort(files, (GCompareFunc)strcmp);
        FOR_EACH (file, files)
            if (g_hash_table_add(listed, resolved_path(".", file)))
                APPEND(all, file);
    }
    return all;
}
