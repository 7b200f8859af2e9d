// Searches for rewritings of an expression that meet the limits and change as little as they can.
// Faults mask each other, so a search that adds one change at a time may see no progress. This one
// starts from every change at once, and takes back each that the limits can do without.
#include "explain/explain.h"
#include "explain/rewrite.h"

// A whole audit may overrule the screen. Its witness then sharpens the screen for the next round.
enum { MOST_ROUNDS = 4 };

// With more sites than this, they are taken back in groups.
enum { MOST_GROUPS = 16 };

typedef struct {
    Experiment *experiment;
    const Subject *original;
    GArray *sites;
    Parts parts;
} RewriteSearch;

// One precise call takes the intrinsics out of the flags, and so the others have them by hand.
static bool is_by_hand(const RewriteSearch *search) {
    return (search->parts & PARTS_INTRINSICS) && sites_have_form(search->sites, FORM_PRECISE);
}

static Trial *current(const RewriteSearch *search) {
    const Expr *expr = search->original->expr;
    bool by_hand = is_by_hand(search);
    g_autofree char *text = rewritten_text(expr, search->sites, by_hand);
    return experiment_rewriting(search->experiment, search->original,
                                g_str_equal(text, expr->text) ? NULL : text,
                                by_hand ? search->parts & ~(Parts)PARTS_INTRINSICS : search->parts);
}

static bool survives(const RewriteSearch *search) {
    return experiment_screen(search->experiment, current(search));
}

// The wanted form if the site has it, else the next more accurate, else the most accurate.
static RewriteForm form_near(const RewriteSite *site, RewriteForm wanted) {
    unsigned forms = wanted == FORM_STABLE ? site->forms : site->forms & ~(1U << FORM_STABLE);
    unsigned enough = forms >> wanted << wanted;
    return (RewriteForm)(enough ? __builtin_ctz(enough) : 31 - __builtin_clz(forms));
}

// Returns whether any site has the form itself.
static bool set_all(const RewriteSearch *search, RewriteForm wanted) {
    FOR_EACH_ELEMENT (RewriteSite, site, search->sites)
        site->form = form_near(site, wanted);
    return sites_have_form(search->sites, wanted);
}

static void relax_parts(RewriteSearch *search) {
    FOR_EACH_PART (part, parts_of(search->experiment->accused) & ~search->parts) {
        search->parts |= part;
        if (!survives(search))
            search->parts &= ~part;
    }
}

// Moves the sites of a group to a quicker form, if the result still survives. That form has a
// search of its own, so it may not oust `style` altogether.
static void relax_group(const RewriteSearch *search, RewriteSite *sites, guint count,
                        RewriteForm quicker, RewriteForm style) {
    g_autofree RewriteSite *before = g_memdup2(sites, count * sizeof *sites);
    bool moved = false;
    for (RewriteSite *site = sites; site < sites + count; site++) {
        if (site->form > quicker && (site->forms >> quicker & 1)) {
            site->form = quicker;
            moved = true;
        }
    }
    bool ousts = quicker != FORM_KEPT && !sites_have_form(search->sites, style);
    if (moved && (ousts || !survives(search)))
        memcpy(sites, before, count * sizeof *sites);
}

// Every site first gets the chance to be left as it was.
static void relax_sites(const RewriteSearch *search, RewriteForm style) {
    guint count = search->sites->len;
    guint group = (count + MOST_GROUPS - 1) / MOST_GROUPS;
    for (RewriteForm quicker = FORM_KEPT; quicker < FORM_STABLE; quicker++)
        for (guint s = 0; s < count; s += group)
            relax_group(search, &g_array_index(search->sites, RewriteSite, s),
                        MIN(group, count - s), quicker, style);
}

// The flags as they are or, failing that, with the parts off that no form makes up for.
static bool find_start(RewriteSearch *search) {
    Parts accused = parts_of(search->experiment->accused);
    const Parts starts[] = {accused, accused & (PARTS_INTRINSICS | PARTS_FMA),
                            accused & PARTS_INTRINSICS};
    for (size_t s = 0; s < G_N_ELEMENTS(starts); s++) {
        search->parts = starts[s];
        if (survives(search))
            return true;
    }
    search->parts = accused;
    return false;
}

static void search_style(RewriteSearch *search, RewriteForm style) {
    for (int round = 0; round < MOST_ROUNDS && set_all(search, style); round++) {
        bool can_pass = find_start(search);
        if (can_pass) {
            relax_parts(search);
            relax_sites(search, style);
        }
        if (!can_pass || experiment_passes(search->experiment, current(search))) {
            char *changes =
                rewrite_in_words(search->original->expr, search->sites, is_by_hand(search));
            experiment_add_candidate(search->experiment, current(search), text_take(changes));
            return;
        }
    }
}

void search_rewritings(Experiment *experiment, const Subject *original) {
    g_autoptr(GArray) sites = rewrite_sites(original->expr);
    RewriteSearch search = {experiment, original, sites, 0};
    for (RewriteForm style = FORM_PRODUCT; style < FORM_COUNT; style++)
        search_style(&search, style);
}
