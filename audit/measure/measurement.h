// The steps of an audit, for one subject's builds by one compiler.
#pragma once

#include "measure/file_inputs.h"
#include "plan/plan.h"

// The sweep, and the same builds over the inputs outside it.
typedef struct {
    Sweep inside;
    Sweep outside;
    Census censuses[MAX_BUILDS];
    double seconds;
    FileSummary file;
    OutsideFaults *outside_faults;
} Measurement;

// `runners` are those of each variant. `assertion` may be NULL.
void measurement_init(Measurement *measurement, const Plan *plan, const Domain *domain,
                      const Runner *runners, const Assertion *assertion, Progress progress);
void measurement_clear(Measurement *measurement);

// `earlier` is the same measurement by another compiler, or NULL.
bool measurement_take(Measurement *measurement, const Measurement *earlier, const Request *request,
                      GError **error);

Result *measurement_result(const Plan *plan, const Measurement *measurement, int build);

// Sweeps the request's file of inputs, or else its share of the domain and then its search.
bool sweep_requested(Sweep *sweep, const Request *request, FileSummary *file, double *seconds,
                     GError **error);

// How many inputs fail in each other way that ptxas may compile a build. NULL if it has no caveat.
ReadingCounts **sweep_other_readings(const Sweep *sweep, int build, const Request *request);

// The swept build that was compiled with the default floating-point flags, or NULL.
const SweptBuild *precise_swept(const Sweep *sweep);

// For the findings of `result` that are more than the precise build's, but whose witness that build
// may get wrong too: runs the two again, side by side, until it finds one against the flags alone.
bool search_own_witnesses(const Sweep *sweep, const SweptBuild *swept, Result *result,
                          GError **error);

// Sets the `ordinary` of each swept build's result, unless all of its inputs are.
bool add_ordinary(const Sweep *sweep, const Request *request, Result **results, GError **error);

// Sets the `map` of each swept build's result, if the sweep is judged and two arguments are free.
bool add_error_maps(const Sweep *sweep, uint64_t seed, Result **results, GError **error);

// Sets the `throughput` of each runner's result. `sample` holds the inputs to time, or none if they
// are to be drawn from the domain.
bool add_throughputs(const Plan *plan, const Runner *runners, const Domain *domain,
                     const Batch *sample, Result **results, GError **error);
