// Where a module's functions and variables lie in its text, for those who rewrite that text.
#pragma once

#include "core/error.h"

typedef struct {
    const char *start;
    const char *end;
} PtxSpan;

typedef enum { PTX_LOCAL, PTX_WEAK, PTX_VISIBLE, PTX_EXTERN } PtxLinkage;

typedef struct {
    char *name;
    PtxLinkage linkage;
    bool is_function;
    bool is_defined;
    bool is_in_memory;    // a .global or .const variable, which the host can set
    PtxSpan span;         // the whole statement
    const char *head_end; // where its body, its initializer or its semicolon starts
} PtxSymbol;

typedef struct {
    const char *text;
    PtxSpan header;        // .version, .target and .address_size
    PtxSpan debug_strings; // inside the braces of the section .debug_str, or empty
    GArray *files;         // of PtxSpan, one for each .file
    GPtrArray *symbols;    // of PtxSymbol, in order, and a definition in place of its declaration
    GHashTable *by_name;
} PtxOutline;

// `text` must outlive the outline.
PtxOutline *ptx_outline_read(const char *text, GError **error);
void ptx_outline_free(PtxOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxOutline, ptx_outline_free)

// A symbol as C++ spells it: "ns::scale", "square(float)". What nvcc and ptx_link() add to keep
// units apart is left out.
char *ptx_source_name(const char *symbol);
