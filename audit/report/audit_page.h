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

// Findings first, then accuracy beside throughput, then error by magnitude.
void add_subject_detail(Page *page, const SubjectView *view);

// A row for each subject, then the findings and the broken bounds.
void add_overview(Page *page, SubjectView **views);

// What users must know to trust a result: caveats, unsettled inputs and broken bounds.
void add_subject_warnings(Page *page, const SubjectView *view, const char *prefix);

// A throughput of the subject, or NULL; and the line that says if one was only recorded.
const Throughput *any_throughput(const SubjectView *view);
void add_throughput_source(Page *page, const Throughput *throughput);
