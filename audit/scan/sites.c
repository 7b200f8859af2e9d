#include "scan/sites.h"

#include "compile/float_mode.h"
#include "scan/source.h"
#include "scan/wording.h"

#include <string.h>

typedef struct {
    Place place;
    Occurrence worst;
    const ScannedUnit *scanned; // of the worst
    bool in_effect;             // in some unit as it is built now
} Site;

json_t *shown_path(const char *root, const char *path) {
    return text_taken(path_shown(root, path));
}

static bool is_in_effect(const Occurrence *occurrence, FloatMode mode) {
    if (occurrence->cause != CAUSE_FLAG)
        return true;
    Family family = occurrence->operation.family;
    return family == FAMILY_DIV    ? mode.approx_div
           : family == FAMILY_SQRT ? mode.approx_sqrt
                                   : mode.intrinsics;
}

static int compare_sites(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED) {
    const Site *p = a;
    const Site *q = b;
    int order = strcmp(p->place.file, q->place.file);
    order = order ? order : p->place.line - q->place.line;
    order = order ? order : (int)(occurrence_rule(&p->worst) - occurrence_rule(&q->worst));
    return order ? order : g_strcmp0(p->worst.operation.mnemonic, q->worst.operation.mnemonic);
}

// Gives the site its line. False if the source shows that the occurrence is none.
static bool locate(Sources *sources, Site *site) {
    Operation *operation = &site->worst.operation;
    bool by_hand = site->worst.cause == CAUSE_HAND;
    if (source_find(sources, operation, by_hand, &site->place))
        return true;
    if (site->worst.doubtful)
        return false;
    Operation moved = *operation;
    moved.origin = operation->other_origin;
    Place place;
    if (moved.origin.place.file && source_find(sources, &moved, by_hand, &place)) {
        *operation = moved;
        site->place = place;
    }
    return true;
}

static void add_unit(GTree *sites, Sources *sources, const ScannedUnit *scanned) {
    FloatMode mode = float_mode_of((const char *const *)scanned->unit->float_flags);
    for (guint i = 0; i < scanned->contents.approximate->len; i++) {
        const Occurrence *occurrence = &g_array_index(scanned->contents.approximate, Occurrence, i);
        Site found = {.worst = *occurrence, .scanned = scanned};
        if (!locate(sources, &found))
            continue;
        Site *site = g_tree_lookup(sites, &found);
        if (!site) {
            site = g_memdup2(&found, sizeof found);
            g_tree_insert(sites, site, site);
        }
        int worse = (int)occurrence_severity(occurrence) - (int)occurrence_severity(&site->worst);
        if (worse > 0 ||
            (worse == 0 && occurrence->operation.inner && !site->worst.operation.inner)) {
            site->worst = found.worst;
            site->scanned = scanned;
        }
        site->in_effect |= is_in_effect(occurrence, mode);
    }
}

// The same after lines move or are indented anew.
static char *fingerprint_of(const Site *site, const char *source) {
    g_autoptr(GString) text = g_string_new(occurrence_rule(&site->worst)->name);
    for (const char *c = source; c && *c; c++) {
        if (!g_ascii_isspace(*c))
            g_string_append_c(text, *c);
    }
    if (!source)
        g_string_append_printf(text, ":%d", site->place.line);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    digest[16] = '\0';
    return digest;
}

static json_t *site_to_json(const Site *site, Sources *sources, const char *root,
                            const ScanRequest *request) {
    const Occurrence *worst = &site->worst;
    const Origin *origin = &worst->operation.origin;
    const ScanRule *rule = occurrence_rule(worst);
    const char *source = source_line(sources, site->place);
    json_t *file = shown_path(root, site->place.file);
    g_autofree char *message = occurrence_message(worst);
    g_autofree char *remedy = occurrence_remedy(worst);
    g_autofree char *command = occurrence_command(worst);
    g_autofree char *in_context = occurrence_function_command(worst, site->scanned, root, request);
    g_autofree char *fingerprint = fingerprint_of(site, source);
    json_t *caller = origin->caller.file && !place_equal(&origin->caller, &origin->place)
                         ? json_pack("{s:o, s:i}", "file", shown_path(root, origin->caller.file),
                                     "line", origin->caller.line)
                         : NULL;
    bool accepted =
        source_accepts(sources, site->place, rule) || source_accepts(sources, origin->place, rule);
    json_t *json =
        json_pack("{s:o, s:i, s:s, s:s, s:s, s:s?, s:b, s:o?, s:s, s:s, s:s, s:s*}", "file", file,
                  "line", site->place.line, "rule", rule->name, "severity",
                  severity_name(occurrence_severity(worst)), "message", message, "source", source,
                  "in_effect", site->in_effect, "inlined_at", caller, "remedy", remedy, "command",
                  command, "fingerprint", fingerprint, "accepted_by", accepted ? "comment" : NULL);
    put(json, "arch",
        site->scanned->is_one_of_several ? text_taken(target_name(site->scanned->target)) : NULL);
    put(json, "function_command", text_value(in_context));
    return json;
}

json_t *sites_of(const GPtrArray *scanned_units, const char *root, const ScanRequest *request) {
    g_autoptr(Sources) sources = sources_new();
    g_autoptr(GTree) sites = g_tree_new_full(compare_sites, NULL, g_free, NULL);
    for (guint i = 0; i < scanned_units->len; i++) {
        const ScannedUnit *scanned = scanned_units->pdata[i];
        if (scanned->contents.approximate)
            add_unit(sites, sources, scanned);
    }
    json_t *list = json_array();
    for (Severity severity = SEVERITY_COUNT; severity-- > 0;) {
        for (GTreeNode *node = g_tree_node_first(sites); node; node = g_tree_node_next(node)) {
            const Site *site = g_tree_node_value(node);
            if (occurrence_severity(&site->worst) == severity)
                json_array_append_new(list, site_to_json(site, sources, root, request));
        }
    }
    return list;
}

// The worst that the function's text spells. False if it spells nothing that the flag changes.
static bool worst_spelled(Sources *sources, const char *code, Occurrence *worst) {
    bool found = false;
    for (int i = 0; i < 2 * FAMILY_COUNT; i++) {
        Occurrence occurrence = {.operation.family = (Family)(i % FAMILY_COUNT),
                                 .cause = i < FAMILY_COUNT ? CAUSE_FLAG : CAUSE_HAND};
        if (!source_spells(sources, code, occurrence.operation.family,
                           occurrence.cause == CAUSE_HAND) ||
            (found && occurrence_severity(&occurrence) <= occurrence_severity(worst)))
            continue;
        *worst = occurrence;
        found = true;
    }
    return found;
}

static void add_unseen(json_t *list, Sources *sources, const Definition *definition,
                       const char *root) {
    Site site = {.place = definition->place};
    if (!worst_spelled(sources, definition->code, &site.worst))
        return;
    const ScanRule *rule = occurrence_rule(&site.worst);
    bool accepted = false;
    for (Place at = site.place; at.line <= definition->last_line; at.line++)
        accepted |= source_accepts(sources, at, rule);
    json_array_append_new(
        list,
        json_pack("{s:o, s:i, s:o, s:s, s:s, s:o, s:s*}", "file", shown_path(root, site.place.file),
                  "line", site.place.line, "function", text_value(definition->name), "rule",
                  rule->name, "severity", severity_name(occurrence_severity(&site.worst)),
                  "fingerprint", text_taken(fingerprint_of(&site, definition->code)), "accepted_by",
                  accepted ? "comment" : NULL));
}

json_t *unseen_functions_of(const GPtrArray *scanned_units, const char *root) {
    g_autoptr(Sources) sources = sources_new();
    g_autoptr(GHashTable) settled = g_hash_table_new(place_hash, place_equal);
    json_t *list = json_array();
    // The first round finds those that some unit did compile.
    for (int lists = 0; lists < 2; lists++) {
        for (guint i = 0; i < scanned_units->len; i++) {
            const ScannedUnit *scanned = scanned_units->pdata[i];
            const GArray *all = scanned->failure ? NULL : scanned->contents.definitions;
            for (guint d = 0; all && d < all->len; d++) {
                Definition *definition = &g_array_index(all, Definition, d);
                if ((definition->code != NULL) == lists && g_hash_table_add(settled, definition) &&
                    lists)
                    add_unseen(list, sources, definition, root);
            }
        }
    }
    return list;
}
