// Replays every witness of a sweep, and has MPFR confirm what the cheap reference said of it.
#include "sweep/sweep.h"

#include "core/integer_judge.h"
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
    Type type = runner_result_type(runner);
    g_autofree uint64_t *results = g_new(uint64_t, batch->count);
    if (!runner_evaluate(runner, batch, results, error))
        return false;
    for (size_t row = 0; row < batch->count; row++)
        targets[row] = target_of_result(judged, type, column_get(type, results, row));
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

static bool holds_up(const Claim *claim, const SweptBuild *swept, const Target *target) {
    const Signature *signature = &swept->tally->signature;
    Witness *witness = claim->witness;
    Verdict verdict = judge_result(signature->result, &swept->criteria, target, witness->got,
                                   circumstances_of(signature, &swept->criteria, &witness->input));
    witness->error = verdict.errors[claim->of_mark ? METRIC_ULP : claim->index];
    if (verdict.marks == MARK_BIT(MARK_UNSETTLED)) { // MPFR gave up, so the cheap figure stands
        witness->error = claim->of_mark ? NOT_COVERED : double_of_bits(witness->rank - 1);
        return true;
    }
    return claim->of_mark
               ? claim->index == MARK_UNSETTLED || (verdict.marks & MARK_BIT(claim->index))
               : witness->error >= 0;
}

static bool check_claims(const GArray *claims, const SweptBuild *swept, const Target *targets,
                         GError **error) {
    const Signature *signature = &swept->tally->signature;
    FOR_EACH_ELEMENT (const Claim, claim, claims) {
        if (holds_up(claim, swept, &targets[claim->row]))
            continue;
        const Build *build = swept->runner->build;
        g_autofree char *point = point_text(signature, &claim->witness->input, ",");
        return fail_measure(error,
                            "%s, %s build: the verdict at %s did not repeat under MPFR. Either the "
                            "code is not a function of its arguments, or mathaudit has a fault",
                            build->subject->name, build->variant->name, point);
    }
    return true;
}

// Sets `got` and `want` of each claim's witness, and gives the targets by row, or NULL.
static Target *replay(const Oracle *oracle, const Runner *runner, const GArray *claims, size_t rows,
                      GError **error) {
    const Signature *signature = &runner->build->subject->signature;
    Batch batch = batch_new(signature, rows);
    FOR_EACH_ELEMENT (const Claim, claim, claims)
        batch_set(signature, &batch, claim->row, &claim->witness->input);
    g_autofree uint64_t *results = g_new(uint64_t, rows);
    g_autofree Target *targets = g_new0(Target, rows);
    bool sound =
        runner_evaluate(runner, &batch, results, error) &&
        (!oracle_is_set(oracle) || oracle_targets(oracle, signature, &batch, targets, error));
    batch_clear(&batch);
    for (guint c = 0; sound && c < claims->len; c++) {
        const Claim *claim = &g_array_index(claims, Claim, c);
        claim->witness->got = column_get(signature->result, results, claim->row);
        claim->witness->want = target_bits(signature->result, &targets[claim->row]);
    }
    return sound ? g_steal_pointer(&targets) : NULL;
}

static bool confirm_verdicts(const Oracle *oracle, const SweptBuild *swept, GError **error) {
    size_t rows = 0;
    g_autoptr(GArray) claims = list_claims(swept->tally, &rows);
    if (rows == 0)
        return true;
    g_autofree Target *targets = replay(oracle, swept->runner, claims, rows, error);
    return targets && check_claims(claims, swept, targets, error);
}

static bool replay_assertions(const Oracle *oracle, const SweptBuild *swept, GError **error) {
    size_t rows = 0;
    g_autoptr(GArray) claims = list_claims(swept->asserted, &rows);
    g_autofree Target *targets = rows ? replay(oracle, swept->runner, claims, rows, error) : NULL;
    return rows == 0 || targets;
}

bool confirm_witnesses(const Sweep *sweep, GError **error) {
    for (int b = 0; b < sweep->swept_count; b++) {
        const SweptBuild *swept = &sweep->swept[b];
        if ((oracle_is_set(&sweep->oracle) && !confirm_verdicts(&sweep->oracle, swept, error)) ||
            (sweep->assertion && !replay_assertions(&sweep->oracle, swept, error)))
            return false;
    }
    return true;
}
