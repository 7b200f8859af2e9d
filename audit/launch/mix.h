// Rewrites a variant's PTX so that chosen sites are precise, or report the operands that they meet.
#pragma once

#include "launch/edits.h"

#define PROBE_TABLE "mathaudit_probes"

typedef struct Mixer Mixer;

// Both texts are of one unit, and `variant` must outlive the mixer. See edits_find() for `unfused`.
Mixer *mixer_new(const char *precise, const char *variant, const Provenance *provenance,
                 bool unfused, GError **error);
void mixer_free(Mixer *mixer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mixer, mixer_free)

// The list of the sites in a kernel and in the functions that it might call.
MathSite **mixer_sites(const Mixer *mixer, const char *kernel);

// The edit of an instruction, by its index in a function, or NULL.
const MathEdit *mixer_edit_at(const Mixer *mixer, const char *function, int instruction);

// With probes it has the variable PROBE_TABLE. They do not change what the code computes.
char *mixer_text(const Mixer *mixer, MathSite **precise, MathSite **probed);

// Reads that variable, once the text has run. Sites that did not run are left out.
SiteSighting **mixer_sightings(const Mixer *mixer, MathSite **probed, const void *table);
