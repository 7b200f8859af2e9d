// Sorts one command's flags by what they do.
#include "compile/nvcc_option.h"
#include "project/internal.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Unit *unit;
    const char *arch; // the last -arch, which sets earlier ones aside
    bool is_debug, optimises_debug;
} Sorter;

static void add_include(Sorter *sorter, const char *name, const char *value) {
    g_autofree char *unquoted = g_shell_unquote(value, NULL);
    const char *given = value[0] == '"' && unquoted ? unquoted : value;
    g_autofree char *path = resolved_path(sorter->unit->folder, given);
    bool searched = strcmp(name, "-include") == 0 && !g_file_test(path, G_FILE_TEST_EXISTS);
    APPEND(sorter->unit->includes, nvcc_word(name, searched ? given : path));
}

static void add_list(Sorter *sorter, NvccOption option) {
    const char **items = nvcc_split_list(option.value);
    FOR_EACH (item, items) {
        if (option.kind == NVCC_INCLUDE)
            add_include(sorter, option.name, item);
        else
            APPEND(sorter->unit->definitions, nvcc_word(option.name, item));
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
        APPEND(sorter->unit->targets, text_take(g_strndup(virtual, strcspn(virtual, ",\"'"))));
    }
}

static void add_language(Sorter *sorter, NvccOption option) {
    bool is_path = strcmp(option.name, "-ccbin") == 0 && option.value && strchr(option.value, '/');
    // Not resolved: a compiler's name often is a link, and decides how it behaves.
    g_autofree char *path =
        is_path ? g_canonicalize_filename(option.value, sorter->unit->folder) : NULL;
    if (strcmp(option.name, "-dc") == 0)
        APPEND(sorter->unit->language, nvcc_word("-rdc", "true"));
    else
        APPEND(sorter->unit->language, nvcc_word(option.name, path ? path : option.value));
}

static bool lowers_optimisation(NvccOption option) {
    if (!option.value)
        return false;
    if (option.kind == NVCC_FOR_PTXAS)
        return text_matches("(-O|--opt-level)[= ,]*[012]", option.value);
    return g_str_equal(option.name, "-Ofc") && !g_str_equal(option.value, "0");
}

static void add_for_ptxas(Unit *unit, NvccOption option) {
    if (g_str_equal(option.name, "-maxrregcount"))
        APPEND(unit->for_ptxas, nvcc_word(option.name, option.value));
    const char **words = option.kind == NVCC_FOR_PTXAS
                             ? list_take(g_regex_split_simple("[, ]+", option.value, 0, 0))
                             : NULL;
    FOR_EACH (word, words)
        if (!text_matches("^(|true|false|-v|--verbose|-Werror|--?(warn|fmad).*)$", word))
            APPEND(unit->for_ptxas, word);
}

static void sort_option(Sorter *sorter, NvccOption option) {
    sorter->unit->is_lightly_optimised |= lowers_optimisation(option);
    if (g_str_equal(option.name, "-o") && option.value && !sorter->unit->output)
        sorter->unit->output = text_take(resolved_path(sorter->unit->folder, option.value));
    if (option.value)
        add_for_ptxas(sorter->unit, option);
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
        APPEND(sorter->unit->float_flags, nvcc_word(option.name, option.value));
        break;
    case NVCC_FOR_PTXAS:
        if (option.value && strstr(option.value, "fmad"))
            APPEND(sorter->unit->float_flags, nvcc_word(option.name, option.value));
        break;
    case NVCC_DEBUG:
        *(g_str_equal(option.name, "-G") ? &sorter->is_debug : &sorter->optimises_debug) = true;
        break;
    default:
        break;
    }
}

static void add_host_word(const char ***list, const char *word) {
    if (g_str_has_prefix(word, "-Wp,"))
        *list = LIST_JOINED(*list, list_take(g_strsplit(word + 4, ",", -1)));
    else if (!g_str_equal(word, "-Xpreprocessor"))
        APPEND(*list, text_keep(word));
}

// What nvcc hands to the host compiler, in its order: these, then -O, then nvcc's own -I and -D.
static const char **host_words(const char *const *flags) {
    const char **list = NULL;
    const char *level = NULL;
    FOR_EACH_OPTION (option, flags) {
        // A file may be the value of an unknown option.
        if (option.kind == NVCC_UNKNOWN || option.kind == NVCC_FILE)
            add_host_word(&list, option.name);
        if (g_str_equal(option.name, "-O") && option.value)
            level = nvcc_word("-O", option.value);
        const char **items =
            option.kind == NVCC_FOR_HOST && option.value ? nvcc_split_list(option.value) : NULL;
        FOR_EACH (item, items) {
            g_auto(GStrv) words = NULL;
            g_shell_parse_argv(item, NULL, &words, NULL);
            for (char **word = words; word && *word; word++)
                add_host_word(&list, *word);
        }
    }
    return LIST_JOINED(list, TEXTS(level));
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
    if (text_matches(of_floats, word))
        APPEND(sorter->unit->float_flags, nvcc_word("-Xcompiler", word));
    else if (text_matches(kept, word) && !text_matches(left_out, word))
        APPEND(sorter->unit->language, nvcc_word("-Xcompiler", word));
}

static void sort_host_options(Sorter *sorter, const char **words) {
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
        if (text_matches("^-O(\\d*|[gsz]|fast)$", *words))
            level = *words;
        for (size_t i = 0; i < G_N_ELEMENTS(with_value); i++) {
            if (!g_str_has_prefix(*words, with_value[i].name))
                continue;
            const char *name = with_value[i].for_nvcc;
            const char *value = *words + strlen(with_value[i].name);
            if (!*value && words[1])
                value = *++words;
            if (name[1] == 'D' || name[1] == 'U')
                APPEND(sorter->unit->definitions, nvcc_word(name, value));
            else
                add_include(sorter, name, value);
            break;
        }
    }
    // The last level counts. Beside its arithmetic, -Ofast is -O3.
    bool is_fast = g_strcmp0(level, "-Ofast") == 0;
    if (level && !g_str_equal(level, "-O0"))
        APPEND(sorter->unit->language, nvcc_word("-Xcompiler", is_fast ? "-O3" : level));
    if (is_fast)
        APPEND(sorter->unit->float_flags, nvcc_word("-Xcompiler", level));
}

Unit *unit_new(const char *folder, const char *file, const char *const *flags) {
    Unit *unit = RECORD(Unit, text_keep(folder), text_take(resolved_path(folder, file)),
                        .includes = EMPTY_LIST, .definitions = EMPTY_LIST, .language = EMPTY_LIST,
                        .float_flags = EMPTY_LIST, .targets = EMPTY_LIST);
    Sorter sorter = {.unit = unit};
    sort_host_options(&sorter, host_words(flags));
    FOR_EACH_OPTION (option, flags) {
        sort_option(&sorter, option);
    }
    if (sorter.arch)
        APPEND(unit->targets, text_keep(sorter.arch));
    if (sorter.is_debug)
        APPEND(unit->definitions, "-D__CUDACC_DEBUG__");
    // Without optimisation, neither the compiler nor ptxas fuses a product into a sum.
    unit->is_debug = sorter.is_debug && !sorter.optimises_debug;
    if (unit->is_debug)
        APPEND(unit->float_flags, "-fmad=false");
    return unit;
}

bool unit_equal(const Unit *a, const Unit *b) {
    return strcmp(a->file, b->file) == 0 && g_strv_equal(a->includes, b->includes) &&
           g_strv_equal(a->definitions, b->definitions) && g_strv_equal(a->language, b->language) &&
           g_strv_equal(a->float_flags, b->float_flags) && g_strcmp0(a->problem, b->problem) == 0 &&
           g_strv_equal(a->targets, b->targets) && a->is_debug == b->is_debug &&
           a->is_lightly_optimised == b->is_lightly_optimised;
}

const char **unit_options_for_nvcc(const Unit *unit) {
    return LIST_JOINED(unit->includes, unit->definitions, unit->language);
}

const char **unit_options_for_nvrtc(const Unit *unit) {
    static const char *const shared[] = {"-I", "-include", "-D", "-U", "-std", "-restrict", NULL};
    const char **options = EMPTY_LIST;
    const char **words = unit_options_for_nvcc(unit);
    FOR_EACH (word, words) {
        NvccOption option = nvcc_option_at(TEXTS(word));
        if (strcmp(option.name, "-isystem") == 0)
            APPEND(options, nvcc_word("-I", option.value));
        else if (g_strv_contains(shared, option.name))
            APPEND(options, word);
    }
    return options;
}
