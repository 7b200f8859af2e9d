// The kinds of risk that a scan reports.
#pragma once

#include "core/embedded.h"
#include "core/error.h"
#include "ptx/operation.h"
#include "result/scan.h"

bool severity_parse(const char *name, Severity *severity, GError **error);

// Each family of operations has the rule of its own number.
enum { RULE_HAND = FAMILY_COUNT, RULE_COUNT };

typedef struct {
    const char *name;
    Severity severity; // before a site's own circumstances raise or lower it
    const char *summary;
    const char *risk; // completes "it ..."
    const char *remedy;
    const Embedded *page; // docs/rules/NAME.md
} ScanRule;

extern const ScanRule scan_rules[RULE_COUNT];

const ScanRule *rule_find(const char *name, GError **error);
