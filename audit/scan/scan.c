#include "scan/scan.h"

#include "compile/float_mode.h"
#include "compile/nvcc.h"
#include "saved/saved.h"
#include "scan/sites.h"

#include <string.h>

static const char **valid_texts(const char **words) {
    const char **texts = EMPTY_LIST;
    for (; *words; words++)
        APPEND(texts, text_valid(*words));
    return texts;
}

static UnitOutcome *outcome_of(const ScannedUnit *scanned, const char *root) {
    const Unit *unit = scanned->unit;
    UnitOutcome *outcome =
        RECORD(UnitOutcome, shown_path(root, unit->file),
               scanned->failure                    ? UNIT_FAILED
               : scanned->contents.has_device_code ? UNIT_SCANNED
                                                   : UNIT_WITHOUT_DEVICE_CODE,
               text_valid(scanned->failure),
               .arch = scanned->target.number ? target_name(scanned->target)
                                              : text_valid(scanned->contents.target));
    if (unit_is_ptx(unit))
        return outcome;
    FloatMode mode = float_mode_of(unit->float_flags);
    outcome->same_archs = scanned->same_targets;
    outcome->other_archs = scanned->targets_left_out;
    outcome->flags = valid_texts(unit->float_flags);
    outcome->in_effect = record_copy(&mode, sizeof mode);
    outcome->overrides = float_flags_overridden(unit->float_flags);
    return outcome;
}

static void add_units(Scan *scan, const Project *project, ScannedUnit **scanned) {
    FOR_EACH (unit, scanned)
        APPEND(scan->units, outcome_of(unit, scan->root));
    FOR_EACH (file, project->foreign)
        APPEND(scan->units,
               RECORD(UnitOutcome, shown_path(scan->root, file), UNIT_FAILED,
                      .error = "its compiler is not nvcc: name the file to scan it with nvcc, or "
                               "scan the PTX of that compiler"));
    FOR_EACH (unit, scan->units)
        list_add_once(&scan->failed, unit->error ? unit->file : NULL);
}

static void add_flushing(Scan *scan, ScannedUnit **scanned) {
    g_autoptr(GHashTable) seen = g_hash_table_new(place_hash, place_equal);
    g_autoptr(GTree) counts = g_tree_new((GCompareFunc)strcmp);
    FOR_EACH (unit, scanned) {
        const GArray *places = unit->contents.flushing;
        FOR_EACH_ELEMENT (Place, place, places) {
            int count = GPOINTER_TO_INT(g_tree_lookup(counts, place->file));
            if (g_hash_table_add(seen, place))
                g_tree_insert(counts, (char *)place->file, GINT_TO_POINTER(count + 1));
        }
    }
    for (GTreeNode *node = g_tree_node_first(counts); node; node = g_tree_node_next(node))
        APPEND(scan->flush_to_zero,
               RECORD(FlushedFile, shown_path(scan->root, g_tree_node_key(node)),
                      GPOINTER_TO_INT(g_tree_node_value(node))));
}

// A baseline is an earlier scan's JSON. Gives all of its sites and functions as `sites`.
static bool read_baseline(const char *path, Scan *baseline, GError **error) {
    g_autofree char *text = read_build_text(path, error);
    g_autoptr(GError) fault = NULL;
    if (!text)
        return false;
    if (!fields_from_line(SCHEMA_OF(ScanBaseline)(), text, baseline, &fault))
        return fail_input(error,
                          "%s is not a baseline: %s; save an earlier scan with --format json", path,
                          fault->message);
    FOR_EACH (site, baseline->accepted)
        APPEND(baseline->sites, site);
    FOR_EACH (function, baseline->unseen)
        APPEND(baseline->sites, function);
    return true;
}

// The relative path holds in another checkout, and the absolute one from another folder.
static bool is_same_file(const char *a, const char *a_root, const char *b, const char *b_root) {
    g_autofree char *first =
        g_canonicalize_filename(a, a_root && g_path_is_absolute(a_root) ? a_root : NULL);
    g_autofree char *second = g_canonicalize_filename(b, b_root);
    return text_equal(a, b) || text_equal(first, second);
}

// Each site of the baseline accepts one of today's, unless that has become more severe. One that a
// comment accepted does not, since taking the comment away is meant to bring it back.
static void accept_known(ScanSite *site, const char *root, const Scan *baseline) {
    ScanSite *match =
        FIND(known, baseline->sites,
             !site->accepted_by && known->accepted_by != ACCEPTED_BY_COMMENT &&
                 known->severity >= site->severity &&
                 text_equal(known->fingerprint, site->fingerprint) &&
                 is_same_file(known->place.file, baseline->root, site->place.file, root));
    if (match) {
        match->fingerprint = NULL;
        site->accepted_by = ACCEPTED_BY_BASELINE;
    }
}

static bool breaks_gate(const ScanGate *gate, const ScanSite *site) {
    return gate && !site->accepted_by && site->severity >= gate->fail_on;
}

// Named files are taken for a whole program if one of them, and no more, defines main.
static const char *run_command_of(const Scan *scan, const Project *project) {
    g_autoptr(GString) command = g_string_new("mathaudit run");
    int mains = 0;
    FOR_EACH (unit, project->units) {
        if (!g_str_has_suffix(unit->file, ".cu"))
            continue;
        g_autofree char *text = read_build_text(unit->file, NULL);
        g_autofree char *word = shell_word(shown_path(scan->root, unit->file));
        mains += text && g_regex_match_simple("^\\s*int\\s+main\\s*\\(", text,
                                              G_REGEX_MULTILINE | G_REGEX_RAW, 0);
        g_string_append_printf(command, " %s", word);
    }
    if (mains != 1 || scan->failed)
        return NULL;
    append_build_flags(command, project->units[0], NULL);
    return text_format("%s --output run.json", command->str);
}

Scan *scan_project(const Project *project, const ScanRequest *request, GError **error) {
    ScanGate *gate = request->fail_on ? RECORD(ScanGate, .sites = 0) : NULL;
    Scan baseline = {0};
    if ((gate && !severity_parse(request->fail_on, &gate->fail_on, error)) ||
        (request->baseline && !read_baseline(request->baseline, &baseline, error)))
        return NULL;
    ScannedUnit **scanned = scan_units(project, request, error);
    if (!scanned)
        return NULL;

    Scan *scan = RECORD(Scan, project_needs_nvcc(project) ? nvcc_version() : NULL,
                        text_take(resolved_path(".", ".")), .gate = gate);
    ScanSite **sites = sites_of(scanned, scan->root, request);
    FOR_EACH (site, sites) {
        accept_known(site, scan->root, &baseline);
        if (site->accepted_by)
            APPEND(scan->accepted, site);
        else
            APPEND(scan->sites, site);
        if (breaks_gate(gate, site))
            gate->sites++;
    }
    // With a build, a function that no kernel uses is in no program. Of files that were named it
    // may be all that the user asks about, so a gate cannot pass over it.
    scan->unseen = unseen_functions_of(scanned, scan->root);
    FOR_EACH (function, scan->unseen) {
        accept_known(function, scan->root, &baseline);
        function->blocks_gate =
            request->names_files && breaks_gate(gate, function) &&
            project_compiles(project, text_take(resolved_path(".", function->place.file)));
    }
    add_flushing(scan, scanned);
    add_units(scan, project, scanned);
    scan->run_command = request->names_files ? run_command_of(scan, project) : NULL;
    return scan;
}
