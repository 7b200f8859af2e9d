// The parts of an audit's page.
#pragma once

#include "report/phrases.h"

// The results of one subject, less those of a second compiler that gave the same bits.
typedef struct {
    GPtrArray *shown;
    const json_t *first;
    bool has_two_compilers;
    bool compilers_differ;
} SubjectView;

// An array of SubjectView, in the document's order.
GArray *subject_views(const json_t *document);

// "fast", or "fast (nvrtc)" where the compilers differ.
char *build_label(const SubjectView *view, const json_t *result);

// Findings first, then accuracy beside throughput, then error by magnitude.
void add_subject_detail(Page *page, const SubjectView *view);

// A row for each subject, then the findings and the broken bounds.
void add_overview(Page *page, const GArray *views);

// What users must know to trust a result: caveats of the model, and unsettled inputs.
void add_reservations(Page *page, const SubjectView *view, const char *prefix);
void add_broken_bounds(Page *page, const SubjectView *view, const char *prefix);
void add_throughput_source(Page *page, const json_t *result);
