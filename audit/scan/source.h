// Reads the user's files for a scan: to show a site's line, to place it within a long statement, to
// tell an intrinsic from libdevice's own steps, and to find the comments that accept it.
#pragma once

#include "scan/rules.h"

typedef struct Sources Sources;

Sources *sources_new(void);

// Valid UTF-8 without its line end, or NULL if the file or the line is not there.
const char *source_line(Sources *sources, Place place);

// The compiler gives the first line of a statement. This counts the statement's lines that spell
// the operation, or its intrinsic. `place` gets that line if there is just one, or else the first.
// Where the statement is only a guess, the lines above it are searched too.
int source_find(Sources *sources, const Operation *operation, bool intrinsic, Place *place);

// Whether `code` spells an operation of the family, or its intrinsic.
bool source_spells(const Sources *sources, const char *code, Family family, bool intrinsic);

// Whether a `mathaudit: accept` comment on the line covers the rule.
bool source_accepts(Sources *sources, Place place, const ScanRule *rule);
