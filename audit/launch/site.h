// The places where fast math changes a user's code, and the search for those that matter.
#pragma once

#include "core/fields.h"

// In the order in which a cure is preferred: keeping subnormals changes least.
typedef enum { SITE_FTZ, SITE_FMA, SITE_DIV, SITE_SQRT, SITE_INTRINSICS } SiteCause;
extern const char *const SITE_CAUSE_NAMES[];

// Every operation of one kind on one line, in whichever kernels the line was compiled into.
typedef struct {
    const char *file; // absolute
    int line;
    SiteCause cause;
    const char *operation; // "powf", "div", "rcp", "sqrtf", "rsqrt"; NULL for ftz and fma
} MathSite;
DECLARE_SCHEMA(MathSite);

bool math_sites_equal(const MathSite *a, const MathSite *b);

// Whether the list has an equal site.
bool math_sites_have(MathSite *const *sites, const MathSite *site);

// What the operations of a site met. Values are hexadecimal floats, one for each operand.
typedef struct {
    MathSite *site;
    uint64_t executed;
    const char **low; // the range of each operand, NaN aside; empty for ftz, or if all were NaN
    const char **high;
    // The witness: where the result was furthest from the precise one. NULL if it never differed.
    const char *operation; // the site's, or for ftz the instruction's: "mul", "add", "div"...
    const char **at;
    const char *got;
    const char *want;
} SiteSighting;
DECLARE_SCHEMA(SiteSighting);

// Whether the fault is gone once the listed sites are precise. The list lasts only for the call.
typedef bool (*CureTest)(MathSite **precise, void *context);

// The smallest cure: a list of sites that cures and from which none can be left out, or NULL if all
// of them together do not cure. The fault must show with none. For k guilty sites among n it takes
// about 2k log2(n/k) tests. Sites that are in `known` are kept precise throughout and not returned.
MathSite **smallest_cure(MathSite **sites, MathSite **known, CureTest cures, void *context);

// The sightings of the sites of a cure that are to blame. `as_built` come from probing the variant
// as it is, and `cured` from probing it with the cure. A line that would only flush a subnormal
// that an earlier line has flushed already is part of the cure, but not of the blame.
SiteSighting **blame_of_cure(MathSite **cure, SiteSighting **as_built, SiteSighting **cured);
