// Reads, matches and loads the PTX of a job's units.
#include "launch/units.h"

#include "launch/names.h"
#include "ptx/text.h"

#include <string.h>

ProgramUnit **units_of_job(const RunJob *job, LaunchMachine *machine) {
    ProgramUnit **units = NULL;
    FOR_EACH (source, job->units)
        APPEND(units, RECORD(ProgramUnit, job, machine, source, (int)source_index,
                             record_copy(NULL, list_length(job->variants) * sizeof(UnitImage))));
    return units;
}

static UnitImage *image_of(ProgramUnit *unit, int variant, GError **error) {
    UnitImage *image = &unit->images[variant];
    if (image->text)
        return image;
    if (!g_file_get_contents(unit->source->images[variant]->ptx, &image->text, NULL, error))
        return NULL;
    image->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GRegex) declaration =
        g_regex_new("^[ \\t]*(?:\\.(?:visible|weak|common)\\s+)?\\.(?:entry|global|const)\\s+"
                    "(?:\\.align\\s+\\d+\\s+|\\.\\S+\\s+)*([\\w$]+)",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(declaration, image->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        char *name = g_match_info_fetch(match, 1);
        char *key = symbol_key(name);
        // Two files of one name, linked together, may give one key twice. Then it names nothing.
        const char *earlier = g_hash_table_lookup(image->names, key);
        if (earlier && !g_str_equal(earlier, name))
            *name = '\0';
        g_hash_table_insert(image->names, key, name);
    }
    return image;
}

bool units_have(ProgramUnit **units, const char *key) {
    return FIND(unit, units,
                image_of(unit, 0, NULL) && g_hash_table_contains(unit->images->names, key));
}

bool unit_has_stem(const ProgramUnit *unit, const char *stem) {
    g_autofree char *name = g_path_get_basename(unit->source->source);
    return stem && g_str_has_prefix(name, stem) && strrchr(name, '.') == name + strlen(stem);
}

ProgramUnit *unit_with_keys(ProgramUnit **units, const char **keys, size_t twins, const char *stem,
                            GError **error) {
    ProgramUnit **best = NULL;
    guint fewest = G_MAXUINT;
    FOR_EACH (unit, units) {
        const UnitImage *image = image_of(unit, 0, error);
        if (!image)
            return NULL;
        // PTX also declares strings and tables, so only the kernels that it has besides count.
        guint kernels = 0;
        for (const char *c = image->text; (c = strstr(c, ".entry ")); c++)
            kernels++;
        if (kernels > fewest || FIND(key, keys, !g_hash_table_contains(image->names, key)))
            continue;
        best = kernels < fewest ? NULL : best;
        fewest = kernels;
        APPEND(best, unit);
    }
    if (!best)
        return NULL;
    if (list_length(best) == 1)
        return best[0];
    if (best[0]->job->units_in_link_order && twins < list_length(best))
        return best[twins];
    ProgramUnit *named = FIND(unit, best, unit_has_stem(unit, stem));
    if (named && !FIND(unit, best, unit != named && unit_has_stem(unit, stem)))
        return named;
    ProgramUnit *other = FIND(unit, best, !g_str_equal(unit->images->text, best[0]->images->text));
    if (other)
        fail_measure(error,
                     "%s and %s have kernels of the same names, and nothing tells which is "
                     "which: rename one kernel, or put it in an anonymous namespace",
                     best[0]->source->source, other->source->source);
    return other ? NULL : best[0];
}

const char *unit_name(ProgramUnit *unit, int variant, const char *key, GError **error) {
    const UnitImage *image = image_of(unit, variant, error);
    const char *name = image ? g_hash_table_lookup(image->names, key) : NULL;
    if (image && (!name || !*name))
        fail_measure(error, "the %s build of %s has it %s", unit->job->variants[variant],
                     unit->source->source, name ? "twice, from two files of one name" : "nowhere");
    return name && *name ? name : NULL;
}

bool unit_keeps_kernel(ProgramUnit *unit, int variant, const char *key) {
    const char *names[] = {unit_name(unit, 0, key, NULL), unit_name(unit, variant, key, NULL)};
    if (!names[0] || !names[1] ||
        unit->source->images[0]->fmad != unit->source->images[variant]->fmad)
        return false;
    g_autofree char *precise = ptx_fingerprint(unit->images[0].text, names[0], NULL);
    g_autofree char *other = ptx_fingerprint(unit->images[variant].text, names[1], NULL);
    return precise && text_equal(precise, other);
}

Provenance unit_provenance(const ProgramUnit *unit) {
    const JobUnit *source = unit->source;
    return (Provenance){source->folder, source->source, source->includes, unit->job->toolkit,
                        false};
}

Mixer *unit_mixer(ProgramUnit *unit, int variant, GError **error) {
    const JobUnit *source = unit->source;
    const UnitImage *precise = image_of(unit, 0, error);
    UnitImage *image = precise ? image_of(unit, variant, error) : NULL;
    if (image && !image->mixer) {
        Provenance provenance = unit_provenance(unit);
        image->mixer = mixer_new(precise->text, image->text, &provenance,
                                 source->images[0]->fmad && !source->images[variant]->fmad, error);
    }
    return image ? image->mixer : NULL;
}

static LoadedModule *load(ProgramUnit *unit, int variant, MathSite **precise, MathSite **probed,
                          LoadedModule *owner, GError **error) {
    g_autofree char *mixed = NULL;
    if (list_length(precise) || list_length(probed)) {
        const Mixer *mixer = unit_mixer(unit, variant, error);
        if (!mixer)
            return NULL;
        mixed = mixer_text(mixer, precise, probed);
    }
    const UnitImage *image = image_of(unit, variant, error);
    JobImage options = *unit->source->images[variant];
    options.fmad |= FIND(site, precise, site->cause == SITE_FMA) != NULL;
    return image ? unit->machine->load(unit->machine, mixed ? mixed : image->text, &options, owner,
                                       error)
                 : NULL;
}

LoadedModule *unit_module(ProgramUnit *unit, int variant, GError **error) {
    const RunJob *job = unit->job;
    UnitImage *image = &unit->images[variant];
    if (!image->module)
        image->module = variant == job->driving ? load(unit, variant, job->precise_sites,
                                                       job->probed_sites, NULL, error)
                                                : unit_load_mix(unit, variant, NULL, NULL, error);
    return image->module;
}

LoadedModule *unit_load_mix(ProgramUnit *unit, int variant, MathSite **precise, MathSite **probed,
                            GError **error) {
    LoadedModule *owner = unit_module(unit, unit->job->driving, error);
    return owner ? load(unit, variant, precise, probed, owner, error) : NULL;
}
