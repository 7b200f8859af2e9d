// A C++ file as its author wrote it: tokens with their places and brackets, and its macros.
#pragma once

#include "core/error.h"
#include "core/record.h"

typedef struct SourceMacro SourceMacro;
typedef struct SourceToken SourceToken;

// The file's code is one chain, and each macro's body another. An empty token ends each both ways.
struct SourceToken {
    const char *text;
    size_t start, end; // in bytes
    int line;
    const SourceToken *previous, *next;
    const SourceToken *partner; // of a bracket
    const SourceToken *parent;  // the opening bracket around it
    const SourceMacro *macro;   // whose body it is in
    bool is_for_device;         // it is under #ifdef __CUDA_ARCH__
};

struct SourceMacro {
    const char *name;
    const char **parameters;
    const SourceToken *body;
};

typedef struct {
    const char *path;
    const char *text;
    size_t length;
    size_t *lines; // where each starts, the first after any byte order mark, and then `length`
    const SourceToken *code;
    SourceMacro **macros;
    int include_line; // another #include fits before this line
} SourceFile;

const SourceFile *source_file_read(const char *path, GError **error);

#define FOR_EACH_TOKEN(token, first)                                                               \
    for (const SourceToken *(token) = (first); *(token)->text; (token) = (token)->next)

// Whether it is one of the words, which spaces part.
bool token_is(const SourceToken *token, const char *words);
bool token_is_name(const SourceToken *token);
bool token_is_number(const SourceToken *token);
bool token_is_parameter(const SourceToken *token);

// The token after it, or for an opening bracket the one after its partner.
const SourceToken *token_after(const SourceToken *token);
