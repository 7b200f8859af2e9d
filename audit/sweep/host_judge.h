// What the files of the judge on the CPU share. It takes a few hundred rows in hand at a time.
#pragma once

#include "sweep/sieve.h"
#include "sweep/sweep.h"
#include "sweep/vector_judge.h"

// The little of a binade that most scattered rows need.
typedef struct {
    uint32_t beaten[METRIC_COUNT]; // keys up to these are under its maxima
    uint64_t inputs;               // yet to be added to the tally
} BinadeSummary;

struct HostJudge {
    const Sweep *sweep;
    Tally *tallies[MAX_BUILDS];
    BinadeSummary *summaries[MAX_BUILDS];
    Census censuses[MAX_BUILDS];
    Screen any_input[MAX_BUILDS];

    // The rows in hand.
    Batch rows;
    const void *results[MAX_BUILDS + 1];
    double values[VECTOR_ROWS];
    double radii[VECTOR_ROWS];
    VectorJudge vector;

    // The best that is known of each row's exact value. The builds share it.
    Target targets[VECTOR_ROWS];
    uint8_t tiers[VECTOR_ROWS];
    double floors[VECTOR_ROWS]; // the least radii that the second tier could reach

    // Rows that are unsettled whatever their result are tallied once for all builds.
    bool is_given_up[VECTOR_ROWS];
    Tally *given_up;

    Sieve sieve;
    Sifted sifted[MAX_BUILDS];
    int misses; // how many runs in a row were of no use to the sieve
    uint64_t picked[MAX_ARGUMENTS + MAX_BUILDS]
                   [VECTOR_ROWS]; // some rows' arguments, and their results
};

// A batch and each build's results, then those of the oracle's build if there is one.
typedef struct {
    Batch inputs;
    void *results[MAX_BUILDS + 1];
} JudgedRows;

JudgedRows judged_rows_part(const Sweep *sweep, const JudgedRows *rows, size_t start, size_t most);

// Takes up to VECTOR_ROWS rows in hand, and estimates their exact values.
void host_judge_take(HostJudge *judge, const JudgedRows *rows);

// Tallies, for every build, the rows in hand that stay unsettled whatever their results, since the
// budget stops them short of MPFR.
void host_judge_give_up(HostJudge *judge, bool is_run);

// The float32 shortcut. It counts its excused rows in `census`.
void host_judge_quickly(HostJudge *judge, int build, const Screen *screen, Census *census);

// The whole judge, on every row or on those that the shortcut declined.
void host_judge_in_full(HostJudge *judge, int build);

// Judges up to SIEVE_ROWS rows of a run, and adds their digests.
void host_judge_run(HostJudge *judge, const JudgedRows *run);
