#include "sweep/mpfr_budget.h"

enum { PILOT_INPUTS = 256 };

// About a second of MPFR's failures.
#define MOST_FAILURES 0x1p14

MpfrBudget mpfr_budget_for(const Reference *reference, const Domain *domain) {
    if ((double)domain->count <= 2 * MOST_FAILURES)
        return (MpfrBudget){0};
    const Type type = domain->signature.result;
    int hard = 0;
    int unsettled = 0;
    Batch single = batch_new(&domain->signature, 1);
    for (uint64_t n = 0; n < PILOT_INPUTS; n++) {
        Input input = domain_input(domain, multiply_high(random_at(0, n), domain->count));
        Estimate estimate = {0, INFINITY};
        batch_set(&domain->signature, &single, 0, &input);
        if (type != TYPE_F64)
            reference_estimate(reference, &single, &estimate.value, &estimate.radius);
        Tier tier = TIER_NONE;
        Target target = reference_climb(reference, type, &input, estimate, slack_tolerance(type),
                                        TIER_REFINED, &tier);
        hard += tier == TIER_REFINED;
        unsettled +=
            target.slack == INFINITY &&
            reference_next_tier(reference, type, &input, estimate, &tier).slack == INFINITY;
    }
    batch_clear(&single);
    double one_in = (double)domain->count * unsettled / PILOT_INPUTS / MOST_FAILURES;
    bool refining_pays = type == TYPE_F64 || hard > 2 * unsettled;
    return (MpfrBudget){one_in > 2 ? (uint64_t)one_in : 0,
                        refining_pays ? TIER_REFINED : TIER_ESTIMATE};
}

bool mpfr_budget_allows_more(MpfrBudget budget, Tier reached, const Input *input) {
    return reached < TIER_SETTLED && (budget.one_in == 0 || reached < budget.tier_of_others ||
                                      input_hash(input) % budget.one_in == 0);
}

// As input_hash(), a column at a time, so that the rows' multiplications overlap.
VECTORIZED size_t mpfr_budget_refuses(MpfrBudget budget, const Signature *signature,
                                      const Batch *batch, uint16_t *rows, size_t count) {
    enum { AT_ONCE = 64 };
    size_t kept = 0;
    for (size_t start = 0; start < count; start += AT_ONCE) {
        size_t part = MIN(AT_ONCE, count - start);
        uint64_t hashes[AT_ONCE] = {0};
        for (int a = 0; a < MAX_ARGUMENTS; a++) {
            for (size_t n = 0; a < signature->arity && n < part; n++)
                hashes[n] +=
                    column_get(signature->arguments[a], batch->columns[a], rows[start + n]);
            for (size_t n = 0; n < part; n++)
                hashes[n] = mix(hashes[n]);
        }
        for (size_t n = 0; n < part; n++) {
            rows[kept] = rows[start + n];
            kept += hashes[n] % budget.one_in != 0;
        }
    }
    return kept;
}
