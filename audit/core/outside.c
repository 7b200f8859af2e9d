// Special and negative inputs that lie outside a domain's ranges. They are tried all the same.

#include "core/sampling.h"

enum { ORDINARY_COMPANIONS = 12 };

static guint hash_input(gconstpointer key) {
    return (guint)input_hash(key);
}

static gboolean inputs_equal(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(Input)) == 0;
}

// The nth choice of values for all arguments, each within its range: notable ones, then draws.
static Input companions(const Domain *domain, int nth) {
    Input input = {{0}};
    for (int a = 0; a < domain->signature.arity; a++) {
        uint64_t random = random_at((uint64_t)a, (uint64_t)nth);
        if (axis_is_free(&domain->axes[a]))
            input.bits[a] = nth < MIN(domain->notable_count[a], MAX_SPECIALS)
                                ? domain->notables[a][nth]
                                : draw_by_value(&domain->axes[a], domain->by_value[a], random);
    }
    complete_input(domain, &input);
    return input;
}

static void add_probes(const Domain *domain, int argument, uint64_t bits, GHashTable *seen) {
    for (int nth = 0; nth < MAX_SPECIALS + ORDINARY_COMPANIONS; nth++) {
        Input input = companions(domain, nth);
        for (int a = 0; a < domain->signature.arity; a++)
            if (axis_root(domain->axes, a) == argument)
                input.bits[a] = bits;
        g_hash_table_add(seen, g_memdup2(&input, sizeof input));
    }
}

GArray *outside_inputs(const Domain *domain) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(hash_input, inputs_equal, g_free, NULL);
    for (int a = 0; a < domain->signature.arity; a++) {
        const Axis *axis = &domain->axes[a];
        uint64_t specials[MAX_SPECIALS];
        int count = axis->kind == AXIS_TIED ? 0 : special_values(axis->type, specials);
        for (int s = 0; s < count; s++)
            if (!axis_holds(axis, specials[s]))
                add_probes(domain, a, specials[s], seen);
    }
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, seen);
    for (gpointer input = NULL; g_hash_table_iter_next(&iterator, &input, NULL);)
        g_array_append_vals(inputs, input, 1);
    return inputs;
}
