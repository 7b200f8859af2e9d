// Macros as users list them: with commas as for nvcc, or with blanks as for CMake and make.
#include "project/project.h"

#include <string.h>

#define NAME "[A-Za-z_]\\w*"
#define KEYWORD                                                                                    \
    "(un)?signed|char|short|int|long|float|double|const(expr)?|volatile|static|inline|struct|"     \
    "typename|__\\w+__"

typedef enum { GOES_ON, ENDS, MAY_END } Boundary;

// What the comma or blank between a `definition` so far and the `rest` means.
static Boundary boundary_of(const char *definition, char separator, const char *rest) {
    if (!strchr(definition, '='))
        return separator != ',' && *rest == '=' ? GOES_ON : ENDS;
    if (!text_matches("^(-D)?" NAME "(\\([\\w, .]*\\)=|=(?!=)|[,\\s]|$)", rest))
        return GOES_ON;
    if (separator == ',' || text_matches("^(-D|" NAME "(\\(.*\\))?=)", rest) ||
        text_matches("^[^=]*=([-+]?[\\d.][\\w.+-]*|\".*\")$", definition))
        return ENDS;
    if (text_matches("^(" KEYWORD ")\\b", rest) || !text_matches("[\\w)]$", definition))
        return GOES_ON;
    return MAY_END;
}

bool definitions_add(const char ***options, const char *text, GError **error) {
    g_autoptr(GString) definition = g_string_new(NULL);
    int depth = 0;
    bool quoted = false;
    for (const char *c = text;; c++) {
        Boundary boundary = *c ? GOES_ON : ENDS;
        const char *rest = c + strspn(c, ", \t\r\n");
        if (rest > c && !quoted && depth <= 0)
            boundary = *rest ? boundary_of(definition->str,
                                           memchr(c, ',', (size_t)(rest - c)) ? ',' : ' ', rest)
                             : ENDS;
        if (boundary == MAY_END)
            return fail_input(
                error,
                "-D '%s': is '%s' another macro, or more of the value before it? Put a "
                "comma between macros, or a backslash before a blank in a value",
                text, rest);
        if (boundary == GOES_ON) {
            quoted ^= *c == '"';
            depth += quoted ? 0 : (strchr("([{", *c) != NULL) - (strchr(")]}", *c) != NULL);
            c += *c == '\\' && c[1] && strchr(", ", c[1]);
            g_string_append_c(definition, *c);
            continue;
        }
        if (!g_str_has_prefix(definition->str, "-D"))
            g_string_prepend(definition, "-D");
        if (!text_matches("^-D" NAME "(\\([^)]*\\))?(=|$)", definition->str))
            return fail_input(error, "-D '%s': write NAME or NAME=VALUE", text);
        APPEND(*options, text_keep(definition->str));
        g_string_truncate(definition, 0);
        if (!*rest)
            return true;
        c = rest - 1;
    }
}
