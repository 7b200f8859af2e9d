#include "sweep/confirm.h"

#include "core/number.h"

// A witness, and what it is a witness of: a metric's maximum or a mark.
typedef struct {
    Witness *witness;
    bool of_mark;
    int index;
    size_t row;
} Claim;

static bool targets_of_build(const Runner *runner, Type judged, const Batch *batch, Target *targets,
                             GError **error) {
    Type type = runner->build->subject->signature.result;
    g_autofree uint64_t *results = g_new(uint64_t, batch->count);
    if (!runner_evaluate(runner, batch, results, error))
        return false;
    for (size_t row = 0; row < batch->count; row++)
        targets[row] = target_of_value(judged, value_of(type, column_get(type, results, row)));
    return true;
}

bool oracle_targets(const Oracle *oracle, const Signature *signature, const Batch *batch,
                    Target *targets, GError **error) {
    if (oracle->build)
        return targets_of_build(oracle->build, signature->result, batch, targets, error);
#pragma omp parallel for schedule(dynamic, 8) if (batch->count > 64)
    for (size_t row = 0; row < batch->count; row++) {
        Input input = batch_get(signature, batch, row);
        targets[row] = reference_settle(oracle->exact, &input);
        if (targets[row].slack == INFINITY)
            targets[row] = reference_refine(oracle->exact, &input);
    }
    return true;
}

static void add_claim(GArray *claims, Claim claim, size_t *rows) {
    if (claim.witness->rank == 0)
        return;
    // The maxima of a binade often fall on one input, which then takes one row.
    const Claim *last = claims->len ? &g_array_index(claims, Claim, claims->len - 1) : NULL;
    bool repeats = last && !memcmp(&last->witness->input, &claim.witness->input, sizeof(Input));
    claim.row = repeats ? last->row : (*rows)++;
    g_array_append_val(claims, claim);
}

static GArray *list_claims(Tally *tally, size_t *rows) {
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    for (int b = 0; b < tally_binade_count(tally); b++) {
        Binade *binade = &tally->binades[b];
        for (int metric = 0; binade->inputs && metric < METRIC_COUNT; metric++)
            add_claim(claims, (Claim){&binade->worst[metric], false, metric, 0}, rows);
        for (int mark = 0; binade->inputs && mark < LOCATED_MARK_COUNT; mark++)
            add_claim(claims, (Claim){&binade->cells[mark].witness, true, mark, 0}, rows);
    }
    return claims;
}

static bool holds_up(const Claim *claim, const Contender *contender, const Target *target,
                     uint64_t got) {
    const Signature *signature = &contender->tally->signature;
    Witness *witness = claim->witness;
    Verdict verdict =
        judge(signature->result, &contender->criteria, target, value_of(signature->result, got),
              circumstances_of(signature, &contender->criteria, &witness->input));
    witness->got = got;
    witness->want = bits_of(signature->result, target->want);
    witness->error = verdict.errors[claim->of_mark ? METRIC_ULP : claim->index];
    if (verdict.marks == MARK_BIT(MARK_UNSETTLED)) { // MPFR gave up, so the cheap figure stands
        witness->error = claim->of_mark ? NOT_COVERED : double_of_bits(witness->rank - 1);
        return true;
    }
    return claim->of_mark
               ? claim->index == MARK_UNSETTLED || (verdict.marks & MARK_BIT(claim->index))
               : witness->error >= 0;
}

static bool check_claims(const GArray *claims, const Contender *contender, const Target *targets,
                         const void *results, GError **error) {
    const Signature *signature = &contender->tally->signature;
    for (guint c = 0; c < claims->len; c++) {
        const Claim *claim = &g_array_index(claims, Claim, c);
        if (holds_up(claim, contender, &targets[claim->row],
                     column_get(signature->result, results, claim->row)))
            continue;
        const Build *build = contender->runner->build;
        g_autofree char *point = point_text(signature, &claim->witness->input, ",");
        return fail_measure(error,
                            "%s, %s build: the verdict at %s did not repeat under MPFR. Either the "
                            "code is not a function of its arguments, or mathaudit has a fault",
                            build->subject->name, build->variant->name, point);
    }
    return true;
}

bool confirm_witnesses(const Oracle *oracle, const Contender *contender, GError **error) {
    const Signature *signature = &contender->tally->signature;
    size_t rows = 0;
    g_autoptr(GArray) claims = list_claims(contender->tally, &rows);
    Batch batch = batch_new(signature, rows);
    for (guint c = 0; c < claims->len; c++) {
        const Claim *claim = &g_array_index(claims, Claim, c);
        batch_set(signature, &batch, claim->row, &claim->witness->input);
    }
    g_autofree uint64_t *results = g_new(uint64_t, rows);
    g_autofree Target *targets = g_new(Target, rows);
    bool confirmed = rows == 0 || (runner_evaluate(contender->runner, &batch, results, error) &&
                                   oracle_targets(oracle, signature, &batch, targets, error) &&
                                   check_claims(claims, contender, targets, results, error));
    batch_clear(&batch);
    return confirmed;
}
