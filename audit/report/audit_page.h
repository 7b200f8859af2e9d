// The parts of an audit's page, which its text and its charts share.
#pragma once

#include "report/phrases.h"

// More subjects than this get a row each.
enum { MOST_IN_DETAIL = 4 };

// The results of one subject, less those of a second compiler that gave the same bits.
typedef struct {
    const Audit *audit;
    const Result **shown;
    const Result *first;
    bool has_two_compilers;
    bool compilers_differ;
} SubjectView;

SubjectView **subject_views(const Audit *audit);

bool is_precise(const Result *result);

// "fast", or "fast (nvrtc)" where the compilers differ.
const char *build_label(const SubjectView *view, const Result *result);

// TONE_WARNING for a flushed result or the sign of a zero, else TONE_BAD.
Tone finding_tone(const Finding *finding);

// Whether the precise build has the very same finding, and so reports it for both.
bool is_shared_with_precise(const Result *result, const Finding *finding);

// "fast", or "precise and fast" for a finding that they share.
const char *builds_with_finding(const SubjectView *view, const Result *result,
                                const Finding *finding);

// The magnitudes of a band are [from, below).
typedef struct {
    double from, below;
} BandEnds;
BandEnds band_ends(const MagnitudeBand *band);
double band_maximum(const MagnitudeBand *band, Metric metric);

// The largest error of a result's bands that start between the ends, and its findings there.
typedef struct {
    double error;
    uint64_t wrong;
    bool is_flattering; // another build has a larger error there only because it gets less wrong
} BandError;
BandError band_error(const SubjectView *view, const Result *result, Metric metric, BandEnds ends);

// Charts, which only HTML shows: those of one subject, and speed-up against error for many.
void add_subject_charts(Page *page, const SubjectView *view);
void add_gain_chart(Page *page, SubjectView **views);

// From best to worst. "Anyway" is where the precise build is no better.
typedef enum {
    SAFETY_SAFE,
    SAFETY_NEARLY_SAFE,   // it only flushes subnormal results, or changes the sign of a zero
    SAFETY_ORDINARY_ONLY, // it is wrong or inaccurate at extreme inputs
    SAFETY_INACCURATE_ANYWAY,
    SAFETY_LESS_ACCURATE,
    SAFETY_UNDECIDED,
    SAFETY_BROKEN_ANYWAY,
    SAFETY_BROKEN,
} Safety;

typedef struct {
    Safety safety;
    const Result *result;
    const Finding *finding; // that decides, or NULL
} Assessment;

// Of the subject's worst build other than precise, if it has one.
Assessment assess_subject(const SubjectView *view);
Tone safety_tone(Safety safety);

// These fall back on all inputs, for a result that does not tell the ordinary ones apart.
Finding **ordinary_findings(const Result *result);
double ordinary_error(const Result *result, Metric metric);

// The precise build by the same compiler, or NULL.
const Result *precise_beside(const SubjectView *view, const Result *result);

// The verdict, the gain and the next step; and what the short page shows under them.
void add_audit_answer(Page *page, const Document *document);
void add_subject_in_short(Page *page, const SubjectView *view);

// Parts that the short page and the detailed one share.
void add_compilers(Page *page, const SubjectView *view, bool also_if_equal);
void add_no_findings(Page *page, const SubjectView *view);
void add_outside_faults(Page *page, const Result *result);
void add_integer_changes(Page *page, const SubjectView *view);
void add_ordinary_errors(Page *page, const SubjectView *view);
void add_ordinary_meaning(Page *page, const Result *result);

// Findings first, then accuracy beside throughput, then error by magnitude.
void add_subject_detail(Page *page, const SubjectView *view);

// A row for each subject, then the findings and the broken bounds.
void add_overview(Page *page, SubjectView **views);

// What users must know to trust a result: caveats, unsettled inputs and broken bounds.
void add_subject_warnings(Page *page, const SubjectView *view, const char *prefix);

// A throughput of the subject, or NULL.
const Throughput *any_throughput(const SubjectView *view);

// Where the throughputs come from: in short, and as a line for each source but measurement.
const char *throughput_sources(const Audit *audit);
void add_throughput_source(Page *page, const Audit *audit);

// One build among implementations that are compared.
typedef struct {
    const char *name, *build;
    const Result *result;
    Standing standing;
} RivalRow;

// The whole page of an audit that has rivals, and its chart in HTML.
void rivals_page(Page *page, const Document *document);
void add_rivals_chart(Page *page, RivalRow **rows);
