// Searches for rewrites of the user's own file that meet the limits: the forms that `tune` knows,
// on the fewest sites. Headers that the file includes are left alone.
#include "explain/explain.h"

#include "core/strings.h"
#include "launch/mix.h"
#include "rewrite/patch.h"
#include "subject/source.h"

// A whole audit may overrule the screen. Its witness then sharpens the screen for the next round.
enum { MOST_ROUNDS = 3 };

typedef struct {
    Experiment *experiment;
    const Subject *original;
    const char *file;
    SourceSet sources;
    MathSite **sites;
    UseForm first; // the most preferred form that a guilty site may have, or AS_INTRINSIC for the
                   // others
    Parts parts;
} SourceSearch;

static void find_sites(SourceSearch *search) {
    Experiment *experiment = search->experiment;
    const TrialCode *precise = experiment_build(experiment, PARTS_PRECISE)->code;
    const TrialCode *accused = experiment_build(experiment, parts_of(experiment->accused))->code;
    Provenance provenance = {.folder = "/", .file = search->file};
    g_autoptr(Mixer) mixer =
        precise && accused && precise->build.ptx && accused->build.ptx
            ? mixer_new(precise->build.ptx, accused->build.ptx, &provenance, false, NULL)
            : NULL;
    MathSite **sites = mixer ? mixer_sites(mixer, "") : NULL;
    FOR_EACH (site, sites)
        if (site->operation && uses_at(&search->sources, site->file, site->line, site->operation))
            APPEND(search->sites, site);
    // Without nvcc the types stay unknown, and only the calls that need none are rewritten.
    const char *beside = text_format("-I%s", text_take(g_path_get_dirname(search->file)));
    if (FIND(use, search->sources.uses,
             use->is_overloaded || use_has_form(&search->sources, use, AS_PRODUCT)))
        ask_types(search->sources.uses, search->file, list_of_texts(TEXTS(search->file)),
                  LIST_JOINED(TEXTS(beside), search->original->options[COMPILER_NVCC]), NULL);
}

static void add_edits(SourceSearch *search, const MathSite *site, UseForm form, UseEdit ***edits) {
    MathUse **uses = uses_at(&search->sources, site->file, site->line, site->operation);
    FOR_EACH (use, uses)
        if (use_can_take(&search->sources, use, form) && !FIND(edit, *edits, edit->use == use))
            APPEND(*edits, RECORD(UseEdit, use, form));
}

static UseEdit **edits_for(SourceSearch *search, MathSite **precise) {
    UseEdit **edits = NULL;
    FOR_EACH (site, search->sites) {
        bool is_precise = math_sites_have(precise, site);
        if (search->first == AS_INTRINSIC && !is_precise && site->cause == SITE_INTRINSICS)
            add_edits(search, site, AS_INTRINSIC, &edits);
        for (UseForm form = AS_MAGNITUDE; is_precise && form <= AS_DOUBLE; form++)
            if (form >= search->first || form == AS_ROUNDED)
                add_edits(search, site, form, &edits);
    }
    return edits;
}

// As --edit takes them. What is put in before a line goes with that line.
static const char **lines_of(const FileChange *change) {
    const SourceFile *file = change->file;
    const char **lines = NULL;
    const char *before = "";
    FOR_EACH (part, change->changes) {
        const LineChange *next = change->changes[part_index + 1];
        if (!part->count && next && next->line == part->line) {
            before = part->text;
            continue;
        }
        size_t start = file->lines[part->line - 1];
        g_autofree char *text = g_strdup_printf(
            "%d=%s%s%.*s", part->line, before, part->text,
            part->count ? 0 : (int)(file->lines[part->line] - start), file->text + start);
        APPEND(lines, text_valid(g_strchomp(text)));
        for (int more = 1; more < part->count; more++)
            APPEND(lines, text_format("%d=", part->line + more));
        before = "";
    }
    return lines;
}

// The new expression, where the whole of the audited function is to return one.
static const char *returned_expression(const SourceSearch *search, UseEdit **edits) {
    const SourceToken *brace = edits[0]->use->head;
    while (brace && !token_is(brace, "{"))
        brace = brace->parent;
    const SourceToken *open = brace ? brace->previous->partner : NULL;
    if (!open || !brace->partner || !text_equal(open->previous->text, search->original->name) ||
        !token_is(brace->next, "return"))
        return NULL;
    const SourceToken *end = brace->next;
    while (*end->text && !token_is(end, ";"))
        end = token_after(end);
    bool is_all = end->next == brace->partner && !FIND(edit, edits,
                                                       edit->use->head->start < brace->start ||
                                                           edit->use->head->start > end->start);
    return is_all ? span_rewritten(edits, (TokenSpan){brace->next->next, end->previous}) : NULL;
}

static Trial *trial_of(SourceSearch *search, UseEdit **edits) {
    Experiment *experiment = search->experiment;
    FileChange **changes = changes_of_edits(edits, false);
    Subject *edited =
        changes ? subject_with_lines(search->original, lines_of(changes[0]), NULL) : NULL;
    if (!edited)
        return experiment_build(experiment, search->parts);
    const char *here = text_take(resolved_path(".", "."));
    Trial *trial = experiment_editing(experiment, edited, search->parts);
    trial->patch = patch_of(changes, path_is_within(search->file, here)
                                         ? here
                                         : text_take(g_path_get_dirname(search->file)));
    trial->expr = returned_expression(search, edits);
    return trial;
}

// A rewrite that does not compile is no remedy, and no reason to give up the others.
static bool survives(MathSite **precise, void *context) {
    SourceSearch *search = context;
    Experiment *experiment = search->experiment;
    Trial *trial = experiment->failure ? NULL : trial_of(search, edits_for(search, precise));
    bool passes = trial && experiment_screen(experiment, trial);
    if (trial && trial->rewritten && !trial->code && experiment->failure &&
        status_of_error(experiment->failure) == STATUS_BAD_INPUT)
        g_clear_error(&experiment->failure);
    return passes;
}

static const char *edits_in_words(UseEdit **edits) {
    const char **words = NULL;
    FOR_EACH (edit, edits)
        list_add_once(&words,
                      text_format("%s for %s on line %d", form_name(edit->use, edit->form),
                                  text_equal(edit->use->operation, "div") ? "the division"
                                                                          : edit->use->head->text,
                                  edit->use->head->line));
    return text_join(", ", words);
}

// Returns whether it found a remedy, or that the flags alone are one.
static bool search_style(SourceSearch *search) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        MathSite **cure = survives(NULL, search)
                              ? EMPTY_LIST
                              : smallest_cure(search->sites, NULL, survives, search);
        if (!cure)
            return false;
        UseEdit **edits = edits_for(search, cure);
        Trial *trial = trial_of(search, edits);
        if (!experiment_passes(search->experiment, trial))
            continue;
        if (trial->rewritten)
            experiment_add_candidate(search->experiment, trial, edits_in_words(edits));
        return true;
    }
    return false;
}

void search_source(Experiment *experiment, const Subject *original) {
    SourceSearch search = {experiment, original,
                           .file = text_take(resolved_path(".", original->path))};
    if (!source_set_add(&search.sources, search.file, NULL))
        return;
    find_sites(&search);
    Parts accused = parts_of(experiment->accused);
    static const UseForm styles[] = {AS_MAGNITUDE, AS_PRODUCT, AS_SAFE, AS_INTRINSIC};
    for (size_t s = 0; search.sites && s < G_N_ELEMENTS(styles); s++) {
        if (styles[s] == AS_MAGNITUDE &&
            !FIND(use, search.sources.uses, use_can_take(&search.sources, use, AS_MAGNITUDE)))
            continue;
        search.first = styles[s];
        search.parts = styles[s] == AS_INTRINSIC ? accused & ~(Parts)PARTS_INTRINSICS : accused;
        if (search_style(&search))
            continue;
        // No form makes up for flushing.
        search.parts &= ~(Parts)PARTS_FTZ;
        search_style(&search);
    }
}
