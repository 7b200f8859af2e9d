// Finds the sources that make up a program, and the modules that it will register.
#include "run/program.h"

#include "compile/nvcc.h"
#include "launch/names.h"

#include <sys/stat.h>

enum { HOPPER = 90 };

int user_program_arch(const UserProgram *program) {
    return program->gpu ? program->gpu->device.arch : HOPPER;
}

const char *user_program_new_path(UserProgram *program, const char *suffix) {
    return text_format("%s/%d%s", program->folder, ++program->files_made, suffix);
}

// A GPU takes the code of the newest target that is no newer than itself.
static ProgramSource *source_of(UserProgram *program, const Unit *unit, GError **error) {
    bool names_targets = program->is_prebuilt || *unit->targets;
    UnitBuild **own = names_targets ? builds_of_unit(unit, NULL, error) : NULL;
    if (names_targets && !own)
        return null_within(error, "%s: ", unit->file);
    int arch = user_program_arch(program);
    Architecture target = {.number = arch};
    FOR_EACH (build, own)
        target = build->target.number <= arch ? build->target : target;
    UnitBuild **builds = builds_of_unit(unit, &target, error);
    return builds ? RECORD(ProgramSource, .build = builds[0]) : NULL;
}

static bool is_relocatable(const ProgramSource *source) {
    bool is_so = false;
    for (const char **word = source->build->unit->language; *word; word++)
        is_so = g_str_has_prefix(*word, "-rdc=") ? g_str_has_suffix(*word, "true") : is_so;
    return is_so;
}

static void take_sources(UserProgram *program, ProgramSource **sources) {
    FOR_EACH (source, sources) {
        APPEND(program->sources, source);
        ProgramModule *module = FIND(other, program->modules,
                                     is_relocatable(source) && is_relocatable(other->sources[0]) &&
                                         text_equal(other->sources[0]->binary, source->binary));
        if (!module)
            module = APPEND(program->modules, RECORD(ProgramModule, .sources = NULL));
        APPEND(module->sources, source);
        const UnitBuild *build = source->build;
        if (*build->unit->targets && !build_has_own_target(build))
            APPEND(program->caveats,
                   text_format("%s is built only for newer GPUs, and ran as for sm_%d",
                               build->unit->file, user_program_arch(program)));
        if (build->unit->is_debug)
            APPEND(program->caveats,
                   text_format("%s is built with -G, and ran optimised", build->unit->file));
    }
}

// A project may have many units that this program has no use for, and nvcc is slow.
static bool choose_sources(UserProgram *program, GError **error) {
    ProgramSource **chosen = NULL;
    Unit **units = program->project->units;
    FOR_EACH (unit, units) {
        const BinaryFile *holder = NULL;
        UnitPresence presence = unit_presence(program->binaries, units, unit, &holder);
        if (presence == UNIT_ABSENT || (presence == UNIT_UNSEEN && !program->takes_unseen))
            continue;
        ProgramSource *source = FIND(known, program->known, known->build->unit == unit);
        if (!source && !(source = APPEND(program->known, source_of(program, unit, error))))
            return false;
        APPEND(chosen, source)->binary = holder ? holder->path : NULL;
    }
    program->sources = NULL;
    program->modules = NULL;
    program->takes_untouched = false;
    program->caveats = NULL;
    take_sources(program, chosen);
    return true;
}

static bool add_kernel_keys(GHashTable *keys, const char *ptx) {
    bool has_new = false;
    for (const char *at = ptx; (at = strstr(at, ".entry "));) {
        at += strlen(".entry ");
        g_autofree char *name = g_strndup(at, strcspn(at, "( \n"));
        has_new |= g_hash_table_add(keys, symbol_key(name));
    }
    return has_new;
}

// Anyone's library may have the same kernel of CUB's or Thrust's as a source.
static bool shares_users_kernel(GHashTable *of_sources, const char *ptx) {
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_kernel_keys(keys, ptx);
    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(keys, NULL);
    return FIND(key, all,
                g_hash_table_contains(of_sources, key) && !text_matches("^_ZN(3cub|6thrust)", key));
}

// A module with kernels of the sources is theirs, and must not run untouched in their stead.
static bool take_untouched(UserProgram *program, bool *changed, GError **error) {
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) of_sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) paths = g_hash_table_get_values(program->compiled);
    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path->data, &text, NULL, error))
            return false;
        add_kernel_keys(keys, text);
        add_kernel_keys(of_sources, text);
    }
    program->takes_untouched = true;
    FOR_EACH (binary, program->binaries) {
        g_auto(GStrv) texts = binary_ptx(binary, HOPPER);
        for (char **text = texts; *text; text++) {
            if (shares_users_kernel(of_sources, *text) || !add_kernel_keys(keys, *text))
                continue;
            const char *path = user_program_new_path(program, ".ptx");
            APPEND(program->modules, RECORD(ProgramModule, NULL, binary->path, path));
            *changed = true;
            if (!g_file_set_contents_full(path, *text, -1, 0, 0600, error))
                return false;
        }
    }
    return true;
}

bool user_program_learn(UserProgram *program, const char **binaries, bool lacked, bool *changed,
                        GError **error) {
    ProgramSource **before = program->sources;
    size_t modules = list_length(program->modules);
    size_t seen = list_length(program->binaries);
    *changed = false;
    FOR_EACH (path, binaries)
        binaries_add(&program->binaries, path);
    bool has_news = program->is_prebuilt && list_length(program->binaries) > seen;
    if (!has_news && (!lacked || program->takes_untouched))
        return true;
    if (!has_news && (program->takes_unseen || !program->is_prebuilt))
        return program->gpu || take_untouched(program, changed, error);
    program->takes_unseen |= !has_news;
    if (!choose_sources(program, error))
        return false;
    *changed = list_length(program->modules) != modules ||
               list_length(program->sources) != list_length(before) ||
               FIND(source, before, source != program->sources[source_index]);
    return *changed || user_program_learn(program, NULL, lacked, changed, error);
}

static bool open_prebuilt(UserProgram *program, const ProgramRequest *request, GError **error) {
    g_autofree char *executable = g_find_program_in_path(request->words[0]);
    if (!executable)
        return fail_input(error, "%s: there is no such program; build it first, and give its path",
                          request->words[0]);
    program->command = request->words;
    program->project = request->project;
    program->binaries = binaries_of_command(executable, request->words + 1);
    program->takes_unseen = FIND(binary, program->binaries, !binary->marks) != NULL;
    return choose_sources(program, error);
}

static bool set_unit_flags(const Project *project, const char *definition, GError **error) {
    for (const char *sign = definition; (sign = strchr(sign, '=')); sign++) {
        g_autofree char *name = g_strndup(definition, (size_t)(sign - definition));
        g_autofree char *file = resolved_path(".", name);
        FOR_EACH (unit, project->units) {
            if (!g_str_equal(unit->file, file))
                continue;
            unit->float_flags = list_take(
                g_regex_split_simple("\\s+", g_strstrip((char *)text_keep(sign + 1)), 0, 0));
            const char **others = float_flags_dropped(unit->float_flags);
            return !*others ||
                   fail_input(
                       error,
                       "--unit-flags '%s': %s is no floating-point flag; give it to --build-flags",
                       definition, *others);
        }
    }
    return fail_input(error,
                      "--unit-flags '%s': name one of the CUDA files and then its flags, as in "
                      "'a.cu=--use_fast_math'",
                      definition);
}

static bool open_files(UserProgram *program, const ProgramRequest *request, GError **error) {
    const char **flags = expanded_arguments(".", request->build_flags, NULL, NULL);
    const char *all = text_join(" ", flags);
    bool all_are_cuda = g_regex_match_simple("(^| )--?x[ =]cu( |$)", all, G_REGEX_RAW, 0);
    const char **cuda = NULL;
    program->link = list_of_texts(flags);
    FOR_EACH (file, request->files) {
        if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
            return fail_input(error, "%s: %s", file,
                              g_file_test(file, G_FILE_TEST_IS_DIR)
                                  ? "this is a folder; name its files, or give a build folder to -p"
                                  : "there is no such file; the program's arguments come after --");
        bool is_host = g_regex_match_simple("\\.(c|cc|cpp|cxx)$", file, G_REGEX_RAW, 0);
        bool is_built = g_regex_match_simple("\\.(o|a|so)$", file, G_REGEX_RAW, 0);
        if (g_str_has_suffix(file, ".cu") || (all_are_cuda && !is_built))
            APPEND(cuda, file);
        else if (is_host || is_built)
            APPEND(program->link, text_take(g_canonicalize_filename(file, NULL)));
        else
            return fail_input(error,
                              "%s is no .cu, .c, .cpp, .o, .a or .so file. A program that is built "
                              "already needs -p BUILD_DIR -- COMMAND",
                              file);
    }
    if (!cuda)
        return fail_input(error, "none of the files is a .cu file; if they hold CUDA code all the "
                                 "same, give --build-flags '-x cu'");
    Project *own = project_of_files(cuda, request->build_flags, error);
    FOR_EACH (definition, request->unit_flags)
        if (own && !set_unit_flags(own, definition, error))
            return false;
    ProgramSource **sources = NULL;
    Unit **units = own ? own->units : NULL;
    FOR_EACH (unit, units)
        if (!APPEND(sources, source_of(program, unit, error)))
            return false;
    take_sources(program, sources);
    APPEND(program->command, text_format("%s/program", program->folder));
    FOR_EACH (word, request->words)
        APPEND(program->command, word);
    return sources != NULL;
}

UserProgram *user_program_open(const ProgramRequest *request, GError **error) {
    char *folder = nvcc_open(error) ? scratch_open(error) : NULL;
    if (!folder)
        return NULL;
    g_autoptr(UserProgram) program =
        RECORD(UserProgram, folder, request->gpu, .is_prebuilt = request->project != NULL,
               .compiled = g_hash_table_new(g_str_hash, g_str_equal));
    return (request->project ? open_prebuilt : open_files)(program, request, error)
               ? g_steal_pointer(&program)
               : NULL;
}

void user_program_close(UserProgram *program) {
    g_hash_table_unref(program->compiled);
    scratch_close(program->folder);
}

// In nanoseconds, or 0 if there is no such file.
static int64_t time_written(const char *path) {
    struct stat about;
    return path && stat(path, &about) == 0
               ? about.st_mtim.tv_sec * INT64_C(1000000000) + about.st_mtim.tv_nsec
               : 0;
}

static bool check_older(const ProgramSource *source, const char *built, GError **error) {
    int64_t time = time_written(built);
    const char *newer = FIND(file, source->files, time && time_written(file) > time);
    return !newer ||
           fail_input(error, "%s has changed since %s was built: build it again", newer, built);
}

// Where no binary is known to hold the source, its object and the newest binary stand in for one.
bool user_program_check_fresh(const UserProgram *program, const ProgramSource *source,
                              GError **error) {
    if (!program->is_prebuilt || source->binary)
        return check_older(source, source->binary, error);
    const char *newest = NULL;
    // The driver has device code too, but none of the user's: it loads theirs from files.
    FOR_EACH (binary, program->binaries)
        if (!strstr(binary->path, "/libcuda.so") &&
            time_written(binary->path) > time_written(newest))
            newest = binary->path;
    return check_older(source, newest, error) &&
           check_older(source, source->build->unit->output, error);
}
