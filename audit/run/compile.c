// Compiles a program's sources to PTX in each build, and a program of files to an executable too.
#include "run/program.h"

#include "compile/compiler.h"
#include "compile/nvcc.h"
#include "compile/nvcc_option.h"
#include "compile/toolkit.h"
#include "ptx/origin.h"
#include "ptx/text.h"

#include <glib/gstdio.h>

// One call of nvcc: it makes an object, or PTX, or both.
typedef struct {
    ProgramSource *source; // NULL for a host file
    const char *file;
    const char **flags; // for floating point
    const char **words; // all that make the object
    const char *folder; // of the object
    const char *ptx;
    SourceRecipe recipe;
} CompileTask;

static const char *target_option(const ProgramSource *source) {
    Architecture target = source->build->compiled_for;
    return text_format("-arch=compute_%d%s", target.number, target.suffix);
}

// A GPU gets machine code, since its driver may be too old for this toolkit's PTX.
static const char *code_option(const UserProgram *program, const ProgramSource *source) {
    Architecture target = source->build->compiled_for;
    int arch = user_program_arch(program);
    if (!program->gpu || !nvcc_supports(arch))
        return target_option(source);
    return text_format("-gencode=arch=compute_%d%s,code=sm_%d%s", target.number, target.suffix,
                       arch, target.number == arch ? target.suffix : "");
}

static void append_words(const char ***list, const char *const *words) {
    for (; words && *words; words++)
        APPEND(*list, text_keep(*words));
}

SourceRecipe program_recipe(const ProgramBuild *build, const ProgramSource *source) {
    const SourceRecipe *own = FIND(recipe, build->recipes, recipe->source == source);
    const Unit *unit = source->build->unit;
    bool is_as_built = g_str_equal(build->variant->name, "as-built");
    SourceRecipe recipe = {source, unit->file, .flags = EMPTY_LIST};
    append_words(&recipe.flags,
                 (const char *const *)(is_as_built ? unit->float_flags : build->variant->flags));
    return own ? *own : recipe;
}

static const char *key_of(const SourceRecipe *recipe) {
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%p %s", (const void *)recipe->source, recipe->file);
    FOR_EACH (flag, recipe->flags)
        g_string_append_printf(key, "\n%s", flag + g_str_has_prefix(flag, "--"));
    return text_take(g_string_free(key, false));
}

const char *program_ptx(const UserProgram *program, const ProgramBuild *build,
                        const ProgramSource *source) {
    SourceRecipe recipe = program_recipe(build, source);
    return g_hash_table_lookup(program->compiled, key_of(&recipe));
}

static const char *new_ptx(UserProgram *program, const SourceRecipe *recipe) {
    const char *path = user_program_new_path(program, ".ptx");
    g_hash_table_insert(program->compiled, (void *)key_of(recipe), (void *)path);
    return path;
}

// The user's flags, without those that mathaudit has to choose. Files are left out too.
static const char **shared_flags(const char **link, const char ***files) {
    static const char *const ours[] = {"-o",        "-odir", "-cudart",   "-c",
                                       "--compile", "-keep", "-keep-dir", "-lineinfo",
                                       "-dlto",     "-run",  NULL};
    const char **flags = float_flags_dropped(link);
    const char **kept = NULL;
    NvccOption option;
    for (const char *const *word = flags; *word; word += option.words) {
        option = nvcc_option_at(word);
        if (option.kind == NVCC_FILE && g_file_test(*word, G_FILE_TEST_IS_REGULAR))
            APPEND(*files, text_keep(*word));
        else if (g_str_equal(option.name, "-dc"))
            APPEND(kept, "-rdc=true");
        else if (option.kind != NVCC_ARCHITECTURE && option.kind != NVCC_DEBUG &&
                 option.kind != NVCC_INPUT_TYPE && !g_strv_contains(ours, option.name))
            for (int i = 0; i < option.words; i++)
                APPEND(kept, text_keep(word[i]));
    }
    return kept;
}

// Returns the path of the object.
static const char *plan_object(UserProgram *program, CompileTask *task, const char **flags) {
    task->folder = user_program_new_path(program, "");
    const char *object = text_format("%s/object.o", task->folder);
    append_words(&task->words, flags);
    append_words(&task->words, (const char *[]){"-c", task->file, "-o", object, NULL});
    if (!task->source)
        return object;
    append_words(&task->words,
                 (const char *[]){"-x=cu", code_option(program, task->source), "-lineinfo", "-keep",
                                  "-keep-dir", task->folder, NULL});
    // The PTX that it keeps is that of precise, unless the host's -ffast-math has set macros.
    const char **own = task->source->build->unit->float_flags;
    if (!*own || !g_str_has_prefix(*own, "-Xcompiler"))
        task->ptx = new_ptx(program, &(SourceRecipe){task->source, .file = task->file});
    return object;
}

// Returns nvcc's words for the link.
static const char **plan_objects(UserProgram *program, CompileTask ***tasks) {
    const char **files = NULL;
    const char **flags = shared_flags(program->link, &files);
    const char **link = NULL;
    FOR_EACH (source, program->sources) {
        CompileTask *task = RECORD(CompileTask, source, .file = source->build->unit->file);
        APPEND(link, plan_object(program, APPEND(*tasks, task), flags));
    }
    FOR_EACH (file, files)
        if (g_regex_match_simple("\\.(c|cc|cpp|cxx)$", file, G_REGEX_RAW, 0))
            APPEND(link,
                   plan_object(program, APPEND(*tasks, RECORD(CompileTask, .file = file)), flags));
        else
            APPEND(link, file);
    append_words(&link, flags);
    append_words(&link, (const char *[]){code_option(program, program->sources[0]),
                                         program->gpu ? "-cudart=static" : "-cudart=shared", "-o",
                                         program->command[0], NULL});
    const char **language = program->sources[0]->build->unit->language;
    if (!g_strv_contains(language, "-rdc=true"))
        APPEND(link, "--no-device-link");
    return link;
}

static bool make_object(const CompileTask *task, GError **error) {
    g_mkdir(task->folder, 0700);
    if (!nvcc_run(task->words, task->folder, error))
        return false;
    g_autoptr(GDir) kept = g_dir_open(task->folder, 0, NULL);
    for (const char *name; task->ptx && kept && (name = g_dir_read_name(kept));)
        if (g_str_has_suffix(name, ".ptx"))
            g_rename(text_format("%s/%s", task->folder, name), task->ptx);
    return true;
}

static const char **own_files_of(const Unit *unit, const char *preprocessed) {
    const char *toolkit = toolkit_include_dir();
    Provenance provenance = {unit->folder, unit->file, unit->includes, toolkit, false};
    g_autoptr(GArray) passages = passages_of(preprocessed, unit->folder);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char **files = NULL;
    for (guint p = 0; p < passages->len; p++) {
        const char *file = g_array_index(passages, Passage, p).file;
        if (g_hash_table_add(seen, (void *)file) && !is_system_header(&provenance, file))
            APPEND(files, file);
    }
    return files;
}

static bool make_ptx(const CompileTask *task, GError **error) {
    const UnitBuild *build = task->source->build;
    const char **options = NULL;
    append_words(&options, (const char *[]){target_option(task->source), "-lineinfo", NULL});
    append_words(&options, task->recipe.options ?: (const char *const *)build->options);
    append_words(&options, task->flags);
    Compiled compiled = {0};
    if (!nvcc_compile_unit(task->file, options, &compiled, error))
        return false;
    const char **files = own_files_of(build->unit, compiled.preprocessed);
    // The file that nvcc is given has the name of the unit, and may pass for it.
    const char *stale = FIND(file, task->recipe.replaced,
                             !g_str_equal(file, build->unit->file) && g_strv_contains(files, file));
    if (g_str_equal(task->file, build->unit->file)) {
#pragma omp critical
        task->source->files = files;
    }
    bool is_saved =
        stale ? fail_input(error, "it includes %s by a path that no copy can stand for", stale)
              : g_file_set_contents_full(task->ptx, compiled.ptx, -1, 0, 0600, error);
    compiled_clear(&compiled);
    return is_saved;
}

static bool run_tasks(UserProgram *program, CompileTask **tasks, GError **error) {
    size_t count = list_length(tasks);
    g_autofree GError **failures = g_new0(GError *, count + 1);
#pragma omp parallel for schedule(dynamic)
    for (size_t t = 0; t < count; t++) {
        if (scratch_is_interrupted()) {
            fail_measure(&failures[t], "interrupted");
        } else if (!(tasks[t]->words ? make_object : make_ptx)(tasks[t], &failures[t])) {
            diagnostics_trim(failures[t]);
            g_prefix_error(&failures[t], "%s: ", tasks[t]->file);
        }
    }
    if (errors_propagate_first(failures, count, error))
        return true;
    g_hash_table_remove_all(program->compiled);
    return false;
}

// A linker would refuse them, so they cannot all be in one program.
static bool check_no_twins(const ProgramModule *module, char **texts, GError **error) {
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) export =
        g_regex_new("^\\.visible \\.(?:entry|func)\\s+(?:\\([^)]*\\)\\s*)?([\\w$]+)",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    FOR_EACH (source, module->sources) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(export, texts[source_index], 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            char *name = g_match_info_fetch(match, 1);
            const ProgramSource *owner = g_hash_table_lookup(owners, name);
            g_hash_table_replace(owners, name, source);
            if (owner && owner != source)
                return fail_measure(error,
                                    "%s and %s both define %s, and nothing shows which the program "
                                    "links: name its executable in the command, not stripped",
                                    owner->build->name, source->build->name, name);
        }
    }
    return true;
}

static JobImage *image_of(UserProgram *program, const ProgramBuild *build,
                          const ProgramModule *module, GError **error) {
    JobImage *image = RECORD(JobImage, module->ptx, .fmad = true);
    bool links = list_length(module->sources) > 1;
    g_auto(GStrv) texts = g_new0(char *, list_length(module->sources) + 1);
    FOR_EACH (source, module->sources) {
        SourceRecipe recipe = program_recipe(build, source);
        image->ptx = program_ptx(program, build, source);
        image->options = image->options ?: source->build->unit->for_ptxas;
        image->fmad &= !recipe.flags || ptxas_may_fuse(recipe.flags);
        if (links && !g_file_get_contents(image->ptx, &texts[source_index], NULL, error))
            return NULL;
    }
    if (!links)
        return image;
    g_autofree char *linked = check_no_twins(module, texts, error)
                                  ? ptx_link((const char *const *)texts, NULL, NULL, error)
                                  : NULL;
    image->ptx = user_program_new_path(program, ".ptx");
    return linked && g_file_set_contents_full(image->ptx, linked, -1, 0, 0600, error) ? image
                                                                                      : NULL;
}

bool user_program_compile(UserProgram *program, ProgramBuild **builds, GError **error) {
    CompileTask **tasks = NULL;
    bool needs_link =
        !program->is_prebuilt && !g_file_test(program->command[0], G_FILE_TEST_EXISTS);
    const char **link = needs_link ? plan_objects(program, &tasks) : NULL;
    FOR_EACH (build, builds)
        FOR_EACH (source, program->sources) {
            SourceRecipe recipe = program_recipe(build, source);
            if (!g_hash_table_contains(program->compiled, key_of(&recipe)))
                APPEND(tasks, RECORD(CompileTask, source, recipe.file, recipe.flags,
                                     .ptx = new_ptx(program, &recipe), .recipe = recipe));
        }
    if (!run_tasks(program, tasks, error) || (link && !nvcc_run(link, program->folder, error)))
        return false;
    FOR_EACH (build, builds) {
        build->images = NULL;
        FOR_EACH (module, program->modules)
            if (!APPEND(build->images, image_of(program, build, module, error)))
                return false;
    }
    return true;
}
