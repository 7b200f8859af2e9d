// Finds a CSV file's header, its delimiter, and the column of each argument.
#include "input/csv.h"

#include "input/cell.h"
#include "input/record.h"

enum {
    MAX_TITLE_LINES = 1000,
    MAX_CONTINUED_BYTES = 1024, // that a quoted line break can add to a header
};

// Commas also stand inside numbers and spaces inside titles, so they are tried last.
static const char DELIMITERS[] = "\t;|, ";

// Prose can name an argument too, so a line is the header only if no likelier one follows.
typedef enum { NOT_A_HEADER, SPACED_COMMENT, SPACED, COMMENT, PLAIN } Likelihood;

typedef struct {
    const char *text;
    size_t size; // up to the end of what has been read
    size_t offset;
    size_t number;
} Line;

typedef struct {
    const InputColumns *columns;
    Record record;
    CsvHeader header;
    Likelihood likelihood;
    int repeated; // an argument that the header names twice, or -1
    Line nearest; // the line most like a header, for the message when there is none
    int nearest_names;
} HeaderSearch;

static bool is_argument(const InputColumns *columns, const char *name) {
    for (int a = 0; a < columns->signature.arity; a++)
        if (g_str_equal(name, columns->names[a]))
            return true;
    return false;
}

// Counts the cells that name an argument. Letter case only tells arguments such as n and N apart.
static int find_column(const HeaderSearch *search, const char *name, int *column) {
    int exact = 0;
    int loose = 0;
    *column = NO_COLUMN;
    for (size_t c = 0; c < search->record.width; c++) {
        const char *cell = record_cell(&search->record, c);
        if (g_str_equal(cell, name)) {
            exact++;
            *column = (int)c;
        } else if (g_ascii_strcasecmp(cell, name) == 0 && !is_argument(search->columns, cell)) {
            loose++;
            *column = exact ? *column : (int)c;
        }
    }
    return exact ? exact : loose;
}

// Without a bound, stray quotes could make each line that is tried span the whole file.
static bool split_line(Record *record, const char *text, size_t size, char delimiter) {
    size_t reach = MIN(size, line_size(text, size) + MAX_CONTINUED_BYTES);
    return record_split(record, text, reach, delimiter, NULL) &&
           (record->size < reach || reach == size);
}

static void try_header(HeaderSearch *search, Line line, char delimiter) {
    size_t mark = line_is_comment(line.text, line.size) ? 1 : 0;
    Record *record = &search->record;
    if (!split_line(record, line.text + mark, line.size - mark, delimiter))
        return;
    CsvHeader header = {record->starts->len == 1 ? NO_DELIMITER : delimiter,
                        {.width = record->width},
                        line.number,
                        line.offset + mark + record->size,
                        line.number + record->lines};
    int named = 0;
    int repeated = -1;
    bool complete = true;
    for (int a = 0; a < search->columns->signature.arity; a++) {
        int count = find_column(search, search->columns->names[a], &header.layout.column[a]);
        named += count > 0;
        repeated = count > 1 ? a : repeated;
        complete &= count > 0 || search->columns->optional[a];
    }
    if (named > search->nearest_names) {
        search->nearest = line;
        search->nearest_names = named;
    }
    Likelihood likelihood = mark ? COMMENT : PLAIN;
    if (header.delimiter == ' ')
        likelihood = mark ? SPACED_COMMENT : SPACED;
    if (complete && named > 0 && likelihood > search->likelihood) {
        search->header = header;
        search->likelihood = likelihood;
        search->repeated = repeated;
    }
}

// Whether some delimiter splits the line into nothing but numbers. The record keeps that split.
static bool split_numbers(Record *record, Line line, char *delimiter) {
    for (const char *d = DELIMITERS; *d; d++) {
        if (!split_line(record, line.text, line.size, *d) ||
            (record->starts->len == 1 && strchr(record_cell(record, 0), ',')))
            continue;
        bool numbers = record->width > 0;
        for (size_t c = 0; numbers && c < record->width; c++)
            numbers = cell_is_number(record_cell(record, c));
        if (numbers) {
            *delimiter = record->starts->len == 1 ? NO_DELIMITER : *d;
            return true;
        }
    }
    return false;
}

static bool is_blank(Line line) {
    for (size_t i = 0, size = line_size(line.text, line.size); i < size; i++)
        if (!g_ascii_isspace(line.text[i]) && !strchr(DELIMITERS, line.text[i]))
            return false;
    return true;
}

static bool fail_no_header(const HeaderSearch *search, GError **error) {
    g_autofree char *names = layout_wanted_names(search->columns);
    Line line = search->nearest;
    g_autofree char *excerpt = text_excerpt(line.text, line_size(line.text, line.size));
    return fail_input(
        error, "line %zu: '%s' is not a header that names %s: add one, or rename the columns",
        line.number, excerpt, names);
}

static bool use_positions(HeaderSearch *search, Line first, CsvHeader *header, GError **error) {
    *header =
        (CsvHeader){.line = first.number, .data_offset = first.offset, .data_line = first.number};
    if (!split_numbers(&search->record, first, &header->delimiter))
        return fail_no_header(search, error);
    if (layout_by_position(search->columns, search->record.width, &header->layout))
        return true;
    g_autofree char *names = layout_wanted_names(search->columns);
    return fail_input(error,
                      "line %zu: with no header, it is unclear how %zu column%s should give %s: "
                      "add a line that names the columns",
                      first.number, search->record.width, search->record.width == 1 ? "" : "s",
                      names);
}

// Returns the first line that is neither blank nor a comment, if there is one.
static Line scan_lines(HeaderSearch *search, Line line) {
    Line first = {0};
    bool in_rows = false;
    while (line.size > 0 && line.number <= MAX_TITLE_LINES && line.offset < MAX_RECORD_BYTES &&
           search->likelihood != PLAIN) {
        if (!is_blank(line)) {
            char delimiter = 0;
            bool numbers = split_numbers(&search->record, line, &delimiter);
            if (numbers && search->likelihood != NOT_A_HEADER)
                break;
            // A lone number may be a title, but rows of them above a header would be lost.
            if (numbers && (in_rows || search->record.width > 1))
                break;
            in_rows = numbers;
            bool comment = line_is_comment(line.text, line.size);
            if (!first.text && !comment)
                first = line;
            if (!numbers && !comment && search->nearest_names == 0 && !search->nearest.text)
                search->nearest = line;
            for (const char *d = DELIMITERS; *d; d++)
                try_header(search, line, *d);
        }
        size_t size = line_size(line.text, line.size);
        line = (Line){line.text + size, line.size - size, line.offset + size, line.number + 1};
    }
    return first.text || line.size == 0 ? first : line;
}

bool csv_header_find(const char *text, size_t size, const InputColumns *columns, CsvHeader *header,
                     GError **error) {
    g_auto(Record) record = record_new();
    HeaderSearch search = {.columns = columns, .record = record};
    Line first = scan_lines(&search, (Line){text, size, 0, 1});
    if (search.likelihood == NOT_A_HEADER) {
        if (!first.text)
            return fail_input(error, "the file holds no inputs: add a row for each");
        if (!record_split(&search.record, first.text, first.size, NO_DELIMITER, error))
            return fail_within(error, "line %zu: ", first.number);
        search.nearest = search.nearest.text ? search.nearest : first;
        return use_positions(&search, first, header, error);
    }
    *header = search.header;
    return search.repeated < 0 ||
           fail_input(error, "line %zu: more than one column is called %s: rename or remove one",
                      header->line, columns->names[search.repeated]);
}
