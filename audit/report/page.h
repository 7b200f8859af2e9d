// A page of headings, lines and tables, written once and set in any style.
// Every text given to it stays text: the style escapes what it must.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { TONE_PLAIN, TONE_BAD, TONE_WARNING, TONE_GOOD, TONE_FAINT } Tone;

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_LINE,
    BLOCK_ITEM,    // of a list
    BLOCK_DETAIL,  // under the last item
    BLOCK_COMMAND, // to copy, also under the last item
} Block;

typedef struct {
    const char *alignments; // 'l' or 'r' for each column
    GPtrArray *cells;       // row after row, the first being the header
} Grid;

typedef struct Page Page;

typedef struct {
    void (*block)(Page *page, Block block, Tone tone, const char *text);
    void (*grid)(Page *page, const Grid *grid);
} PageStyle;

struct Page {
    GString *out;
    const PageStyle *style;
    bool has_colour;
    Block last;
    unsigned folds; // how many parts HTML has folded away so far
    bool shows_details;
};

extern const PageStyle text_style;
extern const PageStyle markdown_style;
extern const PageStyle html_style;
extern const PageStyle csv_style; // shows only grids

void page_add(Page *page, Block block, Tone tone, const char *format, ...) G_GNUC_PRINTF(4, 5);

// `alignments` must outlive the grid.
Grid grid_new(const char *alignments);
void grid_add(Grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Adds cells, of which NULL is an empty one. GRID makes a new grid with such cells as its header.
#define GRID_ADD(grid, ...)                                                                        \
    grid_add_texts(grid, (const char *[]){__VA_ARGS__},                                            \
                   sizeof(const char *[]){__VA_ARGS__} / sizeof(char *))
#define GRID(alignments, ...) GRID_ADD((Grid[]){grid_new(alignments)}, __VA_ARGS__)
Grid grid_add_texts(Grid *grid, const char *const *texts, size_t count);

void grid_add_taken(Grid *grid, char *text);
void grid_add_each(Grid *grid, const char *const *texts); // NULL-terminated

// Writes the grid, and frees it.
void page_add_grid(Page *page, Grid *grid);
