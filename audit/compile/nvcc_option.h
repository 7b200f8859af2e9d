// The syntax of nvcc's command line: which words make an option, and what it is for.
#pragma once

#include "core/record.h"

typedef enum {
    NVCC_FILE, // no option at all
    NVCC_INCLUDE,
    NVCC_DEFINITION,
    NVCC_LANGUAGE,
    NVCC_ARCHITECTURE,
    NVCC_FLOAT,
    NVCC_DEBUG,        // -G, and -dopt, which optimises all the same
    NVCC_FOR_HOST,     // -Xcompiler
    NVCC_FOR_PTXAS,    // -Xptxas
    NVCC_OPTIONS_FILE, // a response file
    NVCC_INPUT_TYPE,   // -x
    NVCC_NO_CODE,      // the command compiles nothing: -E, -M, -dlink, --version
    NVCC_OTHER,        // outputs, dependencies, linking and diagnostics
    NVCC_UNKNOWN,      // meant for the host compiler, or newer than this table
} NvccOptionKind;

typedef struct {
    NvccOptionKind kind;
    const char *name;  // the short spelling, such as "-I"; the word itself if it is not known
    const char *value; // points into the words; NULL if there is none
    int words;         // 1 or 2
} NvccOption;

// The option that starts at `words[0]`, in a NULL-terminated list.
NvccOption nvcc_option_at(const char *const *words);

// Runs over the options of such a list. `list` moves along, and points at the option's first word.
#define FOR_EACH_OPTION(option, list)                                                              \
    for (NvccOption option; *(list) && ((option) = nvcc_option_at(list)).words;                    \
         (list) += (option).words)

// The items of a value such as `A=1,B="2,3"`, as nvcc splits them.
const char **nvcc_split_list(const char *value);

// An option as one word: -DA=1, -isystem=/a, or for a NULL value just its name.
const char *nvcc_word(const char *name, const char *value);
