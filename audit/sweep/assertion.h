// A user's condition on the result `r` and the arguments, judged at every input.
// Its tallies mark with MARK_OVER_LIMIT where it is false, and MARK_UNSETTLED where it is
// undecided.
#pragma once

#include "reference/enclosure.h"
#include "sweep/sweep.h"

Assertion *assertion_new(const char *text, const Subject *subject, GError **error);

// Refuses one that compares with NaN, or that no result of this type could make false.
bool check_condition_can_fail(const Expr *expr, const Reference *reference, Type result,
                              GError **error);

// The condition as the GPU runs it, or NULL if it is too long for that.
const Program *assertion_program(const Assertion *assertion);

// The types of the condition's arguments, with this one for the result, and their columns.
Signature assertion_signature(const Assertion *assertion, Type result);
Batch assertion_columns(const Assertion *assertion, const Batch *inputs, void *results);

// What that program's arguments stand for, given what the subject's do.
Bindings assertion_bindings(const Assertion *assertion, const Bindings *subject);

// One thread's share of a sweep that has an assertion.
typedef struct AssertionJudge AssertionJudge;

AssertionJudge *assertion_judge_new(const Sweep *sweep);

// `results` are as for host_judge_batch().
void assertion_judge_batch(AssertionJudge *judge, const Batch *batch, void *const *results,
                           bool is_run);

// Merges its tallies into the swept builds' and frees it. One thread at a time may call it.
void assertion_judge_finish(AssertionJudge *judge);

enum { BLOCK_ROWS = 512 };

// Decides a condition for a whole block at once.
// TRUTH_UNKNOWN if the rows may differ, or the program does more than compare, add and multiply.
Truth block_truth(const Program *program, const Signature *signature, const Batch *block);
