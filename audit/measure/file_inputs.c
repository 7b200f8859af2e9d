#include "measure/file_inputs.h"

#include "bench/throughput.h"
#include "core/sampling.h"
#include "plan/coverage.h"

#include <omp.h>

bool row_reader_open(RowReader *reader, const Request *request, const Subject *subject,
                     GError **error) {
    *reader = (RowReader){.signature = subject->signature};
    if (!read_axes(request, subject, reader->axes, error))
        return false;
    InputColumns columns = {.signature = subject->signature};
    for (int a = 0; a < subject->signature.arity; a++) {
        columns.names[a] = subject->argument_names[a];
        columns.optional[a] = reader->axes[a].given;
    }
    reader->file = input_file_open(request->inputs, &columns, error);
    for (int a = 0; reader->file && a < subject->signature.arity; a++)
        if (reader->axes[a].given && input_file_has_column(reader->file, a))
            return fail_input(error, "%s has a column for %s, and --range sets it too: drop one",
                              request->inputs, columns.names[a]);
    return reader->file != NULL;
}

bool row_reader_read(RowReader *reader, Batch *batch, size_t capacity, GError **error) {
    if (!input_file_read(reader->file, batch, capacity, error))
        return false;
    for (int a = 0; a < reader->signature.arity; a++) {
        const Axis *axis = &reader->axes[a];
        const Axis *source = &reader->axes[axis_root(reader->axes, a)];
        for (size_t row = 0; axis->given && row < batch->count; row++)
            column_set(axis->type, batch->columns[a], row,
                       source->given ? axis_bits(source, 0)
                                     : column_get(axis->type, batch->columns[axis->tied_to], row));
    }
    return true;
}

void row_reader_clear(RowReader *reader) {
    g_clear_pointer(&reader->file, input_file_close);
}

// What has been seen of one argument.
typedef struct {
    uint64_t least; // ordinals
    uint64_t greatest;
    int missing_count;
    uint64_t missing[MAX_SPECIALS];
} ColumnSummary;

typedef struct {
    RowReader reader;
    const Request *request;
    const Sweep *sweep;
    FileSummary *summary;
    uint64_t taken;
    Input first;
    ColumnSummary seen[MAX_ARGUMENTS];
} FileSweep;

static void see_value(ColumnSummary *seen, Type type, uint64_t bits) {
    uint64_t ordinal = ordinal_of(type, bits);
    if (!isnan(value_of(type, bits))) {
        seen->least = MIN(seen->least, ordinal);
        seen->greatest = MAX(seen->greatest, ordinal);
    }
    for (int s = 0; s < seen->missing_count; s++)
        if (seen->missing[s] == bits)
            seen->missing[s] = seen->missing[--seen->missing_count];
}

static bool is_bounded(const Signature *signature, const Criteria *criteria, const Input *input) {
    if (!bound_is_set(&criteria->documented))
        return false;
    Circumstances row = circumstances_of(signature, criteria, input);
    return !isnan(row.bound_argument) && !(criteria->flushes && row.subnormal) &&
           bound_rule_at(&criteria->documented, row.bound_argument).kind != RULE_NONE;
}

// The sample is a reservoir: every row so far is equally likely to be in it.
static void see_row(FileSweep *reading, const Input *input) {
    FileSummary *summary = reading->summary;
    const Signature *signature = &reading->reader.signature;
    if (summary->rows == 0)
        reading->first = *input;
    for (int a = 0; a < signature->arity; a++) {
        see_value(&reading->seen[a], signature->arguments[a], input->bits[a]);
        summary->checksum = random_at(summary->checksum ^ input->bits[a], 0);
    }
    for (int b = 0; b < reading->sweep->swept_count; b++)
        summary->is_bounded[b] = summary->is_bounded[b] ||
                                 is_bounded(signature, &reading->sweep->swept[b].criteria, input);
    uint64_t place = summary->rows < TIMING_INPUTS
                         ? summary->sample.count++
                         : multiply_high(random_at(0, summary->rows), summary->rows + 1);
    if (place < TIMING_INPUTS)
        batch_set(signature, &summary->sample, place, input);
    summary->rows++;
}

static bool next_rows(void *context, size_t rows, Batch *batch, GError **error) {
    FileSweep *reading = context;
    const Signature *signature = &reading->reader.signature;
    size_t kept = 0;
    do {
        if (!row_reader_read(&reading->reader, batch, rows, error))
            return false;
        for (size_t row = 0; row < batch->count; row++) {
            Input input = batch_get(signature, batch, row);
            if (reading->summary->rows % reading->request->shard_count == reading->request->shard)
                batch_set(signature, batch, kept++, &input);
            see_row(reading, &input);
        }
    } while (kept == 0 && batch->count > 0);
    batch->count = kept;
    reading->taken += kept;
    return true;
}

static void add_specials(const FileSweep *reading, int argument, GArray *specials) {
    const ColumnSummary *seen = &reading->seen[argument];
    for (int s = 0; s < seen->missing_count; s++) {
        Input input = reading->first;
        for (int a = 0; a < reading->reader.signature.arity; a++)
            if (axis_root(reading->reader.axes, a) == argument)
                input.bits[a] = seen->missing[s];
        g_array_append_val(specials, input);
    }
}

static void finish_summary(const FileSweep *reading, FileSummary *summary) {
    for (int a = 0; a < reading->reader.signature.arity; a++) {
        const ColumnSummary *seen = &reading->seen[a];
        Axis *axis = &summary->hull[a];
        *axis = reading->reader.axes[a];
        if (!axis->given && seen->least <= seen->greatest)
            *axis = (Axis){axis->type, AXIS_SPAN, seen->least, seen->greatest - seen->least,
                           .given = true};
        add_specials(reading, a, summary->specials);
    }
}

bool sweep_file(Sweep *sweep, const Request *request, FileSummary *summary, double *seconds,
                GError **error) {
    const Subject *subject = sweep->swept[0].runner->build->subject;
    const Signature *signature = &subject->signature;
    *summary = (FileSummary){.sample = batch_new(signature, TIMING_INPUTS),
                             .specials = g_array_new(FALSE, FALSE, sizeof(Input))};
    summary->sample.count = 0;
    FileSweep reading = {.request = request, .sweep = sweep, .summary = summary};
    for (int a = 0; a < signature->arity; a++) {
        ColumnSummary *seen = &reading.seen[a];
        seen->least = UINT64_MAX;
        seen->missing_count = special_values(signature->arguments[a], seen->missing);
    }
    double start = omp_get_wtime();
    bool done = row_reader_open(&reading.reader, request, subject, error) &&
                sweep_feed(sweep, (Feed){next_rows, &reading, UINT64_MAX}, error);
    *seconds += omp_get_wtime() - start;
    sweep->count = reading.taken;
    if (done)
        finish_summary(&reading, summary);
    row_reader_clear(&reading.reader);
    return done;
}

void file_summary_clear(FileSummary *summary) {
    batch_clear(&summary->sample);
    g_clear_pointer(&summary->specials, g_array_unref);
}
