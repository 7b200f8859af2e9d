#include "input/csv.h"

#include "input/cell.h"
#include "input/record.h"
#include "input/stream.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { WINDOW_BYTES = 2 * MAX_RECORD_BYTES };

struct CsvRows {
    GInputStream *stream;
    bool ended;
    char *window; // always holds a whole record, from `start` on
    size_t start;
    size_t end;
    size_t line;
    CsvHeader header;
    Record record;
    DecimalMark mark;
    size_t total_line; // set while the latest row is labelled as a total
};

static GInputStream *as_utf8(GInputStream *stream, GError **error) {
    if (!stream_starts_with(stream, "\xff\xfe") && !stream_starts_with(stream, "\xfe\xff"))
        return g_object_ref(stream);
    g_autoptr(GCharsetConverter) converter = g_charset_converter_new("UTF-8", "UTF-16", error);
    return converter ? g_converter_input_stream_new(stream, G_CONVERTER(converter)) : NULL;
}

static bool refill(CsvRows *rows, GError **error) {
    size_t kept = rows->end - rows->start;
    if (!rows->ended && kept <= MAX_RECORD_BYTES) {
        memmove(rows->window, rows->window + rows->start, kept);
        gsize got = 0;
        if (!g_input_stream_read_all(rows->stream, rows->window + kept, WINDOW_BYTES - kept, &got,
                                     NULL, error))
            return false;
        rows->start = 0;
        rows->end = kept + got;
        rows->ended = rows->end < WINDOW_BYTES;
    }
    // Files that were joined have a mark at the start of each part.
    if (rows->end - rows->start >= 3 && memcmp(rows->window + rows->start, BYTE_ORDER_MARK, 3) == 0)
        rows->start += 3;
    return true;
}

CsvRows *csv_rows_open(GInputStream *stream, const InputColumns *columns, GError **error) {
    g_autoptr(CsvRows) rows = g_new0(CsvRows, 1);
    rows->window = g_malloc(WINDOW_BYTES);
    rows->record = record_new();
    rows->stream = as_utf8(stream, error);
    if (!rows->stream || !refill(rows, error) ||
        !csv_header_find(rows->window + rows->start, rows->end - rows->start, columns,
                         &rows->header, error))
        return NULL;
    rows->start += rows->header.data_offset;
    rows->line = rows->header.data_line;
    rows->mark = decimal_mark_for(rows->header.delimiter);
    return g_steal_pointer(&rows);
}

const ColumnLayout *csv_rows_layout(const CsvRows *rows) {
    return &rows->header.layout;
}

static bool repeats_header(const CsvRows *rows, const InputColumns *columns) {
    for (int a = 0; a < columns->signature.arity; a++) {
        int column = rows->header.layout.column[a];
        if (column == NO_COLUMN)
            continue;
        const char *cell = record_cell(&rows->record, (size_t)column);
        if (g_ascii_strcasecmp(cell, columns->names[a]) != 0)
            return false;
    }
    return true;
}

// A row may stop short of unused cells, unless blanks separate them: then any may be the lost one.
static bool check_width(const CsvRows *rows, GError **error) {
    const CsvHeader *header = &rows->header;
    size_t width = rows->record.width;
    if (width == header->layout.width || (width < header->layout.width && header->delimiter != ' '))
        return true;
    return fail_input(error, "line %zu has %zu cell%s, but line %zu has %zu: %s", rows->line, width,
                      width == 1 ? "" : "s", header->line, header->layout.width,
                      header->delimiter == ','
                          ? "if numbers have decimal commas, separate the cells with semicolons"
                          : "give every row the same columns");
}

static bool is_labelled_total(const Record *record) {
    static const char *const labels[] = {"total", "totals",  "grand total",
                                         "sum",   "average", "mean"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (g_ascii_strcasecmp(record_cell(record, 0), labels[i]) == 0)
            return true;
    return false;
}

static bool check_end(const CsvRows *rows, GError **error) {
    if (rows->total_line)
        return fail_input(error,
                          "line %zu: the last row is labelled like a total of the others: remove "
                          "it, or if it is an input, relabel it",
                          rows->total_line);
    return decimal_mark_check(&rows->mark, error);
}

static bool append_row(CsvRows *rows, const InputColumns *columns, Batch *batch, GError **error) {
    if (!check_width(rows, error))
        return false;
    for (int a = 0; a < columns->signature.arity; a++) {
        int column = rows->header.layout.column[a];
        if (column == NO_COLUMN)
            continue;
        Type type = columns->signature.arguments[a];
        uint64_t bits = 0;
        if (!cell_parse(record_cell(&rows->record, (size_t)column), rows->line, &rows->mark, type,
                        &bits, error))
            return fail_within(error, "line %zu, column %s: ", rows->line, columns->names[a]);
        column_set(type, batch->columns[a], batch->count, bits);
    }
    batch->count++;
    rows->total_line = is_labelled_total(&rows->record) ? rows->line : 0;
    return true;
}

static bool read_record(CsvRows *rows, const InputColumns *columns, Batch *batch, GError **error) {
    const char *text = rows->window + rows->start;
    size_t size = rows->end - rows->start;
    Record *record = &rows->record;
    bool comment = line_is_comment(text, size);
    if (!record_split(record, text, size, comment ? NO_DELIMITER : rows->header.delimiter, error))
        return fail_within(error, "line %zu: ", rows->line);
    // A lone "" is no blank line: it is how pandas writes a NaN in a file of one column.
    bool blank = record->width == 0 && (record->starts->len > 1 || text[0] != '"');
    if (!comment && !blank && !repeats_header(rows, columns) &&
        !append_row(rows, columns, batch, error))
        return false;
    rows->start += record->size;
    rows->line += record->lines;
    return true;
}

bool csv_rows_read(CsvRows *rows, const InputColumns *columns, Batch *batch, size_t capacity,
                   GError **error) {
    while (batch->count < capacity) {
        if (!refill(rows, error))
            return false;
        if (rows->start == rows->end)
            return check_end(rows, error);
        if (!read_record(rows, columns, batch, error))
            return false;
    }
    return true;
}

void csv_rows_close(CsvRows *rows) {
    if (rows->stream)
        g_object_unref(rows->stream);
    record_clear(&rows->record);
    g_free(rows->window);
    g_free(rows);
}
