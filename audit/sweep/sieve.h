// Judges most results of a run against one cubic, in a few operations each. A result whose error is
// clear of every edge of the histogram, of every limit and of the worst so far needs only to be
// counted. The few others are left to the judge, so the tally is the one that it alone would give.
#pragma once

#include "core/quick_judge.h"
#include "reference/curve.h"
#include "sweep/sweep.h"

enum { SIEVE_ROWS = 2048, CODES_AT_ONCE = 32 };

// The exact values of a run, which all have one sign and one ulp. Sizes are in that ulp.
typedef struct {
    uint32_t centre; // of the inputs
    uint32_t base;   // the bits of a float near the exact value there
    float slope;     // with the cubic in `rest`, how far the size is above that float's
    float rest[4];
    float margin; // how far that may be from any estimate that the judge could use
    float cap;    // a result with less error has the same ulp, and no finding
    double ulp;
    Interval size; // that relative errors divide by

    // A bit for each row that some build leaves. The builds share what the judge finds out of it.
    uint64_t left[SIEVE_ROWS / 64];
} Sieve;

// Fails where the exact value is not smooth enough from `first` to `last`, or changes its ulp.
bool sieve_aim(Sieve *sieve, const Reference *reference, const Input *first, const Input *last);

// One build's results for the run. `screen` is open.
typedef struct {
    const uint32_t *inputs;
    const uint32_t *results;
    size_t count;
    Screen screen;
    const Limits *limits;
} RunResults;

// How each of those results counts.
typedef struct {
    uint8_t codes[SIEVE_ROWS + CODES_AT_ONCE];
    int bins;      // of the histogram, that may have any
    Metric widest; // the limit that allows the most
} Sifted;

// Adds to the rows that are left, or fails if they would be too many.
bool sieve_results(Sieve *sieve, const RunResults *run, const Binade *binade, Sifted *sifted);

// Once every build is sifted: lists the rows that are left, in order, and counts all the others.
size_t sieve_list_left(const Sieve *sieve, uint16_t *rows);
void sieve_count(const RunResults *run, Sifted *sifted, const uint16_t *left, size_t left_count,
                 Tally *tally, Census *census);
