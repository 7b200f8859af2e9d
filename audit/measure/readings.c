// Sweeps builds that have an emulator caveat again, read each other way that ptxas may compile
// them.
#include "measure/measurement.h"

static OptionalCount failures_of(const Tally *tally) {
    return tally ? KNOWN_COUNT(tally_count(tally, MARK_OVER_LIMIT) +
                               tally_count(tally, MARK_UNSETTLED))
                 : (OptionalCount){0};
}

// A reading that cannot be run, be it that it hangs or that the inputs were a pipe, has no counts.
static ReadingCounts *sweep_reading(const Sweep *own, int build, int reading, int oracle_reading,
                                    const Request *request) {
    const Signature *signature = &own->domain->signature;
    g_autofree Tally *tally = tally_new(signature, own->domain->lead);
    g_autofree Tally *asserted = own->assertion ? tally_new(signature, own->domain->lead) : NULL;
    Runner runner = {0};
    Runner oracle = {0};
    Sweep sweep = *own;
    sweep.swept_count = 1;
    sweep.swept[0] = (SweptBuild){&runner, own->swept[build].criteria, tally, asserted};
    sweep.oracle.build = oracle_reading ? &oracle : own->oracle.build;
    sweep.progress = (Progress){0};
    sweep.censuses = NULL;
    FileSummary file = {0};
    bool ran = (!request->inputs || g_file_test(request->inputs, G_FILE_TEST_IS_REGULAR)) &&
               runner_load_reading(&runner, own->swept[build].runner, reading, NULL) &&
               (!oracle_reading ||
                runner_load_reading(&oracle, own->oracle.build, oracle_reading, NULL)) &&
               sweep_requested(&sweep, request, &file, &(double){0}, NULL);
    file_summary_clear(&file);
    runner_clear(&runner);
    runner_clear(&oracle);
    return RECORD(ReadingCounts, failures_of(ran ? tally : NULL),
                  failures_of(ran ? asserted : NULL));
}

ReadingCounts **sweep_other_readings(const Sweep *sweep, int build, const Request *request) {
    const Runner *runner = sweep->swept[build].runner;
    const Runner *oracle = sweep->oracle.build;
    // Reading 1 takes every caveat the other way, and is the only one tried of the oracle.
    int oracle_readings = oracle && oracle->other_readings > 0;
    ReadingCounts **readings = NULL;
    for (int own = 0; own <= runner->other_readings; own++)
        for (int other = !own; other <= oracle_readings; other++)
            APPEND(readings, sweep_reading(sweep, build, own, other, request));
    return readings;
}
