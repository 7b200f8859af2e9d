// What must hold of any text given to the range reader. The fuzzer and a seeded test share it.
#pragma once

#include "core/range.h"

// Each line of `text` is one --range. Returns whether they were accepted, and aborts on a fault.
static inline bool check_range_text(const char *text, Type type) {
    const Type types[] = {type, type, TYPE_I32};
    const char *const names[] = {"x", "y", "n"};
    const RangeScope scope = {3, types, names, false};
    g_auto(GStrv) texts = g_strsplit(text, "\n", -1);
    g_autoptr(GError) error = NULL;
    Axis axes[MAX_ARGUMENTS];
    if (!ranges_parse((const char *const *)texts, &scope, axes, &error)) {
        g_assert(error && status_of_error(error) == STATUS_BAD_INPUT);
        return false;
    }
    g_auto(GStrv) echoes = g_new0(char *, 4);
    for (int a = 0; a < scope.arity; a++) {
        g_autofree char *echo = range_echo(&axes[a], names);
        echoes[a] = g_strconcat(names[a], "=", echo, NULL);
    }
    Axis again[MAX_ARGUMENTS];
    g_assert(ranges_parse((const char *const *)echoes, &scope, again, NULL));
    for (int a = 0; a < scope.arity; a++) {
        const Axis *axis = &axes[a];
        g_assert(again[a].kind == axis->kind && again[a].last_position == axis->last_position);
        if (axis->kind == AXIS_TIED)
            g_assert(again[a].tied_to == axis->tied_to && axes[axis->tied_to].kind != AXIS_TIED);
        else
            g_assert(again[a].first == axis->first && axis_holds(axis, axis_bits(axis, 0)) &&
                     axis_holds(axis, axis_bits(axis, axis->last_position)));
    }
    return true;
}
