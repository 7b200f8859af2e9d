// A page of headings, lines and tables, written once and set in any style.
// Every text given to it stays text: the style escapes what it must.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { TONE_PLAIN, TONE_BAD, TONE_WARNING, TONE_GOOD, TONE_FAINT } Tone;

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_ANSWER, // a verdict, which with the blocks up to the next title or heading opens a page
    BLOCK_LINE,
    BLOCK_ITEM,    // of a list
    BLOCK_DETAIL,  // under the last item
    BLOCK_COMMAND, // to copy, also under the last item
} PageBlock;

typedef struct {
    const char *alignments; // 'l' or 'r' for each column
    GPtrArray *cells;       // row after row, the first being the header
} Table;

typedef struct Page Page;

typedef struct {
    void (*block)(Page *page, PageBlock block, Tone tone, const char *text);
    void (*table)(Page *page, const Table *table);
} PageStyle;

struct Page {
    GString *out;
    const PageStyle *style;
    bool has_colour;
    PageBlock last;
    unsigned folds; // how many parts HTML has folded away so far
    bool shows_details;
    bool is_in_answer; // HTML has a header open
};

extern const PageStyle text_style;
extern const PageStyle markdown_style;
extern const PageStyle html_style;
extern const PageStyle csv_style; // shows only tables

void page_add(Page *page, PageBlock block, Tone tone, const char *format, ...) G_GNUC_PRINTF(4, 5);

// `alignments` must outlive the table.
Table table_new(const char *alignments);
void table_add(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Adds cells, of which NULL is an empty one. TABLE makes a new table with such cells as its header.
#define TABLE_ADD(table, ...)                                                                      \
    table_add_texts(table, (const char *[]){__VA_ARGS__},                                          \
                    sizeof(const char *[]){__VA_ARGS__} / sizeof(char *))
#define TABLE(alignments, ...) TABLE_ADD((Table[]){table_new(alignments)}, __VA_ARGS__)
Table table_add_texts(Table *table, const char *const *texts, size_t count);

// Writes the table, and frees it.
void page_add_table(Page *page, Table *table);
