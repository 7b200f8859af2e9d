// Where another build stands in for the exact value, what is wrong in it too goes unseen. These
// checks add a note to the plan when they can tell that something is.
#include "plan/plan.h"

#include "compile/nvcc.h"
#include "compile/toolkit.h"
#include "core/number.h"
#include "core/strings.h"
#include "ptx/inventory.h"

static Inventory *inventory_of(const Build *build) {
    const char *toolkit = toolkit_include_dir();
    Provenance provenance = {.folder = "/", .file = build->subject->path, .toolkit = toolkit};
    return inventory_read(build->ptx, &provenance, build_symbol(build, "subject"), NULL, NULL);
}

CodePlace *source_place(const Build *build) {
    if (!build->subject->path)
        return NULL;
    g_autoptr(Inventory) inventory = inventory_of(build);
    Place place = {build->subject->path, 1};
    for (guint p = inventory ? inventory->places->len : 0; p-- > 0;)
        if (g_file_test(g_array_index(inventory->places, Place, p).file, G_FILE_TEST_IS_REGULAR))
            place = g_array_index(inventory->places, Place, p);
    g_autofree char *here = resolved_path(".", ".");
    return RECORD(CodePlace, text_take(path_shown(here, place.file)), place.line);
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
    g_autoptr(Inventory) inventory = inventory_of(build);
    g_autofree char *places = inventory ? places_of(inventory) : NULL;
    if (!places || !*places)
        return;
    bool is_users = build->subject == plan->request->subjects[0]->in_double;
    PLAN_NOTE(plan,
              "the %s build holds hand-written intrinsics too (%s), so their "
              "error goes unseen. Give --reference a version in double without them",
              is_users ? "reference's" : build->variant->name, places);
}

void note_present_headers(const Plan *plan) {
    const Revision *revision = plan->request->revision;
    const Build *build = plan->oracles[0].build;
    if (!revision || !build || !build->compiled.preprocessed)
        return;
    g_autoptr(GArray) passages = passages_of(build->compiled.preprocessed, "/");
    const char **files = NULL;
    for (guint p = 0; p < passages->len; p++) {
        const char *file = g_array_index(passages, Passage, p).file;
        if (path_is_within(file, revision->root) && !path_is_within(file, revision->folder) &&
            g_file_test(file, G_FILE_TEST_IS_REGULAR))
            list_add_once(&files, text_take(path_shown(revision->root, file)));
    }
    if (files)
        PLAN_NOTE(plan,
                  "the earlier source includes %s as it is now, so a change there goes unseen: git "
                  "does not hold it at %s, or it is included by an absolute path",
                  text_join(", ", files), revision->name);
}

static Batch spread_over(const Domain *domain) {
    enum { MOST_ROWS = 1024 };
    Batch batch = batch_new(&domain->signature, MIN(domain->count, MOST_ROWS));
    for (size_t row = 0; row < batch.count; row++) {
        Input input =
            domain_input(domain, stratified(domain->count, batch.count, row, random_at(0, row)));
        batch_set(&domain->signature, &batch, row, &input);
    }
    return batch;
}

static bool is_finite_input(const Signature *signature, const Input *input) {
    for (int a = 0; a < signature->arity; a++)
        if (!isfinite(value_of(signature->arguments[a], input->bits[a])))
            return false;
    return true;
}

static void note_plainest_nan(const Plan *plan, const Build *build, const Batch *inputs,
                              const void *results) {
    const Signature *signature = &build->subject->signature;
    Witness plainest = {0};
    for (size_t row = 0; row < inputs->count; row++) {
        Input input = batch_get(signature, inputs, row);
        uint64_t rank = plainness_rank(signature, -1, &input);
        if (isnan(column_value(signature->result, results, row)) &&
            is_finite_input(signature, &input) && outranks(rank, &input, &plainest))
            plainest = (Witness){.rank = rank, .input = input};
    }
    if (plainest.rank == 0)
        return;
    g_autofree char *point = point_text(signature, &plainest.input, ",");
    PLAN_NOTE(plan,
              "the %s build of %s itself gives NaN at finite inputs such as %s, and a NaN there is "
              "no finding. If it is not meant, give --reference, or audit the formula with --expr",
              build->variant->name, build->subject->name, point);
}

bool note_nan_oracle(const Plan *plan, const Sweep *sweep, const Batch *sample, GError **error) {
    const Runner *oracle = sweep->oracle.build;
    if (!oracle || oracle->build->variant != plan->unfused)
        return true;
    Batch spread = sample->count ? (Batch){0} : spread_over(sweep->domain);
    const Batch *inputs = sample->count ? sample : &spread;
    g_autofree uint64_t *results = g_new(uint64_t, inputs->count);
    Fault fault = {0}; // at another shard's input, which is for that shard to report
    bool sound = runner_attempt(oracle, inputs, results, &fault, error);
    if (sound && !fault.kind)
        note_plainest_nan(plan, oracle->build, inputs, results);
    batch_clear(&spread);
    return sound;
}
