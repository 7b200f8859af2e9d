// Picks out the inputs that no tier within the budget could settle, without trying each.
#include "sweep/host_judge.h"

#include "reference/columns.h"
#include "reference/real.h"

// Lists the rows at which no result can be judged by a ball with a radius of at least `floors`:
// either it leaves the sign open, or it is too large a share of any error that they can have.
VECTORIZED static size_t list_hopeless(const HostJudge *judge, const double *floors,
                                       uint16_t *rows) {
    const Type type = judge->sweep->domain->signature.result;
    const size_t count = judge->rows.count;
    const double least = power_of_two(type_min_exponent(type));
    const double most = power_of_two(type_max_exponent(type));
    double sizes[VECTOR_ROWS];
    for (size_t row = 0; row < count; row++)
        sizes[row] = least;
    for (int b = 0; b < judge->sweep->swept_count; b++)
        for (size_t first = 0; first < count; first += COLUMN_ROWS) {
            Column results;
            size_t part = MIN(COLUMN_ROWS, count - first);
            column_load(type, judge->results[b], first, part, results);
            for (size_t row = 0; row < part; row++) // a NaN stays
                sizes[first + row] = choose(!(fabs(results[row]) <= sizes[first + row]) &
                                                (sizes[first + row] < INFINITY),
                                            fabs(results[row]), sizes[first + row]);
        }
    size_t listed = 0;
    for (size_t row = 0; row < count; row++) {
        double size = fabs(judge->values[row]);
        double radius = judge->radii[row];
        bool lacks_sign = (radius > size) & (floors[row] >= radius * (1 - 0x1p-30));
        bool is_vague =
            (size + radius < most) & (radius > 0) &
            (floors[row] > 1.01 * slack_tolerance(TYPE_F32) * (sizes[row] + size + radius));
        rows[listed] = (uint16_t)row;
        listed += lacks_sign | is_vague;
    }
    return listed;
}

void host_judge_give_up(HostJudge *judge, bool is_run) {
    const Signature *signature = &judge->sweep->domain->signature;
    const MpfrBudget budget = judge->sweep->oracle.budget;
    if (!judge->given_up)
        return;
    uint16_t rows[VECTOR_ROWS];
    size_t count = list_hopeless(
        judge, budget.tier_of_others == TIER_ESTIMATE ? judge->radii : judge->floors, rows);
    count = mpfr_budget_refuses(budget, signature, &judge->rows, rows, count);
    for (size_t n = 0; n < count; n++)
        judge->is_given_up[rows[n]] = true;
    // The ends of a run of one argument give its hull and its witness.
    if (is_run && signature->arity == 1 && count > 2) {
        uint64_t first = column_get(TYPE_F32, judge->rows.columns[0], 0);
        Binade *binade = &judge->given_up->binades[binade_of(TYPE_F32, first)];
        binade->inputs += count - 2;
        binade->cells[MARK_UNSETTLED].count += count - 2;
        rows[1] = rows[count - 1];
        count = 2;
    }
    for (size_t n = 0; n < count; n++) {
        Input input = batch_get(signature, &judge->rows, rows[n]);
        tally_add_ranked(judge->given_up, &input, MARK_BIT(MARK_UNSETTLED),
                         (uint64_t[METRIC_COUNT]){0});
    }
}
