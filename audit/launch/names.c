// Reads as much of the Itanium C++ mangling as it takes to find the names that nvcc makes up.
#include "launch/names.h"

#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ runtime's, which has no header for C
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

// With -rdc, a static name follows __nv_static_N_, N characters that name its unit, and a _.
static const char *without_static_prefix(const char *name) {
    if (!g_str_has_prefix(name, "__nv_static_"))
        return name;
    char *end = NULL;
    size_t length = strtoul(name + strlen("__nv_static_"), &end, 10);
    return strlen(end) > length + 2 ? end + length + 2 : name;
}

// A made-up name holds its unit as HASH_N_FILE_MORE, of which only the N characters of FILE last.
static void append_file(GString *key, const char *name, size_t length) {
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GRegex) unit = g_regex_new("_[0-9a-f]{8}_(\\d+)_", G_REGEX_RAW, 0, NULL);
    int digits = 0;
    int end = 0;
    if (g_regex_match_full(unit, name, (gssize)length, 0, 0, &match, NULL) &&
        g_match_info_fetch_pos(match, 1, &digits, &end))
        g_string_append_len(
            key, name + end,
            (gssize)MIN(strtoul(name + digits, NULL, 10) + 1, length - (size_t)end));
}

// Appends what stands for the identifier in a key, unless it is spelt the same everywhere.
static bool append_stable(GString *key, const char *identifier, size_t length) {
    static const char *const versioned[] = {"CUB_", "THRUST_", "_V_"};
    if (g_str_has_prefix(identifier, "_GLOBAL__N_") || g_str_has_prefix(identifier, "_INTERNAL_")) {
        append_file(g_string_append_c(key, '@'), identifier, length);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(versioned); i++)
        if (g_str_has_prefix(identifier, versioned[i]) &&
            g_ascii_isdigit(identifier[strlen(versioned[i])]) &&
            memmem(identifier, length, "_SM_", 4)) {
            g_string_append(key, versioned[i]);
            return true;
        }
    return false;
}

char *symbol_key(const char *mangled) {
    enum { LONGEST_MADE_UP = 300 };
    GString *key = g_string_new(NULL);
    const char *c = without_static_prefix(mangled);
    if (c > mangled)
        append_file(key, mangled, (size_t)(c - mangled));
    while (*c) {
        // A length may follow a name that ends in digits, so every digit is tried as its first.
        char *identifier = NULL;
        size_t length = g_ascii_isdigit(*c) && *c != '0' ? strtoul(c, &identifier, 10) : 0;
        if (length && length < LONGEST_MADE_UP && strnlen(identifier, length) == length &&
            append_stable(key, identifier, length))
            c = identifier + length;
        else
            g_string_append_c(key, *c++);
    }
    return g_string_free(key, false);
}

char *symbol_demangled(const char *mangled) {
    const char *name = without_static_prefix(mangled);
    int status = 0;
    char *plain = g_str_has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
    char *result = g_strdup(plain ? plain : name);
    free(plain);
    return result;
}

// Cuts off the brackets that the name ends with, if it does.
static void cut_brackets(char *name, char open, char close) {
    size_t end = strlen(name);
    for (int depth = 0; end > 0 && (depth > 0 || name[end - 1] == close);) {
        end--;
        depth += (name[end] == close) - (name[end] == open);
        if (depth == 0) {
            name[end] = '\0';
            return;
        }
    }
}

const char **parameter_types(const char *demangled) {
    g_autofree char *name = g_strdup(demangled);
    cut_brackets(name, '(', ')');
    const char **types = NULL;
    const char *start = demangled + strlen(name);
    int depth = 0;
    for (const char *c = start; *c; c++) {
        depth += (strchr("(<[{", *c) != NULL) - (strchr(")>]}", *c) != NULL);
        if ((depth == 0 || (depth == 1 && *c == ',')) && c > start + 1) {
            APPEND(types, text_take(g_strstrip(g_strndup(start + 1, (size_t)(c - start - 1)))));
            start = c;
        }
    }
    return types;
}

static bool matches(const char *name, const char *const *globs) {
    for (; *globs; globs++)
        if (g_pattern_match_simple(*globs, name))
            return true;
    return false;
}

bool kernel_is_chosen(const char *demangled, const char *const *globs) {
    if (!globs || !*globs || matches(demangled, globs))
        return true;
    g_autofree char *name = g_strdup(demangled + (g_str_has_prefix(demangled, "void ") ? 5 : 0));
    bool chosen = matches(name, globs);
    cut_brackets(name, '(', ')');
    chosen |= matches(name, globs);
    cut_brackets(name, '<', '>');
    const char *last = g_strrstr(name, "::");
    return chosen || matches(name, globs) || (last && matches(last + 2, globs));
}

bool symbol_is_device_runtime(const char *symbol) {
    return strstr(symbol, "_cuda_device_runtime_cu_") || g_str_has_prefix(symbol, "cudartError") ||
           g_str_has_prefix(symbol, "__CNPRT_");
}
