#include "input/layout.h"

static size_t count_required(const InputColumns *columns) {
    size_t count = 0;
    for (int a = 0; a < columns->signature.arity; a++)
        count += !columns->optional[a];
    return count;
}

bool layout_by_position(const InputColumns *columns, size_t width, ColumnLayout *layout) {
    bool all = width == (size_t)columns->signature.arity;
    if (width == 0 || (!all && width != count_required(columns)))
        return false;
    layout->width = width;
    for (int a = 0, next = 0; a < columns->signature.arity; a++)
        layout->column[a] = all || !columns->optional[a] ? next++ : NO_COLUMN;
    return true;
}

char *layout_wanted_names(const InputColumns *columns) {
    GString *names = g_string_new(NULL);
    bool all = count_required(columns) == 0;
    for (int a = 0; a < columns->signature.arity; a++)
        if (all || !columns->optional[a])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", columns->names[a]);
    return g_string_free(names, FALSE);
}
