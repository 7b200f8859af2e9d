#include "scan/scan.h"

#include "compile/float_mode.h"
#include "compile/nvcc.h"
#include "scan/baseline.h"
#include "scan/rules.h"
#include "scan/sites.h"
#include "scan/wording.h"

#include <stdlib.h>
#include <string.h>

static json_t *words_to_json(char **words) {
    json_t *list = json_array();
    for (; *words; words++)
        json_array_append_new(list, text_value(*words));
    return list;
}

static json_t *targets_to_json(const GArray *targets) {
    json_t *list = json_array();
    for (guint i = 0; i < targets->len; i++)
        json_array_append_new(list,
                              text_taken(target_name(g_array_index(targets, Architecture, i))));
    return list;
}

static json_t *unit_to_json(const ScannedUnit *scanned, const char *root) {
    const Unit *unit = scanned->unit;
    const char *status = scanned->failure                    ? "failed"
                         : scanned->contents.has_device_code ? "scanned"
                                                             : "no device code";
    json_t *json = json_pack("{s:o, s:s, s:o, s:o}", "file", shown_path(root, unit->file), "status",
                             status, "error", text_value(scanned->failure), "arch",
                             scanned->target.number ? text_taken(target_name(scanned->target))
                                                    : text_value(scanned->contents.target));
    if (unit_is_ptx(unit))
        return json;
    const char *const *flags = (const char *const *)unit->float_flags;
    FloatMode mode = float_mode_of(flags);
    g_auto(GStrv) overrides = float_flags_overridden(flags);
    json_object_update_new(json,
                           json_pack("{s:o, s:o, s:o, s:{s:b, s:b, s:b, s:b, s:b}, s:o}",
                                     "same_archs", targets_to_json(scanned->same_targets),
                                     "other_archs", targets_to_json(scanned->targets_left_out),
                                     "flags", words_to_json(unit->float_flags), "in_effect",
                                     "intrinsics", mode.intrinsics, "ftz", mode.ftz, "approx_div",
                                     mode.approx_div, "approx_sqrt", mode.approx_sqrt, "fma",
                                     mode.fma, "overrides", words_to_json(overrides)));
    return json;
}

static void add_units(json_t *document, const Project *project, const GPtrArray *scanned,
                      const char *root) {
    json_t *units = json_array();
    for (guint i = 0; i < scanned->len; i++)
        json_array_append_new(units, unit_to_json(scanned->pdata[i], root));
    for (guint i = 0; i < project->foreign->len; i++)
        json_array_append_new(units,
                              json_pack("{s:o, s:s, s:s, s:n}", "file",
                                        shown_path(root, project->foreign->pdata[i]), "status",
                                        "failed", "error",
                                        "its compiler is not nvcc: name the file to scan it with "
                                        "nvcc, or scan the PTX of that compiler",
                                        "arch"));
    json_t *failed = json_array();
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(units); i++) {
        const json_t *unit = json_array_get(units, i);
        json_t *file = json_object_get(unit, "file");
        if (json_is_string(json_object_get(unit, "error")) &&
            g_hash_table_add(listed, (char *)json_string_value(file)))
            json_array_append(failed, file);
    }
    put(document, "failed", failed);
    put(document, "units", units);
}

static json_t *flushing_by_file(const GPtrArray *scanned, const char *root) {
    g_autoptr(GHashTable) seen = g_hash_table_new(place_hash, place_equal);
    g_autoptr(GTree) counts = g_tree_new((GCompareFunc)strcmp);
    for (guint i = 0; i < scanned->len; i++) {
        const GArray *places = ((const ScannedUnit *)scanned->pdata[i])->contents.flushing;
        for (guint k = 0; places && k < places->len; k++) {
            Place *place = &g_array_index(places, Place, k);
            int count = GPOINTER_TO_INT(g_tree_lookup(counts, place->file));
            if (g_hash_table_add(seen, place))
                g_tree_insert(counts, (char *)place->file, GINT_TO_POINTER(count + 1));
        }
    }
    json_t *list = json_array();
    for (GTreeNode *node = g_tree_node_first(counts); node; node = g_tree_node_next(node))
        json_array_append_new(list, json_pack("{s:o, s:i}", "file",
                                              shown_path(root, g_tree_node_key(node)), "lines",
                                              GPOINTER_TO_INT(g_tree_node_value(node))));
    return list;
}

// Parts the sites that were accepted from the rest, and counts those that break the gate.
static void add_sites(json_t *document, const json_t *all, const Severity *fail_on) {
    json_t *sites = json_array();
    json_t *accepted = json_array();
    int breaking = 0;
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *site = json_array_get(all, i);
        bool is_accepted = json_object_get(site, "accepted_by") != NULL;
        Severity severity = SEVERITY_NOTE;
        severity_parse(text_at(site, "severity"), &severity, NULL);
        breaking += !is_accepted && fail_on && severity >= *fail_on;
        json_array_append(is_accepted ? accepted : sites, site);
    }
    put(document, "sites", sites);
    put(document, "accepted", accepted);
    put(document, "gate",
        fail_on ? json_pack("{s:s, s:i}", "fail_on", severity_name(*fail_on), "sites", breaking)
                : json_null());
}

// With a build, a function that no kernel uses is in no program. Of files that were named it may be
// all that the user asks about, so a gate cannot pass over it.
static void add_unseen(json_t *document, json_t *unseen, const Project *project,
                       const ScanRequest *request, Severity fail_on) {
    put(document, "unseen", json_incref(unseen));
    JSON_FOR_EACH (function, document, "unseen") {
        g_autofree char *path = resolved_path(".", text_at(function, "file"));
        bool was_named = false;
        for (guint u = 0; request->names_files && u < project->units->len; u++)
            was_named |= g_str_equal(((const Unit *)project->units->pdata[u])->file, path);
        Severity severity = SEVERITY_NOTE;
        severity_parse(text_at(function, "severity"), &severity, NULL);
        put(function, "blocks_gate",
            json_boolean(was_named && request->fail_on && severity >= fail_on &&
                         !member_at(function, "accepted_by")));
    }
}

json_t *scan_project(const Project *project, const ScanRequest *request, GError **error) {
    Severity fail_on = SEVERITY_ERROR;
    if (request->fail_on && !severity_parse(request->fail_on, &fail_on, error))
        return NULL;
    g_autoptr(Baseline) baseline =
        request->baseline ? baseline_read(request->baseline, error) : NULL;
    if (request->baseline && !baseline)
        return NULL;
    g_autoptr(GPtrArray) scanned = scan_units(project, request, error);
    if (!scanned)
        return NULL;

    g_autofree char *root = resolved_path(".", ".");
    json_auto_t *sites = sites_of(scanned, root, request);
    json_auto_t *unseen = unseen_functions_of(scanned, root);
    if (baseline) {
        baseline_accept(baseline, sites, root);
        baseline_accept(baseline, unseen, root);
    }
    json_t *document = document_new("scan");
    put(put_object(document, "environment"), "cuda",
        text_value(project_needs_nvcc(project) ? nvcc_version() : NULL));
    put(document, "root", text_value(root));
    add_sites(document, sites, request->fail_on ? &fail_on : NULL);
    add_unseen(document, unseen, project, request, fail_on);
    put(document, "flush_to_zero", flushing_by_file(scanned, root));
    add_units(document, project, scanned, root);
    return document;
}

const char *scan_gap(const json_t *document) {
    if (json_array_size(member_at(document, "failed")))
        return "some units were not scanned";
    JSON_FOR_EACH (function, document, "unseen")
        if (flag_at(function, "blocks_gate"))
            return "functions that no kernel uses may hold such a site; call them from a kernel, "
                   "or "
                   "scan their build with -p";
    JSON_FOR_EACH (unit, document, "units")
        if (text_is(unit, "status", "scanned"))
            return NULL;
    return "no device code was compiled, so nothing was scanned";
}

Status scan_status(const json_t *document) {
    if (count_at(member_at(document, "gate"), "sites") > 0)
        return STATUS_LIMIT_BROKEN;
    return scan_gap(document) ? STATUS_NOT_MEASURED : STATUS_OK;
}
