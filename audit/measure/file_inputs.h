// Sweeps the rows of the user's --inputs file in place of a domain.
#pragma once

#include "input/inputs.h"
#include "plan/request.h"
#include "sweep/sweep.h"

// A file's rows as whole inputs: the ranges supply what it has no column for.
typedef struct {
    InputFile *file;
    Signature signature;
    Axis axes[MAX_ARGUMENTS]; // of the ranges; one that is not `given` is the file's
} RowReader;

bool row_reader_open(RowReader *reader, const Request *request, const Subject *subject,
                     GError **error);
bool row_reader_read(RowReader *reader, Batch *batch, size_t capacity, GError **error);
void row_reader_clear(RowReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowReader, row_reader_clear)

// What a sweep learnt of the file. It is of the whole file, even in a shard.
typedef struct {
    uint64_t rows;
    uint64_t checksum;           // of the inputs and their order, however the file spells them
    Axis hull[MAX_ARGUMENTS];    // from each argument's least value to its greatest
    Batch sample;                // rows drawn evenly, to time
    bool is_bounded[MAX_BUILDS]; // whether a build's documented bound covers some row
    GArray *specials;            // of Input: special values that the file lacks, in its first row
} FileSummary;

// Sets the count of `sweep`, and adds to `seconds`. Shard I of N takes every Nth row.
bool sweep_file(Sweep *sweep, const Request *request, FileSummary *summary, double *seconds,
                GError **error);
void file_summary_clear(FileSummary *summary);
