// The sentences that the pages of a whole program's result share with other formats.
#pragma once

#include "report/report.h"
#include "result/run.h"

// "Not safe: fast breaks this run. loss gives 128 new NaNs."
const char *run_answer(const RunResult *result, const ProgramRow *program);

// That of the worst variant, or the limit that is broken.
const char *run_summary(const RunResult *result);
Tone run_tone(RunVerdict verdict);

// Each guilty line with its operands, its source and a command.
void add_guilty_line(Page *page, const RunSite *site);

// What became of a kernel or of the whole, as a predicate: "gives 128 new NaNs".
const char *run_comparison_in_words(const RunComparison *comparison);
