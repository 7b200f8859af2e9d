#include "project/revision.h"

#include "compile/nvcc_option.h"
#include "core/record.h"
#include "core/strings.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

// A larger file is copied only if its name is that of source code.
enum { LARGEST_OTHER_FILE = 1 << 20 };
#define SOURCE_NAME "\\.(cuh?|[ch](c|h|pp|xx|\\+\\+)?|in[cl]|[it]pp|def)$"

// A hook sets these, for another folder than the one that git is to run in.
static char **git_environment(void) {
    char **variables = g_environ_unsetenv(g_get_environ(), "GIT_DIR");
    return g_environ_unsetenv(variables, "GIT_WORK_TREE");
}

// What git prints, less the last line break. On failure the error is git's own message.
static char *git(const char *folder, const char *const *argv, GError **error) {
    g_auto(GStrv) environment = git_environment();
    g_autofree char *out = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) failure = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, (char **)argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
                      &complaint, &status, &failure))
        fail_measure(error, "cannot run git (%s)", failure->message);
    else if (status != 0)
        fail_input(error, "%s", g_strchomp(complaint));
    else
        return g_strchomp(g_steal_pointer(&out));
    return NULL;
}

#define GIT(folder, error, ...) git(folder, (const char *[]){"git", __VA_ARGS__, NULL}, error)

// `git cat-file --batch`, which answers each object's name with a line and its contents.
typedef struct {
    FILE *names, *answers;
} ObjectReader;

static char *read_object(const ObjectReader *reader, const char *object, size_t size) {
    char heading[256];
    if (fprintf(reader->names, "%s\n", object) < 0 || fflush(reader->names) != 0 ||
        !fgets(heading, sizeof heading, reader->answers) || !strstr(heading, " blob "))
        return NULL;
    g_autofree char *contents = g_malloc(size + 1);
    if (fread(contents, 1, size + 1, reader->answers) != size + 1)
        return NULL;
    contents[size] = '\0';
    return g_steal_pointer(&contents);
}

static bool copy_blob(const ObjectReader *reader, const char *object, size_t size, bool is_link,
                      const char *path, GError **error) {
    g_autofree char *contents = read_object(reader, object, size);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!contents)
        return fail_measure(error, "git cannot read the object %s", object);
    return (g_mkdir_with_parents(folder, 0700) == 0 &&
            (is_link ? symlink(contents, path) == 0
                     : g_file_set_contents_full(path, contents, (gssize)size,
                                                G_FILE_SET_CONTENTS_NONE, 0600, NULL))) ||
           fail_measure(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool copy_commit(const char *root, const char *commit, const char *folder, GError **error);

// A line of the listing is "MODE KIND OBJECT SIZE\tNAME". Links go last, so that nothing is written
// through one.
static bool copy_entry(const ObjectReader *reader, const char *line, bool links, const char *root,
                       const char *folder, GError **error) {
    g_auto(GStrv) words =
        g_regex_split_simple("^(\\d+) \\w+ (\\w+) +(\\S+)\t", line, G_REGEX_RAW, 0);
    if (g_strv_length(words) != 5 || g_str_equal(words[1], "120000") != links)
        return true;
    char *spelling = words[4];
    bool is_quoted = *spelling == '"';
    spelling[strlen(spelling) - is_quoted] = '\0';
    g_autofree char *name = g_strcompress(spelling + is_quoted);
    g_autofree char *path = g_canonicalize_filename(name, folder);
    size_t size = g_ascii_strtoull(words[3], NULL, 10);
    if (!path_is_within(path, folder) ||
        (size > LARGEST_OTHER_FILE &&
         !g_regex_match_simple(SOURCE_NAME, name, G_REGEX_CASELESS | G_REGEX_RAW, 0)))
        return true;
    if (!g_str_equal(words[1], "160000"))
        return copy_blob(reader, words[2], size, links, path, error);
    g_autofree char *submodule = g_build_filename(root, name, NULL);
    copy_commit(submodule, words[2], path, NULL); // it need not be checked out
    return true;
}

static bool copy_commit(const char *root, const char *commit, const char *folder, GError **error) {
    g_autofree char *listing = GIT(root, error, "ls-tree", "-r", "-l", "--full-tree", commit);
    g_auto(GStrv) environment = git_environment();
    int names = -1;
    int answers = -1;
    if (!listing || !g_spawn_async_with_pipes(root, (char *[]){"git", "cat-file", "--batch", NULL},
                                              environment, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                                              &names, &answers, NULL, error))
        return false;
    ObjectReader reader = {fdopen(names, "w"), fdopen(answers, "r")};
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    bool sound = true;
    for (int links = 0; links < 2; links++)
        for (char **line = lines; sound && *line; line++)
            sound = copy_entry(&reader, *line, links, root, folder, error);
    (void)fclose(reader.names);
    (void)fclose(reader.answers);
    return sound;
}

// The copy lasts as long as the run. A second process removes it, however this one ends.
static bool make_folder(Revision *revision, GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autofree char *made = g_dir_make_tmp("mathaudit-XXXXXX", &failure);
    revision->folder = made ? resolved_path(".", made) : NULL;
    char *argv[] = {"/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; rm -rf -- \"$0\"",
                    revision->folder, NULL};
    return (made && g_spawn_async_with_pipes(NULL, argv, NULL,
                                             G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                                             NULL, NULL, &revision->remover, &revision->lifeline,
                                             NULL, NULL, &failure)) ||
           fail_measure(error, "%s: set TMPDIR to a folder that can be written", failure->message);
}

Revision *revision_open(const char *file, const char *name, GError **error) {
    g_autoptr(Revision) revision = g_new0(Revision, 1);
    g_autofree char *path = resolved_path(".", file);
    g_autofree char *folder = g_path_get_dirname(path);
    revision->root = GIT(folder, error, "rev-parse", "--show-toplevel");
    if (!revision->root)
        return null_within(error,
                           "--against-git needs git, and %s in a repository; without, give "
                           "--against-source OLD_FILE: ",
                           file);
    g_autofree char *commit =
        *name == '-' ? NULL
                     : GIT(folder, NULL, "rev-parse", "--verify", text_format("%s^{commit}", name));
    if (!commit)
        return null_input(
            error,
            "--against-git '%s': %s has no such commit. A shallow clone, as in CI, has to "
            "fetch it first",
            name, revision->root);
    revision->name = g_str_has_prefix(commit, name) ? g_strdup(name)
                                                    : g_strdup_printf("%s (%.7s)", name, commit);
    return make_folder(revision, error) &&
                   copy_commit(revision->root, commit, revision->folder, error)
               ? g_steal_pointer(&revision)
               : NULL;
}

void revision_free(Revision *revision) {
    if (revision->remover) {
        close(revision->lifeline);
        waitpid(revision->remover, NULL, 0);
    }
    g_free(revision->root);
    g_free(revision->folder);
    g_free(revision->name);
    g_free(revision);
}

char *revision_path(const Revision *revision, const char *path) {
    // The path as it is written comes first, since a link in it may have led elsewhere then.
    g_autofree char *written = g_canonicalize_filename(path, NULL);
    g_autofree char *resolved = resolved_path(".", path);
    const char *ways[] = {written, resolved};
    for (size_t w = 0; w < G_N_ELEMENTS(ways); w++) {
        if (!g_str_equal(ways[w], revision->root) && !path_is_within(ways[w], revision->root))
            continue;
        g_autofree char *copy =
            g_strconcat(revision->folder, ways[w] + strlen(revision->root), NULL);
        if (g_file_test(copy, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&copy);
    }
    return NULL;
}

const char **revision_options(const Revision *revision, const char *const *options) {
    const char **words = NULL;
    const char **present = NULL;
    FOR_EACH_OPTION (option, options) {
        bool is_path = option.kind == NVCC_INCLUDE && option.value;
        g_autofree char *copy = is_path ? revision_path(revision, option.value) : NULL;
        for (int w = 0; !copy && w < option.words; w++)
            APPEND(words, options[w]);
        if (copy)
            APPEND(words, nvcc_word(option.name, copy));
        if (copy && g_file_test(copy, G_FILE_TEST_IS_DIR))
            APPEND(present, nvcc_word(option.name, option.value));
    }
    return LIST_JOINED(words, present);
}
