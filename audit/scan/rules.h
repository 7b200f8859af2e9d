// The kinds of risk that a scan reports.
#pragma once

#include "core/embedded.h"
#include "core/error.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_COUNT } Severity;

const char *severity_name(Severity severity);
bool severity_parse(const char *name, Severity *severity, GError **error);

// All but the last also name a family of operations.
typedef enum {
    RULE_POW,
    RULE_TRIG,
    RULE_LOG,
    RULE_EXP,
    RULE_TANH,
    RULE_DIV,
    RULE_SQRT,
    RULE_HAND,
    RULE_COUNT,
} RuleId;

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
