// Delta debugging over sites, by Junker's QuickXplain.
#include "launch/site.h"

#include <string.h>

const char *const SITE_CAUSE_NAMES[] = {"ftz", "fma", "div", "sqrt", "intrinsics", NULL};

DESCRIBE(MathSite, FIELD(file, REQUIRED), FIELD(line, REQUIRED),
         NAMED(cause, SiteCause, SITE_CAUSE_NAMES, REQUIRED), FIELD(operation, OMITTED))

DESCRIBE(SiteSighting, NESTED(site, MathSite, REQUIRED), FIELD(executed, REQUIRED),
         FIELD(low, AUDITED), FIELD(high, AUDITED), FIELD(operation, OMITTED), FIELD(at, AUDITED),
         FIELD(got, AUDITED | OMITTED), FIELD(want, AUDITED | OMITTED))

bool math_sites_equal(const MathSite *a, const MathSite *b) {
    return a->line == b->line && a->cause == b->cause && text_equal(a->operation, b->operation) &&
           text_equal(a->file, b->file);
}

bool math_sites_have(MathSite *const *sites, const MathSite *site) {
    return FIND(other, sites, math_sites_equal(other, site)) != NULL;
}

typedef struct {
    MathSite **sites;
    MathSite **known;
    bool *is_precise;
    CureTest cures;
    void *context;
} CureSearch;

static MathSite **chosen(const CureSearch *search, MathSite **first) {
    MathSite **list = EMPTY_LIST;
    FOR_EACH (site, first)
        APPEND(list, site);
    FOR_EACH (site, search->sites)
        if (search->is_precise[site_index])
            APPEND(list, site);
    return list;
}

// Drops the sites from `from` to `to` if the rest still cure, or else what it can of each half,
// the less preferred half first. Returns whether it dropped them all.
static bool drop_needless(CureSearch *search, size_t from, size_t to, bool some_are_needed) {
    if (!some_are_needed) {
        memset(search->is_precise + from, false, to - from);
        if (search->cures(chosen(search, search->known), search->context))
            return true;
        memset(search->is_precise + from, true, to - from);
    }
    size_t middle = (from + to) / 2;
    if (middle > from)
        drop_needless(search, from, middle, drop_needless(search, middle, to, false));
    return false;
}

static int by_preference(const void *a, const void *b) {
    return (int)((const MathSite *)a)->cause - (int)((const MathSite *)b)->cause;
}

MathSite **smallest_cure(MathSite **sites, MathSite **known, CureTest cures, void *context) {
    CureSearch search = {.known = known, .cures = cures, .context = context};
    FOR_EACH (site, sites)
        if (!math_sites_have(known, site) && !math_sites_have(search.sites, site))
            APPEND(search.sites, site);
    size_t count = list_length(search.sites);
    if (!count)
        return NULL;
    list_sort(search.sites, by_preference);
    g_autofree bool *is_precise = search.is_precise = memset(g_new(bool, count), true, count);
    if (!cures(chosen(&search, known), context))
        return NULL;
    drop_needless(&search, 0, count, true);
    return chosen(&search, NULL);
}

static SiteSighting *witnessed(SiteSighting **sightings, const MathSite *site) {
    return FIND(sighting, sightings, sighting->got && math_sites_equal(sighting->site, site));
}

SiteSighting **blame_of_cure(MathSite **cure, SiteSighting **as_built, SiteSighting **cured) {
    bool flush_seen = FIND(site, cure, site->cause == SITE_FTZ && witnessed(as_built, site));
    SiteSighting **blame = NULL;
    FOR_EACH (site, cure) {
        SiteSighting *sighting = witnessed(as_built, site);
        if (!sighting && site->cause == SITE_FTZ && flush_seen)
            continue;
        sighting = sighting ? sighting : witnessed(cured, site);
        APPEND(blame, sighting ? sighting
                               : RECORD(SiteSighting, .site = site, .operation = site->operation));
    }
    return blame;
}
