// Finds a unit's approximate operations by comparing its PTX with and without the flag. Lines are
// compared by what they hold, not by how much, since the smaller fast code is inlined and unrolled
// more.
#include "scan/occurrences.h"

#include "compile/nvcc.h"
#include "compile/toolkit.h"
#include "ptx/inventory.h"

#include <string.h>

static bool is_brought_by_flag(const Inventory *precise, const Inventory *fast,
                               const Operation *operation) {
    const LineContents *before = inventory_line(precise, operation->origin.place);
    const LineContents *after = inventory_line(fast, operation->origin.place);
    Family family = operation->family;
    return !operation->is_bare && !operation->origin.in_assembly &&
           (!(before->approximate & FAMILY_BIT(family)) ||
            before->precise[family] > after->precise[family]);
}

// Where the generator keeps subnormals, a flushing reciprocal or logarithm is libdevice's own.
static bool is_approximate_in_ptx(const Inventory *ptx, const Operation *operation) {
    const unsigned refined =
        FAMILY_BIT(FAMILY_POW) | FAMILY_BIT(FAMILY_LOG) | FAMILY_BIT(FAMILY_DIV);
    const LineContents *line = inventory_line(ptx, operation->origin.place);
    if (operation->origin.in_assembly)
        return !operation->origin.library;
    if (operation->is_bare || strcmp(operation->function, "rsqrt") == 0)
        return false;
    if (operation->family == FAMILY_EXP)
        return !operation->flushes || !line->precise[FAMILY_EXP];
    return !ptx->keeps_subnormals || !(FAMILY_BIT(operation->family) & refined & line->flushed);
}

static void add_from_ptx(UnitContents *contents, const Inventory *ptx) {
    for (guint i = 0; i < ptx->operations->len; i++) {
        Occurrence occurrence = {g_array_index(ptx->operations, Operation, i), CAUSE_PTX, false};
        if (is_approximate_in_ptx(ptx, &occurrence.operation))
            g_array_append_val(contents->approximate, occurrence);
    }
}

static void add_from_builds(UnitContents *contents, const Inventory *precise,
                            const Inventory *fast) {
    for (guint i = 0; i < fast->operations->len; i++) {
        Occurrence occurrence = {g_array_index(fast->operations, Operation, i), CAUSE_FLAG, false};
        if (!occurrence.operation.origin.in_safe_form &&
            is_brought_by_flag(precise, fast, &occurrence.operation))
            g_array_append_val(contents->approximate, occurrence);
    }
    FOR_EACH_ELEMENT (const Operation, operation, precise->operations) {
        Occurrence occurrence = {*operation, CAUSE_HAND, may_be_libdevice(precise, operation)};
        if (!operation->origin.in_safe_form && is_written_by_hand(operation))
            g_array_append_val(contents->approximate, occurrence);
    }
    GHashTableIter lines;
    g_hash_table_iter_init(&lines, fast->lines);
    for (gpointer key; g_hash_table_iter_next(&lines, &key, NULL);) {
        const LineContents *line = key;
        if (line->flushes)
            g_array_append_val(contents->flushing, line->place);
    }
}

bool unit_contents_read(const Unit *unit, const Compiled *precise, const char *fast,
                        UnitContents *contents, GError **error) {
    const char *toolkit = toolkit_include_dir();
    Provenance provenance = {unit->folder, unit->file, unit->includes, toolkit,
                             .is_ptx_file = !precise->ptx};
    g_autoptr(Inventory) before =
        precise->ptx ? inventory_read(precise->ptx, &provenance, NULL, NULL, error) : NULL;
    if (precise->ptx && !before)
        return false;
    g_autoptr(Inventory) after = inventory_read(fast, &provenance, NULL, before, error);
    if (!after)
        return false;
    *contents = (UnitContents){.approximate = g_array_new(false, false, sizeof(Occurrence)),
                               .flushing = g_array_new(false, false, sizeof(Place)),
                               .has_device_code = after->has_device_code,
                               .target = g_strdup(after->target)};
    if (!before) {
        add_from_ptx(contents, after);
        return true;
    }
    add_from_builds(contents, before, after);
    g_autoptr(GArray) passages = passages_of(precise->preprocessed, unit->folder);
    contents->definitions = definitions_of(passages, &provenance, before);
    contents->files = g_hash_table_new(NULL, NULL);
    for (guint p = 0; p < passages->len; p++)
        g_hash_table_add(contents->files, (gpointer)g_array_index(passages, Passage, p).file);
    return true;
}

void unit_contents_clear(UnitContents *contents) {
    g_clear_pointer(&contents->approximate, g_array_unref);
    g_clear_pointer(&contents->flushing, g_array_unref);
    g_clear_pointer(&contents->definitions, g_array_unref);
    g_clear_pointer(&contents->files, g_hash_table_unref);
    g_clear_pointer(&contents->target, g_free);
}
