// What every rendering of a scan says in the same words.
#pragma once

#include "report/page.h"
#include "result/scan.h"

// "1 error, 2 warnings and 0 notes in 3 units."
const char *scan_summary(const Scan *scan);

// The sites of one kernel, or those that several share.
typedef struct {
    const char *title;
    const ScanSite **sites;
} SiteGroup;

// The gravest group first, and in each the gravest site.
SiteGroup **scan_groups(const Scan *scan);

// Whether the short page gives a site more than its one line.
bool scan_site_stands_out(const ScanSite *site);

// The site's message, after what a run showed of it.
const char *scan_message(const ScanSite *site);

// The verdict in one line, as the page's answer.
void scan_add_answer(Page *page, const Scan *scan);

// The summary, the next step, and the verdict: that of --fail-on, if it was given.
void scan_add_conclusion(Page *page, const Scan *scan);

// A unit's floating-point flags, what they turn on, and which override others.
const char *scan_unit_flags(const UnitOutcome *unit);

// The architecture that was scanned, and those that were not.
const char *scan_unit_coverage(const UnitOutcome *unit);

const char *scan_flushing(const FlushedFile *file);

// For a function that no kernel uses, and for all of them.
const char *scan_unseen(const ScanSite *function);
void scan_add_unseen(Page *page, const Scan *scan, PageBlock block);

Tone scan_tone(const ScanSite *site);
