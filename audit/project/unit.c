// Sorts one command's flags by what they do.
#include "compile/nvcc_option.h"
#include "project/internal.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Unit *unit;
    GStrvBuilder *includes, *definitions, *language, *float_flags;
    GStrvBuilder *targets;
    const char *arch; // the last -arch, which sets earlier ones aside
    bool is_debug, optimises_debug;
} Sorter;

static void add_joined(GStrvBuilder *list, const char *name, const char *value) {
    const char *joint = !value || strlen(name) == 2 ? "" : "=";
    g_autofree char *word = g_strconcat(name, joint, value, NULL);
    g_strv_builder_add(list, word);
}

static void add_include(Sorter *sorter, const char *name, const char *value) {
    g_autofree char *unquoted = g_shell_unquote(value, NULL);
    const char *given = value[0] == '"' && unquoted ? unquoted : value;
    g_autofree char *path = resolved_path(sorter->unit->folder, given);
    bool searched = strcmp(name, "-include") == 0 && !g_file_test(path, G_FILE_TEST_EXISTS);
    add_joined(sorter->includes, name, searched ? given : path);
}

static void add_list(Sorter *sorter, NvccOption option) {
    g_auto(GStrv) items = nvcc_split_list(option.value);
    for (char **item = items; *item; item++) {
        if (option.kind == NVCC_INCLUDE)
            add_include(sorter, option.name, *item);
        else
            add_joined(sorter->definitions, option.name, *item);
    }
}

// Only the virtual architecture decides the code, so -code and code= say nothing.
static void add_target(Sorter *sorter, NvccOption option) {
    const char *virtual = strstr(option.value, "arch=");
    if (g_str_equal(option.name, "-arch")) {
        sorter->arch = option.value;
    } else if (virtual) {
        virtual += strlen("arch=");
        virtual += strspn(virtual, "\"'");
        g_autofree char *target = g_strndup(virtual, strcspn(virtual, ",\"'"));
        g_strv_builder_add(sorter->targets, target);
    }
}

static void add_language(Sorter *sorter, NvccOption option) {
    bool is_path = strcmp(option.name, "-ccbin") == 0 && option.value && strchr(option.value, '/');
    // Not resolved: a compiler's name often is a link, and decides how it behaves.
    g_autofree char *path =
        is_path ? g_canonicalize_filename(option.value, sorter->unit->folder) : NULL;
    if (strcmp(option.name, "-dc") == 0)
        add_joined(sorter->language, "-rdc", "true");
    else
        add_joined(sorter->language, option.name, path ? path : option.value);
}

static bool lowers_optimisation(NvccOption option) {
    if (!option.value)
        return false;
    if (option.kind == NVCC_FOR_PTXAS)
        return g_regex_match_simple("(-O|--opt-level)[= ,]*[012]", option.value, G_REGEX_RAW, 0);
    return g_str_equal(option.name, "-Ofc") && !g_str_equal(option.value, "0");
}

static void sort_option(Sorter *sorter, NvccOption option) {
    sorter->unit->is_lightly_optimised |= lowers_optimisation(option);
    if (g_str_equal(option.name, "-o") && option.value && !sorter->unit->output)
        sorter->unit->output = resolved_path(sorter->unit->folder, option.value);
    switch (option.kind) {
    case NVCC_INCLUDE:
    case NVCC_DEFINITION:
        if (option.value)
            add_list(sorter, option);
        break;
    case NVCC_LANGUAGE:
        add_language(sorter, option);
        break;
    case NVCC_ARCHITECTURE:
        if (option.value)
            add_target(sorter, option);
        break;
    case NVCC_FLOAT:
        add_joined(sorter->float_flags, option.name, option.value);
        break;
    case NVCC_FOR_PTXAS:
        if (option.value && strstr(option.value, "fmad"))
            add_joined(sorter->float_flags, option.name, option.value);
        break;
    case NVCC_DEBUG:
        *(g_str_equal(option.name, "-G") ? &sorter->is_debug : &sorter->optimises_debug) = true;
        break;
    default:
        break;
    }
}

static void add_all(GStrvBuilder *list, char **words) {
    for (; words && *words; words++)
        g_strv_builder_add(list, *words);
}

static void add_host_word(GStrvBuilder *list, const char *word) {
    g_auto(GStrv) parts = g_str_has_prefix(word, "-Wp,") ? g_strsplit(word + 4, ",", -1) : NULL;
    add_all(list, parts);
    if (!parts && !g_str_equal(word, "-Xpreprocessor"))
        g_strv_builder_add(list, word);
}

// What nvcc hands to the host compiler, in its order: these, then -O, then nvcc's own -I and -D.
static char **host_words(const char *const *flags) {
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_autofree char *level = NULL;
    for (NvccOption option; *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        // A file may be the value of an unknown option.
        if (option.kind == NVCC_UNKNOWN || option.kind == NVCC_FILE)
            add_host_word(list, option.name);
        if (g_str_equal(option.name, "-O") && option.value) {
            g_free(level);
            level = g_strconcat("-O", option.value, NULL);
        }
        g_auto(GStrv) items =
            nvcc_split_list(option.kind == NVCC_FOR_HOST && option.value ? option.value : "");
        for (char **item = items; *item; item++) {
            g_auto(GStrv) words = NULL;
            g_shell_parse_argv(*item, NULL, &words, NULL);
            for (char **word = words; word && *word; word++)
                add_host_word(list, *word);
        }
    }
    if (level)
        g_strv_builder_add(list, level);
    return g_strv_builder_end(list);
}

// The host compiler only preprocesses device code, but many of its options define macros there, as
// -ffast-math does __FAST_MATH__. Those that write files, load code or are nvcc's own are left out.
static void sort_host_option(Sorter *sorter, const char *word) {
    static const char of_floats[] =
        "^-f(no-)?(fast-math|finite-math-only|unsafe-math-optimizations|associative-math|"
        "reciprocal-math|signed-zeros|trapping-math|rounding-math|signaling-nans|math-errno|"
        "fp-contract=\\w+|fp-model=\\w+|cx-[a-z-]+)$";
    static const char kept[] =
        "^(-[mf][\\w=.,+-]+|-pthread|-stdlib=.*|--(sysroot|gcc-toolchain)=/.*)$";
    static const char left_out[] =
        "^-m64$|^-f(no-)?(atbin|orward-|device-|dump|plugin|pass-plugin|profile|auto-profile|"
        "opt-info|save-|time-|mem-report|stack-usage|callgraph|diagnostics|color|module|deps|"
        "test-cov|pch|preprocessed|directives|syntax|lto|use-ld|compare-debug|debug-|crash-|proc-)";
    if (g_regex_match_simple(of_floats, word, G_REGEX_RAW, 0))
        add_joined(sorter->float_flags, "-Xcompiler", word);
    else if (g_regex_match_simple(kept, word, G_REGEX_RAW, 0) &&
             !g_regex_match_simple(left_out, word, G_REGEX_RAW, 0))
        add_joined(sorter->language, "-Xcompiler", word);
}

static void sort_host_options(Sorter *sorter, char **words) {
    static const struct {
        const char *name;
        const char *for_nvcc;
    } with_value[] = {{"-I", "-I"},
                      {"-iquote", "-I"},
                      {"-isystem", "-isystem"},
                      {"-idirafter", "-isystem"},
                      {"-include", "-include"},
                      {"-imacros", "-include"},
                      {"-D", "-D"},
                      {"-U", "-U"}};
    const char *level = NULL;
    for (; *words; words++) {
        sort_host_option(sorter, *words);
        if (g_regex_match_simple("^-O(\\d*|[gsz]|fast)$", *words, G_REGEX_RAW, 0))
            level = *words;
        for (size_t i = 0; i < G_N_ELEMENTS(with_value); i++) {
            if (!g_str_has_prefix(*words, with_value[i].name))
                continue;
            const char *name = with_value[i].for_nvcc;
            const char *value = *words + strlen(with_value[i].name);
            if (!*value && words[1])
                value = *++words;
            if (name[1] == 'D' || name[1] == 'U')
                add_joined(sorter->definitions, name, value);
            else
                add_include(sorter, name, value);
            break;
        }
    }
    // The last level counts. Beside its arithmetic, -Ofast is -O3.
    bool is_fast = g_strcmp0(level, "-Ofast") == 0;
    if (level && !g_str_equal(level, "-O0"))
        add_joined(sorter->language, "-Xcompiler", is_fast ? "-O3" : level);
    if (is_fast)
        add_joined(sorter->float_flags, "-Xcompiler", level);
}

static char **finished(GStrvBuilder *list) {
    char **words = g_strv_builder_end(list);
    g_strv_builder_unref(list);
    return words;
}

Unit *unit_new(const char *folder, const char *file, const char *const *flags) {
    Unit *unit = g_new0(Unit, 1);
    unit->folder = g_strdup(folder);
    unit->file = resolved_path(folder, file);
    Sorter sorter = {.unit = unit,
                     .includes = g_strv_builder_new(),
                     .definitions = g_strv_builder_new(),
                     .language = g_strv_builder_new(),
                     .float_flags = g_strv_builder_new(),
                     .targets = g_strv_builder_new()};
    g_auto(GStrv) for_host = host_words(flags);
    sort_host_options(&sorter, for_host);
    for (NvccOption option; *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        sort_option(&sorter, option);
    }
    if (sorter.arch)
        g_strv_builder_add(sorter.targets, sorter.arch);
    if (sorter.is_debug)
        g_strv_builder_add(sorter.definitions, "-D__CUDACC_DEBUG__");
    // Without optimisation, neither the compiler nor ptxas fuses a product into a sum.
    unit->is_debug = sorter.is_debug && !sorter.optimises_debug;
    if (unit->is_debug)
        g_strv_builder_add(sorter.float_flags, "-fmad=false");
    unit->targets = finished(sorter.targets);
    unit->includes = finished(sorter.includes);
    unit->definitions = finished(sorter.definitions);
    unit->language = finished(sorter.language);
    unit->float_flags = finished(sorter.float_flags);
    return unit;
}

static bool same_words(char **a, char **b) {
    return g_strv_equal((const char *const *)a, (const char *const *)b);
}

bool unit_equal(const Unit *a, const Unit *b) {
    return strcmp(a->file, b->file) == 0 && same_words(a->includes, b->includes) &&
           same_words(a->definitions, b->definitions) && same_words(a->language, b->language) &&
           same_words(a->float_flags, b->float_flags) && g_strcmp0(a->problem, b->problem) == 0 &&
           same_words(a->targets, b->targets) && a->is_debug == b->is_debug &&
           a->is_lightly_optimised == b->is_lightly_optimised;
}

void unit_free(Unit *unit) {
    g_free(unit->folder);
    g_free(unit->file);
    g_free(unit->output);
    g_strfreev(unit->includes);
    g_strfreev(unit->definitions);
    g_strfreev(unit->language);
    g_strfreev(unit->float_flags);
    g_strfreev(unit->targets);
    g_free(unit->problem);
    g_free(unit);
}

char **unit_options_for_nvcc(const Unit *unit) {
    GStrvBuilder *options = g_strv_builder_new();
    char **lists[] = {unit->includes, unit->definitions, unit->language};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        add_all(options, lists[i]);
    return finished(options);
}

char **unit_options_for_nvrtc(const Unit *unit) {
    static const char *const shared[] = {"-I", "-include", "-D", "-U", "-std", "-restrict", NULL};
    GStrvBuilder *options = g_strv_builder_new();
    g_auto(GStrv) words = unit_options_for_nvcc(unit);
    for (char **word = words; *word; word++) {
        NvccOption option = nvcc_option_at((const char *[]){*word, NULL});
        if (strcmp(option.name, "-isystem") == 0)
            add_joined(options, "-I", option.value);
        else if (g_strv_contains(shared, option.name))
            g_strv_builder_add(options, *word);
    }
    return finished(options);
}
