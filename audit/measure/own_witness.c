// Finds a witness against a build's flags: an input that it gets wrong and the precise build right.
#include "measure/measurement.h"

#include "core/integer_judge.h"
#include "core/sampling.h"
#include "result/summary.h"
#include "sweep/sweep.h"

// A larger sweep is searched in runs that are spread over it.
enum { RUN_ROWS = 4096, MOST_RUNS = 4096, MOST_JUDGED_IN_RUN = 4 };

const SweptBuild *precise_swept(const Sweep *sweep) {
    for (int b = 0; b < sweep->swept_count; b++) {
        FloatMode mode = variant_mode(sweep->swept[b].runner->build->variant);
        if (mode.fma && !mode.intrinsics && !mode.ftz && !mode.approx_div && !mode.approx_sqrt)
            return &sweep->swept[b];
    }
    return NULL;
}

static uint32_t finding_bit(Type type, const Target *target, uint64_t got) {
    return judge_result(type, &(Criteria){.limits = LIMITS_NONE}, target, got, (Circumstances){0})
               .marks &
           KIND_BITS;
}

// `own` and `precise` are the two builds' results for the batch. Leaves the witness without a rank
// if there is none.
static bool search_run(const Sweep *sweep, const Batch *batch, const void *own, const void *precise,
                       Mark kind, Witness *witness, GError **error) {
    const Signature *signature = &sweep->domain->signature;
    Type type = signature->result;
    for (size_t row = 0, judged = 0; row < batch->count && judged < MOST_JUDGED_IN_RUN; row++) {
        uint64_t got = column_get(type, own, row);
        uint64_t other = column_get(type, precise, row);
        if (got == other ||
            (type_is_float(type) && !classify(type, value_of(type, got), value_of(type, other))))
            continue;
        judged++;
        Batch single = batch_part(signature, batch, row, 1);
        Target target;
        if (!oracle_targets(&sweep->oracle, signature, &single, &target, error))
            return false;
        if (finding_bit(type, &target, got) == MARK_BIT(kind) &&
            !finding_bit(type, &target, other)) {
            *witness = (Witness){.rank = 1,
                                 .input = batch_get(signature, batch, row),
                                 .got = got,
                                 .want = target_bits(type, &target)};
            break;
        }
    }
    return true;
}

static bool search_kind(const Sweep *sweep, const Runner *own, const Runner *precise, Mark kind,
                        Witness *witness, GError **error) {
    uint64_t stride = MAX(RUN_ROWS, sweep->count / MOST_RUNS);
    Batch batch = batch_new(&sweep->domain->signature, RUN_ROWS);
    g_autofree uint64_t *results = g_new(uint64_t, 2 * (size_t)RUN_ROWS);
    bool sound = true;
    for (uint64_t done = 0; sound && !witness->rank && done < sweep->count; done += stride) {
        domain_fill(sweep->domain, sweep->first + done, MIN(RUN_ROWS, sweep->count - done), &batch);
        sound = runner_evaluate(own, &batch, results, error) &&
                runner_evaluate(precise, &batch, results + RUN_ROWS, error) &&
                search_run(sweep, &batch, results, results + RUN_ROWS, kind, witness, error);
    }
    batch_clear(&batch);
    return sound;
}

bool search_own_witnesses(const Sweep *sweep, const SweptBuild *swept, Result *result,
                          GError **error) {
    const Signature *signature = &sweep->domain->signature;
    const SweptBuild *precise = precise_swept(sweep);
    for (Mark kind = 0; precise && (int)kind < KIND_COUNT; kind++) {
        Finding *finding = finding_of_kind(result->findings, kind_of_mark(signature->result, kind));
        uint64_t shared = tally_count(precise->tally, kind);
        if (!finding || !finding->witness_may_be_shared || shared == 0 ||
            tally_count(swept->tally, kind) <= shared)
            continue;
        Witness witness = {0};
        if (!search_kind(sweep, swept->runner, precise->runner, kind, &witness, error))
            return false;
        finding->witness_may_be_shared = !witness.rank;
        if (witness.rank)
            finding->witness = witness_in_text(signature, &witness, result->replay);
    }
    return true;
}
