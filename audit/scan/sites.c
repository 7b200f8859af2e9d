#include "scan/sites.h"

#include "compile/float_mode.h"
#include "launch/names.h"
#include "scan/source.h"

#include <string.h>

typedef struct {
    Place place;
    Occurrence worst;
    const ScannedUnit *scanned; // of the worst
    bool in_effect;             // in some unit as it is built now
    const char **kernels;
} Site;

const char *shown_path(const char *root, const char *path) {
    g_autofree char *shown = path_shown(root, path);
    return text_valid(shown);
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

// Without parameters and template arguments, so that all instantiations have one name.
static const char *bare_name(const char *mangled) {
    g_autofree char *demangled = symbol_demangled(mangled);
    g_autoptr(GString) name = g_string_new(demangled);
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    g_string_truncate(name, strcspn(name->str, "<("));
    const char *space = strrchr(name->str, ' ');
    return text_valid(space ? space + 1 : name->str);
}

static void add_unit(GTree *sites, Sources *sources, const ScannedUnit *scanned) {
    FloatMode mode = float_mode_of(scanned->unit->float_flags);
    FOR_EACH_ELEMENT (const Occurrence, occurrence, scanned->contents.approximate) {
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
        list_add_once(&site->kernels, bare_name(occurrence->operation.host));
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

static ScanSite *site_new(const Site *site, const char *source, bool is_accepted,
                          const char *root) {
    return RECORD(ScanSite, {shown_path(root, site->place.file), site->place.line},
                  occurrence_rule(&site->worst)->name, occurrence_severity(&site->worst),
                  text_take(fingerprint_of(site, source)),
                  .accepted_by = is_accepted ? ACCEPTED_BY_COMMENT : ACCEPTED_BY_NOTHING);
}

static ScanSite *describe_site(const Site *site, Sources *sources, const char *root,
                               const ScanRequest *request) {
    const Occurrence *worst = &site->worst;
    const Origin *origin = &worst->operation.origin;
    const ScanRule *rule = occurrence_rule(worst);
    const char *source = text_keep(source_line(sources, site->place));
    bool is_accepted =
        source_accepts(sources, site->place, rule) || source_accepts(sources, origin->place, rule);
    ScanSite *shown = site_new(site, source, is_accepted, root);
    shown->source = source;
    shown->kernels = site->kernels;
    shown->in_effect = site->in_effect;
    shown->message = occurrence_message(worst);
    shown->remedy = occurrence_remedy(worst);
    shown->command = occurrence_command(worst);
    shown->function_command = occurrence_function_command(worst, site->scanned, root, request);
    if (origin->caller.file && !place_equal(&origin->caller, &origin->place))
        shown->inlined_at =
            RECORD(CodePlace, shown_path(root, origin->caller.file), origin->caller.line);
    if (site->scanned->is_one_of_several)
        shown->arch = target_name(site->scanned->target);
    return shown;
}

ScanSite **sites_of(ScannedUnit **scanned_units, const char *root, const ScanRequest *request) {
    Sources *sources = sources_new();
    g_autoptr(GTree) sites = g_tree_new_full(compare_sites, NULL, g_free, NULL);
    FOR_EACH (scanned, scanned_units)
        if (scanned->contents.approximate)
            add_unit(sites, sources, scanned);
    ScanSite **list = NULL;
    for (Severity severity = SEVERITY_COUNT; severity-- > 0;) {
        for (GTreeNode *node = g_tree_node_first(sites); node; node = g_tree_node_next(node)) {
            const Site *site = g_tree_node_value(node);
            if (occurrence_severity(&site->worst) == severity)
                APPEND(list, describe_site(site, sources, root, request));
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

static void add_unseen(ScanSite ***list, Sources *sources, const Definition *definition,
                       const char *root) {
    Site site = {.place = definition->place};
    if (!worst_spelled(sources, definition->code, &site.worst))
        return;
    const ScanRule *rule = occurrence_rule(&site.worst);
    bool accepted = false;
    for (Place at = site.place; at.line <= definition->last_line; at.line++)
        accepted |= source_accepts(sources, at, rule);
    APPEND(*list, site_new(&site, definition->code, accepted, root))->function =
        text_valid(definition->name);
}

ScanSite **unseen_functions_of(ScannedUnit **scanned_units, const char *root) {
    Sources *sources = sources_new();
    g_autoptr(GHashTable) settled = g_hash_table_new(place_hash, place_equal);
    ScanSite **list = NULL;
    // The first round finds those that some unit did compile.
    for (int lists = 0; lists < 2; lists++) {
        FOR_EACH (scanned, scanned_units) {
            const GArray *all = scanned->failure ? NULL : scanned->contents.definitions;
            FOR_EACH_ELEMENT (Definition, definition, all)
                if ((definition->code != NULL) == lists && g_hash_table_add(settled, definition) &&
                    lists)
                    add_unseen(&list, sources, definition, root);
        }
    }
    return list;
}
