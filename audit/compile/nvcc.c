#include "compile/nvcc.h"

#include "compile/nvcc_option.h"
#include "compile/toolkit.h"
#include "core/strings.h"

#include <stdlib.h>
#include <string.h>

// nvcc runs each of its steps through a shell, with most words in double quotes.
#define SPECIAL_IN_QUOTES "$`\"\\\n"
#define SPECIAL_OUT_OF_QUOTES SPECIAL_IN_QUOTES ";&|<>()'*?"

static struct {
    char *path;
    char *version;
    char **architectures;
    GError *failure;
} nvcc;

// Temporary files go in `folder`, if there is one. `output` gets both streams, errors first.
static bool run_from(const char *from, const char **argv, const char *folder, char **output,
                     bool *succeeded, GError **error) {
    if (folder && strpbrk(folder, SPECIAL_IN_QUOTES))
        return fail_measure(error, "nvcc would hand '%s' to a shell: set TMPDIR to a plainer path",
                            folder);
    g_auto(GStrv) environment = g_get_environ();
    environment = g_environ_unsetenv(environment, "NVCC_PREPEND_FLAGS");
    environment = g_environ_unsetenv(environment, "NVCC_APPEND_FLAGS");
    if (folder)
        environment = g_environ_setenv(environment, "TMPDIR", folder, true);
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    g_autoptr(GError) failure = NULL;
    int status = 0;
    if (!g_spawn_sync(from, (char **)argv, environment, G_SPAWN_DEFAULT, NULL, NULL, &out, &err,
                      &status, &failure))
        return fail_measure(error, "%s could not be run: %s", argv[0], failure->message);
    g_autofree char *both = g_strconcat(err, out, NULL);
    *output = g_strstrip(g_utf8_make_valid(both, -1));
    *succeeded = status == 0;
    return true;
}

// Runs `argv` in `folder`, or here if that is NULL.
static bool run(const char **argv, const char *folder, char **output, bool *succeeded,
                GError **error) {
    return run_from(folder, argv, folder, output, succeeded, error);
}

static char *ask(const char *question) {
    char *answer = NULL;
    bool succeeded = false;
    run(TEXTS(nvcc.path, question), NULL, &answer, &succeeded, &nvcc.failure);
    return answer;
}

static gpointer load(gpointer unused G_GNUC_UNUSED) {
    nvcc.path = toolkit_nvcc(&nvcc.failure);
    g_autofree char *banner = nvcc.path ? ask("--version") : NULL;
    g_autofree char *architectures = banner ? ask("--list-gpu-arch") : NULL;
    if (!architectures)
        return NULL;
    const char *version = strstr(banner, ", V");
    if (!version)
        return null_measure(&nvcc.failure, "%s does not answer --version as nvcc does: give --nvcc",
                            nvcc.path);
    version += strlen(", V");
    nvcc.version = g_strndup(version, strspn(version, "0123456789."));
    nvcc.architectures = g_strsplit(architectures, "\n", -1);
    return NULL;
}

bool nvcc_open(GError **error) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, load, NULL);
    return !nvcc.failure || fail_measure(error, "%s", nvcc.failure->message);
}

const char *nvcc_version(void) {
    return nvcc_open(NULL) ? nvcc.version : NULL;
}

bool nvcc_supports(int architecture) {
    g_autofree char *name = g_strdup_printf("compute_%d", architecture);
    return nvcc_open(NULL) && g_strv_contains((const char *const *)nvcc.architectures, name);
}

// Users' paths and definitions go to the preprocessor in a response file, which no shell reads.
typedef struct {
    const char **for_nvcc;
    GString *for_preprocessor;
    bool wants_cubin;
} NvccCommand;

static void tell_preprocessor(NvccCommand *command, const char *word) {
    g_string_append_printf(command->for_preprocessor, "\"%s\"\n", text_escaped(word, "\"\\"));
}

static void tell_path(NvccCommand *command, const char *option, const char *path) {
    // What -include does not find here, it looks for on the include path.
    bool searched = strcmp(option, "-include") == 0 && !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *absolute = g_build_filename(here, path, NULL);
    tell_preprocessor(command, option);
    tell_preprocessor(command, searched || g_path_is_absolute(path) ? path : absolute);
}

static bool add_option(NvccCommand *command, const char *const *words, NvccOption option,
                       GError **error) {
    if (option.kind == NVCC_INCLUDE && option.value) {
        tell_path(command, option.name, option.value);
    } else if (option.kind == NVCC_DEFINITION && option.value) {
        tell_preprocessor(command, option.name);
        tell_preprocessor(command, option.value);
    } else if (option.kind == NVCC_FOR_HOST && option.value) {
        tell_preprocessor(command, option.value);
    } else {
        for (int i = 0; i < option.words; i++) {
            if (strpbrk(words[i], SPECIAL_OUT_OF_QUOTES))
                return fail_input(error,
                                  "nvcc would hand '%s' to a shell: spell it without quotes, "
                                  "backslashes or any of $`;&|<>()*?",
                                  words[i]);
            APPEND(command->for_nvcc, words[i]);
        }
        if (option.kind == NVCC_ARCHITECTURE && option.value)
            command->wants_cubin = strstr(option.value, "sm_") != NULL;
    }
    return true;
}

static bool write_file(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &failure) ||
           fail_measure(error, "%s: set TMPDIR to a folder with room", failure->message);
}

// They come last on the include path, so a project's own copy wins.
static bool offer_public_headers(NvccCommand *command, const char *folder, GError **error) {
    g_autofree char *place = g_build_filename(folder, "mathaudit", NULL);
    g_mkdir_with_parents(place, 0700);
    tell_path(command, "-idirafter", folder);
    for (int h = 0; h < PUBLIC_HEADER_COUNT; h++)
        if (!write_file(folder, public_headers[h].name, public_headers[h].text->data, error))
            return false;
    return true;
}

// Returns nvcc's arguments but for what it is to make, having written the files that they name.
// `stub` names the file that nvcc is given, which holds `text` or stands for `path`.
static const char **prepare(const char *folder, const char *stub, const char *text,
                            const char *path, const char *const *options, bool *wants_cubin,
                            GError **error) {
    g_autoptr(GString) responses = g_string_new(NULL);
    NvccCommand command = {list_of_texts(TEXTS(nvcc.path)), responses, false};
    // nvcc includes this before any file of the user's, but after the response file.
    tell_preprocessor(&command, "-include");
    tell_preprocessor(&command, "cuda_runtime.h");
    FOR_EACH_OPTION (option, options)
        if (!add_option(&command, options, option, error))
            return NULL;
    if (path)
        tell_path(&command, "-include", path);
    if (!offer_public_headers(&command, folder, error))
        return NULL;
    *wants_cubin = command.wants_cubin;
    if (!write_file(folder, "preprocessor.rsp", responses->str, error) ||
        !write_file(folder, stub, text, error))
        return NULL;
    return LIST_JOINED(command.for_nvcc,
                       TEXTS("-Xcompiler=@preprocessor.rsp", "-x=cu", stub, "-keep"));
}

static char *read_output(const char *folder, const char *name, gsize *size, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *contents = NULL;
    if (!g_file_get_contents(path, &contents, size, NULL))
        fail_input(error, "nvcc wrote no %s: leave out flags that choose its output", name);
    return contents;
}

static bool report_log(const char *log, const char *path, GError **error) {
    g_autoptr(GString) text = g_string_new(log);
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    if (name)
        g_string_replace(text, "mathaudit.cu", name, 0);
    return fail_input(error, "nvcc could not compile it:\n%s", text->str);
}

static char *read_kept(const char *folder, const char *stub, const char *suffix, gsize *size,
                       GError **error) {
    g_autofree char *name = g_strdup_printf("%.*s%s", (int)strcspn(stub, "."), stub, suffix);
    return read_output(folder, name, size, error);
}

static bool compile(const char *stub, const char *text, const char *path,
                    const char *const *options, Compiled *compiled, GError **error) {
    bool wants_cubin = false;
    bool succeeded = false;
    g_autoptr(Scratch) folder = nvcc_open(error) ? scratch_open(error) : NULL;
    const char **argv =
        folder ? prepare(folder, stub, text, path, options, &wants_cubin, error) : NULL;
    g_autofree char *log = NULL;
    if (!argv || !run(LIST_JOINED(argv, TEXTS(wants_cubin ? "-cubin" : "-ptx")), folder, &log,
                      &succeeded, error))
        return false;
    if (!succeeded)
        return report_log(log, path, error);

    gsize size = 0;
    g_autofree char *ptx = read_kept(folder, stub, ".ptx", NULL, error);
    g_autofree char *seen = ptx ? read_kept(folder, stub, ".cpp1.ii", NULL, error) : NULL;
    char *cubin = seen && wants_cubin ? read_kept(folder, stub, ".cubin", &size, error) : NULL;
    if (!seen || (wants_cubin && !cubin))
        return false;
    *compiled = (Compiled){g_steal_pointer(&ptx), cubin ? g_bytes_new_take(cubin, size) : NULL,
                           g_steal_pointer(&log), g_steal_pointer(&seen)};
    return true;
}

bool nvcc_compile(const char *source_text, const char *const *options, Compiled *compiled,
                  GError **error) {
    return compile("mathaudit.cu", source_text, NULL, options, compiled, error);
}

static bool compile_file(const char *stub, const char *path, const char *const *options,
                         Compiled *compiled, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail_input(error, "there is no such file; if the build generates it, build first");
    return compile(stub, "", path, options, compiled, error);
}

bool nvcc_compile_file(const char *path, const char *const *options, Compiled *compiled,
                       GError **error) {
    return compile_file("mathaudit.cu", path, options, compiled, error);
}

// In a symbol, nvcc spells every character of the name but letters and digits as _.
bool nvcc_compile_unit(const char *path, const char *const *options, Compiled *compiled,
                       GError **error) {
    g_autofree char *stub = g_path_get_basename(path);
    g_strcanon(stub, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    char *dot = strrchr(stub, '_');
    if (dot && dot > stub && dot[1])
        *dot = '.';
    return compile_file(stub, path, options, compiled, error);
}

bool nvcc_run(const char *const *words, const char *folder, GError **error) {
    if (!nvcc_open(error))
        return false;
    const char **argv = LIST_JOINED(TEXTS(nvcc.path), words);
    FOR_EACH_OPTION (option, words)
        if (option.kind == NVCC_FILE && strpbrk(*words, SPECIAL_IN_QUOTES))
            return fail_input(error, "nvcc would hand '%s' to a shell: give it a plainer path",
                              *words);
    g_autofree char *log = NULL;
    bool succeeded = false;
    return run_from(NULL, argv, folder, &log, &succeeded, error) &&
           (succeeded || fail_input(error, "nvcc could not build it:\n%s", log));
}

static int *ask_architectures(const char *word, GError **error) {
    g_autofree char *option = *word ? g_strconcat("-arch=", word, NULL) : NULL;
    g_autofree char *steps = NULL;
    bool succeeded = false;
    g_autoptr(Scratch) folder = scratch_open(error);
    if (!folder || !run(TEXTS(nvcc.path, "--dryrun", "-c", "mathaudit.cu", option), folder, &steps,
                        &succeeded, error))
        return NULL;
    if (g_str_equal(word, "native") && strstr(steps, "Cannot find valid GPU"))
        return ask_architectures("all", error);
    char *list = succeeded ? strstr(steps, "__CUDA_ARCH_LIST__=") : NULL;
    if (!list)
        return null_input(
            error,
            "the project's -arch=%s is no target of nvcc %s: give --nvcc, the one that "
            "builds it. %s",
            word, nvcc.version, steps);
    int *numbers = EMPTY_LIST;
    for (list = strchr(list, '='); *list == '=' || *list == ',';)
        APPEND(numbers, (int)strtol(list + 1, &list, 10) / 10);
    return numbers;
}

const int *nvcc_architectures_of(const char *word, GError **error) {
    static GMutex mutex;
    static GData *answers;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    word = word ? word : "";
    if (!g_datalist_get_data(&answers, word) && nvcc_open(error))
        g_datalist_set_data(&answers, word, ask_architectures(word, error));
    return g_datalist_get_data(&answers, word);
}

char *nvcc_preprocess_file(const char *path, const char *const *options, GError **error) {
    bool wants_cubin = false;
    bool succeeded = false;
    g_autoptr(Scratch) folder = nvcc_open(error) ? scratch_open(error) : NULL;
    const char **argv =
        folder ? prepare(folder, "mathaudit.cu", "", path, options, &wants_cubin, error) : NULL;
    g_autofree char *log = NULL;
    if (!argv ||
        !run(LIST_JOINED(argv, TEXTS("-E", "-o=mathaudit.ii")), folder, &log, &succeeded, error) ||
        !(succeeded || report_log(log, path, error)))
        return NULL;
    return read_output(folder, "mathaudit.ii", NULL, error);
}

GBytes *nvcc_assemble(const char *ptx, const char *const *flags, GError **error) {
    g_autoptr(Scratch) folder = nvcc_open(error) ? scratch_open(error) : NULL;
    if (!folder)
        return NULL;
    const char *target = strstr(ptx, "\n.target ");
    target = target ? target + strlen("\n.target ") : "";
    g_autofree char *arch = g_strdup_printf("-arch=%.*s", (int)strcspn(target, ", \n"), target);
    NvccCommand command = {
        .for_nvcc = list_of_texts(TEXTS(nvcc.path, arch, "-lineinfo", "-cubin", "mathaudit.ptx"))};
    FOR_EACH_OPTION (option, flags) {
        bool is_for_ptxas = option.kind == NVCC_FLOAT || option.kind == NVCC_FOR_PTXAS;
        if (is_for_ptxas && !add_option(&command, flags, option, error))
            return NULL;
    }
    g_autofree char *log = NULL;
    bool succeeded = false;
    gsize size = 0;
    char *cubin =
        write_file(folder, "mathaudit.ptx", ptx, error) &&
                run(command.for_nvcc, folder, &log, &succeeded, error) &&
                (succeeded || fail_measure(error, "ptxas refused the linked code:\n%s", log))
            ? read_output(folder, "mathaudit.cubin", &size, error)
            : NULL;
    return cubin ? g_bytes_new_take(cubin, size) : NULL;
}
