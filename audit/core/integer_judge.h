// Judges results of integer, bool and 8-bit floating type: each is the wanted code or a changed
// one. It runs on the host only. Each function takes a floating type too, and hands it to
// core/judge.h.
#pragma once

#include "core/judge.h"

// No finding of a float can befall an integer, so a tally holds its changes in the first one's
// place. Limits must tell the two apart: there it is a kind of its own, with a name.
#define MARK_INTEGER_CHANGE MARK_SPURIOUS_NAN
#define KIND_INTEGER_CHANGE ((Mark)KIND_COUNT)
enum { NAMED_KIND_COUNT = KIND_COUNT + 1 };
extern const char *const kind_names[NAMED_KIND_COUNT + 1];

// What a finding's mark stands for in the tally of a result of this type.
Mark kind_of_mark(Type result, Mark mark);

// Another build's result, of the type `own`, taken as exact. An integer is `want + offset`, so that
// none of 64 bits is lost.
Target target_of_result(Type judged, Type own, uint64_t bits);

// The code of an 8-bit float that has this value, or else of the nearest finite one.
uint64_t fp8_holding(Type type, double value);

// What --out-type stores for a value between `low` and `high`: unsettled if that depends on which.
// An 8-bit float rounds to nearest, and an integer of up to 32 bits toward zero. Both saturate.
Target target_of_stored(Type type, double low, double high);

// The wanted result.
uint64_t target_bits(Type type, const Target *target);

// The bit of a result's finding in the kinds of Limits, or 0.
uint32_t kind_of_result(Type type, const Target *target, uint64_t got);

// A changed integer breaks every limit on accuracy, unless the change is allowed or is within
// --max-abs: ULP, relative errors and a float's findings say nothing of a wrong index.
// An 8-bit float may also be within --max-rel, or within --max-ulp codes.
Verdict judge_result(Type type, const Criteria *criteria, const Target *target, uint64_t got,
                     Circumstances input);
