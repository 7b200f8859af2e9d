#include "plan/oracle.h"

#include "ptx/inventory.h"

Build oracle_build(const Plan *plan, const Subject *subject, Compiler compiler) {
    const Request *request = plan->request;
    if (request->digest_only || (!request->against && subject->reference))
        return (Build){0};
    if (request->against)
        return (Build){.subject = subject, .variant = request->against, .compiler = compiler};
    if (subject->in_double)
        return (Build){
            .subject = subject->in_double, .variant = plan->precise, .compiler = compiler};
    return (Build){.subject = subject, .variant = plan->unfused, .compiler = compiler};
}

Oracle plan_oracle(const Plan *plan, const Runner *runner) {
    size_t group = (size_t)(runner - plan->runners) / plan->request->variants->len;
    const Runner *oracle = &plan->oracles[group];
    if (oracle->build)
        return (Oracle){.build = oracle};
    return (Oracle){.exact = plan->request->digest_only ? NULL : runner->build->subject->reference};
}

const char *oracle_name(const Oracle *oracle, const Subject *subject) {
    if (!oracle->build)
        return oracle->exact ? "exact" : NULL;
    const Build *build = oracle->build->build;
    return build->subject == subject ? build->variant->name : "user";
}

static char *places_of(const Inventory *inventory) {
    enum { MOST_PLACES = 6 };
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *text = g_string_new(NULL);
    const GArray *operations = inventory->operations;
    for (guint o = 0; o < operations->len && g_hash_table_size(seen) <= MOST_PLACES; o++) {
        const Operation *operation = &g_array_index(operations, Operation, o);
        Place place = operation->origin.place;
        if (!is_written_by_hand(operation) || may_be_libdevice(inventory, operation))
            continue;
        g_autofree char *file = g_path_get_basename(place.file);
        char *item =
            g_strdup_printf("approximate %s at %s:%d", operation->function, file, place.line);
        if (g_hash_table_add(seen, item))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                                   g_hash_table_size(seen) > MOST_PLACES ? "and more" : item);
    }
    return g_string_free(text, FALSE);
}

void note_approximate_oracle(const Plan *plan) {
    const Build *build = plan->oracles[0].build;
    if (!build || !build->subject->path || variant_mode(build->variant).intrinsics ||
        variant_mode(build->variant).approx_div || variant_mode(build->variant).ftz)
        return;
    Provenance provenance = {.folder = "/", .file = build->subject->path};
    g_autofree char *root = build_symbol(build, "subject");
    g_autoptr(Inventory) inventory = inventory_read(build->ptx, &provenance, root, NULL, NULL);
    g_autofree char *places = inventory ? places_of(inventory) : NULL;
    if (!places || !*places)
        return;
    bool is_users = build->subject != plan->request->subjects->pdata[0];
    g_ptr_array_add(
        plan->notes,
        g_strdup_printf("the %s build holds hand-written intrinsics too (%s), so their "
                        "error goes unseen. Give --reference a version in double without them",
                        is_users ? "reference's" : build->variant->name, places));
}
