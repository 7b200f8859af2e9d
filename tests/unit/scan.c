#include "scan/scan.h"
#include "support/test.h"

#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static Scan *scan(const char *const *files, const char *arch) {
    g_autoptr(GError) error = NULL;
    Project *project = project_of_files(files, WORDS(NULL), &error);
    Scan *result = project ? scan_project(project, &(ScanRequest){.arch = arch}, &error) : NULL;
    assert_no_error(error);
    assert_int_equal(list_length(result->failed), 0);
    return result;
}

// Adds "FILE:LINE RULE:SEVERITY" for each word after an `// expect` in the file.
static void add_expected(GHashTable *expected, const char *path) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        const char *mark = strstr(lines[i], "// expect ");
        g_auto(GStrv) words = g_strsplit(mark ? mark + strlen("// expect ") : "", " ", -1);
        for (char **word = words; *word; word++)
            g_hash_table_add(expected, g_strdup_printf("%s:%d %s", path, i + 1, *word));
    }
}

static void assert_sites_as_marked(Scan *result, const char *const *files) {
    g_autoptr(GHashTable) expected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *files; files++)
        add_expected(expected, *files);
    assert_true(g_hash_table_size(expected) > 0);
    FOR_EACH (found, result->sites) {
        const char *site = text_format("%s:%d %s:%s", found->place.file, found->place.line,
                                       found->rule, severity_names[found->severity]);
        if (!g_hash_table_remove(expected, site))
            fail_msg("unexpected or repeated: %s", site);
    }
    g_autofree const char **missing = (const char **)g_hash_table_get_keys_as_array(expected, NULL);
    if (missing[0])
        fail_msg("missing: %s", missing[0]);
}

#define SOURCES "data/scan/places.cu", "data/scan/rules.cu"

static void finds_the_marked_sites_and_no_others(void **state G_GNUC_UNUSED) {
    Scan *result = scan(WORDS(SOURCES), "sm_90");
    assert_non_null(FIND(site, result->sites,
                         strstr(site->message, "tanhf(x) in <cuda_fp16.hpp> is approximate")));
    assert_sites_as_marked(result, WORDS(SOURCES, "data/scan/square.cuh"));
}

// A newer optimiser compiles for this target, and drops the lines of the code that it moves.
static void finds_the_same_for_blackwell(void **state G_GNUC_UNUSED) {
    assert_sites_as_marked(scan(WORDS(SOURCES), "sm_120"), WORDS(SOURCES, "data/scan/square.cuh"));
}

static void reads_ptx_without_line_information(void **state G_GNUC_UNUSED) {
    const char *const *files = WORDS("data/scan/generated.ptx");
    assert_sites_as_marked(scan(files, NULL), files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_marked_sites_and_no_others),
        cmocka_unit_test(finds_the_same_for_blackwell),
        cmocka_unit_test(reads_ptx_without_line_information),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
