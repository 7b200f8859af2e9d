// The parts of an audit's page.
#pragma once

#include "core/criteria.h"
#include "report/phrases.h"

// More subjects than this get a row each.
enum { MOST_IN_DETAIL = 4 };

// The results of one subject, less those of a second compiler that gave the same bits.
typedef struct {
    const json_t *document;
    GPtrArray *shown;
    const json_t *first;
    bool has_two_compilers;
    bool compilers_differ;
} SubjectView;

// An array of SubjectView, in the document's order.
GArray *subject_views(const json_t *document);

// "fast", or "fast (nvrtc)" where the compilers differ.
char *build_label(const SubjectView *view, const json_t *result);

// TONE_WARNING for a flushed result or the sign of a zero, else TONE_BAD.
Tone finding_tone(const json_t *finding);

// Whether the precise build has the very same finding, and so tells it for both.
bool is_told_of_precise(const json_t *result, const json_t *finding);

// "fast", or "precise and fast" for a finding that they share.
char *sharers_of(const SubjectView *view, const json_t *result, const json_t *finding);

// The end "from" or "below" of one of a result's "magnitudes".
double band_end(const json_t *band, const char *key);

// The largest error of a result's "magnitudes" that start in [from, below), and its findings there.
typedef struct {
    double error;
    uint64_t wrong;
    bool flatters; // another build has a larger error there only because it gets less wrong
} BandError;
BandError band_error(const SubjectView *view, const json_t *result, Metric metric, double from,
                     double below);

// Charts, which only HTML shows: those of one subject, and speed-up against error for many.
void add_subject_charts(Page *page, const SubjectView *view);
void add_gain_chart(Page *page, const GArray *views);

// Findings first, then accuracy beside throughput, then error by magnitude.
void add_subject_detail(Page *page, const SubjectView *view);

// A row for each subject, then the findings and the broken bounds.
void add_overview(Page *page, const GArray *views);

// What users must know to trust a result: caveats of the model, and unsettled inputs.
void add_reservations(Page *page, const SubjectView *view, const char *prefix);
void add_broken_bounds(Page *page, const SubjectView *view, const char *prefix);

// A result that has a throughput, or NULL; and the line that says if that was only recorded.
const json_t *timed_result(const SubjectView *view);
void add_throughput_source(Page *page, const json_t *result);
