// The two builds are compared by what each line holds. How much it holds says little, since the
// smaller fast code is inlined and unrolled more.
#include "scan/survey.h"

#include "compile/preprocessed.h"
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

static void survey_ptx(UnitSurvey *survey, const Inventory *ptx) {
    for (guint i = 0; i < ptx->operations->len; i++) {
        Sighting sighting = {g_array_index(ptx->operations, Operation, i), CAUSE_PTX, false};
        if (is_approximate_in_ptx(ptx, &sighting.operation))
            g_array_append_val(survey->sightings, sighting);
    }
}

static void survey_builds(UnitSurvey *survey, const Inventory *precise, const Inventory *fast) {
    for (guint i = 0; i < fast->operations->len; i++) {
        Sighting sighting = {g_array_index(fast->operations, Operation, i), CAUSE_FLAG, false};
        if (is_brought_by_flag(precise, fast, &sighting.operation))
            g_array_append_val(survey->sightings, sighting);
    }
    for (guint i = 0; i < precise->operations->len; i++) {
        const Operation *operation = &g_array_index(precise->operations, Operation, i);
        Sighting sighting = {*operation, CAUSE_HAND, may_be_libdevice(precise, operation)};
        if (is_written_by_hand(operation))
            g_array_append_val(survey->sightings, sighting);
    }
    GHashTableIter lines;
    g_hash_table_iter_init(&lines, fast->lines);
    for (gpointer key; g_hash_table_iter_next(&lines, &key, NULL);) {
        const LineContents *line = key;
        if (line->flushes)
            g_array_append_val(survey->flushing, line->place);
    }
}

bool survey_unit(const Unit *unit, const Compiled *precise, const char *fast, UnitSurvey *survey,
                 GError **error) {
    g_autofree char *toolkit = toolkit_include_dir();
    Provenance provenance = {unit->folder, unit->file, unit->includes, toolkit,
                             .is_ptx_file = !precise->ptx};
    g_autoptr(Inventory) before =
        precise->ptx ? inventory_read(precise->ptx, &provenance, NULL, NULL, error) : NULL;
    if (precise->ptx && !before)
        return false;
    g_autoptr(Inventory) after = inventory_read(fast, &provenance, NULL, before, error);
    if (!after)
        return false;
    *survey = (UnitSurvey){.sightings = g_array_new(false, false, sizeof(Sighting)),
                           .flushing = g_array_new(false, false, sizeof(Place)),
                           .has_device_code = after->has_device_code,
                           .target = g_strdup(after->target)};
    if (!before) {
        survey_ptx(survey, after);
        return true;
    }
    survey_builds(survey, before, after);
    g_autoptr(GArray) passages = passages_of(precise->preprocessed, unit->folder);
    survey->definitions = definitions_of(passages, &provenance, before);
    survey->files = g_hash_table_new(NULL, NULL);
    for (guint p = 0; p < passages->len; p++)
        g_hash_table_add(survey->files, (gpointer)g_array_index(passages, Passage, p).file);
    return true;
}

void survey_clear(UnitSurvey *survey) {
    g_clear_pointer(&survey->sightings, g_array_unref);
    g_clear_pointer(&survey->flushing, g_array_unref);
    g_clear_pointer(&survey->definitions, g_array_unref);
    g_clear_pointer(&survey->files, g_hash_table_unref);
    g_clear_pointer(&survey->target, g_free);
}
