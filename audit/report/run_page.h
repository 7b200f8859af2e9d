// The sentences that the pages of a whole program's result share with other formats.
#pragma once

#include "report/report.h"
#include "result/run.h"

// "Not safe: fast breaks this run. loss gives 128 new NaNs."
const char *run_answer(const RunResult *result, const ProgramRow *program);

// What became of a kernel or of the whole, as a predicate: "gives 128 new NaNs".
const char *run_comparison_in_words(const RunComparison *comparison);

// "powf(-0.5, 2) gives nan, not 0.25, since the flag replaces powf with an intrinsic"
const char *guilt_in_words(const RunSite *site);
