// C++ source as a list of words, without comments, literals' contents or preprocessor lines.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

typedef struct {
    const char *start; // a name, a number, a literal or one other character
    int length;
    int line;
} Word;

// The words point into `text`. An empty one follows the last.
GArray *words_of(const char *text);

bool word_is(const Word *word, const char *text);
bool word_is_name(const Word *word);

// The word after the one that closes the bracket at `word`, or the empty one.
const Word *word_past_brackets(const Word *word);

// The words from `first` to before `end`, with one space wherever the text had any.
char *words_text(const Word *first, const Word *end);
