// Compares what a variant left in a buffer with what the precise build left, element by element.
#pragma once

#include "core/stored.h"

// From best to worst, so that MAX() gives the verdict of several.
typedef enum { RUN_SAME, RUN_CLOSE, RUN_NOISY, RUN_UNKNOWN, RUN_DIFFERS, RUN_BREAKS } RunVerdict;
extern const char *const RUN_VERDICT_NAMES[];

// A figure that the user did not give is NaN.
typedef struct {
    double tolerance;
    double max_ulp; // if any of these three is given, they judge each element instead
    double max_abs;
    double max_rel;
    bool allows_integer_change;
} Tolerance;

#define DEFAULT_TOLERANCE ((Tolerance){NAN, NAN, NAN, NAN, false})

// All zero is "same". The counts are of elements.
typedef struct {
    RunVerdict verdict;
    double difference;
    uint64_t changed; // in any bit
    uint64_t new_nan;
    uint64_t new_inf;
    uint64_t specials_lost; // a NaN or an infinity became something else
    uint64_t integers_changed;
    uint64_t over_limit; // of max_ulp, max_abs and max_rel
    uint64_t guessed;    // changed, and taken for floats though they may be integers
} Difference;

typedef struct {
    const uint8_t *precise;
    const uint8_t *other;
    const uint8_t *tags; // or NULL if no kernel stored here
    size_t size;
    bool only_new;  // leaves out elements whose tag is old or missing
    uint32_t kinds; // of what kernels computed and may since have moved here: a bit for each Stored
    bool lacks_tags; // launches whose stores were not seen may have written where there is none
    const Difference *judged; // if not NULL, the GPU has compared them, and the rest is unset
} BufferPair;

#ifndef __CUDACC__
#include "core/criteria.h"
#include "core/fields.h"
#include "emu/launch.h"

DECLARE_SCHEMA(Tolerance);
DECLARE_SCHEMA(Difference);

// Where neither a store nor a declaration gave a type, the values' own bits say whether they are
// floats, and those that changed count as `guessed`.
Difference buffers_compare(const BufferPair *pair, const Tolerance *tolerance);

// What kernels pass to printf(), as arrays of EmuPrintedValue, is one more buffer. The shorter is
// filled up with zeros, which stand for no call. The tags last until the next call of either.
BufferPair printed_pair(GArray *precise, GArray *other);
const uint8_t *tags_of_printed(size_t size);

// The difference of one buffer, given how far precise is from itself in the same buffer.
Difference difference_beside_noise(Difference difference, const Difference *noise);

// Keeps the worse verdict and difference, and adds the counts.
void difference_add(Difference *total, const Difference *part);
#endif
