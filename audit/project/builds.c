#include "project/builds.h"

#include "compile/nvcc.h"
#include "compile/nvcc_option.h"
#include "core/strings.h"

#include <stdlib.h>
#include <string.h>

bool architecture_parse(const char *text, Architecture *architecture) {
    if (!text_matches("^(sm|compute|lto)_[1-9]\\d{1,2}[af]?\\z", text))
        return false;
    char *suffix = NULL;
    int number = (int)strtol(strchr(text, '_') + 1, &suffix, 10);
    *architecture = (Architecture){number, {*suffix}};
    return true;
}

const char *target_name(Architecture target) {
    return text_format("sm_%d%s", target.number, target.suffix);
}

const char *build_arch_option(const UnitBuild *build) {
    return text_format("-arch=compute_%d%s", build->compiled_for.number,
                       build->compiled_for.suffix);
}

static int compare_architectures(const void *left, const void *right) {
    const Architecture *a = left;
    const Architecture *b = right;
    return a->number != b->number ? a->number - b->number : a->suffix[0] - b->suffix[0];
}

static void add_architecture(GArray *targets, Architecture target) {
    if (!g_array_binary_search(targets, &target, compare_architectures, NULL))
        g_array_sort(g_array_append_val(targets, target), compare_architectures);
}

// `word` is the value of -arch, or NULL for none.
static bool add_targets(GArray *targets, const char *word, GError **error) {
    Architecture target;
    if (word && architecture_parse(word, &target)) {
        add_architecture(targets, target);
        return true;
    }
    const int *numbers = nvcc_architectures_of(word, error);
    for (const int *number = numbers; number && *number; number++)
        add_architecture(targets, (Architecture){.number = *number});
    return numbers != NULL;
}

static GArray *targets_of(const Unit *unit, GError **error) {
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(Architecture));
    FOR_EACH (word, unit->targets)
        if (!add_targets(targets, word, error))
            return NULL;
    return targets->len || add_targets(targets, NULL, error) ? g_steal_pointer(&targets) : NULL;
}

bool build_has_own_target(const UnitBuild *build) {
    g_autoptr(GArray) targets = targets_of(build->unit, NULL);
    return targets && g_array_binary_search(targets, &build->target, compare_architectures, NULL);
}

// The project may have been configured with another toolkit, which still had sm_70.
static Architecture nearest_supported(Architecture target) {
    enum { FARTHEST = 1000 };
    for (int step = 0; step < FARTHEST && nvcc_open(NULL); step++)
        for (int number = target.number - step; number <= target.number + step;
             number += MAX(1, 2 * step))
            if (nvcc_supports(number))
                return step ? (Architecture){.number = number} : target;
    return target;
}

static UnitBuild *build_new(const Unit *unit, Architecture target, const GArray *own) {
    Architecture compiled_for = nearest_supported(target);
    const char *number = text_format("%d0", target.number);
    const char **options = NULL;
    if (compiled_for.number != target.number)
        options =
            list_of_texts(TEXTS("-U__CUDA_ARCH__", text_format("-D__CUDA_ARCH__=%s", number)));
    const char **numbers = NULL;
    for (guint t = 0; t < own->len; t++)
        APPEND(numbers, text_format("%d0", g_array_index(own, Architecture, t).number));
    const char *list = text_join(",", numbers);
    if (own->len > 1 && strstr(list, number))
        options = LIST_JOINED(
            options, TEXTS("-U__CUDA_ARCH_LIST__", text_format("-D__CUDA_ARCH_LIST__=%s", list)));
    return RECORD(UnitBuild, unit, .target = target, .compiled_for = compiled_for,
                  .options = LIST_JOINED(options, unit_options_for_nvcc(unit)));
}

// Asked for sm_90, a unit that is built for sm_90a gives that.
static bool add_builds(UnitBuild ***builds, const Unit *unit, const Architecture *only,
                       GError **error) {
    g_autoptr(GArray) own = targets_of(unit, error);
    if (!own)
        return false;
    size_t before = list_length(*builds);
    for (guint t = 0; t < own->len; t++) {
        Architecture target = g_array_index(own, Architecture, t);
        if (!only ||
            (only->number == target.number && (!*only->suffix || *only->suffix == *target.suffix)))
            APPEND(*builds, build_new(unit, target, own));
    }
    if (only && list_length(*builds) == before)
        APPEND(*builds, build_new(unit, *only, own));
    return true;
}

// The least of its path that tells it from the other units.
static const char *short_path(UnitBuild **builds, const char *file) {
    const char *tail = strrchr(file, '/');
    FOR_EACH (build, builds) {
        const char *other = build->unit->file;
        while (tail > file && !g_str_equal(other, file) && g_str_has_suffix(other, tail))
            tail = g_strrstr_len(file, tail - file, "/");
    }
    return tail + 1;
}

static bool is_shared(UnitBuild **builds, const Unit *unit, const char *word) {
    return !FIND(other, builds,
                 g_str_equal(other->unit->file, unit->file) &&
                     !g_strv_contains(other->unit->definitions, word));
}

// Saved results are matched by these names, so they hold no path of this machine's. Beside the
// floating-point flags they have the macros in which the builds of one source differ.
static UnitBuild **named(UnitBuild **builds) {
    const char **names = NULL;
    FOR_EACH (build, builds) {
        const Unit *unit = build->unit;
        g_autoptr(GString) flags = g_string_new(unit->is_debug ? " -G" : "");
        for (const char **flag = unit->float_flags; *flag; flag++)
            if (flag[1] || !unit->is_debug) // the last only stands for -G
                g_string_append_printf(flags, " %s", *flag);
        for (const char **word = unit->definitions; *word; word++)
            if (!is_shared(builds, unit, *word) && !strchr(*word, '/') &&
                !strstr(*word, "__CUDACC_DEBUG__"))
                g_string_append_printf(flags, " %s", *word);
        const char *name = APPEND(
            names, text_format("%s for %s%s%s", short_path(builds, unit->file),
                               target_name(build->target), flags->len ? " with" : "", flags->str));
        int use = 0;
        FOR_EACH (other, names)
            use += g_str_equal(other, name);
        build->name = use > 1 ? text_format("%s, command %d", name, use) : name;
    }
    return builds;
}

UnitBuild **builds_of_unit(const Unit *unit, const Architecture *only, GError **error) {
    UnitBuild **builds = EMPTY_LIST;
    bool known = !unit->problem || fail_input(error, "%s", unit->problem);
    return known && add_builds(&builds, unit, only, error) ? named(builds) : NULL;
}

static bool check_unit(const Unit *unit, GError **error) {
    return !unit->problem ||
           fail_input(error, "the flags of %s are not known: %s", unit->file, unit->problem);
}

// Whether a shell would make `path` of the unit's source, as it may of $f or $SRC/a.cu.
static bool may_become(const Unit *unit, const char *path) {
    const char *base = strrchr(unit->file, '/');
    return strpbrk(unit->file, "$`") && !g_file_test(unit->file, G_FILE_TEST_EXISTS) &&
           (strpbrk(base, "$`") || g_str_has_suffix(path, base));
}

static bool holds_file(const UnitBuild *build, const char *path, const char **added,
                       GError **error) {
    if (g_str_equal(build->unit->file, path))
        return true;
    const char **options = LIST_JOINED(TEXTS(build_arch_option(build)), build->options,
                                       build->unit->float_flags, added);
    g_autoptr(GError) failure = NULL;
    g_autofree char *text = nvcc_preprocess_file(build->unit->file, options, &failure);
    if (!text)
        return fail_measure(error,
                            "%s may include %s, but it could not be preprocessed. Build the "
                            "project first, or give --source a unit that includes it. %s",
                            build->unit->file, path, failure->message);
    g_autoptr(GArray) passages = passages_of(text, build->unit->folder);
    for (guint p = 0; p < passages->len; p++)
        if (g_str_equal(g_array_index(passages, Passage, p).file, path))
            return true;
    return false;
}

// A header is in doubt wherever a unit cannot be followed to its end. A source is seldom included,
// so it is in doubt only where some #include may name it.
UnitBuild **builds_of_file(const Project *project, const char *file, const char **added,
                           const Architecture *only, GError **error) {
    g_autofree char *path = resolved_path(".", file);
    g_autoptr(GHashTable) cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UnitBuild **builds = EMPTY_LIST;
    bool is_header = !project_compiles(project, path);
    FOR_EACH (unit, project->foreign_units)
        if (unit_inclusion(unit, path, cache) == INCLUSION_POSSIBLE)
            return null_measure(
                error,
                "%s: a command that is not nvcc's builds %s, so its flags are not "
                "known. Give -p a log of the nvcc commands, or drop -p and give --flags",
                file, unit->file);
    FOR_EACH (unit, project->units) {
        Inclusion inclusion = unit_inclusion(unit, path, cache);
        bool may_hold = inclusion == INCLUSION_POSSIBLE || may_become(unit, path) ||
                        (is_header && (unit->problem || inclusion == INCLUSION_UNSEEN));
        if (may_hold && !(check_unit(unit, error) && add_builds(&builds, unit, only, error)))
            return NULL;
    }
    size_t count = list_length(builds);
    g_autofree GError **failures = g_new0(GError *, count + 1);
    g_autofree bool *holds = g_new0(bool, count + 1);
#pragma omp parallel for schedule(dynamic)
    for (size_t b = 0; b < count; b++)
        holds[b] = holds_file(builds[b], path, added, &failures[b]);
    if (!errors_propagate_first(failures, count, error))
        return NULL;
    UnitBuild **holders = NULL;
    FOR_EACH (build, builds)
        if (holds[build_index])
            APPEND(holders, build);
    if (holders)
        return named(holders);
    return null_input(error,
                      "%s: no unit of the project compiles or includes it, so it has no flags "
                      "there. Check the path, or drop -p and give -I and -D",
                      file);
}

const char **unit_device_float_flags(const Unit *unit) {
    const char **flags = unit->float_flags;
    while (*flags && g_str_has_prefix(*flags, "-Xcompiler="))
        flags++;
    return flags;
}

static bool is_like(const UnitBuild *a, const UnitBuild *b) {
    return compare_architectures(&a->compiled_for, &b->compiled_for) == 0 &&
           g_strv_equal(unit_device_float_flags(a->unit), unit_device_float_flags(b->unit));
}

UnitBuild **builds_of_flags(const Project *project, const Architecture *only, GError **error) {
    UnitBuild **builds = EMPTY_LIST;
    if (project->foreign)
        return null_measure(
            error,
            "-p: a command that is not nvcc's builds %s, so its flags are not known. "
            "Choose a file with --source, or drop -p and give --flags",
            project->foreign[0]);
    FOR_EACH (unit, project->units) {
        UnitBuild **own = NULL;
        if (!check_unit(unit, error) || !add_builds(&own, unit, only, error))
            return NULL;
        FOR_EACH (build, own)
            if (!FIND(other, builds, is_like(other, build)))
                APPEND(builds, build);
    }
    return named(builds);
}

void append_build_flags(GString *command, const Unit *unit, const Architecture *target) {
    const char **words = LIST_JOINED(unit_options_for_nvcc(unit), unit->float_flags);
    for (const char **word = words; *word; word++)
        *word = text_escaped(*word, "\\,"); // nvcc would split a value at its commas
    if (target)
        APPEND(words, nvcc_word("-arch", target_name(*target)));
    if (*words)
        shell_append_option(command, "--build-flags", shell_words(words));
}
