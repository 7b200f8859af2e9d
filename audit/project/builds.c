#include "project/builds.h"

#include "compile/nvcc.h"
#include "core/strings.h"

#include <stdlib.h>
#include <string.h>

bool architecture_parse(const char *text, Architecture *architecture) {
    if (!g_regex_match_simple("^(sm|compute|lto)_[1-9]\\d{1,2}[af]?\\z", text, G_REGEX_RAW, 0))
        return false;
    char *suffix = NULL;
    int number = (int)strtol(strchr(text, '_') + 1, &suffix, 10);
    *architecture = (Architecture){number, {*suffix}};
    return true;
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
    for (char **word = unit->targets; *word; word++)
        if (!add_targets(targets, *word, error))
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

static void redefine(GStrvBuilder *options, const char *macro, const char *value) {
    g_autofree char *removal = g_strconcat("-U", macro, NULL);
    g_autofree char *definition = g_strconcat("-D", macro, "=", value, NULL);
    g_strv_builder_add_many(options, removal, definition, NULL);
}

static UnitBuild *build_new(const Unit *unit, Architecture target, const GArray *own) {
    UnitBuild *build = g_new(UnitBuild, 1);
    *build = (UnitBuild){.unit = unit, .target = target, .compiled_for = nearest_supported(target)};
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_autofree char *number = g_strdup_printf("%d0", target.number);
    if (build->compiled_for.number != target.number)
        redefine(options, "__CUDA_ARCH__", number);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint t = 0; t < own->len; t++)
        g_string_append_printf(list, "%s%d0", t ? "," : "",
                               g_array_index(own, Architecture, t).number);
    if (own->len > 1 && strstr(list->str, number))
        redefine(options, "__CUDA_ARCH_LIST__", list->str);
    g_auto(GStrv) of_unit = unit_options_for_nvcc(unit);
    g_strv_builder_addv(options, (const char **)of_unit);
    build->options = g_strv_builder_end(options);
    return build;
}

static void build_free(void *pointer) {
    UnitBuild *build = pointer;
    g_strfreev(build->options);
    g_free(build->name);
    g_free(build);
}

// Asked for sm_90, a unit that is built for sm_90a gives that.
static bool add_builds(GPtrArray *builds, const Unit *unit, const Architecture *only,
                       GError **error) {
    g_autoptr(GArray) own = targets_of(unit, error);
    if (!own)
        return false;
    guint before = builds->len;
    for (guint t = 0; t < own->len; t++) {
        Architecture target = g_array_index(own, Architecture, t);
        if (!only ||
            (only->number == target.number && (!*only->suffix || *only->suffix == *target.suffix)))
            g_ptr_array_add(builds, build_new(unit, target, own));
    }
    if (only && builds->len == before)
        g_ptr_array_add(builds, build_new(unit, *only, own));
    return true;
}

static const Unit *unit_at(const GPtrArray *builds, guint index) {
    return ((const UnitBuild *)builds->pdata[index])->unit;
}

// The least of its path that tells it from the other units.
static const char *short_path(const GPtrArray *builds, const char *file) {
    const char *tail = strrchr(file, '/');
    for (guint b = 0; b < builds->len; b++) {
        const char *other = unit_at(builds, b)->file;
        while (tail > file && !g_str_equal(other, file) && g_str_has_suffix(other, tail))
            tail = g_strrstr_len(file, tail - file, "/");
    }
    return tail + 1;
}

static bool is_shared(const GPtrArray *builds, const Unit *unit, const char *word) {
    for (guint b = 0; b < builds->len; b++) {
        const Unit *other = unit_at(builds, b);
        if (g_str_equal(other->file, unit->file) &&
            !g_strv_contains((const char *const *)other->definitions, word))
            return false;
    }
    return true;
}

// Saved results are matched by these names, so they hold no path of this machine's. Beside the
// floating-point flags they have the macros in which the builds of one source differ.
static GPtrArray *named(GPtrArray *builds) {
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint b = 0; b < builds->len; b++) {
        UnitBuild *build = builds->pdata[b];
        const Unit *unit = build->unit;
        g_autoptr(GString) flags = g_string_new(unit->is_debug ? " -G" : "");
        for (char **flag = unit->float_flags; *flag; flag++)
            if (flag[1] || !unit->is_debug) // the last only stands for -G
                g_string_append_printf(flags, " %s", *flag);
        for (char **word = unit->definitions; *word; word++)
            if (!is_shared(builds, unit, *word) && !strchr(*word, '/') &&
                !strstr(*word, "__CUDACC_DEBUG__"))
                g_string_append_printf(flags, " %s", *word);
        g_autofree char *name = g_strdup_printf(
            "%s for sm_%d%s%s%s", short_path(builds, unit->file), build->target.number,
            build->target.suffix, flags->len ? " with" : "", flags->str);
        if (!g_hash_table_contains(uses, name))
            g_hash_table_insert(uses, g_strdup(name), g_new0(int, 1));
        int use = ++*(int *)g_hash_table_lookup(uses, name);
        build->name = use > 1 ? g_strdup_printf("%s, command %d", name, use) : g_strdup(name);
    }
    return builds;
}

GPtrArray *builds_of_unit(const Unit *unit, const Architecture *only, GError **error) {
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func(build_free);
    bool known = !unit->problem || fail_input(error, "%s", unit->problem);
    return known && add_builds(builds, unit, only, error) ? named(g_steal_pointer(&builds)) : NULL;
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

static bool holds_file(const UnitBuild *build, const char *path, char **added, GError **error) {
    if (g_str_equal(build->unit->file, path))
        return true;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *arch = g_strdup_printf("-arch=compute_%d%s", build->compiled_for.number,
                                            build->compiled_for.suffix);
    g_strv_builder_add(builder, arch);
    g_strv_builder_addv(builder, (const char **)build->options);
    g_strv_builder_addv(builder, (const char **)build->unit->float_flags);
    g_strv_builder_addv(builder, (const char **)added);
    g_auto(GStrv) options = g_strv_builder_end(builder);
    g_autoptr(GError) failure = NULL;
    g_autofree char *text =
        nvcc_preprocess_file(build->unit->file, (const char *const *)options, &failure);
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

static bool keep_those_that_hold(GPtrArray *builds, const char *path, char **added,
                                 GError **error) {
    guint count = builds->len;
    g_autofree GError **failures = g_new0(GError *, count + 1);
    g_autofree bool *holds = g_new0(bool, count + 1);
#pragma omp parallel for schedule(dynamic)
    for (guint b = 0; b < count; b++)
        holds[b] = holds_file(builds->pdata[b], path, added, &failures[b]);
    for (guint b = count; b-- > 0;)
        if (!holds[b])
            g_ptr_array_remove_index(builds, b);
    return errors_propagate_first(failures, count, error);
}

static bool is_source_of(const GPtrArray *units, const char *path) {
    for (guint u = 0; u < units->len; u++)
        if (g_str_equal(((const Unit *)units->pdata[u])->file, path))
            return true;
    return false;
}

// A header is in doubt wherever a unit cannot be followed to its end. A source is seldom included,
// so it is in doubt only where some #include may name it.
GPtrArray *builds_of_file(const Project *project, const char *file, char **added,
                          const Architecture *only, GError **error) {
    g_autofree char *path = resolved_path(".", file);
    g_autoptr(GHashTable) cache = inclusion_cache_new();
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func(build_free);
    bool is_header = !is_source_of(project->units, path);
    for (guint u = 0; u < project->foreign_units->len; u++) {
        const Unit *unit = project->foreign_units->pdata[u];
        if (unit_inclusion(unit, path, cache) == INCLUSION_POSSIBLE) {
            fail_measure(error,
                         "%s: a command that is not nvcc's builds %s, so its flags are not "
                         "known. Give -p a log of the nvcc commands, or drop -p and give --flags",
                         file, unit->file);
            return NULL;
        }
    }
    for (guint u = 0; u < project->units->len; u++) {
        const Unit *unit = project->units->pdata[u];
        Inclusion inclusion = unit_inclusion(unit, path, cache);
        bool may_hold = inclusion == INCLUSION_POSSIBLE || may_become(unit, path) ||
                        (is_header && (unit->problem || inclusion == INCLUSION_UNSEEN));
        if (may_hold && !(check_unit(unit, error) && add_builds(builds, unit, only, error)))
            return NULL;
    }
    if (!keep_those_that_hold(builds, path, added, error))
        return NULL;
    if (builds->len > 0)
        return named(g_steal_pointer(&builds));
    fail_input(error,
               "%s: no unit of the project compiles or includes it, so it has no flags "
               "there. Check the path, or drop -p and give -I and -D",
               file);
    return NULL;
}

// Only a file of the user's can look at the macros that the host compiler's flags define.
static bool has_flags_of(const Unit *a, const Unit *b) {
    char **left = a->float_flags;
    char **right = b->float_flags;
    while (*left && g_str_has_prefix(*left, "-Xcompiler="))
        left++;
    while (*right && g_str_has_prefix(*right, "-Xcompiler="))
        right++;
    return g_strv_equal((const char *const *)left, (const char *const *)right);
}

static gboolean is_like(gconstpointer left, gconstpointer right) {
    const UnitBuild *a = left;
    const UnitBuild *b = right;
    return compare_architectures(&a->compiled_for, &b->compiled_for) == 0 &&
           has_flags_of(a->unit, b->unit);
}

GPtrArray *builds_of_flags(const Project *project, const Architecture *only, GError **error) {
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func(build_free);
    if (project->foreign->len > 0) {
        fail_measure(error,
                     "-p: a command that is not nvcc's builds %s, so its flags are not known. "
                     "Choose a file with --source, or drop -p and give --flags",
                     (const char *)project->foreign->pdata[0]);
        return NULL;
    }
    for (guint u = 0; u < project->units->len; u++) {
        guint before = builds->len;
        const Unit *unit = project->units->pdata[u];
        if (!check_unit(unit, error) || !add_builds(builds, unit, only, error))
            return NULL;
        for (guint b = builds->len, first = 0; b-- > before;)
            if (g_ptr_array_find_with_equal_func(builds, builds->pdata[b], is_like, &first) &&
                first < b)
                g_ptr_array_remove_index(builds, b);
    }
    return named(g_steal_pointer(&builds));
}

void append_build_flags(GString *command, const Unit *unit, const Architecture *target) {
    g_auto(GStrv) options = unit_options_for_nvcc(unit);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)options);
    g_strv_builder_addv(all, (const char **)unit->float_flags);
    g_auto(GStrv) words = g_strv_builder_end(all);
    g_autoptr(GString) flags = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        // nvcc would split a value at its commas.
        g_autoptr(GString) literal = g_string_new(*word);
        g_string_replace(literal, "\\", "\\\\", 0);
        g_string_replace(literal, ",", "\\,", 0);
        g_autofree char *quoted = shell_word(literal->str);
        g_string_append_printf(flags, "%s%s", flags->len ? " " : "", quoted);
    }
    if (target)
        g_string_append_printf(flags, "%s-arch=sm_%d%s", flags->len ? " " : "", target->number,
                               target->suffix);
    if (flags->len)
        shell_append_option(command, "--build-flags", flags->str);
}
