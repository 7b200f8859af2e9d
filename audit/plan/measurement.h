// Sweeps one subject's builds by one compiler, and sets down what each showed.
#pragma once

#include "plan/file_inputs.h"
#include "plan/plan.h"

// The sweep, and the same builds over the inputs outside it.
typedef struct {
    Sweep inside;
    Sweep outside;
    Census censuses[MAX_BUILDS];
    double seconds;
    FileSurvey file;
    json_t *outside_faults;
} Measurement;

// `runners` are those of each variant. `assertion` may be NULL.
void measurement_init(Measurement *measurement, const Plan *plan, const Domain *domain,
                      const Runner *runners, const Assertion *assertion, Progress progress);
void measurement_clear(Measurement *measurement);

// `earlier` is the same measurement by another compiler, or NULL.
bool measurement_take(Measurement *measurement, const Measurement *earlier, const Request *request,
                      GError **error);

json_t *measurement_result(const Plan *plan, const Measurement *measurement, int build);

// Sweeps the request's file of inputs, or else the stretch and then its search.
bool sweep_requested(Sweep *sweep, const Request *request, FileSurvey *file, double *seconds,
                     GError **error);

// How many inputs fail in each other way that ptxas may compile a build. NULL if it has no caveat.
json_t *readings_value(const Measurement *measurement, int build, const Request *request);
