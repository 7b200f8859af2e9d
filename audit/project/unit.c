// Sorts one command's flags by what they do.
#include "compile/nvcc_option.h"
#include "project/internal.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Unit *unit;
    GStrvBuilder *includes, *definitions, *language, *float_flags;
    GStrvBuilder *for_host;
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
        g_auto(GStrv) words = NULL;
        if (option.kind == NVCC_INCLUDE) {
            add_include(sorter, option.name, *item);
        } else if (option.kind == NVCC_DEFINITION) {
            add_joined(sorter->definitions, option.name, *item);
        } else if (g_shell_parse_argv(*item, NULL, &words, NULL)) {
            for (char **word = words; *word; word++)
                g_strv_builder_add(sorter->for_host, *word);
        }
    }
}

static void add_architectures(Unit *unit, const char *value) {
    g_autoptr(GRegex) pattern = g_regex_new("(?:sm|compute|lto)_(\\d{2,3})([af]?)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GArray *known = unit->architectures;
    for (g_regex_match(pattern, value, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        g_autofree char *suffix = g_match_info_fetch(match, 2);
        int number = (int)strtol(digits, NULL, 10);
        guint at = 0;
        while (at < known->len && g_array_index(known, int, at) < number)
            at++;
        bool is_new = at == known->len || g_array_index(known, int, at) != number;
        if (is_new)
            g_array_insert_val(known, at, number);
        if (at == known->len - 1 && (is_new || *suffix)) {
            g_free(unit->arch_suffix);
            unit->arch_suffix = g_steal_pointer(&suffix);
        }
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

static void sort_option(Sorter *sorter, NvccOption option) {
    switch (option.kind) {
    case NVCC_INCLUDE:
    case NVCC_DEFINITION:
    case NVCC_FOR_HOST:
        if (option.value)
            add_list(sorter, option);
        break;
    case NVCC_LANGUAGE:
        add_language(sorter, option);
        break;
    case NVCC_ARCHITECTURE:
        add_architectures(sorter->unit, option.value ? option.value : "");
        break;
    case NVCC_FLOAT:
        add_joined(sorter->float_flags, option.name, option.value);
        break;
    case NVCC_FOR_PTXAS:
        if (option.value && strstr(option.value, "fmad"))
            add_joined(sorter->float_flags, option.name, option.value);
        break;
    case NVCC_UNKNOWN:
    case NVCC_FILE: // it may be the value of an unknown option
        g_strv_builder_add(sorter->for_host, option.name);
        break;
    default:
        break;
    }
}

// The host compiler only preprocesses device code. Its options are kept if they are known to
// change what that sees, since others may write files, as -MD and -save-temps do.
static void sort_host_options(Sorter *sorter, char **words) {
    static const struct {
        const char *name;
        const char *for_nvcc;
    } with_value[] = {{"-I", "-I"},
                      {"-iquote", "-I"},
                      {"-isystem", "-isystem"},
                      {"-idirafter", "-isystem"},
                      {"-include", "-include"},
                      {"-D", "-D"},
                      {"-U", "-U"}};
    static const char kept[] = "^(-m[\\w=.+-]+|-pthread|-fopenmp.*|-f(no-)?(exceptions|rtti)|"
                               "-f(un)?signed-char|-stdlib=.*|--sysroot=/.*|--gcc-toolchain=/.*)$";
    for (; *words; words++) {
        if (g_regex_match_simple(kept, *words, 0, 0) && strcmp(*words, "-m64") != 0)
            add_joined(sorter->language, "-Xcompiler", *words);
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
    unit->architectures = g_array_new(false, false, sizeof(int));
    unit->arch_suffix = g_strdup("");
    Sorter sorter = {unit,
                     g_strv_builder_new(),
                     g_strv_builder_new(),
                     g_strv_builder_new(),
                     g_strv_builder_new(),
                     g_strv_builder_new()};
    for (NvccOption option; *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        sort_option(&sorter, option);
    }
    g_auto(GStrv) for_host = finished(sorter.for_host);
    sort_host_options(&sorter, for_host);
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
    guint count = a->architectures->len;
    return strcmp(a->file, b->file) == 0 && same_words(a->includes, b->includes) &&
           same_words(a->definitions, b->definitions) && same_words(a->language, b->language) &&
           same_words(a->float_flags, b->float_flags) && g_strcmp0(a->problem, b->problem) == 0 &&
           strcmp(a->arch_suffix, b->arch_suffix) == 0 && count == b->architectures->len &&
           (count == 0 ||
            memcmp(a->architectures->data, b->architectures->data, count * sizeof(int)) == 0);
}

void unit_free(Unit *unit) {
    g_free(unit->folder);
    g_free(unit->file);
    g_strfreev(unit->includes);
    g_strfreev(unit->definitions);
    g_strfreev(unit->language);
    g_strfreev(unit->float_flags);
    g_array_unref(unit->architectures);
    g_free(unit->arch_suffix);
    g_free(unit->problem);
    g_free(unit);
}

char **unit_options_for_nvcc(const Unit *unit) {
    GStrvBuilder *options = g_strv_builder_new();
    char **lists[] = {unit->includes, unit->definitions, unit->language};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (char **word = lists[i]; *word; word++)
            g_strv_builder_add(options, *word);
    }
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
