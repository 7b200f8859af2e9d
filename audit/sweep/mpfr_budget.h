// An exact value that no precision settles, as when an identity makes it zero, costs a thousand
// times an ordinary one. Where a domain is full of them, only a share of its hard inputs is tried
// and the others count as unsettled at once. The inputs alone decide which, so shards agree.
#pragma once

#include "core/domain.h"
#include "reference/tiers.h"

typedef struct {
    uint64_t one_in; // 0 if every input may go to MPFR
    Tier tier_of_others;
} MpfrBudget;

// Tries a few inputs, spread over the whole domain.
MpfrBudget mpfr_budget_for(const Reference *reference, const Domain *domain);

// Whether this input may go on from the tier that it has reached.
bool mpfr_budget_allows_more(MpfrBudget budget, Tier reached, const Input *input);

// Keeps those of the batch's listed rows that may not go to MPFR, and gives how many they are.
size_t mpfr_budget_refuses(MpfrBudget budget, const Signature *signature, const Batch *batch,
                           uint16_t *rows, size_t count);
